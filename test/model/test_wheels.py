import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose
from support.machines import run_for, trace
from support.urdf import box, joint, link, tags, write_robot, write_world

from benchmarks.robots import Vehicle
from sim_bridge import Simulation

RADIUS, HALF_TRACK = 0.1, 0.2
BODY = link("base", box((0.5, 0.3, 0.1)), mass=10, inertia=0.2)
CYLINDER = f'<cylinder radius="{RADIUS}" length="0.06"/>'
BOTH = {"left": "velocity", "right": "velocity"}
CORNERS = {"fl": (1, 1), "fr": (1, -1), "rl": (-1, 1), "rr": (-1, -1)}


def gazebo(name, **values):
    return f'<gazebo reference="{name}">{tags(**values)}</gazebo>'


def wheel(name, x, y, shape=CYLINDER, parent="base", z=0):
    """Its own z is the robot's y."""
    hinge = joint(name, "continuous", parent, name, xyz=(x, y, z), rpy=(-np.pi / 2, 0, 0))
    return link(name, shape, mass=0.5, inertia=0.002) + hinge


def skid(shape='<sphere radius="0.02"/>'):
    return link("skid", shape) + joint("skid", "fixed", "base", "skid", xyz=(-0.2, 0, 0.02 - RADIUS))


def pair(shape=CYLINDER):
    return wheel("left", 0.1, HALF_TRACK, shape) + wheel("right", 0.1, -HALF_TRACK, shape)


def four(shape=CYLINDER):
    return "".join(wheel(name, 0.15 * x, HALF_TRACK * y, shape) for name, (x, y) in CORNERS.items())


def assert_true_and_smooth(drive):
    assert_allclose([drive.distance_share, drive.turn_share], 1, atol=0.03)
    assert abs(drive.drift_rad) < 0.01
    assert drive.shake_m_s2 < 0.01


@pytest.mark.parametrize("shape", [CYLINDER, f'<sphere radius="{RADIUS}"/>', '<mesh filename="polygon.stl"/>'])
def test_wheels_of_any_shape_roll_smoothly(tmp_path, shape):
    trimesh.creation.cylinder(RADIUS, 0.06, sections=12).export(tmp_path / "polygon.stl")
    assert_true_and_smooth(Vehicle(write_robot(tmp_path, BODY, pair(shape), skid())).drive())


def test_a_box_with_no_friction_tag_slides_as_a_caster(tmp_path, caplog):
    assert_true_and_smooth(Vehicle(write_robot(tmp_path, BODY, pair(), skid(box((0.04, 0.04, 0.04))))).drive())
    assert "link 'skid' drags on the floor" in caplog.text


@pytest.mark.parametrize("tyre_friction", [1, 200, 100_000])
def test_a_caster_with_friction_drags_by_that_much_and_does_not_hop(tmp_path, tyre_friction):
    frictions = [
        gazebo(name, mu1=mu) for name, mu in (("skid", 0.2), ("left", tyre_friction), ("right", tyre_friction))
    ]
    vehicle = Vehicle(write_robot(tmp_path, BODY, pair(), skid(), *frictions))
    vehicle.command(0.5, 0)
    assert vehicle.run(2.0)[2] < 0.01
    pull = sum(vehicle.robot.joint(name).effort for name in vehicle.wheels) / RADIUS
    assert pull == pytest.approx(0.2 * 10 * 9.81 / 3, rel=0.02)


def test_a_ball_on_a_single_hinge_slides_as_a_caster(tmp_path):
    ball = wheel("ball", -0.2, 0, '<sphere radius="0.02"/>', z=0.02 - RADIUS)
    actuate = {"left": "velocity", "right": "velocity"}
    assert_true_and_smooth(Vehicle(write_robot(tmp_path, BODY, pair(), ball), actuate=actuate).drive())


@pytest.mark.parametrize(("before", "after"), [(5, 0), (0, 1)])
def test_a_round_link_of_an_arm_that_lies_on_the_floor_is_no_wheel(tmp_path, caplog, before, after):
    parts, parent = [link("base", box((0.2, 0.2, 0.2)), mass=10)], "base"
    for index in range(before + 1 + after):
        if index == before:
            parts.append(wheel(f"l{index}", 0.3, 0, parent=parent))
        else:
            parts += [link(f"l{index}", mass=1), joint(f"l{index}", "revolute", parent, f"l{index}", lower=-1, upper=1)]
        parent = f"l{index}"
    assert not Vehicle(write_robot(tmp_path, *parts)).radii
    assert "drags on the floor" not in caplog.text


