"""From requests to named robots, with no change to the world that they will join."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from sim_bridge.common import topics
from sim_bridge.common.errors import NameTakenError
from sim_bridge.common.notes import Notes
from sim_bridge.common.settings import RunSettings
from sim_bridge.description.robot import Description
from sim_bridge.engine.as_gazebo import as_in_gazebo, note_own_hardware
from sim_bridge.engine.bridging import note_unmatched
from sim_bridge.engine.catalog import CATALOG
from sim_bridge.engine.instance import Instance, is_object
from sim_bridge.engine.servos import Servo
from sim_bridge.formats.loading import load
from sim_bridge.formats.source import Request
from sim_bridge.model.blueprint import build_blueprint
from sim_bridge.model.world import World
from sim_bridge.plugin.mount import RobotContext


def build_instances(
    requests: Iterable[Request], present: Sequence[Instance], run: RunSettings, world: World
) -> list[Instance]:
    """Names that are given are settled before those that are not."""
    requests = [replace(each, settings=run.handed_down(each.settings)) for each in requests]
    if run.as_gazebo:
        requests = [replace(each, settings=as_in_gazebo(each.settings)) for each in requests]
    names = {topics.token(each.name): each.name for each in present}
    given = {id(each): _claim(each, each.settings.name, names) for each in requests if each.settings.name}
    namespaces = {each.namespace for each in present if not each.request.is_resident}
    asked = [each.settings.namespace for each in requests if not each.is_resident]
    namespaces |= {_cleaned(each) for each in asked if each is not None}
    taken = {topic.name: each.name for each in present for topic in each.all_topics()}

    built: list[Instance] = []
    for request in requests:
        settings = request.settings
        description, notes = request.loaded or read_request(request)
        name = given.get(id(request)) or _claim(request, description.name, names)
        if settings.namespace is not None:
            namespace = _cleaned(settings.namespace)
        else:
            namespace = topics.token(name) if "" in namespaces or is_object(description) else ""
            namespaces.add(namespace)
        with np.errstate(all="ignore"):
            blueprint = build_blueprint(description, settings, notes)
        servos = {joint: Servo(name, design, settings) for joint, design in blueprint.servos.items()}
        context = RobotContext(
            name=name,
            namespace=namespace,
            description=description,
            settings=settings,
            spec=blueprint.spec,
            servos=servos,
            notes=notes,
            seed=run.seed,
            step_ns=world.step_ns,
            renderer=settings.renderer or run.renderer,
            world=world.description.name if world.description else "default",
            is_resident=request.is_resident,
            as_gazebo=run.as_gazebo,
            surroundings=world.surroundings,
            X_WR=blueprint.X_WR,
        )
        if run.as_gazebo:
            note_own_hardware(context)
        instance = Instance(request, context, blueprint, servos)
        _yield_shared_topics(instance, taken)
        built.append(instance)
    _note_unmatched_entries(built, present, run)
    return built


def read_request(request: Request) -> tuple[Description, Notes]:
    notes = Notes()
    return load(request, notes, CATALOG), notes


def _note_unmatched_entries(built: Sequence[Instance], present: Sequence[Instance], run: RunSettings) -> None:
    """Once for each bridge file. The world's own models leave that to the robots, if any are to come."""
    told = {each.bridging.file for each in present if each.bridging.is_told}
    for instance in built:
        file = instance.bridging.file
        if file and file not in told and not (instance.context.is_resident and run.robots):
            told.add(file)
            instance.bridging.is_told = True
            note_unmatched([each.bridging for each in (*present, *built) if each.bridging.file == file], instance.notes)


def _claim(request: Request, wanted: str, names: dict[str, str]) -> str:
    """Enters a name in `names`, which are keyed by how topics spell them."""
    may_rename = not request.settings.name if request.allow_renaming is None else request.allow_renaming
    if (other := names.get(topics.token(wanted))) and not may_rename:
        clash = "is taken" if other == wanted else f"gives the same topics as '{other}'"
        raise NameTakenError(f"{request.locate(('name',))}: the name '{wanted}' {clash}. Choose another.")
    numbered = (f"{wanted}_{number}" if number else wanted for number in count())
    name = next(each for each in numbered if topics.token(each) not in names)
    names[topics.token(name)] = name
    return name


def _cleaned(namespace: str) -> str:
    return topics.join(namespace).lstrip("/")


def _yield_shared_topics(newcomer: Instance, taken: dict[str, str]) -> None:
    """A second copy of a robot leaves the JointState topics that its file declares to the first.

    `taken` has a robot's name for each topic so far, and gains the newcomer's.
    """
    for role, topic in list(newcomer.topics.items()):
        if topic.name in taken and role[-1].isdigit():
            del newcomer.topics[role]
    for topic in newcomer.all_topics():
        if topic.name in taken:
            text = f"'{newcomer.name}' shares {topic.name} with '{taken[topic.name]}'."
            newcomer.notes.add("warning", topic.place, text)
    taken |= {topic.name: newcomer.name for topic in newcomer.all_topics()}
