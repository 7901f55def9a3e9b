"""MuJoCo's viewer, with what sensors have to show."""

import copy
import os
import threading
import time
import warnings
from collections.abc import Callable
from typing import Any

import glfw
import mujoco
import mujoco.viewer
import numpy as np

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.frames import Array, Pose
from sim_bridge.engine.core import Engine
from sim_bridge.engine.entity import Entity
from sim_bridge.plugin import Scene, Sensor
from sim_bridge.render.posing import configuration_arrays

_FRAME_S = 1 / 30
_MOST_POINTS = 1000
"""For each sensor."""
_POINT_SIZE_M = np.full(3, 0.012)
_POINT_RGBA = np.array([1.0, 0.3, 0.1, 1.0], np.float32)
_CLOSING_S = 1.0
_NEAREST_M = 2.5
_DISTANCE_PER_SIZE = 1.5


def require_display() -> None:
    """Raises SimBridgeError where no window can be opened."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        if not glfw.init():
            raise SimBridgeError(
                f"The viewer needs a display, and DISPLAY ('{os.environ.get('DISPLAY', '')}') names none that can be "
                "opened. Run it on a desktop or under xvfb-run, or leave the viewer off."
            )


class Viewer:
    """It draws its own copy of the state. Only the forces of dragging with the mouse come back."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._scene: Scene | None = None
        self._window: Any = None
        self._shown_at = 0.0
        self._keys: list[int] = []

    def __enter__(self) -> "Viewer":
        return self

    def __exit__(self, *_: object) -> None:
        self._close()

    def show(self, on_space: Callable[[], None]) -> bool:
        """Draws a frame if one is due. Returns False once the user has closed the window."""
        while self._keys:
            if self._keys.pop(0) == glfw.KEY_SPACE:
                on_space()
        scene = self._engine.scene
        if scene is not self._scene:
            self._open(scene)
        if time.monotonic() >= self._shown_at + _FRAME_S:
            with self._window.lock():
                for shown, original in zip(configuration_arrays(self._data), scene.configuration, strict=True):
                    shown[:] = original
                self._data.time = scene.data.time
                mujoco.mj_fwdKinematics(self._model, self._data)
                self._annotate(self._window.user_scn)
            self._window.sync()
            scene.data.xfrc_applied[:] = self._data.xfrc_applied
            self._shown_at = time.monotonic()
        return bool(self._window.is_running())

    def _open(self, scene: Scene) -> None:
        self._close()
        self._scene, self._model = scene, copy.copy(scene.model)
        self._data = mujoco.MjData(self._model)
        before = set(threading.enumerate())
        self._window = mujoco.viewer.launch_passive(
            self._model, self._data, show_left_ui=False, show_right_ui=False, key_callback=self._keys.append
        )
        self._threads = set(threading.enumerate()) - before
        if self._engine.world.description and self._engine.instances:  # an MJCF world chooses its own view
            self._frame_robots()

    def _frame_robots(self) -> None:
        bounds = np.concatenate([Entity.of_instance(each).bounds(Pose()) for each in self._engine.instances.values()])
        low, high = bounds.min(axis=0), bounds.max(axis=0)
        with self._window.lock():
            self._window.cam.lookat[:] = (low + high) / 2
            self._window.cam.distance = max(_DISTANCE_PER_SIZE * float(np.linalg.norm(high - low)), _NEAREST_M)

    def _close(self) -> None:
        """Waits for the window's thread: ending the process under it would crash."""
        if self._window:
            self._window.close()
            for thread in self._threads:
                thread.join(_CLOSING_S)
            self._window = None

    def _annotate(self, drawing: mujoco.MjvScene) -> None:
        drawing.ngeom = 0
        for sensor in (sensor for instance in self._engine.instances.values() for sensor in instance.sensors):
            if (overlay := sensor.overlay()) is None:
                continue
            X_WS, points = self._pose(sensor), overlay.points
            points = points[:: len(points) // _MOST_POINTS + 1 | 1][: drawing.maxgeom - drawing.ngeom]
            for point_W in X_WS.apply(points.astype(float)):
                _add(drawing, mujoco.mjtGeom.mjGEOM_BOX, point_W, _POINT_RGBA)
            for tip_W, rgb in zip(
                X_WS.apply(overlay.arrows[: drawing.maxgeom - drawing.ngeom]), np.eye(3), strict=False
            ):
                arrow = _add(drawing, mujoco.mjtGeom.mjGEOM_ARROW, tip_W, np.array([*rgb, 1], np.float32))
                mujoco.mjv_connector(arrow, mujoco.mjtGeom.mjGEOM_ARROW, 0.008, X_WS.position, tip_W)

    def _pose(self, sensor: Sensor) -> Pose:
        site = self._data.site(sensor.scoped())
        return Pose(site.xpos, site.xmat.reshape(3, 3))


def _add(drawing: mujoco.MjvScene, kind: int, position: Array, rgba: np.ndarray) -> mujoco.MjvGeom:
    geom = drawing.geoms[drawing.ngeom]
    mujoco.mjv_initGeom(geom, kind, _POINT_SIZE_M, position, np.eye(3).ravel(), rgba)
    drawing.ngeom += 1
    return geom
