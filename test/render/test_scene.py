"""A RayCaster as a whole: threads, independence from its model, rebuilding, and what a geom encloses."""

import gc
import threading
from concurrent.futures import ThreadPoolExecutor

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support.ray_worlds import PRIMITIVES, World, add_shape, lumpy_ring, random_rotation, random_spec, sweep

from sim_bridge.render.raycast import Lens, RayCaster, ScanPattern, trees

PATTERN = ScanPattern.grid(np.linspace(-0.6, 0.6, 64), np.linspace(0.0, 6.2, 512))
LENS = Lens(200, 150, 120.0, 120.0, 99.5, 74.5)


def observe(world, seed):
    origins, rotations = sweep(np.random.default_rng(seed), 512)
    return [
        a.tobytes() for a in (*world.scan(PATTERN, origins, rotations), *world.render(LENS, origins[0], rotations[0]))
    ]


def test_threads_that_cast_at_once_get_the_same_bits():
    world = World(random_spec(np.random.default_rng(0), count=160))
    expected = [observe(world, seed) for seed in range(8)]
    together = threading.Barrier(4, timeout=60)

    def work(seed):
        together.wait()
        return observe(world, seed % 8)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(32))) == expected * 4


def test_scenes_built_by_several_threads_at_once_are_alike():
    def work(_):
        return observe(World(random_spec(np.random.default_rng(100), ["mesh", "hfield"])), 0)

    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(work, range(4))
    assert others == [first] * 3


def test_scene_keeps_nothing_of_its_model():
    world = World(random_spec(np.random.default_rng(1)))
    expected = observe(world, 0)
    for name in ("geom_size", "geom_rgba", "geom_type", "mesh_vert", "mesh_face", "mesh_normal", "hfield_data"):
        getattr(world.model, name)[:] = 0
    assert observe(world, 0) == expected


@pytest.fixture
def sorted_meshes(monkeypatch):
    """Grows by one for each mesh whose tree is built from nothing."""
    calls, sort = [], trees._sort_faces
    monkeypatch.setattr(trees, "_sort_faces", lambda *arguments: calls.append(sort(*arguments)))
    return calls


def test_recompiled_model_sorts_only_its_new_meshes(sorted_meshes):
    random = np.random.default_rng(101)
    spec = random_spec(random, ["mesh", "hfield"], count=30)
    RayCaster(spec.compile())
    gc.collect()
    assert len(sorted_meshes) == 30
    add_shape(spec, random, "mesh", (2.0, 0, 0))
    world = World(spec)
    assert len(sorted_meshes) == 31
    elevations, azimuths = np.linspace(-1, 1, 30), np.linspace(0, 6, 90)
    pattern = ScanPattern.grid(elevations, azimuths)
    world.assert_scan_agrees((elevations[:, np.newaxis], azimuths), pattern, (0, 0, 0), np.eye(3))


def test_trees_that_were_used_longest_ago_are_forgotten(sorted_meshes, monkeypatch):
    monkeypatch.setattr(trees, "_KEPT_FACES", 1000)
    random = np.random.default_rng(102)
    first, second, third = (mesh_world(*lumpy_ring(random, 24, 10)).model for _ in range(3))
    RayCaster(second), RayCaster(third)
    assert len(sorted_meshes) == 3
    RayCaster(first)
    assert len(sorted_meshes) == 4


def mesh_world(vertices, faces):
    spec = mujoco.MjSpec()
    shell = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
    spec.add_mesh(name="mesh", uservert=np.ravel(vertices), userface=np.ravel(faces), inertia=shell)
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname="mesh", contype=0, conaffinity=0)
    return World(spec)


@pytest.mark.parametrize("count", [2, 15, 16, 17, 255, 256, 257, 4097])
def test_every_triangle_is_found_whatever_the_depth_of_the_tree(count):
    """Loose triangles in one plane, each with a ray aimed at its middle."""
    random = np.random.default_rng(count)
    cells = np.column_stack([np.full(count, 50.0), *np.divmod(random.permutation(count), 64)]) * 0.1
    vertices = cells[:, np.newaxis] + [(0, -0.03, -0.03), (0, 0.04, -0.02), (0, 0.0, 0.04)]
    x, y, z = cells.T
    pattern = ScanPattern.free([np.arctan2(z, np.hypot(x, y))], [np.arctan2(y, x)])
    ranges, _ = mesh_world(vertices, np.arange(3 * count)).scan(pattern)
    np.testing.assert_allclose(ranges[0], np.linalg.norm(cells, axis=1), atol=1e-4)


def test_repeated_and_degenerate_triangles_do_no_harm():
    vertices, faces = lumpy_ring(np.random.default_rng(2))
    litter = np.vstack([faces, np.tile(faces[:1], (300, 1)), faces[:, [0, 0, 1]], faces[:, [2, 2, 2]]])
    expected, _ = mesh_world(vertices, faces).scan(PATTERN)
    assert np.isfinite(expected).mean() > 0.3
    np.testing.assert_allclose(mesh_world(vertices, litter).scan(PATTERN)[0], expected, atol=1e-3)


@pytest.mark.parametrize("shape", PRIMITIVES)
def test_primitive_encloses_the_points_that_mj_ray_finds_walled_in(shape):
    random, spec = np.random.default_rng(3), mujoco.MjSpec()
    add_shape(spec, random, shape, (1.0, 2.0, 3.0))
    world = World(spec)
    points = random.normal((1.0, 2.0, 3.0), 0.3, (300, 3))
    direction = random_rotation(random)[0]
    expected = np.isfinite(world.mj_rays(points, direction) + world.mj_rays(points, -direction))
    assert 0 < expected.sum() < 300
    assert_array_equal([world.scene.encloses(world.poses, 0, point) for point in points], expected)


def test_ring_encloses_its_tube_and_its_surface_but_not_its_hole():
    vertices, faces = lumpy_ring(np.random.default_rng(4))
    world = mesh_world(vertices * (1, 1, 0.5), faces)
    points = np.array([vertices[:10].mean(axis=0), vertices[0], vertices.mean(axis=0)]) * (1, 1, 0.5)
    assert [world.scene.encloses(world.poses, 0, point) for point in points] == [True, True, False]


def test_ground_encloses_what_is_under_it():
    field = '<hfield name="pit" nrow="3" ncol="3" size="1 1 2 0.5" elevation="1 1 1  1 0 1  1 1 1"/>'
    world = World.of('<geom type="plane" size="0 0 1"/><geom type="hfield" hfield="pit"/>', field)
    for geom in (0, 1):
        assert world.scene.encloses(world.poses, geom, (0.01, 0.02, -0.2))
        assert not world.scene.encloses(world.poses, geom, (0.01, 0.02, 0.2))
