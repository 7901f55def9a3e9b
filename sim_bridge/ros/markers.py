"""The world's shapes as RViz markers: the scenery latched, and the loose things as they move."""

import mujoco
import numpy as np
from geometry_msgs.msg import Point
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from sim_bridge.common.frames import Array, Pose, seven
from sim_bridge.engine.core import Engine
from sim_bridge.engine.instance import is_object
from sim_bridge.model.shapes import HIDDEN_GROUP
from sim_bridge.render.raycast.meshes import read_height_field, read_mesh
from sim_bridge.ros import convert
from sim_bridge.ros.endpoints import Endpoints
from sim_bridge.ros.stencil import Stencil

_RATE_HZ = 20.0
_MOST_TRIANGLES = 50_000
"""In one message. Further meshes show as their bounding boxes."""
_ENDLESS_PLANE_M = 50.0
_PLANE_THICKNESS_M = 1e-4
_GEOM = mujoco.mjtGeom


class WorldMarkers:
    """Robots are left to RViz's RobotModel display. Nothing is built without a subscriber."""

    def __init__(self, engine: Engine, endpoints: Endpoints) -> None:
        self._engine = engine
        self._scenery = endpoints.publisher("~/scenery", MarkerArray, latched=True)
        self._objects = endpoints.publisher("~/objects", MarkerArray, depth=1)
        self._has_scenery = False
        self._most_objects = 0
        self._scene_id = 0
        endpoints.every(self._objects, _RATE_HZ, self._publish_objects)

    def publish_scenery(self) -> None:
        if not self._has_scenery and self._scenery.get_subscription_count():
            geoms = self._geoms(moving=False)
            self._scenery.publish(MarkerArray(markers=self._markers(geoms, self._poses(geoms))))
            self._has_scenery = True

    def _publish_objects(self, time_ns: int) -> None:
        if self._scene_id != self._engine.scene.serial:
            self._scene_id, self._moving = self._engine.scene.serial, self._geoms(moving=True)
            # RViz keeps a marker until it is told to delete it.
            self._most_objects = max(self._most_objects, len(self._moving))
            gone = [Marker(id=index, action=Marker.DELETE) for index in range(len(self._moving), self._most_objects)]
            self._stencil = Stencil(
                7 * len(self._moving), lambda _, poses: MarkerArray(markers=self._markers(self._moving, poses) + gone)
            )
        self._objects.publish(self._stencil.fill(time_ns, self._poses(self._moving)))

    def _geoms(self, *, moving: bool) -> np.ndarray:
        model = self._engine.scene.model
        roots = model.body_rootid[model.geom_bodyid]
        robots = [
            root for each in self._engine.instances.values() if not is_object(each.description) for root in each.roots
        ]
        is_moving = (model.body_weldid[model.geom_bodyid] != 0) | (model.body_mocapid[roots] >= 0)
        return np.flatnonzero((model.geom_group < HIDDEN_GROUP) & ~np.isin(roots, robots) & (is_moving == moving))

    def _poses(self, geoms: np.ndarray) -> Array:
        data = self._engine.scene.data
        return np.ravel([seven(Pose(data.geom_xpos[geom], data.geom_xmat[geom].reshape(3, 3))) for geom in geoms])

    def _markers(self, geoms: np.ndarray, poses: Array) -> list[Marker]:
        model, markers, triangles = self._engine.scene.model, [], 0
        for index, (geom, pose) in enumerate(zip(geoms, poses.reshape(-1, 7), strict=True)):
            marker = Marker(header=convert.header(0, "world"), id=index, pose=convert.pose(pose), frame_locked=True)
            marker.type, size = _primitive(model, geom)
            marker.scale, marker.color = convert.vector(size), _colour(model, geom)
            corners = _triangle_corners(model, geom)
            if corners is not None and (triangles := triangles + len(corners) // 3) <= _MOST_TRIANGLES:
                marker.type, marker.scale = Marker.TRIANGLE_LIST, convert.vector((1, 1, 1))
                marker.points = [convert.vector(corner, Point) for corner in corners.tolist()]
            markers.append(marker)
        return markers


def _primitive(model: mujoco.MjModel, geom: int) -> tuple[int, Array]:
    """A capsule shows as a cylinder of its whole length."""
    kind = model.geom_type[geom]
    if kind == _GEOM.mjGEOM_PLANE:
        return Marker.CUBE, np.array(
            [*(2 * half or _ENDLESS_PLANE_M for half in model.geom_size[geom, :2]), _PLANE_THICKNESS_M]
        )
    shapes = {
        **dict.fromkeys((int(_GEOM.mjGEOM_SPHERE), int(_GEOM.mjGEOM_ELLIPSOID)), Marker.SPHERE),
        **dict.fromkeys((int(_GEOM.mjGEOM_CYLINDER), int(_GEOM.mjGEOM_CAPSULE)), Marker.CYLINDER),
    }
    return shapes.get(int(kind), Marker.CUBE), 2 * model.geom_aabb[geom, 3:]


def _triangle_corners(model: mujoco.MjModel, geom: int) -> Array | None:
    if _GEOM(model.geom_type[geom]) not in (_GEOM.mjGEOM_MESH, _GEOM.mjGEOM_HFIELD):
        return None
    read = read_mesh if model.geom_type[geom] == _GEOM.mjGEOM_MESH else read_height_field
    mesh = read(model, model.geom_dataid[geom])
    return mesh.vertices[mesh.faces.ravel()]


def _colour(model: mujoco.MjModel, geom: int) -> ColorRGBA:
    """A texture shows as its mean."""
    rgba, material = model.geom_rgba[geom].astype(float), model.geom_matid[geom]
    if material >= 0:
        if np.array_equal(rgba, (0.5, 0.5, 0.5, 1)):  # MuJoCo's default, which gives way to a material
            rgba = model.mat_rgba[material].astype(float)
        if (texture := model.mat_texid[material, mujoco.mjtTextureRole.mjTEXROLE_RGB]) >= 0:
            texels = model.tex(texture).data
            rgba[:3] *= texels.reshape(-1, texels.shape[-1]).mean(axis=0)[:3] / 255
    return ColorRGBA(**dict(zip("rgba", rgba.tolist(), strict=True)))
