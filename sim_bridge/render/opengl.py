"""Colour images from MuJoCo's own renderer. One thread owns the OpenGL context and draws them all."""

import threading
import warnings
import weakref
from concurrent.futures import ThreadPoolExecutor

import mujoco
import numpy as np

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.render.posing import Poser, View
from sim_bridge.render.raycast import Lens

_NEAREST_M = 1e-3
_OUT_OF_SIGHT_M = 1e9
_WIDEST_SHADOW_DEG = 90  # a light that shines all round has no shadow map
_FONT = mujoco.mjtFontScale.mjFONTSCALE_50
_THREAD = ThreadPoolExecutor(1, "opengl")
_local = threading.local()


def render(poser: Poser, view: View, lens: Lens, near: float, far: float) -> np.ndarray:
    """uint8 (height, width, 3). Raises SimBridgeError where there is no OpenGL."""
    return _THREAD.submit(lambda: _painter().paint(poser, view, lens, max(near, _NEAREST_M), far)).result()


def require() -> None:
    """Raises SimBridgeError now, where `render` would later."""
    _THREAD.submit(_painter).result()


def _painter() -> "_Painter":
    if not hasattr(_local, "painter"):
        with warnings.catch_warnings(record=True) as causes:
            warnings.simplefilter("always")  # GLFW gives the cause of a failure as a warning
            try:
                _local.painter = _Painter()
            except Exception as error:  # each backend has its own types
                raise SimBridgeError(
                    f"The opengl renderer has no OpenGL: {causes[0].message if causes else error}. Give it a display, "
                    "set MUJOCO_GL to egl or osmesa, or use 'renderer: raycast'."
                ) from None
    return _local.painter


class _Painter:
    def __init__(self) -> None:
        self._gl = mujoco.GLContext(1, 1)
        self._gl.make_current()
        self._poser: weakref.ref[Poser] | None = None
        self._context = mujoco.MjrContext(mujoco.MjSpec().compile(), _FONT)  # the first call that needs OpenGL
        self._drawing = mujoco.MjvScene()

    def paint(self, poser: Poser, view: View, lens: Lens, near: float, far: float) -> np.ndarray:
        model = poser.model
        if self._poser is None or self._poser() is not poser:
            self._context.free()
            self._context = mujoco.MjrContext(model, _FONT)
            self._drawing = mujoco.MjvScene(model, model.ngeom + 1000)
            self._poser = weakref.ref(poser)
        context, drawing = self._context, self._drawing
        if lens.width > context.offWidth or lens.height > context.offHeight:
            mujoco.mjr_resizeOffscreen(max(lens.width, context.offWidth), max(lens.height, context.offHeight), context)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, context)

        for eye in drawing.camera:
            _aim(eye, view, lens, near, far)
        camera, options = mujoco.MjvCamera(), mujoco.MjvOption()
        camera.type, options.sitegroup[:] = mujoco.mjtCamera.mjCAMERA_USER, 0
        with poser.posed(view.configuration) as data:
            mujoco.mjv_updateScene(model, data, options, None, camera, mujoco.mjtCatBit.mjCAT_ALL, drawing)
        for light in drawing.lights[: drawing.nlight]:
            light.castshadow = light.castshadow and light.cutoff <= _WIDEST_SHADOW_DEG
        for geom in drawing.geoms[: drawing.ngeom]:
            if geom.objtype == mujoco.mjtObj.mjOBJ_GEOM and not view.seen[geom.objid]:
                geom.pos[:] = _OUT_OF_SIGHT_M

        viewport, pixels = (
            mujoco.MjrRect(0, 0, lens.width, lens.height),
            np.empty((lens.height, lens.width, 3), np.uint8),
        )
        mujoco.mjr_render(viewport, drawing, context)
        mujoco.mjr_readPixels(pixels, None, viewport, context)
        return pixels[::-1].copy()


def _aim(eye: mujoco.MjvGLCamera, view: View, lens: Lens, near: float, far: float) -> None:
    reach = 1.0 if lens.orthographic else near
    eye.pos, eye.forward, eye.up = view.X_WS.position, view.X_WS.rotation[:, 2], -view.X_WS.rotation[:, 1]
    eye.orthographic, eye.frustum_near, eye.frustum_far = int(lens.orthographic), near, far
    eye.frustum_top = reach * (lens.cy + 0.5) / lens.fy
    eye.frustum_bottom = reach * (lens.cy + 0.5 - lens.height) / lens.fy
    eye.frustum_center = reach * ((lens.width - 1) / 2 - lens.cx) / lens.fx
    eye.frustum_width = reach * lens.width / 2 / lens.fx
