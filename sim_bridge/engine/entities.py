"""What can be listed, located and moved from outside: robots, loose objects, and the world's own movable bodies."""

import itertools
from dataclasses import dataclass
from typing import Literal

import numpy as np

from sim_bridge.common.errors import UnknownEntityError, suggest
from sim_bridge.common.frames import Array, Pose
from sim_bridge.engine.core import Engine
from sim_bridge.engine.instance import is_object, is_placeable
from sim_bridge.plugin.scene import Scene

_CORNERS = np.array(list(itertools.product((-1, 1), repeat=3)))


@dataclass(frozen=True)
class Entity:
    """A tree of bodies, as it is now."""

    name: str
    kind: Literal["robot", "dynamic", "static"]
    scene: Scene
    root: int

    @property
    def pose(self) -> Pose:
        return Pose.of_body(self.scene.data, self.root)

    def bounds(self, X_WF: Pose) -> Array:
        """The lowest and the highest corner of a box around its shapes, along the axes of a frame F."""
        model, data = self.scene.model, self.scene.data
        geoms = model.body_rootid[model.geom_bodyid] == self.root
        corners_G = model.geom_aabb[geoms, np.newaxis, :3] + _CORNERS * model.geom_aabb[geoms, np.newaxis, 3:]
        corners_W = corners_G @ data.geom_xmat[geoms].reshape(-1, 3, 3).transpose(0, 2, 1)
        corners_W += data.geom_xpos[geoms, np.newaxis]
        corners_F = X_WF.inverse().apply(corners_W.reshape(-1, 3) if geoms.any() else self.pose.position[np.newaxis])
        return np.array([corners_F.min(axis=0), corners_F.max(axis=0)])

    def is_within(self, lowest_W: Array, highest_W: Array, reach: float) -> bool:
        """Whether its bounds come within `reach` of a box along the world's axes, which may be a point."""
        low, high = self.bounds(Pose())
        return bool(np.linalg.norm(np.maximum(np.maximum(low - highest_W, lowest_W - high), 0)) <= reach)


def list_entities(engine: Engine) -> dict[str, Entity]:
    """A robot hides a body of the world that has its name."""
    engine.refresh()
    scene, model = engine.scene, engine.scene.model
    roots = {model.body(body).name: body for body in range(1, engine.world.facts.bodies) if is_placeable(model, body)}
    roots |= {name: instance.root for name, instance in engine.instances.items()}
    robots = {name for name, instance in engine.instances.items() if not is_object(instance.description)}
    return {
        name: Entity(
            name, "robot" if name in robots else "static" if model.body_mocapid[root] >= 0 else "dynamic", scene, root
        )
        for name, root in roots.items()
    }


def find_entity(engine: Engine, name: str) -> Entity:
    """Raises UnknownEntityError."""
    entities = list_entities(engine)
    if name not in entities:
        raise UnknownEntityError(f"There is no entity '{name}'. {suggest(name, entities)}")
    return entities[name]


def frame_pose(engine: Engine, frame: str) -> Pose:
    """X_WF for `world` or no name, an entity's name, or a link's TF frame."""
    if frame in ("", "world"):
        return Pose()
    bodies = {
        each.frame(link): each.body_id(link) for each in engine.instances.values() for link in each.description.links
    }
    bodies |= {name: entity.root for name, entity in list_entities(engine).items()}
    if frame not in bodies:
        raise UnknownEntityError(f"There is no frame '{frame}'. {suggest(frame, ['world', *bodies])}")
    return Pose.of_body(engine.scene.data, bodies[frame])
