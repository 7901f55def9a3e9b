"""Finds by name what can be located from outside."""

from sim_bridge.common.errors import UnknownEntityError, suggest
from sim_bridge.common.frames import Pose
from sim_bridge.engine.core import Engine
from sim_bridge.engine.entity import Entity
from sim_bridge.engine.instance import is_placeable
from sim_bridge.model.names import body_name


def list_entities(engine: Engine) -> dict[str, Entity]:
    """Robots, loose objects, an MJCF world's movable bodies and another world's static models.

    A robot hides a body of the world that has its name.
    """
    engine.refresh()
    scene, world = engine.scene, engine.world
    scenery = {body_name(each.name) for each in world.description.scenery} if world.description else set()
    own = range(1, world.facts.bodies)
    bodies = (body for body in own if is_placeable(scene.model, body) or scene.model.body(body).name in scenery)
    entities = [*(Entity.of_body(scene, each) for each in bodies), *map(Entity.of_instance, engine.instances.values())]
    return {each.name: each for each in entities}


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
    links = {each.frame(link): (each, link) for each in engine.instances.values() for link in each.description.links}
    entities = list_entities(engine)
    if frame in entities:
        return entities[frame].pose
    if frame not in links:
        raise UnknownEntityError(f"There is no frame '{frame}'. {suggest(frame, ['world', *links, *entities])}")
    instance, link = links[frame]
    return Pose.of_body(engine.scene.data, instance.body_id(link))
