"""Accelerometer, gyroscope and magnetometer. The model itself runs in the loop: see inertial.py."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, model_validator

from sim_bridge.devices.imu import gazebo, inertial, messages
from sim_bridge.plugin import (
    Array,
    DeviceTag,
    GazeboSensor,
    Mount,
    NonNegativePerAxis,
    Number,
    Overlay,
    PerAxis,
    Pose,
    Sample,
    Sensor,
    SensorSettings,
    SettingError,
    Vector,
    counted,
    xyzw_from_wxyz,
)

_CHANNELS = ("acc", "gyro", "mag")
_QUANTITIES = ("linear_acceleration", "angular_velocity", "magnetic_field")
_NONE = (0.0, 0.0, 0.0)
_LONGEST_DELAY_S = 10.0
Coupling = Annotated[tuple[Number, ...], counted(1, 3, 9)]
Lag = Annotated[float, Field(ge=0, le=_LONGEST_DELAY_S)]


class ImuSettings(SensorSettings):
    """Publishes `sensor_msgs/Imu` on `imu` every step, `MagneticField` on `imu/mag`, the truth on `imu/ground_truth`.

    A tag takes one number for all three axes, or three.
    """

    pos_offset: PerAxis = _NONE
    """Where the sensor is in its link's frame, in metres."""
    euler_offset: PerAxis = _NONE
    """How it is turned in its link's frame: degrees about the fixed x, y and z axes."""
    magnetic_field: PerAxis = (0.0, 0.0, 0.5)
    """In the world frame, in tesla. The default is vertical, and so gives no heading."""
    acc_cross_axis_coupling: Coupling = (0.0,)
    """A matrix with a unit diagonal. One number fills the other entries; `a b c` gives the rows `1 b c`, `a 1 c` and
    `a b 1`; nine numbers are the whole matrix, row by row."""
    acc_random_walk: NonNegativePerAxis = _NONE
    """Standard deviation of the drift that each sample adds, in m/s²."""
    acc_noise: NonNegativePerAxis = _NONE
    """Standard deviation of each sample's white noise, in m/s²."""
    acc_bias: PerAxis = _NONE
    """A constant error, in m/s²."""
    acc_resolution: NonNegativePerAxis = _NONE
    """The step to which values are rounded, in m/s². 0 for none."""
    acc_bias_spread: NonNegativePerAxis = _NONE
    """Standard deviation of a further constant error that the seed decides, in m/s²."""
    acc_drift: NonNegativePerAxis = _NONE
    """Standard deviation, in the long run, of a bias that wanders and is drawn back to 0, in m/s²."""
    acc_drift_time: NonNegativePerAxis = _NONE
    """That bias's correlation time, in seconds. Where it is above 0, the bias replaces the random walk."""
    gyro_cross_axis_coupling: Coupling = (0.0,)
    """As for `acc`."""
    gyro_random_walk: NonNegativePerAxis = _NONE
    """As for `acc`, in rad/s."""
    gyro_noise: NonNegativePerAxis = _NONE
    """As for `acc`, in rad/s."""
    gyro_bias: PerAxis = _NONE
    """As for `acc`, in rad/s."""
    gyro_resolution: NonNegativePerAxis = _NONE
    """As for `acc`, in rad/s."""
    gyro_bias_spread: NonNegativePerAxis = _NONE
    """As for `acc`, in rad/s."""
    gyro_drift: NonNegativePerAxis = _NONE
    """As for `acc`, in rad/s."""
    gyro_drift_time: NonNegativePerAxis = _NONE
    """As for `acc`."""
    mag_cross_axis_coupling: Coupling = (0.0,)
    """As for `acc`."""
    mag_random_walk: NonNegativePerAxis = _NONE
    """As for `acc`, in tesla."""
    mag_noise: NonNegativePerAxis = _NONE
    """As for `acc`, in tesla."""
    mag_bias: PerAxis = _NONE
    """As for `acc`, in tesla."""
    mag_resolution: NonNegativePerAxis = _NONE
    """As for `acc`, in tesla."""
    orientation_reference: Literal["world", "earth", "start", "none"] = "world"
    """What `orientation` is measured from: the world, east and north by the world's heading, or the sensor as it
    starts. With `none`, messages have none."""
    reference_rpy: Vector = _NONE
    """Turns that reference, in radians."""
    delay: Lag = 0.0
    """How old the values are, in seconds: a multiple of the timestep. The stamp is not delayed."""
    jitter: Lag = 0.0
    """Each sample is older by a further random time of up to this many seconds. At most `delay`."""
    draw_debug: bool = False
    """Shows acceleration (red), rotation (green) and field (blue) as arrows, in the viewer and on `imu/markers`."""

    @model_validator(mode="after")
    def _check_jitter(self) -> "ImuSettings":
        if self.jitter > self.delay:
            raise SettingError("jitter", f"jitter is {self.jitter:g}: it should be from 0 to the delay, {self.delay:g}")
        return self


@dataclass(frozen=True, eq=False)
class ImuReading:
    """In the sensor's frame. It unpacks to `lin_acc, ang_vel, mag`. In a batch, each array has a row for each copy."""

    stamp: float
    """Simulated seconds."""
    lin_acc: Array
    """Specific force in m/s², so +g upward at rest: the mean over the step that ended at `stamp`."""
    ang_vel: Array
    """rad/s."""
    mag: Array
    """Tesla."""
    orientation: Array
    """Of the sensor in its reference, as x, y, z, w. It is delayed like the rest, and has no other imperfection."""

    def __iter__(self) -> Iterator[Array]:
        return iter((self.lin_acc, self.ang_vel, self.mag))


