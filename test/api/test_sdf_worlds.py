"""SDF in the places where a URDF or an MJCF scene can be."""

import json
import subprocess
import sys

import mujoco
import numpy as np
import pytest
from support.rigs import RPY, XYZ, rotation, run
from support.rover import CONFIG
from support.urdf import words

from sim_bridge import Batch, SimBridgeError, Simulation, UnknownEntityError
from sim_bridge.common.frames import Pose
from sim_bridge.engine.entities import find_entity, list_entities
from sim_bridge.engine.export import export

SOLID = '<collision name="c"><geometry><box><size>0.2 0.2 0.2</size></box></geometry></collision>'
SKEWED = f"<pose>{words(XYZ)} {words(RPY)}</pose>"
PAIR = f"""
<link name="first">{SKEWED}{SOLID}</link>
<link name="second"><pose>1 0 0.5 0 0 0</pose>{SOLID}</link>"""
"""Two links that no joint ties, neither at the model's origin."""
ARM = f"""
<model name="arm"><pose>0 3 2 0 0 1</pose>
  <link name="bar"><pose>0.5 0 0 0 0 0</pose>{SOLID}<gravity>false</gravity></link>
  <link name="tip"><pose>1 0 0 0 0 0</pose><sensor name="imu" type="imu"><topic>imu</topic></sensor></link>
  <joint name="hinge" type="revolute">
    <parent>world</parent><child>bar</child><pose>-0.5 0 0 0 0 0</pose><axis><xyz>0 1 0</xyz></axis>
  </joint>
  <joint name="weld" type="fixed"><parent>bar</parent><child>tip</child></joint>
</model>"""
WORLD = f"""
<sdf version="1.9" xmlns:xacro="http://www.ros.org/wiki/xacro"><xacro:arg name="x" default="4"/><world name="lab">
  <include><uri>model://ground_plane</uri></include>
  <include><uri>model://shelf</uri><pose>$(arg x) 1 0.1 0 0 0.5</pose></include>
  <model name="pair"><pose>-3 0 1 0 0 0.7</pose>{PAIR}</model>
  {ARM}
</world></sdf>"""


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


@pytest.fixture
def lab(tmp_path):
    shelf = f'<sdf version="1.9"><model name="shelf"><static>1</static><link name="l">{SOLID}</link></model></sdf>'
    write(tmp_path / "stock/shelf/model.sdf", shelf)
    return {"world": write(tmp_path / "lab/lab.sdf.xacro", WORLD), "package_paths": [tmp_path / "stock"]}


@pytest.fixture
def pair(tmp_path):
    text = f'<sdf version="1.9"><model name="pair"><pose>0 2 5 0 0 1</pose>{PAIR}</model></sdf>'
    return write(tmp_path / "pair/model.sdf", text)


def assert_pair_at(robot, xyz, rpy):
    R_WM = rotation(rpy)
    assert robot.link("first").position == pytest.approx(xyz + R_WM @ XYZ)
    assert robot.link("first").rotation == pytest.approx(R_WM @ rotation(RPY))
    assert robot.link("second").position == pytest.approx(xyz + R_WM @ (1, 0, 0.5))


def test_moving_models_are_robots_and_any_model_is_a_body(lab):
    sim = Simulation(**lab, xacro_args={"x": 6})
    assert (sim.robots, sim.timestep) == (["pair", "arm"], 0.001)
    assert_pair_at(sim.robot("pair"), (-3, 0, 1), (0, 0, 0.7))
    assert sim.body("shelf").position == pytest.approx((6, 1, 0.1))
    assert sim.body("shelf").rotation == pytest.approx(rotation((0, 0, 0.5)))
    run(sim, 0.2)
    assert sim.body("pair").position == pytest.approx((-3, 0, 1 - 9.8 * 0.2**2 / 2), abs=2e-3)
    assert sim.body("pair").linear_velocity == pytest.approx((0, 0, -9.8 * 0.2))
    with pytest.raises(UnknownEntityError, match=r"no body 'shelv'. Did you mean 'shelf'"):
        sim.body("shelv")


