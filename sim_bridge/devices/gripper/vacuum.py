"""Gazebo Classic's vacuum gripper."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from sim_bridge.devices.gripper import grip
from sim_bridge.devices.gripper.holder import Holder, is_free
from sim_bridge.plugin import DeviceTag, Fields, GazeboPlugin, Mount, NonNegative, Settings, TopicName


class VacuumSettings(Settings):
    """While it is on, it holds the nearest free link whose origin is within reach of that of `<link_name>`."""

    max_distance: NonNegative = 0.05
    """Its reach, in metres."""
    fixed: tuple[str, ...] = ()
    """Models that it never takes, each in a tag of its own."""
    service: TopicName
    """No tag: it serves `std_srvs/SetBool` on `switch`."""
    topic: TopicName
    """No tag: it publishes whether it holds something as a `std_msgs/Bool` on `grasping`, in each step."""


class VacuumGripper(Holder):
    """`libgazebo_ros_vacuum_gripper.so`."""

    kind = "vacuum_gripper"
    Settings = VacuumSettings
    has_isaac_tag = False
    gazebo_plugins = ("vacuumgripper",)

    @classmethod
    def from_gazebo_plugin(cls, plugin: GazeboPlugin) -> Iterable[DeviceTag]:
        link = plugin.link("bodyName" if plugin.element.first("bodyName") else "link_name")
        values = plugin.values(repeated=["fixed"], without=["link_name", "bodyName", "robotNamespace", "topicName"])
        names = {
            "service": plugin.remap("switch"),
            "topic": plugin.remap(plugin.value("topicName", default="grasping")),
        }
        return [plugin.tag(cls.kind, link=link, **values | names)]

    def __init__(self, mount: Mount) -> None:
        super().__init__(mount, retries=True)
        self.publish_state(self.settings.topic, "std_msgs/Bool", lambda: {"data": bool(self.holding)}, rate_hz=0)
        self.serve(self.settings.service, "std_srvs/srv/SetBool", self._switch)

    def _switch(self, request: Any) -> Fields:
        """As in Gazebo, it is no success to switch it to what it already is."""
        was_on = self.record["state"] != grip.OPEN
        self._toggle(request)
        return {"success": request.data != was_on}

    def _find_load(self) -> int | None:
        model, data = self.scene.model, self.scene.data
        distances = np.linalg.norm(data.xpos - data.xpos[self.body], axis=1)
        spared = tuple(f"{name}/" for name in (self.robot.name, *self.settings.fixed))
        near = np.flatnonzero(distances <= self.settings.max_distance).tolist()
        loads = (body for body in near if is_free(model, body) and not f"{model.body(body).name}/".startswith(spared))
        return min(loads, key=distances.__getitem__, default=None)
