"""Gazebo Harmonic's car: steered wheels that turn toward their angles, and driven wheels at a differential's speeds."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any

from pydantic import Field, NonNegativeInt

from sim_bridge.devices.bases import motion
from sim_bridge.devices.bases.base import NONHOLONOMIC, Base
from sim_bridge.devices.bases.motion import clamp, limit, reckon
from sim_bridge.devices.bases.settings import HarmonicSettings, Names, read_values
from sim_bridge.plugin import (
    TABLE,
    Commanded,
    DeviceTag,
    GazeboPlugin,
    Mount,
    NonNegative,
    Positive,
    Record,
    StepKernel,
    command_joint,
    impose_velocity,
    inline,
    is_lent,
    joint_state,
)

_GROUPS = ("left_steering_joint", "right_steering_joint", "left_joint", "right_joint")
_LEFT_STEERING, _RIGHT_STEERING, _LEFT, _RIGHT = range(len(_GROUPS))
_STRAIGHT_RAD_S = 0.001


class AckermannSettings(HarmonicSettings):
    """A turn that is too tight is widened. With no linear command, an angular one only steers to full lock."""

    left_steering_joint: Names
    """One tag for each. All on a side turn at the speed that the first needs."""
    right_steering_joint: Names
    """As `left_steering_joint`."""
    left_joint: Names = ()
    """One tag for each driven wheel. The odometry reads the first on each side."""
    right_joint: Names = ()
    """As `left_joint`."""
    wheel_base: Positive = 1.0
    """Between the front and the rear axle, in metres."""
    kingpin_width: NonNegative = 0.8
    """Between the steering joints, in metres."""
    steering_limit: Annotated[float, Field(ge=0, le=math.pi)] = 0.5
    """In radians. The tightest turn has the radius `wheel_base` / sin(`steering_limit`)."""
    steer_p_gain: NonNegative = 1.0
    """A steering joint's speed for each radian that it has to go."""
    steering_only: bool = False
    """It then drives no wheel and has no odometry. `topic` takes the steering angle as a `std_msgs/Float64`, by
    default on `/model/{model}/steer_angle`, and the limits bound that angle as if it were a velocity."""
    sub_topic: str | None = None
    """In place of `topic`: a name under `/model/{model}`."""
    use_actuator_msg: bool = False
    """Steers only, by a position in an `actuator_msgs/Actuators`, by default on `/actuators`."""
    actuator_number: NonNegativeInt | None = None
    """Which position."""


@inline
def _steer(physics: Record, car: Record, group: int, angle: float) -> None:
    gain = min(car.gain, 1e9 / physics.step_ns)
    speed = gain * (angle - joint_state(physics, car.joints, car.starts[group])[0])
    for joint in range(car.starts[group], car.starts[group + 1]):
        if is_lent(car.joints, joint):
            impose_velocity(physics, car.joints, joint, speed)


@inline
def _steer_for(physics: Record, car: Record, curvature: float, width: float) -> None:
    """Points both steered wheels' axles at the centre of that turn."""
    _steer(physics, car, _LEFT_STEERING, math.atan(car.wheel_base * curvature / (1 - curvature * width / 2)))
    _steer(physics, car, _RIGHT_STEERING, math.atan(car.wheel_base * curvature / (1 + curvature * width / 2)))


def _drive(physics: Record, car: Record) -> None:
    h, tightest = physics.step_ns / 1e9, math.sin(car.steering_limit) / car.wheel_base
    linear, angular = limit(car, 0, car.linear, h), limit(car, 2, car.angular, h)
    curvature = 0.0
    if abs(angular) >= _STRAIGHT_RAD_S:
        curvature = clamp(angular / linear, -tightest, tightest) if linear else math.copysign(tightest, angular)
    _steer_for(physics, car, curvature, car.kingpin_width)
    for joint in range(car.starts[_LEFT], car.joints.count):
        side = -1 if joint < car.starts[_RIGHT] else 1
        if is_lent(car.joints, joint):
            speed = linear * (1 + side * curvature * car.wheel_separation / 2)
            command_joint(car.joints, joint, math.nan, speed / car.wheel_radius, math.nan)


