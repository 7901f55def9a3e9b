"""The files in stored/ were written by the first release, and must never be changed.

snapshot_v1_gazebo.json has what that release read when it saved, and after 250 more steps.
"""

import json
from pathlib import Path

import mujoco
import pytest
from support.plugins import offer_plugin

from sim_bridge import Simulation
from sim_bridge.engine import building

STORED = Path(__file__).parents[1] / "stored"
SNAPSHOT = STORED / "snapshot_v1_gazebo.npz"
FACTS = json.loads(SNAPSHOT.with_suffix(".json").read_text())
LATER_DEVICES = """
from sim_bridge.plugin import *

def count(physics, record):
    record.steps += 1

class Gps(Sensor):
    kind = "gps"

    def __init__(self, mount):
        super().__init__(mount)
        self.publish("gps", "sensor_msgs/NavSatFix", dict)

    def sources(self):
        return [self.scene.data.xpos[self.body]]

    def measure(self, sample, *, ideal):
        return sample.values

class Mover(Device):
    kind = "planar_move"

    def __init__(self, mount):
        super().__init__(mount)
        self.record = self.add_kernel(StepKernel(state=[("steps", "i8")], sense=count))
        self.body_spec.add_body(name=self.label)

    @classmethod
    def commanded_joints(cls, settings):
        return {"rear_left": ["velocity"]}

    def reset(self):
        self.record["steps"] = 1000
"""


def assert_as_recorded(sim, facts, tolerance):
    assert (sim.time, sim.robots) == (facts["time"], list(facts["robots"]))
    assert sim.body("box").position == pytest.approx(facts["box"], abs=tolerance)
    for name, expected in facts["robots"].items():
        robot = sim.robot(name)
        assert robot.link("base").position == pytest.approx(expected["position"], abs=tolerance)
        assert robot.link("base").linear_velocity == pytest.approx(expected["velocity"], abs=10 * tolerance)
        positions = {joint: robot.joint(joint).position for joint in robot.joints}
        assert positions == pytest.approx(expected["joints"], abs=10 * tolerance)
    assert sim.robot("carrier").gripper("base").holding == "box"
    imu = sim.robot("surveyor").sensor("mast", "imu")
    assert imu.read().ang_vel[2] == pytest.approx(facts["turn_rate"], abs=tolerance)


def assert_goes_on_as_recorded(sim):
    """The box that the carrier drags hopped in the first release, and fell 3 mm behind."""
    assert_as_recorded(sim, FACTS["saved"], 1e-8)
    sim.step(250)
    assert_as_recorded(sim, FACTS["later"], 4e-3)


def restored():
    sim = Simulation(STORED / "world.xml")
    sim.restore(SNAPSHOT)
    return sim


def test_config_profile_and_snapshot_open_whole():
    sim = Simulation.from_config(STORED / "config_v1.yaml")
    rover = sim.robot("rover")
    sim.restore(STORED / "snapshot_v1.npz")
    assert (sim.time, sim.robots, rover.gripper("gripper_link").holding) == (2.402, ["rover"], "box")
    assert (rover.thruster("thruster_link").force, rover.joint("lift_joint").gains.kp) == (5, 900)
    assert len(rover.sensor("laser_link").read().ranges) == 90
    sim.step(250)
    assert rover.joint("right_wheel_joint").velocity == pytest.approx(2, abs=0.02)
    assert sim.data.body("box").xpos[2] == pytest.approx(0.19, abs=0.005)


def test_robots_with_tags_that_the_first_release_ignored_go_on():
    assert_goes_on_as_recorded(restored())


def test_devices_that_came_later_start_as_after_a_reset_and_handles_stay_valid(tmp_path, monkeypatch):
    offer_plugin(tmp_path, monkeypatch, LATER_DEVICES, gps="Gps", planar_move="Mover")
    sim = Simulation(STORED / "world.xml")
    surveyor = sim.spawn(STORED / "surveyor.urdf", actuate={"pan": "position"})
    sim.step(7)
    sim.restore(SNAPSHOT)
    gps, mover = surveyor.sensor("mast", "gps"), surveyor.device("base", "planar_move")
    assert (gps.read(), mover.record["steps"]) == (None, 1000)
    assert_goes_on_as_recorded(sim)
    assert gps.read() == pytest.approx(surveyor.link("mast").position)
    assert mover.record["steps"] == 1250


@pytest.mark.parametrize("is_resaved", [False, True])
def test_snapshot_survives_a_model_that_is_built_otherwise(tmp_path, monkeypatch, is_resaved):
    """Here each robot gains bodies and joints, which come before those that it had."""
    restored().save(tmp_path / "again")
    build = building.build_blueprint

    def with_more_parts(description, settings, notes):
        blueprint = build(description, settings, notes)
        first_child = blueprint.spec.body("base").bodies[0]
        for kind in (mujoco.mjtJoint.mjJNT_BALL, mujoco.mjtJoint.mjJNT_HINGE):
            extra = first_child.add_body(name=f"extra {kind}", mass=1e-6, inertia=[1e-9] * 3, explicitinertial=True)
            extra.add_joint(name=f"extra {kind}", type=kind)
        return blueprint

    monkeypatch.setattr(building, "build_blueprint", with_more_parts)
    sim = Simulation(STORED / "world.xml")
    sim.restore(tmp_path / "again" if is_resaved else SNAPSHOT)
    assert sim.model.nv == 12 + 6 + (6 + 5) + (6 + 4 + 48) + (6 + 2)
    assert_goes_on_as_recorded(sim)
