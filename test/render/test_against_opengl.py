"""Images against MuJoCo's OpenGL renderer. That runs in a process of its own, since MuJoCo picks a GL on import."""

import ctypes.util
import os
import subprocess
import sys

import mujoco
import numpy as np
import pytest
from support.ray_worlds import OPTICAL, SHAPES, World, random_rotation, random_spec

from sim_bridge.render.raycast import Lens

pytestmark = pytest.mark.skipif(not ctypes.util.find_library("OSMesa"), reason="needs OSMesa (libosmesa6)")

LENS = Lens(320, 240, 120.0, 120.0, 159.5, 119.5)
RENDER = """
import sys, mujoco, numpy
model = mujoco.MjModel.from_binary_path(sys.argv[1])
data = mujoco.MjData(model)
mujoco.mj_forward(model, data)
with mujoco.Renderer(model, 240, 320) as renderer:
    renderer.update_scene(data, 0)
    colour = renderer.render()
    renderer.enable_depth_rendering()
    numpy.savez(sys.argv[2], colour=colour, depth=renderer.render())
"""


def both_renderings(spec, random, folder):
    rotation, quaternion = random_rotation(random) @ OPTICAL, np.empty(4)
    mujoco.mju_mat2Quat(quaternion, (rotation * (1, -1, -1)).ravel())
    spec.worldbody.add_camera(quat=quaternion, fovy=90)
    spec.worldbody.add_light(type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL, dir=rotation.sum(axis=1), castshadow=False)
    spec.visual.quality.offsamples, spec.visual.quality.numslices, spec.visual.quality.numstacks = 0, 64, 32
    world = World(spec)
    mujoco.mj_saveModel(world.model, str(folder / "model.mjb"))
    command = [sys.executable, "-c", RENDER, folder / "model.mjb", folder / "images.npz"]
    subprocess.run(command, env={**os.environ, "MUJOCO_GL": "osmesa"}, check=True, timeout=300)
    with np.load(folder / "images.npz") as images:
        return world.render(LENS, rotation=rotation), (images["colour"], images["depth"])


def test_depth_is_within_a_millimetre_at_all_but_one_pixel_in_a_thousand(tmp_path):
    """Round shapes are left out, since OpenGL draws them as polyhedra."""
    random = np.random.default_rng(0)
    spec = random_spec(random, ["box", "mesh", "hfield", "plane"], count=200, distances=(4.0, 9.0))
    (_, depth), (_, expected) = both_renderings(spec, random, tmp_path)
    compared = expected < 10
    assert compared.mean() > 0.2
    assert np.mean(np.abs(depth - expected)[compared] > 1e-3) < 0.001


@pytest.mark.parametrize("kind", ["2D", "CUBE"])
def test_textured_shapes_look_alike(kind, tmp_path):
    """OpenGL lays a cube map on each of a capsule's three pieces, which the ray caster does not imitate."""
    random = np.random.default_rng(1)
    spec = random_spec(random, [shape for shape in SHAPES if (kind, shape) != ("CUBE", "capsule")], count=100)
    picture = (
        random.integers(0, 256, (6 * 4, 4, 3), np.uint8).repeat(16, 0).repeat(16, 1)[: 64 if kind == "2D" else 384]
    )
    texture = spec.add_texture(name="t", type=getattr(mujoco.mjtTexture, f"mjTEXTURE_{kind}"), width=64)
    texture.height, texture.nchannel, texture.data = len(picture), 3, picture.tobytes()
    spec.add_material(name="m").textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = "t"
    for geom in spec.geoms:
        geom.material = "m"
    (colour, depth), (expected, _) = both_renderings(spec, random, tmp_path)
    hit = np.isfinite(depth)
    assert hit.mean() > 0.2
    assert np.abs(colour.astype(int) - expected)[hit].mean() < 4
