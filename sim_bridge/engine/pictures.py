"""Pictures of a world from anywhere, for `render` and for videos."""

import math
from typing import Annotated

import numpy as np
from pydantic import Field, model_validator

from sim_bridge.common.frames import Array, Pose
from sim_bridge.common.limits import MAX_IMAGE_SIDE
from sim_bridge.common.settings import Position, Renderer
from sim_bridge.common.validation import SettingError, Settings, counted
from sim_bridge.engine import framing
from sim_bridge.engine.core import Engine
from sim_bridge.plugin import Scene
from sim_bridge.render.posing import View
from sim_bridge.render.raycast import Lens, Poses

_Side = Annotated[int, Field(ge=1, le=MAX_IMAGE_SIDE)]
_NEAR_M = 0.01
_FAR_M = 1000.0
_LEAST_DISTANCE_M = 1e-6
_RADIUS_AT_A_TARGET_M = 1.0


class Shot(Settings):
    """Where a picture is taken from, and its width and height. What is left out follows from the robots."""

    eye: Position | None = None
    target: Position | None = None
    size: Annotated[tuple[_Side, _Side], counted(2)] = (640, 480)

    @model_validator(mode="after")
    def _has_a_direction(self) -> "Shot":
        if self.eye and self.target and math.dist(self.eye, self.target) < _LEAST_DISTANCE_M:
            raise SettingError("target", "it is where the eye is, so there is no direction to look in")
        return self


def configuration_of(scene: Scene) -> Array:
    """A copy of all that decides where things are."""
    return np.concatenate([part.ravel() for part in scene.configuration])


def subject_roots(engine: Engine) -> list[int]:
    """The bodies from which all hangs that a picture should show."""
    return [root for each in framing.subjects(list(engine.instances.values())) for root in each.roots]


def choose(engine: Engine, shot: Shot) -> tuple[Array, Array]:
    """The eye and the target."""
    if shot.eye and shot.target:
        return np.array(shot.eye), np.array(shot.target)
    model = engine.scene.model
    with engine.scene.renderer.posed(configuration_of(engine.scene)) as data:
        if shot.target:
            own = np.linalg.norm(data.geom_xpos - shot.target, axis=1) < model.geom_rbound
            return framing.aim(model, data, np.array(shot.target), _RADIUS_AT_A_TARGET_M, own)
        eye, target = framing.frame(model, data, subject_roots(engine))
    return np.array(shot.eye or eye), target


def draw(
    scene: Scene, configuration: Array, eye: Array, target: Array, size: tuple[int, int], backend: Renderer
) -> np.ndarray:
    """uint8 (height, width, 3), on any thread. Up is +Z, or +Y for one who looks straight down."""
    width, height = size
    focal = min(size) / 2 / math.tan(framing.FIELD_OF_VIEW_RAD / 2)
    lens = Lens(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)
    distance = math.dist(eye, target)
    forward = (target - eye) / distance if distance else np.array([0.0, 0.0, -1.0])
    right = np.cross(forward, (0, 0, 1)) if math.hypot(*forward[:2]) > 1e-9 else np.array([1.0, 0.0, 0.0])
    right /= np.linalg.norm(right)
    X_WC = Pose(eye, np.column_stack([right, np.cross(forward, right), forward]))
    renderer = scene.renderer
    with renderer.posed(configuration) as data:
        poses = Poses.of(data)
    seen = renderer.caster.visible
    view = View(configuration, poses, X_WC, seen, np.zeros_like(seen))
    return renderer.colour(view, lens, _NEAR_M, max(_FAR_M, 2 * distance), backend)


def render(engine: Engine, shot: Shot) -> np.ndarray:
    """The present moment."""
    return draw(engine.scene, configuration_of(engine.scene), *choose(engine, shot), shot.size, engine.run.renderer)
