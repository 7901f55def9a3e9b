"""Gazebo's Thruster: a force along a joint's axis, and the propeller's speed that goes with it."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Annotated, Any

from pydantic import Field, model_validator

from sim_bridge.devices.thruster.thruster import ThrustSource
from sim_bridge.plugin import (
    TABLE,
    DeviceTag,
    GazeboPlugin,
    Mount,
    NonNegative,
    Number,
    Positive,
    Record,
    SettingError,
    Settings,
    StepKernel,
    Template,
    TopicName,
    add_force,
    add_inertia,
    add_wrench,
    dot,
    impose_velocity,
    in_world,
    length,
    scaled,
    three,
    vector,
    velocity_at,
)

_CLOSE_ENOUGH_RAD_S = 0.1
_LEAST_COEFFICIENT = 1e-9


class PropellerSettings(Settings):
    """Listens for a `std_msgs/Float64` in newtons on `/model/{model}/joint/JOINT/cmd_thrust`.

    The propeller's speed is on `ang_vel` beside that. Thrust is ρ × coefficient × diameter⁴ × speed², in rad/s.
    """

    joint_name: str
    """The force is along its axis, on its child."""
    namespace: str | None = None
    """Stands for the model's name in the topics."""
    topic: TopicName | None = None
    """With this, the command is on `NAMESPACE/TOPIC`, and the other topics are below that."""
    use_angvel_cmd: bool = False
    """Whether commands are speeds, on `cmd_vel`. The thrust is then on `force`."""
    min_thrust_cmd: Number = -1000.0
    """Bounds the command, in its own unit."""
    max_thrust_cmd: Number = 1000.0
    """As `min_thrust_cmd`."""
    deadband: NonNegative = 0.0
    """Less thrust than this is none. A `std_msgs/Bool` on `enable_deadband` switches that."""
    thrust_coefficient: Number | None = None
    """Negative for a propeller that turns the other way. By default α₁ + α₂ (1 - wake) v / (speed × diameter)."""
    alpha_1: Number = 1.0
    """See `thrust_coefficient`."""
    alpha_2: Number = 0.0
    """See `thrust_coefficient`."""
    wake_fraction: Annotated[float, Field(ge=0, le=1)] = 0.2
    """See `thrust_coefficient`."""
    fluid_density: Positive = 1000.0
    """In kg/m³."""
    propeller_diameter: Annotated[float, Field(ge=1e-6, le=1e3)] = 0.02
    """In metres."""
    velocity_control: bool = False
    """Whether the joint's motor imposes the speed. If not, a torque from outside does, and the hull feels none."""
    p_gain: NonNegative = 0.1
    """That torque, for each rad/s of error."""
    i_gain: Number = 0.0
    """No effect, as in Gazebo."""
    d_gain: Number = 0.0
    """No effect, as in Gazebo."""

    @model_validator(mode="after")
    def _check(self) -> "PropellerSettings":
        if self.min_thrust_cmd > self.max_thrust_cmd:
            cause = f"max_thrust_cmd is {self.max_thrust_cmd:g}: it should be at least {self.min_thrust_cmd:g}"
            raise SettingError("max_thrust_cmd", cause)
        name = "alpha_1" if self.thrust_coefficient is None else "thrust_coefficient"
        if abs(getattr(self, name)) < _LEAST_COEFFICIENT:
            raise SettingError(name, f"{name} is {getattr(self, name):g}: with that, no speed would give any thrust")
        return self


def _command(physics: Record, screw: Record) -> None:
    thrust = min(max(screw.force, screw.least), screw.most)
    screw.thrust = 0.0 if abs(thrust) < screw.deadband and not screw.ignores_deadband else thrust
    advance = screw.advance * length(velocity_at(physics, screw.body, vector(physics.xpos, screw.body)))
    # The speed at which ω |ω| (α₁ + advance / ω) gives the thrust.
    square, linear = screw.thrust / (screw.size * screw.alpha_1), advance / screw.alpha_1
    half = linear / 2 if square > 0 else -linear / 2
    screw.speed = math.copysign(math.sqrt(half**2 + abs(square)) - half, square) if square else 0.0
    if screw.joints.count:
        impose_velocity(physics, screw.joints, 0, screw.speed)


