"""What a tag says acts in the simulation, in a URDF's `<gazebo>` and in SDFormat alike."""

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation
from support import sdf, urdf

from sim_bridge import Simulation

pytestmark = pytest.mark.parametrize("is_urdf", [True, False], ids=["urdf", "sdf"])

G = 9.81
TILT = (0.3, -0.5, 1.1)


def gazebo(*parts, **reference):
    return sdf.element("gazebo", *parts, **reference)


@pytest.fixture
def spawn(tmp_path, is_urdf):
    """Takes the parts of both forms of a robot, and gives a simulation with one of them in it."""

    def spawn(urdf_parts, sdf_parts, **settings):
        path = urdf.write_robot(tmp_path, *urdf_parts) if is_urdf else sdf.write_model(tmp_path, "robot", *sdf_parts)
        sim = Simulation()
        return sim, sim.spawn(path, **settings)

    return spawn


def test_a_static_robot_stays_in_the_air_and_its_joints_are_still(spawn):
    arm = urdf.link("arm", mass=1, centre=(1, 0, 0)), urdf.joint("j", "continuous", "base", "arm", axis=(0, 1, 0))
    hinged = (
        sdf.link("arm", sdf.pose("1 0 0 0 0 0")),
        sdf.joint("j", "revolute", "base", "arm", sdf.pose("-1 0 0 0 0 0")),
    )
    parts = [urdf.link("base", mass=1), *arm, gazebo(sdf.STATIC)], [sdf.STATIC, sdf.link("base"), *hinged]
    sim, robot = spawn(*parts, xyz=(1, 2, 3), rpy=TILT)
    sim.step(200)
    assert_allclose(robot.link("base").position, (1, 2, 3), atol=1e-12)
    assert_allclose(robot.link("arm").rotation, Rotation.from_euler("xyz", TILT).as_matrix(), atol=1e-12)


def test_a_fixed_base_holds_an_arm_that_swings(spawn):
    arm = urdf.link("arm", mass=1, centre=(1, 0, 0)), urdf.joint("j", "continuous", "base", "arm", axis=(0, 1, 0))
    hinge = sdf.joint("j", "revolute", "post::base", "arm", sdf.pose("-1 0 0 0 0 0"), sdf.axis("0 1 0"))
    sim, robot = spawn(
        [urdf.link("base", mass=1), *arm, gazebo(sdf.STATIC, reference="base")],
        [
            sdf.model("post", sdf.STATIC, sdf.link("base")),
            sdf.link("arm", sdf.pose("1 0 0 0 0 0"), sdf.inertial()),
            hinge,
        ],
        xyz=(0, 0, 3),
    )
    sim.step(50)
    assert robot.joint("j").velocity == pytest.approx(G / 1.01 * sim.time, rel=0.01)


def test_only_the_link_with_gravity_has_weight(spawn):
    slide = urdf.joint("j", "prismatic", "light", "heavy", lower=0, upper=1e-9, effort=1, velocity=1)
    weightless = "<gravity>false</gravity>"
    sim, robot = spawn(
        [urdf.link("light", mass=3), urdf.link("heavy", mass=1), slide, gazebo(weightless, reference="light")],
        [sdf.link("light", sdf.inertial(3), weightless), sdf.link("heavy"), sdf.joint("j", "fixed", "light", "heavy")],
        xyz=(0, 0, 3),
    )
    sim.step(200)
    assert_allclose(robot.link("light").linear_velocity, (0, 0, -G / 4 * sim.time), atol=0.01)


@pytest.mark.parametrize("collides", ["true", "false"])
def test_a_link_lands_on_another_of_its_robot_only_with_self_collision(spawn, collides):
    limits = {"lower": -9, "upper": 9, "effort": 1, "velocity": 99}
    in_urdf = [urdf.link("world"), *(gazebo(f"<selfCollide>{collides}</selfCollide>", reference=each) for each in "ab")]
    in_urdf += [urdf.link(name, urdf.box(), mass=1) for name in "ab"] + [urdf.link("rail", mass=1)]
    in_urdf += [
        urdf.joint("bolt", "fixed", "world", "a"),
        urdf.joint("turn", "continuous", "a", "rail"),
        urdf.joint("j", "prismatic", "rail", "b", xyz=(0, 0, 0.2), **limits),
    ]
    solid = (sdf.inertial(), sdf.collision(sdf.box()), f"<self_collide>{collides}</self_collide>")
    in_sdf = [sdf.link("a", *solid), sdf.link("rail"), sdf.link("b", sdf.pose("0 0 0.2 0 0 0"), *solid)]
    in_sdf += [
        sdf.joint("bolt", "fixed", "world", "a"),
        sdf.joint("turn", "revolute", "a", "rail"),
        sdf.joint("j", "prismatic", "rail", "b"),
    ]
    sim, robot = spawn(in_urdf, in_sdf, xyz=(0, 0, 3))
    sim.step(200)
    fall = 0.1 if collides == "true" else G * sim.time**2 / 2
    assert -robot.joint("j").position == pytest.approx(fall, rel=0.02)


