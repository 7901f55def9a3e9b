"""URDF's `<link>`: inertia, shapes and materials."""

from typing import Annotated

import numpy as np

from sim_bridge.common.errors import MissingAssetError, SimBridgeError, suggest
from sim_bridge.common.frames import Pose
from sim_bridge.common.notes import Notes
from sim_bridge.common.packages import Packages
from sim_bridge.common.validation import NonNegative, Number, Settings, Vector, counted
from sim_bridge.description.geometry import Box, Capsule, Cylinder, Mesh, Sphere
from sim_bridge.description.links import Inertial, Link, Material, Shape, as_rgba
from sim_bridge.formats.elements import Element

_GEOMETRIES: dict[str, type[Box | Sphere | Cylinder | Mesh]] = {
    "box": Box,
    "sphere": Sphere,
    "cylinder": Cylinder,
    "capsule": Capsule,
    "mesh": Mesh,
}


class _Origin(Settings):
    xyz: Vector = (0, 0, 0)
    rpy: Vector = (0, 0, 0)
    quat_xyzw: Annotated[tuple[Number, ...], counted(4)] | None = None


class _Mass(Settings):
    value: NonNegative


class _Inertia(Settings):
    ixx: Number = 0
    ixy: Number = 0
    ixz: Number = 0
    iyy: Number = 0
    iyz: Number = 0
    izz: Number = 0


class _Colour(Settings):
    rgba: Annotated[tuple[Number, ...], counted(3, 4)] | None = None


class _RigidBody(Settings):
    static_friction: NonNegative | None = None
    dynamic_friction: NonNegative | None = None


def read_origin(parent: Element) -> Pose:
    element = parent.first("origin")
    if element is None:
        return Pose()
    origin = element.attributes(_Origin)
    if origin.quat_xyzw and any(origin.quat_xyzw):
        return Pose.from_wxyz(origin.xyz, np.roll(origin.quat_xyzw, 1) / np.linalg.norm(origin.quat_xyzw))
    return Pose.from_rpy(origin.xyz, origin.rpy)


class LinkReader:
    """Reads links in any order: a material may be defined at the top or in any visual, and named anywhere."""

    def __init__(self, robot: Element, packages: Packages, notes: Notes) -> None:
        self._packages = packages
        self._notes = notes
        self._materials: dict[str, Material] = {}
        for element in [*robot.all("material"), *robot.all("link/visual/material")]:
            if element.first("*") and element.get("name"):
                self._materials.setdefault(element.get("name"), self._read_material(element))

    def read(self, element: Element) -> Link:
        name = element.require("name")
        visuals = tuple(filter(None, (self._read_shape(each, name) for each in element.all("visual"))))
        collisions = tuple(filter(None, (self._read_shape(each, name) for each in element.all("collision"))))
        materials = map(self._read_material, [*element.all("collision/material"), *element.all("visual/material")])
        friction = next((each.friction for each in materials if each.friction is not None), None)
        inertial = element.first("inertial")
        return Link(name, element.place, _read_inertial(inertial) if inertial else None, visuals, collisions, friction)

    def _read_shape(self, element: Element, link: str) -> Shape | None:
        form = element.first("geometry/*")
        if form is None:
            self._notes.add("warning", element.place, f"a <{element.tag}> of link '{link}' has no shape; left out.")
            return None
        if form.tag not in _GEOMETRIES:
            raise form.place.error(
                f"link '{link}' has the unknown shape <{form.tag}>. {suggest(form.tag, _GEOMETRIES)}"
            )
        geometry = form.attributes(_GEOMETRIES[form.tag])
        try:
            file = self._packages.resolve(geometry.filename) if isinstance(geometry, Mesh) else None
        except SimBridgeError as error:
            if element.tag == "collision":
                raise MissingAssetError(
                    f"{form.place}: the collision mesh of link '{link}' is missing: {error}"
                ) from None
            self._notes.add("warning", form.place, f"a visual mesh of link '{link}' is missing: {error}")
            return None
        material = element.first("material")
        return Shape(
            form.place, read_origin(element), geometry, file, self._read_material(material), element.get("name")
        )

    def _read_material(self, element: Element | None) -> Material:
        if element is None:
            return Material()
        named = self._materials.get(element.get("name"), Material())
        rgba, texture, friction = named.rgba, named.texture, named.friction
        if (colour := element.first("color")) and (numbers := colour.attributes(_Colour).rgba):
            rgba = as_rgba(numbers)
        if (image := element.first("texture")) and image.get("filename"):
            try:
                texture = self._packages.resolve(image.get("filename"))
            except SimBridgeError as error:
                self._notes.add("warning", image.place, f"a texture is missing: {error}")
        if body := element.first("isaac_rigid_body"):
            # MuJoCo has one coefficient. The static one decides whether wheels grip and loads stay put.
            given = body.attributes(_RigidBody)
            friction = given.dynamic_friction if given.static_friction is None else given.static_friction
        return Material(rgba, texture, friction)


def _read_inertial(element: Element) -> Inertial:
    X_LI = read_origin(element)
    mass, tensor = element.first("mass"), element.first("inertia")
    i = tensor.attributes(_Inertia) if tensor else _Inertia()
    inertia_I = np.array([[i.ixx, i.ixy, i.ixz], [i.ixy, i.iyy, i.iyz], [i.ixz, i.iyz, i.izz]], dtype=float)
    inertia_L = X_LI.rotation @ inertia_I @ X_LI.rotation.T
    return Inertial(mass.attributes(_Mass).value if mass else 0.0, X_LI.position, inertia_L)
