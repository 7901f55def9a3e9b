"""Every sensor, grippers and loose objects in a batch, each copy against a Simulation, bit for bit."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support.plugins import offer_plugin
from support.rover import CONFIG, SENSORS, noisy_rover
from support.urdf import box, link, write_robot

from sim_bridge import Batch, SimBridgeError, Simulation
from sim_bridge.engine.catalog import built_in
from sim_bridge.plugin import Sensor

G = 9.81
WORKSHOP = CONFIG / "workshop.xml"
INSTRUMENTS = {
    "air_speed": {"noise": 0.1},
    "altimeter": {"noise": 0.1, "bias_spread": 1},
    "dvl": {"noise": 0.1},
    "gps": {"position_noise": 1},
    "magnetometer": {"noise": 1e-6},
    "pressure": {"noise": 5},
    "range": {"noise": 0.01},
}
CUBE = {"shape": "box", "size": (0.1, 0.12, 0.14)}
CRANE = """<sdf version="1.9"><model name="crane"><link name="hook"><pose>0 0 1 0 0 0</pose></link>
<joint name="post" type="fixed"><parent>world</parent><child>hook</child></joint>{}</model></sdf>"""
VACUUM = '<plugin name="v" filename="libgazebo_ros_vacuum_gripper.so"><link_name>hook</link_name></plugin>'
DRAWN = """
import numpy as np
from sim_bridge.plugin import Sensor

class Drawn(Sensor):
    kind = "drawn"

    def __init__(self, mount):
        super().__init__(mount)
        self.offset = np.zeros(1)

    def saved_arrays(self):
        return {"offset": self.offset}

    def reset(self):
        self.offset[:] = self.noise(0, (1,))

    def sources(self):
        return [self.offset, self.scene.data.xpos[self.body], self.scene.model.body_mass[self.body :][:1]]

    def measure(self, sample, *, ideal):
        return sample.values
"""


def bits(reading):
    """A cloud's records have padding, which holds anything."""
    values = [np.asarray(repr(each) if isinstance(each, dict | None) else each) for each in vars(reading).values()]
    return [each[name].tobytes() if name else each.tobytes() for each in values for name in each.dtype.names or [""]]


def assert_same_state(batch, copy, sim):
    for name in ("qpos", "qvel"):
        assert_array_equal(batch._copies.arrays[name][copy], getattr(sim.data, name))


def test_every_kind_of_sensor_reads_what_it_reads_alone(tmp_path):
    added = [{"type": kind, "link": "body_link", "topic": kind, **tags} for kind, tags in INSTRUMENTS.items()]
    added += [{"type": "segmentation_camera", "link": "stand_link"}]
    path, around = noisy_rover(tmp_path), {"wind": (1, 2, 0)}
    batch = Batch(path, copies=3, world=WORKSHOP, seed=4, threads=2, sensors=added, **around)
    names = [(name, None) for name in SENSORS] + [(each["link"], each.get("topic")) for each in added]
    kinds = {kind for kind, device in built_in().items() if issubclass(device, Sensor) and device.has_isaac_tag}
    assert {batch.sensor(*name)._sensor.kind for name in names} == kinds
    assert [batch.sensor(*name).read() for name in names] == [None] * len(names)
    batch.joint("left_wheel_joint").command(velocity=[1, 5, 8])
    batch.step(150)
    batch.reset(1)
    batch.step(170)
    for copy, speed in enumerate([1, 5, 8]):
        sim = Simulation(WORKSHOP, seed=4 + copy, **around)
        rover = sim.spawn(path, sensors=added)
        rover.joint("left_wheel_joint").command(velocity=speed)
        sim.step(150)
        if copy == 1:
            sim.reset(keep_time=True)
        sim.step(170)
        for name in (each for each in names if each[0] != "imu_link"):
            many, one = batch.sensor(*name), rover.sensor(*name)
            assert bits(many.read()[copy]) == bits(one.read()), name
            assert bits(many.read_ground_truth(copy)[0]) == bits(one.read_ground_truth()), name
        assert_array_equal(batch.sensor("imu_link").read().lin_acc[copy], rover.sensor("imu_link").read().lin_acc)