def test_config_file_gives_the_world_its_paths_and_arguments(lab, tmp_path):
    text = "world: lab/lab.sdf.xacro\npackage_paths: [stock]\nxacro_args: {x: 7}\n"
    text += "robots: [{description: 'model://shelf', name: b}]"
    sim = Simulation.from_config(write(tmp_path / "run.yaml", text))
    assert (sim.body("shelf").position[0], sim.robots[-1]) == (7, "b")


def test_body_of_an_mjcf_world_stays_valid_as_robots_come():
    sim = Simulation(CONFIG / "workshop.xml")
    box = sim.body("red_box")
    sim.spawn(CONFIG / "rover.urdf")
    sim.data.joint(sim.model.body("red_box").jntadr[0]).qpos[:3] = 1, 2, 3
    assert box.position.tolist() == [1, 2, 3]


def test_users_robot_has_no_namespace_beside_the_worlds_own(lab):
    sim = Simulation(**lab)
    sim.spawn(CONFIG / "rover.urdf")
    descriptions = {name: each.topics["description"].name for name, each in sim._engine.instances.items()}
    assert descriptions == {name: f"/{name}/robot_description" for name in ("pair", "arm")} | {
        "rover": "/robot_description"
    }
    assert sim.robot("arm").sensor("tip", "/imu")


@pytest.mark.parametrize(
    ("given", "xyz", "rpy"),
    [({}, (0, 2, 5), (0, 0, 1)), ({"rpy": RPY}, (0, 2, 5), RPY), ({"xyz": (1, 1, 3)}, (1, 1, 3), (0, 0, 0))],
)
def test_spawn_places_the_models_own_frame(pair, given, xyz, rpy):
    assert_pair_at(Simulation().spawn(pair.parent, **given), xyz, rpy)


def test_pose_twist_and_reset_move_every_free_link_as_one(pair):
    sim = Simulation(gravity=(0, 0, 0))
    robot = sim.spawn("model://pair", package_paths=[pair.parents[1]])
    robot.set_pose((2, 1, 4), (0.2, 0.5, -1))
    assert_pair_at(robot, (2, 1, 4), (0.2, 0.5, -1))
    robot.set_twist((1, 0, 0), (0, 0, 2))
    for link in (*map(robot.link, robot.links), sim.body("pair")):
        assert link.linear_velocity == pytest.approx(np.cross((0, 0, 2), link.position - (2, 1, 4)) + np.eye(3)[0])
    sim.step(50)
    sim.reset()
    assert_pair_at(robot, (0, 2, 5), (0, 0, 1))
    assert not sim.data.qvel.any()


def test_entities_have_the_models_frames_and_scenery_cannot_be_moved(lab):
    engine = Simulation(**lab)._engine
    kinds = {name: each.kind for name, each in list_entities(engine).items()}
    assert kinds == {"ground_plane": "static", "shelf": "static", "pair": "robot", "arm": "robot"}
    shelf = find_entity(engine, "shelf")
    assert shelf.bounds(shelf.pose) == pytest.approx(np.array([[-0.1] * 3, [0.1] * 3]))
    assert find_entity(engine, "pair").pose.position == pytest.approx((-3, 0, 1))
    with pytest.raises(SimBridgeError, match="'shelf' is part of the scenery"):
        engine.teleport(shelf, Pose())


def test_servo_holds_up_only_the_links_that_gravity_pulls(tmp_path):
    sim = Simulation()
    arm = sim.spawn(write(tmp_path / "arm.sdf", f'<sdf version="1.9">{ARM}</sdf>'), actuate={"hinge": "position"})
    run(sim, 1)
    assert (arm.joint("hinge").position, arm.joint("hinge").effort) == pytest.approx((0, -9.81), abs=1e-6)


