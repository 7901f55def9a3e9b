"""What cameras and lidars see of an SDFormat world. Gazebo Harmonic gave the levels and the sides that are named."""

import ctypes.util
import os
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image
from support.mesh_files import TEXTURED, save_dae, save_picture
from support.sdf_parts import box, element, mesh, scenery, shape, thing, write_world

from sim_bridge import Simulation

QUARTERS = np.array([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [255, 255, 0]]], np.uint8)
WHITE_IN_AMBIENT = 138 / 255
"""In an ambient light of 0.8."""
QUARTER_TURN = np.pi / 2
SHOOT = """
import sys, numpy, sim_bridge
sim = sim_bridge.Simulation(sys.argv[1], renderer="opengl")
sim.step(101)
numpy.save(sys.argv[2], sim.robot("eye").sensor("link").read().pixels)
"""


def seen_only(geometry, **values):
    return shape(geometry, ["visual"], **values)


def eye(pose, kind="camera"):
    camera = {"horizontal_fov": QUARTER_TURN, "image": {"width": 40, "height": 40}}
    lidar = {"scan": {"horizontal": {"samples": 3, "min_angle": -0.5, "max_angle": 0.5}}, "range": {"max": 20}}
    values = {"camera": camera} if kind == "camera" else {"lidar": lidar}
    sensor = element("sensor", "eye", topic="eye", update_rate=10, **values)
    return scenery("eye", sensor.replace("<sensor", f'<sensor type="{kind}"'), pose=pose)


@pytest.fixture(params=["raycast", "opengl"])
def shoot(request, tmp_path):
    """Gives an image (40, 40, 3) from a pose in a world. OpenGL needs a process of its own."""
    if request.param == "opengl" and not ctypes.util.find_library("OSMesa"):
        pytest.skip("needs OSMesa (libosmesa6)")

    def image(pose, *parts, **scene):
        world = write_world(tmp_path, eye(pose), *parts, scene={"ambient": (0.8, 0.8, 0.8, 1), **scene})
        if request.param == "opengl":
            command = [sys.executable, "-c", SHOOT, world, tmp_path / "image.npy"]
            subprocess.run(command, env=os.environ | {"MUJOCO_GL": "osmesa"}, check=True, timeout=600)
            return np.load(tmp_path / "image.npy").astype(float)
        sim = Simulation(world)
        sim.step(101)
        return sim.robot("eye").sensor("link").read().pixels.astype(float)

    return image


@pytest.fixture
def picture(tmp_path):
    return save_picture(tmp_path / "picture.png", QUARTERS.repeat(16, axis=0).repeat(16, axis=1))


def albedo(path):
    return {"diffuse": (1, 1, 1, 1), "pbr": {"metal": {"albedo_map": str(path), "metalness": 0}}}


def assert_shows_quarters(image):
    assert_allclose(image[10::20, 10::20], WHITE_IN_AMBIENT * QUARTERS, atol=3)


def test_glass_tints_what_is_behind_it_and_the_background_fills_the_rest(shoot, request):
    wall = scenery("wall", seen_only(box(0.1, 9, 3), material={"diffuse": (0, 0, 1, 1)}), pose=(3, 0, -1.5, 0, 0, 0))
    pane = seen_only(box(0.1, 1, 9), material={"diffuse": (1, 0, 0, 1)}, transparency=0.75)
    image = shoot((0,) * 6, wall, scenery("pane", pane, pose=(1, 0.5, 0, 0, 0, 0)), background=(0, 0.7, 0, 1))
    behind = np.array([[0, 218, 0], [0, 0, 138]])
    assert_allclose(image[10::20, 30], behind, atol=2)
    clear = 0.75**2 if request.node.callspec.id == "opengl" else 0.75  # OpenGL draws both of its faces
    assert_allclose(image[10::20, 10], clear * behind + (138 * (1 - clear), 0, 0), atol=2)


@pytest.mark.parametrize(
    "pose",
    [
        (0, 1, 0, 0, 0, -QUARTER_TURN),
        (0, 0, 1, 0, QUARTER_TURN, 0),
    ],
)
def test_a_box_shows_its_albedo_map_on_each_face_as_gazebo_does(shoot, picture, pose):
    assert_shows_quarters(shoot(pose, scenery("tag", seen_only(box(1, 1, 1), material=albedo(picture)))))


