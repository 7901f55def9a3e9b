"""Gives a robot's Gazebo topics the names and types that its bridge file asks for. The others keep Gazebo's."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from sim_bridge.common import topics
from sim_bridge.common.errors import suggest
from sim_bridge.common.notes import Notes
from sim_bridge.common.topics import CONVERSIONS, Topic
from sim_bridge.formats.gazebo.bridge_file import BridgeEntry, read_bridge_file
from sim_bridge.plugin import Device
from sim_bridge.plugin.mount import RobotContext

_TF = "tf2_msgs/TFMessage"


class Bridging:
    """Changes the devices' `topics`, and remembers which entries found one."""

    def __init__(self, robot: RobotContext, devices: Sequence[Device]) -> None:
        self._robot = robot
        self.file = robot.settings.bridge_config
        self.file_notes = Notes()
        self.entries = read_bridge_file(self.file, self.file_notes) if self.file else []
        self.matched: set[int] = set()
        """Indices into `entries`."""
        self.is_told = False
        """Whether its robot's notes have the warnings about the file."""
        gazebos = [device for device in devices if device.tag.name is not None]
        self.offered = [topic for device in gazebos for topic in device.topics.values()]
        """Under Gazebo's names."""
        for device in gazebos:
            self._apply(device)
        if robot.settings.complete_odometry and not self.matched:
            self._complete_tf(gazebos)

    def _apply(self, device: Device) -> None:
        bridged = {key: list(self._bridged(topic, device)) for key, topic in device.topics.items()}
        taken = {topic.name for found in bridged.values() for topic in found}
        taken |= {device.topics[key].name for key, found in bridged.items() if found}
        before, device.topics = device.topics, {}
        for key, topic in before.items():
            for each in bridged[key] or ([] if topic.name in taken else [topic]):
                device._offer(topics.role_of(key), each)

    def _bridged(self, topic: Topic, device: Device) -> Iterator[Topic]:
        rivals = {each.type for each in device.topics.values() if each.name == topic.name}
        for index, entry in enumerate(self.entries):
            converts = entry.type in CONVERSIONS.get(topic.own_type, ()) and entry.type not in rivals
            if topic.direction in entry.qos and (entry.type == topic.type or converts) and self._names(entry, topic):
                self.matched.add(index)
                name = self._ros_name(entry)
                qos = entry.qos[topic.direction]
                if topic.direction == "publish" and name.endswith("/tf_static"):
                    qos = qos._replace(is_latched=True)
                yield replace(topic, name=name, type=entry.type, frame=entry.frame, qos=qos, made_as=topic.own_type)

    def _names(self, entry: BridgeEntry, topic: Topic) -> bool:
        """A lidar's own topic stands for its cloud too."""
        names = {topics.join(entry.gazebo_name), self._robot.gazebo_topic(entry.gazebo_name.lstrip("/"))}
        is_scan = any(each.name in names and each.type == "sensor_msgs/LaserScan" for each in self.offered)
        return topic.name in names or (is_scan and topic.name.removesuffix("/points") in names)

    def _ros_name(self, entry: BridgeEntry) -> str:
        """As if the bridge ran in the robot's namespace."""
        name = entry.ros_name.replace("~", "ros_gz_bridge", 1)
        is_outside = name.startswith(("/", f"{self._robot.namespace}/"))
        return topics.join(name) if is_outside else self._robot.gazebo_topic(name)

    def _complete_tf(self, devices: Sequence[Device]) -> None:
        """Without a bridge, a drive's transform would never reach /tf."""
        name = self._robot.gazebo_topic("tf")
        senders = [
            (device, key, topic)
            for device in devices
            for key, topic in device.topics.items()
            if device._odometry_frames and topic.type == _TF
        ]
        if any(topic.name == name for *_, topic in senders):
            return
        for device, key, topic in senders:
            if device._odometry_frames and device._odometry_frames.is_drive:
                device._offer(topics.role_of(key), replace(topic, name=name))
                return


def note_unmatched(users: Sequence[Bridging], notes: Notes) -> None:
    """Warns of each entry that has found no topic among all the robots that use one file."""
    for note in users[0].file_notes.all():
        notes.add(note.kind, note.place, note.text)
    offered = [topic for each in users for topic in each.offered]
    for index, entry in enumerate(users[0].entries):
        is_clock = entry.type == "rosgraph_msgs/Clock" and topics.join(entry.ros_name) == "/clock"
        if not is_clock and not any(index in each.matched for each in users):
            notes.add("warning", entry.place, f"the entry for {entry.gazebo_name} is ignored: {_why(entry, offered)}")


def _why(entry: BridgeEntry, offered: Iterable[Topic]) -> str:
    name, by_name = topics.join(entry.gazebo_name), {topic.name: topic for topic in offered}
    if entry.type == "rosgraph_msgs/Clock":
        return "the clock is always on /clock."
    if topic := by_name.get(name):
        direction = "GZ_TO_ROS" if topic.direction == "publish" else "ROS_TO_GZ"
        types = " or ".join([topic.own_type, *CONVERSIONS.get(topic.own_type, ())])
        return f"that topic goes {direction}, as {types}."
    return f"no simulated sensor or plugin has that topic. {suggest(name, by_name) if by_name else ''}".strip()
