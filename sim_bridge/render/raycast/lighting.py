"""OpenGL's fixed-function lighting, as MuJoCo sets it up, but for each pixel."""

import math

import mujoco
import numpy as np

from sim_bridge.common.jit import inline

from .arrays import Array
from .geometry import Poses
from .lanes import Floats, Ints, Mask, Vec, fma, inverse_sqrt, maximum, where
from .materials import Looks
from .moves import bits, spread, vec
from .surfaces import Surface
from .textures import cube_coordinates, sample
from .vectors import clamp, constant, dot, triple

_UNLIT_AMBIENT = 0.3  # MuJoCo's, for a scene without any light
_HORIZON, _ZENITH = (0.78, 0.85, 0.92), (0.35, 0.55, 0.85)
_HEADLIGHT = -1
_MOST_SHADOWS = 31
_FAINTEST = 6.5  # a highlight below e to the minus this is left out
_LIGHT = np.dtype(
    [
        *((name, np.float32, 3) for name in ("position", "direction", "ambient", "diffuse", "specular", "attenuation")),
        ("cutoff", np.float32),  # the cosine of a spot's half-angle
        ("exponent", np.float32),
        ("directional", np.int32),
        ("shadow_bit", np.int32),  # 0 for one that casts none
        ("source", np.int32),  # the model's light, or _HEADLIGHT
    ]
)


def read_lights(model: mujoco.MjModel) -> Array:
    """Return a record for each active light, the headlight included, still without its pose."""
    kinds = mujoco.mjtLightType
    sources = np.flatnonzero(model.light_active & (model.light_type != kinds.mjLIGHT_IMAGE))
    lights, headlight = np.zeros(len(sources), _LIGHT), np.zeros(1, _LIGHT)
    spots = model.light_type[sources] == kinds.mjLIGHT_SPOT
    lights["source"], lights["attenuation"] = sources, model.light_attenuation[sources]
    lights["directional"] = model.light_type[sources] == kinds.mjLIGHT_DIRECTIONAL
    lights["cutoff"] = np.where(spots, np.cos(np.radians(model.light_cutoff[sources])), -math.inf)
    lights["exponent"] = np.where(spots, model.light_exponent[sources], 0.0)
    casting = np.flatnonzero(model.light_castshadow[sources])[:_MOST_SHADOWS]
    lights["shadow_bit"][casting] = 1 << np.arange(len(casting))
    headlight["source"], headlight["directional"] = _HEADLIGHT, True
    for term in ("ambient", "diffuse", "specular"):
        lights[term] = getattr(model, f"light_{term}")[sources]
        headlight[term] = getattr(model.vis.headlight, term) * bool(model.vis.headlight.active)
    if not model.vis.headlight.active:
        if len(lights):
            return lights
        headlight["ambient"] = _UNLIT_AMBIENT
    return np.concatenate([lights, headlight])


def place_lights(lights: Array, poses: Poses, camera_W: Array, forward_W: Array) -> Array:
    """Return the lights with their directions, and their positions measured from the camera."""
    placed = lights.copy()
    placed["position"] = np.vstack([poses.light_xpos, camera_W])[lights["source"]] - camera_W
    placed["direction"] = np.vstack([poses.light_xdir, forward_W])[lights["source"]]
    return placed


@inline
def _power(base: Floats, exponent: Floats) -> Floats:
    """Raise a cosine to a power, to within 0.01 for exponents from 2 up. Negative cosines count as 0."""
    base = maximum(base, 0.0)
    ratio = (base - 1.0) / (base + 1.0)
    logarithm = ratio * fma(ratio * ratio, fma(ratio * ratio, 0.6, 2.0 / 3.0), 2.0)
    result = maximum(fma(logarithm, exponent * (1.0 / 64.0), 1.0), 0.5)  # less would end in slow subnormal numbers
    for _ in range(6):
        result *= result
    return result


@inline
def illuminate(lights: Array, hidden: Ints, surface: Surface, point: Vec, direction: Vec) -> Vec:
    """Return the colour, in 0..1, that a ray with this unit direction sees at a point of a surface.

    `hidden` has the bits of the lights that are blocked. Those give only their ambient part.
    """
    emission, specular, shininess = surface.finish.x, surface.finish.y, surface.finish.z
    matte, gloss = vec(emission, emission, emission), constant(0.0, 0.0, 0.0)
    facing = -dot(surface.normal, direction)
    faintest = where(specular > 0.0, 1.0 - 2.0 * _FAINTEST / maximum(shininess, 1e-9), math.inf)  # a squared cosine
    for index in range(len(lights)):
        light = lights[index]
        to_light, strength = -triple(light.direction), spread(1.0)
        if not light.directional:
            offset = triple(light.position) - point
            square = maximum(dot(offset, offset), 1e-12)
            inverse = inverse_sqrt(square)
            aim, to_light = to_light, offset * inverse
            cosine = dot(aim, to_light)
            if not bits(cosine >= light.cutoff):
                continue
            if light.exponent:
                strength = _power(cosine, spread(light.exponent))
            falloff = dot(triple(light.attenuation), vec(spread(1.0), square * inverse, square))
            strength = where(cosine >= light.cutoff, strength / falloff, 0.0)
        incidence = where((hidden & light.shadow_bit) == 0, maximum(dot(surface.normal, to_light), 0.0), 0.0)
        matte = fma(fma(triple(light.diffuse), incidence, triple(light.ambient)), strength, matte)
        halfway, square = incidence + facing, maximum(fma(dot(to_light, direction), -2.0, 2.0), 1e-6)
        shines = (incidence > 0.0) & (halfway * halfway > faintest * square)
        if bits(shines):
            shine = _power(halfway * inverse_sqrt(square), shininess) * strength
            gloss = fma(triple(light.specular), where(shines, shine, 0.0), gloss)
    return clamp(fma(matte, surface.colour, gloss * specular), 0.0, 1.0) * surface.texture


@inline
def sky(looks: Looks, direction: Vec, pixel_rad: float, wanted: Mask) -> Vec:
    """Return the colour, in 0..1, of the background in a unit direction."""
    if looks.sky < 0:
        return fma(triple(_ZENITH) - triple(_HORIZON), maximum(direction.z, 0.0), triple(_HORIZON))
    at = cube_coordinates(vec(direction.x, direction.z, -direction.y))
    return sample(looks.textures, looks.sky, False, False, at, spread(pixel_rad * 0.5), wanted, (1, direction))[0]
