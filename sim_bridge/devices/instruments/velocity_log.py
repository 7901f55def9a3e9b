"""A Doppler velocity log."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from sim_bridge.plugin import (
    Array,
    DeviceTag,
    Fields,
    GazeboSensor,
    Mount,
    NonNegative,
    Number,
    Pose,
    Positive,
    Sample,
    ScanPattern,
    Sensor,
    SensorSettings,
    SettingError,
    Settings,
    Sight,
    Vector,
    as_list,
    counted,
)

_Angles = Annotated[tuple[Number, ...], BeforeValidator(as_list), Field(min_length=1, max_length=64)]
_MESSAGE_BEAMS = 4
_BOTTOM, _WATER = 1, 2
_LOST_VARIANCE = 1e6
_HANDLED = """dvl/type dvl/arrangement/beam/* dvl/arrangement/visualize dvl/resolution dvl/m??imum_range
    dvl/reference_frame dvl/tracking/*/when dvl/tracking/*/visualize dvl/tracking/*/noise/stddev
    dvl/tracking/*/noise/type dvl/tracking/*/boundaries/* dvl/tracking/*/bins"""


class VelocityLogSettings(SensorSettings):
    """Publishes `geometry_msgs/TwistWithCovarianceStamped` on `dvl/twist` at 5 Hz. It looks along its -Z.

    The altitude is a `std_msgs/Float64` on `dvl/altitude`. From Gazebo's tags, `marine_acoustic_msgs/Dvl` is on the
    topic itself.
    """

    tilts_deg: _Angles = (30.0,)
    """Of the beams from -Z: one angle for all, or one for each."""
    rotations_deg: _Angles = (45.0, 135.0, 225.0, 315.0)
    """Of each beam about +Z, from +X."""
    min_range: NonNegative = 0.05
    """Along a beam, in metres."""
    max_range: Positive = 100.0
    """As `min_range`."""
    tracks: Literal["bottom", "water", "best"] = "bottom"
    """What the velocity is measured against. `best` is the bottom while three beams reach it, and else the water."""
    noise: NonNegative = 0.0
    """Standard deviation of each beam's speed, in m/s."""
    range_noise: NonNegative = 0.0
    """Standard deviation of each beam's range, in metres."""
    reference_rpy: Vector = (0.0, 0.0, 0.0)
    """Turns the frame of the velocity from the sensor's, in radians."""
    is_phased_array: bool = False
    """For the message."""

    @model_validator(mode="after")
    def _check(self) -> "VelocityLogSettings":
        if len(self.tilts_deg) not in (1, len(self.rotations_deg)):
            raise SettingError("tilts_deg", f"it needs 1 tilt or {len(self.rotations_deg)}, one for each beam")
        if np.linalg.matrix_rank(self.beams(), 1e-6) < 3:
            raise SettingError("rotations_deg", "a velocity needs three beams that do not lie in one plane")
        if self.max_range <= self.min_range:
            raise SettingError("max_range", f"max_range is {self.max_range:g}: it should be above {self.min_range:g}")
        return self

    def beams(self) -> Array:
        """(n, 3) unit vectors in the sensor's frame."""
        tilts, turns = np.broadcast_arrays(np.radians(self.tilts_deg), np.radians(self.rotations_deg))
        return np.column_stack([np.sin(tilts) * np.cos(turns), np.sin(tilts) * np.sin(turns), -np.cos(tilts)])


class _Beam(Settings):
    rotation: Number = 0
    tilt: Number = 0


class _Arrangement(Settings):
    degrees: bool = False


class _Mode(Settings):
    when: Literal["never", "always", "best"] = "always"


class _Reference(Settings):
    reference_frame: Annotated[tuple[Number, ...], counted(6)] = (0,) * 6


@dataclass(frozen=True, eq=False)
class VelocityLogReading:
    """From a Doppler velocity log, which looks along its -Z."""

    stamp: float
    """Simulated seconds."""
    velocity: Array
    """Of the sensor, in m/s and in its messages' frame. NaN while it tracks nothing."""
    altitude: float
    """The bottom's mean distance along the sensor's -Z, in metres. +inf if no beam reaches it."""
    ranges: Array
    """Along each beam. Too near is -inf, and no return +inf."""
    has_bottom_lock: bool
    """Whether the velocity is over the ground, and not through the water."""
    beam_speeds: Array
    """Along each beam. NaN for one that has none."""


