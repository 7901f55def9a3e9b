"""What each format calls glass, and what it calls a hole."""

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_array_equal
from PIL import Image
from support.mesh_files import TEXTURED, save_dae, save_obj, save_picture, saved, wedge

from sim_bridge.meshes import MeshFile

FADING = np.array([[[9, 9, 9, 0], [9, 9, 9, 100], [9, 9, 9, 200]]], np.uint8)


def part_of(path):
    (part,) = MeshFile(path, (1, 1, 1)).parts()
    return part


def with_transparency(path, mode, content, factor):
    added = f"<transparent {mode}>{content}</transparent><transparency><float>{factor}</float></transparency>"
    path.write_text(path.read_text().replace("</diffuse>", f"</diffuse>{added}"))
    return path


@pytest.mark.parametrize(
    ("mode", "colour", "factor", "alpha"),
    [
        ('opaque="RGB_ZERO"', "1 1 1 1", 0.8, 0.2),
        ('opaque="RGB_ZERO"', "1 1 1 1", 0, 1),
        ('opaque="A_ONE"', "1 1 1 0.5", 0.6, 0.3),
        ('opaque="A_ONE"', "1 1 1 1", 0, 1),
        ("", "1 1 1 0.5", 0.6, 1),
    ],
)
def test_collada_glass(tmp_path, mode, colour, factor, alpha):
    path = with_transparency(save_dae(tmp_path / "a.dae"), mode, f"<color>{colour}</color>", factor)
    assert part_of(path).rgba == pytest.approx((1, 0, 0, alpha))


def test_collada_texture_has_holes_only_if_its_material_says_so(tmp_path):
    save_picture(tmp_path / "picture.png", FADING)
    path = save_dae(tmp_path / "a.dae", [("", TEXTURED)])
    assert part_of(path).texture.shape == (1, 3, 3)
    assert_array_equal(part_of(with_transparency(path, 'opaque="A_ONE"', TEXTURED, 1)).texture[0, :, 3], [0, 0, 255])


def test_obj_glass(tmp_path):
    assert part_of(save_obj(tmp_path / "a.obj", "Kd 1 0 0\nd 0.4")).rgba == pytest.approx((1, 0, 0, 0.4))


@pytest.mark.parametrize(
    ("mode", "alpha", "texels"), [("OPAQUE", 1, []), ("BLEND", 0.4, [0, 100, 200]), ("MASK", 1, [0, 255, 255])]
)
def test_gltf_alpha_modes(tmp_path, mode, alpha, texels):
    mesh, image = wedge(), Image.fromarray(FADING)
    look = {"baseColorFactor": (255, 0, 0, 102), "alphaMode": mode, "alphaCutoff": 0.3 if mode == "MASK" else None}
    material = trimesh.visual.material.PBRMaterial(baseColorTexture=image, **look)
    mesh.visual = trimesh.visual.TextureVisuals(mesh.vertices[:, :2], material)
    part = part_of(saved(mesh, tmp_path / "a.glb"))
    assert part.rgba[3] == pytest.approx(alpha)
    assert_array_equal(part.texture[0, :, 3:].ravel(), texels)
