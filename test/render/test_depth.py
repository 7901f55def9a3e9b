"""Depth images against mj_ray and closed forms."""

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support.ray_worlds import OPTICAL, PRIMITIVES, SHAPES, World, pixel_rays, random_rotation, random_spec

from sim_bridge.render.raycast import Lens

LENSES = {
    "perspective": Lens(75, 53, 40.0, 47.0, 33.2, 28.9),
    "orthographic": Lens(75, 53, 9.0, 7.0, 33.2, 28.9, orthographic=True),
}
each_lens = pytest.mark.parametrize("lens", LENSES.values(), ids=LENSES)


def assert_depth_agrees(world, lens, origin, rotation, **options):
    _, depth = world.render(lens, origin, rotation, colour=False)
    world.assert_agrees(depth, *pixel_rays(lens, origin, rotation), **options)


@each_lens
@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_agrees_with_mj_ray(shape, lens):
    random = np.random.default_rng(SHAPES.index(shape))
    world = World(random_spec(random, [shape], count=100, distances=(7.0, 9.0), scale=1.3))
    assert_depth_agrees(world, lens, random.uniform(-0.3, 0.3, 3), random_rotation(random))


@pytest.mark.parametrize(
    "lens",
    [
        pytest.param(Lens(160, 120, 150.0, 150.0, 79.5, 59.5), id="ordinary"),
        pytest.param(Lens(64, 48, 3.0, 3.0, 31.5, 23.5), id="170 degrees"),
        pytest.param(Lens(64, 48, 60.0, 60.0, -30.0, 70.0), id="axis outside the image"),
        pytest.param(Lens(64, 48, -50.0, 20.0, 20.0, 23.5), id="mirrored"),
        pytest.param(Lens(700, 1, 200.0, 200.0, 349.5, 0.0), id="one line"),
        pytest.param(Lens(160, 120, 25.0, 25.0, 79.5, 59.5, orthographic=True), id="orthographic, starting in shapes"),
    ],
)
def test_awkward_lenses_agree_with_mj_ray(lens):
    random = np.random.default_rng(1)
    world = World(random_spec(random, (*PRIMITIVES, "mesh"), count=200))
    assert_depth_agrees(world, lens, random.uniform(-0.3, 0.3, 3), random_rotation(random))


@each_lens
@pytest.mark.parametrize(("near", "far", "expected"), [(1.99, 2.01, 2.0), (2.01, 9.0, -np.inf), (0.1, 1.99, np.inf)])
def test_depth_and_its_limits_are_measured_along_the_axis(lens, near, far, expected):
    world = World.of('<geom type="box" size="0.5 20 20" pos="2.5 0 0"/>')
    assert_allclose(world.render(lens, near=near, far=far, colour=False)[1], expected, atol=1e-5)


@each_lens
def test_limits_only_replace_the_depths_outside_them(lens):
    world = World(random_spec(np.random.default_rng(2), count=150))
    _, free = world.render(lens, colour=False)
    expected = np.where(free < 3.0, -np.inf, np.where(free > 4.5, np.inf, free))
    assert np.isneginf(expected).any()
    assert_allclose(world.render(lens, near=3.0, far=4.5, colour=False)[1], expected, atol=1e-5)


@each_lens
def test_images_made_together_equal_those_made_apart(lens):
    world = World(random_spec(np.random.default_rng(3), count=150))
    colour, depth = world.render(lens, near=3.0)
    colour_alone, no_depth = world.render(lens, near=3.0, depth=False)
    no_colour, depth_alone = world.render(lens, near=3.0, colour=False)
    assert no_depth is None
    assert no_colour is None
    assert_array_equal(depth, depth_alone)
    assert_array_equal(colour, colour_alone)


@each_lens
def test_camera_inside_a_box_sees_its_walls(lens):
    random = np.random.default_rng(4)
    world = World.of('<geom type="box" size="7 8 9" euler="10 20 30"/>')
    assert_depth_agrees(world, lens, np.array([0.3, 0.1, 0.2]), random_rotation(random), least_hits=1.0)


def test_unseen_geoms_are_passed_through():
    world = World.of('<geom type="box" size="0.5 9 9" pos="2.5 0 0"/><geom type="box" size="0.5 9 9" pos="5.5 0 0"/>')
    assert_allclose(world.render(LENSES["perspective"], seen=np.array([False, True]))[1], 5.0, atol=1e-5)


@each_lens
def test_geom_of_each_pixel_is_mj_rays_and_agrees_with_depth(lens):
    world = World(random_spec(np.random.default_rng(5), count=150))
    limits = {"near": 3.0, "far": 5.0, "seen": world.scene.visible}
    depth, geoms = world.scene.identify(world.poses, lens, np.zeros(3), OPTICAL, **limits)
    assert_array_equal(depth, world.render(lens, **limits)[1])
    assert geoms.dtype == np.int32
    assert_array_equal(geoms >= 0, np.isfinite(depth))
    origins, directions = np.broadcast_arrays(*pixel_rays(lens, np.zeros(3), OPTICAL))
    expected, found = [], np.zeros(1, np.int32)
    for origin, direction in zip(origins[geoms >= 0], directions[geoms >= 0], strict=True):
        mujoco.mj_ray(world.model, world.data, origin, direction, None, True, -1, found)
        expected.append(found[0])
    assert len(set(expected)) > 3
    assert np.mean(geoms[geoms >= 0] == expected) > 0.998
