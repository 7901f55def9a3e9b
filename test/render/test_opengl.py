"""The OpenGL renderer. It runs in a process of its own, since MuJoCo picks a GL on import."""

import ctypes.util
import os
import subprocess
import sys

import numpy as np
import pytest
from support.rigs import R_LINK_OPTICAL, RPY, XYZ, rotation
from support.urdf import box, joint, link, sensor, words, write_robot, write_world

SHOOT = """
import sys, numpy
from sim_bridge import SimBridgeError
from sim_bridge import Simulation
output, world, robot, thing, *topics = sys.argv[1:]
images = {}
for renderer in ("raycast", "opengl"):
    sim = Simulation(world, renderer=renderer)
    try:
        cameras = sim.spawn(robot)
        sim.step(17)
        images |= {f"{renderer} {topic}": cameras.sensor("head", f"{topic}/image").read().pixels for topic in topics}
    except SimBridgeError as error:
        sys.exit(f"refused: {error}")
    sim.spawn(thing, fixed=True)
    sim.step(17)
    images[f"{renderer} later"] = cameras.sensor("head", "plain/image").read().pixels
numpy.savez(output, **images)
"""
CAMERAS = {
    "plain": {},
    "calibrated": {"intrinsics": {"fx": 150, "fy": 190, "cx": 60, "cy": 70}},
    "large": {"image": {"width": 801, "height": 601}},
    "orthographic": {"projection": "orthographic", "orthographic_width": 3, "intrinsics": {"cx": 70}},
    "distorted": {"distortion": (-0.2, 0.05, 0, 0, 0)},
    "clipped": {"clip": {"near": 2.4, "far": 30}},
}


def shoot(folder, **environment):
    """Flat colours, so that the two renderers can differ only in where things are."""
    R_WC = rotation(RPY) @ R_LINK_OPTICAL
    boxes = [
        f'<geom type="box" size="0.2 0.15 0.1" pos="{words(XYZ + R_WC @ point_C)}" rgba="{rgb} 1"/>'
        for point_C, rgb in (((-0.6, -0.4, 2), "1 0 0"), ((0.7, 0.1, 3), "0 1 0"), ((0, 0.7, 4), "0 0 1"))
    ]
    backdrop = f'<geom type="box" size="20 20 0.1" pos="{words(6 * R_WC[:, 2])}" zaxis="{words(R_WC[:, 2])}"/>'
    header = '<visual><headlight ambient="1 1 1" diffuse="0 0 0" specular="0 0 0"/><quality offsamples="0"/></visual>'
    size = {"image": {"width": 161, "height": 120}}
    robot = write_robot(
        folder,
        link("world"),
        link("head", box(), centre=(0.3, 0, 0)),
        joint("neck", "fixed", "world", "head", xyz=XYZ, rpy=RPY),
        *(sensor("camera", "head", topic=f"{name}/image", **size | tags) for name, tags in CAMERAS.items()),
    )
    thing = write_robot(folder, link("thing", box((0.3, 0.3, 0.3)), centre=XYZ + R_WC[:, 2]), name="thing")
    files = folder / "images.npz", write_world(folder, backdrop, *boxes, header=header), robot, thing
    inherited = {key: value for key, value in os.environ.items() if not key.endswith(("DISPLAY", "_GL", "GL_PLATFORM"))}
    command = [sys.executable, "-c", SHOOT, *files, *CAMERAS]
    return subprocess.run(
        command, env=inherited | environment, capture_output=True, text=True, timeout=600, check=False
    )


@pytest.mark.skipif(not ctypes.util.find_library("OSMesa"), reason="needs OSMesa (libosmesa6)")
def test_it_draws_what_the_ray_caster_does_through_every_lens(tmp_path):
    process = shoot(tmp_path, MUJOCO_GL="osmesa")
    assert (process.returncode, process.stderr) == (0, "")
    with np.load(tmp_path / "images.npz") as images:
        for name in (*CAMERAS, "later"):
            cast, drawn = images[f"raycast {name}"].astype(int), images[f"opengl {name}"]
            assert np.mean(np.any(cast != cast[0, 0], axis=-1)) > 0.005, name
            assert np.mean(np.abs(cast - drawn).max(axis=-1) > 8) < 0.0005, name
        assert np.mean(images["opengl later"] != images["opengl plain"]) > 0.02


@pytest.mark.parametrize("backend", ["glfw", "disable"])
def test_without_opengl_the_error_gives_the_ways_out(tmp_path, backend):
    process = shoot(tmp_path, MUJOCO_GL=backend)
    assert process.returncode == 1
    assert process.stderr.startswith("refused: The opengl renderer has no OpenGL")
    assert process.stderr.endswith("set MUJOCO_GL to egl or osmesa, or use 'renderer: raycast'.\n")
