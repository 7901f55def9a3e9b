import math

import numpy as np
import pytest
from support.machines import cart, run_for
from support.urdf import control, joint, link, write_robot

from sim_bridge import Simulation
from sim_bridge.common import notes
from sim_bridge.control.joint_messages import StateReader, apply_command

NAMES = ["steer", "left", "right"]


@pytest.fixture(autouse=True)
def unthrottled():
    notes._last_warned.clear()


@pytest.fixture
def car(tmp_path):
    parts = [link(name, mass=1) + joint(name, "continuous", "world", name) for name in [*NAMES, "loose"]]
    sim = Simulation()
    interfaces = control(steer="position", left="velocity", right="velocity")
    interfaces = interfaces.replace('<state_interface name="effort"/>', "", 1)
    return sim, sim.spawn(write_robot(tmp_path, link("world"), *parts, interfaces))


def send(sim, robot, names, **arrays):
    apply_command(robot._owner, names, arrays, round(sim.time * 1e9))


def outcome(sim, robot):
    run_for(sim, 1)
    return robot.joint("steer").position, robot.joint("left").velocity, robot.joint("right").velocity


@pytest.mark.parametrize(
    "messages",
    [
        [{"position": [0.3], "velocity": [2, -1]}],
        [{"position": [0.3, math.nan, math.nan], "velocity": [math.nan, 2, -1]}],
        [{"position": [0.3, 0, 0], "velocity": [0, 2, -1], "effort": [0, 0, 0]}],
        [{"position": [0.3], "velocity": []}, {"position": [], "velocity": [math.nan, 2, -1]}],
    ],
    ids=["packed", "aligned", "aligned with zeros", "one interface to a message"],
)
def test_packed_and_aligned_arrays_mean_the_same(car, messages):
    for arrays in messages:
        send(*car, NAMES, **arrays)
    assert outcome(*car) == pytest.approx((0.3, 2, -1), abs=1e-4)


@pytest.mark.parametrize(
    ("names", "arrays", "warning"),
    [
        (NAMES, {"position": [1.0], "velocity": [9.0]}, "1 velocity values fit neither its 3 names nor the 2"),
        (["left"], {"velocity": [math.inf]}, "of inf for 'left' is ignored"),
        (["right"], {"velocity": [-1e300]}, "of -1e+300 for 'right' is ignored"),
        (["lift"], {"velocity": [9.0]}, "'lift', which is not a joint. Did you mean 'left'?"),
        (["loose"], {"velocity": [9.0]}, "'loose' has no velocity command interface"),
    ],
)
def test_bad_messages_change_nothing_and_warn_once(car, caplog, names, arrays, warning):
    send(*car, NAMES, position=[0.3], velocity=[2, -1])
    for _ in range(100):
        send(*car, names, **arrays)
    assert outcome(*car) == pytest.approx((0.3, 2, -1), abs=1e-4)
    assert [warning in record.message for record in caplog.records] == [True]


@pytest.mark.parametrize(
    ("settings", "position", "velocity"),
    [({}, 1, 0), ({"command_priority": ["velocity", "position"]}, 0.75, 0.25), ({"command_priority": "all"}, 1.3, 0)],
)
def test_priority_among_several_values(tmp_path, settings, position, velocity):
    sim = Simulation()
    robot = sim.spawn(cart(tmp_path), joints={"rail": {"kp": 200, "kv": 80}}, **settings)
    send(sim, robot, ["rail"], position=[1], velocity=[0.25], effort=[40])
    run_for(sim, 3)
    assert (robot.joint("rail").position, robot.joint("rail").velocity) == pytest.approx(
        (position, velocity), abs=0.015
    )


def test_command_lapses_after_the_timeout(tmp_path):
    sim = Simulation()
    robot = sim.spawn(cart(tmp_path, "velocity"), command_timeout=0.5)
    run_for(sim, 1)
    send(sim, robot, ["rail"], velocity=[0.2])
    run_for(sim, 2)
    assert (robot.joint("rail").position, robot.joint("rail").velocity) == pytest.approx((0.1, 0), abs=1e-3)


def test_states_are_unwrapped_and_nan_where_undeclared(car):
    sim, robot = car
    send(sim, robot, ["left"], velocity=[10])
    run_for(sim, 1)
    reader = StateReader(robot._owner)
    position, velocity, effort = reader.read()
    assert reader.interfaces == ["position", "velocity", "effort"]
    np.testing.assert_allclose([position, velocity], [[0, 9.9, 0, 0], [0, 10, 0, 0]], atol=0.01)
    assert np.isnan(effort).tolist() == [True, False, False, True]
