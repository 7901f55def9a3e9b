"""A `<world>`'s place on Earth, its wind, and those of its plugins that act on every model."""

import math
from collections.abc import Collection, Iterator
from typing import Annotated, Literal

from pydantic import Field

from sim_bridge.common.errors import suggest
from sim_bridge.common.notes import Notes
from sim_bridge.common.settings import SphericalCoordinates
from sim_bridge.common.validation import NonNegative, Number, Positive, Raw, Settings, Vector, counted
from sim_bridge.description.surroundings import (
    EARTHS_FIELD_T,
    Exposure,
    Fluid,
    Geodetic,
    Gusts,
    Push,
    Scoped,
    Surroundings,
    Swing,
)
from sim_bridge.formats.elements import Element
from sim_bridge.formats.gazebo.plugins import plain_name

_Cubic = Annotated[tuple[Number, ...], counted(4)]
_EVERYWHERE = (-math.inf,) * 3, (math.inf,) * 3
_NOISE = "type mean stddev"
_SINE = "amplitude amplitude_percent period"
_CONTENTS = {
    "buoyancy": "uniform_fluid_density graded_buoyancy enable",
    "graded_buoyancy": "default_density density_change",
    "density_change": "above_depth density",
    "applylinkwrench": "persistent verbose",
    "persistent": "entity_name entity_type force torque",
    **dict.fromkeys(("windeffects", "windplugin"), "horizontal vertical force_approximation_scaling_factor"),
    "horizontal": "magnitude direction",
    **dict.fromkeys(("magnitude", "direction"), "time_for_rise sin noise"),
    "vertical": "time_for_rise noise",
    "sin": _SINE,
    "noise": _NOISE,
    "force_approximation_scaling_factor": "when k px qy rz",
    "when": "k px qy rz",
}
"""The tags that each plugin, and each tag inside one, may hold."""


class _Fields(Settings):
    magnetic_field: Vector = EARTHS_FIELD_T
    linear_velocity: Vector = (0, 0, 0)


class _Densities(Settings):
    uniform_fluid_density: NonNegative = 1000
    default_density: NonNegative = 1000


class _Change(Settings):
    above_depth: Number
    density: NonNegative


class _Rise(Settings):
    time_for_rise: Positive = 1


class _Swing(Settings):
    amplitude: Number = 0
    period: Positive = 1
    mean: Number = 0
    stddev: NonNegative = 0


class _Factor(Settings):
    force_approximation_scaling_factor: Annotated[float, Field(ge=0, le=1e4)]


class _Cubics(Settings):
    k: Number = 1
    px: _Cubic = (0, 0, 0, 0)
    qy: _Cubic = (0, 0, 0, 0)
    rz: _Cubic = (0, 0, 0, 0)


class _Bound(Settings):
    bound: Number


class _Persistent(Settings):
    entity_name: str
    entity_type: Literal["link", "model"]
    force: Vector = (0, 0, 0)
    torque: Vector = (0, 0, 0)


def read_surroundings(world: Element, models: Collection[str], notes: Notes) -> Surroundings:
    fields = world.pick(_Fields, magnetic_field="magnetic_field", linear_velocity="wind/linear_velocity")
    origin = world.first("spherical_coordinates")
    buoyancy = _only(world, notes, "buoyancy")
    wind = _only(world, notes, "windeffects", "windplugin")
    wrenches = _only(world, notes, "applylinkwrench")
    fluid, pushes = _fluid(buoyancy) if buoyancy else None, tuple(_pushes(wrenches, notes)) if wrenches else ()
    for target in (*(fluid.lifted if fluid else ()), *(each.target for each in pushes)):
        if (model := target.name.partition("::")[0]) not in models:
            text = f"the world has no model '{model}', so this acts only if one is spawned."
            notes.add("warning", target.place, f"{text} {suggest(model, models)}")
    return Surroundings(
        fluid=fluid,
        wind=fields.linear_velocity,
        gusts=_gusts(wind) if wind else None,
        pushes=pushes,
        geodetic=geodetic_of(origin.leaves(SphericalCoordinates)) if origin else None,
        magnetic_field=fields.magnetic_field,
    )


def geodetic_of(origin: SphericalCoordinates) -> Geodetic:
    return Geodetic(origin.latitude_deg, origin.longitude_deg, origin.elevation, origin.heading_deg)


