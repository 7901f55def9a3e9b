"""Gazebo's TrackController: the surface of a link runs like a belt, as a conveyor or as a vehicle's track."""

import math
from collections.abc import Iterable
from typing import Annotated, Any

import numpy as np

from sim_bridge.devices.bases import motion
from sim_bridge.devices.bases.speed_limits import CommonLimits
from sim_bridge.plugin import (
    Commanded,
    DeviceTag,
    Fields,
    GazeboPlugin,
    Mount,
    NonNegative,
    Number,
    Pose,
    Record,
    StepKernel,
    TopicName,
    contact_at,
    contact_count,
    counted,
    cross,
    dot,
    in_world,
    ints,
    length,
    plus,
    scaled,
    three,
)

_TOPICS = {
    "velocity_topic": "track_cmd_vel",
    "center_of_rotation_topic": "track_cmd_center_of_rotation",
    "odometry_topic": "odometry",
}


class TrackSettings(CommonLimits):
    """The collision shapes of `<link>` carry what touches them. At a positive speed their top runs toward +X."""

    velocity_topic: TopicName
    """A `std_msgs/Float64` in m/s. By default `/model/{model}/link/LINK/track_cmd_vel`."""
    center_of_rotation_topic: TopicName
    """A `geometry_msgs/Vector3`: a point of the world to run around, or infinite for none. By default beside that."""
    odometry_topic: TopicName
    """A `nav_msgs/Odometry`, whose x is how far the belt has run. By default `odometry` beside the default above."""
    odometry_publish_frequency: NonNegative = 50.0
    """In Hz. 0 is every step."""
    track_orientation: Annotated[tuple[Number, ...], counted(3)] = (0.0, 0.0, 0.0)
    """Roll, pitch and yaw of the belt in its link's frame. It runs around its y axis."""
    max_command_age: NonNegative | None = None
    """Seconds after which it stops, with no new command. By default it never does."""
    debug: bool = False
    """No effect."""


def _run(physics: Record, track: Record) -> None:
    h = physics.step_ns / 1e9
    track.age_ns = physics.step_ns + (0 if track.is_commanded else track.age_ns)
    track.is_commanded = False
    wanted = track.speed if track.age_ns - physics.step_ns <= track.longest_age_ns else 0.0
    track.travel += h * motion.limit(track, 0, wanted, h)


def _carry(physics: Record, track: Record) -> None:
    """A contact's normal leads from its first shape to its second, whose surface velocity counts as positive."""
    across, bodies = in_world(physics.xmat, track.body, three(track.across, 0)), ints(physics.geom_bodyid)
    for index in range(contact_count(physics)):
        contact = contact_at(physics, index)
        for side in range(2):
            if contact.geom[side] < 0 or bodies[contact.geom[side]] != track.body:
                continue
            sign = 2.0 * side - 1
            inward = scaled(three(contact.frame, 0), sign)
            heading = cross(inward, across)
            if track.has_centre:
                circling = cross(inward, plus(three(contact.pos, 0), three(track.centre, 0), -1.0))
                heading = scaled(circling, math.copysign(1.0, dot(circling, heading)))
            if length(heading) > 1e-3:
                velocity = scaled(heading, sign * track.limited[0, 0] / length(heading))
                contact.surfacevel[0] += dot(velocity, three(contact.frame, 3))
                contact.surfacevel[1] += dot(velocity, three(contact.frame, 6))


_KERNEL = StepKernel(
    state=[
        *((name, "f8") for name in ("speed", "travel")),
        ("limited", "f8", (1, 2)),
        ("centre", "f8", 3),
        ("age_ns", "i8"),
        *((name, "?") for name in ("is_commanded", "has_centre")),
    ],
    constants=[("body", "i8"), ("across", "f8", 3), ("limits", "f8", (1, 3, 2)), ("longest_age_ns", "f8")],
    control=_run,
    touch=_carry,
)


class Track(Commanded):
    """`gz::sim::systems::TrackController`."""

    kind = "track"
    Settings = TrackSettings
    has_isaac_tag = False
    gazebo_plugins = ("trackcontroller",)

    @classmethod
    def from_gazebo_plugin(cls, plugin: GazeboPlugin) -> Iterable[DeviceTag]:
        link, folder = plugin.link("link"), plugin.own(f"/model/{{model}}/link/{plugin.value('link')}")
        topics = {tag: plugin.remap(plugin.value(tag, default=f"{folder}/{name}")) for tag, name in _TOPICS.items()}
        return [plugin.tag(cls.kind, link=link, **plugin.values(without=["link"]) | topics)]

    def __init__(self, mount: Mount) -> None:
        super().__init__(mount, _KERNEL, inputs=["speed"])
        settings, record = self.settings, self.record
        if not self.robot.description.links[self.link].collisions:
            raise self.tag.place.error(f"{self} has nothing to carry things on. Give that link a <collision>.")
        record["across"] = Pose.from_rpy((0, 0, 0), settings.track_orientation).rotation[:, 1]
        record["limits"] = settings.limits("linear")
        record["longest_age_ns"] = math.inf if settings.max_command_age is None else settings.max_command_age * 1e9
        self.listen_for_target(settings.velocity_topic)
        self.listen(settings.center_of_rotation_topic, "geometry_msgs/Vector3", self._set_centre)
        rate_hz = settings.odometry_publish_frequency
        self.publish_state(settings.odometry_topic, "nav_msgs/Odometry", self._odometry_fields, rate_hz=rate_hz)

    def _set_centre(self, message: Any) -> None:
        centre = message.x, message.y, message.z
        self.record["has_centre"] = is_finite = np.isfinite(centre).all()
        self.record["centre"], self.record["is_commanded"] = centre if is_finite else 0, True

    def _odometry_fields(self) -> Fields:
        travel, speed = float(self.record["travel"]), self.record["limited"][0, 0]
        return {"pose": {"pose": {"position": {"x": travel}}}, "twist": {"twist": {"linear": {"x": speed}}}}