def test_snapshot_brings_back_the_worlds_deleted_models_and_the_spawned(lab, pair, tmp_path):
    sim = Simulation(**lab)
    sim.spawn(pair, name="guest")
    run(sim, 0.6)
    sim.save(tmp_path / "state")
    pair.unlink()
    other = Simulation(**lab)
    arm = other.robot("arm")
    other.delete("pair")
    other.restore(tmp_path / "state")
    for each in (sim, other):
        run(each, 0.5)
    assert (other.robots, other.data.qpos.tolist()) == (sim.robots, sim.data.qpos.tolist())
    assert arm.joint("hinge").position == sim.robot("arm").joint("hinge").position != 0
    with pytest.raises(SimBridgeError, match="which differs"):
        Simulation(**lab, xacro_args={"x": 5}).restore(tmp_path / "state")


def test_copy_of_a_batch_has_the_bits_of_a_simulation(lab, pair):
    settings = {"name": "guest", "xyz": (4, 1, 0.5)}
    batch = Batch(pair, copies=2, **lab, **settings)
    sim = Simulation(**lab)
    robot = sim.spawn(pair, **settings)
    batch.step(700)
    sim.step(700)
    for name in robot.links:
        assert batch.link(name).position[1].tolist() == robot.link(name).position.tolist()
        assert batch.link(name).linear_velocity[1] == pytest.approx(robot.link(name).linear_velocity, abs=1e-9)


def test_bad_model_leaves_a_running_world_unchanged(lab, tmp_path):
    sim, untouched = Simulation(**lab), Simulation(**lab)
    sim.step(100)
    text = '<sdf version="1.9">\n<model name="m">\n<include><uri>model://absent</uri></include></model></sdf>'
    with pytest.raises(SimBridgeError, match=r"(?s)bad.sdf:3.*absent"):
        sim.spawn(write(tmp_path / "bad.sdf", text))
    sim.step(100)
    untouched.step(200)
    assert sim.data.qpos.tolist() == untouched.data.qpos.tolist()


def test_check_lists_the_world_and_what_it_leaves_out(lab):
    plugin = '<plugin filename="libmoon.so" name="moon"/></world>'
    write(lab["world"], WORLD.replace("</world>", plugin))
    command = [sys.executable, "-m", "sim_bridge", "check", lab["world"], "--package-path", *lab["package_paths"]]
    facts = json.loads(subprocess.check_output([*command, "--json"], timeout=300))
    assert facts["world"]["static_models"] == ["ground_plane", "shelf"]
    assert [each["name"] for each in facts["robots"]] == ["pair", "arm"]
    (omission,) = facts["world"]["not_simulated"]
    assert "libmoon.so" in omission
    assert omission in subprocess.check_output(command, text=True, timeout=300)


def test_a_crowd_of_models_keeps_its_names_its_places_and_its_state_and_is_exported(tmp_path, caplog):
    names = [f"cube{index}" for index in range(51)]
    cubes = (
        f'<model name="{name}"><pose>{x} 0 1 0 0 0</pose><link name="l">{SOLID}</link></model>'
        for x, name in enumerate(names)
    )
    sim = Simulation(write(tmp_path / "w.sdf", f'<sdf version="1.9"><world name="w">{"".join(cubes)}</world></sdf>'))
    sim.robot("cube50").set_pose((50, 0, 2))
    exported = mujoco.MjModel.from_xml_path(str(export(sim._engine, tmp_path / "out")))
    assert [exported.body(index).name for index in range(1, 52)] == [f"{name}/l" for name in names]
    for gone in (1, 2):  # after the second, too few are left for a crowd
        sim.delete(names[gone - 1])
        found = [sim.robot(name).link("l").position for name in names[gone:]]
        np.testing.assert_allclose(found, [(x, 0, 1 + (x == 50)) for x in range(gone, 51)])
    assert not caplog.messages
