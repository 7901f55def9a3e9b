import numpy as np
import pytest
from numpy.testing import assert_allclose
from support.urdf import box, control, joint, link, mount, tags, write_robot, write_world

from sim_bridge import SimBridgeError, Simulation

WORLD = link("world")
BALL = '<sphere radius="0.05"/>'


def spawned(folder, *parts, gravity=None, **settings):
    sim = Simulation(write_world(folder), gravity=gravity)
    return sim, sim.spawn(write_robot(folder, *parts), **settings)


@pytest.mark.parametrize(
    ("kind", "axis", "share_of_gravity"),
    [
        ("fixed", (0, 0, 0), (0, 0, 0)),
        ("prismatic", (0, 3, 4), (0, 0.6 * 3.6, 0.8 * 3.6)),
        ("planar", (0, 3, 4), (1, 2 - 0.6 * 3.6, 3 - 0.8 * 3.6)),
        ("floating", (0, 0, 0), (1, 2, 3)),
    ],
)
def test_a_body_falls_along_its_joint_s_freedoms(tmp_path, kind, axis, share_of_gravity):
    parts = link("body", BALL, mass=2), joint("j", kind, "world", "body", axis=axis, xyz=(0, 0, 5))
    sim, robot = spawned(tmp_path, WORLD, *parts, gravity=(1, 2, 3))
    sim.step(500)
    assert_allclose(robot.link("body").linear_velocity, share_of_gravity, atol=1e-6)
    assert robot.joints == (["j"] if kind == "prismatic" else [])


@pytest.mark.parametrize(("kind", "stops"), [("revolute", True), ("continuous", False)])
def test_only_a_revolute_joint_stops_at_its_limit(tmp_path, kind, stops):
    hinge = joint("j", kind, "world", "arm", axis=(0, 1, 0), lower=-1, upper=0.5)
    sim, robot = spawned(tmp_path, WORLD, link("arm", mass=1, centre=(0.3, 0, 0)), hinge)
    sim.step(300)
    assert (robot.joint("j").position == pytest.approx(0.5, abs=1e-3)) == stops


@pytest.mark.parametrize(("friction", "speed"), [(0, 9.81 * 2 / 50), (9.81, 9.81 / 50), (30, 0)])
def test_damping_and_friction_set_a_slider_s_final_speed(tmp_path, friction, speed):
    slide = joint("j", "prismatic", "world", "load", inside=f'<dynamics damping="50" friction="{friction}"/>')
    sim, robot = spawned(tmp_path, WORLD, link("load", mass=2), slide)
    sim.step(500)
    assert robot.joint("j").velocity == pytest.approx(-speed, abs=1e-4)


def finger(name, inside=""):
    return link(name, mass=0.1) + joint(name, "prismatic", "world", name, lower=-1, upper=1, effort=50, inside=inside)


def test_mimics_follow_with_multiplier_and_offset_in_any_order(tmp_path):
    third = finger("third", '<mimic joint="second" multiplier="2" offset="0.1"/>')
    second = finger("second", '<mimic joint="first" multiplier="-1" offset="0.02"/>')
    sim, robot = spawned(tmp_path, WORLD, third, second, finger("first"), control(first="position"))
    robot.joint("first").command(position=0.03)
    sim.step(500)
    assert_allclose([robot.joint(name).position for name in robot.joints], [0.08, -0.01, 0.03], atol=1e-3)


def test_a_mimic_of_an_unknown_joint_is_passive(tmp_path, caplog):
    sim, robot = spawned(tmp_path, WORLD, finger("lost", '<mimic joint="nobody"/>'))
    sim.step(500)
    assert robot.joint("lost").position == pytest.approx(-1, abs=1e-3)
    assert "joint 'lost' mimics 'nobody'" in caplog.text


@pytest.mark.parametrize("self_collision", [False, True])
def test_a_first_link_that_overlaps_a_fixed_base_turns(tmp_path, self_collision):
    base = link("base", box(), mass=1) + joint("bolts", "fixed", "world", "base")
    arm = link("arm", box(), mass=1) + joint(
        "j", "revolute", "base", "arm", xyz=(0, 0, 0.095), lower=-3, upper=3, effort=5
    )
    sim, robot = spawned(tmp_path, WORLD, base, arm, control(j="position"), self_collision=self_collision)
    robot.joint("j").command(position=1.0)
    sim.step(500)
    assert robot.joint("j").position == pytest.approx(1.0, abs=1e-3)


