"""A description's lights, sky and colours, about as bright as in Gazebo Harmonic.

Harmonic adds light up and then encodes it as sRGB. MuJoCo's renderers and ours show the sum itself.
"""

import functools
import math

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from sim_bridge.common.frames import Pose
from sim_bridge.description.links import Light
from sim_bridge.description.world import WorldDescription

_KINDS = mujoco.mjtLightType
_AMBIENT = (0.4, 0.4, 0.4)
_HEADLIGHT = (0.3, 0.3, 0.3)
_GAIN = 0.72
"""The slope of a line through Harmonic's brightness, from the default ambient light alone to nearly white."""
_CONSTANT_FALLOFF = 0.5
"""Harmonic has this in place of a light's own."""
_FITTED_AT = 0.6
"""A share of a light's range."""


def add_light(body: mujoco.MjsBody, X_BL: Pose, light: Light) -> None:
    """MuJoCo's OpenGL renderer leaves out point lights, but takes a spot that shines all round."""
    direction = X_BL.rotation @ light.direction if np.any(light.direction) else (0, 0, -1)
    kind = _KINDS.mjLIGHT_DIRECTIONAL if light.kind == "directional" else _KINDS.mjLIGHT_SPOT
    added = body.add_light(type=kind, pos=X_BL.apply(light.position), dir=direction)
    added.diffuse, added.specular = _GAIN * np.array([light.diffuse, light.specular])
    added.castshadow = light.casts_shadows
    added.attenuation = _attenuation(light)
    added.cutoff = min(math.degrees(light.cone_rad) / 2, 90) if light.kind == "spot" else 180
    added.exponent = 0


def _attenuation(light: Light) -> tuple[float, float, float]:
    """Harmonic also fades a light evenly to nothing at its range. A larger quadratic term does as much part way."""
    _, linear, quadratic = light.attenuation
    if math.isfinite(light.range_m):
        distance = max(_FITTED_AT * light.range_m, 1e-3)
        unfaded = _CONSTANT_FALLOFF + linear * distance + quadratic * distance**2
        quadratic += unfaded * _FITTED_AT / (1 - _FITTED_AT) / distance**2
    return _CONSTANT_FALLOFF, linear, quadratic


def _as_srgb(light: ArrayLike) -> np.ndarray:
    light = np.asarray(light)
    return np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def colour_as_gazebo(geom: mujoco.MjsGeom) -> None:
    """Harmonic takes a colour as a share of the light, so it encodes that too. A texture is sRGB already."""
    geom.rgba = _encoded(*geom.rgba.tolist())


@functools.lru_cache(256)
def _encoded(red: float, green: float, blue: float, alpha: float) -> tuple[float, ...]:
    return (*_as_srgb((red, green, blue)), alpha)


def light_world(spec: mujoco.MjSpec, world: WorldDescription) -> None:
    """A world that says nothing of its ambient light or its lamps is lit from the camera."""
    for light in world.lights:
        add_light(spec.worldbody, Pose(), light)
    if world.has_shadows is False:
        spec.visual.quality.shadowsize = 0  # for OpenGL
    headlight = spec.visual.headlight
    headlight.ambient = _as_srgb(np.divide(world.ambient or _AMBIENT, math.pi))
    headlight.specular = (0, 0, 0)
    headlight.diffuse = (0, 0, 0) if world.ambient or world.lights else _HEADLIGHT
    if world.background:
        sky = spec.add_texture(name="sky", type=mujoco.mjtTexture.mjTEXTURE_SKYBOX, width=1, height=6)
        sky.builtin = mujoco.mjtBuiltin.mjBUILTIN_FLAT
        sky.rgb1 = sky.rgb2 = _as_srgb(world.background)
