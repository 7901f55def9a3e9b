"""Scans against mj_ray, and against closed forms where mj_ray has no answer."""

import math

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support.ray_worlds import (
    PRIMITIVES,
    SHAPES,
    World,
    add_shape,
    directions_of,
    lumpy_ring,
    random_rotation,
    random_spec,
    sweep,
)

from sim_bridge.render.raycast import Poses, ScanPattern

AHEAD = ScanPattern.grid([0.0], [0.0])


def grid(elevations, azimuths):
    return (np.asarray(elevations)[:, np.newaxis], azimuths), ScanPattern.grid(elevations, azimuths)


def globe(rows=37, columns=101):
    """Every direction, both poles included."""
    return grid(np.linspace(-math.pi / 2, math.pi / 2, rows), np.arange(columns) * math.tau / columns)


def scattered(random, rows=7, columns=601):
    angles = np.arcsin(random.uniform(-1, 1, (rows, columns))), random.uniform(-math.tau, math.tau, (rows, columns))
    return angles, ScanPattern.free(*angles)


def wall(x, attributes=""):
    return f'<geom type="box" size="0.5 9 9" pos="{x + 0.5} 0 0" {attributes}/>'


@pytest.mark.parametrize("moving", [False, True], ids=["still", "moving"])
@pytest.mark.parametrize("layout", ["grid", "free"])
@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_agrees_with_mj_ray(shape, layout, moving):
    random = np.random.default_rng([SHAPES.index(shape), layout == "grid", moving])
    world = World(random_spec(random, [shape], count=80 if shape == "plane" else 48))
    angles, pattern = globe() if layout == "grid" else scattered(random)
    world.assert_scan_agrees(angles, pattern, *sweep(random, pattern.directions.shape[2] if moving else 1))


@pytest.mark.parametrize("seed", range(6))
def test_dense_scan_of_mixed_shapes_agrees_with_mj_ray(seed):
    """Close rays make narrow bundles, which is when most is culled."""
    random = np.random.default_rng(seed)
    world = World(random_spec(random, count=160))
    angles, pattern = grid(np.linspace(-0.25, 0.3, 48), np.linspace(-1.0, 1.0, 250))
    world.assert_scan_agrees(angles, pattern, *sweep(random, 250, metres=0.2 * seed, radians=0.3 * seed))


@pytest.mark.parametrize(
    ("elevations", "azimuths"),
    [
        pytest.param([0.0], np.linspace(-2.356, 2.356, 811), id="one row"),
        pytest.param(np.linspace(-1.5, 1.5, 700), [0.4], id="one column"),
        pytest.param(np.linspace(-0.3, 0.3, 9), np.linspace(2.6, 3.7, 200), id="across pi"),
        pytest.param(np.linspace(-0.3, 0.3, 9), np.linspace(5.7, 6.9, 200), id="across two pi"),
        pytest.param([-0.1, 0.2], np.linspace(-7.0, 7.0, 900), id="more than a turn"),
        pytest.param(np.linspace(0.9, 2.2, 30), np.linspace(0.0, 6.2, 70), id="over the pole"),
        pytest.param(np.linspace(0.5, -0.5, 17), np.linspace(3.0, -3.0, 129), id="descending"),
        pytest.param([-0.9, -0.1, -0.09, 0.0, 0.0, 0.7], np.geomspace(0.01, 6.0, 300), id="uneven"),
    ],
)
def test_awkward_grids_agree_with_mj_ray(elevations, azimuths):
    random = np.random.default_rng(1)
    world = World(random_spec(random, count=200))
    world.assert_scan_agrees(*grid(elevations, azimuths), *sweep(random, len(azimuths)))


@pytest.mark.parametrize(
    ("spec", "origin"),
    [
        pytest.param({"distances": (150, 230), "scale": 25.0}, (0, 0, 0), id="200 m away"),
        pytest.param({"centre": (4e5, -5e6, 300)}, (4e5, -5e6, 300), id="in map coordinates"),
        pytest.param({"distances": (0.03, 0.07), "scale": 0.01}, (0, 0, 0), id="millimetres across"),
    ],
)
def test_accuracy_holds_at_any_distance_and_size(spec, origin):
    random = np.random.default_rng(2)
    World(random_spec(random, **spec)).assert_scan_agrees(*globe(), origin, random_rotation(random), least_hits=0.04)


