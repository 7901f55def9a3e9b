"""Small meshes, and writers for the formats whose details the tests vary."""

import numpy as np
import trimesh
from PIL import Image

WEDGE_POINTS = np.array([[0, 0, 0], [0.3, 0, 0], [0, 0.2, 0], [0.05, 0.02, 0.1]])
PICTURE = np.array([[[255, 0, 0], [0, 255, 0], [0, 0, 255]], [[9, 9, 9], [99, 99, 99], [200, 200, 200]]], np.uint8)
RED = "<color>1 0 0 1</color>"
BLUE = "<color>0 0 1 1</color>"
TEXTURED = '<texture texture="sampler" texcoord="UV"/>'


def wedge():
    """A tetrahedron with no symmetry."""
    return trimesh.convex.convex_hull(WEDGE_POINTS)


def open_bin(side=0.3, height=0.15, wall=0.01):
    """A watertight square bin that stands on z = 0, with its floor at z = `wall`."""
    outer, inner = side / 2 * np.sqrt(2), (side / 2 - wall) * np.sqrt(2)
    profile = [[0, 0], [outer, 0], [outer, height], [inner, height], [inner, wall], [0, wall]]
    turn = trimesh.transformations.rotation_matrix(np.pi / 4, [0, 0, 1])
    return trimesh.creation.revolve(profile, sections=4, transform=turn)


def saved(mesh, path, **options):
    mesh.export(path, **options)
    return path


def save_picture(path, pixels=PICTURE):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path)
    return path


def save_obj(path, mtl="Kd 1 0 0"):
    """A unit square whose uv is its x and y, with a material file."""
    path.with_name("my look.mtl").write_text(f"newmtl paint\n{mtl}\n")
    corners = "".join(f"v {x} {y} 0\nvt {x} {y}\n" for x, y in [(0, 0), (1, 0), (1, 1), (0, 1)])
    path.write_text(f"mtllib my look.mtl\n{corners}usemtl paint\nf 1/1 2/2 3/3 4/4\n")
    return path


def save_dae(path, nodes=(("", RED),), asset="", image="picture.png", primitives=""):
    """A unit square whose uv is its x and y, placed once for each (transform, diffuse) in `nodes`."""
    effects = materials = placed = ""
    for i, (transform, diffuse) in enumerate(nodes):
        sampler = """<newparam sid="surface"><surface type="2D"><init_from>image</init_from></surface></newparam>
            <newparam sid="sampler"><sampler2D><source>surface</source></sampler2D></newparam>"""
        effects += f"""<effect id="e{i}"><profile_COMMON>{sampler if diffuse == TEXTURED else ""}<technique sid="t">
            <phong><diffuse>{diffuse}</diffuse></phong></technique></profile_COMMON></effect>"""
        materials += f'<material id="m{i}"><instance_effect url="#e{i}"/></material>'
        placed += f"""<node id="n{i}">{transform}<instance_geometry url="#square"><bind_material><technique_common>
            <instance_material symbol="paint" target="#m{i}"/></technique_common></bind_material></instance_geometry>
            </node>"""
    images = "" if image is None else f'<image id="image"><init_from>{image}</init_from></image>'
    path.write_text(f"""<?xml version="1.0" encoding="utf-8"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
  <asset>{asset}</asset>
  <library_images>{images}</library_images>
  <library_effects>{effects}</library_effects>
  <library_materials>{materials}</library_materials>
  <library_geometries><geometry id="square"><mesh>
    {_dae_source("xyz", "XYZ", [0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0])}
    {_dae_source("normal", "XYZ", [0.6, 0, 0.8])}
    {_dae_source("uv", "ST", [0, 0, 1, 0, 1, 1, 0, 1])}
    <vertices id="corners"><input semantic="POSITION" source="#xyz"/></vertices>
    <polylist count="1" material="paint">
      <input semantic="VERTEX" source="#corners" offset="0"/>
      <input semantic="NORMAL" source="#normal" offset="1"/>
      <input semantic="TEXCOORD" source="#uv" offset="0" set="0"/>
      <vcount>4</vcount><p>0 0 1 0 2 0 3 0</p>
    </polylist>
    {primitives}
  </mesh></geometry></library_geometries>
  <library_visual_scenes><visual_scene id="scene">{placed}</visual_scene></library_visual_scenes>
  <scene><instance_visual_scene url="#scene"/></scene>
</COLLADA>""")
    return path


def _dae_source(name, components, values):
    params = "".join(f'<param name="{component}" type="float"/>' for component in components)
    return f"""<source id="{name}">
      <float_array id="{name}-array" count="{len(values)}">{" ".join(map(str, values))}</float_array>
      <technique_common><accessor source="#{name}-array" count="{len(values) // len(components)}"
        stride="{len(components)}">{params}</accessor></technique_common></source>"""
