"""`spawn_shape`, `contacts`, `run_until`, and setting a mass or a friction."""

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support.rover import CONFIG, carry_the_red_box, drive, fingerprint, noisy_rover

from sim_bridge import SimBridgeError, SimTimeoutError, Simulation
from sim_bridge.engine.alterations import ALTERED_FIELDS

G = 9.81
SDF_WORLD = """<sdf version="1.9"><world name="w">
<model name="table"><static>true</static><link name="top">
<collision name="c"><geometry><box><size>40 40 0.2</size></box></geometry></collision></link></model></world></sdf>"""


def total(contacts):
    return sum(contact.force for contact in contacts)


@pytest.mark.parametrize(
    ("shape", "size", "halves"),
    [
        ("box", (0.1, 0.2, 0.3), "0.05 0.1 0.15"),
        ("sphere", 0.15, "0.15"),
        ("cylinder", (0.1, 0.3), "0.1 0.15"),
        ("capsule", (0.1, 0.1), "0.1 0.05"),
    ],
)
def test_shape_has_the_inertia_that_mujoco_computes_and_rests_on_the_ground(shape, size, halves, caplog):
    sim = Simulation()
    thing = sim.spawn_shape(shape, size=size)
    xml = f'<mujoco><worldbody><body><freejoint/><geom type="{shape}" size="{halves}"/></body></worldbody></mujoco>'
    theirs = mujoco.MjModel.from_xml_string(xml).body(1)
    assert (thing.name, thing.links, thing.mass) == (shape, ["body"], pytest.approx(theirs.mass[0]))
    assert_allclose(np.sort(sim.model.body(f"{shape}/body").inertia), np.sort(theirs.inertia))
    sim.step(100)
    assert thing.link().position[2] == pytest.approx(0.15, abs=1e-4)
    assert not caplog.records


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"shape": "cube", "size": 1}, "'box', 'sphere'"),
        ({"shape": "cylinder", "size": (1, 1, 1)}, r"cylinder is \(radius, length\)"),
        ({"shape": "sphere", "size": np.nan}, "size is nan"),
        ({"shape": "sphere", "size": 1, "mass": 0}, "mass is 0"),
        ({"shape": "sphere", "size": 1, "xzy": (0, 0, 1)}, "Did you mean 'xyz'"),
    ],
)
def test_bad_shape_is_refused(arguments, cause):
    sim = Simulation()
    with pytest.raises(SimBridgeError, match=f"^spawn_shape: .*{cause}"):
        sim.spawn_shape(**arguments)
    assert sim.robots == []


def test_contacts_of_a_stack_carry_its_weights():
    sim = Simulation()
    lower = sim.spawn_shape("box", size=(0.4, 0.4, 0.2), mass=3, name="lower", rpy=(0, 0, 0.4))
    upper = sim.spawn_shape("sphere", size=0.05, mass=2, xyz=(0.05, 0.02, 0.5))
    assert sim.contacts(upper) == []
    sim.step(500)
    (contact,) = sim.contacts(upper, lower)
    assert contact.bodies == ("sphere/body", "lower/body")
    assert_allclose([contact.position, contact.normal], [(0.05, 0.02, 0.2), (0, 0, 1)], atol=1e-3)
    assert_allclose(contact.force, (0, 0, 2 * G), atol=0.02)
    (reverse,) = sim.contacts(lower.link(), "sphere/body")
    assert (reverse.bodies[::-1], *-reverse.force, *-reverse.normal) == (
        contact.bodies,
        *contact.force,
        *contact.normal,
    )
    assert_allclose(total(sim.contacts("lower", sim.body("world"))), (0, 0, 5 * G), atol=0.02)
    assert_allclose(total(sim.contacts(second=lower)), (0, 0, -3 * G), atol=0.02)
    assert (len(sim.contacts()), sim.contacts(upper, "world")) == (5, [])


def test_contact_force_has_the_friction_of_a_slide_on_a_static_model(tmp_path):
    (tmp_path / "w.sdf").write_text(SDF_WORLD)
    sim = Simulation(tmp_path / "w.sdf")
    puck = sim.spawn_shape("box", size=(0.3, 0.3, 0.05), mass=2, friction=0.3)
    sim.step(100)
    puck.set_twist((1.2, 1.6, 0))
    sim.step(100)
    assert_allclose(total(sim.contacts(puck, sim.body("table"))), 2 * G * np.array([-0.18, -0.24, 1]), rtol=0.03)
    sim.body("table").set_friction(0.1)
    sim.step(50)
    assert_allclose(total(sim.contacts(puck, "table")), 2 * G * np.array([-0.06, -0.08, 1]), rtol=0.03)


def test_tyres_and_sleeping_things_have_contacts():
    sim = Simulation()
    rover = sim.spawn(CONFIG / "rover.urdf")
    things = [sim.spawn_shape("box", size=(0.1, 0.1, 0.1), xyz=(2 + 0.2 * n, 0, 0.05)) for n in range(20)]
    sim.step(500)
    assert (sim.data.tree_asleep >= 0).sum() == 20
    assert_allclose(total(sim.contacts(things[3])), (0, 0, G), atol=0.02)
    assert_allclose(total(sim.contacts(rover)), (0, 0, rover.mass * G), atol=0.2)
    assert {each.bodies for each in sim.contacts(rover.link("left_wheel_link"))} == {("rover/left_wheel_link", "world")}


