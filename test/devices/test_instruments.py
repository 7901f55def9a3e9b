import numpy as np
import pytest
from numpy.testing import assert_allclose
from pyproj import Transformer
from support import gazebo, sdf
from support.fluids import G, track, world_plugin
from support.gazebo import fields_on, topics_of
from support.rigs import RPY, XYZ, carriage, rotation, run, stand, wall
from support.urdf import FLOOR, link, mount, sensor, tags, write_robot, write_world

from sim_bridge import SimBridgeError, Simulation


def read(sim, robot, *, ideal=False):
    run(sim, 0.2)
    return robot.sensor("head").read_ground_truth() if ideal else robot.sensor("head").read()


def floating(folder, *parts, xyz=(0, 0, 0), scenery=(), **options):
    """A free body whose link `head` is on a skewed mount."""
    sim = Simulation(write_world(folder, *scenery), gravity=(0, 0, 0), **options)
    path = write_robot(folder, link("body", mass=1), mount("head", "body", XYZ, RPY), *parts)
    return sim, sim.spawn(path, xyz=xyz)


def topocentric(latitude, longitude, height):
    """PROJ's, from east, north and up there to longitude, latitude and height."""
    origin = f"+lat_0={latitude} +lon_0={longitude} +h_0={height} +ellps=WGS84"
    return Transformer.from_pipeline(
        f"+proj=pipeline +step +inv +proj=topocentric {origin} +step +inv +proj=cart +ellps=WGS84"
    )


@pytest.mark.parametrize(("latitude", "longitude"), [(60.0, 24.9), (-43.5, 179.95), (-89.95, -70.0)])
@pytest.mark.parametrize("heading", [0, 35])
def test_gps_agrees_with_proj_ten_kilometres_out(tmp_path, latitude, longitude, heading):
    origin = {"latitude_deg": latitude, "longitude_deg": longitude, "elevation": 120, "heading_deg": heading}
    sim, robot = floating(tmp_path, sensor("gps", "head"), xyz=(8000, 6000, 50), spherical_coordinates=origin)
    robot.set_twist((30, -20, 5), (0.5, 1, -2))
    fix, head, R_EW = read(sim, robot), robot.link("head"), rotation((0, 0, np.radians(heading)))
    here = topocentric(latitude, longitude, 120)
    assert_allclose(
        here.transform(fix.longitude, fix.latitude, fix.altitude, direction="INVERSE"), R_EW @ head.position, atol=1e-5
    )
    a_second_on = here.transform(*R_EW @ (head.position + head.linear_velocity))
    moved = topocentric(fix.latitude, fix.longitude, fix.altitude).transform(*a_second_on, direction="INVERSE")
    assert_allclose(fix.velocity, moved, atol=1e-4)
    assert abs(fix.longitude) <= 180


def test_gps_noise_is_in_metres_by_axis_and_follows_the_seed(tmp_path):
    def errors(seed):
        declared = sensor("gps", "head", update_rate=500, position_noise=(1, 2, 4), position_bias=(0, 0, 3))
        sim, robot = stand(tmp_path, declared, seed=seed, spherical_coordinates={"latitude_deg": 60})
        _, fixes = track(sim, 4, robot.sensor("head").read)
        covariance = fields_on(robot, "/robot/Geometry/world/head/fix")["position_covariance"]
        assert_allclose(covariance, np.diag([1, 4, 16]))
        assert fields_on(robot, "/robot/Geometry/world/head/fix/ground_truth")["altitude"] == pytest.approx(XYZ[2])
        columns = np.array([(each.longitude, each.latitude, each.altitude) for each in fixes]).T
        return np.transpose(topocentric(60, 0, 0).transform(*columns, direction="INVERSE")) - XYZ

    first = errors(1)
    assert_allclose(first.std(axis=0), (1, 2, 4), rtol=0.06)
    assert_allclose(first.mean(axis=0), (0, 0, 3), atol=0.3)
    assert (first == errors(1)).all()
    assert (first != errors(2)).all()


STANDARD_PA = {
    0: 101325,
    1000: 89876,
    5000: 54048,
    11000: 22700,
    20000: 5529.3,
    30000: 1197.0,
    50000: 79.779,
    -500: 107478,
}
"""From the tables of the U.S. Standard Atmosphere, by geometric altitude."""


