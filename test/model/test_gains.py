import math

import pytest
from support.machines import G, cart, pendulum, run_for
from support.urdf import control, joint, link, write_robot

from sim_bridge import SimBridgeError, Simulation


def rotor(folder, *more, interfaces="position", inside="", effort=0):
    """0.1 kg·m² about an upright axis."""
    spin = joint("spin", "continuous", "world", "disc", inside=inside, effort=effort)
    return write_robot(folder, link("world"), link("disc", mass=1, inertia=0.1), spin, control(spin=interfaces), *more)


def test_computed_gains_are_critically_damped_at_50_rad_s(tmp_path):
    gains = Simulation().spawn(rotor(tmp_path)).joint("spin").gains
    assert (gains.computed.kp, gains.computed.kv, gains.kp, gains.kv) == pytest.approx((250, 10, 250, 10))


def test_effort_limit_sets_a_floor_that_stays_critically_damped(tmp_path):
    gains = Simulation().spawn(rotor(tmp_path, effort=90)).joint("spin").gains
    assert (gains.kp, gains.kv, gains.computed.kp) == pytest.approx((900, 2 * math.sqrt(900 * 0.1), 250))


def test_inertia_counts_the_links_beyond_and_the_mimic_followers(tmp_path):
    tip = link("tip", mass=2, inertia=1e-9), joint("weld", "fixed", "disc", "tip", xyz=(0.3, 0, 0))
    geared = joint("gear", "continuous", "world", "other", inside='<mimic joint="spin" multiplier="-2"/>')
    path = rotor(tmp_path, *tip, link("other", mass=1, inertia=0.05), geared, effort=1000)
    assert Simulation().spawn(path).joint("spin").gains.computed.kp == pytest.approx(2500 * (0.1 + 0.18 + 4 * 0.05))
    gains = Simulation().spawn(path, gain_rule="child_link").joint("spin").gains
    assert (gains.kp, gains.kv) == pytest.approx((250, 10))


def test_isaac_gains_are_per_degree_and_the_config_wins(tmp_path):
    path = rotor(tmp_path, inside='<isaac_drive_api stiffness="10" damping="2" joint_friction="500"/>')
    sim = Simulation()
    gains = sim.spawn(path).joint("spin").gains
    assert (gains.kp, gains.kv, sim.model.dof_frictionloss[0]) == pytest.approx((572.958, 114.592, 0), abs=1e-3)
    gains = sim.spawn(path, joints={"spin": {"kp": 7, "kv": 3}}).joint("spin").gains
    assert (gains.kp, gains.kv, gains.computed.kp) == pytest.approx((7, 3, 250))


def test_step_response_is_that_of_the_gains(tmp_path):
    sim = Simulation(timestep=1e-4)
    spin = sim.spawn(rotor(tmp_path)).joint("spin")
    spin.command(position=1)
    run_for(sim, 0.04)
    assert spin.position == pytest.approx(1 - (1 + 2) * math.exp(-2), rel=0.01)


def test_overridden_kp_gives_the_sag_of_a_spring(tmp_path):
    sim = Simulation()
    hinge = sim.spawn(pendulum(tmp_path), joints={"hinge": {"kp": 200}}, gravity_feedforward=False).joint("hinge")
    hinge.command(position=0)
    run_for(sim, 3)
    assert 200 * hinge.position == pytest.approx(G * math.cos(hinge.position), rel=1e-6)


def test_velocity_servo_overcomes_damping_and_friction(tmp_path):
    sim = Simulation()
    rail = sim.spawn(cart(tmp_path, "velocity", effort=0), joints={"rail": {"damping": 300, "friction": 40}}).joint(
        "rail"
    )
    rail.command(velocity=0.5)
    run_for(sim, 1)
    assert rail.velocity == pytest.approx(0.5, rel=0.01)
    assert rail.effort == pytest.approx(300 * rail.velocity + 40, rel=1e-3)


def test_actuators_are_mujocos_own_kinds_and_named_for_the_instance(tmp_path):
    sim = Simulation()
    for _ in range(2):
        sim.spawn(rotor(tmp_path, effort=5))
    gains = sim.spawn(cart(tmp_path)).joint("rail").gains
    sim.step(3)
    model = sim.model
    names = [model.actuator(index).name for index in range(model.nu)]
    assert names == ["robot_spin", "robot_1_spin", "cart_rail_position", "cart_rail_velocity", "cart_rail_effort"]
    position, velocity, effort = (model.actuator(name) for name in names[2:])
    assert [position.gainprm[0], *position.biasprm[:3]] == [gains.kp, 0, -gains.kp, -gains.kv]
    assert [*velocity.biasprm[:3]] == [0, 0, -velocity.gainprm[0]]
    assert [effort.gainprm[0], *effort.biasprm[:3], *effort.forcerange] == [1, 0, 0, 0, -200, 200]


def test_override_for_an_unknown_joint_names_the_right_one(tmp_path):
    with pytest.raises(SimBridgeError, match="Did you mean 'spin'"):
        Simulation().spawn(rotor(tmp_path), joints={"spun": {"kp": 1}})
