"""A `<world>`: its models, its lights and its surroundings."""

from lxml import etree

from sim_bridge.common.frames import Pose
from sim_bridge.common.notes import Notes
from sim_bridge.common.packages import Packages
from sim_bridge.common.validation import Positive, Settings, Vector
from sim_bridge.description.links import as_rgba
from sim_bridge.description.robot import Description
from sim_bridge.description.world import StaticModel, WorldDescription
from sim_bridge.formats.device_tags import Catalog
from sim_bridge.formats.draft import by_name, complete
from sim_bridge.formats.elements import Element
from sim_bridge.formats.sdf import state
from sim_bridge.formats.sdf.frames import Scope
from sim_bridge.formats.sdf.includes import name_apart
from sim_bridge.formats.sdf.lights import read_lights
from sim_bridge.formats.sdf.links import LinkReader
from sim_bridge.formats.sdf.model import draft_of
from sim_bridge.formats.sdf.parts import gather
from sim_bridge.formats.sdf.population import populate
from sim_bridge.formats.sdf.posters import bound_posters
from sim_bridge.formats.sdf.surroundings import read_surroundings
from sim_bridge.formats.sdf.values import IDENTITY, Colour, flag, write_pose
from sim_bridge.formats.sdf.versions import NEWEST_NAME
from sim_bridge.formats.sdf.world_joints import move_into_models
from sim_bridge.formats.source import Request


class _Scene(Settings):
    gravity: Vector = (0, 0, -9.8)
    ambient: Colour = (0.4, 0.4, 0.4)
    background: Colour = (0.7, 0.7, 0.7)


class _Physics(Settings):
    max_step_size: Positive = 0.001


def read_world(
    world: Element, packages: Packages, request: Request, notes: Notes, catalog: Catalog, *, may_be_classic: bool
) -> WorldDescription:
    """From a `<world>` whose includes are written out. It is left without its moving models."""
    populate(world)
    state.insert_and_delete(world)
    if may_be_classic:
        name_apart(world.all("model"), notes)
    scope = Scope(world)
    scope.check_frames()
    X_WM = {each.get("name"): scope.frame(each.get("name"), each) for each in world.all("model")}
    state.apply_poses(scope, X_WM, notes)
    lights = read_lights(world.all("light"), scope, IDENTITY)
    scene = world.first("scene")
    move_into_models(scope, X_WM, notes)

    scenery, models = _read_models(world, X_WM, LinkReader(packages, notes), request, catalog)
    if may_be_classic:
        scenery = [bound_posters(each, notes) for each in scenery]

    looks = {key: f"scene/{key}" for key in ("ambient", "background")}
    around = world.pick(_Scene, gravity="gravity", **looks)
    return WorldDescription(
        name=world.get("name") or "default",
        place=world.place,
        scenery=tuple(scenery),
        models=tuple(models),
        gravity=around.gravity,
        timestep=_timestep(world),
        surroundings=read_surroundings(world, X_WM, notes),
        lights=lights,
        has_shadows=scene is None or flag(scene, "shadows", default=True),
        ambient=as_rgba(around.ambient)[:3],
        background=as_rgba(around.background)[:3],
    )


def _read_models(
    world: Element, X_WM: dict[str, Pose], reader: LinkReader, request: Request, catalog: Catalog
) -> tuple[list[StaticModel], list[tuple[Description, Notes]]]:
    """Those that neither move nor have a device, and the others."""
    scenery: list[StaticModel] = []
    models: list[tuple[Description, Notes]] = []
    for model in world.all("model"):
        name, scope = model.get("name"), Scope(model)
        parts = gather(scope, reader)
        if parts.links and not parts.is_scenery:
            _stand_alone(model, X_WM[name])
            found = Notes()
            robot = complete(draft_of(scope, parts, reader.packages), request, found, catalog)
            own = _without_omissions(found, reader.notes)
            if robot.devices or robot.control or not robot.is_static:
                models.append((robot, own))
                continue
        for plugin in () if parts.links else parts.plugins:
            text = f"model '{name}' has no link, so its plugin is not simulated."
            reader.notes.add("not_simulated", plugin.place, text)
        links = tuple((link, parts.X_ML[link.name]) for link in by_name(parts.links, "link").values())
        scenery.append(StaticModel(name, model.place, X_WM[name], links))
    return scenery, models


def _without_omissions(found: Notes, of_world: Notes) -> Notes:
    """Hands those to the world, which lists each kind once, however many models have it."""
    rest = Notes()
    for note in found.all():
        (of_world if note.kind == "not_simulated" else rest).add(note.kind, note.place, note.text)
    return rest


def _stand_alone(model: Element, X_WM: Pose) -> None:
    """Makes it a document of its own, which refers to nothing in the world."""
    model.node.attrib.pop("placement_frame", None)
    write_pose(model, X_WM)
    model.node.tail = None
    etree.Element("sdf", version=NEWEST_NAME).append(model.node)


def _timestep(world: Element) -> float:
    """That of the profile that is marked as the default, or else of the first."""
    profiles = sorted(world.all("physics"), key=lambda each: not flag(each, "default"))
    return (profiles[0].leaves(_Physics) if profiles else _Physics()).max_step_size