@pytest.mark.parametrize("altitude", STANDARD_PA)
def test_pressure_in_the_air_is_the_standard_atmospheres(tmp_path, altitude):
    options = {"xyz": (3, 4, altitude - 200), "spherical_coordinates": {"elevation": 200}}
    reading = read(*stand(tmp_path, sensor("pressure", "head"), **options))
    assert (reading.pressure, reading.depth) == (pytest.approx(STANDARD_PA[altitude], rel=5e-5), 0)


def test_pressure_under_water_is_hydrostatic_below_the_surfaces(tmp_path):
    options = {"xyz": (0, 0, 970), "water": {"level": 1000, "density": 1025}}
    sim, robot = stand(tmp_path, sensor("pressure", "head", bias=500, resolution=10), **options)
    truth = read(sim, robot, ideal=True)
    assert (truth.pressure, truth.depth) == (pytest.approx(89876 + 1025 * G * 30, abs=1), pytest.approx(30))
    assert robot.sensor("head").read().pressure == round(truth.pressure + 500, -1)
    assert fields_on(robot, "/robot/Geometry/world/head/pressure/depth")["data"] == pytest.approx(30.05, abs=1e-3)


def in_sdf(folder, declared, *parts, xyz=(0, 0, 0)):
    body = sdf.link("head", sdf.pose([*xyz, *RPY]), declared)
    sim = Simulation(sdf.write_world(folder, *parts, sdf.model("bot", sdf.STATIC, body)))
    return sim, sim.robot("bot")


def test_it_adds_up_the_layers_of_a_buoyancy_plugin(tmp_path):
    changes = (tags(density_change={"above_depth": z, "density": rho}) for z, rho in ((-4, 1000), (0, 1.2)))
    layers = world_plugin("buoyancy", sdf.element("graded_buoyancy", tags(default_density=1200), *changes))
    reading = read(*in_sdf(tmp_path, gazebo.sensor("air_pressure"), layers, xyz=(0, 0, -10)))
    assert reading.pressure == pytest.approx(101325 + 9.8 * (4 * 1000 + 6 * 1200))


def test_a_pitot_tube_on_a_turntable_feels_its_motion_through_the_wind(tmp_path):
    options = {"wind": (4, -9, 1), "spherical_coordinates": {"elevation": 5000 - XYZ[2]}}
    sim, robot = carriage(tmp_path, "continuous", sensor("air_speed", "head"), **options)
    robot.joint("drive").command(velocity=20.0)
    reading, head = read(sim, robot), robot.link("head")
    ahead = head.rotation[:, 0] @ (head.linear_velocity - (4, -9, 1))
    assert reading.speed == pytest.approx(ahead)
    assert reading.pressure == pytest.approx(0.73643 / 2 * ahead * abs(ahead), rel=1e-4)
    assert reading.temperature == pytest.approx(255.676, abs=1e-3)


@pytest.mark.parametrize(("reference", "zero"), [("start", 7 + XYZ[2]), ("world", 0)])
def test_an_altimeter_counts_from_its_reference(tmp_path, reference, zero):
    sim, robot = floating(tmp_path, sensor("altimeter", "head", reference=reference), xyz=(1, 2, 7))
    robot.set_twist((1, 0, 3), (2, 0, 0))
    reading, head = read(sim, robot), robot.link("head")
    assert_allclose((reading.altitude, reading.vertical_velocity), (head.position[2] - zero, head.linear_velocity[2]))
    sim.save(tmp_path / "aloft")
    sim.reset()
    sim.restore(tmp_path / "aloft")
    assert read(sim, robot).reference == pytest.approx(zero)


def test_a_magnetometer_reads_the_worlds_field_in_its_own_frame(tmp_path):
    noise = tags(magnetometer={"y": {"noise": {"type": "gaussian", "mean": 1e-6}}})
    sim, robot = in_sdf(tmp_path, gazebo.sensor("magnetometer", noise), tags(magnetic_field=(1e-5, 2e-5, -4e-5)))
    assert_allclose(read(sim, robot).mag, (1e-5, 2e-5, -4e-5) @ rotation(RPY) + (0, 1e-6, 0))


def test_an_imu_that_refers_to_east_and_north_knows_the_worlds_heading(tmp_path):
    frame = tags(imu={"orientation_reference_frame": {"localization": "ENU"}})
    sim, robot = in_sdf(tmp_path, gazebo.sensor("imu", frame), tags(spherical_coordinates={"heading_deg": 30}))
    expected = sdf.Rotation.from_euler("z", 30, degrees=True) * sdf.Rotation.from_euler("xyz", RPY)
    assert sdf.Rotation.from_quat(read(sim, robot).orientation).approx_equal(expected)


