import mujoco
import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from support.mesh_files import (
    BLUE,
    PICTURE,
    RED,
    TEXTURED,
    WEDGE_POINTS,
    save_dae,
    save_obj,
    save_picture,
    saved,
    wedge,
)

from sim_bridge.common import limits
from sim_bridge.common.errors import SimBridgeError
from sim_bridge.meshes import MeshFile, load_texture

ONE = (1.0, 1.0, 1.0)


def as_trimesh(part):
    return trimesh.Trimesh(part.vertices, part.faces, process=False)


def compile_visuals(parts):
    spec = mujoco.MjSpec()
    for i, part in enumerate(parts):
        spec.add_mesh(
            name=str(i),
            uservert=part.vertices.ravel(),
            userface=part.faces.ravel(),
            usernormal=part.normals.ravel(),
            inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL,
        )
        spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname=str(i), contype=0, conaffinity=0)
    return spec.compile()


@pytest.mark.parametrize(
    ("name", "file_type"), [("a b.STL", "stl"), ("ascii.stl", "stl_ascii"), ("a b.OBJ", "obj"), ("a b.DAE", "dae")]
)
@pytest.mark.parametrize("scale", [ONE, (2, -1, 0.5), (-1, -3, 1), (-1, -1, -1)])
def test_a_scaled_wedge_keeps_its_shape_and_faces_outward(tmp_path, name, file_type, scale):
    (part,) = MeshFile(saved(wedge(), tmp_path / name, file_type=file_type), scale).parts()
    mesh = as_trimesh(part)
    assert_allclose(mesh.bounds, [(WEDGE_POINTS * scale).min(axis=0), (WEDGE_POINTS * scale).max(axis=0)], atol=1e-6)
    assert mesh.volume == pytest.approx(0.001 * abs(np.prod(scale)), rel=1e-4)
    assert (part.vertices.dtype, part.normals.dtype, part.faces.dtype) == (np.float32, np.float32, np.int32)
    if file_type.startswith("stl"):
        assert (part.rgba, part.uv, part.texture) == (None, None, None)
        assert_allclose(part.normals[part.faces], np.repeat(mesh.face_normals[:, None], 3, axis=1), atol=1e-5)


def test_a_cylinder_is_smooth_around_and_creased_at_its_rims(tmp_path):
    (part,) = MeshFile(saved(trimesh.creation.cylinder(1.0, 2.0, sections=24), tmp_path / "can.stl"), ONE).parts()
    on_cap = np.abs(part.normals[:, 2]) > 0.5
    assert_allclose(part.normals[on_cap], part.vertices[on_cap] * (0, 0, 1), atol=1e-5)
    assert_allclose(part.normals[~on_cap], part.vertices[~on_cap] * (1, 1, 0), atol=1e-5)
    assert len(part.vertices) == 4 * 24 + 2


def test_a_binary_stl_may_start_like_text_and_end_in_padding(tmp_path):
    path = saved(wedge(), tmp_path / "wedge.stl")
    path.write_bytes(b"solid \xe9" + path.read_bytes()[7:] + b"\0\0\0")
    assert len(MeshFile(path, ONE).parts()[0].faces) == 4


def test_an_obj_as_people_save_it(tmp_path):
    path = tmp_path / "one.obj"
    path.write_bytes(b"\xef\xbb\xbfv 0 0 0\r\n  v\t1.0e0 0 0 # tip\r\nv 0 1 0\r\nvt 0 0\r\nf 1/1 2/1 3/1 # only\r\n")
    parts = MeshFile(path, ONE).parts()
    assert as_trimesh(parts[0]).area == pytest.approx(0.5)
    assert (parts[0].rgba, parts[0].texture) == (None, None)
    assert compile_visuals(parts).nmeshface == 1


def test_an_obj_has_a_part_for_each_material(tmp_path):
    path = save_obj(tmp_path / "two.obj", "Kd 1 0 0\nnewmtl other\nKd 0 0.25 1")
    path.write_text(path.read_text() + "usemtl other\nf 1 2 3\nusemtl paint\nf 3 2 1\n")
    assert {part.rgba: len(part.faces) for part in MeshFile(path, ONE).parts()} == {(1, 0, 0, 1): 3, (0, 0.25, 1, 1): 1}