@pytest.mark.parametrize("shape", [*PRIMITIVES, "mesh", "hfield"])
def test_small_shape_is_found_from_far_away(shape):
    random, spec = np.random.default_rng(3), mujoco.MjSpec()
    add_shape(spec, random, shape, (200.0, 0, 0), scale=0.3)
    fan = np.linspace(-0.0015, 0.0015, 50)
    World(spec).assert_scan_agrees(*grid(fan, fan), (0, 0, 0), np.eye(3), least_hits=0.01, most_grazing=0.01)


@pytest.mark.parametrize("shape", PRIMITIVES)
def test_rays_from_inside_a_shape_meet_its_wall(shape):
    random, spec = np.random.default_rng(4), mujoco.MjSpec()
    add_shape(spec, random, shape, (0.1, 0.2, -0.1), scale=15.0)
    add_shape(spec, random, "box", (0.7, 0.5, 0.0), scale=0.3)
    World(spec).assert_scan_agrees(*globe(), *sweep(random, 101, metres=0.2), least_hits=1.0)


def test_no_ray_escapes_a_closed_mesh_through_a_vertex_or_an_edge():
    random, spec = np.random.default_rng(5), mujoco.MjSpec()
    vertices, faces = lumpy_ring(random, 60, 30)
    spec.add_mesh(name="ring", uservert=vertices.ravel(), userface=faces.ravel())
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname="ring")
    inside = vertices[:30].mean(axis=0)
    x, y, z = (np.vstack([vertices, (vertices[faces] + vertices[np.roll(faces, 1, 1)]).reshape(-1, 3) / 2]) - inside).T
    ranges, _ = World(spec).scan(ScanPattern.free([np.arctan2(z, np.hypot(x, y))], [np.arctan2(y, x)]), inside)
    assert np.isfinite(ranges).all()


def test_rays_along_the_axes_of_unturned_shapes_agree_with_mj_ray():
    """Directions with components of exactly zero make infinities and NaN inside the kernels."""
    random = np.random.default_rng(6)
    for shape in (*PRIMITIVES, "mesh", "hfield"):
        spec = mujoco.MjSpec()
        add_shape(spec, random, shape, (0, 0, 0)).quat = (1, 0, 0, 0)
        world, pattern = World(spec), ScanPattern.grid([0.0], np.zeros(300))
        for axis in range(6):
            rotation = np.roll(np.eye(3), axis, axis=0) * ((1, 1, 1) if axis < 3 else (-1, -1, 1))
            origins = random.uniform(-0.7, 0.7, (300, 3)) - 3 * rotation[:, 0]
            world.assert_scan_agrees((np.zeros((1, 300)), 0.0), pattern, origins, np.tile(rotation, (300, 1, 1)))


@pytest.mark.parametrize("floor", ['type="plane" size="0 0 1"', 'type="box" size="500 500 0.0005" pos="0 0 -0.0005"'])
def test_rays_that_skim_a_floor_have_the_closed_form_range(floor):
    distances = np.geomspace(0.5, 240.0, 64)
    pattern = ScanPattern.grid(-np.arcsin(0.3 / distances), np.linspace(0, 6, 16))
    ranges, _ = World.of(f"<geom {floor}/>").scan(pattern, (31.0, -17.0, 0.3))
    assert_allclose(ranges, np.tile(distances[:, np.newaxis], 16), atol=1e-3, rtol=0)


def test_level_rays_miss_an_endless_plane():
    ranges, _ = World.of('<geom type="plane" size="0 0 1"/>').scan(ScanPattern.grid([0.0], range(6)), (0, 0, 0.01))
    assert_array_equal(ranges, np.inf)


