"""SDFormat's `<link>`."""

from sim_bridge.common.errors import MissingAssetError, SimBridgeError
from sim_bridge.common.frames import Array, Pose
from sim_bridge.common.notes import Notes
from sim_bridge.common.packages import Packages
from sim_bridge.common.validation import Settings
from sim_bridge.description.links import Link, Material, Shape, Surface
from sim_bridge.formats.elements import Element
from sim_bridge.formats.gazebo.labels import label_among
from sim_bridge.formats.sdf.frames import Scope
from sim_bridge.formats.sdf.inertia import read_added_mass, read_inertial
from sim_bridge.formats.sdf.lights import read_lights
from sim_bridge.formats.sdf.materials import MaterialReader
from sim_bridge.formats.sdf.shapes import read_form
from sim_bridge.formats.sdf.surfaces import DEFAULT_FRICTION, PATHS, SurfaceValues, expressed_in

_PLAIN = Surface(DEFAULT_FRICTION)


class _Flags(Settings):
    gravity: bool = True
    self_collide: bool = False
    kinematic: bool = False
    enable_wind: bool = False


class LinkReader:
    def __init__(self, packages: Packages, notes: Notes) -> None:
        self.packages = packages
        self.notes = notes
        self._materials = MaterialReader(packages, notes)

    def read(self, element: Element, scope: Scope, *, is_static: bool, self_collides: bool, is_windy: bool) -> Link:
        """The flags are its model's. A static link's inertia is not even read."""
        name = element.require("name")
        X_SL, flags = scope.frame(name, element), element.leaves(_Flags, self_collide=self_collides)
        visuals = [self._shape(each, scope, X_SL) for each in element.all("visual")]
        pairs = [(each, shape) for each in element.all("collision") if (shape := self._shape(each, scope, X_SL))]
        surfaces = [shape.surface for _, shape in pairs]
        return Link(
            name=element.scope + name,
            place=element.place,
            inertial=None if is_static else read_inertial(element, pairs),
            visuals=tuple(filter(None, visuals)),
            collisions=tuple(shape for _, shape in pairs),
            friction=max((each.friction or 0.0 for each in surfaces), default=None),
            grip=next((each.grip for each in surfaces if each.grip), None),
            has_gravity=flags.gravity,
            self_collides=flags.self_collide,
            is_kinematic=flags.kinematic,
            lights=read_lights(element.all("light"), scope, X_SL),
            added_mass=None if is_static else read_added_mass(element),
            feels_gusts=flags.enable_wind or is_windy,
            shows_collisions=None in visuals and not element.first("visual/geometry/empty"),
            label=label_among(element.all("plugin")),
        )

    def _shape(self, element: Element, scope: Scope, X_SL: Pose) -> Shape | None:
        link, tag = element.parent.get("name"), element.first("geometry/*")
        if tag is None:
            self.notes.add("warning", element.place, f"a <{element.tag}> of link '{link}' has no shape; left out.")
        if tag is None or (form := read_form(tag)) is None:
            return None
        try:
            file = self.packages.resolve(form.uri) if form.uri else None
        except SimBridgeError as error:
            text = f"{element.tag} {tag.tag} of link '{link}' is missing: {error}"
            if element.tag == "collision":
                raise MissingAssetError(f"{tag.place}: the {text}") from None
            self.notes.add("warning", tag.place, f"a {text}")
            return None
        X_LC = scope.pose_in(X_SL, element)
        material = self._materials.read(element) if element.tag == "visual" else Material()
        surface = _surface(element, scope, X_LC) if element.tag == "collision" else Surface()
        X_LG = X_LC @ form.X_SG if form.X_SG else X_LC
        label = label_among(element.all("plugin"))
        return Shape(tag.place, X_LG, form.geometry, file, material, element.get("name"), surface, label)


def _surface(collision: Element, scope: Scope, X_LC: Pose) -> Surface:
    def direction(vector: Array) -> tuple[Array, str]:
        fdir1 = collision.child(PATHS["fdir1"])
        if not (frame := expressed_in(fdir1)):
            return X_LC.rotation @ vector, collision.scope + collision.parent.get("name")
        link = scope.link_of(frame, fdir1)
        return (scope.frame(link, fdir1).inverse() @ scope.frame(frame, fdir1)).rotation @ vector, fdir1.scope + link

    return collision.pick(SurfaceValues, **PATHS).surface(direction) if collision.first("surface") else _PLAIN
