"""Versions, includes, frames, populations and saved states, on cases with known answers."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import urdf
from support.sdf import (
    GROUND,
    QUARTER,
    STATIC,
    assert_pose,
    axis,
    box,
    collision,
    element,
    frame,
    include,
    joint,
    link,
    model,
    pose,
    read_robot,
    read_world,
    write_model,
    write_world,
)
from support.sdf_facts import link_poses

TURNED = pose(f"1 2 3 0 0 {QUARTER}")
"""Its x is the outer frame's y."""
YAW = (0, 0, math.pi / 2)
POST = (pose("9 9 9 0 0 0"), link("foot", pose("1 0 0 0 0 0")), frame("top", pose("0 0 2 0 0 0"), attached_to="foot"))


def robots(folder, *parts, **options):
    world, _ = read_world(write_world(folder, *parts, **options))
    return {robot.name: robot for robot, _ in world.models}


@pytest.mark.parametrize("version", [f"1.{minor}" for minor in range(4, 13)])
def test_every_version_is_read_and_only_the_oldest_gives_axes_in_the_models_frame(tmp_path, version):
    parts = (link("a"), link("b", TURNED), joint("j", "revolute", "a", "b", axis("1 0 0")))
    robot, notes = read_robot(write_model(tmp_path, "m", *parts, version=version))
    assert_allclose(robot.joints["j"].axis, (0, -1, 0) if version == "1.4" else (1, 0, 0), atol=1e-9)
    assert notes == []


@pytest.mark.parametrize("name", ["m", "world", "inner::gone"])
def test_a_shape_whose_frame_does_not_exist_is_placed_on_its_link_with_a_warning(tmp_path, name):
    shapes = (collision(box(), pose("1 0 0 0 0 0", relative_to=each), name=each) for each in (name, "inner::b"))
    robot, notes = read_robot(write_model(tmp_path, "m", link("a", TURNED, *shapes), model("inner", link("b"))))
    assert_allclose([each.pose.position for each in robot.links["a"].collisions], [(1, 0, 0), (-2, 0, -3)], atol=1e-9)
    (note,) = notes
    assert f"'{name}', which is no frame of model 'm'" in str(note)


def test_links_that_classic_saved_under_one_name_each_keep_their_place(tmp_path):
    panes = (link("window::pane", pose((x, 0, 0, 0, 0, 0))) for x in (1, 2))
    world, (note,) = read_world(write_world(tmp_path, model("house", STATIC, *panes), version="1.6"))
    found = {each.name: X_ML.position[0] for each, X_ML in world.scenery[0].links}
    assert found == {"window::pane": 1, "window::pane_1": 2}
    assert "several links are named 'window::pane'" in str(note)


def test_a_models_folder_gives_the_newest_version_that_is_known(tmp_path):
    folder = write_model(tmp_path, "m").parent
    versions = ("1.9", "1.10", "1.4", "2.0")
    for version in versions:
        (folder / version).write_text(element("sdf", model("m", link(version)), version=version))
    (folder / "model.config").write_text(element("model", *(element("sdf", each, version=each) for each in versions)))
    assert read_robot(folder)[0].root == "1.10"


def test_a_world_may_be_xacro(tmp_path):
    path = tmp_path / "room.sdf.xacro"
    boxes = '<xacro:arg name="x" default="0"/><world name="w">' + model(
        "m", pose("${2 * $(arg x)} 0 0 0 0 0"), link("l")
    )
    path.write_text(f'<sdf version="1.9" xmlns:xacro="http://www.ros.org/wiki/xacro">{boxes}</world></sdf>')
    world, _ = read_world(path, xacro_args={"x": "1.5"})
    assert_pose(world.models[0][0].X_WM, (3, 0, 0))


def test_a_default_namespace_changes_nothing(tmp_path):
    path = write_model(tmp_path, "m", link("l", collision(box("1 2 3")), "<gravity>0</gravity>"))
    path.write_text(path.read_text().replace("<sdf ", '<sdf xmlns="http://sdformat.org/schemas/root.xsd" '))
    robot, notes = read_robot(path)
    assert (robot.links["l"].collisions[0].geometry.size, robot.links["l"].has_gravity, notes) == ((1, 2, 3), False, [])


@pytest.mark.parametrize(
    "variable", ["GZ_SIM_RESOURCE_PATH", "IGN_GAZEBO_RESOURCE_PATH", "GAZEBO_MODEL_PATH", "SDF_PATH"]
)
def test_gazebos_variables_are_searched_after_the_package_paths(tmp_path_factory, monkeypatch, variable):
    home, theirs, given = (tmp_path_factory.mktemp(name) / "a/b/c/d/e" for name in ("home", "theirs", "given"))
    write_model(theirs, "post", link("theirs"))
    write_model(given, "post", link("given"))
    monkeypatch.setenv(variable, f"/nowhere:{theirs}")
    path = write_world(home, include("model://post"))
    assert read_world(path)[0].models[0][0].root == "theirs"
    assert read_world(path, package_paths=[given])[0].models[0][0].root == "given"