def test_a_swivel_caster_swings_round(tmp_path):
    fork = link("fork", mass=0.1, inertia=1e-4) + joint("fork", "continuous", "base", "fork", xyz=(-0.2, 0, 0))
    roller = wheel("caster", -0.03, 0, '<cylinder radius="0.03" length="0.02"/>', "fork", 0.03 - RADIUS)
    actuate = {"left": "velocity", "right": "velocity"}
    vehicle = Vehicle(write_robot(tmp_path, BODY, pair(), fork, roller), actuate=actuate)
    assert_true_and_smooth(vehicle.drive())
    assert vehicle.robot.joint("fork").position == pytest.approx(-np.pi / 2, abs=0.2)


def test_sprung_wheels_sag_by_their_load_and_drive(tmp_path):
    parts = []
    for name, y in (("left", HALF_TRACK), ("right", -HALF_TRACK)):
        slide = {"lower": -0.05, "upper": 0.05, "inside": '<dynamics damping="100"/>'}
        parts += [
            link(f"{name}_strut", mass=0.1),
            joint(f"{name}_spring", "prismatic", "base", f"{name}_strut", **slide),
        ]
        parts += [gazebo(f"{name}_spring", springStiffness=5000), wheel(name, 0.1, y, parent=f"{name}_strut")]
    vehicle = Vehicle(write_robot(tmp_path, BODY, *parts, skid()))
    assert vehicle.robot.joint("left_spring").position == pytest.approx(10 * 9.81 / 3 / 5000, rel=0.05)
    assert_true_and_smooth(vehicle.drive())


def test_a_skid_steered_base_turns_as_coulomb_friction_allows_without_hopping(tmp_path):
    drive = Vehicle(write_robot(tmp_path, BODY, four())).drive()
    assert drive.turn_share == pytest.approx(HALF_TRACK**2 / (HALF_TRACK**2 + 0.15**2), rel=0.1)
    assert drive.shake_m_s2 < 0.01


def test_a_braked_robot_stays_on_a_ramp(tmp_path):
    world = write_world(tmp_path, '<geom type="plane" size="0 0 1" euler="0 10 0"/>')
    vehicle = Vehicle(write_robot(tmp_path, BODY, four()), world, rpy=(0, np.radians(10), 0))
    assert abs(vehicle.run(10.0)[0]) < 0.002


def strafe(vehicle, metres_per_second):
    for name, (x, y) in CORNERS.items():
        vehicle.robot.joint(name).command(velocity=-x * y * metres_per_second / RADIUS)
    vehicle.sim.step(500)
    start = vehicle.base.position
    vehicle.sim.step(1000)
    return (vehicle.base.position - start) / 2


@pytest.mark.parametrize("declared", ['xmlns:gz="http://gazebosim.org/schema"', ""])
def test_friction_along_a_diagonal_of_the_base_makes_a_mecanum_wheel(tmp_path, declared):
    surfaces = (
        f'<gazebo reference="{name}" {declared}><collision><surface><friction><ode><mu>1</mu><mu2>0</mu2>'
        f'<fdir1 gz:expressed_in="base">1 {-x * y} 0</fdir1></ode></friction></surface></collision></gazebo>'
        for name, (x, y) in CORNERS.items()
    )
    (tmp_path / "robot.xacro").write_text(write_robot(tmp_path, BODY, four(), *surfaces).read_text())
    vehicle = Vehicle(tmp_path / "robot.xacro")
    assert vehicle.sim.model.body_mass.sum() == pytest.approx(12)
    assert_allclose(strafe(vehicle, 0.3), [0, 0.3, 0], atol=0.01)
    vehicle.sim.save(tmp_path / "saved")
    Vehicle(write_robot(tmp_path, BODY)).sim.restore(tmp_path / "saved")


def test_no_friction_along_the_axis_makes_an_omni_wheel(tmp_path):
    surfaces = (gazebo(name, mu1=0, mu2=1, fdir1="0 0 1") for name in CORNERS)
    drive = Vehicle(write_robot(tmp_path, BODY, four(), *surfaces)).drive()
    assert_allclose([drive.distance_share, drive.turn_share], 1, atol=0.03)


def test_rollers_that_the_file_models_stay_as_they_are(tmp_path):
    parts = []
    for name, (x, y) in CORNERS.items():
        parts.append(wheel(name, 0.15 * x, HALF_TRACK * y, shape=None))
        for index, angle in enumerate(np.linspace(0, 2 * np.pi, 16, endpoint=False)):
            place = {"xyz": 0.07 * np.array([-np.sin(angle), np.cos(angle), 0]), "rpy": (0, 0, angle)}
            parts.append(link(f"{name}{index}", '<sphere radius="0.03"/>', mass=0.02, inertia=1e-5))
            parts.append(joint(f"{name}{index}", "continuous", name, f"{name}{index}", axis=(1, 0, -x * y), **place))
    vehicle = Vehicle(write_robot(tmp_path, BODY, *parts))
    assert set(vehicle.wheels) == set(CORNERS)
    assert_allclose(strafe(vehicle, 0.1), [0, 0.1, 0], atol=0.01)