@pytest.mark.parametrize("opening", [0.0, 0.6, 2.6])
def test_a_range_is_to_the_nearest_point_in_its_cone(tmp_path, opening):
    declared = sensor("range", "head", field_of_view=opening, max_range=9)
    off_axis = max(np.arccos(rotation(RPY)[0, 0]) - opening / 2, 0)
    reading = read(*stand(tmp_path, declared, scenery=[wall(2.0)]))
    assert reading.range == pytest.approx((2.0 - XYZ[0]) / np.cos(off_axis), rel=3e-3)


@pytest.mark.parametrize(("limits", "expected"), [({"max_range": 1}, np.inf), ({"min_range": 3.5}, -np.inf)])
def test_out_of_its_limits_it_is_infinite_whatever_its_noise(tmp_path, limits, expected):
    assert read(*stand(tmp_path, sensor("range", "head", noise=1, **limits), scenery=[wall(2.0)])).range == expected


def test_classics_ray_sensor_and_sonar_give_ranges(tmp_path):
    rays = tags(ray={"scan": {"horizontal": {"samples": 5, "min_angle": -0.2, "max_angle": 0.2}}, "range": {"max": 9}})
    output = gazebo.system("libgazebo_ros_ray_sensor.so", output_type="sensor_msgs/Range", radiation_type="ultrasound")
    sim, robot = in_sdf(tmp_path, gazebo.sensor("ray", rays + output), sdf.GROUND, xyz=(0, 0, 1))
    run(sim, 0.1)
    assert fields_on(robot, "/driver/out")["range"] == np.inf
    robot.set_pose((0, 0, 0), (0, 1.5, 0))
    run(sim, 0.1)
    head, angles = robot.link("head"), np.linspace(-0.2, 0.2, 5)
    robot.set_pose((0, 0, 1 - head.position[2]), (0, 1.5, 0))
    run(sim, 0.1)
    steepest = -(head.rotation[2, :2] @ [np.cos(angles), np.sin(angles)]).min()
    fields = fields_on(robot, "/driver/out")
    assert (fields["range"], fields["field_of_view"], fields["radiation_type"]) == (pytest.approx(1 / steepest), 0.4, 0)

    sonar = gazebo.sensor("sonar", tags(sonar={"max": 5, "radius": 1e-9}))
    reading = read(*in_sdf(tmp_path, sonar, sdf.GROUND, xyz=(0, 0, 1)))
    assert reading.range == pytest.approx(1 / rotation(RPY)[2, 2])


def test_a_velocity_log_reads_its_own_velocity_over_the_bottom_and_its_altitude(tmp_path):
    sim, robot = floating(tmp_path, sensor("dvl", "head"), xyz=(0, 0, 6), scenery=[FLOOR])
    robot.set_twist((1.0, -0.5, 0.2), (0.3, -0.1, 0.6))
    reading, head = read(sim, robot), robot.link("head")
    assert reading.has_bottom_lock
    assert_allclose(reading.velocity, head.linear_velocity @ head.rotation, atol=1e-9)
    turns = np.radians([45, 135, 225, 315])
    beams = np.column_stack([np.cos(turns) / 2, np.sin(turns) / 2, np.full(4, -np.sqrt(0.75))])
    assert_allclose(reading.ranges, -head.position[2] / (beams @ head.rotation[2]), rtol=1e-5)
    assert reading.altitude == pytest.approx(reading.ranges.mean() * np.sqrt(0.75))


def test_out_of_reach_it_has_no_velocity_or_tracks_the_water(tmp_path):
    found = {}
    for tracks in ("bottom", "best"):
        declared = sensor("dvl", "head", max_range=3, tracks=tracks)
        sim, robot = floating(tmp_path, declared, xyz=(0, 0, 6), scenery=[FLOOR], water={"current": (0.5, 0, 0)})
        found[tracks] = read(sim, robot), fields_on(robot, "/robot/Geometry/body/head/dvl/twist")["twist"]
    lost, message = found["bottom"]
    assert np.isnan(lost.velocity).all()
    assert (lost.altitude, message["twist"]["linear"][0], message["covariance"][0, 0]) == (np.inf, 0, 1e6)
    assert_allclose(found["best"][0].velocity, (-0.5, 0, 0) @ rotation(RPY))