def test_plane_is_seen_from_behind():
    ranges, _ = World.of('<geom type="plane" size="0 0 1" pos="2 0 0" zaxis="1 0 0"/>').scan(AHEAD)
    assert_allclose(ranges, 2.0, atol=1e-5)


@pytest.mark.parametrize("shape", PRIMITIVES)
def test_outline_is_sharp_to_a_tenth_of_a_millimetre(shape):
    world = World.of(f'<geom type="{shape}" size="0.5 0.5 0.5" pos="30 0 0"/>')
    origins = [(0, 0.4999, 0), (0, 0.5001, 0), (0, -0.4999, 0), (0, -0.5001, 0)]
    ranges, _ = world.scan(ScanPattern.grid([0.0], np.zeros(4)), origins, [np.eye(3)] * 4)
    assert np.isfinite(ranges[0]).tolist() == [True, False, True, False]


@pytest.mark.parametrize(
    ("near", "far", "expected"), [(1.99, 2.01, 2.0), (2.01, 9.0, -np.inf), (0.1, 1.99, np.inf), (0.0, np.inf, 2.0)]
)
def test_a_wall_too_near_blinds_and_one_too_far_is_missed(near, far, expected):
    ranges, intensities = World.of(wall(2) + wall(5)).scan(AHEAD, near=near, far=far)
    assert_allclose(ranges, expected, atol=1e-5)
    assert (intensities > 0) == math.isfinite(expected)


def test_limits_only_replace_the_ranges_outside_them():
    random = np.random.default_rng(7)
    world, (_, pattern), path = World(random_spec(random)), globe(), sweep(random, 101, metres=2.0)
    free, _ = world.scan(pattern, *path)
    expected = np.where(free < 3.0, -np.inf, np.where(free > 4.5, np.inf, free))
    assert np.isneginf(expected).any()
    assert_allclose(world.scan(pattern, *path, near=3.0, far=4.5)[0], expected, atol=1e-5)


def test_far_counts_from_each_columns_own_origin():
    ranges, _ = World.of(wall(10)).scan(ScanPattern.grid([0], [0, 0]), [(9, 0, 0), (0, 0, 0)], [np.eye(3)] * 2, far=2)
    assert_allclose(ranges, [[1.0, np.inf]], atol=1e-5)


def test_hidden_groups_and_clear_geoms_are_passed_through():
    hidden = wall(1, 'group="3"') + wall(3, 'rgba="1 1 1 0"') + wall(5, 'material="clear"')
    world = World.of(hidden + wall(7, 'group="2"'), '<material name="clear" rgba="1 1 1 0"/>')
    assert_allclose(world.scan(AHEAD)[0], 7.0, atol=1e-5)
    assert_allclose(world.scan(AHEAD, seen=np.array([False, True, False, True]))[0], 3.0, atol=1e-5)


def test_any_subset_of_the_geoms_agrees_with_mj_ray():
    random = np.random.default_rng(8)
    spec = random_spec(random, count=120)
    for geom in spec.geoms:
        geom.group = random.integers(6)
    World(spec).assert_scan_agrees(*globe(), *sweep(random, 101))


@pytest.mark.parametrize("body", ["", wall(2, 'group="4"')], ids=["no geoms", "none seen"])
def test_empty_world_gives_misses(body):
    ranges, intensities = World.of(body).scan(globe()[1])
    assert_array_equal(ranges, np.inf)
    assert_array_equal(intensities, 0)


def test_carried_geoms_are_seen_from_the_last_pose_and_the_rest_from_each():
    random = np.random.default_rng(9)
    world, (angles, pattern), (origins, rotations) = World(random_spec(random, count=96)), globe(), sweep(random, 101)
    carried = random.random(96) < 0.5
    directions_S = directions_of(*angles)
    world.model.geom_group = np.where(carried, 0, 5)
    own = world.mj_rays(origins[-1], directions_S @ rotations[-1].T)
    world.model.geom_group = np.where(carried, 5, 0)
    rest = world.mj_rays(origins, np.einsum("cij,rcj->rci", rotations, directions_S))
    expected = np.minimum(own, rest)

    ranges, intensities = world.scan(pattern, origins, rotations, carried=carried, near=3.0)
    assert_allclose(ranges, np.where(expected < 3.0, -np.inf, expected), atol=1e-3)
    _, of_own = world.scan(pattern, origins[-1], rotations[-1], seen=carried, near=3.0)
    _, of_rest = world.scan(pattern, origins, rotations, seen=~carried, near=3.0)
    assert_allclose(intensities, np.where(own < rest, of_own, of_rest), atol=0.1)