def test_uv_matches_what_mujoco_reads_from_the_same_obj(tmp_path):
    save_picture(tmp_path / "picture.png")
    path = save_obj(tmp_path / "square.obj", "map_Kd -s 1 1 1 picture.png")
    (part,) = MeshFile(path, ONE).parts()
    model = mujoco.MjModel.from_xml_string(f'<mujoco><asset><mesh file="{path}" inertia="shell"/></asset></mujoco>')
    for (x, y), uv in zip([(0, 0), (1, 0), (1, 1), (0, 1)], model.mesh_texcoord, strict=True):
        assert_allclose(part.uv[(part.vertices == (x, y, 0)).all(axis=1)], [uv])
    assert_array_equal(part.texture, PICTURE)


@pytest.mark.parametrize("up", ["X_UP", "Y_UP", "Z_UP"])
def test_a_dae_takes_its_unit_and_node_transforms_but_not_its_up_axis(tmp_path, up):
    node = "<translate>10 0 0</translate><rotate>1 0 0 90</rotate><scale>2 3 1</scale>"
    asset = f'<unit name="inch" meter="0.0254"/><up_axis>{up}</up_axis>'
    (part,) = MeshFile(save_dae(tmp_path / "a.dae", [(node, RED)], asset), ONE).parts()
    assert_allclose(as_trimesh(part).bounds, np.array([[10, 0, 0], [12, 0, 3]]) * 0.0254, atol=1e-6)
    assert_allclose(part.normals, [np.array([0.3, -0.8, 0]) / np.hypot(0.3, 0.8)] * 4, atol=1e-6)


def test_a_mirrored_node_still_faces_the_way_of_its_normals(tmp_path):
    (part,) = MeshFile(save_dae(tmp_path / "a.dae", [("<scale>-1 1 1</scale>", RED)]), ONE).parts()
    assert_allclose(as_trimesh(part).face_normals, [[0, 0, 1]] * 2)
    assert_allclose(part.normals, [[-0.6, 0, 0.8]] * 4, atol=1e-6)


def test_dae_nodes_of_one_colour_merge(tmp_path):
    nodes = [(f"<translate>0 0 {z}</translate>", colour) for z, colour in enumerate([RED, BLUE, RED])]
    parts = MeshFile(save_dae(tmp_path / "a.dae", nodes), ONE).parts()
    assert {part.rgba: set(part.vertices[:, 2]) for part in parts} == {(1, 0, 0, 1): {0, 2}, (0, 0, 1, 1): {1}}


@pytest.mark.parametrize(
    "written", ["../materials/textures/a%20b.png", r"C:\Users\me\a b.png", "a b.png", "../Materials/textures/A b.PNG"]
)
def test_a_dae_texture_is_found(tmp_path, written):
    save_picture(tmp_path / "materials/textures/a b.png")
    (tmp_path / "meshes").mkdir()
    (part,) = MeshFile(save_dae(tmp_path / "meshes/a.dae", [("", TEXTURED)], image=written), ONE).parts()
    assert_array_equal(part.texture, PICTURE)
    assert_allclose(part.uv, part.vertices[:, :2] * (1, -1) + (0, 1))


def test_a_texture_may_be_another_models(tmp_path):
    save_picture(tmp_path / "van/textures/wheels.png")
    (tmp_path / "bus/meshes").mkdir(parents=True)
    path = save_obj(tmp_path / "bus/meshes/bus.obj", "map_Kd model://van/textures/wheels.png")
    assert_array_equal(MeshFile(path, ONE).parts()[0].texture, PICTURE)


@pytest.mark.parametrize("image", ["absent.png", "damaged.png", None])
def test_a_dae_without_its_texture_keeps_its_shape(tmp_path, image):
    (tmp_path / "damaged.png").write_text("not a picture")
    (part,) = MeshFile(save_dae(tmp_path / "a.dae", [("", TEXTURED)], image=image), ONE).parts()
    assert (len(part.faces), part.texture) == (2, None)


def test_lines_comments_and_empty_lists_in_a_dae_are_left_out(tmp_path):
    corners = '<input semantic="VERTEX" source="#corners" offset="0"/>'
    extra = f'<lines count="1">{corners}<p>0 2</p></lines><!-- 0 --><triangles count="0">{corners}</triangles>'
    assert len(MeshFile(save_dae(tmp_path / "a.dae", primitives=extra), ONE).parts()[0].faces) == 2


