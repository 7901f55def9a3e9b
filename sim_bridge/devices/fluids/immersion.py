"""Buoyancy and drag from a robot's collision shapes."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from sim_bridge.devices.fluids.shape_drag import drag, drag_sizes, make_waves
from sim_bridge.devices.fluids.submersion import PIECE, PIECE_BYTES, below
from sim_bridge.plugin import (
    SEA_LEVEL_AIR_KG_M3,
    TABLE,
    WIND,
    Array,
    Device,
    DeviceTag,
    GazeboPlugin,
    Mount,
    NonNegative,
    Pose,
    Positive,
    Record,
    RobotContext,
    Settings,
    StepKernel,
    Vector,
    Volume,
    add_force,
    add_wrench,
    cross,
    doubles,
    ellipsoid,
    in_world,
    plus,
    record_at,
    scaled,
    suggest,
    three,
    vector,
    volume_of,
    wind_velocity,
)

_OWN_AIR_MODELS = ("lift_drag", "multicopter_motor")
_SLIVER = 1e-9
"""A share of a shape that is too small to have a centre."""


class GivenVolume(Settings):
    link: str
    volume: Positive
    center_of_volume: Vector


class ImmersionSettings(Settings):
    """Of Gazebo Classic's BuoyancyPlugin. Without that, the world gives the fluid."""

    fluid_density: NonNegative | None = None
    volumes: tuple[GivenVolume, ...] = ()


def _immerse(physics: Record, robot: Record) -> None:
    gravity, wind = vector(physics.gravity, 0), wind_velocity(physics, robot.wind)
    for index in range(robot.pieces.count):
        piece = record_at(robot.pieces.first + index * PIECE_BYTES, PIECE)
        centre = plus(vector(physics.xpos, piece.body), in_world(physics.xmat, piece.body, three(piece.centre, 0)), 1.0)
        under, under_moment = 0.0, (0.0, 0.0, 0.0)
        for row in range(robot.layers.count):
            top, density = doubles(robot.layers.first)[2 * row], doubles(robot.layers.first)[2 * row + 1]
            volume, moment, section = below(physics, piece, robot.triangles.first, top - centre[2])
            inside, inside_moment = volume - under, plus(moment, under_moment, -1.0)
            under, under_moment = volume, moment
            if inside < _SLIVER * piece.volume:
                continue
            if piece.is_lifted:
                add_force(physics, piece.body, scaled(gravity, -density * inside), centre)
                add_wrench(physics, piece.body, (0.0, 0.0, 0.0), scaled(cross(inside_moment, gravity), -density))
            is_air = robot.has_air and row == robot.layers.count - 1
            if piece.feels_air if is_air else piece.feels_water:
                fluid, flow = (SEA_LEVEL_AIR_KG_M3, wind) if is_air else (density, three(robot.current, 0))
                drag(physics, piece, plus(centre, inside_moment, 1 / inside), fluid * inside / piece.volume, flow)
                if not is_air:
                    make_waves(physics, piece.body, centre, inside, section, density)


_KERNEL = StepKernel(
    constants=[
        ("pieces", TABLE),
        ("triangles", TABLE),
        ("layers", TABLE),  # from the bottom up: the top and the density
        ("has_air", "?"),  # whether the last layer is the air
        ("current", "f8", 3),
        ("wind", WIND),
    ],
    force=_immerse,
)


