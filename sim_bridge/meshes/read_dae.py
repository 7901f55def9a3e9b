"""COLLADA, through pycollada. trimesh's wrapper of it loses the unit, and every shape whose material is broken."""

import io
from collections.abc import Iterator
from functools import cache
from typing import Any

import collada
import numpy as np
from lxml import etree

from sim_bridge.common.limits import MAX_MESH_NODES
from sim_bridge.meshes.files import SideFiles
from sim_bridge.meshes.patch import Material, Patch, opaque, with_opacity
from sim_bridge.meshes.textures import HALF, decoded

_UNUSED = ("asset", "lines", "linestrips", "library_animations", "instance_light", "instance_camera")
_LUMINANCE = (0.212671, 0.715160, 0.072169)
_SURFACES = ("triangles", "polylist", "polygons", "tristrips", "trifans")


def read_dae(data: bytes, side_files: SideFiles) -> Iterator[Patch]:
    """Every surface that the scene places. As in RViz and Gazebo, the unit is applied and `up_axis` is not."""
    parser = etree.XMLParser(huge_tree=True, resolve_entities=False, remove_comments=True, remove_pis=True)
    root = etree.fromstring(data.lstrip(), parser)
    unit = root.find("{*}asset/{*}unit[@meter]")
    metres = 1.0 if unit is None else float(unit.attrib["meter"].replace(",", "."))
    to_metres = np.diag([metres, metres, metres, 1.0])
    _check_node_count(root)
    document = _load_document(root)

    @cache
    def material_of(material: Any) -> Material:
        return Material() if material is None else _read_effect(material.effect, side_files)

    for name, geometry in _placed_geometries(document):
        for primitive in geometry.original.primitives:
            triangles = primitive.triangleset() if isinstance(primitive, collada.polylist.Polylist) else primitive
            if len(triangles) == 0:
                continue
            binding = geometry.materialnodebysymbol.get(primitive.material)
            yield Patch(
                positions=triangles.vertex[triangles.vertex_index],
                normals=None if triangles.normal is None else triangles.normal[triangles.normal_index],
                uv=triangles.texcoordset[0][triangles.texcoord_indexset[0]] if triangles.texcoordset else None,
                material=material_of(None if binding is None else binding.target),
                transform=to_metres @ geometry.matrix,
                name=name,
            )


def _check_node_count(root: etree._Element) -> None:
    """Nodes that place other nodes twice over can stand for any number of them."""
    by_url = {f"#{node.get('id')}": node for node in root.iter("{*}node")}

    @cache
    def count(node: etree._Element) -> int:
        placed = (by_url.get(each.get("url", "")) for each in node.iterfind("{*}instance_node"))
        return 1 + sum(count(each) for each in (*node.iterfind("{*}node"), *placed) if each is not None)

    if sum(map(count, root.iter("{*}visual_scene"))) > MAX_MESH_NODES:
        raise ValueError(f"it places more than the limit of {MAX_MESH_NODES:,} nodes; merge them")


def _load_document(root: etree._Element) -> Any:
    """pycollada drops a whole shape for a fault in any detail of it, so details that can be spared are removed."""
    etree.strip_elements(root, *(f"{{*}}{tag}" for tag in _UNUSED))
    _remove([e for e in root.iter(*(f"{{*}}{tag}" for tag in _SURFACES)) if not e.findtext("{*}p", "").strip()])
    document = _parse(root)
    unbound = [e for e in root.iter("{*}instance_material") if e.get("target", "")[1:] not in document.materials]
    if unbound:
        _remove(unbound)
        document = _parse(root)
    for geometry in root.iter("{*}geometry"):
        has_surface = next(geometry.iter(*(f"{{*}}{tag}" for tag in _SURFACES)), None) is not None
        if has_surface and geometry.get("id") not in document.geometries:
            causes = "; ".join(error.msg for error in document.errors[:3])
            raise ValueError(f"geometry '{geometry.get('id')}' on line {geometry.sourceline} is broken ({causes})")
    return document


def _parse(root: etree._Element) -> Any:
    return collada.Collada(io.BytesIO(etree.tostring(root)), ignore=[collada.common.DaeError])


def _remove(elements: list[Any]) -> None:
    for element in elements:
        element.getparent().remove(element)


def _placed_geometries(document: Any) -> Iterator[tuple[str, Any]]:
    """The scene's shapes, skinned ones in their bind pose, each with the name of its nearest node that has one."""

    def below(node: Any, matrix: np.ndarray, name: str) -> Iterator[tuple[str, Any]]:
        if isinstance(node, collada.scene.NodeNode):
            yield from below(node.node, matrix, name)
        elif isinstance(node, collada.scene.Node):
            for child in node.children:
                yield from below(child, matrix @ node.matrix, node.xmlnode.get("name", name))
        else:
            skins = (each.geometry for each in node.objects("controller", matrix) if hasattr(each, "geometry"))
            yield from ((name, each) for each in (*node.objects("geometry", matrix), *skins))

    for scene in document.scenes[:1] if document.scene is None else [document.scene]:
        for node in scene.nodes:
            yield from below(node, np.eye(4, dtype=np.float32), "")


def _read_effect(effect: Any, side_files: SideFiles) -> Material:
    transparent = effect.xmlnode.find(".//{*}transparent[@opaque]")  # as in Gazebo, one that names no mode is opaque
    if isinstance(effect.diffuse, collada.material.Map):
        name = effect.diffuse.sampler.surface.image.path or ""
        has_holes = transparent is not None and transparent.find("{*}texture") is not None
        data = side_files.read(name)
        material = Material(texture=decoded(name, data, side_files, HALF if has_holes else None) if data else None)
    else:
        material = Material(None if effect.diffuse is None else opaque(effect.diffuse))
    if transparent is None or not isinstance(effect.transparent, tuple):
        return material
    mode, factor = transparent.get("opaque"), effect.transparency if isinstance(effect.transparency, float) else 1.0
    share = factor * (np.dot(effect.transparent[:3], _LUMINANCE) if mode.startswith("RGB") else effect.transparent[3])
    return with_opacity(material, round(1 - share if mode.endswith("ZERO") else share, 4))