def test_a_dae_with_a_broken_shape_is_refused(tmp_path):
    extra = '<triangles count="1"><input semantic="VERTEX" source="#corners" offset="0"/><p>0 1 99</p></triangles>'
    with pytest.raises(SimBridgeError, match=r"a\.dae.*geometry 'square' on line \d+"):
        MeshFile(save_dae(tmp_path / "a.dae", primitives=extra), ONE).parts()


@pytest.mark.parametrize("name", ["a.GLB", "a.gltf"])
def test_gltf_keeps_its_axes_nodes_colours_and_textures(tmp_path, name):
    def painted(**material):
        mesh = wedge()
        look = trimesh.visual.material.PBRMaterial(**material)
        mesh.visual = trimesh.visual.TextureVisuals(uv=mesh.vertices[:, :2], material=look)
        return mesh

    scene = trimesh.Scene()
    above = trimesh.transformations.translation_matrix([0, 5, 0])
    scene.add_geometry(painted(baseColorFactor=[0, 0, 255, 255]), transform=above)
    scene.add_geometry(painted(baseColorTexture=Image.fromarray(PICTURE)))
    blue, textured = sorted(
        MeshFile(saved(scene, tmp_path / name), ONE).parts(), key=lambda part: part.texture is not None
    )
    assert blue.rgba == (0, 0, 1, 1)
    assert_allclose(as_trimesh(blue).bounds, [[0, 5, 0], [0.3, 5.2, 0.1]], atol=1e-6)
    assert_array_equal(textured.texture, PICTURE)
    assert_allclose(textured.uv, textured.vertices[:, :2] * (1, -1) + (0, 1), atol=1e-6)


def test_vertex_colours_give_the_part_its_colour(tmp_path):
    mesh = wedge()
    mesh.visual.vertex_colors = [0, 255, 0, 255]
    assert MeshFile(saved(mesh, tmp_path / "a.glb"), ONE).parts()[0].rgba == (0, 1, 0, 1)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.stl", None, "No such file"),
        ("a.stl", b"", "empty"),
        ("a.stl", b"solid a\nendsolid a\n", "no triangles"),
        ("a.stl", bytes(80) + b"\x09\0\0\0" + bytes(60), "cut short"),
        ("a.stl", b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("a.obj", b"v 0 0 0\nv 1 0 0\nv nan 1 0\nf 1 2 3\n", "finite"),
        ("a.obj", b"v 0 0 0\nf 1 2 3\n", "malformed"),
        ("a.obj", b"v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3\n", "no surface"),
        ("a.dae", b"<COLLADA>\n<a></COLLADA>", "line 2"),
        ("a.glb", b"glTF rubbish", "GLB file cannot be used"),
        ("a.gltf", b'{"extensionsRequired": ["KHR_draco_mesh_compression"]}', "without compression"),
        ("a.step", b"ISO-10303", r"Choices: \.stl"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(SimBridgeError, match=f"{name}: .*{cause}"):
        MeshFile(tmp_path / name, ONE).parts()


@pytest.mark.parametrize("limit", ["MAX_TRIANGLES", "MAX_MESH_BYTES"])
@pytest.mark.parametrize("name", ["a.stl", "a.obj", "a.dae", "a.glb"])
def test_a_file_past_a_limit_is_refused(tmp_path, monkeypatch, limit, name):
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(SimBridgeError, match=f"{name}: .*limit"):
        MeshFile(saved(wedge(), tmp_path / name), ONE).parts()


def test_textures_of_any_kind_become_rgb_bytes(tmp_path):
    assert_array_equal(load_texture(save_picture(tmp_path / "rgba.png", PICTURE[..., [0, 1, 2, 0]])), PICTURE)
    assert_array_equal(load_texture(save_picture(tmp_path / "grey.png", np.full((1, 1), 0x8000, np.uint16))), 128)


def test_a_bad_texture_is_named_with_the_cause(tmp_path):
    with pytest.raises(SimBridgeError, match=r"a\.stl: this is not an image"):
        load_texture(saved(wedge(), tmp_path / "a.stl"))
    with pytest.raises(SimBridgeError, match=r"wide\.png: .*limit"):
        load_texture(save_picture(tmp_path / "wide.png", np.zeros((1, limits.MAX_IMAGE_SIDE + 1), np.uint8)))
