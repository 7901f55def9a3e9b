import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose
from support.mesh_files import BLUE, open_bin, save_dae, save_picture, saved, wedge
from support.urdf import box, joint, link, sensor, write_robot, write_world

from sim_bridge import SimBridgeError, Simulation

BALL = link("ball", '<sphere radius="0.01"/>', mass=0.01, inertia=4e-7)


def mesh(filename, scale="1 1 1"):
    return f'<mesh filename="{filename}" scale="{scale}"/>'


def view_from_above(sim, folder, kind="depth_camera"):
    """A metre square around the origin, from 1 m up, with +X at the top."""
    lens = sensor(kind, "eye", projection="orthographic", orthographic_width=1, image={"width": 100, "height": 100})
    eye = sim.spawn(
        write_robot(folder, link("eye"), lens, name="eye"), fixed=True, xyz=(0, 0, 1), rpy=(0, np.pi / 2, 0)
    )
    sim.step(20)
    return eye.sensor("eye").read().pixels


@pytest.fixture
def package(tmp_path, monkeypatch):
    """`my_robot`, with a mesh, in a folder that is not near the working folder or `tmp_path / "far/..."`."""
    folder = tmp_path / "work space/src/my_robot"
    (folder / "meshes").mkdir(parents=True)
    (folder / "urdf").mkdir()
    saved(wedge(), folder / "meshes/a wedge.STL")
    monkeypatch.chdir("/")
    return folder


@pytest.fixture
def far(tmp_path):
    (tmp_path / "far/a/b/c/d/e").mkdir(parents=True)
    return tmp_path / "far/a/b/c/d/e"


def mass_of(folder, uri, **settings):
    return Simulation().spawn(write_robot(folder, link("part", mesh(uri))), **settings).mass


@pytest.mark.parametrize(
    "uri",
    [
        *(f"{start}meshes/a wedge.STL" for start in ("package://my_robot/", "model://my_robot/", "../", "", "{}/")),
        "file://{}/meshes/a%20wedge.STL",
    ],
)
def test_a_mesh_is_found_around_the_file_from_any_working_folder(package, uri):
    assert mass_of(package / "urdf", uri.format(package)) == pytest.approx(1.0)


def test_a_package_is_known_by_its_manifest_whatever_its_folder_is_called(package):
    (package / "package.xml").write_text("<package><name>proper_name</name></package>")
    assert mass_of(package / "urdf", "package://proper_name/meshes/a wedge.STL") == pytest.approx(1.0)


@pytest.mark.parametrize("levels_up", [0, 1, 2])
def test_a_package_path_is_the_package_its_parent_or_its_workspace(package, far, levels_up):
    given = [package, *package.parents][levels_up]
    assert mass_of(far, "package://my_robot/meshes/a wedge.STL", package_paths=[given]) == pytest.approx(1.0)


def test_a_package_is_found_through_the_ament_index(package, far, tmp_path, monkeypatch):
    index = tmp_path / "prefix/share/ament_index/resource_index/packages"
    index.mkdir(parents=True)
    (index / "my_robot").touch()
    package.rename(tmp_path / "prefix/share/my_robot")
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path / "prefix"))
    assert mass_of(far, "package://my_robot/meshes/a wedge.STL") == pytest.approx(1.0)


def test_an_absent_package_is_named_with_the_link_the_uri_and_where_it_looked(far):
    with pytest.raises(
        SimBridgeError, match=f":2: .*link 'part'.*'package://gone/a.stl'.*ament index.*{far}.*--package"
    ):
        mass_of(far, "package://gone/a.stl")


def test_without_its_visual_mesh_a_link_shows_its_collision(tmp_path, caplog):
    text = link("part", box((0.2, 0.2, 0.2)), mass=1).replace(box((0.2, 0.2, 0.2)), mesh("gone.stl"), 1)
    sim = Simulation()
    sim.spawn(write_robot(tmp_path, text), fixed=True)
    assert view_from_above(sim, tmp_path)[50, 50] == pytest.approx(0.9)
    assert "a visual mesh of link 'part' is missing" in caplog.text


