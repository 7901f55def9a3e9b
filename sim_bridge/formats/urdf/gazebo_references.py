"""What `<gazebo reference>` tags add to links and joints: surfaces, looks, flags and springs."""

from dataclasses import replace

from sim_bridge.common.errors import suggest
from sim_bridge.common.frames import Array
from sim_bridge.common.notes import Notes
from sim_bridge.common.packages import Packages
from sim_bridge.common.validation import NonNegative, Number, Settings
from sim_bridge.description.joints import Joint
from sim_bridge.description.links import Link
from sim_bridge.formats.elements import Element
from sim_bridge.formats.sdf.materials import MaterialReader
from sim_bridge.formats.sdf.scripts import stock_colour
from sim_bridge.formats.sdf.surfaces import PATHS, SurfaceValues, expressed_in

_SURFACE = {key: f"collision/{path}" for key, path in PATHS.items()}
_SURFACE |= {"mu": f"mu1 mu {_SURFACE['mu']}", "mu2": f"mu2 {_SURFACE['mu2']}", "fdir1": f"fdir1 {_SURFACE['fdir1']}"}


class _Spring(Settings):
    stiffness: NonNegative = 0
    reference: Number = 0


def apply_references(
    robot: Element, links: dict[str, Link], joints: dict[str, Joint], packages: Packages, notes: Notes
) -> None:
    """Gives links their surfaces and fallback looks, and joints their springs."""
    materials = MaterialReader(packages, notes)
    for element in robot.all("gazebo"):
        name = element.get("reference")
        if name in links:
            links[name] = _with_looks(_with_surface(links[name], element, links), element, materials, notes)
        if name in joints and element.first("springStiffness", "spring_stiffness"):
            spring = element.pick(
                _Spring,
                stiffness="springStiffness spring_stiffness",
                reference="springReference spring_reference",
            )
            joints[name] = replace(joints[name], spring=(spring.stiffness, spring.reference))
        if name and name not in links and name not in joints:
            text = f"<gazebo> refers to '{name}', which is no link or joint, and is ignored."
            notes.add("not_simulated" if element.first("sensor") else "warning", element.place, text)


def _with_surface(link: Link, element: Element, links: dict[str, Link]) -> Link:
    def direction(vector: Array) -> tuple[Array, str]:
        tag = element.first(*_SURFACE["fdir1"].split()) or element
        frame = expressed_in(tag) or link.name
        if frame not in links:
            raise tag.place.error(f"<fdir1> is expressed in '{frame}', which is not a link. {suggest(frame, links)}")
        return vector, frame

    values = element.pick(SurfaceValues, **_SURFACE)
    surface, given = values.surface(direction), values.model_fields_set
    if given & {"mu", "mu2"} or surface.grip:
        link = replace(link, friction=surface.friction, grip=surface.grip or link.grip)
    fields = {"restitution_coefficient": "restitution", "collide_bitmask": "bitmask"}
    changes = {ours: getattr(surface, ours) for theirs, ours in fields.items() if theirs in given}
    collisions = (replace(each, surface=replace(each.surface, **changes)) for each in link.collisions)
    return replace(link, collisions=tuple(collisions)) if changes else link


def _with_looks(link: Link, element: Element, materials: MaterialReader, notes: Notes) -> Link:
    """The URDF's own colours and textures, and a mesh's, come first."""
    visual, named = element.first("visual"), element.first("material")
    if not (visual or named):
        return link
    theirs = materials.read(visual or element)
    name = (named.text or named.get("value")) if named else ""
    if named and name and not stock_colour(name):
        notes.add("warning", named.place, f"the material '{name}' is not one of Gazebo's stock ones, and is ignored.")
    rgba = theirs.rgba or stock_colour(name)
    visuals = []
    for shape in link.visuals:
        own = shape.material
        merged = replace(own, rgba=own.rgba or rgba, texture=own.texture or theirs.texture)
        merged = replace(merged, opacity=min(own.opacity, theirs.opacity), emission=max(own.emission, theirs.emission))
        visuals.append(replace(shape, material=merged))
    return replace(link, visuals=tuple(visuals))
