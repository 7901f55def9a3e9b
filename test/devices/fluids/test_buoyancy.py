import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation
from scipy.stats import qmc
from support import sdf
from support.fluids import G, box_moments, period_of, point_velocity, solid, track, world_plugin
from support.rigs import RPY, XYZ, rotation, run
from support.urdf import FLOOR, box, link, tags, write_robot, write_world

from sim_bridge import Batch, SimBridgeError, Simulation

DENSITY, LEVEL = 1025.0, 0.7
WATER = {"level": LEVEL, "density": DENSITY}


def launched(path, height, heel=0.0, **options):
    """The shape's frame is upright but for its heel, and at that height above the water."""
    sim = Simulation(**{"water": WATER} | options)
    R_WL = rotation((heel, 0, 0.8)) @ rotation(RPY).T
    return sim, sim.spawn(path, xyz=(1, 2, LEVEL + height) - R_WL @ XYZ, rpy=Rotation.from_matrix(R_WL).as_euler("xyz"))


def height_of(hull):
    return (hull.position + hull.rotation @ XYZ)[2] - LEVEL


def heel_of(hull):
    return np.arcsin((hull.rotation @ rotation(RPY))[2, 1])


def barge(folder):
    """Its file, its draft, its frame's height afloat, and its period of roll."""
    size = _, beam, depth = 2.0, 1.0, 0.5
    mass = DENSITY / 2 * np.prod(size)
    moments, draft = box_moments(mass, size), depth / 2
    metacentric = draft / 2 + beam**2 / (12 * draft) - depth / 2
    period = 2 * np.pi * np.sqrt(moments[0] / (mass * G * metacentric))
    return write_robot(folder, solid("hull", box(size), mass, moments)), draft, 0.0, period


def wedge(folder, *, has_deck=True):
    """The same for a mesh with a V section, whose frame is at its centre of mass."""
    length, beam, depth = 3.0, 2.0, 0.6
    section = [(0, -2 * depth / 3), (-beam / 2, depth / 3), (beam / 2, depth / 3)]
    mesh = trimesh.convex.convex_hull([(x, y, z) for x in (-length / 2, length / 2) for y, z in section])
    mesh.update_faces(has_deck | (mesh.face_normals[:, 2] < 0.9))
    mesh.apply_scale(1000).export(folder / "hull.stl")
    mass = DENSITY / 2 * length * beam * depth / 2
    variances = np.array([length**2 / 12, beam**2 / 24, depth**2 / 18])
    moments, draft, waterline = mass * (variances.sum() - variances), depth / np.sqrt(2), beam / np.sqrt(2)
    metacentric = 2 * draft / 3 + waterline**2 / (6 * draft) - 2 * depth / 3
    period = 2 * np.pi * np.sqrt(moments[0] / (mass * G * metacentric))
    shape = '<mesh filename="hull.stl" scale="0.001 -0.001 0.001"/>'
    return write_robot(folder, solid("hull", shape, mass, moments)), draft, 2 * depth / 3 - draft, period


@pytest.mark.parametrize("design", [barge, wedge])
def test_a_hull_floats_at_its_draft_and_rolls_as_its_metacentre_says(tmp_path, design):
    path, draft, afloat, period = design(tmp_path)
    sim, robot = launched(path, afloat + 0.4, heel=0.3)
    run(sim, 30)
    assert height_of(robot.link("hull")) == pytest.approx(afloat, abs=1e-4 * draft)
    assert heel_of(robot.link("hull")) == pytest.approx(0, abs=1e-4)

    sim, robot = launched(path, afloat, heel=0.05)
    assert period_of(*track(sim, 3 * period, lambda: heel_of(robot.link("hull")), 5)) == pytest.approx(period, rel=0.02)


def test_an_open_boat_displaces_its_convex_hull_and_says_so(tmp_path, caplog):
    path, _, afloat, _ = wedge(tmp_path, has_deck=False)
    with caplog.at_level("INFO"):
        sim, robot = launched(path, afloat)
    run(sim, 2)
    assert height_of(robot.link("hull")) == pytest.approx(afloat, abs=1e-5)
    assert "is not closed, so it displaces its convex hull" in caplog.text


def ring(folder):
    trimesh.creation.torus(0.4, 0.15, major_sections=96, minor_sections=48).export(folder / "ring.obj")
    return sdf.element("mesh", sdf.element("uri", str(folder / "ring.obj")))


