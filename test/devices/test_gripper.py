import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose
from support.rigs import RPY, XYZ, G, carriage, rotation, run
from support.urdf import FLOOR, actuator, box, control, joint, link, mount, sensor, write_robot, write_world

from sim_bridge import Simulation

R_WL = rotation(RPY)
OFFSET = np.array([0.03, -0.02, 0.05])
PAD_W = XYZ + R_WL @ OFFSET
AXES = [sign * axis for axis in np.eye(3) for sign in (1, -1)]


def skewed(folder, axis=(1, 0, 0), *parts, **tags):
    """A pad on an awkward mount, with no gravity."""
    offsets = dict(zip(("offset_x", "offset_y", "offset_z"), OFFSET, strict=True))
    pad = actuator("surface_gripper", "head", axis=axis, **offsets, **tags)
    sim, robot = carriage(folder, "continuous", pad, *parts, gravity=(0, 0, 0))
    return sim, robot, robot.gripper("head")


def cube(sim, folder, xyz, rpy=(0, 0, 0), *, name="cube", mass=1.0, shape=None, **settings):
    """0.1 m on a side."""
    path = write_robot(folder, link("body", shape or box(), mass=mass, inertia=mass / 600), name=name)
    return sim.spawn(path, xyz=xyz, rpy=rpy, **settings)


def cube_at(sim, folder, gap, axis=(1, 0, 0), **settings):
    return cube(sim, folder, PAD_W + R_WL @ axis * (gap + 0.05), RPY, **settings)


def hoist(folder, *scenery, gap=0.01, parts=(), **tags):
    """A solid pad on a vertical slide. It faces down, `gap` above the top of a cube that stands on the floor."""
    sim = Simulation(write_world(folder, FLOOR, *scenery))
    path = write_robot(
        folder,
        link("world"),
        link("pad", box((0.06, 0.06, 0.02)), mass=0.5, centre=(0, 0, 0.01)),
        joint("lift", "prismatic", "world", "pad", xyz=(0, 0, 0.1 + gap), lower=-1, upper=1, effort=2000, velocity=0.2),
        control(lift="position effort"),
        actuator("surface_gripper", "pad", axis=(0, 0, -1), **tags),
        sensor("force_torque", "pad"),
        sensor("contact", "pad"),
        *parts,
    )
    robot = sim.spawn(path)
    return sim, robot, robot.gripper("pad")


def lift(sim, robot, height=0.1):
    """Smoothly, in three seconds: snatching a load off the floor adds to its weight."""
    start = robot.joint("lift").position
    for share in np.linspace(0, 1, 750):
        robot.joint("lift").command(position=start + height * (1 - np.cos(np.pi * share)) / 2)
        sim.step(2)
    run(sim, 0.3)


@pytest.mark.parametrize("axis", AXES, ids=str)
def test_it_reaches_exactly_its_threshold_along_its_axis(tmp_path, axis):
    sim, _, gripper = skewed(tmp_path, axis, grip_threshold=0.04)
    load = cube_at(sim, tmp_path, 0.0405, axis)
    for gap, along, held in ((0.0405, axis, None), (0.01, -axis, None), (0.0395, axis, "cube/body")):
        load.set_pose(PAD_W + R_WL @ along * (gap + 0.05), RPY)
        gripper.close()
        assert gripper.holding == held


def test_it_holds_the_load_where_it_was_and_lets_go_at_speed(tmp_path):
    sim, robot, gripper = skewed(tmp_path)
    start, turn = PAD_W + R_WL @ (0.12, 0.01, -0.02), (1, 2, 3)
    load = cube(sim, tmp_path, start, turn).link("body")
    gripper.close()
    for _ in range(20):
        sim.step()
        assert_allclose(load.position, start, atol=1e-9)
    robot.joint("drive").command(velocity=1)
    run(sim, 1)
    R_WT = robot.link("table").rotation
    assert robot.joint("drive").position > 0.9
    assert_allclose(load.position, R_WT @ start, atol=1e-4)
    assert_allclose(load.rotation, R_WT @ rotation(turn), atol=1e-4)
    velocity = load.linear_velocity
    gripper.open()
    run(sim, 0.2)
    assert gripper.holding is None
    assert_allclose(load.linear_velocity, velocity, atol=1e-9)


