"""The world's bodies and their contacts, as viser's scene."""

import itertools
import math
from typing import NamedTuple

import mujoco
import numpy as np
import viser

from sim_bridge.common.frames import Array, Pose
from sim_bridge.description.surroundings import Surroundings
from sim_bridge.engine import framing
from sim_bridge.engine.instance import Instance
from sim_bridge.engine.pictures import configuration_of
from sim_bridge.model.names import scoped
from sim_bridge.model.shapes import HIDDEN_GROUP
from sim_bridge.plugin import Scene
from sim_bridge.render.posing import Poser
from sim_bridge.web import shapes

ROOT = "/world"
"""All hangs from this node. Nodes are named by number, so that no name from a file is taken for a path."""

_UNSEEN = 1e-5
"""A smaller change of a position or a quaternion is not sent."""
_MOST_CONTACTS = 500
_CONTACT_RGB = (0, 170, 90)
_STAR_M = 0.1
_TOUCHING_M = 1e-3
_WATER_HALF_M = 200.0
_SKY_RGB = ((140, 175, 225), (215, 228, 240))


def _light(scene: viser.SceneApi) -> None:
    """The same for every world. Shadows and reflections would be too much for a browser that has no GPU."""
    scene.configure_environment_map(None)
    scene.configure_default_lights(enabled=False, cast_shadow=False)
    scene.add_light_ambient("/ambient", intensity=shapes.AMBIENT)
    scene.add_light_directional("/sun", intensity=shapes.SUN, position=shapes.TOWARD_SUN)
    scene.set_background_image(np.linspace(*_SKY_RGB, 64).astype(np.uint8)[:, np.newaxis], "png")


class _Piece(NamedTuple):
    """Geoms that move as one."""

    owner: Instance | None
    body: str
    geoms: int


