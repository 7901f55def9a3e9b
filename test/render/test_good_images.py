"""Shadows against mj_ray, and smoothed edges and textures against images of many more pixels."""

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from support.ray_worlds import OPTICAL, PRIMITIVES, World, pixel_rays, random_rotation, random_spec

from sim_bridge.render.raycast import Lens

LENS = Lens(150, 101, 110.0, 110.0, 74.5, 50.0)
FULL_BRIGHT = '<visual><headlight ambient="1 1 1" diffuse="0 0 0" specular="0 0 0"/></visual>'
DIM = '<visual><headlight ambient="0.2 0.2 0.2" diffuse="0 0 0" specular="0 0 0"/></visual>'
DOWN = np.diag([1.0, -1.0, -1.0])
LAMP, AIM = np.array([0.5, 1.5, 2.0]), np.array([6.0, -2.0, -3.0]) / 7


def image(world, lens=LENS, *pose, **options):
    return world.render(lens, *pose, depth=False, **options)[0].astype(float)


def finely(world, *pose, times=8):
    """Each pixel is the mean of many of a plain image."""
    centre = ((each + 0.5) * times - 0.5 for each in (LENS.cx, LENS.cy))
    fine = image(world, Lens(LENS.width * times, LENS.height * times, LENS.fx * times, LENS.fy * times, *centre), *pose)
    return fine.reshape(LENS.height, times, LENS.width, times, 3).mean(axis=(1, 3))


def lit_world(kind, brightness, *, casts=True):
    spec = random_spec(np.random.default_rng(0), (*PRIMITIVES, "mesh"), count=150)
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_BOX, size=(0.1, 20, 20), pos=(7, 0, 0), rgba=(1, 1, 1, 1))
    light = spec.worldbody.add_light(type=getattr(mujoco.mjtLightType, f"mjLIGHT_{kind}"), pos=LAMP, dir=AIM)
    light.diffuse, light.specular, light.cutoff, light.exponent = [brightness] * 3, [0] * 3, 50, 0
    light.castshadow = casts
    spec.visual.headlight.diffuse = spec.visual.headlight.specular = (0, 0, 0)
    return World(spec)


@pytest.mark.parametrize("lens", [LENS, Lens(150, 101, 15.0, 15.0, 74.5, 50.0, True)], ids=["lens", "orthographic"])
@pytest.mark.parametrize("kind", ["DIRECTIONAL", "POINT", "SPOT"])
def test_shadows_fall_where_mj_ray_finds_the_light_blocked(kind, lens):
    world = lit_world(kind, 0.8)
    origins, directions = pixel_rays(lens, np.zeros(3), OPTICAL)
    points = origins + (world.mj_rays(origins, directions)[..., np.newaxis] - 1e-3) * directions
    is_sun = kind == "DIRECTIONAL"
    is_blocked = world.mj_rays(points, -AIM if is_sun else LAMP - points) < (np.inf if is_sun else 1)
    lit, dark = image(world, lens), image(lit_world(kind, 0.0), lens)
    _, geoms = world.scene.identify(world.poses, lens, (0, 0, 0), OPTICAL, near=0, far=99, seen=world.scene.visible)
    regions = 2 * geoms + is_blocked
    shows = (ndimage.minimum_filter(regions, 3) == ndimage.maximum_filter(regions, 3)) & ((lit - dark).max(axis=2) > 30)
    good = image(world, lens, good=True)
    is_darker = np.abs(good - dark).sum(axis=2) < np.abs(good - lit).sum(axis=2)
    assert min(np.sum(shows & is_blocked), np.sum(shows & ~is_blocked)) > 300
    assert np.mean(is_darker[shows] == is_blocked[shows]) > 0.995


def test_light_that_casts_no_shadows_shines_through():
    world = lit_world("POINT", 0.8, casts=False)
    assert np.abs(image(world, good=True) - finely(world)).mean() < 1


@pytest.mark.parametrize(("alpha", "level"), [(1, 51), (0.3, 204)])
def test_what_is_out_of_view_casts_a_shadow_unless_it_is_glass(alpha, level):
    body = f"""<light type="directional" dir="0 0 -1" diffuse="0.6 0.6 0.6" specular="0 0 0"/>
        <geom type="plane" size="0 0 1" rgba="1 1 1 1"/>
        <geom type="box" size="0.5 9 0.1" pos="0 0 9" rgba="1 1 1 {alpha}"/>"""
    seen = image(World.of(body, top=DIM), LENS, (0, 0, 2), DOWN, good=True)
    assert_allclose(seen[:, 50:100], level, atol=1)
    assert_allclose(seen[:, :45], 204, atol=1)