@pytest.mark.parametrize(("share", "held"), [(0.9, "cube/body"), (0.99, "cube/body"), (1.01, None), (1.1, None)])
@pytest.mark.parametrize("load", ["pull", "twist", "bend", "lever"])
def test_it_holds_below_each_limit_and_drops_above(tmp_path, load, share, held):
    sim, _, gripper = skewed(tmp_path, force_limit=40, torque_limit=2)
    cube_at(sim, tmp_path, 0.03)
    gripper.close()
    wrench_L = {
        "pull": (40, 0, 0, 0, 0, 0),
        "twist": (0, 0, 0, 2, 0, 0),
        "bend": (0, 0, 0, 0, 1.2, 1.6),
        "lever": (0, 2 / 0.08, 0, 0, 0, 0),
    }[load]
    for ramp in np.linspace(0, share, 50):
        sim.data.body("cube/body").xfrc_applied = ramp * (np.reshape(wrench_L, (2, 3)) @ R_WL.T).ravel()
        sim.step(5)
    run(sim, 0.2)
    assert gripper.holding == held


def test_a_force_across_the_axis_does_not_count_toward_the_force_limit(tmp_path):
    sim, _, gripper = skewed(tmp_path, force_limit=1)
    cube_at(sim, tmp_path, 0.03)
    gripper.close()
    for ramp in np.linspace(0, 1, 50):
        sim.data.body("cube/body").xfrc_applied[:3] = R_WL @ (0, 0, 5 * ramp)
        sim.step(5)
    assert gripper.holding


@pytest.mark.parametrize("gap", [0.01, 0.0, -0.0005, -0.003])
@pytest.mark.parametrize(("share", "held"), [(0.9, "cube/body"), (1.1, None)])
def test_it_lifts_a_weight_from_any_gap_and_the_arm_feels_it(tmp_path, gap, share, held):
    sim, robot, gripper = hoist(tmp_path, gap=gap, force_limit=20, torque_limit=1)
    load = cube(sim, tmp_path, (0.01, 0, 0.05), mass=share * 20 / G).link("body")
    gripper.close()
    assert gripper.holding == "cube/body"
    lift(sim, robot)
    assert gripper.holding == held
    weight = 0.5 * G + (share * 20 if held else 0)
    assert load.position[2] == pytest.approx(
        0.05 + (robot.joint("lift").position + min(gap, 0) if held else 0), abs=1e-4
    )
    assert robot.joint("lift").effort == pytest.approx(weight, rel=0.01)
    assert_allclose(robot.sensor("pad", "wrench").read().force, (0, 0, -weight), atol=0.05)
    assert_allclose(robot.sensor("pad", "wrench").read().torque, (0, 0.01 * (weight - 0.5 * G), 0), atol=0.002)


@pytest.mark.parametrize("closes_first", [False, True])
def test_pressing_a_load_onto_the_floor_does_not_break_the_grip(tmp_path, closes_first):
    sim, robot, gripper = hoist(tmp_path, gap=0.001, force_limit=20)
    load = cube(sim, tmp_path, (0, 0, 0.05)).link("body")
    if closes_first:
        gripper.close()
    robot.joint("lift").command(position=-0.01)
    run(sim, 0.3)
    assert robot.joint("lift").effort < -100
    gripper.close()
    run(sim, 0.1)
    lift(sim, robot)
    assert gripper.holding == "cube/body"
    assert load.position[2] > 0.14


