"""Fingers press with their limit, and one is assumed where the file gives none."""

import pytest
from support.machines import pendulum, run_for
from support.urdf import box, control, joint, link, write_robot, write_world

from sim_bridge import Simulation

pytestmark = pytest.mark.parametrize("timestep", [0.001, 0.002, 0.004])


def gripping(folder, timestep, *, mimic, width=0.04, mass=0.1, kind="prismatic", shape=None, others=(), **limit):
    """Jaws of 10 g, told to close fully on a block that floats between them. Hinged ones are 0.1 m long."""
    parts = [link("world")]
    for name, side in (("a", 1), ("b", -1)):
        inside = '<mimic joint="a"/>' * (mimic and name == "b")
        if kind == "prismatic":
            centre, place = (0, side * 0.005, 0), {"axis": (0, side, 0), "lower": 0, "upper": 0.04}
        else:
            centre = (0.1, side * 0.005, 0)
            place = {"xyz": (-0.1, side * width / 2, 0), "axis": (0, 0, side), "lower": -0.1, "upper": 0.4}
        parts.append(link(name, box((0.03, 0.01, 0.03)), mass=0.01, inertia=1e-6, centre=centre))
        parts.append(joint(name, kind, "world", name, inside=inside, **place, **limit))
    driven = ["a"] if mimic else ["a", "b"]
    parts.append(control(dict.fromkeys(driven, 0.04), **dict.fromkeys(driven, "position")))
    shape = shape or f'type="box" size="0.01 {width / 2} 0.02"'
    block = f'<body name="block"><freejoint/><geom {shape} mass="{mass}"/></body>'
    sim = Simulation(write_world(folder, block, *others), timestep=timestep, gravity=(0, 0, 0))
    robot = sim.spawn(write_robot(folder, *parts))
    for name in driven:
        robot.joint(name).command(position=-0.1)
    run_for(sim, 0.6)
    return sim, robot


@pytest.mark.parametrize("mimic", [False, True])
@pytest.mark.parametrize("width", [0.004, 0.04])
@pytest.mark.parametrize(("share", "holds"), [(0.9, True), (1.05, False)])
def test_each_jaw_presses_with_its_limit(tmp_path, timestep, mimic, width, share, holds):
    """With a friction of 1, two jaws of 20 N resist a pull of 40 N."""
    sim, robot = gripping(tmp_path, timestep, mimic=mimic, width=width, effort=20, velocity=0.2)
    assert robot.joint("a").effort == pytest.approx(-20)
    sim.data.body("block").xfrc_applied[2] = -40 * share
    run_for(sim, 1)
    assert (sim.body("block").position[2] > -1e-3) == holds


def test_a_hinged_finger_presses_with_its_limit(tmp_path, timestep):
    sim, robot = gripping(tmp_path, timestep, mimic=True, kind="revolute", effort=2, velocity=1)
    robot.joint("a").command(position=-0.015)
    run_for(sim, 0.2)
    assert robot.joint("a").effort == pytest.approx(-2)


@pytest.mark.parametrize("mimic", [False, True])
@pytest.mark.parametrize(
    ("kind", "assumed"), [("prismatic", "100 N and a velocity of 0.2 m/s"), ("revolute", "11.5 N·m")]
)
def test_fingers_with_no_limits_hold_500_g_and_say_what_they_assume(tmp_path, caplog, timestep, mimic, kind, assumed):
    sim, _ = gripping(tmp_path, timestep, mimic=mimic, mass=0.5, kind=kind, effort=0, velocity=0)
    sim.data.body("block").xfrc_applied[2] = -0.5 * 9.81
    run_for(sim, 5)
    assert sim.body("block").position == pytest.approx([0, 0, 0], abs=1e-3)
    assert f"joint 'a' is a finger that lacks a limit: an effort of {assumed}" in caplog.text


def test_strong_fingers_hold_a_light_load_in_place_among_many_things(tmp_path, timestep):
    others = [f'<body pos="{1 + n} 0 0"><freejoint/><geom size="0.1"/></body>' for n in range(20)]
    sim, _ = gripping(tmp_path, timestep, mimic=True, mass=0.02, others=others, effort=1000, velocity=0.1)
    start = sim.body("block").position
    sim.data.body("block").xfrc_applied[2] = -100
    run_for(sim, 5)
    assert sim.body("block").position == pytest.approx(start, abs=2e-4)


def test_an_arm_with_no_limit_has_none(tmp_path, caplog, timestep):
    sim = Simulation(timestep=timestep)
    hinge = sim.spawn(pendulum(tmp_path, "position effort", effort=0)).joint("hinge")
    hinge.command(effort=5000)
    sim.step()
    assert (hinge.effort, "finger" in caplog.text) == (5000, False)


def test_a_jaw_that_is_too_fast_for_a_step_is_slowed_and_says_so(tmp_path, caplog, timestep):
    caplog.set_level("INFO", "sim_bridge")
    sim, robot = gripping(tmp_path, timestep, mimic=True, effort=1000, velocity=5)
    robot.joint("a").command(position=0.04)
    run_for(sim, 0.05)
    assert robot.joint("a").velocity == pytest.approx(0.2, rel=0.01)
    assert "joint 'a' is a finger, so it moves at no more than 0.2 m/s" in caplog.text


@pytest.mark.parametrize(("torque", "holds"), [(0.15, True), (0.25, False)])
def test_pads_resist_a_twist_of_a_ball_that_they_touch_at_two_points(tmp_path, timestep, torque, holds):
    """40 N of friction, on a lever of 5 mm."""
    sim, _ = gripping(tmp_path, timestep, mimic=True, shape='size="0.02"', effort=20, velocity=0.2)
    sim.data.body("block").xfrc_applied[4] = torque
    run_for(sim, 0.1)
    assert (abs(sim.body("block").angular_velocity[1]) < 0.01) == holds


def test_small_legs_and_a_lift_beside_wheels_are_no_fingers(tmp_path, caplog, timestep):
    parts = [link("base", box(), mass=1)]
    for name, kind in (("front", "revolute"), ("rear", "revolute"), ("lift", "prismatic"), ("axle", "continuous")):
        parts += [link(name, box(), mass=0.1), joint(name, kind, "base", name, lower=-0.1, upper=0.1, effort=0)]
    parts.append(control(front="position", rear="position", lift="position"))
    assert Simulation(timestep=timestep).spawn(write_robot(tmp_path, *parts)).joint("lift").gains.kp == pytest.approx(
        250
    )
    assert "finger" not in caplog.text