def across(p):
    return np.hypot(p[:, 0], p[:, 1])


OUTLINE = "".join(
    f"<point>{x} {y}</point>" for x, y in [(0, 0), (0.5, 0), (0.5, 0.2), (0.2, 0.2), (0.2, 0.5), (0, 0.5)]
)
SHAPES = {
    "box": (lambda _: sdf.box((0.9, 0.5, 0.3)), lambda p: (abs(p) < (0.45, 0.25, 0.15)).all(axis=1)),
    "sphere": (lambda _: sdf.element("sphere", tags(radius=0.4)), lambda p: np.sum(p**2, axis=1) < 0.16),
    "ellipsoid": (
        lambda _: sdf.element("ellipsoid", tags(radii=(0.5, 0.2, 0.35))),
        lambda p: np.sum((p / (0.5, 0.2, 0.35)) ** 2, axis=1) < 1,
    ),
    "cylinder": (
        lambda _: sdf.element("cylinder", tags(radius=0.25, length=1.0)),
        lambda p: (across(p) < 0.25) & (abs(p[:, 2]) < 0.5),
    ),
    "capsule": (
        lambda _: sdf.element("capsule", tags(radius=0.2, length=0.7)),
        lambda p: np.hypot(across(p), np.maximum(abs(p[:, 2]) - 0.35, 0)) < 0.2,
    ),
    "cone": (
        lambda _: sdf.element("cone", tags(radius=0.4, length=1.0)),
        lambda p: (across(p) < 0.4 * (0.5 - p[:, 2])) & (p[:, 2] > -0.5),
    ),
    "polyline": (
        lambda _: sdf.element("polyline", OUTLINE, tags(height=0.4)),
        lambda p: ((p > 0) & (p < (0.5, 0.5, 0.4))).all(axis=1) & (p[:, :2].min(axis=1) < 0.2),
    ),
    "ring": (ring, lambda p: np.hypot(across(p) - 0.4, p[:, 2]) < 0.15),
}


@pytest.mark.parametrize("name", SHAPES)
def test_force_and_torque_across_three_layers_are_those_of_counted_points(tmp_path, name):
    form, is_inside = SHAPES[name]
    attitude, mass, moment = (0.9, 0.2, -2.0), 50.0, 7.0
    changes = [tags(density_change={"above_depth": z, "density": rho}) for z, rho in ((0.12, 1.0), (-0.05, 800.0))]
    layers = world_plugin("buoyancy", sdf.element("graded_buoyancy", tags(default_density=1200), *changes))
    body = sdf.link("body", sdf.inertial(mass, moment), sdf.collision(form(tmp_path), sdf.pose([*XYZ, *RPY])))
    start = -rotation(attitude) @ XYZ
    sim = Simulation(sdf.write_world(tmp_path, layers, sdf.model("thing", sdf.pose([*start, *attitude]), body)))
    sim.step()

    points_S = 1.2 * (qmc.Sobol(3, seed=0).random_base2(20) - 0.5)
    points_W = points_S[is_inside(points_S)] @ (rotation(attitude) @ rotation(RPY)).T
    lifts = np.select([points_W[:, 2] > 0.12, points_W[:, 2] > -0.05], [1.0, 800.0], 1200.0) * 9.8 * 1.2**3 / 2**20
    found = sim.robot("thing").link("body")
    assert mass * (found.linear_velocity[2] / sim.timestep + 9.8) == pytest.approx(lifts.sum(), rel=6e-3)
    torque = np.cross(lifts @ (points_W - start), (0, 0, 1))
    assert_allclose(moment * found.angular_velocity / sim.timestep, torque, atol=2e-3 * lifts.sum())


