"""The world's static models that are robots now, and were scenery or left out when an older snapshot was saved."""

from dataclasses import replace

from sim_bridge.description.world import StaticModel
from sim_bridge.engine.core import Engine
from sim_bridge.engine.instance import Instance
from sim_bridge.engine.snapshot_file import Header
from sim_bridge.model.fingerprint import fingerprint
from sim_bridge.model.skeleton import zero_poses


def latecomers(engine: Engine, header: Header) -> tuple[list[Instance], str]:
    """Those that stay though the snapshot lacks them, and the world's fingerprint with them as scenery."""
    world, saved = engine.world, {each.name for each in header.robots}
    residents = (each for each in engine.instances.values() if each.request.is_resident and each.name not in saved)
    lacking = [each for each in residents if each.description.is_static]
    if header.has_every_device or not (lacking and world.description):
        return [], world.facts.fingerprint
    if header.world == world.facts.fingerprint:  # one with a collision shape was then a robot, and has been deleted
        return [
            each for each in lacking if not any(x.collisions for x in each.description.links.values())
        ], header.world
    scenery = (*world.description.scenery, *map(_as_scenery, lacking))
    return lacking, fingerprint(replace(world.description, scenery=scenery))[0]


def _as_scenery(instance: Instance) -> StaticModel:
    description = instance.description
    links = tuple((description.links[name], X_RL) for name, X_RL in zero_poses(description).items())
    return StaticModel(instance.name, description.place, instance.blueprint.X_WR, links)
