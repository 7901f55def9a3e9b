import gc
import weakref

import numpy as np
import pytest
from support.machines import cube, pendulum, run_for, trace
from support.rover import CONFIG, carry_the_red_box, drive
from support.urdf import FLOOR, write_world

from sim_bridge import SimBridgeError, Simulation

ROVER = CONFIG / "rover.urdf"


def test_robot_is_undisturbed_by_another_that_comes_and_goes():
    def path_of_a(*, with_b):
        sim = Simulation()
        if with_b:
            sim.spawn(ROVER, name="b", xyz=(0, 5, 0))
        a = sim.spawn(ROVER, name="a")
        drive(a, 3, 4)
        run_for(sim, 1)
        if with_b:
            np.testing.assert_allclose(sim.robot("b").link("base_link").position, (0, 5, 0), atol=1e-3)
            sim.delete("b")
            run_for(sim, 0.5)
            sim.spawn(ROVER, name="b", xyz=(0, 5, 0))
        sim.step(1000 - round(sim.time / sim.timestep))
        return a.link("base_link").position

    alone = path_of_a(with_b=False)
    assert np.linalg.norm(alone) > 0.6
    np.testing.assert_allclose(path_of_a(with_b=True), alone, atol=1e-6)


def test_grip_outlives_spawn_and_delete_but_not_its_load(tmp_path):
    sim = Simulation()
    sim.spawn(cube(tmp_path), name="first", xyz=(0, 3, 0.05))
    rover = sim.spawn(ROVER)
    load = sim.spawn(cube(tmp_path, side=0.18), name="load", xyz=(1.09, 0, 0.09)).link("body")
    carry_the_red_box(sim, rover)
    sim.delete("first")
    sim.spawn(cube(tmp_path), xyz=(0, -3, 0.05))
    run_for(sim, 0.5)
    assert (rover.gripper("gripper_link").holding, load.position[2]) == ("load/body", pytest.approx(0.19, abs=0.005))
    sim.delete("load")
    run_for(sim, 0.1)
    assert rover.gripper("gripper_link").holding is None
    with pytest.raises(SimBridgeError, match="'load' has been deleted"):
        load.position  # noqa: B018


def test_unnamed_copies_are_numbered_and_stacked_clear(tmp_path):
    sim = Simulation()
    cubes = [sim.spawn(cube(tmp_path)) for _ in range(3)]
    assert sim.robots == ["cube", "cube_1", "cube_2"]
    assert [each.link("body").position[2] for each in cubes] == pytest.approx([0.05, 0.15, 0.25], abs=1e-5)


def test_robots_collide_with_each_other_and_see_each_other():
    sim = Simulation()
    a, b = sim.spawn(ROVER, name="a"), sim.spawn(ROVER, name="b", xyz=(1, 0, 0), rpy=(0, 0, np.pi))
    run_for(sim, 0.2)
    scan = a.sensor("laser_link").read()
    assert scan.ranges[len(scan.ranges) // 2] == pytest.approx(1 - 0.035, abs=1e-3)
    drive(a, 4, 4)
    assert trace(sim, 2, lambda: b.sensor("bumper_link").read().touching).any()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"name": "my cube"}, "'my cube' is taken"),
        ({"name": "my-cube"}, "gives the same topics as 'my cube'"),
        ({"xyz": (0, 0, np.nan)}, "xyz is nan"),
        ({"xyz": (0, 0)}, "3 numbers"),
        ({"self_colision": True}, "Did you mean 'self_collision'"),
    ],
)
def test_failed_spawn_changes_nothing(tmp_path, arguments, cause):
    sim = Simulation()
    sim.spawn(cube(tmp_path), name="my cube", xyz=(0, 0, 1))
    sim.step(50)
    model, state = sim.model, sim.data.qpos.copy()
    with pytest.raises(SimBridgeError, match=cause):
        sim.spawn(cube(tmp_path), **arguments)
    assert (sim.model, sim.robots, sim.data.qpos.tolist()) == (model, ["my cube"], state.tolist())