@pytest.mark.parametrize("source", ["own", "albedo", "script"])
def test_a_mesh_shows_its_texture(shoot, picture, tmp_path, source):
    file = save_dae(tmp_path / "square.dae", [("", TEXTURED)]) if source == "own" else save_dae(tmp_path / "red.dae")
    (tmp_path / "looks.material").write_text(
        "material Sign { technique { pass { texture_unit { texture picture.png\n} } } }"
    )
    materials = {"albedo": albedo(picture), "script": {"script": {"uri": "looks.material", "name": "Sign"}}}
    sign = scenery("sign", seen_only(mesh(file), material=materials.get(source)))
    assert_shows_quarters(shoot((0.5, 0.5, 0.5, 0, QUARTER_TURN, QUARTER_TURN), sign))


def test_a_heightmaps_texture_repeats_at_its_size(shoot, picture, tmp_path):
    Image.new("L", (9, 9), 255).save(tmp_path / "flat.png")
    land = {"uri": "flat.png", "size": (8, 8, 1), "texture": {"diffuse": str(picture), "size": 4}}
    image = shoot((0, 0, 5, 0, QUARTER_TURN, 0), scenery("land", seen_only({"heightmap": land})))[5::10, 5::10]
    assert_allclose(image, np.tile(image[:2, :2], (2, 2, 1)), atol=3)
    assert len({tuple(each > 70) for each in image[:2, :2].reshape(4, 3)}) == 4


def test_a_lamp_is_about_as_bright_as_in_gazebo(shoot):
    falloff = {"range": 100, "constant": 0.1, "linear": 0.5, "quadratic": 0.5}
    lamp = element("light", "lamp", pose=(0, 0, 1, 0, 0, 0), specular=(0, 0, 0, 1), attenuation=falloff)
    floor = scenery("floor", seen_only({"plane": {"size": (20, 20)}}, material={"diffuse": (1, 1, 1, 1)}))
    image = shoot((0, 0, 4, 0, QUARTER_TURN, 0), lamp.replace("<light", '<light type="point"'), floor)
    assert_allclose(image[20, [20, 24, 30, 38], 0], (229, 194, 153, 141), rtol=0.12)


@pytest.mark.parametrize("moves", [False, True])
@pytest.mark.parametrize(
    ("material", "in_gazebo"),
    [
        ({"diffuse": (0.2, 0.2, 0.2, 1)}, (44, 44, 44)),
        ({"diffuse": (1, 0.5, 0.05, 1)}, (100, 71, 19)),
        ({"diffuse": (1, 1, 1, 1), "pbr": {"metal": {"roughness": 0.5}}}, (71, 71, 71)),
    ],
)
def test_a_colour_in_the_shade_is_gazebos(tmp_path, material, in_gazebo, moves):
    board = (thing if moves else scenery)(
        "board", seen_only(box(0.1, 9, 9), material=material), pose=(1, 0, 0, 0, 0, 0)
    )
    sim = Simulation(write_world(tmp_path, eye((0,) * 6), board, scene={"ambient": (0.4, 0.4, 0.4, 1)}))
    sim.step(101)
    assert_allclose(sim.robot("eye").sensor("link").read().pixels[20, 20], in_gazebo, atol=6)


def test_a_missing_texture_is_a_warning(tmp_path, caplog):
    file = save_dae(tmp_path / "square.dae", [("", TEXTURED)], image="lost.png")
    Simulation(
        write_world(tmp_path, scenery("a", seen_only(mesh(file)), seen_only(box(1, 1, 1), material=albedo("gone.png"))))
    )
    warnings = [each.getMessage() for each in caplog.records if each.levelname == "WARNING"]
    assert [sum(name in text for text in warnings) for name in ("lost.png", "gone.png")] == [1, 1]


def test_a_lidar_sees_visuals_however_transparent_and_no_collisions(tmp_path):
    barrier = scenery("barrier", shape(box(0.2, 9, 9), ["collision"]), pose=(1, 0, 0, 0, 0, 0))
    pane = scenery("pane", seen_only(box(0.2, 1, 9), transparency=1), pose=(3.1, 0, 0, 0, 0, 0))
    sim = Simulation(write_world(tmp_path, eye((0,) * 6, "gpu_lidar"), barrier, pane))
    sim.step(101)
    assert_allclose(sim.robot("eye").sensor("link", "eye").read().ranges, (np.inf, 3, np.inf), atol=1e-4)