def _estimate(physics: Record, car: Record) -> None:
    angle = speed = 0.0
    for side in range(2):
        angle += joint_state(physics, car.joints, car.starts[_LEFT_STEERING + side])[0] / 2
        speed += joint_state(physics, car.joints, car.starts[_LEFT + side])[1] * car.wheel_radius / 2
    reckon(car, speed, 0.0, speed * math.tan(angle) / car.wheel_base, physics.step_ns / 1e9)


def _steer_only(physics: Record, car: Record) -> None:
    wanted = clamp(car.position, -car.steering_limit, car.steering_limit)
    angle = limit(car, 2, wanted, physics.step_ns / 1e9)
    _steer_for(physics, car, math.tan(angle) / car.wheel_base, car.wheel_separation)


_SIZES = ("wheel_base", "wheel_separation", "wheel_radius", "kingpin_width", "steering_limit")
_CONSTANTS = [
    *motion.CONSTANTS,
    *((name, "f8") for name in (*_SIZES, "gain")),
    ("joints", TABLE),
    ("starts", "i8", len(_GROUPS)),  # of each group in `joints`
]
_DRIVING = StepKernel(state=motion.STATE, constants=_CONSTANTS, control=_drive, sense=_estimate)
_STEERING = StepKernel(state=[*motion.STATE, ("position", "f8")], constants=_CONSTANTS, control=_steer_only)


def _joints(settings: AckermannSettings) -> list[str]:
    return [joint for group in _GROUPS for joint in getattr(settings, group)]


def _fill(record: Record, settings: AckermannSettings) -> None:
    for name in _SIZES:
        record[name] = getattr(settings, name)
    record["gain"] = settings.steer_p_gain
    for index, group in enumerate(_GROUPS[:-1]):
        record["starts"][index + 1] = record["starts"][index] + len(getattr(settings, group))


class AckermannSteering(Base):
    """`gz::sim::systems::AckermannSteering`."""

    kind = "ackermann_steering"
    Settings = AckermannSettings
    gazebo_plugins = ("ackermannsteering",)

    @classmethod
    def from_gazebo_plugin(cls, plugin: GazeboPlugin) -> Iterable[DeviceTag]:
        target = plugin.target_topic("/model/{model}/steer_angle")
        only_steers = plugin.value("steering_only").lower() in ("true", "1") or target["actuator_number"] is not None
        groups = {name: plugin.moving_joints(name) for name in (_GROUPS[:_LEFT] if only_steers else _GROUPS)}
        values = read_values(plugin, cls.Settings) | dict.fromkeys(_GROUPS) | groups
        values |= target if only_steers else plugin.target_topic("/model/{model}/cmd_vel")
        kind = SteeringOnly.kind if only_steers else cls.kind
        return [plugin.tag(kind, link=plugin.model_link, **values)] if all(groups.values()) else []

    @classmethod
    def commanded_joints(cls, settings: Any) -> Mapping[str, Sequence[str]]:
        return dict.fromkeys(_joints(settings), ("velocity",))

    def __init__(self, mount: Mount) -> None:
        super().__init__(mount, _DRIVING, inputs=NONHOLONOMIC, knows_truth=False, joints=_joints(mount.settings))
        _fill(self.record, self.settings)
        self.note_defaults("wheel_base", "wheel_separation", "wheel_radius", "kingpin_width")
        self.listen(self.settings.topic, "geometry_msgs/Twist", self.follow)
        self.serve_harmonic(self.settings)


class SteeringOnly(Commanded):
    """AckermannSteering with `steering_only`. Its target is the angle of a wheel midway between the steered ones."""

    kind = "steering"
    Settings = AckermannSettings
    has_isaac_tag = False

    @classmethod
    def commanded_joints(cls, settings: Any) -> Mapping[str, Sequence[str]]:
        return AckermannSteering.commanded_joints(settings)

    def __init__(self, mount: Mount) -> None:
        super().__init__(mount, _STEERING, inputs=["position"], joints=_joints(mount.settings))
        _fill(self.record, self.settings)
        self.record["limits"] = self.settings.limits("angular")
        self.listen_for_target(self.settings.topic, actuator=self.settings.actuator_number)