def test_edges_are_nearer_to_a_finer_image_than_plain_ones():
    world = lit_world("DIRECTIONAL", 0.8, casts=False)
    pose = (0, 0, 0), random_rotation(np.random.default_rng(1))
    plain, good = (np.square(image(world, LENS, *pose, good=each) - finely(world, *pose)).mean() for each in (0, 1))
    assert good < 0.2 * plain


def test_smoothing_keeps_the_area_and_the_middle_of_a_square():
    body = """<geom type="box" size="0.01 9 9" pos="3 0 0" rgba="0 0 0 1"/>
        <geom type="box" size="1e-6 0.2 0.2" pos="2 0.013 0.021" euler="8 0 0" rgba="1 1 1 1"/>"""
    cover = image(World.of(body, top=FULL_BRIGHT), good=True)[..., 0] / 255
    assert set(np.round(4 * cover).ravel()) == {0, 1, 2, 3, 4}
    assert_allclose(cover.sum(), (0.4 * 55) ** 2, rtol=0.005)
    assert_allclose(ndimage.center_of_mass(cover), (50 - 0.021 * 55, 74.5 - 0.013 * 55), atol=0.04)


def with_picture(body, picture, roles, top=FULL_BRIGHT):
    spec = mujoco.MjSpec.from_string(
        f'<mujoco>{top}<asset><material name="m"/></asset><worldbody>{body}</worldbody></mujoco>'
    )
    height, width, channels = picture.shape
    texture = spec.add_texture(name="t", type=mujoco.mjtTexture.mjTEXTURE_2D, width=width, height=height)
    texture.nchannel, texture.data = channels, picture.tobytes()
    for role in roles:
        spec.material("m").textures[getattr(mujoco.mjtTextureRole, f"mjTEXROLE_{role}")] = "t"
    return World(spec)


def test_stripes_that_run_into_the_distance_stay_sharper():
    stripes = np.broadcast_to((np.arange(512) // 8 % 2 * 255).astype(np.uint8)[:, None, None], (512, 512, 3))
    world = with_picture('<geom type="plane" size="5 5 1" material="m"/>', stripes.copy(), ["RGB"])
    pose, floor = ((0, 0, 0.5), OPTICAL), slice(64, 80)
    plain, good = (np.abs(image(world, LENS, *pose, good=each) - finely(world, *pose))[floor].mean() for each in (0, 1))
    assert good < 0.6 * plain


@pytest.mark.parametrize(("roles", "through"), [(["RGBA"], (0, 0, 255)), (["RGB"], (255, 0, 0))])
def test_colour_passes_through_the_holes_of_a_texture_and_depth_does_not(roles, through):
    picture = np.full((64, 64, 4), (255, 0, 0, 255), np.uint8)
    picture[:, :32, 3] = 0
    body = '<geom type="plane" size="2 2 1" material="m"/><geom type="plane" size="0 0 1" pos="0 0 -1" rgba="0 0 1 1"/>'
    colour, depth = with_picture(body, picture, roles).render(LENS, (0, 0, 2), DOWN)
    assert_array_equal(colour[50, [30, 120]], [through, (255, 0, 0)])
    assert_allclose(depth, 2, atol=1e-5)


@pytest.mark.parametrize("good", [False, True])
def test_each_pane_tints_a_ray_once(good):
    body = """<geom type="box" size="0.1 9 9" pos="1 0 0" rgba="1 0 0 0.25"/>
        <geom type="box" size="0.1 9 9" pos="2 0 0" rgba="0 1 0 0.5"/>
        <geom type="box" size="0.1 9 9" pos="3 0 0" rgba="0 0 1 1"/>"""
    seen = image(World.of(body, top=FULL_BRIGHT), good=good)
    assert_allclose(seen, np.broadcast_to(255 * np.array([0.25, 0.375, 0.375]), seen.shape), atol=1)


@pytest.mark.parametrize("lamp", ['type="sphere" size="0.2"', 'type="mesh" mesh="few"', 'type="mesh" mesh="many"'])
def test_light_shines_out_of_its_lamp_and_not_through_another(lamp):
    balls = "".join(
        f'<mesh name="{name}" builtin="sphere" params="{level}" scale="0.2 0.2 0.2"/>'
        for name, level in (("few", 1), ("many", 4))
    )
    body = f"""<light type="point" pos="0 0 4" diffuse="0.6 0.6 0.6" specular="0 0 0"/><geom {lamp} pos="0 0 4"/>
        <geom {lamp} pos="0.3 0 3"/><geom type="plane" size="0 0 1" rgba="1 1 1 1"/>"""
    seen = image(World.of(body, balls, DIM), LENS, (0, 0, 2), DOWN, good=True)
    assert_allclose(seen[50, [70, 140], 0], (204, 51), atol=1)
