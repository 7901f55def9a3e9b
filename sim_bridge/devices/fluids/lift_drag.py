"""A wing, a fin or a blade, by Gazebo's law."""

import math
from collections.abc import Iterable

import numpy as np
from pydantic import model_validator

from sim_bridge.plugin import (
    LIGHTEST_LIQUID_KG_M3,
    WIND,
    Device,
    DeviceTag,
    Direction,
    GazeboPlugin,
    Mount,
    NonNegative,
    Number,
    Record,
    SettingError,
    Settings,
    StepKernel,
    Vector,
    add_force,
    add_wrench,
    cross,
    dot,
    doubles,
    in_world,
    inline,
    length,
    plus,
    scaled,
    suggest,
    three,
    vector,
    velocity_at,
    wind_velocity,
)

_SLOWEST_M_S = 0.01
_NUMBERS = ("a0", "alpha_stall", "area", "air_density", "control_joint_rad_to_cl", "cm_delta")
_SLOPES = ("cla", "cda", "cma", "cla_stall", "cda_stall", "cma_stall")


class LiftDragSettings(Settings):
    """Each coefficient grows with the angle of attack, at one slope up to the stall and at another beyond it."""

    area: NonNegative = 1.0
    """In m²."""
    air_density: NonNegative = 1.2041
    """In kg/m³. From 100 on, the fluid is water: it moves with the current, and not with the wind."""
    cp: Vector = (0.0, 0.0, 0.0)
    """The centre of pressure, in the link's frame."""
    forward: Direction = (1.0, 0.0, 0.0)
    """Along the chord, in the link's frame. It feels nothing while it moves backward."""
    upward: Direction = (0.0, 0.0, 1.0)
    """The direction of positive lift."""
    radial_symmetry: bool = False
    """Whether `upward` follows the flow, as for a rocket's body."""
    a0: Number = 0.0
    """The angle of attack when it moves along `forward`, in radians."""
    alpha_stall: NonNegative = math.pi / 2
    """The angle at which it stalls."""
    cla: Number = 1.0
    """The slope of the lift coefficient, for each radian."""
    cda: Number = 0.01
    """That of the drag coefficient."""
    cma: Number = 0.0
    """That of the pitching moment over the dynamic pressure and the area, in metres."""
    cla_stall: Number = 0.0
    """`cla` beyond the stall."""
    cda_stall: Number = 1.0
    """`cda` beyond the stall."""
    cma_stall: Number = 0.0
    """`cma` beyond the stall."""
    control_joint_name: str | None = None
    """The joint of its flap."""
    control_joint_rad_to_cl: Number = 4.0
    """What each radian of that joint adds to the lift coefficient."""
    cm_delta: Number = 0.0
    """What it adds to the moment's."""

    @model_validator(mode="after")
    def _check_directions(self) -> "LiftDragSettings":
        if not self.radial_symmetry and np.linalg.norm(np.cross(self.forward, self.upward)) < 1e-6:
            raise SettingError("upward", "upward is along forward: it should be across it")
        return self


@inline
def _unit(a: tuple[float, float, float]) -> tuple[float, float, float]:
    return scaled(a, 1 / length(a)) if length(a) > 1e-12 else a


@inline
def _coefficient(alpha: float, stall: float, slope: float, stalled_slope: float) -> float:
    attached = min(max(alpha, -stall), stall)
    return slope * attached + stalled_slope * (alpha - attached)


@inline
def _stalling(alpha: float, stall: float, slope: float, stalled_slope: float) -> float:
    """Beyond the stall it may fall to 0, and no further."""
    value = _coefficient(alpha, stall, slope, stalled_slope)
    return 0.0 if abs(alpha) > stall and value * alpha < 0 else value


