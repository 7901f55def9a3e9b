import json
import subprocess
import sys

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose
from support.mesh_files import TEXTURED, open_bin, save_dae, save_picture, saved, wedge
from support.urdf import FLOOR, control, joint, link, sensor, write_robot, write_world

from sim_bridge import Simulation


def sim_bridge(*arguments):
    command = [sys.executable, "-m", "sim_bridge", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.fixture
def arm(tmp_path):
    saved(open_bin(), tmp_path / "bin.stl")
    save_picture(tmp_path / "picture.png")
    save_dae(tmp_path / "flag.dae", [("", TEXTURED)])
    return write_robot(
        tmp_path,
        link("base", '<mesh filename="bin.stl"/>', mass=50, inertia=(1, 1, 5)),
        link("[b]arm", '<mesh filename="flag.dae"/>', mass=1, inertia=0.1, solid=False),
        joint(
            "[b]hinge",
            "revolute",
            "base",
            "[b]arm",
            xyz=(0.1234567, 0, 2),
            rpy=(0.3, 0.2, 0.1),
            lower=-2,
            upper=2,
            effort=9,
        ),
        control({"[b]hinge": 0.7}, **{"[b]hinge": "position velocity"}),
        sensor("imu", "base", topic="imu", update_rate=50),
        '<gazebo><plugin name="wind" filename="libwind.so"/></gazebo>',
        name="arm",
    )


def test_check_gives_topics_gains_repairs_and_omissions_as_json(arm):
    done = sim_bridge("check", arm, "--json", "--fixed")
    (robot,) = json.loads(done.stdout)["robots"]
    assert (done.returncode, done.stderr) == (0, "")
    assert (robot["name"], robot["base"], robot["mass_kg"]) == ("arm", "fixed", 51)
    imu = {"name": "/arm/Geometry/base/imu", "type": "sensor_msgs/Imu", "direction": "publish", "rate_hz": 50}
    assert imu in robot["topics"]
    (hinge,) = robot["joints"]
    assert (hinge["interfaces"], hinge["force_range"]) == (["position", "velocity"], [-9, 9])
    assert_allclose([hinge["computed_kp"], hinge["computed_kv"]], [250, 10])
    for key, start in {
        "repairs": "2: no body has the principal inertias of link 'base'",
        "not_simulated": "9: Gazebo plugin 'wind'",
    }.items():
        assert [note.startswith(f"{arm}:{start}") for note in robot[key]] == [True], robot[key]
    assert [each.rpartition("will end: ")[2] for each in robot["remarks"]] == [
        "the <limit> of joint '[b]hinge' has no velocity."
    ]


def test_check_remarks_on_the_hollows_of_a_mesh_that_moves(arm):
    (robot,) = json.loads(sim_bridge("check", arm, "--json").stdout)["robots"]
    assert any(note.startswith(f"{arm}:2: link 'base' collides as its convex hull") for note in robot["remarks"])


def test_check_prints_the_same_as_tables(arm):
    lines = [line.split() for line in sim_bridge("check", arm).stdout.splitlines()]
    assert ["/arm/Geometry/base/imu", "sensor_msgs/Imu", "publish", "50"] in lines
    assert ["[b]hinge", "position", "velocity", "250", "10", "250", "10"] in lines
    assert ["Not", "simulated"] in lines


@pytest.mark.parametrize("base", ["fixed", "floating"])
def test_plain_mujoco_opens_an_export_that_was_moved_away_from_its_sources(arm, tmp_path, tmp_path_factory, base):
    (tmp_path / "assets").mkdir()
    saved(wedge(), tmp_path / "assets/rock.stl")
    assets = '<mesh file="rock.stl"/><texture name="t" type="2d" file="../picture.png"/>'
    header = f'<compiler assetdir="assets"/><asset>{assets}</asset>'
    world = write_world(tmp_path, FLOOR, '<geom type="mesh" mesh="rock" pos="3 0 0"/>', header=header)
    sim = Simulation(world)
    robot = sim.spawn(arm, fixed=base == "fixed")
    assert sim_bridge("export", arm, f"--{base}", "--world", world, "--output", tmp_path / "new/out").returncode == 0
    moved = (tmp_path / "new/out").rename(tmp_path_factory.mktemp("elsewhere") / "out")
    tmp_path.rename(tmp_path.with_suffix(".gone"))

    model = mujoco.MjModel.from_xml_path(str(moved / "model.xml"))
    data = mujoco.MjData(model)
    mujoco.mj_resetDataKeyframe(model, data, model.key("start").id)
    mujoco.mj_kinematics(model, data)
    assert_allclose(model.body_mass, sim.model.body_mass)
    assert_allclose(data.xpos, sim.data.xpos, rtol=0, atol=1e-6)
    assert_allclose(data.body("arm/[b]arm").xmat, robot.link("[b]arm").rotation.ravel(), rtol=0, atol=1e-5)
    assert np.array_equal(model.tex_data, sim.model.tex_data)
    assert_allclose(model.mesh_texcoord, sim.model.mesh_texcoord, atol=1e-6)
    assert np.array_equal(model.mesh_vertnum, sim.model.mesh_vertnum)
    data.joint("arm/[b]hinge").qvel[0] = 2
    mujoco.mj_step(model, data, nstep=500)
    assert data.joint("arm/[b]hinge").qpos[0] == pytest.approx(0.7, abs=1e-3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["check", "{bad}"], "{bad}:2: <sphere>: radius is 'big'"),
        (["check", "{bad}.gone"], "{bad}.gone: cannot be read"),
        (["check", "--config", "{bad}"], "{bad}:1: "),
        (["check", "{good}", "--xacro-arg", "a=1"], "--xacro-arg: 'a=1' should have the form NAME:=VALUE"),
        (["check", "{good}", "--actuate", "elbow:=position"], "--actuate: actuate names 'elbow'"),
        (["export", "{good}", "--output", "{bad}"], "{bad}: cannot be written"),
    ],
)
def test_bad_input_gets_one_message_and_exit_code_2(tmp_path, arguments, message):
    files = {"bad": write_robot(tmp_path, link("a", '<sphere radius="big"/>'))}
    files["good"] = write_robot(tmp_path, link("a", '<sphere radius="1"/>', mass=1))
    done = sim_bridge(*(each.format(**files) for each in arguments))
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1), done.stderr
    assert done.stderr.startswith(message.format(**files))


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A world with a static shed and a cart, the cart's own folder, a map and an MJCF scene."""
    body = '<link name="l"><collision name="c"><geometry><box><size>1 1 1</size></box></geometry></collision></link>'
    shed = f'<model name="shed"><static>true</static><pose>3 0 0 0 0 0</pose>{body}</model>'
    cart = "<include><uri>model://cart</uri><pose>0 2 0.5 0 0 0</pose></include>"
    (tmp_path / "models/cart").mkdir(parents=True)
    (tmp_path / "models/cart/model.sdf").write_text(f'<sdf version="1.9"><model name="cart">{body}</model></sdf>')
    (tmp_path / "yard.world").write_text(
        f'<sdf version="1.6"><world name="w">{shed}{cart}\n<road name="r"/></world></sdf>'
    )
    (tmp_path / "map.pgm").write_text("P2 3 1 255 0 254 0\n")
    (tmp_path / "map.yaml").write_text(
        "{image: map.pgm, resolution: 1, origin: [4, 0, 0], negate: 0, occupied_thresh: 0.65, free_thresh: 0.2}"
    )
    write_world(tmp_path, FLOOR).rename(tmp_path / "scene.xml")
    monkeypatch.chdir(tmp_path)


@pytest.mark.usefixtures("project")
@pytest.mark.parametrize(
    ("files", "static_models", "robots", "solids"),
    [
        ("yard.world", ["shed"], ["cart"], 2),
        ("model://cart yard.world", ["shed"], ["cart", "cart_1"], 3),
        ("map.yaml models/cart", ["floor", "walls"], ["cart"], 4),
        ("scene.xml", [], [], 1),
    ],
)
def test_check_and_export_take_any_world_with_or_without_a_robot(files, static_models, robots, solids):
    facts = json.loads(sim_bridge("check", *files.split(), "--json").stdout)
    assert (facts["world"]["static_models"], [each["name"] for each in facts["robots"]]) == (static_models, robots)
    model = mujoco.MjModel.from_xml_path(sim_bridge("export", *files.split(), "--output", "out").stdout.strip())
    assert np.count_nonzero(model.geom_contype | model.geom_conaffinity) == solids


@pytest.mark.usefixtures("project")
def test_check_prints_what_a_world_has_that_is_not_simulated():
    assert "yard.world:2: <road> in <world> is not simulated." in sim_bridge("check", "yard.world").stdout