@pytest.mark.parametrize(
    ("around", "file_type", "solid"), [(500, "stl", True), (32, "stl_ascii", True), (32, "stl", False)]
)
def test_sensors_see_a_large_stl_an_ascii_one_and_a_mere_visual(tmp_path, around, file_type, solid):
    ring = trimesh.creation.torus(0.3, 0.1, major_sections=around, minor_sections=around // 2)
    saved(ring, tmp_path / "ring.stl", file_type=file_type)
    sim = Simulation()
    sim.spawn(write_robot(tmp_path, link("ring", mesh("ring.stl"), mass=1, solid=solid)), fixed=True)
    assert sim.model.mesh_facenum.max() == around**2
    assert_allclose(view_from_above(sim, tmp_path)[50, [20, 50]], [0.9, 1.0], atol=2e-3)


def test_a_negative_scale_mirrors_ranges_and_contacts(tmp_path):
    saved(wedge().apply_translation((0, 0.1, 0)), tmp_path / "wedge.stl")
    halves = link("left", mesh("wedge.stl")), link("right", mesh("wedge.stl", "1 -1 1"))
    sim = Simulation()
    sim.spawn(write_robot(tmp_path, *halves, joint("j", "fixed", "left", "right")), fixed=True)
    depth = view_from_above(sim, tmp_path)
    assert depth.min() < 0.92
    assert_allclose(depth, depth[:, ::-1], atol=1e-3)
    left, right = (sim.spawn(write_robot(tmp_path, BALL), xyz=(0.1, y, 0.1)).link("ball") for y in (0.17, -0.17))
    sim.step(120)
    assert left.position[1] > 0.18
    assert_allclose(left.position, right.position * (1, -1, 1), atol=1e-3)


@pytest.mark.parametrize(("decompose", "floor"), [(["bin"], 0.01), (False, 0.15)])
def test_a_ball_reaches_a_bin_s_floor_only_with_decomposition(tmp_path, caplog, decompose, floor):
    caplog.set_level("INFO", "sim_bridge")
    saved(open_bin(), tmp_path / "bin.stl")
    sim = Simulation()
    sim.spawn(write_robot(tmp_path, link("bin", mesh("bin.stl"), mass=1)), decompose=decompose)
    ball = sim.spawn(write_robot(tmp_path, BALL), xyz=(0.02, 0.01, 0.2)).link("ball")
    sim.step(500)
    assert ball.position[2] == pytest.approx(floor + 0.01, abs=0.002)
    assert ("link 'bin' collides as its convex hull" in caplog.text) == (not decompose)


def test_a_flat_mesh_is_seen_and_carries_a_ball(tmp_path):
    save_dae(tmp_path / "sheet.dae", [("", BLUE)], asset='<unit meter="0.25"/>')
    sim = Simulation(write_world(tmp_path))
    sim.spawn(write_robot(tmp_path, link("sheet", mesh("sheet.dae"))), fixed=True)
    pixels = view_from_above(sim, tmp_path, "camera")
    assert (pixels[..., 2] > pixels[..., 0].astype(int) + 50).sum() == 25 * 25
    ball = sim.spawn(write_robot(tmp_path, BALL), xyz=(0.1, 0.1, 0.02)).link("ball")
    sim.step(200)
    assert ball.position[2] == pytest.approx(0.01, abs=1e-3)


def test_a_material_s_texture_colours_a_primitive(tmp_path):
    save_picture(tmp_path / "green.png", np.full((2, 3, 3), (0, 255, 0), np.uint8))
    paint = '<material name="m"><texture filename="green.png"/></material>'
    sim = Simulation()
    sim.spawn(write_robot(tmp_path, link("a", box()).replace("</visual>", f"{paint}</visual>")), fixed=True)
    red, green, _ = view_from_above(sim, tmp_path, "camera")[50, 50].tolist()
    assert green > red + 100