@pytest.mark.parametrize(("self_collision", "travel"), [(False, -1.0), (True, -0.4)])
def test_self_collision_stops_one_link_on_another(tmp_path, self_collision, travel):
    parts = (
        link("table", box(), mass=1) + joint("stand", "revolute", "world", "table", lower=-1, upper=1),
        link("load", box(), mass=1) + joint("j", "prismatic", "world", "load", xyz=(0, 0, 0.5), lower=-1, upper=1),
    )
    sim, robot = spawned(tmp_path, WORLD, *parts, self_collision=self_collision)
    sim.step(500)
    assert robot.joint("j").position == pytest.approx(travel, abs=2e-3)


@pytest.mark.parametrize(
    ("root", "fixed", "falls"), [("world", None, 0), ("world", False, 1), ("a", None, 1), ("a", True, 0)]
)
def test_the_base_is_fixed_where_the_root_is_world_unless_told(tmp_path, root, fixed, falls):
    sim, robot = spawned(tmp_path, link(root, BALL, mass=1), fixed=fixed)
    sim.step(100)
    assert robot.link(root).linear_velocity[2] == pytest.approx(-9.81 * 0.2 * falls)


@pytest.mark.parametrize("inertia", [(1.5e-6, 2e-7, 8e-7), 0, (-1e-3, 1e-3, 1e-3)])
def test_impossible_inertia_is_repaired_once_with_the_mass_unchanged(tmp_path, caplog, inertia):
    sim, robot = spawned(tmp_path, link("pebble", BALL, mass=0.03, inertia=inertia))
    sim.step(10)
    small, middle, large = sorted(sim.model.body("robot/pebble").inertia)
    assert robot.mass == pytest.approx(0.03)
    assert small > 0
    assert small + middle >= large
    assert caplog.text.count("link 'pebble'") == 1


def test_a_turned_inertial_frame_turns_the_tensor(tmp_path, caplog):
    text = link("a", mass=1, inertia=(2, 3, 4)).replace('rpy="0 0 0"', f'rpy="0 0 {np.pi / 2}"')
    sim, _ = spawned(tmp_path, text)
    axes = sim.data.body("robot/a").ximat.reshape(3, 3)
    assert_allclose(axes @ np.diag(sim.model.body("robot/a").inertia) @ axes.T, np.diag([3, 2, 4]), atol=1e-9)
    assert not caplog.text


def test_a_moving_link_with_no_mass_takes_its_shape_s_or_a_token(tmp_path, caplog):
    parts = link("brick", box((0.1, 0.2, 0.3))), link("ghost"), joint("j", "continuous", "brick", "ghost")
    sim, robot = spawned(tmp_path, *parts, mount("frame", "brick"))
    sim.step(10)
    assert robot.mass == pytest.approx(6.001)
    assert [name in caplog.text for name in ("'brick'", "'ghost'", "'frame'")] == [True, True, False]


@pytest.mark.parametrize(
    "shape", [box((0, 0, 0)), box((1, 1, 0)), '<sphere radius="0"/>', '<cylinder radius="0.1" length="0"/>']
)
def test_shapes_of_zero_size_load(tmp_path, caplog, shape):
    sim = Simulation()
    sim.spawn(write_robot(tmp_path, link("sheet", shape, mass=1)))
    sim.step(100)
    assert caplog.text.count("link 'sheet' has a size of 0") == 1


@pytest.mark.parametrize(
    "name", ["a b", "arm/1", "7", "-", "größe", "链接", "world", "ground", "a&amp;b", "[b]", "x" * 300]
)
def test_any_name_serves_for_a_link_a_joint_and_a_material(tmp_path, name):
    painted = link(name, BALL, mass=1).replace("</visual>", f'<material name="{name}"/></visual>')
    paint = f'<material name="{name}"><color rgba="1 0 0 1"/></material>'
    hinge = joint(name, "continuous", "root", name)
    sim, robot = spawned(tmp_path, link("root"), painted, hinge, paint, control(**{name: "velocity"}), fixed=True)
    name = name.replace("&amp;", "&")
    robot.joint(name).command(velocity=1.0)
    sim.step(200)
    assert robot.link(name).angular_velocity[2] == pytest.approx(1.0, abs=0.01)
    assert [1, 0, 0, 1] in sim.model.geom_rgba.tolist()


