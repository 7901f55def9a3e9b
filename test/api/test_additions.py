"""The settings that add to a maker's file: `actuate`, `sensors`, and a joint's `initial`."""

import json
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sim_bridge import SimBridgeError, Simulation
from sim_bridge.engine.run_plan import plan

_PART = """<link name="{0}"><inertial><origin xyz="0.2 0 0"/><mass value="1"/>
<inertia ixx="0.01" iyy="0.01" izz="0.01"/></inertial></link>
<joint name="{0}_joint" type="revolute"><parent link="{1}"/><child link="{0}"/><origin xyz="{2}"/><axis xyz="0 1 0"/>
<limit lower="-2" upper="2" effort="100" velocity="5"/>{3}</joint>"""
ARM = f"""<robot name="arm"><link name="world"/>
{_PART.format("upper", "world", "0 0 1", "")}{_PART.format("fore", "upper", "0.4 0 0", "")}
{_PART.format("hand", "fore", "0.4 0 0", "")}
{_PART.format("twin", "fore", "0.4 0 0", '<mimic joint="fore_joint" multiplier="-0.5"/>')}
<ros2_control name="c" type="system"><joint name="hand_joint"><command_interface name="effort"/></joint></ros2_control>
</robot>"""
RANGER = {"type": "range", "link": "upper", "xyz": [0.3, 0, 0.1], "rpy": [0, 1, 0], "max_range": 9}
PROFILE = "rate_hz: 10\ncolumns: 7\nhorizontal_deg: [-30, 30]\nrange_m: [0.1, 20]\n"


@pytest.fixture
def arm(tmp_path):
    (tmp_path / "arm.urdf").write_text(ARM)
    return tmp_path / "arm.urdf"


def interfaces(robot):
    return [" ".join(robot.joint(name).interfaces) for name in robot.joints]


@pytest.mark.parametrize(
    ("actuate", "expected"),
    [
        ("position", ["position", "position", "effort", ""]),
        (["position", "velocity"], ["position velocity", "position velocity", "effort", ""]),
        ({"*": "position", "fore_joint": "velocity"}, ["position", "velocity", "effort", ""]),
    ],
)
def test_actuate_for_all_passes_over_mimics_and_joints_with_an_interface(arm, actuate, expected):
    assert interfaces(Simulation().spawn(arm, actuate=actuate)) == expected


def test_joint_starts_at_its_initial_position_holds_it_and_returns_to_it(arm):
    sim = Simulation()
    robot = sim.spawn(arm, actuate="position", joints={"fore_joint": {"initial": -1.2}})
    for _ in range(2):
        assert (robot.joint("fore_joint").position, robot.joint("twin_joint").position) == (-1.2, 0.6)
        sim.step(200)
        assert robot.joint("fore_joint").position == pytest.approx(-1.2, abs=1e-3)
        robot.joint("fore_joint").command(position=0)
        sim.step(200)
        sim.reset()


