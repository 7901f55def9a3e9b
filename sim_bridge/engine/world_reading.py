"""From a run's settings to its world, and to requests for the models that the world itself holds."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from sim_bridge.common.files import Place
from sim_bridge.common.notes import Notes
from sim_bridge.common.settings import RobotSettings, RunSettings
from sim_bridge.description.robot import Description
from sim_bridge.description.surroundings import Fluid, Surroundings
from sim_bridge.description.world import WorldDescription
from sim_bridge.engine.catalog import CATALOG
from sim_bridge.formats.loading import load_world
from sim_bridge.formats.sdf.surroundings import geodetic_of
from sim_bridge.formats.source import Request
from sim_bridge.model.world import World


def read_world(run: RunSettings, *, allow_xacro: bool = True) -> World:
    """In whichever format its file is."""
    path, notes = run.world_file(), Notes()
    source: Path | WorldDescription | None = path
    if path:
        options = {"package_paths": run.package_paths, "xacro_args": run.xacro_args, "allow_xacro": allow_xacro}
        source = load_world(path, notes=notes, catalog=CATALOG, **options) or path  # type: ignore[arg-type]
    own = source.surroundings if isinstance(source, WorldDescription) else Surroundings()
    world = World(source, run.timestep, run.gravity, _with_settings(own, run, notes))
    if (run.water or run.wind) and world.spec.joints:
        text = "its own bodies feel neither the water nor the wind. To let one do so, spawn it as a robot."
        notes.add("not_simulated", world.place, text)
    for note in notes.all():
        world.notes.add(note.kind, note.place, note.text)
    return world


def _with_settings(own: Surroundings, run: RunSettings, notes: Notes) -> Surroundings:
    if water := run.water:
        if own.fluid:
            notes.add("warning", own.fluid.place, "the setting 'water' takes the place of this Buoyancy plugin.")
        fluid = Fluid(Place("water"), (water.density, 0.0), (water.level,), current=water.current, drags=True)
        own = replace(own, fluid=fluid)
    if run.wind:
        own = replace(own, wind=run.wind, wind_drags=True)
    return replace(own, geodetic=geodetic_of(run.spherical_coordinates)) if run.spherical_coordinates else own


def residents(world: World) -> list[Request]:
    """The world's models that move or have devices.

    One with devices has no namespace, as in Gazebo, unless another such has a link of the same name.
    """
    models = world.description.models if world.description else ()
    uses = Counter(link for description, _ in models if _speaks(description) for link in description.links)
    requests = []
    for description, notes in models:
        is_unique = _speaks(description) and all(uses[link] == 1 for link in description.links if link != "world")
        settings = RobotSettings(
            description=world.place.file,
            name=description.name,
            namespace="" if is_unique else description.name,
        )
        requests.append(_request(settings, description, notes))
    return requests


def _request(settings: RobotSettings, description: Description, notes: Notes) -> Request:
    return Request(settings, lambda _: description.place, loaded=(description, notes), is_resident=True)


def _speaks(description: Description) -> bool:
    return bool(description.devices or description.control)
