import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import solve_ivp
from support import sdf
from support.fluids import box_moments, plugin, point_velocity, solid, track, wind, world_plugin
from support.rigs import RPY, XYZ, rotation, run
from support.urdf import FLOOR, actuator, box, joint, link, mount, tags, write_robot, write_world

from sim_bridge import Batch, SimBridgeError, Simulation

SIZE, ATTITUDE = np.array([0.5, 0.3, 0.2]), (0.5, -1.0, 2.0)
MASS = 1000 * SIZE.prod()
DEEP = {"level": 1e4}
SHAPES = {
    "box": (box(SIZE), SIZE.prod(), 1.0 * 0.5 * 0.3),
    "sphere": ('<sphere radius="0.2"/>', 4 / 3 * np.pi * 0.2**3, 0.5 * np.pi * 0.2**2),
    "cylinder": ('<cylinder radius="0.1" length="0.6"/>', np.pi * 0.1**2 * 0.6, 1.0 * np.pi * 0.1**2),
}
"""With its volume, and its drag coefficient times its outline along z."""


@pytest.mark.parametrize("name", SHAPES)
def test_a_urdf_with_only_a_thruster_reaches_the_speed_of_its_drag_law(tmp_path, name):
    shape, volume, area = SHAPES[name]
    parts = solid("hull", shape, 1000 * volume, 0.3), mount("jet", "hull", XYZ, RPY), actuator("thruster", "jet")
    sim = Simulation(water=DEEP)
    robot = sim.spawn(write_robot(tmp_path, *parts), rpy=ATTITUDE)
    robot.thruster("jet").force = 40
    run(sim, 10)
    jet = robot.link("jet")
    assert_allclose(jet.linear_velocity, jet.rotation[:, 2] * np.sqrt(2 * 40 / (1000 * area)), atol=1e-4)


@pytest.mark.parametrize(("density", "mass", "medium"), [(1000, MASS, "water"), (1.225, 0.05, "wind")])
def test_a_body_adrift_takes_the_flows_velocity(tmp_path, density, mass, medium):
    flow = 2.0 * (rotation(ATTITUDE) @ rotation(RPY))[:, 1]
    sim = Simulation(
        write_world(tmp_path), gravity=(0, 0, 0), **{medium: DEEP | {"current": flow} if medium == "water" else flow}
    )
    hull = sim.spawn(write_robot(tmp_path, solid("hull", box(SIZE), mass, box_moments(mass, SIZE))), rpy=ATTITUDE).link(
        "hull"
    )
    times, velocities = track(sim, 60, lambda: point_velocity(hull, XYZ), 500)
    lagging = 1 / (1 + density * SIZE[0] * SIZE[2] / 2 / mass * 2.0 * times)
    assert_allclose(velocities, np.outer(1 - lagging, flow), atol=5e-3)
    assert_allclose(velocities[-1], flow, atol=0.02)


def test_a_spinning_plate_slows_as_the_pressure_on_its_faces_says(tmp_path):
    size, moment = (0.6, 0.4, 1e-4), 0.8
    sim = Simulation(water=DEEP, gravity=(0, 0, 0))
    robot = sim.spawn(write_robot(tmp_path, solid("plate", box(size), 5.0, moment, xyz=(0, 0, 0))))
    robot.set_twist((0, 0, 0), 3.0 * rotation(RPY)[:, 0])
    run(sim, 2)
    pressed = 1000 / 2 * size[0] * size[1] ** 4 / 32
    rubbed = 2 * 0.01 * pressed
    expected = 3.0 / (1 + (pressed + rubbed) / moment * 3.0 * 2)
    assert np.linalg.norm(robot.link("plate").angular_velocity) == pytest.approx(expected, rel=0.01)


def vehicle(folder, *parts, world=None, mass=MASS, moments=(0.4, 0.7, 0.9), **options):
    sim = Simulation(world or write_world(folder), **{"gravity": (0, 0, 0)} | options)
    hull = link("hull", box(SIZE), mass=mass, inertia=moments)
    jet = mount("jet", "hull", rpy=(0, np.pi / 2, 0)), actuator("thruster", "jet")
    return sim, sim.spawn(write_robot(folder, hull, *jet, *parts), rpy=ATTITUDE)


def hydrodynamics(**values):
    return plugin("hydrodynamics", link_name="hull", **values)


@pytest.mark.parametrize(
    "declared",
    [
        hydrodynamics(xU=-12, xUabsU=-35, xDotU=-MASS, yDotV=-MASS, zDotW=-MASS),
        actuator(
            "hydrodynamics", "hull", added_mass=[MASS] * 3 + [0] * 3, linear_drag=[12] * 6, quadratic_drag=[35] * 6
        ),
    ],
    ids=["gazebo", "isaac"],
)
def test_added_mass_halves_the_first_acceleration_and_drag_sets_the_last_speed(tmp_path, declared):
    sim, robot = vehicle(tmp_path, declared, water=DEEP)
    robot.thruster("jet").force = 50
    sim.step()
    ahead = rotation(ATTITUDE)[:, 0]
    assert_allclose(robot.link("hull").linear_velocity / sim.timestep, ahead * 50 / MASS / 2, rtol=1e-3)
    run(sim, 15)
    assert_allclose(robot.link("hull").linear_velocity, ahead * np.roots([35, 12, -50]).max(), rtol=1e-5)


