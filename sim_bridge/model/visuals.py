"""A link's visuals as geoms."""

from dataclasses import replace
from pathlib import Path

import mujoco

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.frames import Pose
from sim_bridge.common.notes import Notes
from sim_bridge.description.geometry import Cone, Extrusion, Mesh, Plane, Terrain
from sim_bridge.description.links import Link, Material, Rgba, Shape
from sim_bridge.meshes import solids
from sim_bridge.model.assets import Assets
from sim_bridge.model.lights import add_light
from sim_bridge.model.shapes import GREY, SEEN_GROUP, THINNEST_M, Form, add_geom, primitive

_WHITE = (1.0, 1.0, 1.0, 1.0)


def add_visuals(body: mujoco.MjsBody, X_BL: Pose, link: Link, assets: Assets, notes: Notes, *, is_still: bool) -> bool:
    """With its lights. Returns whether its collision geoms must be shown, for want of a usable visual."""
    for light in link.lights:
        add_light(body, X_BL, light)
    shapes = [(shape, _usable_forms(link, shape, assets, notes, is_still=is_still)) for shape in link.visuals]
    is_bare = not any(forms for _, forms in shapes) and (link.shows_collisions or bool(link.visuals))
    if is_bare and is_still:  # plates would show their backing, and are slow to draw
        plain = Material(next((each.material.rgba for each in link.visuals if each.material.rgba), None))
        stand_ins = (each if each.material.rgba else replace(each, material=plain) for each in link.collisions)
        shapes = [(shape, _usable_forms(link, shape, assets, notes, is_still=True)) for shape in stand_ins]
    for shape, forms in shapes:
        for form in forms:
            add_geom(body, X_BL @ shape.pose, form | {"contype": 0, "conaffinity": 0, "group": SEEN_GROUP})
    return is_bare and not is_still


def _usable_forms(link: Link, shape: Shape, assets: Assets, notes: Notes, *, is_still: bool) -> list[Form]:
    material = shape.material
    try:
        if material.texture:
            assets.image(material.texture)
    except SimBridgeError as error:
        notes.add("warning", link.place, f"a texture of link '{link.name}' is left out: {error}")
        shape = replace(shape, material=replace(material, texture=None))
    try:
        return _forms(link, shape, assets, notes, is_still=is_still)
    except SimBridgeError as error:
        notes.add("warning", shape.place, f"a visual of link '{link.name}' is left out: {error}")
        return []


def _forms(link: Link, shape: Shape, assets: Assets, notes: Notes, *, is_still: bool) -> list[Form]:
    geometry, file, material = shape.geometry, shape.file, shape.material
    if isinstance(geometry, Mesh) and file:
        return _mesh_forms(shape, file, geometry, assets, notes)
    if isinstance(geometry, Terrain) and file:
        forms = [assets.terrain(file, geometry)]
    elif isinstance(geometry, Extrusion):
        pieces = solids.extruded_pieces(geometry.outlines, max(geometry.height, THINNEST_M))
        forms = [assets.visual(geometry, solids.prisms(pieces))] if pieces else []
    elif isinstance(geometry, Cone) and min(geometry.radius, geometry.length) > THINNEST_M:
        forms = [assets.visual(geometry, solids.cone(geometry.radius, geometry.length))]
    else:
        forms = primitive(geometry, link, notes, is_still=is_still)
    look = _look(material, assets, cube=not isinstance(geometry, Plane | Terrain))
    return [form | look for form in forms]


def _mesh_forms(shape: Shape, file: Path, geometry: Mesh, assets: Assets, notes: Notes) -> list[Form]:
    material = shape.material
    mesh = assets.mesh_file(file, geometry)
    for fault in () if material.covers_mesh else mesh.faults:
        notes.add("warning", shape.place, f"{file.name} is drawn without a texture or material: {fault}.")
    forms = []
    for index, part in enumerate(assets.once(("parts", file, geometry), mesh.parts)):
        given = material if part.uv is not None else replace(material, texture=None)
        if material.covers_mesh or (part.texture is None and part.rgba is None):
            look = _look(given, assets, cube=False)
        elif part.texture is None:
            look = _look(replace(given, rgba=part.rgba), assets, cube=False)
        else:
            texture = assets.texture((file, geometry.part, index), part.texture, cube=False)
            look = assets.material(texture, material) | _colour(part.rgba or _WHITE, material)
        forms.append(assets.visual((file, geometry, index), part) | look)
    return forms


def _look(material: Material, assets: Assets, *, cube: bool) -> Form:
    path = material.texture
    texture = assets.texture(path, assets.image(path), cube=cube) if path else None
    return assets.material(texture, material) | _colour(material.rgba or (_WHITE if path else GREY), material)


def _colour(rgba: Rgba, material: Material) -> Form:
    """MuJoCo takes a geom of exactly mid grey to have no colour, and gives it its material's."""
    red, green, blue, alpha = rgba
    return {"rgba": (0.5001 if red == 0.5 else red, green, blue, alpha * material.opacity)}
