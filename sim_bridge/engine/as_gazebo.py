"""Robots in a run with `as_gazebo`: their names are Gazebo's, and ROS sees only the topics that a bridge asks for."""

from collections.abc import Sequence

from sim_bridge.common.settings import RobotSettings
from sim_bridge.common.topics import Topic, role_of
from sim_bridge.engine.bridging import Bridging
from sim_bridge.engine.equipment import check_topics
from sim_bridge.formats.gazebo.bridge_file import BridgeEntry
from sim_bridge.plugin import Device
from sim_bridge.plugin.mount import RobotContext

_STOCK_HARDWARE = ("", "GazeboSimSystem", "IgnitionSystem", "GazeboSystem")


def as_in_gazebo(settings: RobotSettings) -> RobotSettings:
    """Gazebo has no namespace for a model, and leaves the starting of controllers to spawners."""
    changes = {"namespace": "", "frame_prefix": "", "publish_tf": False, "complete_odometry": False}
    return settings.model_copy(update=changes | {"start_controllers": settings.start_controllers or ()})


def note_own_hardware(robot: RobotContext) -> None:
    """In Gazebo, a user's own hardware plugin would stand between the controllers and the joints."""
    description = robot.description
    for block in description.control if description.manager.files else ():
        if block.hardware.rpartition("/")[2] not in _STOCK_HARDWARE and block.name not in robot.settings.keep_hardware:
            text = f"the hardware plugin {block.hardware} is not simulated: commands go straight to the joints."
            robot.notes.add("not_simulated", description.place, text)


class LiveBridging(Bridging):
    """For bridges that come and go while the robot runs."""

    def __init__(self, robot: RobotContext, devices: Sequence[Device]) -> None:
        self._gazebo_topics = {device: dict(device.topics) for device in devices if device.tag.name is not None}
        super().__init__(robot, devices)
        self._from_file = self.entries
        self._given: dict[Device, dict[str, Topic]] = {}
        self.follow([])

    def follow(self, entries: Sequence[BridgeEntry]) -> list[Device]:
        """Goes by these and the bridge file's. Returns the devices whose topics that has changed."""
        self.entries = [*self._from_file, *entries]
        self.matched.clear()
        devices = list(self._gazebo_topics)
        for device, own in self._gazebo_topics.items():
            device.topics = own
            bridged = [(key, each) for key, topic in own.items() for each in self._bridged(topic, device)]
            device.topics = {}
            for (role, _), topic in {(role_of(key), each.name): each for key, each in bridged}.items():
                device._offer(role, topic)
        check_topics([topic for device in devices for topic in device.topics.values()], devices)
        before, self._given = self._given, {device: dict(device.topics) for device in devices}
        return [device for device in devices if device.topics != before.get(device)]
