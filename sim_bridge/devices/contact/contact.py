"""Whether a link touches anything."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

import mujoco
import numpy as np
from pydantic import BeforeValidator

from sim_bridge.devices.contact import listing
from sim_bridge.plugin import (
    Array,
    DeviceTag,
    Fields,
    GazeboSensor,
    Mount,
    Sample,
    Sensor,
    SensorSettings,
    TopicName,
    as_list,
    suggest,
)

_COUNT_ONLY = [1, 0, 1]
"""MuJoCo's contact sensor: report "found", unsorted, in one slot."""


class ContactSettings(SensorSettings):
    """Publishes `std_msgs/Bool` on `contact`, every step: true while the link's own collision shapes touch anything."""

    collisions: Annotated[tuple[str, ...], BeforeValidator(as_list)] = ()
    """The names of those of the link's collisions that count. By default all do."""
    contacts_topic: TopicName | None = None
    """If given, each contact is listed there as `ros_gz_interfaces/Contacts`, while there is any."""


@dataclass(frozen=True)
class ContactReading:
    """From a bumper or another contact sensor."""

    stamp: float
    """Simulated seconds."""
    touching: bool
    """Whether the link's own collision shapes touch anything."""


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
        sensor.account_for("contact/collision contact/topic")
        own = sensor.own_topic("contact/topic") if sensor.plugin is None else ""
        listed = None if sensor.plugin else own or sensor.default_topic("contact")
        if listed and sensor.is_in_sdf:
            topic = f"{listed}/touching"
        else:
            topic = own or sensor.topic_names("bumper_states", "contact")[0]
        named = [each.text for each in sensor.element.all("contact/collision") if each.text != "__default__"]
        collisions = named if sensor.is_in_sdf else []
        yield sensor.tag(cls.kind, topic=topic, contacts_topic=listed, collisions=collisions, pose=None, frame_id=None)

    def __init__(self, mount: Mount) -> None:
        super().__init__(mount)
        if not self.robot.description.links[self.link].collisions:
            raise self.tag.place.error(f"{self} can touch nothing: the link has no <collision>. Give it one.")
        self.publish(self.settings.topic or "contact", "std_msgs/Bool", lambda reading: {"data": reading.touching})
        self._chosen = self._choose_geoms()
        self._counters = [f"/{index}" for index in range(len(self._chosen))] or [""]
        for suffix in self._counters:
            self._add_sensor(suffix, _COUNT_ONLY, geom=self._chosen[int(suffix[1:])] if suffix else None)
        if self.settings.contacts_topic:
            self._add_sensor("/all", listing.SENSED, geom=None)
            self.publish_state(
                self.settings.contacts_topic, "ros_gz_interfaces/Contacts", self._contacts_fields, rate_hz=self.rate_hz
            )

    def measure(self, sample: Sample, *, ideal: bool) -> ContactReading:
        return ContactReading(sample.time_ns / 1e9, bool(sample.values.any()))

    def sources(self) -> list[Array]:
        return [self.scene.data.sensor(self.scoped(suffix)).data for suffix in self._counters]

    def _choose_geoms(self) -> list[str]:
        """Names the geoms that count, in the spec. None, if all do."""
        shapes = [shape.name for shape in self.robot.description.links[self.link].collisions]
        geoms = [geom for geom in self.body_spec.geoms if geom.contype or geom.conaffinity]
        wanted = set(self.settings.collisions)
        for name in sorted(wanted - {*shapes}):
            self.note("warning", f"{self} names '{name}', which is no collision of the link. {suggest(name, shapes)}")
        if not wanted & {*shapes} or wanted >= {*shapes}:
            return []
        if len(geoms) != len(shapes):
            self.note("warning", f"{self} counts all of the link's collisions, since one of them is in pieces.")
            return []
        chosen = [(geom, shape) for geom, shape in zip(geoms, shapes, strict=True) if shape in wanted]
        for geom, shape in chosen:
            geom.name = geom.name or f"{self.link}::{shape}"
        return [geom.name for geom, _ in chosen]

    def _add_sensor(self, suffix: str, report: list[int], *, geom: str | None) -> None:
        self.robot.spec.add_sensor(
            name=self.label + suffix,
            type=mujoco.mjtSensor.mjSENS_CONTACT,
            objtype=mujoco.mjtObj.mjOBJ_GEOM if geom else mujoco.mjtObj.mjOBJ_BODY,
            objname=geom or self.body_spec.name,
            intprm=report,
        )

    def _contacts_fields(self) -> Fields | None:
        model, prefix = self.scene.model, f"{self.robot.name}::"
        first = self.robot.description.links[self.link].collisions[0].name or "collision"
        names = {model.geom(f"{self.robot.name}/{name}").id: prefix + name for name in self._chosen}
        whole = np.flatnonzero(model.geom_bodyid == self.body).tolist()
        names = names or dict.fromkeys(whole, f"{prefix}{self.link}::{first}")
        sensed = self.scene.data.sensor(self.scoped("/all")).data
        return listing.contacts_fields(self.scene, np.array(list(names)), sensed, names)