def tumbled(tmp_path, added, seconds, current=(0, 0, 0)):
    """Its twist through the water in its own frame, here and by Kirchhoff's equations."""
    names = [f"{force}Dot{speed}" for force in "xyzkmn" for speed in "UVWPQR"]
    declared = hydrodynamics(default_current=current, **dict(zip(names, -added.ravel(), strict=True)))
    sim, robot = vehicle(tmp_path, declared, timestep=0.0001)
    start, R_WB = np.array([0.5, 0.2, -0.1, 0.3, -0.6, 0.4]), rotation(ATTITUDE)
    robot.set_twist(R_WB @ start[:3] + current, R_WB @ start[3:])
    run(sim, seconds)
    hull, inertia = robot.link("hull"), np.diag([MASS] * 3 + [0.4, 0.7, 0.9]) + added

    def kirchhoff(_, twist):
        (velocity, spin), (momentum, angular) = twist.reshape(2, 3), (inertia @ twist).reshape(2, 3)
        rates = np.cross(momentum, spin), np.cross(angular, spin) + np.cross(momentum, velocity)
        return np.linalg.solve(inertia, np.concatenate(rates))

    found = np.concatenate([(hull.linear_velocity - current) @ hull.rotation, hull.angular_velocity @ hull.rotation])
    return found, solve_ivp(kirchhoff, (0, seconds), start, rtol=1e-9, atol=1e-9).y[:, -1]


def test_a_tumbling_body_in_a_current_follows_kirchhoffs_equations(tmp_path):
    root = np.random.default_rng(0).normal(size=(6, 6)) * np.array([[2.0, 3, 4, 0.4, 0.4, 0.4]]).T
    assert_allclose(*tumbled(tmp_path, root @ root.T, 2.0, current=(0.4, -0.7, 0.2)), atol=5e-3)


def test_ten_times_its_own_mass_is_stable_with_an_arm_and_on_the_bottom(tmp_path):
    added = {"xDotU": -10 * MASS, "yDotV": -10 * MASS, "zDotW": -10 * MASS, "kDotP": -4, "mDotQ": -7, "nDotR": -9}
    arm = link("arm", mass=2.0, centre=(0.2, 0, 0)), joint("hinge", "continuous", "hull", "arm", axis=(0, 1, 0))
    sim, robot = vehicle(tmp_path, hydrodynamics(**added), *arm, world=write_world(tmp_path, FLOOR), gravity=(0, 0, -3))
    robot.set_pose((0, 0, 1), ATTITUDE)
    run(sim, 1)
    assert robot.link("hull").linear_velocity[2] == pytest.approx(-3 * (MASS + 2) / (11 * MASS + 2), rel=0.05)
    run(sim, 20)
    assert robot.link("hull").position[2] < SIZE.max() / 2 + 1e-3
    assert np.linalg.norm(robot.link("hull").linear_velocity) < 1e-3


def test_drag_is_stable_on_a_body_of_one_gram(tmp_path):
    sim, robot = vehicle(tmp_path, hydrodynamics(xU=-100, xUabsU=-500), mass=1e-3)
    robot.thruster("jet").force = 50
    run(sim, 0.2)
    assert np.linalg.norm(robot.link("hull").linear_velocity) == pytest.approx(np.roots([500, 100, -50]).max())


def test_cross_terms_act_as_their_names_say(tmp_path):
    sim, robot = vehicle(tmp_path, hydrodynamics(nV=3.0, zUabsV=-8.0, kUV=0.5))
    R_WB = rotation(ATTITUDE)
    robot.set_twist(R_WB @ (2.0, -0.5, 0))
    sim.step()
    hull = robot.link("hull")
    assert (hull.linear_velocity @ R_WB)[2] * MASS / sim.timestep == pytest.approx(-8 * 2 * 0.5)
    assert_allclose(hull.angular_velocity @ R_WB * (0.4, 0.7, 0.9) / sim.timestep, (-0.5, 0, -1.5), atol=1e-3)


def test_a_hydrodynamic_body_drifts_with_the_current_of_the_setting(tmp_path):
    drag = dict.fromkeys(("xU", "yV", "zW"), -40)
    sim, robot = vehicle(tmp_path, hydrodynamics(**drag), water=DEEP | {"current": (0.3, -0.2, 0.1)})
    run(sim, 1)
    expected = np.array([0.3, -0.2, 0.1]) * (1 - np.exp(-40 / MASS))
    assert_allclose(robot.link("hull").linear_velocity, expected, rtol=5e-3)