class Immersion(Device):
    """A robot with a Hydrodynamics plugin has no further drag in water, nor has a wing or a rotor in the air."""

    kind = "immersion"
    Settings = ImmersionSettings
    has_isaac_tag = False
    gazebo_plugins = ("buoyancyplugin",)

    @classmethod
    def from_gazebo_plugin(cls, plugin: GazeboPlugin) -> Iterable[DeviceTag]:
        volumes = []
        for element in plugin.element.all("link"):
            name = plugin.element.scope + element.require("name")
            if name not in plugin.links:
                raise element.place.error(f"'{name}' is not a link. {suggest(name, plugin.links)}")
            volumes.append(element.leaves(GivenVolume, link=name))
        values = {"fluid_density": 999.1026} | plugin.values(without=["link"])
        return [plugin.tag(cls.kind, link=plugin.model_link, volumes=volumes, **values)]

    @classmethod
    def from_surroundings(cls, robot: RobotContext) -> Iterable[DeviceTag]:
        around, description = robot.surroundings, robot.description
        if not (around.fluid or around.wind_drags) or any(each.kind == cls.kind for each in description.devices):
            return []
        moving = [name for name in description.links if not robot.is_still(name)]
        felt = moving if around.wind_drags else set(moving).intersection(_lifted_links(robot))
        return [DeviceTag.implied(cls.kind, description.root, description.place)] if felt else []

    def __init__(self, mount: Mount) -> None:
        super().__init__(mount)
        fluid, own_density = self.robot.surroundings.fluid, self.settings.fluid_density
        self._is_in_water = bool(fluid and fluid.drags)
        densities, heights = (fluid.densities, fluid.heights) if fluid else ((0.0,), ())
        self._lifted = set(_lifted_links(self.robot))
        if own_density is not None and not self._is_in_water:
            densities, heights, self._lifted = (own_density,), (), set(self.robot.description.links)
        found = list(self._volumes())
        self._links = [link for link, *_ in found]
        self._pieces, triangles = np.zeros(len(found), PIECE), [np.zeros((0, 3, 3))]
        for piece, (link, X_LS, volume) in zip(self._pieces, found, strict=True):
            piece["first"] = sum(map(len, triangles))
            triangles.append(self._describe(piece, link, X_LS, volume))
        if not found and self._is_in_water:
            self.note("warning", f"'{self.robot.name}' has no collision shape with a volume, so no water buoys it up.")
        layers = np.column_stack([(*heights, math.inf), densities])
        tables = {"pieces": self._pieces, "triangles": np.concatenate(triangles), "layers": layers}
        record = self.add_kernel(_KERNEL, tables=tables)
        record["current"], record["has_air"] = self.robot.surroundings.current, self.robot.surroundings.wind_drags
        record["has_air"] |= self._is_in_water

    def bind(self) -> None:
        self._pieces["body"] = [self.robot.body_id(self.scene.model, link) for link in self._links]

    def _volumes(self) -> Iterator[tuple[str, Pose, Volume]]:
        for name, link in self.robot.description.links.items():
            if self.robot.is_still(name):
                continue
            if given := next((each for each in self.settings.volumes if each.link == name), None):
                radius = (given.volume * 3 / 4 / math.pi) ** (1 / 3)
                if ball := ellipsoid((radius, radius, radius)):
                    yield name, Pose(np.array(given.center_of_volume)), ball
                continue
            for shape in link.collisions:
                if volume := volume_of(shape):
                    if volume.is_hull and name in self._lifted:
                        text = f"a collision mesh of link '{name}' is not closed, so it displaces its convex hull."
                        self.robot.notes.add("info", shape.place, text)
                    yield name, shape.pose, volume

    def _describe(self, piece: Record, link: str, X_LS: Pose, volume: Volume) -> Array:
        """Returns the triangles that its kernel needs."""
        description, around = self.robot.description, self.robot.surroundings
        piece["centre"], piece["axes"] = X_LS.apply(volume.centre), X_LS.rotation.T.ravel()
        piece["volume"], piece["radii"] = volume.cubic_metres, volume.radii or 0
        piece["reach"] = max(volume.radii or np.linalg.norm(volume.triangles, axis=2).flat)
        piece["count"] = 0 if volume.radii else len(volume.triangles)
        piece["is_lifted"] = link in self._lifted
        has_own_air = any(each.kind in _OWN_AIR_MODELS and each.link == link for each in description.devices)
        has_own_air |= bool(around.gusts and description.links[link].feels_gusts)
        piece["feels_air"] = around.wind_drags and not has_own_air
        piece["feels_water"] = self._is_in_water and all(each.kind != "hydrodynamics" for each in description.devices)
        if piece["feels_air"] or piece["feels_water"]:
            piece["drag_areas"], piece["drag_moments"] = drag_sizes(volume)
            self.allow_added_inertia(link)
        return volume.triangles[: piece["count"]] @ X_LS.rotation.T


def _lifted_links(robot: RobotContext) -> list[str]:
    fluid = robot.surroundings.fluid
    if fluid and fluid.lifted:
        return [link for each in fluid.lifted for link in robot.links_of(each)]
    return list(robot.description.links) if fluid else []
