"""SDFormat's joints and kinds of link, on a skewed mount, against closed forms."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation
from support import urdf
from support.machines import run_for, trace
from support.rigs import rotation
from support.sdf_parts import SKEW, G, ball, box, ground, joint, link, model, shape, write_world

from sim_bridge import Simulation

P_WM, R_WM = np.array(SKEW[:3]), rotation(SKEW[3:])
GRAVITY_M = R_WM.T @ (0, 0, -G)


def started(folder, *parts, around=(), pose=SKEW, **values):
    sim = Simulation(write_world(folder, model("machine", *parts, pose=pose, **values), *around))
    return sim, sim.robot("machine")


def point_of(body, point_L):
    return body.position + body.rotation @ point_L


def test_a_ball_joint_keeps_its_centre_and_the_spin_about_the_vertical(tmp_path):
    pivot_L, moments = np.array([0.1, 0.2, 0.3]), np.array([0.02, 0.03, 0.04])
    bob = link("bob", mass=2, inertia=moments)
    sim, robot = started(tmp_path, bob, joint("socket", "ball", "world", "bob", pose=(*pivot_L, 0.3, 0, 0)))
    body, pivot_W = robot.link("bob"), P_WM + R_WM @ pivot_L

    def state():
        spin_W = body.rotation @ (moments * (body.rotation.T @ body.angular_velocity))
        momentum = spin_W + 2 * np.cross(body.position - pivot_W, body.linear_velocity)
        return *point_of(body, pivot_L), *momentum

    states = trace(sim, 1, state)
    assert_allclose(states[:, :3] - pivot_W, 0, atol=1e-9)
    assert_allclose(states[9, 3:], 0.01 * np.cross(P_WM - pivot_W, (0, 0, -2 * G)), atol=2e-4)
    assert np.abs(states[:, 5]).max() < 0.01 * np.abs(states[:, 3:5]).max()


def test_a_universal_joint_turns_about_its_two_axes_within_their_limits(tmp_path):
    limit = {"lower": -0.3, "upper": 0.3}
    axes = {"axis": {"xyz": (1, 0, 0), "limit": limit}, "axis2": {"xyz": (0, 1, 0)}}
    sim, robot = started(
        tmp_path, link("rod", centre=(0, 0, -0.4)), joint("cross", "universal", "world", "rod", **axes)
    )
    angles = trace(sim, 1.5, lambda: Rotation.from_matrix(R_WM.T @ robot.link("rod").rotation).as_euler("XYZ"))
    assert_allclose(angles[:, 2], 0, atol=1e-9)
    assert np.abs(angles[:, 0]).max() == pytest.approx(0.3, abs=0.005)
    assert np.abs(angles[:, 1]).max() > 0.5


def test_a_nut_runs_down_a_right_handed_screw(tmp_path):
    pitch, axis = 0.2 / (2 * np.pi), np.array([2, -1, 2]) / 3
    thread = joint("thread", "screw", "world", "nut", axis={"xyz": axis}, screw_thread_pitch=0.2)
    sim, robot = started(tmp_path, link("nut", mass=2, inertia=0.004), thread)
    run_for(sim, 0.5)
    travel = 0.5 * (GRAVITY_M @ axis) / (1 + 0.004 / (2 * pitch**2)) * 0.5**2
    assert_allclose(robot.link("nut").position, P_WM + R_WM @ axis * travel, atol=0.005 * abs(travel))
    angle = robot.joint("thread").position
    assert angle == pytest.approx(travel / pitch, rel=0.005)
    assert_allclose(robot.link("nut").rotation, R_WM @ Rotation.from_rotvec(angle * axis).as_matrix(), atol=1e-9)


def slider(folder, **dynamics):
    rail = joint("rail", "prismatic", "world", "cart", axis={"xyz": (1, 0, 0), "dynamics": dynamics})
    sim, robot = started(folder, link("cart", mass=2), rail)
    return sim, robot.joint("rail")


def test_a_damped_spring_swings_about_where_it_holds_the_weight(tmp_path):
    sim, rail = slider(tmp_path, spring_stiffness=50, spring_reference=0.3, damping=4)
    time, rest, rate = np.arange(1, 2001) / 1000, 0.3 + 2 * GRAVITY_M[0] / 50, np.sqrt(24)
    expected = rest * (1 - np.exp(-time) * (np.cos(rate * time) + np.sin(rate * time) / rate))
    assert_allclose(trace(sim, 2, lambda: rail.position), expected, atol=0.01 * abs(rest))


@pytest.mark.parametrize("share", [0.4, 1.1])
def test_friction_in_a_joint_takes_its_force_off_the_weight(tmp_path, share):
    sim, rail = slider(tmp_path, friction=share * 2 * abs(GRAVITY_M[0]))
    run_for(sim, 1)
    assert rail.velocity == pytest.approx(max(1 - share, 0) * GRAVITY_M[0], abs=1e-3)


def test_a_mimic_follows_and_its_weight_loads_the_leader(tmp_path):
    mimic = "<xyz>0 1 0</xyz><mimic joint='one'><multiplier>-2</multiplier><offset>0.1</offset>"
    sim, robot = started(
        tmp_path,
        link("a", mass=3),
        link("b", mass=1),
        joint("one", "prismatic", "world", "a", axis={"xyz": (1, 0, 0)}),
        joint("two", "prismatic", "world", "b", axis=mimic + "<reference>0.2</reference></mimic>"),
    )
    run_for(sim, 0.5)
    assert robot.joint("two").position == pytest.approx(-2 * (robot.joint("one").position - 0.2) + 0.1, abs=1e-5)
    assert robot.joint("one").velocity == pytest.approx(0.5 * (3 * GRAVITY_M[0] - 2 * GRAVITY_M[1]) / 7, rel=1e-3)


@pytest.mark.parametrize("closing", ["revolute", "ball", "universal"])
@pytest.mark.parametrize("bar_kg", [0.01, 1])
def test_a_loaded_parallelogram_stays_closed_and_level(tmp_path, closing, bar_kg):
    hinge, bar = {"axis": {"xyz": (0, 1, 0)}}, {"mass": bar_kg, "inertia": 0.02 * bar_kg, "centre": (0, 0, -0.25)}
    sim, robot = started(
        tmp_path,
        link("left", **bar),
        link("right", pose=(0.4, 0, 0, 0, 0, 0), **bar),
        link("tray", pose=(0, 0, -0.5, 0, 0, 0), mass=20, inertia=0.3, centre=(0.2, 0.1, 0)),
        joint("a", "revolute", "world", "left", **hinge),
        joint("b", "revolute", "world", "right", **hinge),
        joint("c", "revolute", "left", "tray", **hinge),
        joint("d", closing, "right", "tray", pose=(0.4, 0, 0, 0, 0, 0), axis2={"xyz": (0, 0, 1)}, **hinge),
    )
    right, tray = robot.link("right"), robot.link("tray")
    gaps = trace(sim, 3, lambda: [*point_of(right, (0, 0, -0.5)) - point_of(tray, (0.4, 0, 0)), *tray.position])
    assert np.linalg.norm(gaps[:, :3], axis=1).max() < 1e-3
    assert_allclose(tray.rotation, R_WM, atol=3e-3)
    swing = 2 * 0.5 * abs(GRAVITY_M[0]) / np.hypot(*GRAVITY_M[::2])
    assert np.linalg.norm(gaps[:, 3:] - gaps[0, 3:], axis=1).max() == pytest.approx(swing, rel=0.02)
    assert robot.mass == pytest.approx(20 + 2 * bar_kg)


def test_a_joint_in_a_urdfs_gazebo_tag_closes_a_driven_slider_crank(tmp_path):
    closing = joint("pin", "revolute", "rod", "piston", axis={"xyz": (0, 1, 0)})
    path = urdf.write_robot(
        tmp_path,
        urdf.link("world"),
        *(urdf.link(name, mass=0.5, inertia=1e-3, centre=(0.05, 0, 0)) for name in ("crank", "rod", "piston")),
        urdf.joint("motor", "continuous", "world", "crank", axis=(0, 1, 0)),
        urdf.joint("elbow", "continuous", "crank", "rod", xyz=(0.1, 0, 0), axis=(0, 1, 0)),
        urdf.joint("bore", "prismatic", "world", "piston", xyz=(0.4, 0, 0), axis=(1, 0, 0), lower=-1, upper=1),
        urdf.control(motor="velocity"),
        f"<gazebo>{closing}</gazebo>",
    )
    sim = Simulation()
    robot = sim.spawn(path, xyz=SKEW[:3], rpy=SKEW[3:])
    robot.joint("motor").command(velocity=6)
    angle, stroke = trace(sim, 2, lambda: (robot.joint("motor").position, robot.joint("bore").position)).T
    assert angle[-1] > 2 * np.pi
    assert_allclose(stroke, 0.1 * np.cos(angle) + np.sqrt(0.09 - (0.1 * np.sin(angle)) ** 2) - 0.4, atol=1e-3)


def test_links_with_no_joint_each_go_their_own_way_and_come_back_on_reset(tmp_path):
    flags = {"falls": {}, "floats": {"gravity": "false"}, "stays": {"kinematic": "true"}}
    links = (link(name, pose=(index, 1, 0, 0, 0.2, 0), **each) for index, (name, each) in enumerate(flags.items()))
    sim, robot = started(tmp_path, *links)
    starts = np.array([P_WM + R_WM @ (index, 1, 0) for index in range(3)])
    for _ in range(2):
        run_for(sim, 0.5)
        moved = [robot.link(name).position for name in flags] - starts
        assert_allclose(moved, [[0, 0, -G / 8], [0, 0, 0], [0, 0, 0]], atol=3e-3)
        sim.reset()


def test_a_kinematic_link_on_a_joint_holds_what_hangs_from_it(tmp_path):
    sim, robot = started(
        tmp_path,
        link("arm", centre=(0.5, 0, 0), kinematic="true"),
        link("bob", centre=(0.5, 0, 0)),
        joint("shoulder", "revolute", "world", "arm", axis={"xyz": (0, 1, 0)}),
        joint("elbow", "revolute", "arm", "bob", axis={"xyz": (0, 1, 0)}),
    )
    shoulder, elbow = trace(sim, 1, lambda: [robot.joint(name).position for name in ("shoulder", "elbow")]).T
    assert np.abs(shoulder).max() < 1e-3 < 1 < np.abs(elbow).max()


@pytest.mark.parametrize(("of_model", "of_link", "height"), [(0, 0, 0.1), (1, 0, 0.3), (0, 1, 0.3)])
def test_links_of_one_model_meet_only_with_self_collide(tmp_path, of_model, of_link, height):
    own = {"self_collide": "true"} if of_link else {}
    parts = link("low", shape(box(1, 1, 0.2))), link("high", shape(ball(0.1)), pose=(0, 0, 0.3, 0, 0, 0), **own)
    sim, robot = started(tmp_path, *parts, around=[ground()], pose=(1, 2, 0.1, 0, 0, 1), self_collide=of_model)
    run_for(sim, 1)
    assert robot.link("high").position[2] == pytest.approx(height, abs=1e-3)


def test_a_static_model_stays_whatever_its_inertia(tmp_path):
    slab = link("slab", shape(box(1, 1, 0.2)), mass=-3, inertia=(1, 0, 50))
    pebble = model("pebble", link("body", shape(ball(0.1))), pose=(0, 0, 1.4, 0, 0, 0))
    sim = Simulation(write_world(tmp_path, model("shelf", slab, static="true", pose=(0, 0, 1, 0, 0, 1)), pebble))
    run_for(sim, 1)
    assert sim.robot("pebble").link("body").position[2] == pytest.approx(1.2, abs=1e-3)


def test_a_urdfs_gazebo_tags_fix_it_or_take_its_weight(tmp_path):
    sim = Simulation()
    tags = "<gazebo><static>true</static></gazebo>", '<gazebo reference="body"><gravity>false</gravity></gazebo>'
    paths = [urdf.write_robot(tmp_path, urdf.link("body", urdf.box(), mass=1), tag) for tag in tags]
    robots = [sim.spawn(path, xyz=(index, 0, 1)) for index, path in enumerate(paths)]
    robots[1].set_twist((0, 1, 0))
    run_for(sim, 1)
    assert_allclose([each.link("body").position for each in robots], [[0, 0, 1], [1, 1, 1]], atol=1e-6)