def test_scan_uses_the_poses_that_it_is_given():
    world = World.of(f"<body><freejoint/>{wall(2)}</body>")
    before = world.poses
    world.data.qpos[0] = 1.5
    mujoco.mj_forward(world.model, world.data)
    world.poses = Poses.of(world.data)
    assert_allclose(world.scan(AHEAD)[0], 3.5, atol=1e-5)
    world.poses = before
    assert_allclose(world.scan(AHEAD)[0], 2.0, atol=1e-5)


@pytest.mark.parametrize("shape", [*PRIMITIVES, "plane"])
def test_intensity_of_white_is_the_cosine_to_mj_rays_normal(shape):
    random = np.random.default_rng(10)
    spec = random_spec(random, [shape])
    for geom in spec.geoms:
        geom.rgba = (1, 1, 1, 1)
    world, (angles, pattern) = World(spec), globe()
    expected = []
    for direction in directions_of(*angles).reshape(-1, 3):
        normal = np.zeros(3)
        mujoco.mj_ray(world.model, world.data, np.zeros(3), direction, None, True, -1, None, normal)
        expected.append(255 * abs(normal @ direction))
    assert np.count_nonzero(expected) > 100
    assert_allclose(world.scan(pattern)[1].ravel(), expected, atol=0.5)


def test_darker_surfaces_return_less_but_never_nothing():
    black, grey, white = (World.of(wall(2, f'rgba="{v} {v} {v} 1"')).scan(AHEAD)[1].item() for v in (0, 0.4, 1))
    assert 0 < black < grey < white <= 255


def test_ranges_are_the_same_without_intensity():
    world, (_, pattern) = World(random_spec(np.random.default_rng(11))), globe()
    ranges, intensities = world.scan(pattern, intensity=False)
    assert intensities is None
    assert_array_equal(ranges, world.scan(pattern)[0])


@pytest.mark.parametrize("bad", [np.nan, np.inf, 1e300])
def test_poses_of_a_diverged_simulation_give_misses(bad):
    random = np.random.default_rng(12)
    world, (_, pattern) = World(random_spec(random)), globe()
    assert_array_equal(world.scan(pattern, (bad, 0, 0))[0], np.inf)
    assert_array_equal(world.scan(pattern, rotations=np.full((3, 3), bad))[0], np.inf)
    expected, _ = world.scan(pattern, seen=np.arange(48) >= 24)
    world.poses.geom_xpos[:12], world.poses.geom_xmat[12:24] = bad, bad
    assert_array_equal(world.scan(pattern)[0], expected)


def test_arguments_of_the_wrong_shape_are_refused():
    world, pattern = World.of(wall(2)), ScanPattern.grid([0], [0, 1, 2])
    with pytest.raises(ValueError, match="1 or 3 poses"):
        world.scan(pattern, np.zeros((2, 3)), [np.eye(3)] * 2)
    with pytest.raises(ValueError, match="this scene's 1 geoms"):
        world.scan(pattern, seen=np.ones(2, bool))
    world.poses = World.of(wall(2) + wall(4)).poses
    with pytest.raises(ValueError, match="this scene's 1 geoms"):
        world.scan(pattern)


@pytest.mark.parametrize("elevations", [[], [np.nan], [np.inf]])
def test_pattern_needs_finite_angles(elevations):
    with pytest.raises(ValueError, match="finite angles"):
        ScanPattern.grid(elevations, [0.0])
    with pytest.raises(ValueError, match="finite angles"):
        ScanPattern.free([elevations], 0.0)
