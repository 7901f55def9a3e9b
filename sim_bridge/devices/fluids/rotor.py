"""A multicopter's motor and propeller, by Gazebo's law."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeInt

from sim_bridge.plugin import (
    TABLE,
    WIND,
    Commanded,
    DeviceTag,
    GazeboPlugin,
    Mount,
    NonNegative,
    Number,
    Positive,
    Record,
    Settings,
    StepKernel,
    TopicName,
    add_wrench,
    dot,
    impose_velocity,
    in_world,
    is_lent,
    joint_state,
    plus,
    scaled,
    three,
    vector,
    velocity_at,
    wind_velocity,
)

_NUMBERS = (
    *("maxRotVelocity", "motorConstant", "momentConstant", "rotorDragCoefficient", "rollingMomentCoefficient"),
    "rotorVelocitySlowdownSim",
)
_NO_TAGS = ("linkName", "robotNamespace", "commandSubTopic", "motorSpeedPubTopic")
"""The first three make other settings. Gazebo does not read the last."""


class MotorSettings(Settings):
    """It follows one `velocity` of an `actuator_msgs/Actuators`, in rad/s, and lifts `<linkName>` along its +Z."""

    jointName: str
    """The rotor's joint."""
    turningDirection: Literal["cw", "ccw"] = "cw"
    """About the joint's axis."""
    actuator_number: NonNegativeInt = 0
    """Its place in the message. Its older name is `motorNumber`."""
    topic: TopicName
    """No tag: it listens on `<robotNamespace>/<commandSubTopic>`. The namespace is by default `{model}`."""
    motorType: Literal["velocity"] = "velocity"
    """Gazebo simulates no other."""
    maxRotVelocity: Positive = 838.0
    """Bounds the command."""
    motorConstant: Number = 8.54858e-6
    """Thrust over the square of the speed, in N·s²."""
    momentConstant: Number = 0.016
    """The torque against its turning, over the thrust, in metres."""
    rotorDragCoefficient: NonNegative = 1e-4
    """Drag across the axis, over the rotor's speed and the air's."""
    rollingMomentCoefficient: Number = 1e-6
    """The same for a rolling moment."""
    timeConstantUp: NonNegative = 0.0125
    """Of its speed while that rises, in seconds."""
    timeConstantDown: NonNegative = 0.025
    """While it falls."""
    rotorVelocitySlowdownSim: Annotated[float, Field(ge=1e-3, le=1e6)] = 10.0
    """The joint turns this many times slower than the rotor that it stands for."""


def _spin(physics: Record, rotor: Record) -> None:
    wanted = min(rotor.velocity, rotor.maxRotVelocity)
    rotor.speed = wanted + (rotor.speed - wanted) * rotor.retentions[0 if wanted > rotor.speed else 1]
    if is_lent(rotor.joints, 0):
        impose_velocity(physics, rotor.joints, 0, rotor.direction * rotor.speed / rotor.rotorVelocitySlowdownSim)


def _lift(physics: Record, rotor: Record) -> None:
    body, speed = rotor.body, joint_state(physics, rotor.joints, 0)[1] * rotor.rotorVelocitySlowdownSim
    thrust = rotor.direction * rotor.motorConstant * speed * abs(speed)
    up, axis = in_world(physics.xmat, body, (0.0, 0.0, 1.0)), in_world(physics.xmat, rotor.child, three(rotor.axis, 0))
    velocity = plus(velocity_at(physics, body, vector(physics.xpos, body)), wind_velocity(physics, rotor.wind), -1.0)
    across = scaled(plus(velocity, axis, -dot(velocity, axis)), -abs(speed))
    add_wrench(physics, body, plus(scaled(up, thrust), across, rotor.rotorDragCoefficient), (0.0, 0.0, 0.0))
    torque = plus(scaled(up, -rotor.direction * rotor.momentConstant * thrust), across, rotor.rollingMomentCoefficient)
    add_wrench(physics, rotor.parent, (0.0, 0.0, 0.0), torque)


_KERNEL = StepKernel(
    state=[("velocity", "f8"), ("speed", "f8")],  # as commanded, and after the lag
    constants=[
        ("joints", TABLE),
        *((name, "i8") for name in ("body", "parent", "child")),
        *((name, "f8") for name in ("direction", *_NUMBERS)),
        ("axis", "f8", 3),
        ("retentions", "f8", 2),  # of the gap to the command, over a step up and a step down
        ("wind", WIND),
    ],
    control=_spin,
    force=_lift,
)


class MulticopterMotor(Commanded):
    """`gz::sim::systems::MulticopterMotorModel`."""

    kind = "multicopter_motor"
    Settings = MotorSettings
    has_isaac_tag = False
    gazebo_plugins = ("multicoptermotormodel", "gazebomotormodel", "rotorsgazebomotormodel")

    @classmethod
    def from_gazebo_plugin(cls, plugin: GazeboPlugin) -> Iterable[DeviceTag]:
        values = plugin.values(renamed={"motorNumber": "actuator_number"}, without=_NO_TAGS)
        namespace = plugin.value("robotNamespace", default=plugin.own("{model}"))
        values["topic"] = plugin.remap(f"{namespace}/{plugin.value('commandSubTopic')}")
        values["jointName"] = plugin.joint("jointName").name
        return [plugin.tag(cls.kind, link=plugin.link("linkName"), **values)]

    @classmethod
    def commanded_joints(cls, settings: Any) -> Mapping[str, Sequence[str]]:
        return {settings.jointName: ("velocity",)}

    def __init__(self, mount: Mount) -> None:
        settings, step_s = mount.settings, mount.robot.step_ns / 1e9
        super().__init__(mount, _KERNEL, inputs=["velocity"], joints=[settings.jointName])
        self._joint = self.robot.description.joints[settings.jointName]
        for name in _NUMBERS:
            self.record[name] = getattr(settings, name)
        self.record["direction"] = 1 if settings.turningDirection == "ccw" else -1
        self.record["axis"] = self._joint.axis
        lags = settings.timeConstantUp, settings.timeConstantDown
        self.record["retentions"] = [math.exp(-step_s / lag) if lag else 0.0 for lag in lags]
        self.listen_for_target(settings.topic, actuator=settings.actuator_number)

    def bind(self) -> None:
        for end in ("parent", "child"):
            self.record[end] = self.robot.body_id(self.scene.model, getattr(self._joint, end))

    def reset(self) -> None:
        self.command()

    def exerted_effort(self) -> float:
        return float(self.settings.motorConstant * self.record["speed"] ** 2)
