"""Which transforms make up a robot's TF. Frames are named as `Instance.frame` takes them."""

from dataclasses import dataclass, field, replace

from sim_bridge.common.frames import Pose
from sim_bridge.description.robot import Description
from sim_bridge.engine.instance import Instance
from sim_bridge.plugin.mount import OdometryFrames


@dataclass
class FrameTree:
    """Each item starts with a parent and a child."""

    still: list[tuple[str, str]] = field(default_factory=list)
    moving: list[tuple[str, str]] = field(default_factory=list)
    """Both are between links."""
    added: list[tuple[str, str, Pose]] = field(default_factory=list)
    """Static ones, to or from a frame that a device names."""


def frame_tree(instance: Instance, *, has_state_publisher: bool) -> FrameTree:
    """A robot_state_publisher has the frames that the robot's author chose, and none of Gazebo's defaults."""
    description, tree = instance.description, FrameTree()
    has_links = instance.settings.publish_tf and not has_state_publisher
    for frame in instance.frames:
        is_others = frame.name in description.links or (has_state_publisher and not frame.name.startswith("/"))
        if has_links or not is_others:
            tree.added.append((frame.link, frame.name, frame.X_LF))
    if not has_links:
        return tree

    root, upward = description.root, set[str]()
    if root != "world" and (found := _odometry_on_tf(instance)):
        link, odometry = found
        named = (name for name in description.links if instance.frame(name) == instance.frame(odometry.child))
        top = next(named, None)
        if top is None:
            tree.added.append((odometry.child, link, odometry.X_LC.inverse()))
        if instance.settings.ground_truth_tf != "root":
            upward = {*description.chains[top or link]}
    moved = {frame.name for frame in instance.frames}
    for joint in description.joints.values():
        is_still = joint.type == "fixed" and (instance.blueprint.fixed or not root == joint.parent == "world")
        pair = (joint.child, joint.parent) if joint.child in upward else (joint.parent, joint.child)
        if joint.child not in moved:
            (tree.still if is_still else tree.moving).append(pair)
    tree.moving += [(link, root) if link in upward else (root, link) for link in description.free_links]
    return tree


def as_tf_shows(instance: Instance) -> Description:
    """Where a sensor has moved its link's frame, the link's shapes stay in their place."""
    description = instance.description
    links, joints = dict(description.links), dict(description.joints)
    for frame in instance.frames:
        if link := links.get(frame.name):
            joint = description.above[link.name]
            X_FL = frame.X_LF.inverse() @ joint.origin
            visuals, collisions = (
                tuple(replace(shape, pose=X_FL @ shape.pose) for shape in shapes)
                for shapes in (link.visuals, link.collisions)
            )
            links[link.name] = replace(link, visuals=visuals, collisions=collisions, inertial=None)
            joints[joint.name] = replace(joint, origin=frame.X_LF)
    return replace(description, links=links, joints=joints)


def _odometry_on_tf(instance: Instance) -> tuple[str, OdometryFrames] | None:
    """With its device's link. The tree must hang from its child, which can have no other parent."""
    name = instance.context.gazebo_topic("tf")
    for device in instance.devices:
        if device._odometry_frames and any(topic.name in (name, "/tf") for topic in device.topics.values()):
            return device.link, device._odometry_frames
    return None
