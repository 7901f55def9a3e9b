"""Gathers the links, joints, sensors and plugins of a model and of all those nested in it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from sim_bridge.common.frames import Pose
from sim_bridge.description.joints import Joint
from sim_bridge.description.linkage import WORLD
from sim_bridge.description.links import Link
from sim_bridge.formats.elements import Element
from sim_bridge.formats.gazebo.labels import is_label, labelled
from sim_bridge.formats.gazebo.sensors import MountedSensor
from sim_bridge.formats.sdf.frames import Scope
from sim_bridge.formats.sdf.joints import read_joint
from sim_bridge.formats.sdf.links import LinkReader
from sim_bridge.formats.sdf.size import check_robot_size
from sim_bridge.formats.sdf.values import IDENTITY, flag
from sim_bridge.formats.urdf.robot import read_robot


@dataclass
class Parts:
    """Names are scoped, and poses are in the frame M of the outermost model."""

    links: list[Link] = field(default_factory=list)
    X_ML: dict[str, Pose] = field(default_factory=dict)
    static: set[str] = field(default_factory=set)
    joints: list[Joint] = field(default_factory=list)
    sensors: list[MountedSensor] = field(default_factory=list)
    plugins: list[Element] = field(default_factory=list)
    blocks: list[Element] = field(default_factory=list)
    """`<isaac>` and `<ros2_control>`."""

    @property
    def is_scenery(self) -> bool:
        return len(self.static) == len(self.X_ML) and not (self.sensors or self.plugins or self.blocks)

    def add(self, link: Link, X_ML: Pose, *, is_static: bool) -> None:
        self.links.append(link)
        self.X_ML[link.name] = X_ML
        if is_static:
            self.static.add(link.name)


def gather(scope: Scope, reader: LinkReader) -> Parts:
    model = scope.element
    may_be_scenery = any(flag(each.parent, "static") for each in model.anywhere("static"))
    if model.node.find(".//link[@name]") is not None and not may_be_scenery:
        check_robot_size(model)
    parts = Parts()
    _gather(parts, scope, reader, "", IDENTITY, is_static=False)
    return parts


def _gather(parts: Parts, scope: Scope, reader: LinkReader, prefix: str, X_MS: Pose, *, is_static: bool) -> None:
    model, first = scope.element.scoped(prefix), len(parts.links)
    if is_static and model.first("link") and not flag(model, "static"):
        text = "a model inside a static one is held still. To let it move, as Harmonic does, put it in the world."
        reader.notes.add("not_simulated", model.place, text)
    is_static = flag(model, "static") or is_static
    scope.drop_unknown_frames(reader.notes)
    inherited = {"self_collides": flag(model, "self_collide"), "is_windy": flag(model, "enable_wind")}
    for element in model.all("link"):
        link = reader.read(element, scope, is_static=is_static, **inherited)
        X_SL = scope.frame(element.get("name"), element)
        parts.add(link, X_MS @ X_SL, is_static=is_static or element.get("name") == WORLD)
        parts.sensors += [MountedSensor(each, link.name, scope.pose_in(X_SL, each)) for each in element.all("sensor")]
    for robot in model.all("robot"):
        _add_urdf(parts, robot, scope, reader, X_MS, is_static=is_static)
    for nested in model.all("model"):
        name = nested.get("name")
        X_MN = X_MS @ scope.frame(name, nested)
        _gather(parts, scope.nested(name), reader, f"{prefix}{name}::", X_MN, is_static=is_static)
    for element in model.all("joint"):
        if joint := read_joint(element, scope, X_MS, reader.notes):
            parts.joints.append(joint)
            X_SJ = X_MS.inverse() @ parts.X_ML.get(joint.child, IDENTITY) @ joint.frame
            parts.sensors += [
                MountedSensor(each, joint.child, joint.frame @ scope.pose_in(X_SJ, each))
                for each in element.all("sensor")
            ]
    scope.check_frames()
    plugins = [*model.all("plugin"), *model.all("link/plugin"), *model.all("link/visual/plugin")]
    parts.plugins += [each for each in plugins if not is_label(each)]
    parts.links[first:] = labelled(parts.links[first:], model.all("plugin"))
    parts.blocks += _blocks(model)


def _blocks(parent: Element) -> Iterable[Element]:
    return (*parent.all("isaac"), *parent.all("ros2_control"))


def _add_urdf(parts: Parts, robot: Element, scope: Scope, reader: LinkReader, X_MS: Pose, *, is_static: bool) -> None:
    """It keeps all its links, where Gazebo would merge those that are fixed together."""
    draft, prefix = read_robot(robot.scoped(""), reader.packages, reader.notes), robot.scope
    is_static = is_static or draft.structure.get("is_static", False)
    declared = {each.get("name") for each in robot.all("link")}
    names = {name: prefix + name if name in declared else name for name in draft.links}
    for name, link in draft.links.items():
        if name in declared:
            grip = link.grip and replace(link.grip, frame=names[link.grip.frame])
            X_ML = X_MS @ scope.frame(name, robot)
            parts.add(replace(link, name=names[name], grip=grip), X_ML, is_static=is_static or name == WORLD)
    for joint in (*draft.joints.values(), *draft.structure.get("loops", {}).values()):
        parent, child = names[joint.parent], names[joint.child]
        origin = parts.X_ML.get(parent, IDENTITY).inverse() @ parts.X_ML.get(child, IDENTITY)
        mimic = joint.mimic and joint.mimic.model_copy(update={"joint": prefix + joint.mimic.joint})
        parts.joints.append(
            replace(joint, name=prefix + joint.name, parent=parent, child=child, origin=origin, mimic=mimic)
        )
    parts.sensors += [
        replace(each, element=each.element.scoped(prefix), link=prefix + each.link) for each in draft.sensors
    ]
    parts.plugins += [each.scoped(prefix) for each in draft.plugins]
    parts.blocks += _blocks(robot)
