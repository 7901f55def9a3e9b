"""Something that has a name and a pose: a robot, a loose object, a body of the world, or a model of its scenery."""

import itertools
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from sim_bridge.common.frames import Array, Pose
from sim_bridge.engine.instance import Instance, is_object, is_placeable
from sim_bridge.model.scenery import owners
from sim_bridge.plugin.scene import Scene

_CORNERS = np.array(list(itertools.product((-1, 1), repeat=3)))


@dataclass(frozen=True)
class Entity:
    """Trees of bodies, in one scene. Its own frame E rides on `body`, B."""

    name: str
    kind: Literal["robot", "dynamic", "static"]
    scene: Scene
    roots: tuple[int, ...]
    body: int
    X_BE: Pose = field(default_factory=Pose)

    @classmethod
    def of_instance(cls, instance: Instance) -> "Entity":
        kind: Literal["dynamic", "static"] = "static" if instance.blueprint.fixed else "dynamic"
        return cls(
            instance.name,
            kind if is_object(instance.description) else "robot",
            instance.scene,
            tuple(instance.roots),
            instance.frame_body,
            instance.X_BM,
        )

    @classmethod
    def of_body(cls, scene: Scene, body: int) -> "Entity":
        model = scene.model
        root = int(model.body_rootid[body])
        is_still = model.body_mocapid[root] >= 0 or model.body_weldid[body] == 0
        return cls(model.body(body).name, "static" if is_still else "dynamic", scene, (root,), body)

    @property
    def is_fixed(self) -> bool:
        model = self.scene.model
        return bool(model.body_mocapid[self.roots[0]] >= 0 or not is_placeable(model, self.roots[0]))

    @property
    def pose(self) -> Pose:
        return Pose.of_body(self.scene.data, self.body) @ self.X_BE

    @property
    def twist(self) -> Array:
        """Its angular velocity, then its origin's linear one, in the world's axes."""
        return self.scene.twist(self.body, local=False, at=self.X_BE.position)

    def bounds(self, X_WF: Pose) -> Array:
        """The lowest and the highest corner of a box around its shapes, along the axes of a frame F."""
        model, data = self.scene.model, self.scene.data
        geoms = np.isin(model.body_rootid[owners(model)], self.roots)
        corners_G = model.geom_aabb[geoms, np.newaxis, :3] + _CORNERS * model.geom_aabb[geoms, np.newaxis, 3:]
        corners_W = corners_G @ data.geom_xmat[geoms].reshape(-1, 3, 3).transpose(0, 2, 1)
        corners_W += data.geom_xpos[geoms, np.newaxis]
        corners_F = X_WF.inverse().apply(corners_W.reshape(-1, 3) if geoms.any() else self.pose.position[np.newaxis])
        return np.array([corners_F.min(axis=0), corners_F.max(axis=0)])

    def is_within(self, lowest_W: Array, highest_W: Array, reach: float) -> bool:
        """Whether its bounds come within `reach` of a box along the world's axes, which may be a point."""
        low, high = self.bounds(Pose())
        return bool(np.linalg.norm(np.maximum(np.maximum(low - highest_W, lowest_W - high), 0)) <= reach)