def under_a_roof(tmp_path, scene, *, roof_casts=True, lamp="directional", **settings):
    """The level of a floor that a camera sees below a roof, over that of the same floor in the open."""
    light = element("light", "sun", cast_shadows=True, pose=(0, 0, 5, 0, 0, 0), attenuation={"linear": 0, "range": 99})
    floor = scenery("floor", seen_only(box(9, 9, 0.1), material={"diffuse": (1, 1, 1, 1)}))
    roof = scenery("roof", seen_only(box(9, 1, 0.1), cast_shadows=roof_casts), pose=(0, 0.5, 3, 0, 0, 0))
    parts = light.replace("<light", f'<light type="{lamp}"'), floor, roof, eye((0, 0, 1, 0, QUARTER_TURN, 0))
    sim = Simulation(write_world(tmp_path, *parts, scene=scene), **settings)
    sim.step(101)
    below, beside = sim.robot("eye").sensor("link").read().pixels[20, [10, 29], 0]
    return below / beside


@pytest.mark.parametrize(
    ("scene", "options", "is_shaded"),
    [
        ({"grid": False}, {}, True),
        ({"shadows": True}, {"lamp": "point"}, True),
        ({"shadows": False}, {}, False),
        ({"shadows": False}, {"quality": "good"}, True),
        ({"shadows": True}, {"quality": "fast"}, False),
        ({"shadows": True}, {"roof_casts": False}, False),
    ],
)
def test_a_world_has_its_own_shadows_unless_a_quality_is_chosen(tmp_path, scene, options, is_shaded):
    share = under_a_roof(tmp_path, scene, **options)
    assert share < 0.5 if is_shaded else share == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(
    ("run", "own", "is_shaded"),
    [(None, None, False), ("good", None, True), (None, "good", True), ("good", "fast", False)],
)
def test_an_mjcf_world_has_shadows_only_if_the_run_or_the_camera_asks(tmp_path, run, own, is_shaded):
    (
        tmp_path / "world.xml"
    ).write_text("""<mujoco><worldbody><light type="directional"/><geom type="plane" size="0 0 1"/>
        <geom type="box" size="9 0.5 0.1" pos="0 0.5 3"/></worldbody></mujoco>""")
    tags = f"<quality>{own}</quality>" if own else ""
    (
        tmp_path / "eye.urdf"
    ).write_text(f"""<robot name="eye"><link name="link"/><isaac><sensor name="link" type="camera">
        <image><width>40</width><height>40</height></image>{tags}</sensor></isaac></robot>""")
    sim = Simulation(tmp_path / "world.xml", quality=run)
    robot = sim.spawn(tmp_path / "eye.urdf", xyz=(0, 0, 1), rpy=(0, QUARTER_TURN, 0), fixed=True)
    sim.step(50)
    below, beside = robot.sensor("link").read().pixels[20, [10, 29], 0]
    assert (below < 0.7 * beside) == is_shaded


def test_an_albedo_map_has_holes_where_it_is_clear(tmp_path):
    pixels = np.full((32, 32, 4), (255, 0, 0, 200), np.uint8)
    pixels[16:, :, 3] = 100
    leaf = seen_only(box(0.01, 2, 2), material=albedo(save_picture(tmp_path / "leaf.png", pixels)))
    scene = {"ambient": (0.8, 0.8, 0.8, 1), "background": (0, 1, 0, 1)}
    sim = Simulation(write_world(tmp_path, eye((0,) * 6), scenery("leaf", leaf, pose=(1, 0, 0, 0, 0, 0)), scene=scene))
    sim.step(101)
    seen = sim.robot("eye").sensor("link").read().pixels[10::20, 10::20].reshape(-1, 3)
    assert_allclose(sorted(seen.tolist()), [(0, 255, 0)] * 2 + [(138, 0, 0)] * 2, atol=3)


@pytest.mark.parametrize(("side_m", "texels"), [(0.2, 1024), (1.5, 2048)])
def test_a_large_texture_shrinks_only_while_its_texels_stay_below_a_millimetre(tmp_path, side_m, texels):
    save_picture(tmp_path / "picture.png", np.zeros((2048, 2048, 3), np.uint8))
    poster = save_dae(tmp_path / "poster.dae", [(f"<scale>{side_m} {side_m} 1</scale>", TEXTURED)])
    assert Simulation(write_world(tmp_path, scenery("poster", seen_only(mesh(poster))))).model.tex_width.max() == texels