class Stage:
    """It reads only the state's positions, and works out all else in an MjData of its own."""

    def __init__(self, server: viser.ViserServer, surroundings: Surroundings) -> None:
        self._server = server
        self._numbers = itertools.count()
        self._nodes: dict[_Piece, viser.GlbHandle] = {}
        self._root = server.scene.add_frame(ROOT, show_axes=False)
        self._followed: tuple[Instance, Array] | None = None
        self._stars = server.scene.add_line_segments(
            f"{ROOT}/contacts", np.zeros((0, 2, 3)), _CONTACT_RGB, thickness=5, thickness_units="screen"
        )
        self.contacts = 0
        _light(server.scene)
        for _, level, _ in surroundings.fluid.liquid_layers()[-1:] if surroundings.fluid else ():
            corners = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]) * _WATER_HALF_M + (0, 0, level)
            options = {"color": (30, 110, 170), "opacity": 0.35, "side": "double"}
            server.scene.add_mesh_simple(f"{ROOT}/water", corners, np.array([[0, 1, 2], [0, 2, 3]]), **options)  # type: ignore[arg-type]
            server.scene.add_grid(f"{ROOT}/ripples", infinite_grid=True, fade_distance=30, position=(0, 0, level))

    def build(self, scene: Scene, instances: tuple[Instance, ...]) -> None:
        """Sends the shapes that the browser does not have yet."""
        model = scene.model
        self._scene, self._poser = scene, Poser(model)
        self._roots = {each: [model.body(scoped(each.name, x)).id for x in each.blueprint.roots] for each in instances}
        owners = {root: instance for instance, roots in self._roots.items() for root in roots}
        carriers = np.zeros(model.nbody, int)
        for body in range(1, model.nbody):
            moves = model.body_jntnum[body] or model.body_mocapid[body] >= 0
            carriers[body] = body if moves else carriers[model.body_parentid[body]]
        groups: dict[int, list[int]] = {}
        for geom in np.flatnonzero(model.geom_group < HIDDEN_GROUP).tolist():
            if shapes.colour_of(model, geom)[3] > 0:
                groups.setdefault(int(carriers[model.geom_bodyid[geom]]), []).append(geom)
        pieces = {
            _Piece(owners.get(model.body_rootid[body]), model.body(body).name or f"#{body}", len(geoms)): body
            for body, geoms in groups.items()
        }
        for gone in self._nodes.keys() - pieces.keys():
            self._nodes.pop(gone).remove()
        with self._poser.posed(configuration_of(scene)) as data:
            for piece, body in pieces.items():
                if piece not in self._nodes:
                    self._nodes[piece] = self._add(data, body, groups[body])
        self._handles = [self._nodes[piece] for piece in pieces]
        self._bodies = list(pieces.values())
        self._sent = np.full((len(pieces), 7), math.inf)
        self._are_contacts_stale = True

    def _add(self, data: mujoco.MjData, body: int, geoms: list[int]) -> viser.GlbHandle:
        X_BW = Pose.of_body(data, body).inverse()
        placed = [(geom, X_BW @ Pose(data.geom_xpos[geom], data.geom_xmat[geom].reshape(3, 3))) for geom in geoms]
        return self._server.scene.add_glb(
            f"{ROOT}/{next(self._numbers)}",
            shapes.to_glb(self._scene.model, placed, is_still=body == 0),
            position=data.xpos[body].copy(),
            wxyz=data.xquat[body].copy(),
        )

    def update(self, *, followed: Instance | None, has_contacts: bool) -> None:
        configuration = configuration_of(self._scene)
        with self._poser.posed(configuration) as data, self._server.atomic():
            poses = np.hstack([data.xpos[self._bodies], data.xquat[self._bodies]])
            changes = np.abs(poses - self._sent) > _UNSEEN
            for index in np.flatnonzero(changes[:, :3].any(axis=1)):
                self._handles[index].position = self._sent[index, :3] = poses[index, :3]
            for index in np.flatnonzero(changes[:, 3:].any(axis=1)):
                self._handles[index].wxyz = self._sent[index, 3:] = poses[index, 3:]
            self._follow(data, followed)
            if not has_contacts:
                self._draw_contacts(np.zeros((0, 3)), np.zeros((0, 3, 3)))
                self._are_contacts_stale = True
            elif changes.any() or self._are_contacts_stale:
                self._draw_contacts(*self._find_contacts(data))
                self._are_contacts_stale = False

    def aim(self, cameras: list[viser.CameraHandle], instances: list[Instance]) -> None:
        """Points them at these robots, or with none at the world."""
        roots = [root for each in instances for root in self._roots.get(each, ())]
        with self._poser.posed(configuration_of(self._scene)) as data:
            eye, target = framing.frame(self._scene.model, data, roots, margin=2.4)
        for camera in cameras:
            with camera.client.atomic():
                camera.fov = framing.FIELD_OF_VIEW_RAD
                camera.near = 0.05
                camera.position = eye + self._root.position
                camera.look_at = target + self._root.position

    def pose_of_site(self, name: str, configuration: Array) -> Pose:
        with self._poser.posed(configuration) as data:
            return Pose(data.site(name).xpos.copy(), data.site(name).xmat.reshape(3, 3).copy())

    def _follow(self, data: mujoco.MjData, instance: Instance | None) -> None:
        """The world moves, and the cameras stay with their people: they can still orbit, and nothing jitters."""
        if instance not in self._roots or instance is None:
            self._followed = None
            return
        position = data.xpos[self._roots[instance][0]]
        if not self._followed or self._followed[0] is not instance:
            self._followed = instance, self._root.position + position
        self._root.position = self._followed[1] - position

    def _find_contacts(self, data: mujoco.MjData) -> tuple[Array, Array]:
        mujoco.mj_collision(self._scene.model, data)
        touching = data.contact.dist < _TOUCHING_M
        return data.contact.pos[touching], data.contact.frame[touching].reshape(-1, 3, 3)

    def _draw_contacts(self, points: Array, axes: Array) -> None:
        """Each is a star along its normal and its tangents, since the point itself is hidden between two shapes."""
        if len(points) or self.contacts:
            self.contacts = len(points)
            centres, reach = points[:_MOST_CONTACTS, np.newaxis], _STAR_M * axes[:_MOST_CONTACTS]
            self._stars.points = np.stack([centres - reach, centres + reach], axis=2).reshape(-1, 2, 3).astype("f4")
