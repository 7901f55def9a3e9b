"""A description's lights and sky."""

import math

import mujoco
import numpy as np

from sim_bridge.common.frames import Pose
from sim_bridge.description.links import Light
from sim_bridge.description.world import WorldDescription

_TYPES = {
    "directional": mujoco.mjtLightType.mjLIGHT_DIRECTIONAL,
    "point": mujoco.mjtLightType.mjLIGHT_POINT,
    "spot": mujoco.mjtLightType.mjLIGHT_SPOT,
}
_AMBIENT = (0.4, 0.4, 0.4)
_HEADLIGHT = (0.3, 0.3, 0.3)


def add_light(body: mujoco.MjsBody, X_BL: Pose, light: Light) -> None:
    direction = X_BL.rotation @ light.direction if np.any(light.direction) else (0, 0, -1)
    added = body.add_light(type=_TYPES[light.kind], pos=X_BL.apply(light.position), dir=direction)
    added.diffuse, added.specular, added.castshadow = light.diffuse, light.specular, light.casts_shadows
    added.attenuation = light.attenuation if any(light.attenuation) else (1, 0, 0)
    added.cutoff, added.exponent = min(math.degrees(light.cone_rad) / 2, 90) if light.kind == "spot" else 180, 0


def light_world(spec: mujoco.MjSpec, world: WorldDescription) -> None:
    """A world that says nothing of its ambient light or its lamps is lit from the camera."""
    for light in world.lights:
        add_light(spec.worldbody, Pose(), light)
    headlight = spec.visual.headlight
    headlight.ambient, headlight.specular = world.ambient or _AMBIENT, (0, 0, 0)
    headlight.diffuse = (0, 0, 0) if world.ambient or world.lights else _HEADLIGHT
    if world.background:
        sky = spec.add_texture(name="sky", type=mujoco.mjtTexture.mjTEXTURE_SKYBOX, width=1, height=6)
        sky.builtin, sky.rgb1, sky.rgb2 = mujoco.mjtBuiltin.mjBUILTIN_FLAT, world.background, world.background
