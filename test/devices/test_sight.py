"""What lidars and cameras see."""

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal
from support.rigs import ROOM_HALF, RPY, XYZ, off_the_walls, rotation, run, scan_angles, stand, wall
from support.urdf import FLOOR, box, control, joint, link, mount, origin, sensor, write_robot, write_world

from sim_bridge import Simulation

SMALL = {"image": {"width": 9, "height": 9}, "update_rate": 10}
EYES = sensor("lidar", "head", config="RPLIDAR_S2E") + sensor("depth_camera", "head", **SMALL)
HOUSING = '<cylinder radius="0.2" length="0.2"/>'


def ahead(sim, robot):
    """The range straight ahead, on which the lidar and the depth camera must agree."""
    run(sim, 0.1)
    scan = robot.sensor("head", "scan").read()
    distance = scan.ranges[np.argmin(np.abs(scan_angles(scan)))]
    assert robot.sensor("head", "image_raw").read().pixels[4, 4] == pytest.approx(distance, abs=1e-5)
    return distance


def facing_a_wall(folder, *parts, scenery=()):
    sim = Simulation(write_world(folder, wall(2), *scenery))
    return sim, sim.spawn(write_robot(folder, *parts, EYES), fixed=True)


def shapes(name, **tags):
    """A link with a 0.2 m cube for each keyword, `visual` or `collision`, that far ahead of `head`."""
    inside = "".join(
        f"<{tag}>{origin((x, 0, 0))}<geometry>{box([0.2] * 3)}</geometry></{tag}>" for tag, x in tags.items()
    )
    return f'<link name="{name}">{inside}</link>' + joint(f"{name}_joint", "fixed", "head", name)


@pytest.mark.parametrize("housing", ["own link", "parent", "mesh"])
def test_a_sensor_sees_out_of_its_housing(tmp_path, housing):
    trimesh.creation.icosphere(2, 0.2).export(tmp_path / "dome.stl")
    shape = '<mesh filename="dome.stl"/>' if housing == "mesh" else HOUSING
    parts = (
        [link("head", shape)] if housing == "own link" else [link("case", shape), mount("head", "case", (0, 0, 0.05))]
    )
    sim, robot = facing_a_wall(tmp_path, *parts)
    assert ahead(sim, robot) == pytest.approx(2)
    scan = robot.sensor("head", "scan").read()
    assert_array_equal(scan.ranges[np.abs(scan_angles(scan)) > np.pi / 2], np.inf)


def test_it_does_not_see_its_own_link_even_from_outside(tmp_path):
    assert ahead(*facing_a_wall(tmp_path, link("head", box(), centre=(1, 0, 0)))) == pytest.approx(2)


def test_it_sees_a_shape_around_it_that_is_not_fixed_to_it(tmp_path):
    parts = link("case", HOUSING), link("head", mass=1), joint("pan", "continuous", "case", "head")
    assert ahead(*facing_a_wall(tmp_path, *parts)) == pytest.approx(0.2)


@pytest.mark.parametrize(
    ("tags", "distance"), [({"visual": 1, "collision": 0.5}, 0.9), ({"collision": 0.5}, 0.4), ({"visual": 1}, 0.9)]
)
def test_it_sees_the_visuals_of_its_robot_or_else_the_collisions(tmp_path, tags, distance):
    assert ahead(*facing_a_wall(tmp_path, link("head"), shapes("mast", **tags))) == pytest.approx(distance)


@pytest.mark.parametrize(
    ("attributes", "distance"),
    [('group="2"', 0.9), ('group="3"', 2), ('rgba="1 1 1 0"', 2), ('contype="0" conaffinity="0"', 0.9)],
)
def test_it_sees_the_geoms_that_mujoco_shows(tmp_path, attributes, distance):
    ball = f'<geom size="0.1" pos="1 0 0" {attributes}/>'
    assert ahead(*facing_a_wall(tmp_path, link("head"), scenery=[ball])) == pytest.approx(distance)


def test_it_sees_robots_come_move_and_go_and_the_housing_of_a_twin(tmp_path):
    sim, robot = facing_a_wall(tmp_path, link("head", HOUSING))
    twin = sim.spawn(write_robot(tmp_path, link("head", HOUSING), EYES), xyz=(1, 0, 0), fixed=True)
    assert ahead(sim, robot) == pytest.approx(0.8)
    twin.set_pose((1.5, 0, 0))
    assert ahead(sim, robot) == pytest.approx(1.3)
    sim.delete(twin.name)
    assert ahead(sim, robot) == pytest.approx(2)


@pytest.mark.parametrize("config", ["RPLIDAR_S2E", "SICK_TIM781"])
def test_its_own_robot_does_not_smear_while_it_drives(tmp_path, config):
    sim = Simulation(write_world(tmp_path))
    parts = link("head", mass=1), joint("drive", "prismatic", "world", "head", axis=(1, 0, 0), lower=-9, upper=9)
    eye = sensor("lidar", "head", config=config)
    robot = sim.spawn(
        write_robot(tmp_path, link("world"), *parts, shapes("mast", visual=1), control(drive="velocity"), eye)
    )
    robot.joint("drive").command(velocity=3)
    run(sim, 0.48)
    assert robot.sensor("head").read().ranges.min() == pytest.approx(0.9, abs=1e-4)


@pytest.mark.parametrize("where", ["world", "robot"])
def test_from_inside_a_building_that_is_one_mesh_the_walls_are_seen(tmp_path, where):
    trimesh.creation.box(2 * ROOM_HALF).export(tmp_path / "building.stl")
    eye = sensor("lidar", "head", config="VLP16")
    if where == "world":
        asset = '<asset><mesh name="building" file="building.stl"/></asset>'
        sim, robot = stand(tmp_path, eye, scenery=['<geom type="mesh" mesh="building"/>'], header=asset)
    else:
        sim, robot = stand(tmp_path, eye)
        building = link("walls", '<mesh filename="building.stl"/>', solid=False)
        sim.spawn(write_robot(tmp_path, building, name="building"), fixed=True)
    run(sim, 0.1)
    points = robot.sensor("head").read().xyz
    assert len(points) == 16 * 1808
    assert off_the_walls(XYZ + points @ rotation(RPY).T).max() < 1e-4


@pytest.mark.parametrize("floor", [FLOOR, '<geom type="box" size="200 200 0.0005" pos="0 0 -0.0005"/>'])
def test_every_ray_that_can_reach_the_floor_hits_it(tmp_path, floor):
    sim, robot = stand(tmp_path, sensor("lidar", "head", config="VLP16"), scenery=[floor], xyz=(0, 0, 1), rpy=(0, 0, 1))
    run(sim, 0.1)
    points = robot.sensor("head").read().xyz
    assert len(points) == 8 * 1808
    assert_allclose(points[:, 2], -1, atol=1e-4)
