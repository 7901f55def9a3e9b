"""Colour images against OpenGL's lighting equations, and textures against where their texels must fall."""

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support.ray_worlds import OPTICAL, World, pixel_rays, random_rotation

from sim_bridge.render.raycast import Lens

LENS = Lens(61, 45, 50.0, 50.0, 30.0, 22.0)
NO_HEADLIGHT = '<visual><headlight active="0"/></visual>'
FULL_BRIGHT = '<visual><headlight ambient="1 1 1" diffuse="0 0 0" specular="0 0 0"/></visual>'
QUARTERS = np.array([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [255, 255, 0]]], np.uint8)
DOWN = np.diag([1.0, -1.0, -1.0])


def textured(body, picture, assets="", material=""):
    spec = mujoco.MjSpec.from_string(f"""<mujoco>{FULL_BRIGHT}
        <asset>{assets}<material name="m" {material}/></asset><worldbody>{body}</worldbody></mujoco>""")
    height, width, channels = picture.shape
    texture = spec.add_texture(name="t", type=mujoco.mjtTexture.mjTEXTURE_2D, width=width, height=height)
    texture.nchannel, texture.data = channels, picture.tobytes()
    spec.material("m").textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = "t"
    return World(spec)


@pytest.mark.parametrize("kind", ["directional", "point", "spot"])
def test_lit_sphere_follows_the_lighting_equation(kind):
    position, aim = np.array([0.5, 1.0, 1.5]), np.array([2.0, -1.0, -2.0]) / 3
    world = World.of(
        f"""<light type="{kind}" pos="0.5 1 1.5" dir="2 -1 -2" cutoff="18" exponent="6" attenuation="0.5 0.1 0.05"
                   ambient="0.1 0.2 0.1" diffuse="0.9 0.6 0.7" specular="0.5 0.4 0.3"/>
            <geom size="1" pos="3 0.2 -0.1" euler="20 30 40" material="m"/>""",
        '<material name="m" rgba="0.9 0.5 0.3 1" specular="0.8" shininess="0.25" emission="0.1"/>',
        NO_HEADLIGHT,
    )
    origin, directions = pixel_rays(LENS, np.zeros(3), OPTICAL)
    t = world.mj_rays(origin, directions)
    hit = np.isfinite(t)
    points = t[hit, np.newaxis] * directions[hit]
    normals, to_eye = points - (3, 0.2, -0.1), -points / np.linalg.norm(points, axis=1, keepdims=True)
    to_light, strength = np.broadcast_to(-aim, points.shape), 1.0
    if kind != "directional":
        distance = np.linalg.norm(position - points, axis=1, keepdims=True)
        to_light, strength = (position - points) / distance, 1 / (0.5 + 0.1 * distance + 0.05 * distance**2)
    if kind == "spot":
        cosine = -to_light @ aim[:, np.newaxis]
        strength *= (cosine >= np.cos(np.radians(18))) * cosine**6
        assert 0.1 < np.mean(strength > 0) < 0.9
    halfway = (to_light + to_eye) / np.linalg.norm(to_light + to_eye, axis=1, keepdims=True)
    diffuse, shine = (np.sum(normals * way, axis=1, keepdims=True).clip(0) for way in (to_light, halfway))
    matte = 0.1 + strength * ((0.1, 0.2, 0.1) + diffuse * (0.9, 0.6, 0.7))
    gloss = strength * (diffuse > 0) * shine**32 * 0.8 * (0.5, 0.4, 0.3)
    assert_allclose(world.render(LENS)[0][hit], 255 * (matte * (0.9, 0.5, 0.3) + gloss).clip(0, 1), atol=2)


def test_headlight_turns_with_the_camera():
    headlight = '<visual><headlight ambient="0 0 0" diffuse="0.8 0.8 0.8" specular="0 0 0"/></visual>'
    world = World.of('<geom size="1" rgba="1 0.5 0 1"/>', top=headlight)
    rotation = random_rotation(np.random.default_rng(0))
    assert_allclose(world.render(LENS, -3 * rotation[:, 2], rotation)[0][22, 30], (204, 102, 0), atol=1)


def test_geoms_own_colour_overrides_its_materials():
    geoms = '<geom size="0.4" pos="3 1 0" material="m"/><geom size="0.4" pos="3 -1 0" material="m" rgba="0 0 1 1"/>'
    image, _ = World.of(geoms, '<material name="m" rgba="1 0 0 1"/>', FULL_BRIGHT).render(LENS)
    assert_array_equal(image[22, [13, 47]], [(255, 0, 0), (0, 0, 255)])


