import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support.rigs import (
    ROOM,
    RPY,
    XYZ,
    carriage,
    distance_to_room,
    level,
    off_the_walls,
    rotation,
    run,
    scan_angles,
    stand,
    wall,
)
from support.urdf import sensor

from sim_bridge import SimBridgeError
from sim_bridge.devices.lidar.profile import SHIPPED
from sim_bridge.render.raycast import RayCaster

R_WL = rotation(RPY)
UPRIGHT = {"xyz": (0, 0, 0), "rpy": (0, 0, 0)}
MODELS = {  # rows, vertical degrees, columns, horizontal span, Hz, metres
    "Example_Rotary": (32, (-15, 10), 3600, 360, 10, (0.1, 200)),
    "Example_Rotary_2D": (1, (0, 0), 3200, 360, 10, (0.1, 200)),
    "Example_Solid_State": (50, (-8, 8), 1000, 100, 10, (0.1, 200)),
    "SICK_TIM781": (1, (0, 0), 811, 270, 15, (0.05, 25)),
    "SICK_microScan3": (1, (0, 0), 2750, 275, 20, (0.05, 64)),
    "RPLIDAR_S2E": (1, (0, 0), 3200, 360, 10, (0.05, 30)),
    "OS0": (128, (-45, 45), 1024, 360, 10, (0.3, 50)),
    "OS1": (128, (-22.5, 22.5), 1024, 360, 10, (0.3, 120)),
    "OS2": (128, (-11.25, 11.25), 1024, 360, 10, (1, 240)),
    "HESAI_XT32_SD10": (32, (-16, 15), 2000, 360, 10, (0.05, 120)),
    "ZVISION_ML30S": (160, (-50, 23.4), 320, 153.4, 10, (0.2, 45)),
    "VLP16": (16, (-15, 15), 1808, 360, 10, (0.9, 100)),
    "Livox_Mid360": (4, (-7, 52), 5000, 360, 10, (0.1, 40)),
}


def lidar(dimensions, **tags):
    return sensor("lidar", "head", sensor_dimension_num=dimensions, **tags)


def first(folder, tag, *scenery, **options):
    sim, robot = stand(folder, tag, scenery=scenery, **options)
    run(sim, 0.1)
    return robot.sensor("head").read()


def degrees(cloud):
    """Elevations and azimuths."""
    x, y, z = cloud.xyz.T.astype(float)
    return np.degrees(np.arctan2(z, np.hypot(x, y))), np.degrees(np.arctan2(y, x))


@pytest.mark.parametrize("name", sorted({*MODELS, *SHIPPED}))
def test_each_model_has_its_rays_and_rate(tmp_path, name):
    rows, vertical, columns, span, rate, _ = MODELS[name]
    sim, robot = stand(tmp_path, lidar(3, config=name), scenery=[ROOM])
    run(sim, 1)
    cloud = robot.sensor("head").read()
    assert cloud.stamp == pytest.approx(1 - 1 / rate)
    assert cloud.xyz.shape == (rows * columns, 3)
    assert off_the_walls(XYZ + cloud.xyz @ R_WL.T).max() < 1e-4
    assert_allclose(cloud.time, np.arange(columns).repeat(rows) / columns / rate, atol=1e-7)
    assert_array_equal(cloud.ring, np.tile(np.arange(rows), columns))
    elevations, azimuths = degrees(cloud)
    if name == "Livox_Mid360":
        assert_allclose([elevations.min(), elevations.max()], vertical, atol=0.05)
        assert np.histogram2d(elevations, azimuths, (4, 12), (vertical, (-180, 180)))[0].min() > 300
    else:
        assert_allclose(elevations, np.linspace(*vertical, rows)[cloud.ring], atol=1e-4)
        expected = np.linspace(-span / 2, span / 2, columns, endpoint=span < 360).repeat(rows)
        assert_allclose((azimuths - expected + 180) % 360, 180, atol=1e-4)


@pytest.mark.parametrize("name", MODELS)
def test_each_model_has_its_range_limits(tmp_path, name):
    near, far = MODELS[name][-1]
    sim, robot = stand(tmp_path, lidar(2, config=name), scenery=[wall(0.001)], **UPRIGHT)
    for distance, expected in ((0.99 * near, -np.inf), (1.01 * near, None), (0.99 * far, None), (1.01 * far, np.inf)):
        robot.set_pose((0.001 - distance, 0, 0))
        run(sim, 0.2)
        scan = robot.sensor("head").read()
        assert scan.ranges[np.argmin(np.abs(scan_angles(scan)))] == pytest.approx(expected or distance, rel=1e-4)


def test_the_non_repeating_pattern_fills_its_view_over_time(tmp_path):
    sim, robot = stand(tmp_path, lidar(3, config="Livox_Mid360"), scenery=[ROOM])
    hits, covered = 0, []
    for _ in range(10):
        run(sim, 0.1)
        hits += np.histogram2d(*degrees(robot.sensor("head").read()), (59, 360), ((-7, 52), (-180, 180)))[0]
        covered.append(np.mean(hits > 0))
    assert covered[0] < 0.8
    assert covered[-1] > 0.99