def test_unknown_names_list_the_right_ones():
    sim = Simulation()
    rover = sim.spawn(ROVER)
    for find, wrong, right in (
        (sim.delete, "rovr", "rover"),
        (rover.joint, "lift", "lift_joint"),
        (rover.link, "base", "base_link"),
        (rover.sensor, "imu", "imu_link"),
    ):
        with pytest.raises(SimBridgeError, match=f"Did you mean '{right}'"):
            find(wrong)


def test_deleted_robots_and_old_models_are_freed(tmp_path):
    sim, relics = Simulation(), []
    keeper = sim.spawn(ROVER)
    for _ in range(3):
        relics.append(weakref.ref(sim.spawn(ROVER, name="b", xyz=(2, 0, 0))._owner))
        relics.append(weakref.ref(keeper._owner.scene))
        run_for(sim, 0.2)
        keeper.sensor("laser_link").read()
        sim.delete("b")
    run_for(sim, 0.2)
    for sensor in keeper._owner.sensors:
        sensor._newest_sample()
    gc.collect()
    assert [relic() for relic in relics] == [None] * 6


def test_world_with_its_own_actuators_and_keyframes_keeps_working(tmp_path):
    door = '<body name="door" pos="3 0 1"><joint name="swing"/><geom size="0.1"/></body>'
    header = '<default><general ctrlrange="0 1" gear="2"/></default>'
    header += '<actuator><position joint="swing" kp="50" kv="5"/></actuator>'
    sim = Simulation(write_world(tmp_path, FLOOR, door, header=header + '<keyframe><key qpos="1"/></keyframe>'))
    sim.data.ctrl[0] = 0.8
    hinge = sim.spawn(pendulum(tmp_path)).joint("hinge")
    hinge.command(position=-1)
    run_for(sim, 2)
    assert (sim.data.joint("swing").qpos[0], hinge.position) == pytest.approx((0.4, -1), abs=1e-4)


def test_set_pose_moves_fixed_and_floating_robots_with_what_they_hold(tmp_path):
    sim = Simulation.from_config(CONFIG / "rover.yaml")
    rover, arm = sim.robot("rover"), sim.spawn(pendulum(tmp_path), xyz=(-3, 0, 0))
    carry_the_red_box(sim, rover)
    base = rover.link("base_link")
    held_B = (sim.data.body("red_box").xpos - base.position) @ base.rotation
    rover.set_pose((-1, 1, 0), (0, 0, 2))
    arm.set_pose((-3, -1, 0.5), (0, 0, np.pi / 2))
    np.testing.assert_allclose([base.position, base.linear_velocity], [(-1, 1, 0), (0, 0, 0)], atol=1e-12)
    np.testing.assert_allclose(arm.link("arm").position, (-3, -1, 1.5), atol=1e-12)
    run_for(sim, 0.3)
    np.testing.assert_allclose((sim.data.body("red_box").xpos - base.position) @ base.rotation, held_B, atol=2e-3)


def test_set_twist_throws_a_body(tmp_path):
    sim = Simulation(gravity=(0, 0, 0))
    thing = sim.spawn(cube(tmp_path), xyz=(0, 0, 1), rpy=(0.3, 0.4, 0.5))
    thing.set_twist((1, 2, 0), (0, 0, 3))
    run_for(sim, 0.5)
    body = thing.link("body")
    np.testing.assert_allclose([body.position, body.angular_velocity], [(0.5, 1, 1), (0, 0, 3)], atol=1e-9)
    with pytest.raises(SimBridgeError, match="fixed to the world"):
        sim.spawn(pendulum(tmp_path), xyz=(5, 0, 0)).set_twist((1, 0, 0))


def test_closed_simulation_says_so():
    with Simulation() as sim:
        sim.step()
    with pytest.raises(SimBridgeError, match="closed"):
        sim.step()
