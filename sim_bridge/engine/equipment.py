"""Builds a robot's devices from their tags, and checks that their topics and frames do not collide."""

from collections import Counter

from sim_bridge.common.topics import Topic
from sim_bridge.common.validation import Raw
from sim_bridge.description.devices import DeviceTag
from sim_bridge.description.interfaces import Component
from sim_bridge.engine.catalog import CATALOG, built_in
from sim_bridge.plugin import Device, Sensor
from sim_bridge.plugin.mount import Frame, RobotContext

_CAMERA_TYPES = ("sensor_msgs/Image", "sensor_msgs/CameraInfo")
_TF = "tf2_msgs/TFMessage"


def build_devices(robot: RobotContext) -> list[Device]:
    """In the file's order, and then those that its surroundings give it."""
    devices, seen = [], Counter[tuple[str, str]]()
    implied = (tag for kind in built_in().values() for tag in kind.from_surroundings(robot))
    for tag in (*robot.description.devices, *implied):
        seen[tag.kind, tag.link] += 1
        devices.append(CATALOG.build(robot, tag, f"({tag.kind} {seen[tag.kind, tag.link]} on {tag.link})"))
    return devices


def control_sensors(robot: RobotContext, devices: list[Device]) -> dict[str, Sensor]:
    """The sensor behind each `<ros2_control>` `<sensor>`: a device that the robot declares, or else a new one."""
    kinds = [kind for kind in (*map(type, devices), *built_in().values()) if issubclass(kind, Sensor)]
    found = {}
    for component in robot.description.components("sensor"):
        kind = max(kinds, key=lambda each: len({*each.state_interfaces} & {*component.states}))
        if unknown := [name for name in component.states if name not in kind.state_interfaces]:
            text = f"sensor '{component.name}' has no model for {', '.join(unknown)}; each keeps its initial value."
            robot.notes.add("not_simulated", component.place, text)
        if len(unknown) < len(component.states):
            found[component.name] = _sensor_for(robot, component, kind, [x for x in devices if isinstance(x, kind)])
    return found


def _sensor_for(robot: RobotContext, component: Component, kind: type[Sensor], declared: list[Sensor]) -> Sensor:
    description = robot.description
    names = (component.parameters.get("frame_id"), component.name, f"{component.name}_link")
    link = next((name for name in names if name in description.links), None)
    for sensor in declared:
        if component.name == sensor.tag.name or link == sensor.tag.link or (link is None and len(declared) == 1):
            return sensor
    if link is None:
        moved = (joint.child for joint in description.joints.values() if joint.is_scalar and kind.senses_a_joint)
        link = max(moved, key=lambda child: len(description.chains[child]), default=description.root)
        text = f"sensor '{component.name}' names no link, so it is on '{link}'. A frame_id <param> chooses another."
        robot.notes.add("repair", component.place, text)
    tag = DeviceTag(kind.kind, link, component.place, Raw.at(component.place, {}))
    built = CATALOG.build(robot, tag, f"(ros2_control {component.name})")
    assert isinstance(built, Sensor)
    return built


def distinct_frames(devices: list[Device]) -> list[Frame]:
    """The frames that devices add. Several may share one that they agree on."""
    frames: dict[str, Frame] = {}
    for device in devices:
        description = device.robot.description
        for frame in device.frames:
            first = frames.setdefault(frame.name, frame)
            (anchor, X_AL), (its_anchor, X_AK) = description.anchor(frame.link), description.anchor(first.link)
            if anchor != its_anchor or not (X_AL @ frame.X_LF).is_near(X_AK @ first.X_LF):
                text = f"{device} names the frame '{frame.name}', which another sensor has at another pose."
                if device.tag.name is None:
                    raise device.tag.place.error(f"{text} Give it a <frame_id> of its own.")
                device.robot.notes.add("warning", device.tag.place, text)
    return list(frames.values())


def check_topics(topics: list[Topic], devices: list[Device]) -> None:
    """Two publishers may not share a name, but for TF. Listeners may, if they take the same type.

    The colour and depth of one Gazebo sensor share their CameraInfo, which only the first then publishes.
    """
    owners = {id(topic): (device, role) for device in devices for role, topic in device.topics.items()}
    seen: dict[str, Topic] = {}
    for topic in topics:
        first = seen.setdefault(topic.name, topic)
        device, role = owners.get(id(topic), (None, ""))
        is_gazebos = device is not None and device.tag.name is not None
        listens = topic.direction == "subscribe" and (is_gazebos or role.startswith("further_"))
        is_shared = (first.direction, first.type) == (topic.direction, topic.type) and (listens or topic.type == _TF)
        if first is topic or is_shared:
            continue
        if device and is_gazebos:
            if first.place != topic.place or (first.type != topic.type and first.owner != topic.owner):
                text = f"{topic.owner} does not publish {topic.name}, which {first.owner} already has."
                device.robot.notes.add("warning", topic.place, text)
            del device.topics[role]
            continue
        advice = "such as color/image_raw and depth/image_raw" if topic.type in _CAMERA_TYPES else "or links"
        raise topic.place.error(
            f"{topic.owner} and {first.owner} ({first.place}) would share {topic.name}. "
            f"Give them different topics, {advice}."
        )
