"""Builds a robot's devices from their tags, and checks that their topics and frames do not collide."""

from collections import Counter

from sim_bridge.actuators import ACTUATOR_TYPES
from sim_bridge.common.errors import suggest
from sim_bridge.common.topics import Topic
from sim_bridge.common.validation import Raw
from sim_bridge.description.devices import DeviceTag
from sim_bridge.description.interfaces import Component
from sim_bridge.plugin.device import Device, Frame, RobotContext
from sim_bridge.sensors import SENSOR_TYPES, Sensor

STANDARD_INTERFACES = {
    "imu": (
        *(f"{quantity}.{axis}" for quantity in ("linear_acceleration", "angular_velocity") for axis in "xyz"),
        *(f"magnetic_field.{axis}" for axis in "xyz"),
        *(f"orientation.{axis}" for axis in "wxyz"),
    ),
    "force_torque": tuple(f"{quantity}.{axis}" for quantity in ("force", "torque") for axis in "xyz"),
}
"""The state interfaces that the stock broadcasters read, in the order of a sample's values."""


def build_devices(context: RobotContext) -> list[Device]:
    """In the file's order."""
    devices, seen = [], Counter[tuple[str, str]]()
    for tag in context.description.devices:
        types = SENSOR_TYPES if tag.is_sensor else ACTUATOR_TYPES
        if tag.kind not in types:
            raise tag.place.error(f"'{tag.kind}' is not a type of sensor. {suggest(tag.kind, types)}")
        seen[tag.kind, tag.link] += 1
        devices.append(types[tag.kind](context, tag, f"({tag.kind} {seen[tag.kind, tag.link]} on {tag.link})"))
    return devices


def control_sensors(context: RobotContext, devices: list[Device]) -> dict[str, Sensor]:
    """The sensor behind each `<ros2_control>` `<sensor>`: a device that the robot declares, or else a new one."""
    found = {}
    for component in context.description.components("sensor"):
        kind = next((kind for kind, names in STANDARD_INTERFACES.items() if {*names} & {*component.states}), None)
        if unknown := [name for name in component.states if name not in STANDARD_INTERFACES.get(kind or "", ())]:
            text = f"sensor '{component.name}' has no model for {', '.join(unknown)}; each keeps its initial value."
            context.notes.add("not_simulated", component.place, text)
        if kind:
            declared = [each for each in devices if isinstance(each, Sensor) and each.tag.kind == kind]
            found[component.name] = _sensor_for(context, component, kind, declared)
    return found


def _sensor_for(context: RobotContext, component: Component, kind: str, declared: list[Sensor]) -> Sensor:
    description = context.description
    names = (component.parameters.get("frame_id"), component.name, f"{component.name}_link")
    link = next((name for name in names if name in description.links), None)
    for sensor in declared:
        if component.name == sensor.tag.gazebo_name or link == sensor.tag.link or (link is None and len(declared) == 1):
            return sensor
    if link is None:
        moved = (joint.child for joint in description.joints.values() if joint.is_scalar and kind != "imu")
        link = max(moved, key=lambda child: len(description.chains[child]), default=description.root)
        text = f"sensor '{component.name}' names no link, so it is on '{link}'. A frame_id <param> chooses another."
        context.notes.add("repair", component.place, text)
    tag = DeviceTag(kind, link, component.place, Raw.at(component.place, {}))
    return SENSOR_TYPES[kind](context, tag, f"(ros2_control {component.name})")


def distinct_frames(devices: list[Device]) -> list[Frame]:
    """The frames that devices add. Several may share one that they agree on."""
    frames: dict[str, Frame] = {}
    for device in devices:
        description = device.context.description
        for frame in device.frames:
            first = frames.setdefault(frame.name, frame)
            (anchor, X_AL), (its_anchor, X_AK) = description.anchor(frame.link), description.anchor(first.link)
            if anchor != its_anchor or not (X_AL @ frame.X_LF).is_near(X_AK @ first.X_LF):
                text = f"{device} names the frame '{frame.name}', which another sensor has at another pose."
                if device.tag.gazebo_name is None:
                    raise device.tag.place.error(f"{text} Give it a <frame_id> of its own.")
                device.context.notes.add("warning", device.tag.place, text)
    return list(frames.values())


def check_topics(topics: list[Topic], devices: list[Device]) -> None:
    """Two publishers may not share a name. Listeners may, if they take the same type.

    The colour and depth of one Gazebo sensor share their CameraInfo, which only the first then publishes.
    """
    owners = {id(topic): (device, role) for device in devices for role, topic in device.topics.items()}
    seen: dict[str, Topic] = {}
    for topic in topics:
        first = seen.setdefault(topic.name, topic)
        device, role = owners.get(id(topic), (None, ""))
        is_shared = first.direction == "subscribe" and role == "further_command" and first.type == topic.type
        if first is topic or is_shared:
            continue
        if device and device.tag.gazebo_name is not None:
            if role != "info" or first.place != topic.place:
                text = f"{topic.owner} does not publish {topic.name}, which {first.owner} already has."
                device.context.notes.add("warning", topic.place, text)
            del device.topics[role]
            continue
        advice = (
            "such as color/image_raw and depth/image_raw" if "Image" in topic.type or role == "info" else "or links"
        )
        raise topic.place.error(
            f"{topic.owner} and {first.owner} ({first.place}) would share {topic.name}. "
            f"Give them different topics, {advice}."
        )