@pytest.mark.parametrize("name", ["SICK_TIM781", "HESAI_XT32_SD10", "Livox_Mid360"])
def test_a_scan_of_any_model_is_a_level_ring_about_its_pose(tmp_path, name):
    pose = (0.1, 0.2, 0.3, 0.2, 0.5, -1)
    scan = first(tmp_path, lidar(2, config=name, pose=pose, frame_id="beam"), ROOM)
    directions_W = level(scan_angles(scan)) @ (R_WL @ rotation(pose[3:])).T
    assert len(scan.ranges) == MODELS[name][2]
    assert_allclose(scan.ranges, distance_to_room(XYZ + R_WL @ pose[:3], directions_W), atol=1e-4)


def test_a_post_to_the_left_is_at_a_right_angle_and_all_else_is_a_miss(tmp_path):
    post = '<geom type="cylinder" size="0.02 1" pos="0 1.02 0"/>'
    scan = first(tmp_path, lidar(2), post, **UPRIGHT)
    assert scan_angles(scan)[np.argmin(scan.ranges)] == pytest.approx(np.pi / 2, abs=1e-3)
    assert scan.ranges.min() == pytest.approx(1, abs=1e-4)
    assert_array_equal(scan.ranges[np.abs(scan_angles(scan) - np.pi / 2) > 0.02], np.inf)
    cloud = first(tmp_path, lidar(3), post, **UPRIGHT)
    assert len(cloud.xyz) > 100
    assert_allclose(degrees(cloud)[1], 90, atol=1.2)
    assert_allclose(cloud.time, 0.075, atol=4e-4)


def test_rays_are_cast_once_for_each_scan_that_is_read_and_never_otherwise(tmp_path, monkeypatch):
    cast, scan = [], RayCaster.scan
    monkeypatch.setattr(
        RayCaster, "scan", lambda *args, **kw: cast.append(args[2].directions[0].size) or scan(*args, **kw)
    )
    sim, robot = stand(tmp_path, lidar(2, profile={"columns": 1080, "range_m": (0.1, 30)}), timestep=0.001)
    for _ in range(1000):
        sim.step()
        robot.sensor("head").read()
    run(sim, 1)
    assert cast == [1080] * 10


def test_driving_at_a_wall_smears_it_and_time_undoes_that(tmp_path):
    sim, robot = carriage(tmp_path, "prismatic", lidar(3, config="VLP16"), axis=(1, 0, 0), scenery=[wall(8)])
    robot.joint("drive").command(velocity=2)
    run(sim, 0.9)
    start_W = robot.link("head").position
    run(sim, 0.1)
    cloud = robot.sensor("head").read()
    raw = (start_W + cloud.xyz @ R_WL.T)[:, 0]
    assert cloud.stamp == 0.9
    assert np.ptp(raw) > 0.08
    assert_allclose(raw + 2 * cloud.time, 8, atol=1e-3)


@pytest.mark.parametrize("dimensions", [2, 3])
def test_a_fast_turn_is_undone_with_time_at_a_rate_that_falls_between_steps(tmp_path, dimensions):
    sim, robot = carriage(tmp_path, "continuous", lidar(dimensions, config="VLP16", update_rate=7), scenery=[ROOM])
    robot.joint("drive").command(velocity=5)
    run(sim, 0.9)
    reading = robot.sensor("head").read()
    if dimensions == 3:
        points, times = reading.xyz, reading.time
    else:
        points, times = reading.ranges[:, None] * level(scan_angles(reading)), reading.time_increment * np.arange(1808)
    yaws = robot.joint("drive").position + 5 * (reading.stamp + times.astype(float) - sim.time)
    R_WT = rotation(np.outer(yaws, (0, 0, 1)))
    assert reading.stamp == pytest.approx(5 / 7)
    assert off_the_walls(np.einsum("nij,nj->ni", R_WT, XYZ + points @ R_WL.T)).max() < 1e-3


def test_without_motion_distortion_all_rays_leave_from_the_stamped_pose(tmp_path):
    sim, robot = carriage(tmp_path, "continuous", lidar(3, config="VLP16", motion_distortion="false"), scenery=[ROOM])
    robot.joint("drive").command(velocity=5)
    run(sim, 0.5)
    cloud, head = robot.sensor("head").read(), robot.link("head")
    assert (cloud.stamp, cloud.time) == (0.5, None)
    assert off_the_walls(head.position + cloud.xyz @ head.rotation.T).max() < 1e-4


def test_a_teleport_in_mid_sweep_does_not_smear(tmp_path):
    sim, robot = stand(tmp_path, lidar(3, config="VLP16"), scenery=[ROOM])
    run(sim, 0.15)
    robot.set_pose((1, 0.5, 0), (0, 0, 2))
    run(sim, 0.05)
    head = robot.link("head")
    assert off_the_walls(head.position + robot.sensor("head").read().xyz @ head.rotation.T).max() < 1e-4