def _lift(physics: Record, wing: Record) -> None:
    body, rotations = wing.body, physics.xmat
    point = plus(vector(physics.xpos, body), in_world(rotations, body, three(wing.cp, 0)), 1.0)
    flow = three(wing.current, 0) if wing.is_in_water else wind_velocity(physics, wing.wind)
    velocity = plus(velocity_at(physics, body, point), flow, -1.0)
    forward = in_world(rotations, body, three(wing.forward, 0))
    if length(velocity) <= _SLOWEST_M_S or dot(forward, velocity) <= 0:
        return
    upward = in_world(rotations, body, three(wing.upward, 0))
    if wing.radial_symmetry:
        upward = _unit(cross(forward, cross(forward, _unit(velocity))))
    span = _unit(cross(forward, upward))
    in_plane = plus(velocity, span, -dot(velocity, span))
    lifting, unswept = _unit(cross(span, in_plane)), dot(in_plane, in_plane) / dot(velocity, velocity)

    angle = math.atan2(length(cross(lifting, upward)), dot(lifting, upward))
    alpha = wing.a0 + (angle if dot(lifting, forward) >= 0 else -angle)
    alpha -= math.pi * math.floor(alpha / math.pi + 0.5)
    flap = doubles(physics.qpos)[wing.flap] if wing.flap >= 0 else 0.0
    lift = unswept * _stalling(alpha, wing.alpha_stall, wing.cla, wing.cla_stall) + wing.control_joint_rad_to_cl * flap
    drag = unswept * abs(_coefficient(alpha, wing.alpha_stall, wing.cda, wing.cda_stall))
    moment = unswept * _stalling(alpha, wing.alpha_stall, wing.cma, wing.cma_stall) + wing.cm_delta * flap

    load = wing.air_density / 2 * dot(in_plane, in_plane) * wing.area
    add_force(physics, body, plus(scaled(lifting, lift * load), _unit(in_plane), -drag * load), point)
    add_wrench(physics, body, (0.0, 0.0, 0.0), scaled(span, moment * load))


_KERNEL = StepKernel(
    constants=[
        ("body", "i8"),
        ("flap", "i8"),  # its place in qpos, or -1
        *((name, "f8") for name in (*_NUMBERS, *_SLOPES)),
        *((name, "f8", 3) for name in ("cp", "forward", "upward", "current")),
        ("radial_symmetry", "?"),
        ("is_in_water", "?"),
        ("wind", WIND),
    ],
    force=_lift,
)


class LiftDrag(Device):
    """`gz::sim::systems::LiftDrag`."""

    kind = "lift_drag"
    Settings = LiftDragSettings
    gazebo_plugins = ("liftdrag", "liftdragplugin")

    @classmethod
    def from_gazebo_plugin(cls, plugin: GazeboPlugin) -> Iterable[DeviceTag]:
        values = plugin.values(without=["link_name"])
        if "control_joint_name" in values:
            values["control_joint_name"] = plugin.joint("control_joint_name").name
        return [plugin.tag(cls.kind, link=plugin.link("link_name"), **values)]

    def __init__(self, mount: Mount) -> None:
        super().__init__(mount)
        settings, joints = self.settings, self.robot.description.joints
        moving = [name for name, joint in joints.items() if joint.is_scalar]
        if (flap := settings.control_joint_name) and flap not in moving:
            raise self.tag.raw.locate(("control_joint_name",)).error(
                f"control_joint_name is '{flap}', which is not a moving joint. {suggest(flap, moving)}"
            )
        self.record = self.add_kernel(_KERNEL)
        for name in (*_NUMBERS, *_SLOPES, "cp", "forward", "upward", "radial_symmetry"):
            self.record[name] = getattr(settings, name)
        self.record["is_in_water"] = settings.air_density >= LIGHTEST_LIQUID_KG_M3
        self.record["current"] = self.robot.surroundings.current

    def bind(self) -> None:
        flap = self.settings.control_joint_name
        self.record["flap"] = self.scene.model.joint(f"{self.robot.name}/{flap}").qposadr[0] if flap else -1