@pytest.mark.parametrize("timestep", [0.001, 0.002, 0.004])
@pytest.mark.parametrize("degrees", [5, 15])
def test_a_two_wheeler_that_is_commanded_to_stand_does_not_drift_on_a_slope(tmp_path, timestep, degrees):
    tilt = np.radians(degrees)
    sim = Simulation(timestep=timestep, gravity=(9.81 * np.sin(tilt), 0, -9.81 * np.cos(tilt)))
    robot = sim.spawn(write_robot(tmp_path, BODY, pair(), skid()), actuate=BOTH)
    for name in robot.joints:
        robot.joint(name).command(velocity=0)
    start = robot.link("base").position
    run_for(sim, 60)
    assert abs(robot.link("base").position[0] - start[0]) < 0.002


def test_wheels_that_were_overpowered_do_not_turn_back(tmp_path):
    sim = Simulation()
    weak = {"force_range": (-0.5, 0.5)}
    robot = sim.spawn(write_robot(tmp_path, BODY, pair(), skid()), actuate=BOTH, joints={"left": weak, "right": weak})
    for name in robot.joints:
        robot.joint(name).command(velocity=0)
    sim.data.body("robot/base").xfrc_applied[0] = 20
    run_for(sim, 0.5)
    sim.data.xfrc_applied[:] = 0
    places = trace(sim, 3, lambda: robot.link("base").position[0])
    assert places[-1] == pytest.approx(places.max(), abs=1e-3)
    assert places[-1] > 0.1


@pytest.mark.parametrize("timestep", [0.001, 0.002, 0.004])
def test_a_ball_caster_rides_over_seams_as_on_one_slab(tmp_path, timestep):
    floor = (f'<geom type="box" size="0.1 1 0.05" pos="{0.2 * n - 0.4} 0 -0.05"/>' for n in range(16))
    sim = Simulation(write_world(tmp_path, *floor), timestep=timestep)
    robot = sim.spawn(write_robot(tmp_path, BODY, pair(), skid()), actuate=BOTH, xyz=(0, 0, RADIUS))
    for name in robot.joints:
        robot.joint(name).command(velocity=5)
    run_for(sim, 1)
    rises = trace(sim, 3, lambda: robot.link("skid").linear_velocity[2])
    assert np.abs(np.diff(rises)).max() / timestep < 0.3


def swivel_caster(name, x, y, trail):
    fork = link(f"{name}_fork", mass=0.1, inertia=1e-4)
    fork += joint(f"{name}_swivel", "continuous", "base", f"{name}_fork", xyz=(x, y, -0.03), rpy=(0, 0, 1))
    return fork + wheel(name, -trail, 0, '<cylinder radius="0.03" length="0.02"/>', f"{name}_fork", z=0.06 - RADIUS)


def test_a_base_on_swivel_casters_drives_and_turns(tmp_path):
    parts = (BODY, pair(), swivel_caster("one", -0.2, 0.1, 0.02), swivel_caster("two", -0.2, -0.1, 0.02))
    drive = Vehicle(write_robot(tmp_path, *parts), actuate=BOTH).drive()
    assert_allclose([drive.distance_share, drive.turn_share], 1, atol=0.03)


def test_a_base_with_no_caster_tips_onto_its_edge_and_drives_on_it(tmp_path):
    drive = Vehicle(write_robot(tmp_path, BODY, pair())).drive()
    assert_allclose([drive.distance_share, drive.turn_share], 1, atol=0.05)


@pytest.mark.parametrize(
    ("parts", "said"),
    [
        (pair() + swivel_caster("one", -0.2, 0, 0), "the caster on joint 'one_swivel' has no trail"),
        (pair(), "it stands on one axle and has no caster"),
        (
            pair() + wheel("left_wheel", 0, 0.3).replace("continuous", "fixed"),
            "'left_wheel' cannot roll: it is fixed to the base",
        ),
        (wheel("left_wheel", 0, 0.2).replace('"0 0 1"', '"1 0 0"'), "'left_wheel' cannot roll: it is not round"),
        (four().replace(f'radius="{RADIUS}"', 'radius="0.04"'), "'base' reaches 10 mm below the wheels"),
    ],
    ids=["no trail", "no caster", "fixed", "wrong axis", "belly"],
)
def test_a_fault_of_the_running_gear_is_named_only_where_it_is(tmp_path, caplog, parts, said):
    caplog.set_level("INFO", "sim_bridge")
    Simulation().spawn(write_robot(tmp_path, BODY, pair(), swivel_caster("one", -0.2, 0, 0.02)))
    assert not caplog.text
    Simulation().spawn(write_robot(tmp_path, BODY, parts))
    assert said in caplog.text