def test_the_plugin_lifts_only_what_it_names(tmp_path, caplog):
    def cube(name):
        return sdf.link(name, sdf.inertial(1.0), sdf.collision(sdf.box()))

    def world(*enabled):
        plugin = world_plugin("buoyancy", *(f"\n<enable>{each}</enable>" for each in enabled))
        pair = sdf.model("pair", cube("a"), sdf.model("inner", sdf.pose([1, 0, 0, 0, 0, 0]), cube("b")))
        return sdf.write_world(tmp_path, plugin, pair)

    sim = Simulation(world("pair::inner", "latecomer"))
    assert ":4: the world has no model 'latecomer'" in caplog.text
    late = sim.spawn(write_robot(tmp_path, link("c", box(), mass=1.0)), name="latecomer", xyz=(5, 0, 0))
    run(sim, 0.5)
    links = sim.robot("pair").link("a"), sim.robot("pair").link("inner::b"), late.link("c")
    assert_allclose([each.linear_velocity[2] for each in links], (-4.9, 0, 0), atol=1e-9)
    with pytest.raises(SimBridgeError, match=r"\.sdf:3: model 'pair' has no link or nested model 'iner'"):
        Simulation(world("pair::iner"))


def test_classics_plugin_takes_a_given_volume(tmp_path):
    given = f'<link name="body">{tags(volume=0.004, center_of_volume=XYZ)}</link>'
    plugin = f'<plugin name="b" filename="libBuoyancyPlugin.so">{tags(fluid_density=500)}{given}</plugin>'
    body = sdf.link("body", sdf.inertial(1.0, 0.5), sdf.collision(sdf.box()))
    sim = Simulation(sdf.write_world(tmp_path, sdf.model("thing", body, plugin)))
    sim.step()
    found = sim.robot("thing").link("body")
    assert_allclose(found.linear_velocity / sim.timestep, (0, 0, 9.8), atol=1e-9)
    assert_allclose(0.5 * found.angular_velocity / sim.timestep, np.cross(XYZ, (0, 0, 19.6)), atol=1e-6)


def test_water_with_no_world_has_no_floor_and_a_given_world_keeps_its_own(tmp_path):
    stone = write_robot(tmp_path, link("stone", box(), mass=3.0))
    depths = []
    for world in (None, write_world(tmp_path, FLOOR)):
        sim = Simulation(world, water={"level": 2.0})
        robot = sim.spawn(stone, xyz=(0, 0, 1))
        run(sim, 4)
        depths.append(robot.link("stone").position[2])
    assert depths[0] < -3
    assert depths[1] == pytest.approx(0.05, abs=1e-3)


@pytest.mark.parametrize("kilograms", [1e-3, 0.05])
def test_foam_let_go_at_depth_comes_to_rest_on_the_surface(tmp_path, kilograms):
    size = (0.3, 0.2, 0.05)
    sim, robot = launched(write_robot(tmp_path, solid("hull", box(size), kilograms, box_moments(kilograms, size))), -2)
    run(sim, 15)
    assert height_of(robot.link("hull")) == pytest.approx(0.025 - kilograms / DENSITY / 0.06, abs=1e-4)
    assert np.linalg.norm(point_velocity(robot.link("hull"), XYZ)[2]) < 1e-3


def test_copies_and_snapshots_float_with_the_same_bits(tmp_path):
    path, options = barge(tmp_path)[0], {"water": WATER | {"current": (0.3, 0, 0)}, "wind": (0, 8, 0)}
    sim = Simulation(**options)
    hull = sim.spawn(path, xyz=(0, 0, 1)).link("hull")
    batch = Batch(path, copies=3, xyz=(0, 0, 1), **options)
    sim.step(300)
    sim.save(tmp_path / "afloat")
    sim.step(300)
    batch.step(600)
    end = hull.position
    assert (batch.link("hull").position == end).all()
    sim.restore(tmp_path / "afloat")
    sim.step(300)
    assert (hull.position == end).all()
    with pytest.raises(SimBridgeError, match=r"saved with the wind \(0.0, 8.0, 0.0\), not unset"):
        Simulation(water=options["water"]).restore(tmp_path / "afloat")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"water": {"density": 1.025}}, "density is 1.025"),
        ({"water": {"levle": 0}}, "Did you mean 'level'"),
        ({"wind": (1, 2)}, "3 numbers"),
        ({"spherical_coordinates": {"latitude_deg": 91}}, "latitude_deg is 91"),
    ],
)
def test_bad_settings_are_named(options, cause):
    with pytest.raises(SimBridgeError, match=cause):
        Simulation(**options)


def test_an_mjcf_worlds_own_bodies_are_said_to_stay_dry(tmp_path, caplog):
    Simulation(write_world(tmp_path, '<body><freejoint/><geom size="0.1"/></body>'), water={})
    assert "its own bodies feel neither the water nor the wind" in caplog.text
