"""Whether a link touches anything."""

from dataclasses import dataclass

import mujoco

from sim_bridge.description.devices import DeviceTag
from sim_bridge.plugin.device import RobotContext
from sim_bridge.plugin.scene import Scene
from sim_bridge.plugin.sensor import Sample, Sensor, SensorSettings

_COUNT_ONLY = [1, 0, 1]
"""MuJoCo's contact sensor: report "found", unsorted, in one slot."""


class ContactSettings(SensorSettings):
    """Publishes `std_msgs/Bool` on `contact`, every step: true while the link's own collision shapes touch anything."""


@dataclass(frozen=True)
class ContactReading:
    """Whether the link touches anything at `stamp`."""

    stamp: float
    touching: bool


class Contact(Sensor):
    """Counts only its own link's shapes, though MuJoCo moves all that is fixed together as one."""

    Settings = ContactSettings

    def __init__(self, context: RobotContext, tag: DeviceTag, label: str) -> None:
        super().__init__(context, tag, label)
        if not context.description.links[tag.link].collisions:
            raise tag.place.error(f"{self} can touch nothing: the link has no <collision>. Give it one.")
        self._set_rate()
        self._add_topic("main", self.settings.topic or "contact", "std_msgs/Bool", self.rate_hz)
        context.spec.add_sensor(
            name=label,
            type=mujoco.mjtSensor.mjSENS_CONTACT,
            objtype=mujoco.mjtObj.mjOBJ_BODY,
            objname=self._body.name,
            intprm=_COUNT_ONLY,
        )

    def measure(self, sample: Sample, *, ideal: bool) -> ContactReading:
        return ContactReading(sample.time_ns / 1e9, bool(sample.values[0] > 0))

    def _attach(self, scene: Scene) -> None:
        self._capture([scene.data.sensor(self._scoped()).data])
