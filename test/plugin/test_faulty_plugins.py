"""A plugin that fails is named, and harms no robot that does not use it."""

import os
import sys

import pytest
from support.machines import cube
from support.plugins import offer_plugin
from support.urdf import actuator, box, link, sensor, write_robot

from sim_bridge import Batch, PluginError, Simulation

HEAD = """
from sim_bridge.plugin import *

def explode(*_):
    raise RuntimeError("boom")

def explode_later(physics, record):
    if physics.time_ns >= 10_000_000:
        raise ValueError

def uncompilable(physics, record):
    return open("file")

class Faulty({base}):
    kind = "faulty"

    def __init__(self, mount):
        super().__init__(mount)
        {constructor}

    def measure(self, sample, *, ideal):
        explode()

    {more}
"""
KERNEL = 'self.add_kernel(StepKernel(state=[("x", "f8")], force={}))'
NAMED = r"robot\d+.urdf:3: .*faulty.* from the package devices-\d+"


@pytest.fixture
def offer(tmp_path, monkeypatch):
    """Gives a robot that has a faulty device."""

    def add(constructor="pass", *, more="", base="Device", text=None, name="faulty"):
        text = text or HEAD.format(base=base, constructor=constructor, more=more)
        offer_plugin(tmp_path, monkeypatch, text, **{name: "Faulty"})
        tag = sensor(name, "b") if base == "Sensor" else actuator(name, "b")
        return write_robot(tmp_path, link("b", box(), mass=1), tag)

    return add


@pytest.fixture
def sim(tmp_path):
    """With a cube in free fall, as the bystander."""
    made = Simulation()
    made.spawn(cube(tmp_path), xyz=(5, 0, 100))
    return made


def assert_unharmed(sim):
    sim.step(20)
    assert sim.robot("cube").link("body").linear_velocity[2] == pytest.approx(-9.81 * sim.time)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (
            {"text": "import absent_module"},
            r"cannot be imported: ModuleNotFound.*absent_module.*offered\d+.py:1",
        ),
        ({"text": "def ("}, "cannot be imported: SyntaxError"),
        ({"text": "raise SystemExit(3)"}, "cannot be imported: SystemExit"),
        ({"text": "Faulty = 3"}, "should be a sim_bridge.plugin.Device"),
        ({"constructor": "explode()"}, r"raised RuntimeError: boom \(.*offered\d+.py:5\)"),
        ({"constructor": KERNEL.format("uncompilable")}, "raised TypingError"),
        ({"more": "bind = explode"}, "raised RuntimeError: boom"),
        ({"more": "reset = explode"}, "raised RuntimeError: boom"),
    ],
)
def test_fault_at_the_start_refuses_only_its_own_robot(offer, sim, tmp_path, fault, cause):
    path = offer(**fault)
    with pytest.raises(PluginError, match=f"{NAMED}.*{cause}"):
        sim.spawn(path)
    sim.spawn(write_robot(tmp_path, link("b", box(), mass=1), actuator("thruster", "b"), name="sound"))
    assert sim.robots == ["cube", "sound"]
    assert_unharmed(sim)


def test_plugin_that_no_robot_uses_is_not_imported(offer, tmp_path):
    offer(text="import sys; sys.was_imported = True")
    Simulation().spawn(write_robot(tmp_path, link("b", box(), mass=1), sensor("imu", "b")))
    assert not hasattr(sys, "was_imported")


@pytest.mark.parametrize("constructor", [KERNEL.format("explode_later"), "self.call_at(50, explode)"])
def test_fault_in_a_step_is_told_once_and_switches_the_device_off_until_a_reset(offer, sim, constructor):
    sim.spawn(offer(constructor))
    for _ in range(2):
        with pytest.raises(PluginError, match=f"{NAMED}, is switched off until a reset"):
            sim.step(100)
        assert 0 < sim.time <= 0.02
        assert_unharmed(sim)
        sim.reset()


def test_sensor_that_raises_is_named_by_each_read(offer, sim):
    robot = sim.spawn(offer(base="Sensor"))
    sim.step()
    for _ in range(2):
        with pytest.raises(PluginError, match=f"{NAMED}.*RuntimeError: boom"):
            robot.sensor("b").read()
    assert_unharmed(sim)


def test_kernel_that_raises_in_a_batch_is_named(offer):
    with pytest.raises(PluginError, match=f"{NAMED}, has a kernel that raised"):
        Batch(offer(KERNEL.format("explode_later")), copies=4).step(20)


def test_two_packages_with_one_name_are_both_named(offer, sim):
    offer()
    with pytest.raises(PluginError, match=r"devices-\d+, is offered by devices-\d+ too"):
        sim.spawn(offer())


def test_plugin_keeps_a_name_that_a_release_has_built_in(offer, sim):
    with pytest.raises(PluginError, match=r"the plugin 'faulty'.*boom"):
        sim.spawn(offer("explode()", name="thruster"))


@pytest.mark.parametrize(
    ("base", "constructor"),
    [
        ("Device", KERNEL.format("explode_later")),
        ("Device", 'self.publish_state("/out", "std_msgs/Bool", explode, rate_hz=50)'),
        ("Device", 'self.listen("/in", "std_msgs/Bool", explode)'),
        ("Sensor", 'self.publish("/out", "std_msgs/Bool", dict)'),
        ("Device", 'self.publish_state("/out", "std_msgs/Bool", lambda: {"absent": 1}, rate_hz=50)'),
    ],
)
def test_node_runs_on_and_names_it_in_its_diagnostics(offer, graph, base, constructor):
    path = offer(constructor, base=base)
    graph.environment["PYTHONPATH"] = os.environ["PYTHONPATH"]
    node = graph.run(path)
    reports = graph.listen("/diagnostics", "diagnostic_msgs/DiagnosticArray")
    if "/out" in constructor:
        graph.listen("/out", "std_msgs/Bool")
    elif "/in" in constructor:
        graph.publish("/in", "std_msgs/Bool", data=True)
    graph.wait(lambda: any("from the package devices-" in status.message for each in reports for status in each.status))
    graph.pass_time(graph.listen("/robot/ground_truth", "nav_msgs/Odometry"), 0.3)
    assert node.output.count("is switched off until a reset") == 1