@pytest.mark.parametrize(
    "uri",
    [
        "model://post",
        "package://site/models/post",
        "../models/post/model.sdf",
        "file://{}/site/models/post",
        "file:///opt/ros/gone/share/site/models/post",
    ],
)
def test_a_model_in_the_worlds_own_package_is_found_with_its_files(tmp_path, uri):
    folder = write_model(tmp_path / "site/models", "post", link("l", collision("<mesh><uri>p.stl</uri></mesh>"))).parent
    (folder / "p.stl").touch()
    (tmp_path / "site/package.xml").write_text("<package><name>site</name></package>")
    found = robots(tmp_path / "site/worlds", include(uri.format(tmp_path)))
    assert found["post"].links["l"].collisions[0].file.samefile(folder / "p.stl")


def test_fuels_cache_is_read_and_the_ground_and_the_sun_need_none(tmp_path, monkeypatch):
    monkeypatch.setenv("GZ_FUEL_CACHE_PATH", str(tmp_path))
    for version in ("2", "10"):
        write_model(tmp_path / "fuel.gazebosim.org/maker/models/big post", version, STATIC, link("l"))
    fuel = "https://fuel.gazebosim.org/1.0/"
    uris = (f"{fuel}Maker/models/Big Post", f"{fuel}OpenRobotics/models/Ground Plane", f"{fuel}OpenRobotics/models/Sun")
    world, notes = read_world(write_world(tmp_path, *map(include, uris), include("model://sun")))
    assert [each.name for each in world.scenery] == ["10", "ground_plane"]
    assert ([each.kind for each in world.lights], notes) == (["directional"] * 2, [])


def test_an_include_keeps_what_it_does_not_override(tmp_path):
    write_model(tmp_path, "post", *POST)
    overridden = include("model://post", "<name>still</name>", STATIC, TURNED)
    world, _ = read_world(write_world(tmp_path, include("model://post"), overridden))
    assert_pose(link_poses(world.models[0][0])["foot"], (10, 9, 9))
    assert world.scenery[0].name == "still"
    assert_pose(world.scenery[0].X_WM @ world.scenery[0].links[0][1], (1, 3, 3), YAW)


def test_a_placement_frame_is_what_the_pose_places(tmp_path):
    write_model(tmp_path, "post", *POST)
    found = robots(tmp_path, include("model://post", TURNED, "<placement_frame>top</placement_frame>"))
    assert_pose(link_poses(found["post"])["foot"], (1, 2, 1), YAW)


@pytest.mark.parametrize(("merge", "prefix"), [("true", ""), ("false", "post::")])
def test_an_included_models_parts_are_scoped_unless_it_is_merged(tmp_path, merge, prefix):
    write_model(tmp_path, "post", *POST)
    lamp = link("lamp", pose("1 0 0 0 0 0", relative_to=f"{prefix}top"))
    parts = (include("model://post", TURNED, merge=merge), lamp, joint("j", "fixed", f"{prefix}top", "lamp"))
    robot, _ = read_robot(write_model(tmp_path, "m", *parts))
    assert (robot.joints["j"].parent, robot.root) == (f"{prefix}foot",) * 2
    assert_pose(link_poses(robot)["lamp"], (1, 4, 5), YAW)


def test_an_include_may_change_its_models_parts(tmp_path):
    write_model(tmp_path, "post", link("foot", TURNED, collision(box(), name="a"), collision(box(), name="b")))
    changes = '<collision element_id="foot::a" action="remove"/><link element_id="foot" action="modify"><pose/></link>'
    robot = robots(tmp_path, include("model://post", f"<experimental:params>{changes}</experimental:params>"))["post"]
    assert [each.name for each in robot.links["foot"].collisions] == ["b"]
    assert_pose(link_poses(robot)["foot"], (0, 0, 0))


def test_an_included_urdf_is_joined_by_its_links_names(tmp_path):
    hinge = urdf.joint("hinge", "continuous", "a", "b", xyz=(1, 0, 0))
    arm = urdf.write_robot(
        tmp_path, urdf.link("a", mass=1), urdf.link("b", mass=2), hinge, urdf.control(hinge="effort")
    )
    parts = (link("table"), include(str(arm), "<name>arm</name>", TURNED), joint("bolt", "fixed", "table", "arm::a"))
    robot, _ = read_robot(write_model(tmp_path, "m", *parts))
    assert robot.chains["arm::b"] == ("table", "arm::a", "arm::b")
    assert [each.name for each in robot.components("joint")] == ["arm::hinge"]
    assert_pose(link_poses(robot)["arm::b"], (1, 3, 3), YAW)


@pytest.mark.parametrize(("attributes", "carrier"), [({}, "a"), ({"canonical_link": "inner::b"}, "inner::b")])
def test_the_canonical_link_carries_the_models_frame(tmp_path, attributes, carrier):
    parts = (link("a"), model("inner", link("b")), link("c"), joint("j", "fixed", "__model__", "c"))
    robot = robots(tmp_path, model("m", *parts, **attributes))["m"]
    assert (robot.model_frame[0], robot.joints["j"].parent) == (carrier, carrier)


