"""A link's visuals as geoms."""

from dataclasses import replace
from pathlib import Path

import mujoco

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.frames import Pose
from sim_bridge.common.notes import Notes
from sim_bridge.description.geometry import Box, Cone, Extrusion, Mesh, Plane, Terrain
from sim_bridge.description.links import Link, Material, Rgba, Shape
from sim_bridge.meshes import solids
from sim_bridge.model.assets import Assets
from sim_bridge.model.labels import mark_label
from sim_bridge.model.lights import add_light
from sim_bridge.model.shapes import GREY, SEEN_GROUP, THINNEST_M, Form, add_geom, primitive

_WHITE = (1.0, 1.0, 1.0, 1.0)
_LEAST_OPACITY = 1e-3
"""Gazebo's lidars see a visual however transparent it is. Ours see all whose alpha is not 0."""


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
            geom = add_geom(body, X_BL @ shape.pose, form | {"contype": 0, "conaffinity": 0, "group": SEEN_GROUP})
            mark_label(geom, link.label if shape.label is None else shape.label)
    return is_bare and not is_still


def _usable_forms(link: Link, shape: Shape, assets: Assets, notes: Notes, *, is_still: bool) -> list[Form]:
    material = shape.material
    try:
        if material.texture:
            assets.image(material)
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
        width, length, _ = geometry.size
        repeat = (width / material.tile_m, length / material.tile_m) if material.tile_m else (1, 1)
        return [assets.terrain(file, geometry) | _look(material, assets, cube=False, repeat=repeat)]
    if isinstance(geometry, Box) and material.texture and min(geometry.size) > 0:
        return [assets.visual(geometry, solids.box(geometry.size)) | _look(material, assets, cube=False)]
    if isinstance(geometry, Extrusion):
        pieces = solids.extruded_pieces(geometry.outlines, max(geometry.height, THINNEST_M))
        forms = [assets.visual(geometry, solids.prisms(pieces))] if pieces else []
    elif isinstance(geometry, Cone) and min(geometry.radius, geometry.length) > THINNEST_M:
        forms = [assets.visual(geometry, solids.cone(geometry.radius, geometry.length))]
    else:
        forms = primitive(geometry, link, notes, is_still=is_still)
    is_wrapped = material.covers_mesh and not isinstance(geometry, Cone | Extrusion)
    look = _look(material, assets, cube=not (is_wrapped or isinstance(geometry, Plane)))
    return [form | look for form in forms]


def _mesh_forms(shape: Shape, file: Path, geometry: Mesh, assets: Assets, notes: Notes) -> list[Form]:
    material = shape.material
    mesh = assets.mesh_file(file, geometry)
    for fault in () if material.covers_mesh else mesh.faults:
        notes.add("warning", shape.place, f"{file.name} is drawn without a texture or material: {fault}.")
    forms = []
    for index, part in enumerate(assets.once(("parts", file, geometry), mesh.parts)):
        texture = None
        if material.covers_mesh or (part.texture is None and part.rgba is None):
            rgba = material.rgba or (_WHITE if material.texture and part.uv is not None else GREY)
            if material.texture and part.uv is not None:
                texture = _texture(material, assets, cube=False)
        else:
            rgba = part.rgba or _WHITE
            if part.texture is not None:
                texture = assets.part_texture(part)
        form = assets.visual((file, geometry, index), part if texture else replace(part, uv=None))
        forms.append(form | assets.material(texture, material) | _colour(rgba, material))
    return forms


def _texture(material: Material, assets: Assets, *, cube: bool) -> str:
    return assets.texture((material.texture, material.has_holes), assets.image(material), cube=cube)


def _look(material: Material, assets: Assets, *, cube: bool, repeat: tuple[float, float] = (1, 1)) -> Form:
    path = material.texture
    texture = _texture(material, assets, cube=cube) if path else None
    rgba = material.rgba or (_WHITE if path else GREY)
    return assets.material(texture, material, repeat=repeat) | _colour(rgba, material)


def _colour(rgba: Rgba, material: Material) -> Form:
    """MuJoCo takes a geom of exactly mid grey to have no colour, and gives it its material's."""
    red, green, blue = (material.matte * each for each in rgba[:3])
    return {"rgba": (0.5001 if red == 0.5 else red, green, blue, rgba[3] * max(material.opacity, _LEAST_OPACITY))}