DVL = """<sensor name="log" type="custom" gz:type="dvl"><update_rate>500</update_rate><gz:dvl>
<arrangement degrees="true">{beams}</arrangement><reference_frame>0 0 0 0 0 1</reference_frame>
<tracking><bottom_mode><noise type="gaussian"><stddev>0.02</stddev></noise></bottom_mode></tracking>
</gz:dvl></sensor>"""


def test_gazebos_log_has_the_scatter_that_its_covariance_says(tmp_path, caplog):
    beams = "".join(tags(beam={"tilt": 20, "rotation": turn, "aperture": 2}) for turn in (0, 120, 240))
    sim, robot = in_sdf(tmp_path, DVL.format(beams=beams), sdf.GROUND, xyz=(0, 0, 3))
    _, velocities = track(sim, 2, lambda: robot.sensor("head").read().velocity, 2)
    fields = fields_on(robot, "/world/default/model/bot/link/head/sensor/log/dvl/velocity")
    level, upward = 0.02 / np.sqrt(1.5) / np.sin(np.radians(20)), 0.02 / np.sqrt(3) / np.cos(np.radians(20))
    assert_allclose(np.sqrt(np.diag(fields["velocity_covar"])), (level, level, upward))
    assert_allclose(velocities.std(axis=0), (level, level, upward), rtol=0.08)
    assert fields["num_good_beams"] == 3
    assert np.arctan2(*fields["beam_unit_vec"][0, 1::-1]) == pytest.approx(-1)
    assert "not simulated" not in caplog.text


@pytest.mark.parametrize(
    ("kind", "suffix", "message"),
    [
        ("navsat", "navsat", "sensor_msgs/NavSatFix"),
        ("air_pressure", "air_pressure", "sensor_msgs/FluidPressure"),
        ("air_speed", "air_speed", "sensor_msgs/FluidPressure"),
        ("altimeter", "altimeter", "ros_gz_interfaces/Altimeter"),
        ("magnetometer", "magnetometer", "sensor_msgs/MagneticField"),
    ],
)
def test_gazebos_default_topics(tmp_path, kind, suffix, message):
    _, robot = in_sdf(tmp_path, gazebo.sensor(kind))
    assert topics_of(robot)[f"/world/default/model/bot/link/head/sensor/eye/{suffix}"].type == message


@pytest.mark.parametrize(("stddev", "plugin", "metres"), [(0.5, "", 0.5), (1e-5, "", 1.1132), (1e-5, "classic", 1e-5)])
def test_a_horizontal_noise_too_small_for_metres_is_in_harmonics_degrees(tmp_path, stddev, plugin, metres):
    noise = tags(gps={"position_sensing": {"horizontal": {"noise": {"type": "gaussian", "stddev": stddev}}}})
    classic = gazebo.system("libgazebo_ros_gps_sensor.so") if plugin else ""
    sim, robot = in_sdf(tmp_path, gazebo.sensor("gps", noise + classic, topic="fix"))
    run(sim, 0.1)
    covariance = fields_on(robot, "/driver/out" if plugin else "/fix")["position_covariance"]
    assert_allclose(np.sqrt(np.diag(covariance)), (metres, metres, 0))
    assert ("/driver/vel" in topics_of(robot)) == bool(plugin)


def test_a_program_still_finds_the_one_sensor_that_a_link_had_before_its_gps_was_simulated(tmp_path):
    sim, robot = in_sdf(tmp_path, gazebo.sensor("imu") + gazebo.sensor("navsat", name="gps", topic="fix"))
    assert read(sim, robot).lin_acc.shape == (3,)
    assert robot.sensor("head", "fix").read().latitude == pytest.approx(0)


@pytest.mark.parametrize(
    ("declared", "cause"),
    [
        (sensor("gps", "head", position_noise=-1), ":6: position_noise is '-1'"),
        (sensor("range", "head", min_range=2, max_range=1), ":7: max_range is 1"),
        (sensor("dvl", "head", rotations_deg=(0, 180)), ":6: a velocity needs three beams"),
        (sensor("pressure", "haed"), ":5: pressure is mounted on 'haed', which is not a link"),
    ],
)
def test_a_bad_value_is_an_error_at_its_line(tmp_path, declared, cause):
    with pytest.raises(SimBridgeError, match=rf"\.urdf{cause}"):
        stand(tmp_path, declared)