def test_asking_for_contacts_changes_no_bit(tmp_path):
    results = []
    for asks in (False, True):
        sim = Simulation(CONFIG / "workshop.xml")
        rover = sim.spawn(noisy_rover(tmp_path))
        carry_the_red_box(sim, rover)
        drive(rover, 9, 7)
        for _ in range(200):
            sim.step()
            assert not asks or sim.contacts(rover)
        results.append(fingerprint(sim, rover))
    assert results[0] == results[1]


def test_contacts_refuses_what_is_not_in_its_world():
    sim, other = Simulation(), Simulation()
    gone = sim.spawn_shape("sphere", size=1)
    sim.delete("sphere")
    for thing, cause in ((other.spawn_shape("sphere", size=1), "this world"), (gone, "deleted"), ("ball", "no body")):
        with pytest.raises(SimBridgeError, match=cause):
            sim.contacts(thing)


def test_run_until_stops_at_the_first_step_that_meets_the_condition():
    sim = Simulation()
    ball = sim.spawn_shape("sphere", size=0.1, xyz=(0, 0, 1.1))
    assert (sim.run_until(lambda: "now"), sim.time) == ("now", 0)
    sim.run_until(lambda: ball.link().position[2] < 0.6)
    assert sim.time == pytest.approx((2 * 0.5 / G) ** 0.5, abs=sim.timestep)
    (contact,) = sim.run_until(lambda: sim.contacts(ball), timeout=1)
    assert (contact.bodies[1], sim.time) == ("world", pytest.approx((2 / G) ** 0.5, abs=2 * sim.timestep))


def test_run_until_raises_when_its_time_has_passed():
    sim = Simulation()
    sim.step(50)
    with pytest.raises(SimTimeoutError, match=r"after 0.5 s, at 0.600 s") as caught:
        sim.run_until(lambda: False, timeout=0.5)
    assert isinstance(caught.value, TimeoutError)
    for condition, timeout, cause in ((True, 1, "function"), (bool, -1, "timeout"), (bool, np.nan, "timeout")):
        with pytest.raises(SimBridgeError, match=cause):
            sim.run_until(condition, timeout=timeout)
    assert sim.time == 0.6


def tumble(sim, box):
    box.set_twist((2, 0, 0), (1, 5, 2))
    sim.step(400)
    return sim.data.qpos[:7].copy()


@pytest.mark.parametrize("friction", [0, 0.3, 2])
def test_set_mass_and_friction_are_as_if_spawned_so_and_last(tmp_path, friction):
    box = {"size": (0.1, 0.2, 0.3), "xyz": (0, 0, 0.3)}
    spawned, altered, restored = Simulation(), Simulation(), Simulation()
    expected = tumble(spawned, spawned.spawn_shape("box", mass=3.7, friction=friction, **box))
    thing = altered.spawn_shape("box", mass=1, **box)
    for mass, coefficient in ((9, 0), (3.7, friction)):
        thing.link().set_mass(mass)
        thing.link().set_friction(coefficient)
    altered.spawn_shape("sphere", size=0.1, xyz=(-9, 0, 9))
    altered.delete("sphere")
    altered.reset()
    altered.save(tmp_path / "s.npz")
    restored.restore(tmp_path / "s.npz")
    for sim in (altered, restored):
        box = sim.robot("box")
        assert (box.mass, box.link().mass, box.link().friction) == (pytest.approx(3.7), 3.7, friction)
        assert_array_equal(tumble(sim, box), expected)
    altered.delete("box")
    assert altered.spawn_shape("box", size=(1, 1, 1), mass=5).link().mass == 5


def test_payload_loads_a_joint_and_changes_only_the_listed_arrays():
    sim = Simulation(CONFIG / "workshop.xml")
    rover = sim.spawn(CONFIG / "rover.urdf")
    carry_the_red_box(sim, rover)
    drive(rover, 0, 0)
    sim.step(300)
    model, effort = sim.model, rover.joint("lift_joint").effort
    before = {name: value.copy() for name in dir(model) if isinstance(value := getattr(model, name), np.ndarray)}
    box = sim.body("red_box")
    box.set_mass(box.mass + 0.25)
    rover.link("left_wheel_link").set_friction(0.5)
    rover.link("base_link").set_mass(12)
    changed = {name for name, value in before.items() if value.tobytes() != getattr(model, name).tobytes()}
    assert {"body_mass", "dof_invweight0", "geom_friction"} <= changed <= {*ALTERED_FIELDS}
    sim.step(300)
    assert rover.joint("lift_joint").effort - effort == pytest.approx(0.25 * G, rel=0.01)


def test_mass_or_friction_that_could_not_act_is_refused():
    sim = Simulation()
    rover = sim.spawn(CONFIG / "rover.urdf")
    for call, value, cause in (
        (sim.body("world").set_mass, 1, "scenery"),
        (rover.link("imu_link").set_friction, 1, "no collision shape"),
        (rover.link().set_mass, -1, "set_mass: mass is -1"),
        (rover.link().set_friction, None, "set_friction: friction is"),
    ):
        with pytest.raises(SimBridgeError, match=cause):
            call(value)
