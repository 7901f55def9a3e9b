"""Joins a world and its robots into one model, and carries state from one such model to the next."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby

import mujoco
import numpy as np

from sim_bridge.engine.instance import Instance
from sim_bridge.model.contacts import PLAIN, collision_masks, mix_as_gazebo
from sim_bridge.model.lights import colour_as_gazebo
from sim_bridge.model.names import scoped
from sim_bridge.model.world import World
from sim_bridge.plugin.scene import Scene

_CROWD = 50


def compose(world: World, instances: Sequence[Instance]) -> mujoco.MjSpec:
    """Every root link is at the origin, so that the model does not depend on where robots start.

    MuJoCo goes through all of a spec for each that is attached to it, so a world's many models come in crowds.
    """
    spec = world.spec.copy()
    masks = collision_masks()
    for index, group in enumerate(_groups(instances)):
        holder = spec if len(group) == 1 else mujoco.MjSpec()
        for instance in group:
            child = _fitted(instance, (PLAIN, PLAIN) if instance.description.is_rigid else next(masks), world)
            with _naming(instance):
                holder.attach(child, prefix=scoped(instance.name, ""), frame=holder.worldbody.add_frame())
                for servo in instance.servos.values():
                    servo.add_actuators(holder)
        if holder is not spec:
            holder.default.name = f"(crowd {index})"
            with _naming(*group):
                spec.attach(holder, prefix="", frame=spec.worldbody.add_frame())
    return spec


def _groups(instances: Sequence[Instance]) -> Iterator[Sequence[Instance]]:
    """In their order: full crowds of those that have no servo and no device, and each other by itself."""
    for is_plain, found in groupby(instances, lambda each: not (each.servos or each.devices)):
        run = list(found)
        crowded = len(run) - len(run) % _CROWD if is_plain else 0
        yield from (run[start : start + _CROWD] for start in range(0, crowded, _CROWD))
        yield from ([each] for each in run[crowded:])


def _fitted(instance: Instance, mask: tuple[int, int], world: World) -> mujoco.MjSpec:
    """A copy of its spec, whose geoms collide and look as that world's do."""
    child = instance.blueprint.spec.copy()
    for geom in child.geoms:
        if geom.contype == PLAIN and geom.parent.name not in instance.blueprint.self_colliding:
            geom.contype, geom.conaffinity = mask
        if world.description:
            mix_as_gazebo(geom)
            colour_as_gazebo(geom)
    return child


@contextmanager
def _naming(*suspects: Instance) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        instance = next((each for each in suspects if f"'{scoped(each.name, '')}" in str(error)), suspects[0])
        raise instance.description.place.error(
            f"a name of '{instance.name}' is already in the world: {error}. Give the robot another name."
        ) from None


def carry_over(world: World, old: Scene, new: Scene, kept: Sequence[Instance]) -> None:
    """Copies the state of the world and of the robots that are in both scenes."""
    for name, size in world.facts.state_sizes.items():
        getattr(new.data, name).flat[:size] = getattr(old.data, name).flat[:size]
    new.data.time = old.data.time
    before, after = (_rows(world, scene.model, kept) for scene in (old, new))
    for name in before:
        getattr(new.data, name)[after[name]] = getattr(old.data, name)[before[name]]


def _rows(world: World, model: mujoco.MjModel, kept: Sequence[Instance]) -> dict[str, np.ndarray]:
    """For each array of state, a mask of the rows that belong to the world or to those robots."""
    roots = [model.body(scoped(each.name, root)).id for each in kept for root in each.blueprint.roots]
    bodies = np.isin(model.body_rootid, roots) | (np.arange(model.nbody) < world.facts.bodies)
    dofs, mocaps = bodies[model.dof_bodyid], bodies[model.body_mocapid >= 0]
    return {
        "qpos": np.repeat(bodies[model.jnt_bodyid], np.diff([*model.jnt_qposadr, model.nq])),
        **dict.fromkeys(("qvel", "qacc", "qacc_warmstart", "qfrc_applied"), dofs),
        **dict.fromkeys(("mocap_pos", "mocap_quat"), mocaps),
        "xfrc_applied": bodies,
    }