def _only(world: Element, notes: Notes, *names: str) -> Element | None:
    """The first plugin of a kind, whose unknown tags get a warning."""
    found = [each for each in world.all("plugin") if plain_name(each.get("filename")) in names]
    for other in found[1:]:
        notes.add("not_simulated", other.place, f"a second '{other.get('name')}' is not simulated: the first holds.")
    for plugin in found[:1]:
        _warn_of_unknown(plugin, plain_name(plugin.get("filename")), notes)
    return next(iter(found), None)


def _warn_of_unknown(element: Element, kind: str, notes: Notes) -> None:
    known = _CONTENTS.get(kind, "").split()
    for child in element.all():
        if child.tag in known:
            _warn_of_unknown(child, child.tag, notes)
        else:
            text = f"<{child.tag}> in <{element.tag}> is not simulated. {suggest(child.tag, known)}"
            notes.add("not_simulated", child.place, text)


def _fluid(plugin: Element) -> Fluid:
    """As in Gazebo, a uniform density wins over layers."""
    given = plugin.pick(
        _Densities, uniform_fluid_density="uniform_fluid_density", default_density="graded_buoyancy/default_density"
    )
    lifted = tuple(Scoped(each.text, each.place) for each in plugin.all("enable"))
    if plugin.first("uniform_fluid_density"):
        return Fluid(plugin.place, (given.uniform_fluid_density,), lifted=lifted)
    changes = (each.leaves(_Change) for each in plugin.all("graded_buoyancy/density_change"))
    above = dict(sorted((each.above_depth, each.density) for each in changes))
    return Fluid(plugin.place, (given.default_density, *above.values()), tuple(above), lifted)


def _gusts(plugin: Element) -> Gusts:
    def rise_s(path: str) -> float:
        return plugin.pick(_Rise, time_for_rise=f"{path}/time_for_rise").time_for_rise

    def swing(path: str, amplitude: str = "amplitude") -> Swing:
        noise = plugin.first(f"{path}/noise")
        is_noisy = noise and (noise.get("type") or noise.text_of("type")) != "none"
        paths = {key: f"{path}/noise/{key}" for key in ("mean", "stddev") if is_noisy}
        given = plugin.pick(_Swing, amplitude=f"{path}/sin/{amplitude}", period=f"{path}/sin/period", **paths)
        return Swing(given.amplitude, given.period, given.mean, given.stddev)

    return Gusts(
        place=plugin.place,
        rise_s=rise_s("horizontal/magnitude"),
        vertical_rise_s=rise_s("vertical"),
        speed=swing("horizontal/magnitude", "amplitude_percent"),
        direction_deg=swing("horizontal/direction"),
        vertical=swing("vertical"),
        exposures=tuple(_exposures(plugin)),
    )


def _exposures(plugin: Element) -> Iterator[Exposure]:
    """Harmonic squares a factor that is one number, and Classic does not."""
    is_classic = plain_name(plugin.get("filename")) == "windplugin"
    factor = plugin.first("force_approximation_scaling_factor")
    if factor is None:
        yield Exposure(*_EVERYWHERE, _constant(0.0 if is_classic else 1.0))
        return
    for piece in list(factor.all("when")) or [factor]:
        if piece.first("*"):
            given = piece.leaves(_Cubics)
            cubics = tuple(tuple(given.k * each for each in cubic) for cubic in (given.px, given.qy, given.rz))
        else:
            (name,) = _Factor.model_fields
            number = getattr(Raw.at(piece.place, {name: piece.text}).check(_Factor), name)
            cubics = _constant(number if is_classic else number**2)
        lower, upper = ([_bound(piece, axis, side) for axis in "xyz"] for side in "gl")
        yield Exposure((lower[0], lower[1], lower[2]), (upper[0], upper[1], upper[2]), cubics)


def _constant(value: float) -> tuple[tuple[float, ...], ...]:
    return (0, 0, 0, value), (0, 0, 0, 0), (0, 0, 0, 0)


def _bound(piece: Element, axis: str, side: str) -> float:
    """From an attribute such as `xge` or `zlt`, as one that the region includes."""
    outward = -math.inf if side == "g" else math.inf
    for kind in "et":
        if text := piece.get(f"{axis}{side}{kind}"):
            bound = Raw.at(piece.place, {"bound": text}).check(_Bound).bound
            return bound if kind == "e" else math.nextafter(bound, -outward)
    return outward


def _pushes(plugin: Element, notes: Notes) -> Iterator[Push]:
    text = f"the topics of '{plugin.get('name')}' are not simulated: only its <persistent> wrenches act."
    notes.add("not_simulated", plugin.place, text)
    for element in plugin.all("persistent"):
        given = element.leaves(_Persistent)
        yield Push(Scoped(given.entity_name, element.child("entity_name").place), given.force, given.torque)