@pytest.mark.parametrize(
    "given", [pose("1 2 3 0 0 90", degrees="true"), pose("1 2 3 0 0 2 2", rotation_format="quat_xyzw")]
)
def test_a_rotation_may_be_in_degrees_or_a_quaternion(tmp_path, given):
    assert_pose(robots(tmp_path, model("m", given, link("l")))["m"].X_WM, (1, 2, 3), YAW)


def test_a_joint_of_the_world_makes_one_robot_of_two_models(tmp_path):
    hitch = joint("hitch", "revolute", "car::l", "trailer::l", axis("1 0 0"))
    found = robots(tmp_path, model("car", TURNED, link("l")), model("trailer", pose("1 0 3 0 0 0"), link("l")), hitch)
    assert (list(found), found["car"].joints["hitch"].child) == (["car"], "trailer::l")
    assert_pose(link_poses(found["car"])["trailer::l"], (1, 0, 3))


def population(kind, *parts):
    spread = element("distribution", element("type", kind), "<rows>2</rows><cols>3</cols><step>1 2 0</step>")
    return element("population", model("can", STATIC, link("l")), pose("10 20 1 0 0 0"), spread, *parts, name="p")


def places(folder, *parts):
    return np.array([each.X_WM.position - (10, 20, 1) for each in read_world(write_world(folder, *parts))[0].scenery])


def test_a_population_makes_a_grid_or_a_line(tmp_path):
    assert_allclose(places(tmp_path, population("grid")), [(x, y, 0) for y in (-1, 1) for x in (-1, 0, 1)])
    line = population("linear-y", "<model_count>4</model_count>", box("1 8 1"))
    assert_allclose(places(tmp_path, line), [(0, y, 0) for y in (-3, -1, 1, 3)])


@pytest.mark.parametrize("kind", ["random", "uniform"])
def test_a_population_fills_its_region_the_same_way_each_time(tmp_path, kind):
    text = population(kind, "<model_count>60</model_count><cylinder><radius>3</radius><length>0.1</length></cylinder>")
    found = places(tmp_path, text)
    assert found.shape == (60, 3)
    assert 2.7 < np.hypot(*found.T[:2]).max() <= 3
    assert (found == places(tmp_path, text)).all()


def test_a_saved_state_moves_resizes_adds_and_removes_models(tmp_path):
    wall = model("wall", STATIC, link("l", collision(box("1 1 1"))))
    changes = (
        element("insertions", model("new", STATIC, link("l"))) + "<deletions><name>ground_plane</name></deletions>"
    )
    state = element("state", model("wall", TURNED, "<scale>4 1 2</scale>"), changes, world_name="default")
    world, notes = read_world(write_world(tmp_path, GROUND, wall, state, version="1.6"))
    assert ([each.name for each in world.scenery], notes) == (["wall", "new"], [])
    assert_pose(world.scenery[0].X_WM, (1, 2, 3), YAW)
    assert world.scenery[0].links[0][0].collisions[0].geometry.size == (4, 1, 2)


DOOR = (link("post"), link("leaf"), joint("hinge", "revolute", "post", "leaf", axis("0 0 -1")))
OPENED = '<joint_state name="hinge"><axis_state><position degrees="true">-90</position></axis_state></joint_state>'


@pytest.mark.parametrize(
    "parts",
    [
        model("m", *DOOR) + element("state", model("m", link("post", pose("1 2 3 0 0 0")), link("leaf", TURNED))),
        model("m", *DOOR) + element("state", model("m", f'<joint name="hinge"><angle>-{QUARTER}</angle></joint>')),
        model("m", *DOOR) + element("state", element("model_state", OPENED, name="m")),
        model("m", *DOOR, element("model_state", OPENED, name="__model__")),
    ],
)
def test_a_saved_state_gives_joints_their_positions(tmp_path, parts):
    world, notes = read_world(write_world(tmp_path, parts))
    assert (world.models[0][0].joints["hinge"].initial, notes) == (pytest.approx(-math.pi / 2), [])


def test_two_models_of_one_name_are_told_apart_in_a_world_that_classic_could_run(tmp_path):
    world, notes = read_world(write_world(tmp_path, GROUND, GROUND, version="1.6"))
    assert [each.name for each in world.scenery] == ["ground_plane", "ground_plane_1"]
    assert [each.kind for each in notes] == ["repair"]


def test_a_model_may_put_its_own_name_before_its_links(tmp_path):
    parts = (link("a"), link("b", TURNED), joint("j", "revolute", "m::a", "m::b", pose("1 0 0 0 0 0")))
    found = read_robot(write_model(tmp_path, "m", *parts, version="1.5"))[0].joints["j"]
    assert (found.parent, found.child) == ("a", "b")
    assert_pose(found.origin @ found.frame, (1, 3, 3), YAW)
