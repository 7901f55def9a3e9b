"""Whether a link touches anything."""

from collections.abc import Iterator
from dataclasses import dataclass

import mujoco

from sim_bridge.plugin import Array, DeviceTag, GazeboSensor, Mount, Sample, Sensor, SensorSettings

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

    kind = "contact"
    Settings = ContactSettings
    gazebo_sensors = ("contact",)

    @classmethod
    def from_gazebo_sensor(cls, sensor: GazeboSensor) -> Iterator[DeviceTag]:
        if not sensor.link.collisions:
            sensor.not_simulated(f" on '{sensor.link.name}', which has no collision,")
            return
        topic = sensor.own_topic("contact/topic") if sensor.plugin is None else ""
        yield sensor.tag(cls.kind, topic=topic or sensor.topic("bumper_states", "contact"), pose=None, frame_id=None)

    def __init__(self, mount: Mount) -> None:
        super().__init__(mount)
        if not self.robot.description.links[self.link].collisions:
            raise self.tag.place.error(f"{self} can touch nothing: the link has no <collision>. Give it one.")
        self.publish(self.settings.topic or "contact", "std_msgs/Bool", lambda reading: {"data": reading.touching})
        self.robot.spec.add_sensor(
            name=self.label,
            type=mujoco.mjtSensor.mjSENS_CONTACT,
            objtype=mujoco.mjtObj.mjOBJ_BODY,
            objname=self.body_spec.name,
            intprm=_COUNT_ONLY,
        )

    def measure(self, sample: Sample, *, ideal: bool) -> ContactReading:
        return ContactReading(sample.time_ns / 1e9, bool(sample.values[0] > 0))

    def sources(self) -> list[Array]:
        return [self.scene.data.sensor(self.scoped()).data]