def test_added_sensor_measures_from_its_pose_and_has_a_frame_there(arm, caplog):
    sim = Simulation()
    camera = {"type": "camera", "link": "fore", "xyz": np.array([0, 0, 0.1]), "image": {"width": 8, "height": 6}}
    ranger = RANGER | {"field_of_view": 0}
    robot = sim.spawn(arm, actuate="position", joints={"upper_joint": {"initial": 0.3}}, sensors=[ranger, camera])
    reading = sim.run_until(robot.sensor("upper").read)
    assert reading.range == pytest.approx((1 - 0.3 * np.sin(0.3) + 0.1 * np.cos(0.3)) / np.sin(1.3), abs=2e-3)
    assert sim.run_until(robot.sensor("fore").read).pixels.shape == (6, 8, 3)
    frames = {each.name: each.X_LF.position for each in robot._instance.frames}
    assert_allclose([frames["upper_range"], frames["fore_camera_optical_frame"]], [(0.3, 0, 0.1), (0, 0, 0.1)])
    assert not caplog.records


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"actuate": "postion"}, "actuate is 'postion'.*'position'"),
        ({"joints": {"fore_joint": {"initial": 3}}}, "initial is 3 .* -2 to 2"),
        ({"joints": {"twin_joint": {"initial": 0}}}, "mimics 'fore_joint'"),
        ({"sensors": [{"type": "lidr", "link": "fore"}]}, "Did you mean 'lidar'"),
        ({"sensors": [{"type": "imu", "link": "for"}]}, "Did you mean 'fore'"),
        ({"sensors": [{"type": "imu"}]}, "link is missing"),
        ({"sensors": [{"type": "imu", "link": "fore", "update_rat": 5}]}, "Did you mean 'update_rate'"),
        ({"sensors": [{"type": "imu", "link": "fore", "update_rate": -5}]}, "update_rate is -5"),
        ({"sensors": [RANGER | {"pose": "0 0 0 0 0 0"}]}, "Keep one"),
    ],
)
def test_bad_addition_is_refused(arm, settings, cause):
    with pytest.raises(SimBridgeError, match=f"^spawn: .*{cause}"):
        Simulation().spawn(arm, **settings)


def test_config_file_has_them_and_its_snapshot_opens_anywhere(arm, tmp_path, monkeypatch):
    (tmp_path / "setup").mkdir()
    (tmp_path / "setup/few.yaml").write_text(PROFILE)
    config = tmp_path / "setup/run.yaml"
    config.write_text(
        "robots:\n- description: ../arm.urdf\n  actuate: position\n  joints: {upper_joint: {initial: 0.3}}\n"
        "  sensors:\n  - {type: lidar, link: fore, rpy: [0, 1, 0], config: few.yaml, noise: 0.01}\n"
    )
    monkeypatch.chdir(tmp_path)
    sim, other = Simulation.from_config("setup/run.yaml"), Simulation()
    robot = sim.robot("arm")
    robot.joint("upper_joint").command(position=0)
    sim.step(70)
    sim.save("s.npz")
    sim.restore("s.npz")
    monkeypatch.chdir("setup")
    other.restore("../s.npz")
    for each in (sim, other):
        each.step(100)
    ranges = other.robot("arm").sensor("fore").read().ranges
    assert np.isfinite(ranges).sum() == 7
    assert_array_equal(ranges, robot.sensor("fore").read().ranges)
    other.reset()
    assert (other.robot("arm").joint("upper_joint").position, interfaces(other.robot("arm"))) == (
        0.3,
        interfaces(robot),
    )
    config.write_text(config.read_text().replace("noise", "nois"))
    with pytest.raises(SimBridgeError, match=r"run.yaml:6: 'nois'"):
        Simulation.from_config(config)


@pytest.mark.parametrize("is_launch", [False, True])
def test_flags_and_launch_arguments_have_them(arm, is_launch):
    given = {"actuate": "velocity", "sensors": json.dumps([RANGER]), "joints": "{fore_joint: {initial: 1}}"}
    words = [f"--launch-argument={name}:={text}" if is_launch else f"--{name}={text}" for name, text in given.items()]
    command = [sys.executable, "-m", "sim_bridge", "check", arm, "--json", *words]
    (robot,) = json.loads(subprocess.check_output(command, timeout=600))["robots"]
    assert [each["kind"] for each in robot["devices"]] == ["range"]
    assert [each["interfaces"] for each in robot["joints"]] == [["velocity"], ["velocity"], ["effort"], []]


def test_parameters_have_them(arm):
    given = {"robot": str(arm), "actuate": ["position", "fore_joint:=effort"], "sensors": json.dumps(RANGER)}
    settings = plan({}, given | {"joints": "{fore_joint: {initial: 1}}"}).requests[0].settings
    assert settings.actuate == {"*": ("position",), "fore_joint": ("effort",)}
    assert (settings.sensors[0].xyz, settings.joints["fore_joint"].initial) == ((0.3, 0, 0.1), 1)