def test_noise_lies_along_each_ray_and_leaves_misses_alone(tmp_path):
    sim, robot = stand(tmp_path, lidar(3, config="VLP16", noise=0.03), scenery=[wall(3)])
    run(sim, 0.1)
    noisy, exact = robot.sensor("head").read().xyz, robot.sensor("head").read_ground_truth().xyz
    assert 5000 < len(noisy) == len(exact) < 16 * 1808 / 2
    ranges, true = np.linalg.norm(noisy, axis=1), np.linalg.norm(exact, axis=1)
    assert_allclose((XYZ + exact @ R_WL.T)[:, 0], 3, atol=1e-3)
    assert_allclose(noisy / ranges[:, None], exact / true[:, None], atol=1e-5)
    assert np.std(ranges - true) == pytest.approx(0.03, rel=0.03)
    assert np.mean(ranges - true) == pytest.approx(0, abs=0.001)


def test_intensity_follows_colour_and_incidence(tmp_path):
    cloud = first(tmp_path, lidar(3), wall(2, 'rgba="1 1 1 1"'), wall(-2, 'rgba="0 0 0 1"'), **UPRIGHT)
    cosines = cloud.xyz[:, 0] / np.linalg.norm(cloud.xyz, axis=1)
    assert_allclose(cloud.intensity, 255 * np.where(cosines > 0, cosines, -0.05 * cosines), atol=0.1)


@pytest.mark.parametrize("config", ["vlp16", "Velodyne/VLP16"])
def test_names_match_in_any_case_and_under_a_vendor(tmp_path, config, caplog):
    assert len(first(tmp_path, lidar(2, config=config)).ranges) == 1808
    assert "unknown" not in caplog.text


@pytest.mark.parametrize(("dimensions", "fallback"), [(2, "Example_Rotary_2D"), (3, "Example_Rotary")])
def test_an_unknown_model_warns_with_every_name_and_falls_back(tmp_path, dimensions, fallback, caplog):
    reading = first(tmp_path, lidar(dimensions, config="Hokuyo_UST_30LX"), ROOM)
    assert len(reading.ranges if dimensions == 2 else reading.xyz) == MODELS[fallback][0] * MODELS[fallback][2]
    assert f".urdf:7: the lidar config 'Hokuyo_UST_30LX' is unknown, so {fallback} is used" in caplog.text
    assert all(name in caplog.text for name in MODELS)


def test_a_users_profile_beside_the_urdf_may_have_uneven_rows(tmp_path):
    profile = "rate_hz: 20\nrange_m: [0.2, 30]\ncolumns: 91\nhorizontal_deg: [0, 90]\nelevations_deg: [5, -20, 0]\n"
    (tmp_path / "mine.yaml").write_text(profile)
    cloud = first(tmp_path, sensor("lidar", "head", config="mine.yaml"), ROOM)
    assert cloud.stamp == 0.05
    assert_allclose(degrees(cloud), [np.tile([-20, 0, 5], 91), np.arange(91).repeat(3)], atol=1e-4)


@pytest.mark.parametrize(
    ("last_line", "message"),
    [
        ("rows: 0", r"mine\.yaml:3: rows is 0"),
        ("vertical_deg: [10, -10]", r"mine\.yaml:3: vertical_deg is 10 to -10"),
        ("colums: 3", r"mine\.yaml:3: .*Did you mean 'columns'"),
        ("rows: 65000", r"mine\.yaml:2: .*6,500,000 rays"),
        ("elevations_deg: [0, 5]\npattern: non_repeating", r"mine\.yaml:3: .*vertical_deg"),
        (None, r"\.urdf:7: the lidar profile is missing"),
    ],
)
def test_a_bad_profile_is_refused_with_its_line(tmp_path, last_line, message):
    if last_line:
        (tmp_path / "mine.yaml").write_text(f"range_m: [0.2, 30]\ncolumns: 100\n{last_line}\n")
    with pytest.raises(SimBridgeError, match=message):
        stand(tmp_path, lidar(3, config="mine.yaml"))


@pytest.mark.parametrize(("timestep", "rate"), [(0.002, 0.5), (0.05, 15), (0.1, 30)])
def test_sweeps_that_are_very_long_or_hardly_a_step_stay_exact(tmp_path, timestep, rate):
    tag = lidar(3, config="VLP16", update_rate=rate)
    sim, robot = carriage(tmp_path, "prismatic", tag, axis=(1, 0, 0), scenery=[wall(8)], timestep=timestep)
    robot.joint("drive").command(velocity=1)
    run(sim, 4.3)
    cloud = robot.sensor("head").read()
    sensor_x = robot.link("head").position[0] + cloud.stamp + cloud.time - sim.time
    assert_allclose(sensor_x + cloud.xyz @ R_WL[0], 8, atol=1e-3)
