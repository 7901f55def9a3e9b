"""The one interface through which sensors get images and ranges."""

import threading
from typing import Any

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from sim_bridge.common.settings import Quality
from sim_bridge.common.settings import Renderer as Backend
from sim_bridge.render import opengl
from sim_bridge.render.posing import Poser, View
from sim_bridge.render.raycast import Lens, RayCaster, ScanPattern


class Renderer(Poser):
    """Of one compiled world, for any thread. Too near is -inf, and no return +inf.

    Colour comes from either backend. Depth and scans are always ray cast.
    """

    def __init__(self, model: mujoco.MjModel, quality: Quality = "fast") -> None:
        super().__init__(model)
        self._quality = quality
        self._building = threading.Lock()
        self._caster: RayCaster | None = None

    @property
    def caster(self) -> RayCaster:
        """Built at first use, so that a world in which nobody looks pays nothing."""
        with self._building:
            self._caster = self._caster or RayCaster(self.model)
            return self._caster

    @staticmethod
    def require(backend: Backend) -> None:
        """Raises SimBridgeError now, where `colour` would later."""
        if backend == "opengl":
            opengl.require()

    def colour(
        self,
        view: View,
        lens: Lens,
        near: float,
        far: float,
        backend: Backend = "raycast",
        *,
        quality: Quality | None = None,
    ) -> np.ndarray:
        """uint8 (height, width, 3). The sensor's frame is an optical one. `quality` is by default the run's."""
        if backend == "opengl":
            return opengl.render(self, view, lens, near, far)
        return self._cast(view, lens, near, far, colour=True, good=(quality or self._quality) == "good")

    def depth(self, view: View, lens: Lens, near: float, far: float) -> np.ndarray:
        """float32 (height, width) metres along the optical axis."""
        return self._cast(view, lens, near, far, colour=False)

    def depth_and_geoms(self, view: View, lens: Lens, near: float, far: float) -> tuple[np.ndarray, np.ndarray]:
        """What `depth` gives, and from the same rays each pixel's int32 geom: -1 where the depth is not finite."""
        pose = view.X_WS.position, view.X_WS.rotation
        return self.caster.identify(view.poses, lens, *pose, near=near, far=far, seen=view.seen)

    def ranges_and_geoms(self, view: View, pattern: ScanPattern) -> tuple[np.ndarray, np.ndarray]:
        """What `scan` gives with no limits, and each ray's int32 geom: -1 for no return."""
        return self.caster.identify_scan(view.poses, pattern, view.X_WS.position, view.X_WS.rotation, seen=view.seen)

    def scan(
        self,
        view: View,
        pattern: ScanPattern,
        near: float,
        far: float,
        *,
        sweep: tuple[ArrayLike, ArrayLike] | None = None,
        intensity: bool = True,
    ) -> tuple[np.ndarray, np.ndarray | None]:
        """float32 (rows, columns) ranges, and intensities from 0 to 255 if asked for. The sensor's x is forward.

        `sweep` has the sensor's origin and rotation for each column. Its own robot is still seen from the view's pose.
        """
        own = view.X_WS.position, view.X_WS.rotation
        options: dict[str, Any] = {
            "seen": view.seen,
            "carried": view.carried,
            "carried_from": own,
            "intensity": intensity,
        }
        return self.caster.scan(view.poses, pattern, *(sweep or ([own[0]], [own[1]])), near=near, far=far, **options)

    def _cast(self, view: View, lens: Lens, near: float, far: float, *, colour: bool, good: bool = False) -> np.ndarray:
        pose = view.X_WS.position, view.X_WS.rotation
        images = self.caster.render(
            view.poses, lens, *pose, near=near, far=far, seen=view.seen, colour=colour, depth=not colour, good=good
        )
        pixels = images[0 if colour else 1]
        assert pixels is not None
        return pixels