def debug_arrows(reading: ImuReading) -> Array:
    """The tips of the red, green and blue arrows, in the sensor's frame. 1 g, 3 rad/s and any field are 0.3 m long."""
    return np.array(
        [reading.lin_acc * 0.03, reading.ang_vel * 0.1, reading.mag * (0.3 / (np.linalg.norm(reading.mag) or 1))]
    )


class Imu(Sensor):
    """Its sample is the true values, then the measured ones."""

    kind = "imu"
    Settings = ImuSettings
    gazebo_sensors = ("imu",)
    state_interfaces = (
        *(f"{quantity}.{axis}" for quantity in _QUANTITIES for axis in "xyz"),
        *(f"orientation.{axis}" for axis in "wxyz"),
    )

    @classmethod
    def from_gazebo_sensor(cls, sensor: GazeboSensor) -> Iterator[DeviceTag]:
        return gazebo.read_sensor(sensor)

    def __init__(self, mount: Mount) -> None:
        settings, step_s = mount.settings, mount.robot.step_ns / 1e9
        delay_steps = round(settings.delay / step_s)
        if abs(delay_steps * step_s - settings.delay) > 1e-9:
            raise mount.tag.raw.locate(("delay",)).error(
                f"delay is {settings.delay:g}: it should be a multiple of the timestep, {step_s:g}."
            )
        rows = delay_steps + math.ceil(settings.jitter / step_s) + 2 if delay_steps else 0
        super().__init__(mount, kernel=inertial.KERNEL, buffers={"history": np.zeros((rows, inertial.SAMPLE))})
        X_LS = self.declared_pose @ Pose.from_rpy(settings.pos_offset, np.radians(settings.euler_offset))
        self.place(X_LS)

        record = self.record
        record["delay_steps"], record["delay_samples"] = delay_steps, round(settings.delay * self.rate_hz)
        record["jitter_steps"] = settings.jitter / step_s
        record["mount_wxyz"], record["magnetic_field"] = X_LS.wxyz, settings.magnetic_field
        record["coupling"] = np.ravel([_matrix(each) for each in self._per_channel("cross_axis_coupling")])
        for imperfection in ("random_walk", "noise", "bias", "resolution"):
            record[imperfection] = np.ravel(self._per_channel(imperfection))
        self._set_drift_and_reference()

        is_oriented = settings.orientation_reference != "none"
        measured = messages.imu_template(self.variances, ideal=False, is_oriented=is_oriented)
        true = messages.imu_template(self.variances, ideal=True, is_oriented=True)
        name = self.publish(settings.topic or "imu", "sensor_msgs/Imu", measured)
        self.publish(f"{name}/mag", "sensor_msgs/MagneticField", messages.field_template(self.variances))
        self.publish(f"{name}/ground_truth", "sensor_msgs/Imu", true)
        if settings.draw_debug:
            arrows = messages.arrows_template(lambda measurement: debug_arrows(measurement.reading()))
            self.publish(f"{name}/markers", "visualization_msgs/MarkerArray", arrows)

    @property
    def variances(self) -> Array:
        """(3, 3): of white noise and rounding, by channel and axis."""
        return np.reshape(self.record["noise"] ** 2 + self.record["resolution"] ** 2 / 12, (3, 3))

    def measure(self, sample: Sample, *, ideal: bool) -> ImuReading:
        """In a batch, the values have a row for each copy."""
        values = sample.values[..., : inertial.SAMPLE] if ideal else sample.values[..., inertial.SAMPLE :]
        channels = values[..., :3], values[..., 3:6], values[..., 6:9]
        return ImuReading(sample.time_ns / 1e9, *channels, xyzw_from_wxyz(values[..., 9:]))

    def interface_values(self) -> tuple[Array, float]:
        return self.record["values"][inertial.SAMPLE :], 1.0

    def overlay(self) -> Overlay | None:
        reading = self.read(ideal=False) if self.settings.draw_debug else None
        return reading and Overlay(arrows=debug_arrows(reading))

    def bind(self) -> None:
        model, record, body = self.scene.model, self.record, self.body
        weld = model.body_weldid[body]
        record["site"], record["root"] = model.site(self.scoped()).id, model.body_rootid[body]
        record["last_dof"] = model.body_dofadr[weld] + model.body_dofnum[weld] - 1 if model.body_dofnum[weld] else -1

    def _set_drift_and_reference(self) -> None:
        settings, record = self.settings, self.record
        record["bias_spread"] = (*settings.acc_bias_spread, *settings.gyro_bias_spread, *_NONE)
        record["retention"] = 1
        times, drifts = (
            (*settings.acc_drift_time, *settings.gyro_drift_time),
            (*settings.acc_drift, *settings.gyro_drift),
        )
        for axis in np.flatnonzero(times):
            record["retention"][axis] = retention = math.exp(-1 / (self.rate_hz * times[axis]))
            record["random_walk"][axis] = drifts[axis] * math.sqrt(1 - retention**2)
        record["is_from_start"] = settings.orientation_reference == "start"
        X_WR, origin = Pose.from_rpy(_NONE, settings.reference_rpy), self.robot.surroundings.geodetic
        if origin and settings.orientation_reference == "earth":
            X_WR = Pose.from_rpy(_NONE, (0, 0, -math.radians(origin.heading_deg))) @ X_WR
        record["turn_wxyz"] = X_WR.inverse().wxyz

    def _per_channel(self, name: str) -> list[Any]:
        return [getattr(self.settings, f"{channel}_{name}") for channel in _CHANNELS]


def _matrix(coupling: tuple[float, ...]) -> Array:
    if len(coupling) == 9:
        return np.reshape(coupling, (3, 3))
    return np.where(np.eye(3), 1.0, np.broadcast_to(coupling, (3, 3)))