def isaac_friction(mu):
    material = f'<material name="m"><isaac_rigid_body static_friction="{mu}" dynamic_friction="{mu}"/></material>'
    return [link("block", box((0.4, 0.4, 0.05)), mass=1).replace("</visual>", f"{material}</visual>")]


def gazebo_friction(mu):
    return [link("block", box((0.4, 0.4, 0.05)), mass=1), f'<gazebo reference="block">{tags(mu1=mu, mu2=mu)}</gazebo>']


@pytest.mark.parametrize("declare", [isaac_friction, gazebo_friction])
@pytest.mark.parametrize("mu", [0, 0.2, 0.6])
def test_declared_friction_decides_how_a_block_slides_on_a_rough_floor(tmp_path, declare, mu):
    sim = Simulation(gravity=(4, 0, -10))
    block = sim.spawn(write_robot(tmp_path, *declare(mu))).link("block")
    sim.step(500)
    assert block.position[0] == pytest.approx(max(4 - 10 * mu, 0) / 2, rel=0.05, abs=1e-3)


def test_only_actuate_gives_a_plain_urdf_motors(tmp_path):
    sim, robot = spawned(tmp_path, WORLD, finger("a"), finger("b"), actuate={"a": "position"})
    sim.step(500)
    assert (robot.joint("a").interfaces, robot.joint("b").interfaces) == (("position",), ())
    assert_allclose([robot.joint("a").position, robot.joint("b").position], [0, -1], atol=1e-3)


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ([link("a"), link("b")], r":3: no joint connects link 'b'"),
        ([link("a"), link("a")], r":3: link 'a' is already defined at .*:2"),
        ([link("base"), link("b"), joint("j", "fixed", "bass", "b")], r":4: .*'bass'.*Did you mean 'base'"),
        ([link("a"), link("b"), joint("j", "revolve", "a", "b")], r":4: .*'revolve'.*Did you mean 'revolute'"),
        ([link("a"), link("b"), joint("j", "fixed", "a", "b"), joint("k", "fixed", "b", "a")], r":4: .*loop"),
        ([link("a"), link("b"), joint("j", "revolute", "a", "b", axis=(0, 0, 0))], r":4: .*axis of length 0"),
        ([link("a"), link("b"), joint("j", "revolute", "a", "b", lower=1, upper=-1)], r":4: .*no position between"),
        ([link("a", '<cone radius="1"/>')], r":2: .*unknown shape <cone>"),
        ([link("a", box("1,39 1 1"))], r":2: .*'1,39'.*point"),
        ([link("a", mass=-1)], r":2: <mass>: value is '-1'"),
        ([link("a"), "<joint>"], r":4: not well-formed XML"),
    ],
)
def test_what_cannot_be_simulated_is_named_with_its_line(tmp_path, parts, message):
    with pytest.raises(SimBridgeError, match=rf"robot\d+\.urdf{message}"):
        spawned(tmp_path, *parts)


@pytest.mark.parametrize(
    ("wheels", "message"),
    [
        ({"left_joint": "axel", "right_joint": "axle"}, "'axel' is not a moving joint. Did you mean 'axle'?"),
        ({"left_joint": "axle"}, "which has no <right_joint>, is not simulated"),
    ],
)
def test_a_gazebo_drive_without_its_wheels_is_listed_and_the_robot_loads(tmp_path, caplog, wheels, message):
    plugin = f'<gazebo><plugin name="d" filename="libgazebo_ros_diff_drive.so">{tags(**wheels)}</plugin></gazebo>'
    _, robot = spawned(tmp_path, WORLD, link("a", mass=1), joint("axle", "continuous", "world", "a"), plugin)
    assert robot.joint("axle").interfaces == ()
    assert message in caplog.text