def test_readings_have_a_row_for_each_copy_and_zeros_after_a_reset(tmp_path):
    batch = Batch(noisy_rover(tmp_path), copies=3, world=WORKSHOP, xyz=[(x, 0, 0.01) for x in (2, 3, 4)])
    batch.step(100)
    scans = batch.sensor("laser_link").read_ground_truth()
    assert_allclose(np.diff(scans.ranges[:, scans.ranges.shape[1] // 2]), -1, atol=1e-3)
    assert batch.sensor("camera_link").read([2, 0]).pixels.shape == (2, 48, 64, 3)
    assert batch.sensor("bumper_link").read().touching.tolist() == [False] * 3
    assert [each.shape[1] for each in batch.sensor("lidar_link").read([0, 1]).xyz] == [3, 3]
    batch.reset(1)
    after = batch.sensor("laser_link").read_ground_truth()
    assert (after.has_sample.tolist(), after[1], after.stamp) == ([True, False, True], None, scans.stamp)
    assert_array_equal(after.ranges, [scans.ranges[0], np.zeros_like(scans.ranges[1]), scans.ranges[2]])
    assert not batch.sensor("laser_link").read(1).ranges.any()


@pytest.mark.parametrize("threads", [1, 2])
def test_each_copy_grips_its_own_load_or_drops_it(tmp_path, threads):
    """The first takes the cube at once. The others drive up to the red box, which is too heavy for the last."""
    path, masses, starts = noisy_rover(tmp_path), [0.4, 0.7, 0.4], [(0.34, 0, 0.07), (0, 2, 0.07), (0, 3, 0.07)]
    weakened = re.sub("<torque_limit>.*</torque_limit>", "", path.read_text())
    path.write_text(weakened.replace("</surface_gripper>", "<torque_limit>4</torque_limit></surface_gripper>"))
    batch = Batch(path, copies=3, world=WORKSHOP, threads=threads, objects=[CUBE | {"mass": 0.2, "xyz": starts}])
    batch.body("red_box").set_mass(masses)

    def work(world, rover, make_heavy):
        rover.gripper("gripper_link").close()
        for wheel in ("left_wheel_joint", "right_wheel_joint"):
            rover.joint(wheel).command(velocity=4)
        world.step(900)
        make_heavy()
        rover.joint("lift_joint").command(position=0.1)
        world.step(300)

    work(batch, batch, lambda: batch.body("red_box").set_mass(40, envs_idx=2))
    assert batch.gripper("gripper_link").holding == ["box/body", "red_box", None]
    assert batch.body("red_box").mass.tolist() == [0.4, 0.7, 40]
    batch.gripper("gripper_link").open(1)
    batch.step(50)
    for copy in range(3):
        sim = Simulation(WORKSHOP, seed=copy)
        rover = sim.spawn(path)
        sim.spawn_shape(**CUBE, mass=0.2, xyz=starts[copy])
        load = sim.body("red_box")
        load.set_mass(masses[copy])
        work(sim, rover, lambda: copy == 2 and load.set_mass(40))  # noqa: B023
        if copy == 1:
            rover.gripper("gripper_link").open()
        sim.step(50)
        assert_same_state(batch, copy, sim)


@pytest.mark.parametrize(
    ("plugin", "holding"),
    [
        (VACUUM, [1, 0]),
        (
            """<plugin name="gz::sim::systems::DetachableJoint" filename="gz-sim-detachable-joint-system">
            <parent_link>hook</parent_link><child_model>box</child_model><child_link>body</child_link></plugin>""",
            [1, 1],
        ),
    ],
    ids=["vacuum", "detachable"],
)
def test_gazebos_holders_work_in_each_copy(tmp_path, plugin, holding):
    (tmp_path / "crane.sdf").write_text(CRANE.format(plugin))
    starts = [(0, 0, 1.3), (0.5, 0, 1.3)]
    batch = Batch(tmp_path / "crane.sdf", copies=2, objects=[CUBE | {"xyz": starts}])
    batch.gripper("hook").close()
    batch.step(400)
    assert batch.gripper("hook").holding == ["box/body" if each else None for each in holding]
    for copy, start in enumerate(starts):
        sim = Simulation()
        crane = sim.spawn(tmp_path / "crane.sdf")
        sim.spawn_shape(**CUBE, xyz=start)
        crane.gripper("hook").close()
        sim.step(400)
        assert_same_state(batch, copy, sim)


def test_objects_slide_by_their_own_friction_as_if_spawned_with_it(tmp_path):
    path = write_robot(tmp_path, link("b", box(), mass=2))
    rows = {"mass": [0.3, 2, 7.7], "friction": [0.2, 0.5, 0], "xyz": [(2, y, 0.07) for y in (0, 1, 2)]}
    rows["rpy"] = [(0, 0, yaw) for yaw in (0.1, 0.2, 0.3)]
    batch = Batch(path, copies=3, objects=[CUBE | rows])
    cube = batch.robot("box")
    for _ in range(2):
        batch.reset()
        batch.step(50)
        cube.set_twist((1, 0, 0))
        batch.step(500)
        assert_allclose(cube.link().position[:, 0] - 2, [1 / (2 * 0.2 * G), 1 / (2 * 0.5 * G), 1], rtol=0.03)
    assert cube.link().friction.tolist() == rows["friction"]
    weights = [sum(each.force[2] for each in found) for found in batch.contacts(cube, "world")]
    assert_allclose(weights, np.multiply(rows["mass"], G), rtol=0.01)
    batch.step(10)
    for copy in range(3):
        sim = Simulation()
        sim.spawn(path)
        alone = sim.spawn_shape(**CUBE, **{name: each[copy] for name, each in rows.items()})
        sim.step(50)
        alone.set_twist((1, 0, 0))
        sim.step(510)
        assert_same_state(batch, copy, sim)


@pytest.mark.parametrize(("shape", "count"), [("box", 3), ("sphere", 1), ("cylinder", 2), ("capsule", 2)])
def test_any_shape_tumbles_as_if_spawned_with_its_copys_mass(tmp_path, shape, count):
    path, random = write_robot(tmp_path, link("b", box(), mass=2)), np.random.default_rng(0)
    for size in random.uniform(0.02, 0.3, (4, count)):
        thing, masses = {"shape": shape, "size": size, "xyz": (3, 0, 0.5)}, random.uniform(0.01, 9, 4)
        batch = Batch(path, copies=4, objects=[thing | {"mass": masses}])
        batch.robot(shape).set_twist((1, 0, 0), (1, 2, 3))
        batch.step(200)
        for copy, mass in enumerate(masses):
            sim = Simulation()
            sim.spawn(path)
            sim.spawn_shape(**thing, mass=mass).set_twist((1, 0, 0), (1, 2, 3))
            sim.step(200)
            assert_same_state(batch, copy, sim)


def test_fingers_grip_by_each_copys_friction():
    """The first cube is too smooth, and so are the fingers of the last copy."""
    path, cube = (
        CONFIG.parent / "examples/tutorial/arm.urdf",
        {"shape": "box", "size": [0.04] * 3, "xyz": (0.35, 0, 0.02)},
    )
    start = {"shoulder": 0.594, "elbow": 1.895, "wrist": 0.653, "finger": 0.04}
    settings = {"fixed": True, "actuate": "position", "joints": {name: {"initial": at} for name, at in start.items()}}
    frictions, pads = [0.2, 0.9, 0.9], [1, 0.95, 0.2]

    def lift(world, arm, pad):
        for finger in ("left_finger", "right_finger"):
            arm.link(finger).set_friction(pad)
        arm.joint("finger").command(position=0)
        world.step(200)
        arm.joint("shoulder").command(position=0.3)
        world.step(400)

    batch = Batch(path, copies=3, objects=[cube | {"mass": 0.8, "friction": frictions}], **settings)
    lift(batch, batch, pads)
    assert (batch.body("box").position[:, 2] > 0.08).tolist() == [False, True, False]
    for copy in range(3):
        sim = Simulation()
        arm = sim.spawn(path, **settings)
        sim.spawn_shape(**cube, mass=0.8, friction=frictions[copy])
        lift(sim, arm, pads[copy])
        assert_same_state(batch, copy, sim)


def test_copy_that_diverges_leaves_the_others_grips_as_they_would_be(tmp_path):
    """The steps are taken again up to the failure, which is before the cube has fallen within reach."""
    (tmp_path / "crane.sdf").write_text(CRANE.format(VACUUM))
    batch = Batch(tmp_path / "crane.sdf", copies=2, objects=[CUBE | {"xyz": (0, 0, 1.3)}])
    batch.gripper("hook").close()
    batch._copies._rows.states[1, 1 + 7] = np.nan  # a velocity, after the time and the cube's pose
    with pytest.raises(SimBridgeError, match=r"copies \[1\]"):
        batch.step(400)
    assert (batch.time, batch.gripper("hook").holding) == (0.002, [None, None])
    batch.step(399)
    sim = Simulation()
    crane = sim.spawn(tmp_path / "crane.sdf")
    sim.spawn_shape(**CUBE, xyz=(0, 0, 1.3))
    crane.gripper("hook").close()
    sim.step(400)
    assert batch.gripper("hook").holding == ["box/body", None]
    assert_same_state(batch, 0, sim)


def test_a_robots_mass_friction_and_start_are_each_copys_own():
    path, masses, frictions = CONFIG / "rover.urdf", [5, 20, 9], [1, 0.05, 0.3]
    batch = Batch(path, copies=3, threads=2)
    batch.step(7)
    batch.link("base_link").set_mass(masses)
    batch.link("left_wheel_link").set_friction(frictions)
    batch.set_start(xyz=[(1, 2, 0.1), (3, 4, 0.2)], rpy=(0, 0, 1), joints={"lift_joint": [0.02, 0.08]}, envs_idx=[2, 0])
    batch.reset()
    assert batch.joint("lift_joint").position.tolist() == [0.08, 0, 0.02]
    batch.joint("left_wheel_joint").command(velocity=9)
    batch.step(200)
    batch.set_pose((5, 5, 0.3), envs_idx=1)
    batch.step(200)
    for copy, (xyz, lift) in enumerate([((3, 4, 0.2), 0.08), (None, 0), ((1, 2, 0.1), 0.02)]):
        sim = Simulation()
        rover = sim.spawn(path, xyz=xyz, rpy=(0, 0, bool(xyz) * 1.0), joints={"lift_joint": {"initial": lift}})
        rover.link("base_link").set_mass(masses[copy])
        rover.link("left_wheel_link").set_friction(frictions[copy])
        rover.joint("left_wheel_joint").command(velocity=9)
        sim.step(200)
        if copy == 1:
            rover.set_pose((5, 5, 0.3))
        sim.step(200)
        assert_same_state(batch, copy, sim)


def test_one_of_a_sleeping_crowd_is_woken_in_its_copy_alone(tmp_path):
    path = write_robot(tmp_path, link("b", box(), mass=2))
    things = [CUBE | {"xyz": (1 + 0.3 * number, 0, 0.07)} for number in range(20)]
    batch, sim = Batch(path, copies=2, objects=things), Simulation()
    sim.spawn(path)
    for thing in things:
        sim.spawn_shape(**thing)
    for world, which in ((batch, {"envs_idx": 1}), (sim, {})):
        world.step(400)
        world.robot("box_3").set_pose((1, 0.02, 0.4), **which)
        world.step(400)
        world.robot("box_5").set_twist((2, 0, 0), **which)
        world.step(100)
        world.robot("box_6").link().set_mass(0.1, **which)
        world.step(400)
    assert (sim.data.tree_asleep >= 0).any()
    assert_same_state(batch, 1, sim)
    assert_allclose(batch.body("box_3").position[:, 2], [0.07, 0.21], atol=1e-3)


def test_plugins_sensor_samples_its_own_copys_arrays(tmp_path, monkeypatch):
    offer_plugin(tmp_path, monkeypatch, DRAWN, drawn="Drawn")
    path, added = write_robot(tmp_path, link("b", box(), mass=2)), [{"type": "drawn", "link": "b"}]
    batch = Batch(path, copies=3, sensors=added, xyz=(0, 0, 9))
    for copy in (2, 0):
        sim = Simulation(seed=copy)
        robot = sim.spawn(path, sensors=added, xyz=(0, 0, 9))
        robot.link().set_mass(copy + 1)
        batch.link().set_mass(copy + 1, envs_idx=copy)
        for world in (sim, batch):
            world.step(20)
        assert_array_equal(batch.sensor("b").read()[copy], robot.sensor("b").read())
        batch.reset()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda batch: batch.link().set_mass([1, 2, -3]), "mass is -3"),
        (lambda batch: batch.link().set_mass([1, 2]), "one number, or 3"),
        (lambda batch: batch.link().set_friction("icy"), "friction is 'icy'"),
        (lambda batch: batch.set_start(xyz=[(0, 0, 5), (0, 0, 5), (0, 0, np.nan)]), "xyz is nan"),
        (lambda batch: batch.set_start(xyz=[(0, 0, 5), (0, 0)]), "3 numbers, or 3 rows"),
        (lambda batch: batch.set_start(xyz=(0, 0, 5), joints={"knee": 1}), "no moving joint 'knee'"),
        (lambda batch: batch.set_pose((0, 0, 5), envs_idx=[[0], [1, 2]]), "envs_idx"),
        (lambda batch: batch.robot("cube"), "no robot 'cube'"),
    ],
)
def test_bad_input_changes_no_copy(tmp_path, call, cause):
    batch = Batch(write_robot(tmp_path, link("b", box(), mass=2)), copies=3, xyz=(0, 0, 1))
    with pytest.raises(SimBridgeError, match=cause):
        call(batch)
    batch.reset()
    assert (batch.link().mass.tolist(), batch.link().position[:, 2].tolist()) == ([2] * 3, [1] * 3)


@pytest.mark.parametrize(
    ("objects", "cause"),
    [([{"size": 1}], "a description, or a shape"), (["can.urdf"], "objects is"), ([CUBE | {"mass": [1, 2]}], "or 3")],
)
def test_bad_objects_are_refused(tmp_path, objects, cause):
    with pytest.raises(SimBridgeError, match=f"^Batch: .*{cause}"):
        Batch(write_robot(tmp_path, link("b", box(), mass=2)), copies=3, objects=objects)