@pytest.mark.parametrize("gap", [0.02, -0.005])
def test_it_takes_a_mesh(tmp_path, gap):
    trimesh.creation.box((0.1, 0.1, 0.1)).export(tmp_path / "cube.stl")
    sim, _, gripper = skewed(tmp_path, grip_threshold=0.021)
    load = cube_at(sim, tmp_path, 0.022, shape='<mesh filename="cube.stl"/>')
    gripper.close()
    assert gripper.holding is None
    load.set_pose(PAD_W + R_WL[:, 0] * (gap + 0.05), RPY)
    gripper.close()
    run(sim, 0.1)
    assert gripper.holding == "cube/body"


def test_it_takes_the_nearest_of_two_and_a_body_of_the_world_by_its_name(tmp_path):
    sheets = (
        f'<body name="{name}" pos="0 0 {z}"><freejoint/><geom type="box" size="0.1 0.1 0.01"/></body>'
        for name, z in (("lower", 0.05), ("upper", 0.08), ("lowest", 0.02))
    )
    _, _, gripper = hoist(tmp_path, *sheets)
    gripper.close()
    assert gripper.holding == "upper"


@pytest.mark.parametrize(
    "scenery",
    [
        "",
        '<geom type="box" size="0.1 0.1 0.05" pos="0 0 0.05"/>',
        '<body mocap="true" pos="0 0 0.05"><geom size="0.05"/></body>',
        '<body pos="0 0 0.05"><joint type="hinge"/><geom size="0.04"/></body>',
        '<geom type="box" size="1 1 0.001" pos="0 0 0.09"/><body pos="0 0 0.03"><freejoint/><geom size="0.03"/></body>',
    ],
    ids=["floor", "table", "mocap", "door", "behind a shelf"],
)
def test_it_never_takes_scenery_nor_reaches_through_it(tmp_path, scenery):
    _, _, gripper = hoist(tmp_path, scenery, grip_threshold=0.5)
    gripper.close()
    assert gripper.holding is None


def test_it_looks_past_its_own_floating_robot_and_takes_no_fixed_one(tmp_path):
    sim = Simulation(write_world(tmp_path), gravity=(0, 0, 0))
    path = write_robot(
        tmp_path,
        link("body", box(), mass=1),
        link("finger", box((0.02, 0.02, 0.02)), mass=0.1),
        joint("knuckle", "continuous", "body", "finger", xyz=(0.1, 0, 0)),
        actuator("surface_gripper", "body", grip_threshold=0.5),
    )
    gripper = sim.spawn(path, xyz=(0, 0, 0)).gripper("body")
    cube(sim, tmp_path, (0.45, 0, 0), name="post", fixed=True)
    gripper.close()
    assert gripper.holding is None
    cube(sim, tmp_path, (0.3, 0, 0))
    gripper.close()
    assert gripper.holding == "cube/body"


@pytest.mark.parametrize(("retry", "held"), [("True", "cube/body"), ("False", None)])
def test_retry_close_catches_a_load_that_comes_later(tmp_path, retry, held):
    sim, _, gripper = skewed(tmp_path, grip_threshold=0.02, retry_close=retry)
    load = cube_at(sim, tmp_path, 0.1)
    load.set_twist(-0.1 * R_WL[:, 0])
    gripper.close()
    run(sim, 0.79)
    assert gripper.holding is None
    run(sim, 0.1)
    assert gripper.holding == held
    gripper.open()
    run(sim, 0.1)
    assert gripper.holding is None


def test_a_retrying_gripper_does_not_snatch_back_what_it_dropped(tmp_path):
    sim, robot, gripper = hoist(tmp_path, force_limit=5, retry_close=True, bend_angle=0.7, stiffness=1e4, damping=1e3)
    load = cube(sim, tmp_path, (0, 0, 0.05)).link("body")
    gripper.close()
    lift(sim, robot, 0.05)
    assert gripper.holding is None
    assert load.position[2] == pytest.approx(0.05, abs=1e-3)


