"""The ray caster's front: a copy of a model that sensors cast against."""

import math

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from . import camera, lidar
from .arrays import Array
from .camera import Lens
from .geometry import Poses, find_targets, read_geoms, read_meshes
from .lighting import place_lights, read_lights
from .materials import read_looks
from .patterns import ScanPattern
from .shapes import CAPSULE, CYLINDER, ELLIPSOID, HFIELD, MESH, PLANE
from .tracing import Stage
from .trees import plant

_SHOWN_GROUPS = 3
_ON_SURFACE = 1e-6  # metres
_PROBES = 512
_ENCLOSED_SHARE = 0.6  # of all directions; a flat wall, however large and near, covers less than a half


class RayCaster:
    """A model's shapes, materials and lights. It never changes, so several threads may cast at once.

    Frames: W is the world, S a scanner, C a camera's optical frame. `seen` is a bool (ngeom,) mask of the geoms to cast
    against. A ray whose nearest hit is nearer than `near` gives -inf, and one with none within `far` gives +inf. Every
    surface is seen from both sides.
    """

    def __init__(self, model: mujoco.MjModel) -> None:
        meshes, mesh_of_geom = read_meshes(model)
        self._forest, self._trees = plant(meshes)
        self._geoms = read_geoms(model, self._trees, mesh_of_geom)
        self._looks = read_looks(model, self._geoms, meshes, self._trees)
        self._geoms.casts_shadows[:] = self._looks.materials["casts_shadows"]
        self._lights = read_lights(model)
        self._height_fields = model.geom_type == HFIELD
        #: bool (ngeom,): the geoms that MuJoCo shows by default
        self.visible: Array = (model.geom_group < _SHOWN_GROUPS) & (self._looks.materials["rgba"][:, 3] > 0)
        self.visible.flags.writeable = False

    def encloses(self, poses: Poses, geom: int, point_W: ArrayLike) -> bool:
        """Tell whether a point is inside or on a geom.

        A plane encloses what is under it. A mesh encloses the points of its bounding box from which it hides most
        directions, so it may be hollow, have openings, or be wound either way.
        """
        point_W = np.asarray(point_W, float)
        kind, half = self._geoms.kind[geom], self._geoms.half[geom] + np.float64(_ON_SURFACE)
        point = (point_W - poses.geom_xpos[geom]) @ poses.geom_xmat[geom].reshape(3, 3) - self._geoms.centre[geom]
        if kind == PLANE:
            point[2] = max(point[2], 0.0)
        if np.any(np.abs(point) > half):
            return False
        if kind == MESH:
            return self._surrounds(poses, geom, point_W)
        if kind == CAPSULE:
            return math.hypot(point[0], point[1], max(abs(point[2]) - (half[2] - half[0]), 0.0)) <= float(half[0])
        if kind == CYLINDER:
            return math.hypot(point[0], point[1]) <= float(half[0])
        return bool(kind != ELLIPSOID or np.linalg.norm(point / half) <= 1.0)

    def _surrounds(self, poses: Poses, geom: int, point_W: Array) -> bool:
        """Look all around from the point. Each ray starts just behind it, so that a surface through it is too near."""
        index = np.arange(_PROBES)[np.newaxis]
        probes = ScanPattern.free(np.arcsin((2 * index + 1) / _PROBES - 1), index * math.pi * (3 - math.sqrt(5)))
        step = _ON_SURFACE * (1.0 + float(self._geoms.half[geom].max()))
        origins_W, rotations = point_W - step * probes.directions[:, 0].T, np.tile(np.eye(3), (_PROBES, 1, 1))
        seen = np.arange(len(self.visible)) == geom
        ranges, _ = self.scan(poses, probes, origins_W, rotations, near=2 * step, far=math.inf, seen=seen)
        share = 1.0 if self._height_fields[geom] else _ENCLOSED_SHARE
        return bool(np.any(ranges == -math.inf) or np.mean(ranges < math.inf) >= share)

    def scan(
        self,
        poses: Poses,
        pattern: ScanPattern,
        origins_W: ArrayLike,
        rotations_WS: ArrayLike,
        *,
        near: float,
        far: float,
        seen: Array,
        carried: Array | None = None,
        carried_from: tuple[Array, Array] | None = None,
        intensity: bool = True,
    ) -> tuple[Array, Array | None]:
        """Return float32 (rows, columns) ranges in metres, and if asked for, intensities in 0..255: 0 for no return.

        The (n, 3) origins and (n, 3, 3) rotations are one pose for all columns, or one for each. The seen geoms in the
        mask `carried` travel with the sensor, so all columns see them from where it is at the moment of `poses`: the
        origin and rotation `carried_from`, by default the last column's.
        """
        origins, rotations = np.ascontiguousarray(origins_W, float), np.ascontiguousarray(rotations_WS, float)
        count, columns = len(origins), pattern.directions.shape[2]
        if count not in (1, columns) or origins.shape != (count, 3) or rotations.shape != (count, 3, 3):
            raise ValueError(f"a scan needs 1 or {columns} poses, not shapes {origins.shape} and {rotations.shape}")
        passes = [(seen, origins, rotations)]
        if carried is not None and count > 1 and np.any(seen & carried):
            origin, rotation = (np.array([each], float) for each in carried_from or (origins[-1], rotations[-1]))
            passes = [(seen & ~carried, origins, rotations), (seen & carried, origin, rotation)]
        beside = lidar.INTENSITY if intensity else lidar.NOTHING
        return lidar.scan(self._geoms, self._forest, self._looks, poses, pattern, passes, (near, far), beside)

    def identify_scan(
        self, poses: Poses, pattern: ScanPattern, origin_W: ArrayLike, rotation_WS: ArrayLike, *, seen: Array
    ) -> tuple[Array, Array]:
        """Return the ranges of `scan` from one pose with no limits, and each ray's int32 geom: -1 for no return."""
        passes = [(seen, np.array([origin_W], float), np.array([rotation_WS], float))]
        ranges, geoms = lidar.scan(
            self._geoms, self._forest, self._looks, poses, pattern, passes, (0, math.inf), lidar.GEOMS
        )
        assert geoms is not None
        return ranges, np.where(np.isfinite(ranges), geoms, -1)

    def render(
        self,
        poses: Poses,
        lens: Lens,
        origin_W: ArrayLike,
        rotation_WC: ArrayLike,
        *,
        near: float,
        far: float,
        seen: Array,
        colour: bool,
        depth: bool,
        good: bool = False,
    ) -> tuple[Array | None, Array | None]:
        """Return a uint8 (height, width, 3) RGB image and a float32 (height, width) depth, each None if not asked for.

        Depth, `near` and `far` are metres along the optical axis. In the colour image, surfaces nearer than `near` are
        clipped away, and the background is the skybox or a plain sky. A `good` one has shadows and smoothed edges.
        """
        origin_W, rotation_WC = np.array(origin_W, float).reshape(3), np.array(rotation_WC, float).reshape(3, 3)
        stage, rgb = self._stage(poses, seen, origin_W), None
        if colour:
            lights = place_lights(self._lights, poses, origin_W, rotation_WC[:, 2])
            rgb = camera.colour_image(stage, self._looks, lights, lens, rotation_WC, near, far, good)
        return rgb, camera.depth_image(stage, lens, rotation_WC, near, far, with_geoms=False)[0] if depth else None

    def identify(
        self,
        poses: Poses,
        lens: Lens,
        origin_W: ArrayLike,
        rotation_WC: ArrayLike,
        *,
        near: float,
        far: float,
        seen: Array,
    ) -> tuple[Array, Array]:
        """Return the depth image of `render`, and each pixel's int32 geom: -1 where the depth is not finite."""
        stage = self._stage(poses, seen, np.array(origin_W, float).reshape(3))
        return camera.depth_image(stage, lens, np.array(rotation_WC, float).reshape(3, 3), near, far, with_geoms=True)

    def _stage(self, poses: Poses, seen: Array, origin_W: Array) -> Stage:
        return Stage(self._geoms, self._forest, find_targets(self._geoms, poses, seen, origin_W, math.inf))
