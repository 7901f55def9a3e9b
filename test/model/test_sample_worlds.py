"""Gazebo's example worlds as they run with no command, and public worlds as MJCF.

test/devices/bases/test_samples.py sends the commands that the examples' comments give.
"""

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose
from support.machines import run_for

from benchmarks.sites import SITES
from sim_bridge import Simulation
from sim_bridge.engine.export import export

GRAVITY = 9.8
EXAMPLES = """
    ackermann_steering apply_joint_force auto_inertia_pendulum buoyancy contact_sensor conveyor detachable_joint
    diff_drive diff_drive_skid fluid_added_mass graded_buoyancy joint_controller joint_position_controller lift_drag
    lights mimic_fast_slow_pendulums_world nested_model pendulum_links polylines rolling_shapes sensors shapes
    shapes_bitmask skid_steer_mecanum spherical_coordinates trajectory_follower velocity_control wind world_joint
"""


@pytest.fixture
def example(shared):
    return lambda name: Simulation(shared / "worlds/gazebo_examples" / f"{name}.sdf")


@pytest.mark.parametrize("name", EXAMPLES.split())
def test_an_example_runs_for_ten_seconds(example, name):
    sim = example(name)
    run_for(sim, 10)
    assert sim.time == 10
    assert np.isfinite(sim.data.qpos).all()


def test_three_thousand_shapes_stay_where_they_stand(example):
    sim = example("3k_shapes")
    start = sim.data.qpos.copy()
    run_for(sim, 0.1)
    assert len(sim.robots) >= 3000
    assert_allclose(sim.data.qpos, start, atol=1e-3)


def test_the_red_and_the_green_box_share_a_place_and_carry_the_yellow(example):
    sim = example("shapes_bitmask")
    run_for(sim, 3)
    heights = [sim.robot(f"{colour}Box").link("link").position[2] for colour in ("red", "green", "yellow")]
    assert_allclose(heights, [0.5, 0.5, 1.5], atol=1e-3)


@pytest.mark.parametrize(("name", "inertia"), [("sphere", 0.1), ("cylinder", 0.125)])
def test_a_shape_rolls_downhill_as_its_inertia_has_it(example, name, inertia):
    sim = example("rolling_shapes")
    speeds = []
    for _ in range(2):
        run_for(sim, 1.5)
        speeds.append(np.linalg.norm(sim.robot(name).link(f"{name}_link").linear_velocity))
    assert np.diff(speeds) / 1.5 == pytest.approx(GRAVITY * np.sin(0.52) / (1 + inertia / 0.5**2), rel=0.01)


def test_the_ball_on_the_contact_examples_slope_is_where_it_is_in_gazebo(example):
    sim = example("contact_sensor")
    run_for(sim, 3)
    assert_allclose(sim.robot("contact_model").link("link").position, [3.500, 0, -1.343], atol=0.05)


def test_a_pendulum_on_a_joint_to_the_world_keeps_its_pivot_and_swings_down_at_the_right_speed(example):
    sim = example("world_joint")
    rod, fastest = sim.robot("pendulum").link("link"), 0
    pivot = rod.position + 0.25 * rod.rotation[:, 2]
    for _ in range(200):
        run_for(sim, 0.01)
        fastest = max(fastest, np.linalg.norm(rod.angular_velocity))
    assert_allclose(rod.position + 0.25 * rod.rotation[:, 2], pivot, atol=1e-9)
    assert fastest == pytest.approx(np.sqrt(2 * GRAVITY * 0.25 / (1 + 0.25**2)), rel=0.01)


def test_only_the_pendulums_that_mimic_swing_together(example):
    sim = example("mimic_fast_slow_pendulums_world")
    run_for(sim, 1)
    joints = [[sim.robot(name).joint(f"{each}_joint").position for each in ("fast", "slow")] for name in sim.robots]
    assert np.abs(joints).min() > 0.1
    assert [abs(fast - slow) < 1e-3 for fast, slow in joints] == [False, True, True]


@pytest.mark.parametrize("name", SITES)
def test_plain_mujoco_finds_the_same_surfaces_in_an_export(shared, tmp_path, name):
    sim = Simulation(shared / "worlds" / SITES[name].world)
    model = mujoco.MjModel.from_xml_path(str(export(sim._engine, tmp_path)))
    data = mujoco.MjData(model)
    mujoco.mj_resetDataKeyframe(model, data, model.key("start").id)
    mujoco.mj_forward(model, data)
    eye, directions = np.array(SITES[name].spots[1][:3]), np.random.default_rng(0).normal(size=(100, 3))
    for groups in np.eye(6, dtype=np.uint8)[2:4]:  # what is seen, and what collides
        ours, exported = (
            [mujoco.mj_ray(*each, eye, direction, groups, True, -1, None) for direction in directions]
            for each in ((sim.model, sim.data), (model, data))
        )
        assert np.count_nonzero(np.greater(ours, 0)) > 40
        assert_allclose(exported, ours, rtol=1e-3)
    assert np.array_equal(model.tex_data, sim.model.tex_data)
    mujoco.mj_step(model, data, nstep=100)
    assert not any(each.number for each in data.warning)
