"""Installs examples/plugin as any user would, and holds its devices to what ours do."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support.rigs import RPY, XYZ, G, rotation, run, stand
from support.urdf import actuator, box, joint, link, sensor, tags, write_robot

from sim_bridge import Batch, SimBridgeError, Simulation

EXAMPLE = Path(__file__).parents[2] / "examples/plugin"
KITE = EXAMPLE / "kite.urdf"
ROPE = {"anchor": (0, 0, 3), "stiffness": 200, "damping": 20}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugin")
    source = shutil.copytree(EXAMPLE, folder / "source")
    command = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", folder / "site", source]
    subprocess.run(command, check=True, timeout=300)
    return folder / "site"


@pytest.fixture(autouse=True)
def _importable(installed, monkeypatch):
    monkeypatch.syspath_prepend(installed)
    monkeypatch.setenv("PYTHONPATH", str(installed), prepend=os.pathsep)


def kite(seed=0):
    sim = Simulation(seed=seed)
    robot = sim.spawn(KITE, xyz=(0, 0, 2))
    robot.device("flag", "wiper").set_frequency(1.5)
    return sim, robot


def state(sim):
    return sim.data.qpos.tolist(), sim.robot("kite").sensor("ball").read()


def test_sensor_measures_from_its_pose_with_the_noise_asked_for(tmp_path):
    tag = sensor("beacon", "head", anchor=(3, 1, -2), pose=(0.2, 0, 0.1, 0, 0, 0), stddev=0.05, update_rate=500)
    sim, robot = stand(tmp_path, tag)
    beacon, ranges = robot.sensor("head"), []
    for _ in range(1000):
        sim.step()
        ranges.append(beacon.read().range)
    expected = np.linalg.norm(XYZ + rotation(RPY) @ (0.2, 0, 0.1) - (3, 1, -2))
    assert beacon.read_ground_truth().range == pytest.approx(expected, abs=1e-9)
    assert (np.mean(ranges), np.std(ranges)) == pytest.approx((expected, 0.05), abs=0.005)


def test_rope_carries_the_weight_at_the_stretch_of_its_stiffness(tmp_path):
    sim = Simulation()
    robot = sim.spawn(write_robot(tmp_path, link("b", box(), mass=2), actuator("tether", "b", **ROPE)), xyz=(0, 0, 2))
    run(sim, 4)
    assert robot.device("b", "tether").tension == pytest.approx(2 * G, rel=1e-4)
    assert robot.link("b").position[2] == pytest.approx(3 - 1 - 2 * G / 200, abs=1e-5)


def test_python_force_changes_at_its_rate_and_acts_in_every_step(tmp_path):
    sim = Simulation(gravity=(0, 0, 0))
    robot = sim.spawn(write_robot(tmp_path, link("b", box(), mass=2), actuator("gusts", "b", rate=20)), xyz=(0, 0, 2))
    forces = []
    for _ in range(100):
        forces.append(robot.device("b", "gusts").wrench["force"].copy())
        sim.step()
    assert np.flatnonzero(np.diff(forces, axis=0).any(axis=1)).tolist() == [24, 49, 74]
    assert robot.link("b").linear_velocity == pytest.approx(np.sum(forces, axis=0) * sim.timestep / 2)


def test_actuator_gives_a_passive_joint_its_interfaces_and_sweeps_it():
    sim, robot = kite()
    run(sim, 1.5)
    assert robot.joint("mast").position == pytest.approx(0.5 * np.sin(2 * np.pi * 1.5 * 1.5), abs=0.02)
    with pytest.raises(SimBridgeError, match="from 0 to 10"):
        robot.device("flag", "wiper").set_frequency(11)
    sim.step()


def test_noise_follows_the_seed_and_a_reset_repeats_the_run():
    results = []
    for seed in (2, 1, 1):
        sim, robot = kite(seed)
        run(sim, 0.5)
        results.append(state(sim))
    sim.reset()
    robot.device("flag", "wiper").set_frequency(1.5)
    run(sim, 0.5)
    assert results[0][0] != results[1][0]
    assert results[1] == results[2] == state(sim)


def test_snapshot_holds_the_state_of_every_device(tmp_path):
    sim, _ = kite(seed=4)
    run(sim, 0.474)
    sim.save(tmp_path / "state")
    other = Simulation()
    other.restore(tmp_path / "state")
    for each in (sim, other):
        run(each, 0.3)
    assert state(other) == state(sim)


def test_kernels_run_in_a_batch_and_python_is_refused_there(tmp_path):
    path = tmp_path / "calm.urdf"
    path.write_text(KITE.read_text().replace('<gusts name="ball"/>', ""))
    batch = Batch(path, copies=3, xyz=(0.3, 0, 2))
    batch.device("flag", "wiper")["frequency"][:] = 0, 1, 2
    batch.step(200)
    sim = Simulation()
    robot = sim.spawn(path, xyz=(0.3, 0, 2))
    robot.device("flag", "wiper").set_frequency(2)
    sim.step(200)
    assert batch.joint("mast").position[2] == robot.joint("mast").position != batch.joint("mast").position[1]
    assert batch.device("ball", "tether")["tension"][2] == robot.device("ball", "tether").tension > 0
    with pytest.raises(SimBridgeError, match=r"kite.urdf:\d+: the gusts on 'ball' runs Python between steps"):
        Batch(KITE, copies=2)


def test_gazebo_tags_declare_them_too(tmp_path):
    beacon = f'<sensor name="radio" type="beacon"><beacon>{tags(anchor=(4, 0, 1))}</beacon></sensor>'
    tether = f'<plugin filename="gz-sim-tether-system" name="example::Tether">{tags(link_name="b", **ROPE)}</plugin>'
    parts = f'<gazebo reference="b">{beacon}</gazebo>', f"<gazebo>{tether}</gazebo>"
    sim = Simulation()
    robot = sim.spawn(write_robot(tmp_path, link("b", box(), mass=2), *parts), xyz=(0, 0, 2))
    run(sim, 4)
    assert robot.sensor("b").read().range == pytest.approx(np.hypot(4, 1 - 2 * G / 200), abs=1e-4)


@pytest.mark.parametrize(
    ("tag", "message"),
    [
        (actuator("tether", "b", stiffness=-1), r"urdf:6: .*stiffness"),
        (actuator("wiper", "b", joint="mst"), r"urdf:5: wiper commands 'mst'.*Did you mean 'mast'"),
        (actuator("beacon", "b"), r"""urdf:5: 'beacon' is a sensor. Write it as <sensor type="beacon">"""),
        (sensor("baecon", "b"), r"urdf:5: 'baecon' is not a type of sensor. Did you mean 'beacon'"),
    ],
)
def test_bad_tag_gets_its_place_and_cause(tmp_path, tag, message):
    parts = link("b", box(), mass=2), link("c", mass=1), joint("mast", "continuous", "b", "c")
    with pytest.raises(SimBridgeError, match=message):
        Simulation().spawn(write_robot(tmp_path, *parts, tag))


def test_check_lists_each_device_and_its_topics():
    output = subprocess.check_output([sys.executable, "-m", "sim_bridge", "check", KITE, "--json"], timeout=300)
    (robot,) = json.loads(output)["robots"]
    assert [(each["kind"], each["package"]) for each in robot["devices"]] == [
        (kind, "example-devices") for kind in ("beacon", "tether", "gusts", "wiper")
    ]
    rates = {each["name"].removeprefix("/kite/Geometry/ball/"): each["rate_hz"] for each in robot["topics"]}
    assert rates.items() >= {"range": 20, "tension": 50, "flag/frequency": None}.items()


def test_topics_work_over_dds(graph, installed):
    graph.environment["PYTHONPATH"] = os.environ["PYTHONPATH"]
    graph.run(KITE, "--xyz", 0, 0, 2)
    ranges = graph.listen("/kite/Geometry/ball/range", "sensor_msgs/Range")
    tensions = graph.listen("/kite/Geometry/ball/tension", "std_msgs/Float64")
    joints = graph.listen("/kite/joint_states", "sensor_msgs/JointState")
    graph.publish("/kite/Geometry/ball/flag/frequency", "std_msgs/Float64", data=1.0)
    graph.pass_time(ranges, 2)
    assert (ranges[-1].header.frame_id, ranges[-1].range) == ("ball", pytest.approx(np.hypot(3, 1.9), abs=0.3))
    assert tensions[-1].data == pytest.approx(2.1 * G, rel=0.1)
    assert max(each.position[0] for each in joints) == pytest.approx(0.5, abs=0.03)