def test_a_grip_outlives_spawns_deletes_moves_and_snapshots_but_not_a_reset(tmp_path):
    sim, robot, gripper = hoist(tmp_path, gap=-0.001, force_limit=20)
    cube(sim, tmp_path, (1, 0, 0.05), name="other")
    load = cube(sim, tmp_path, (0, 0, 0.05)).link("body")
    gripper.close()
    lift(sim, robot)
    held_at = load.position
    sim.save(tmp_path / "held")
    for change in (
        lambda: sim.delete("other"),
        lambda: cube(sim, tmp_path, (2, 0, 0.05), name="third"),
        lambda: (gripper.open(), sim.step(100), sim.restore(tmp_path / "held")),
    ):
        change()
        run(sim, 0.2)
        assert gripper.holding == "cube/body"
        assert_allclose(load.position, held_at, atol=1e-4)
    robot.set_pose((0, 3, 1))
    run(sim, 0.2)
    assert_allclose(load.position - held_at, (0, 3, 1), atol=1e-4)
    sim.reset()
    assert gripper.holding is None
    gripper.close()
    sim.delete("cube")
    run(sim, 0.1)
    assert gripper.holding is None


def test_a_pad_that_was_pressed_on_goes_on_touching_its_load(tmp_path):
    sim, robot, gripper = hoist(tmp_path, gap=0.001)
    cube(sim, tmp_path, (0.01, 0, 0.05))
    robot.joint("lift").command(effort=-50)
    run(sim, 0.2)
    gripper.close()
    lift(sim, robot)
    assert gripper.holding
    assert robot.sensor("pad", "contact").read().touching


def test_a_pad_fixed_to_the_world_takes_a_resting_load_without_moving_it(tmp_path):
    crate = '<body name="crate" pos="0 0 0.05"><freejoint/><geom type="box" size="0.05 0.05 0.05"/></body>'
    sim = Simulation(write_world(tmp_path, FLOOR, crate))
    pad = write_robot(tmp_path, link("pad"), actuator("surface_gripper", "pad", axis=(0, 0, -1)))
    gripper = sim.spawn(pad, xyz=(0, 0, 0.12), fixed=True).gripper("pad")
    run(sim, 0.5)
    resting = sim.data.body("crate").xpos.copy()
    gripper.close()
    run(sim, 0.5)
    assert gripper.holding == "crate"
    assert_allclose(sim.data.body("crate").xpos, resting, atol=1e-6)


def test_it_lifts_a_jointed_load_by_a_massless_link_and_feels_all_of_it(tmp_path):
    sim, robot, gripper = hoist(tmp_path)
    parts = [
        link("footprint"),
        link("weight", box((0.1, 0.1, 0.02)), mass=1, centre=(0, 0, 0.01)) + joint("a", "fixed", "footprint", "weight"),
        link("swivel", mass=0.5) + joint("b", "continuous", "weight", "swivel"),
        link("lid", box((0.1, 0.1, 0.02))) + joint("c", "fixed", "swivel", "lid", xyz=(0, 0, 0.09)),
    ]
    load = sim.spawn(write_robot(tmp_path, *parts, name="load"), xyz=(0, 0, 0))
    gripper.close()
    lift(sim, robot)
    assert gripper.holding == "load/lid"
    assert load.link("footprint").position[2] == pytest.approx(robot.joint("lift").position, abs=1e-4)
    assert robot.joint("lift").effort == pytest.approx(2 * G, rel=0.01)


def test_two_pads_share_a_load_that_neither_could_hold(tmp_path):
    second = mount("other", "pad", (0.04, 0, 0)), actuator("surface_gripper", "other", axis=(0, 0, -1), force_limit=20)
    sim, robot, gripper = hoist(tmp_path, parts=second, force_limit=20)
    load = cube(sim, tmp_path, (0.02, 0, 0.05), mass=3).link("body")
    gripper.close()
    robot.gripper("other").close()
    lift(sim, robot)
    assert load.position[2] > 0.14
    robot.gripper("other").open()
    run(sim, 0.1)
    assert gripper.holding is None
