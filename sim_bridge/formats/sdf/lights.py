"""SDFormat's `<light>`."""

from collections.abc import Iterable
from typing import Literal

import numpy as np

from sim_bridge.common.frames import Pose
from sim_bridge.common.validation import NonNegative, Number, Settings, Vector
from sim_bridge.description.links import Light, as_rgba
from sim_bridge.formats.elements import Element
from sim_bridge.formats.sdf.frames import Scope
from sim_bridge.formats.sdf.values import Colour


class _Kind(Settings):
    type: Literal["directional", "point", "spot"] = "point"


class _Light(Settings):
    light_on: bool = True
    cast_shadows: bool = False
    intensity: NonNegative = 1
    diffuse: Colour = (1, 1, 1, 1)
    specular: Colour = (0.1, 0.1, 0.1, 1)
    direction: Vector = (0, 0, -1)


class _Falloff(Settings):
    constant: Number = 1
    linear: Number = 1
    quadratic: Number = 0
    range: Number = 10
    outer_angle: NonNegative = 0


def _share(factor: float) -> float:
    return min(max(factor, 0), 1)


def read_lights(elements: Iterable[Element], scope: Scope, X_SA: Pose) -> tuple[Light, ...]:
    """Those that are on, in the frame A of their link or world."""
    lights = []
    for element in elements:
        light, X_AL = element.leaves(_Light), scope.pose_in(X_SA, element)
        paths = {key: f"attenuation/{key} spot/{key}" for key in _Falloff.model_fields}
        falloff = element.pick(_Falloff, **paths)
        direction = np.array(light.direction if np.linalg.norm(light.direction) else (0, 0, -1), dtype=float)
        diffuse, specular = (
            np.multiply(as_rgba(each)[:3], light.intensity) for each in (light.diffuse, light.specular)
        )
        if light.light_on:
            lights.append(
                Light(
                    kind=element.attributes(_Kind).type,
                    position=X_AL.position,
                    direction=X_AL.rotation @ direction / np.linalg.norm(direction),
                    diffuse=tuple(diffuse.tolist()),
                    specular=tuple(specular.tolist()),
                    attenuation=(_share(falloff.constant), _share(falloff.linear), max(falloff.quadratic, 0)),
                    cone_rad=falloff.outer_angle,
                    casts_shadows=light.cast_shadows,
                    range_m=max(falloff.range, 0),
                )
            )
    return tuple(lights)