def test_a_joint_that_closes_a_swinging_four_bar_holds_within_a_millimetre(spawn):
    """Crank from (0, 0) to (0.2, 0) in x and z, coupler on to (0.5, -0.3), and rocker from (0.5, 0.1) down to there."""
    closing = sdf.joint("closing", "revolute", "coupler", "rocker", sdf.pose("0 0 -0.4 0 0 0"), sdf.axis("0 1 0"))
    bars = {
        "crank": ("world", (0, 0, 0), (0.1, 0, 0)),
        "coupler": ("crank", (0.2, 0, 0), (0.15, 0, -0.15)),
        "rocker": ("world", (0.5, 0, 0.1), (0, 0, -0.2)),
    }
    in_urdf, in_sdf = [urdf.link("world"), gazebo(closing)], []
    for name, (parent, xyz, centre) in bars.items():
        in_urdf.append(urdf.link(name, mass=2, centre=centre))
        in_urdf.append(urdf.joint(f"{name}_joint", "continuous", parent, name, xyz=xyz, axis=(0, 1, 0)))
        mass = sdf.inertial(2).replace("<mass>", sdf.pose((*centre, 0, 0, 0)) + "<mass>")
        in_sdf.append(sdf.link(name, sdf.pose((*xyz, 0, 0, 0)), mass))
        in_sdf.append(sdf.joint(f"{name}_joint", "revolute", parent, name, sdf.axis("0 1 0")))
    sim, robot = spawn(in_urdf, [*in_sdf, closing], xyz=(1, 2, 3), rpy=(0.2, 0, 1))
    gaps, angles = [], []
    for _ in range(200):
        sim.step(5)
        coupler, rocker = robot.link("coupler"), robot.link("rocker")
        ends = coupler.position + coupler.rotation @ (0.3, 0, -0.3), rocker.position + rocker.rotation @ (0, 0, -0.4)
        gaps.append(np.linalg.norm(np.subtract(*ends)))
        angles.append(robot.joint("crank_joint").position)
    assert max(gaps) < 1e-3
    assert np.ptp(angles) > 1


@pytest.mark.parametrize(
    ("foot", "name"), [("foot", "shin_fixed_joint_lump__foot_collision_1"), ("shin_tip", "shin_tip_collision_1")]
)
@pytest.mark.parametrize("roll", [0, np.pi], ids=["standing", "upside down"])
def test_a_contact_sensor_feels_the_merged_collision_that_it_names(spawn, is_urdf, foot, name, roll):
    sensor = f'<sensor name="s" type="contact"><contact><collision>{name}</collision></contact></sensor>'
    size = (0.3, 0.3, 0.1)
    in_urdf = [urdf.link(each, urdf.box(size), mass=1) for each in ("shin", foot)]
    in_urdf += [urdf.joint("ankle", "fixed", "shin", foot, xyz=(0, 0, -0.1)), gazebo(sensor, reference="shin")]
    shapes = sdf.collision(sdf.box(size)), sdf.collision(sdf.box(size), sdf.pose("0 0 -0.1 0 0 0"), name=name)
    sim, robot = spawn(in_urdf, [sdf.link("shin", *shapes, sensor)], xyz=(0, 0, 0.16), rpy=(roll, 0, 0))
    sim.step(300)
    assert robot.sensor(foot if is_urdf else "shin").read().touching == (roll == 0)


def test_a_mesh_at_a_stale_path_through_share_is_found_in_that_package(spawn, tmp_path):
    (tmp_path / "kit/meshes").mkdir(parents=True)
    trimesh.creation.box((0.4, 0.4, 0.3)).export(tmp_path / "kit/meshes/crate.stl")
    uri = "file:///home/somebody/ws/install/kit/share/kit/meshes/crate.stl"
    sim, robot = spawn(
        [urdf.link("crate", f'<mesh filename="{uri}"/>', mass=1)],
        [sdf.link("crate", sdf.collision(f"<mesh><uri>{uri}</uri></mesh>"))],
    )
    sim.step(200)
    assert robot.link("crate").position[2] == pytest.approx(0.15, abs=1e-3)


@pytest.mark.parametrize("where", ["description", "mesh"])
def test_a_missing_texture_gets_a_warning(spawn, tmp_path, caplog, where):
    corners = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nvt 0 0\nusemtl skin\nf 1/1 3/1 2/1\nf 1/1 2/1 4/1\nf 2/1 3/1 4/1\n"
    (tmp_path / "part.obj").write_text(f"mtllib part.mtl\n{corners}")
    (tmp_path / "part.mtl").write_text("newmtl skin\nKd 1 1 1\n" + "map_Kd gone.png\n" * (where == "mesh"))
    material = "<material><pbr><metal><albedo_map>gone.png</albedo_map></metal></pbr></material>" * (where != "mesh")
    look = gazebo(f"<visual>{material}</visual>", reference="part")
    spawn(
        [urdf.link("part", f'<mesh filename="{tmp_path}/part.obj"/>', mass=1, solid=False), look],
        [sdf.link("part", sdf.visual(f"<mesh><uri>{tmp_path}/part.obj</uri></mesh>", material))],
    )
    assert [each.levelname for each in caplog.records if "gone.png" in each.getMessage()] == ["WARNING"]


def test_an_imu_posed_by_a_quaternion_feels_gravity_in_that_frame(spawn):
    R_LS = Rotation.from_euler("xyz", TILT)
    sensor = sdf.element(
        "sensor", sdf.pose((0.1, 0, 0, *R_LS.as_quat()), rotation_format="quat_xyzw"), name="imu", type="imu"
    )
    sim, robot = spawn(
        [urdf.link("base", urdf.box((1, 1, 0.1)), mass=1), gazebo(sensor, reference="base")],
        [sdf.link("base", sdf.collision(sdf.box("1 1 0.1")), sensor)],
    )
    sim.step(300)
    assert_allclose(robot.sensor("base").read().lin_acc, R_LS.inv().apply((0, 0, G)), atol=1e-3)
