"""OpenGL's fixed-function lighting, as MuJoCo sets it up, but for each pixel."""

import math

import mujoco
import numpy as np

from sim_bridge.common.jit import inline

from .arrays import Array
from .geometry import Poses
from .lanes import Floats, Mask, Vec, fma, maximum, sqrt, where
from .materials import Looks
from .moves import bits, spread, vec
from .surfaces import Surface
from .textures import cube_coordinates, sample
from .vectors import clamp, constant, dot, triple

_UNLIT_AMBIENT = 0.3  # MuJoCo's, for a scene without any light
_HORIZON, _ZENITH = (0.78, 0.85, 0.92), (0.35, 0.55, 0.85)
_HEADLIGHT = -1
_LIGHT = np.dtype(
    [
        *((name, np.float32, 3) for name in ("position", "direction", "ambient", "diffuse", "specular", "attenuation")),
        ("cutoff", np.float32),  # the cosine of a spot's half-angle
        ("exponent", np.float32),
        ("directional", np.int32),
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
    result = maximum(fma(logarithm, exponent * (1.0 / 64.0), 1.0), 0.0)
    for _ in range(6):
        result *= result
    return result


@inline
def illuminate(lights: Array, surface: Surface, point: Vec, direction: Vec) -> Vec:
    """Return the colour, in 0..1, that a ray with this unit direction sees at a point of a surface."""
    emission, specular, shininess = surface.finish.x, surface.finish.y, surface.finish.z
    matte, gloss = vec(emission, emission, emission), constant(0.0, 0.0, 0.0)
    facing = -dot(surface.normal, direction)
    for index in range(len(lights)):
        light = lights[index]
        to_light, strength = -triple(light.direction), spread(1.0)
        if not light.directional:
            offset = triple(light.position) - point
            distance = sqrt(dot(offset, offset))
            aim, to_light = to_light, offset * (1.0 / distance)
            cosine = dot(aim, to_light)
            falloff = dot(triple(light.attenuation), vec(spread(1.0), distance, distance * distance))
            strength = where(cosine >= light.cutoff, _power(cosine, spread(light.exponent)) / falloff, 0.0)
        incidence = dot(surface.normal, to_light)
        matte = fma(fma(triple(light.diffuse), maximum(incidence, 0.0), triple(light.ambient)), strength, matte)
        if bits(incidence * specular * strength > 0.0):
            halfway = (incidence + facing) / sqrt(maximum(fma(dot(to_light, direction), -2.0, 2.0), 1e-6))
            shine = where(incidence > 0.0, _power(halfway, shininess) * strength, 0.0)
            gloss = fma(triple(light.specular), shine, gloss)
    return clamp(fma(matte, surface.colour, gloss * specular), 0.0, 1.0) * surface.texture


@inline
def sky(looks: Looks, direction: Vec, pixel_rad: float, wanted: Mask) -> Vec:
    """Return the colour, in 0..1, of the background in a unit direction."""
    if looks.sky < 0:
        return fma(triple(_ZENITH) - triple(_HORIZON), maximum(direction.z, 0.0), triple(_HORIZON))
    at = cube_coordinates(vec(direction.x, direction.z, -direction.y))
    return sample(looks.textures, looks.sky, False, at, spread(pixel_rad * 0.5), wanted)