def test_colour_sees_through_what_is_too_near_and_not_what_is_too_far():
    walls = """<geom type="box" size="0.1 9 9" pos="1 0 0" rgba="1 0 0 1"/>
               <geom type="box" size="0.1 9 9" pos="3 0 0" rgba="0 1 0 1"/>"""
    world = World.of(walls, top=FULL_BRIGHT)
    assert np.all(world.render(LENS, near=2.0)[0] == (0, 255, 0))
    assert_array_equal(world.render(LENS, near=2.0, far=2.5)[0], World.of("").render(LENS)[0])


def test_skybox_has_its_first_colour_above_and_its_second_below():
    world = World.of("", '<texture type="skybox" builtin="gradient" rgb1="1 0 0" rgb2="0 0 1" width="64" height="64"/>')
    assert_allclose(world.render(LENS, rotation=np.eye(3))[0][22, 30], (255, 0, 0), atol=3)
    assert_allclose(world.render(LENS, rotation=DOWN)[0][22, 30], (0, 0, 255), atol=3)


@pytest.mark.parametrize("shape", ['type="plane" size="1 0.7 1"', 'type="box" size="1 0.7 0.1"'])
def test_picture_lies_upright_and_unmirrored_on_a_top_face(shape):
    world = textured(f'<geom {shape} material="m"/>', QUARTERS.repeat(16, 0).repeat(16, 1))
    assert_array_equal(world.render(LENS, (0, 0, 3), DOWN)[0][np.ix_([16, 28], [22, 38])], QUARTERS)


def test_mesh_texture_follows_its_coordinates():
    """A skewed sheet, whose texture encodes u in red and v in green."""
    sheet = """<mesh name="sheet" inertia="shell" vertex="2 1 -1  4 -2 -1  4 -2 1  2 1 1" face="0 1 2  0 2 3"
                     texcoord="0.1 0.9  0.9 0.9  0.9 0.1  0.1 0.1"/>"""
    u, v = np.meshgrid(np.arange(256), np.arange(256))
    picture = np.stack([u, v, 0 * u], axis=-1).astype(np.uint8)
    world = textured('<geom type="mesh" mesh="sheet" material="m" contype="0" conaffinity="0"/>', picture, sheet)
    origin, directions = pixel_rays(LENS, np.zeros(3), OPTICAL)
    t = world.mj_rays(origin, directions + 1e-7)
    image, depth = world.render(LENS)
    hit = np.isfinite(t) & np.isfinite(depth)
    x, _, z = (t[hit, np.newaxis] * directions[hit]).T
    assert hit.mean() > 0.3
    assert_allclose(image[hit][:, :2], 256 * np.column_stack([0.1 + 0.4 * (x - 2), 0.5 - 0.4 * z]) - 0.5, atol=2.5)


def test_distant_checks_blend_to_grey():
    checks = np.indices((64, 64)).sum(axis=0) % 2 * 255
    picture = np.dstack([checks] * 3).astype(np.uint8)
    world = textured('<geom type="plane" size="0 0 1" material="m"/>', picture, material='texuniform="true"')
    assert_allclose(world.render(LENS, (0.3, 0.2, 30), DOWN)[0], 128, atol=2)
    assert world.render(LENS, (0.3, 0.2, 0.1), DOWN)[0].std() > 30


@pytest.mark.parametrize("size", [(1, 1), (1, 9), (37, 5), (100, 333)])
def test_texture_of_any_size_keeps_its_colour_at_every_distance(size):
    picture = np.full((*size, 3), (10, 130, 250), np.uint8)
    image, depth = textured('<geom type="plane" size="0 0 1" material="m"/>', picture).render(LENS, (0, 0, 0.05))
    assert np.isfinite(depth[23:]).all()
    assert np.all(image[23:] == (10, 130, 250))


def test_side_of_a_steep_height_field_is_shaded_flat():
    matte = '<visual><headlight ambient="0 0 0" diffuse="1 1 1" specular="0 0 0"/></visual>'
    field = '<hfield name="ramp" nrow="2" ncol="3" size="0.5 2 2 1" elevation="1 2 4  0.5 2 4"/>'
    world = World.of('<geom type="hfield" hfield="ramp" pos="3 0 0" rgba="1 1 1 1"/>', field, matte)
    image, depth = world.render(LENS, (0, 0.013, 0.017))
    on_side = np.isclose(depth, 2.5, atol=1e-5)
    assert on_side.sum() > 500
    assert np.all(image[on_side] == 255)