def _push(physics: Record, screw: Record) -> None:
    body = screw.body
    axis, origin = in_world(physics.xmat, body, three(screw.axis, 0)), vector(physics.xpos, body)
    add_force(physics, body, scaled(axis, screw.thrust), origin)
    screw.spin = screw.speed if screw.joints.count else dot(vector(physics.cvel, 2 * body), axis)
    if abs(screw.speed - screw.spin) > _CLOSE_ENOUGH_RAD_S:
        add_wrench(physics, body, (0.0, 0.0, 0.0), scaled(axis, screw.p_gain * (screw.speed - screw.spin)))
        add_inertia(physics, body, origin, (0.0, 0.0, 0.0), axis, screw.p_gain * physics.step_ns / 1e9)


_KERNEL = StepKernel(
    state=[*((name, "f8") for name in ("force", "thrust", "speed", "spin")), ("ignores_deadband", "?")],
    constants=[
        ("body", "i8"),
        ("joints", TABLE),  # empty unless the joint's motor turns it
        ("axis", "f8", 3),
        *((name, "f8") for name in ("least", "most", "deadband", "p_gain", "alpha_1")),
        ("size", "f8"),  # ρ D⁴
        ("advance", "f8"),  # α₂ (1 - wake) / D
    ],
    control=_command,
    force=_push,
)


class Propeller(ThrustSource):
    """`gz::sim::systems::Thruster`."""

    kind = "propeller"
    Settings = PropellerSettings
    has_isaac_tag = False
    gazebo_plugins = ("thruster",)

    @classmethod
    def from_gazebo_plugin(cls, plugin: GazeboPlugin) -> Iterable[DeviceTag]:
        joint, values = plugin.joint("joint_name"), plugin.values(without=["power_load", "battery_name"])
        if plugin.value("power_load"):
            plugin.not_simulated(" never runs out, since its battery")
        values |= {"joint_name": joint.name, "namespace": plugin.value("namespace", default=plugin.own("{model}"))}
        return [plugin.tag(cls.kind, link=joint.child, **values)]

    @classmethod
    def commanded_joints(cls, settings: Any) -> Mapping[str, Sequence[str]]:
        return {settings.joint_name: ("velocity",)} if settings.velocity_control else {}

    def __init__(self, mount: Mount) -> None:
        super().__init__(mount)
        settings, joint = self.settings, self.settings.joint_name
        self.allow_added_inertia()
        self.record = record = self.add_kernel(_KERNEL, joints={"joints": [joint] * settings.velocity_control})
        is_fixed = settings.thrust_coefficient is not None
        record["axis"], record["size"] = self.robot.description.joints[joint].axis, self._size
        record["alpha_1"] = settings.thrust_coefficient if is_fixed else settings.alpha_1
        if not is_fixed:
            record["advance"] = settings.alpha_2 * (1 - settings.wake_fraction) / settings.propeller_diameter
        limits = settings.min_thrust_cmd, settings.max_thrust_cmd
        record["least"], record["most"] = (-math.inf, math.inf) if settings.use_angvel_cmd else limits
        record["deadband"], record["p_gain"] = settings.deadband, settings.p_gain
        self._add_topics()

    @property
    def _size(self) -> float:
        return float(self.settings.fluid_density * self.settings.propeller_diameter**4)

    def _add_topics(self) -> None:
        settings, record = self.settings, self.record
        own_name = settings.joint_name.rpartition("::")[2]
        folder = f"{settings.namespace}/{settings.topic}" if settings.topic else None
        folder = (folder or f"model/{settings.namespace}/joint/{own_name}").lstrip("/")
        follow: Callable[[float], None]
        if settings.use_angvel_cmd:
            command, follow, feedback, field = "cmd_vel", self._set_speed, "force", "thrust"
        else:
            command, follow, feedback, field = "cmd_thrust", self.set_force, "ang_vel", "spin"
        self.listen(folder if settings.topic else f"{folder}/{command}", "std_msgs/Float64", lambda x: follow(x.data))
        self.listen(f"{folder}/enable_deadband", "std_msgs/Bool", lambda x: record["ignores_deadband"].fill(not x.data))
        template = Template(1, lambda numbers: {"data": numbers[0]}, lambda: [record[field]])
        self.publish_state(f"{folder}/{feedback}", "std_msgs/Float64", template, rate_hz=0)

    def _set_speed(self, rad_s: float) -> None:
        """As in Gazebo, the thrust is that of this speed at the present advance, and then holds."""
        speed = min(max(rad_s, self.settings.min_thrust_cmd), self.settings.max_thrust_cmd)
        advance = self.record["advance"] * math.hypot(*self.scene.twist(self.body, local=False)[3:])
        self.set_force(self._size * abs(speed) * (self.record["alpha_1"] * speed + advance))
