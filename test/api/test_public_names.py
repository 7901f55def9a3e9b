"""What can be imported, and what a type checker makes of it."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from support.rover import CONFIG

import sim_bridge
from sim_bridge import ImuReading, ScanReading, SimBridgeError, Simulation, api

ROOT = Path(__file__).parents[2]
PROGRAM = """
from sim_bridge import ScanReading, Simulation

robot = Simulation().spawn("robot.urdf")
reveal_type(robot.sensor("laser", reading=ScanReading).read())
reveal_type(robot.sensor("laser").read())
robot.joint("elbow").command(posture=1)
"""


def test_all_that_a_call_hands_out_can_be_imported():
    sim = Simulation(CONFIG / "workshop.xml")
    rover = sim.spawn(CONFIG / "rover.urdf")
    sim.step(100)
    sensors = [rover.sensor(f"{name}_link") for name in ("lidar", "laser", "camera", "imu", "bumper", "gripper")]
    joint = rover.joint("lift_joint")
    handed = [rover, joint, joint.gains, joint.gains.computed, rover.link("base_link"), sim.body("red_box"), *sensors]
    handed += [rover.gripper("gripper_link"), rover.thruster("thruster_link"), sensors[2].read().intrinsics]
    for each in (*handed, *(sensor.read() for sensor in sensors)):
        assert getattr(sim_bridge, type(each).__name__) is type(each)
    assert set(api.__all__) < set(sim_bridge.__all__)


def test_sensor_asked_for_another_type_of_reading_says_which_it_has():
    sim = Simulation()
    rover = sim.spawn(CONFIG / "rover.urdf")
    sim.step(100)
    assert rover.sensor("laser_link", reading=ScanReading).read() is rover.sensor("laser_link").read()
    with pytest.raises(SimBridgeError, match="is a ScanReading, not a ImuReading"):
        rover.sensor("laser_link", reading=ImuReading).read()


def test_type_checker_knows_the_readings(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", tmp_path / "program.py"]
    chosen, any_kind, mistake, *_ = subprocess.run(
        command, cwd=ROOT, capture_output=True, text=True, timeout=600, check=False
    ).stdout.splitlines()
    assert re.search(r"\.ScanReading \| None", chosen)
    assert all(name in any_kind for name in ("ImageReading", "ImuReading", "None"))
    assert 'Unexpected keyword argument "posture"' in mistake
    assert (ROOT / "sim_bridge/py.typed").exists()