class VelocityLog(Sensor):
    """Each beam is one ray, and whatever it hits is taken to be still."""

    kind = "dvl"
    Settings = VelocityLogSettings
    gazebo_sensors = ("dvl",)
    is_heavy = True

    @classmethod
    def from_gazebo_sensor(cls, sensor: GazeboSensor) -> Iterator[DeviceTag]:
        sensor.account_for(_HANDLED, {"*/noise/mean": "0"})
        log = sensor.element.child("dvl")
        arrangement = log.child("arrangement")
        to_degrees = 1 if arrangement.attributes(_Arrangement).degrees else 180 / math.pi
        beams = [each.leaves(_Beam) for each in arrangement.all("beam")]
        modes = {"bottom": log.first("tracking/bottom_mode"), "water": log.first("tracking/water_mass_mode")}
        whens = {name: mode.leaves(_Mode).when if mode else "never" for name, mode in modes.items()}
        tracks = "bottom" if whens["water"] == "never" else "water" if whens["bottom"] == "never" else "best"
        mode = modes["water" if tracks == "water" else "bottom"]
        yield sensor.tag(
            cls.kind,
            topic=sensor.topic("~/out", "dvl/velocity"),
            tilts_deg=[to_degrees * each.tilt for each in beams],
            rotations_deg=[to_degrees * each.rotation for each in beams],
            min_range=sensor.value("dvl/minimum_range", default="0.01"),
            max_range=sensor.value("dvl/maximum_range"),
            tracks=tracks,
            noise=sensor.noise(mode and mode.first("noise"), default_type="gaussian").stddev,
            reference_rpy=log.leaves(_Reference).reference_frame[3:],
            is_phased_array=sensor.value("dvl/type") == "phased_array",
        )

    def __init__(self, mount: Mount) -> None:
        super().__init__(mount, default_hz=5)
        settings = self.settings
        X_SF = self.place(self.declared_pose, X_SF=Pose.from_rpy((0, 0, 0), settings.reference_rpy))
        self._beams_S = beams = settings.beams()
        self._beams_F = beams @ X_SF.rotation
        self._rays = ScanPattern.free([np.arcsin(beams[:, 2])], [np.arctan2(beams[:, 1], beams[:, 0])])
        self._sight = Sight(self)
        name = settings.topic or "dvl"
        if self.tag.name is not None:
            self.publish_with_truth(name, "marine_acoustic_msgs/Dvl", self._dvl_fields)
        self.publish_with_truth(f"{name}/twist", "geometry_msgs/TwistWithCovarianceStamped", self._twist_fields)
        self.publish_with_truth(f"{name}/altitude", "std_msgs/Float64", lambda reading: {"data": reading.altitude})

    def sources(self) -> list[Array]:
        data, root = self.scene.data, self.scene.model.body_rootid[self.body]
        return [*self.scene.configuration, data.cvel[self.body], data.subtree_com[root]]

    def measure(self, sample: Sample, *, ideal: bool) -> VelocityLogReading:
        settings, view = self.settings, self._sight.view(sample)
        spin_W, linear_W, centre_W = sample.values[-9:].reshape(3, 3)
        velocity_W = linear_W + np.cross(spin_W, view.X_WS.position - centre_W)
        found, _ = sample.scene.renderer.scan(view, self._rays, settings.min_range, settings.max_range, intensity=False)
        noise = np.zeros((2, found.size)) if ideal else self.noise(sample.number, (2, found.size))
        ranges = found[0].astype(float) + settings.range_noise * noise[0]
        hits = np.isfinite(ranges)
        has_lock = settings.tracks != "water" and np.linalg.matrix_rank(self._beams_S * hits[:, np.newaxis], 1e-6) == 3
        is_in_water = not has_lock and settings.tracks != "bottom"
        through_W = velocity_W - self.robot.surroundings.current if is_in_water else velocity_W
        speeds = self._beams_S @ (through_W @ view.X_WS.rotation) + settings.noise * noise[1]
        used = hits | is_in_water
        velocity = np.linalg.pinv(self._beams_F[used]) @ speeds[used] if has_lock or is_in_water else np.full(3, np.nan)
        altitude = float(np.mean(-ranges[hits] * self._beams_S[hits, 2])) if hits.any() else math.inf
        speeds = np.where(used, speeds, np.nan)
        return VelocityLogReading(sample.time_ns / 1e9, velocity, altitude, ranges, bool(has_lock), speeds)

    def _covariance(self, reading: VelocityLogReading) -> Array:
        if np.isnan(reading.velocity[0]):
            return _LOST_VARIANCE * np.eye(3)
        beams = self._beams_F[np.isfinite(reading.beam_speeds)]
        return np.asarray(self.settings.noise**2 * np.linalg.inv(beams.T @ beams))

    def _twist_fields(self, reading: VelocityLogReading) -> Fields:
        """A filter is spared NaN: while the log tracks nothing, the velocity is 0 and its variance huge."""
        covariance = _LOST_VARIANCE * np.eye(6)
        covariance[:3, :3] = self._covariance(reading)
        return {"twist": {"twist": {"linear": np.nan_to_num(reading.velocity)}, "covariance": covariance}}

    def _dvl_fields(self, reading: VelocityLogReading) -> Fields:
        """It lists the good beams first."""
        good = np.flatnonzero(np.isfinite(reading.beam_speeds))[:_MESSAGE_BEAMS]

        def listed(values: Array) -> Array:
            return np.concatenate([values[good], np.zeros((_MESSAGE_BEAMS - len(good), *values.shape[1:]))])

        velocity, ones = np.nan_to_num(reading.velocity), np.ones(len(reading.ranges))
        return {
            "velocity_mode": _BOTTOM if reading.has_bottom_lock or self.settings.tracks == "bottom" else _WATER,
            "dvl_type": int(self.settings.is_phased_array),
            "velocity": velocity,
            "velocity_covar": self._covariance(reading),
            "altitude": reading.altitude if math.isfinite(reading.altitude) else -1.0,
            "course_gnd": math.atan2(velocity[1], velocity[0]),
            "speed_gnd": math.hypot(velocity[0], velocity[1]),
            "num_good_beams": len(good),
            "sound_speed": -1.0,
            "beam_ranges_valid": bool(len(good)) and bool(np.isfinite(reading.ranges[good]).all()),
            "beam_velocities_valid": bool(len(good)),
            "beam_unit_vec": listed(self._beams_F),
            "range": listed(reading.ranges),
            "range_covar": listed(self.settings.range_noise**2 * ones),
            "beam_velocity": listed(reading.beam_speeds),
            "beam_velocity_covar": listed(self.settings.noise**2 * ones),
        }
