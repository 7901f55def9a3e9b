"""Default gains and contacts, under the loads that users put on them."""

import math

import numpy as np
import pytest
from support.machines import cube, run_for, trace
from support.urdf import box, control, joint, link, write_robot, write_world

from sim_bridge import Simulation


def errors_deg(robot, goals):
    return np.degrees([robot.joint(name).position - goal for name, goal in goals.items()])


def reach(sim, robot, goals, seconds=4):
    for name, goal in goals.items():
        robot.joint(name).command(position=goal)
    run_for(sim, seconds)


@pytest.mark.parametrize(
    ("name", "pose"),
    [
        ("ur5e", [0.8, -0.4, 0.3, -1.0, 1.2, 0.5]),
        ("isaac_panda", [0.5, 0.9, -0.4, -1.2, 0.6, 2.0, 0.3]),
        ("open_manipulator_x", [0.5, 0.7, -0.6, 0.3]),
    ],
)
def test_arm_reaches_a_goal_within_its_speeds_and_holds_it(shared, name, pose):
    sim = Simulation()
    robot = sim.spawn(shared / "robots" / name / "robot.urdf", fixed=True, xyz=(0, 0, 0.5))
    goals = dict(zip(robot.joints, pose, strict=False))
    reach(sim, robot, goals, 0)
    limits = [robot._owner.description.joints[name].velocity for name in goals]
    speeds = trace(sim, 4, lambda: [robot.joint(name).velocity for name in goals])
    assert np.all(np.abs(speeds).max(axis=0) < 1.05 * np.array(limits))
    assert np.abs(trace(sim, 1, lambda: errors_deg(robot, goals))).max() < 0.5


def test_ur5e_holds_a_tool_off_its_last_axis(shared, tmp_path):
    folder = shared / "robots/ur5e"
    tool = link("tool", mass=1, inertia=1e-3) + joint("tool", "fixed", "tool0", "tool", xyz=(0.02, 0, 0.05))
    (tmp_path / "ur.urdf").write_text((folder / "robot.urdf").read_text().replace("</robot>", tool + "</robot>"))
    sim = Simulation()
    robot = sim.spawn(tmp_path / "ur.urdf", package_paths=[folder / "packages"], xyz=(0, 0, 1))
    goals = dict.fromkeys(robot.joints, 0.0)
    reach(sim, robot, goals)
    assert np.abs(errors_deg(robot, goals)).max() < 0.5


def test_go2_stands_under_position_commands(shared):
    sim = Simulation()
    robot = sim.spawn(shared / "robots/unitree_go2/robot.urdf", xyz=(0, 0, 0.45))
    goals = {name: {"hip": 0, "thigh": 0.8, "calf": -1.5}[name.split("_")[1]] for name in robot.joints}
    reach(sim, robot, goals)
    assert np.abs(errors_deg(robot, goals)).max() < 2
    assert robot.link(robot.links[0]).position[2] > 0.28


def test_legged_robot_with_no_controller_settles(shared):
    sim = Simulation()
    sim.spawn(shared / "robots/unitree_go2/robot.urdf")
    run_for(sim, 10)
    assert np.abs(sim.data.qvel).max() < 1e-3


@pytest.mark.parametrize(
    ("name", "finger", "opened", "closed", "tips", "further_m"),
    [
        (
            "open_manipulator_x",
            "gripper_left_joint",
            0.019,
            -0.01,
            ("gripper_left_link", "gripper_right_link"),
            (0.045, 0, 0),
        ),
        (
            "robotiq_2f85",
            "robotiq_85_left_knuckle_joint",
            0.0,
            0.79,
            ("robotiq_85_left_finger_tip_link", "robotiq_85_right_finger_tip_link"),
            (0, 0, 0.04),
        ),
    ],
)
def test_gripper_holds_a_200_g_cube(shared, tmp_path, name, finger, opened, closed, tips, further_m):
    sim = Simulation()
    robot = sim.spawn(shared / "robots" / name / "robot.urdf", xyz=(0, 0, 0.5))
    reach(sim, robot, {finger: opened}, 2)
    centre = np.mean([robot.link(tip).position for tip in tips], axis=0) + further_m
    load = sim.spawn(cube(tmp_path, side=0.03), xyz=centre).link("body")
    sim.model.opt.gravity[2] = 0
    reach(sim, robot, {finger: closed}, 2)
    sim.model.opt.gravity[2] = -9.81
    taken = load.position
    run_for(sim, 10)
    assert np.linalg.norm(taken - centre) < 0.02
    assert np.linalg.norm(load.position - taken) < 0.002


def test_pinched_capsule_does_not_creep(tmp_path):
    capsule = '<body name="load" pos="0 0 1"><freejoint/><geom type="capsule" size="0.015 0.03" mass="0.045"/></body>'
    parts = [link("world"), control(left="effort", right="effort")]
    for name, side in (("left", 1), ("right", -1)):
        parts += [
            link(name, box((0.04, 0.01, 0.04)), mass=0.05, inertia=1e-5),
            joint(name, "prismatic", "world", name, xyz=(0, side * 0.02, 1), axis=(0, -side, 0), lower=-1, upper=1),
            f'<gazebo reference="{name}"><mu1>0.7</mu1></gazebo>',
        ]
    sim = Simulation(write_world(tmp_path, capsule))
    robot = sim.spawn(write_robot(tmp_path, *parts))
    for name in robot.joints:
        robot.joint(name).command(effort=20)
    run_for(sim, 60)
    assert math.dist(sim.data.body("load").xpos, (0, 0, 1)) < 1e-3