def test_fluid_added_mass_slows_a_fall_and_adds_no_weight(tmp_path):
    added = sdf.element("fluid_added_mass", tags(xx=2, yy=2, zz=2))
    body = sdf.link("body", sdf.element("inertial", tags(mass=2), added))
    sim = Simulation(sdf.write_world(tmp_path, sdf.model("thing", sdf.pose([0, 0, 0, *RPY]), body)))
    run(sim, 1)
    assert_allclose(sim.body("thing").linear_velocity, (0, 0, -4.9), atol=1e-9)


def windy(folder, factor, *inside, velocity=(3, -4, 1), xyz=(0, 0, 0)):
    """A world with one model that feels the wind, and one that does not."""
    effects = world_plugin(
        "wind-effects",
        f"<force_approximation_scaling_factor>{factor}",
        "</force_approximation_scaling_factor>",
        *inside,
    )
    kite = sdf.model(
        "kite", sdf.pose([*xyz, *RPY]), "<enable_wind>true</enable_wind>", sdf.link("sail", sdf.inertial(3))
    )
    return sdf.write_world(
        folder, "<gravity>0 0 0</gravity>", wind(velocity), effects, kite, sdf.model("rock", sdf.link("l"))
    )


def test_wind_effects_bring_a_link_that_asks_for_them_to_the_winds_velocity(tmp_path):
    sim = Simulation(windy(tmp_path, 2))
    times, velocities = track(sim, 10, lambda: sim.body("kite").linear_velocity, 250)
    reached = 1 - (4 * np.exp(-times) - np.exp(-4 * times)) / 3
    assert_allclose(velocities, np.outer(reached, (3, -4, 1)), atol=0.01)
    assert not sim.body("rock").linear_velocity.any()


@pytest.mark.parametrize(("xyz", "rate"), [((2, 0, 3), 0.5 * (2**2 + 3)), ((-1, 0, 3), 0.0), ((0, 0, 9), 0.25)])
def test_the_winds_pull_may_depend_on_the_place(tmp_path, xyz, rate):
    cubics = tags(k=0.5, px=(0, 1, 0, 0), rz=(0, 0, 1, 0))
    regions = f'<when xge="0" zlt="9">{cubics}</when><when zge="9">0.5</when>'
    sudden = tags(horizontal={"magnitude": {"time_for_rise": 1e-6}})
    sim = Simulation(windy(tmp_path, regions, sudden, velocity=(3, -4, 0), xyz=xyz))
    sim.step()
    assert_allclose(sim.body("kite").linear_velocity / sim.timestep, rate * np.array([3, -4, 0]), atol=1e-9)


def test_gusts_are_seeded_shared_by_all_robots_and_each_copys_own(tmp_path):
    noise = '<horizontal><magnitude><noise type="gaussian"><stddev>2</stddev></noise></magnitude></horizontal>'
    world = windy(tmp_path, 1, noise)
    leaf = write_robot(
        tmp_path, link("leaf", mass=0.1), '<gazebo reference="leaf"><enable_wind>1</enable_wind></gazebo>'
    )
    batch = Batch(leaf, copies=2, world=world, seed=5, xyz=(9, 0, 0))
    batch.step(200)
    sim = Simulation(world, seed=6)
    found = sim.spawn(leaf, xyz=(9, 0, 0)).link("leaf")
    sim.step(200)
    assert_allclose(found.linear_velocity, sim.body("kite").linear_velocity, atol=1e-12)
    assert (batch.link("leaf").position == found.position).all(axis=1).tolist() == [False, True]


@pytest.mark.parametrize(
    ("declared", "cause"),
    [
        (hydrodynamics(xU=-1, yVabsV=3), ":9: yVabsV is 3: it should be 0 or negative"),
        (hydrodynamics(xDotU="nan"), ":8: .*xDotU is 'nan'"),
        (hydrodynamics(xDotV=-40, yDotU=-40), ":6: with this added mass, link 'hull' would have a negative inertia"),
        (plugin("hydrodynamics", link_name="hul"), ":7: link_name is 'hul', which is not a link. Did you mean 'hull'"),
        (plugin("hydrodynamics"), ":6: <plugin> 'hydrodynamics' needs a <link_name>"),
    ],
)
def test_a_bad_coefficient_or_link_is_an_error_at_its_line(tmp_path, declared, cause):
    with pytest.raises(SimBridgeError, match=rf"\.urdf{cause}"):
        vehicle(tmp_path, declared)


@pytest.mark.parametrize(
    ("part", "cause"),
    [
        (world_plugin("buoyancy", tags(uniform_fluid_density=-1)), ":3: uniform_fluid_density is '-1'"),
        (world_plugin("wind-effects", tags(vertical={"time_for_rise": 0})), ":4: time_for_rise is '0'"),
        (sdf.model("m", sdf.link("l", tags(inertial={"fluid_added_mass": {"zz": -1}}))), ":5: zz is '-1'"),
    ],
)
def test_so_it_is_in_a_world(tmp_path, part, cause):
    with pytest.raises(SimBridgeError, match=rf"\.sdf{cause}"):
        Simulation(sdf.write_world(tmp_path, part))
