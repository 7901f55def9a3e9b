"""Large triangles are drawn and small ones are cast, ray by ray. Both ways, and their mixture, against mj_ray."""

import mujoco
import numpy as np
import pytest
import trimesh
from support.ray_worlds import World, pixel_rays, random_rotation, sweep

from sim_bridge.render.raycast import Lens, ScanPattern

ANGLES = np.linspace(-0.5, 0.5, 48)[:, np.newaxis], np.linspace(0, 6.2, 300)
PATTERN = ScanPattern.grid(ANGLES[0].ravel(), ANGLES[1])


def world_of(*meshes):
    spec, shell = mujoco.MjSpec(), mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
    for index, mesh in enumerate(meshes):
        spec.add_mesh(name=f"m{index}", uservert=mesh.vertices.ravel(), userface=mesh.faces.ravel(), inertia=shell)
        spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname=f"m{index}", contype=0, conaffinity=0)
    return World(spec)


def cave(subdivisions):
    """Closed around the origin, and much nearer on one side."""
    ball = trimesh.creation.icosphere(subdivisions, 5.0)
    bumps = 1 + 0.03 * np.sin(ball.vertices @ [[3, 1], [1, -2], [2, 2]]).sum(axis=1, keepdims=True)
    return trimesh.Trimesh(ball.vertices * bumps + (2.5, 0.4, -0.3), ball.faces, process=False)


@pytest.mark.parametrize("subdivisions", [0, 2, 4, 6])
def test_closed_mesh_of_any_fineness_agrees_with_mj_ray_and_lets_no_ray_out(subdivisions):
    random, world = np.random.default_rng(subdivisions), world_of(cave(subdivisions))
    world.assert_scan_agrees(ANGLES, PATTERN, *sweep(random, 300), least_hits=1.0)
    lens, rotation = Lens(90, 70, 50.0, 50.0, 44.5, 34.5), random_rotation(random)
    depth = world.render(lens, rotation=rotation, colour=False)[1]
    world.assert_agrees(depth, *pixel_rays(lens, np.zeros(3), rotation), least_hits=1.0)
    dense = ScanPattern.grid(np.linspace(-1.5, 1.5, 512), np.linspace(0, 6.2, 2048))
    assert np.isfinite(world.scan(dense, *sweep(random, 2048), intensity=False)[0]).all()
    assert np.isfinite(world.render(Lens(1200, 900, 400.0, 400.0, 599.5, 449.5), colour=False)[1]).all()


def test_slivers_that_cross_the_whole_view_agree_with_mj_ray():
    random = np.random.default_rng(7)
    rods = [trimesh.creation.cylinder(0.05, sections=40, segment=ends) for ends in random.uniform(-6, 6, (40, 2, 3))]
    world_of(sum(rods[1:], rods[0])).assert_scan_agrees(ANGLES, PATTERN, *sweep(random, 300))


@pytest.mark.parametrize("speed", [0.0, 0.3])
def test_level_rays_beside_a_table_top_at_their_own_height_miss_it(speed):
    table = trimesh.creation.box(bounds=[(2, -0.5, -1), (3, 0.5, 0)])
    azimuths = np.linspace(-1, 1, 2000)
    origins = np.outer(np.linspace(0, speed, 2000), (1, 0, 0))
    ranges, _ = world_of(table).scan(ScanPattern.grid([0.0], azimuths), origins, np.tile(np.eye(3), (2000, 1, 1)))
    assert np.isinf(ranges[0, np.abs(np.tan(azimuths)) * (2 - speed) > 0.501]).all()
