"""Clouds as Ouster's and Livox's ROS 2 drivers lay them out. The offsets are those of the drivers' point structs."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support.gazebo import fields_on, topics_of
from support.rigs import run, stand, wall
from support.urdf import sensor

from sim_bridge import SimBridgeError

U8, U16, U32, F32, F64 = 2, 4, 6, 7, 8
XYZ = [("x", 0, F32), ("y", 4, F32), ("z", 8, F32)]


def cloud_of(folder, **tags):
    sim, robot = stand(folder, sensor("lidar", "head", **tags), scenery=[wall(3)], xyz=(0, 0, 0), rpy=(0, 0, 0))
    run(sim, 0.35)
    (topic,) = topics_of(robot)
    message = fields_on(robot, topic)
    return (
        message,
        [(each["name"], each["offset"], each["datatype"]) for each in message["fields"]],
        robot.sensor("head").read(),
    )


def test_ousters_cloud_has_a_point_for_every_ray(tmp_path):
    message, fields, reading = cloud_of(tmp_path, config="OS1", point_fields="ouster")
    extra = [("t", 20, U32), ("reflectivity", 24, U16), ("ring", 26, U16), ("ambient", 28, U16), ("range", 32, U32)]
    assert fields == [*XYZ, ("intensity", 16, F32), *extra]
    assert [message[key] for key in ("height", "width", "point_step", "is_dense")] == [128, 1024, 48, False]
    points = message["data"]
    hits = points[points["range"] > 0]
    assert_array_equal(np.isnan(points["x"]), points["range"] == 0)
    assert len(hits) == len(reading.xyz) > 10_000
    assert_allclose(hits["x"], 3, atol=1e-3)
    distances = np.linalg.norm([hits[axis] for axis in "xyz"], axis=0)
    assert_allclose(hits["range"], 1000 * distances, atol=0.52)
    assert_allclose(np.degrees(np.arcsin(hits["z"] / distances)), 22.5 - 45 / 127 * hits["ring"], atol=1e-3)
    assert_allclose(hits["t"], (np.arctan2(hits["y"], hits["x"]) / (2 * np.pi) + 0.5) * 1e8, atol=20)


@pytest.mark.parametrize("sweeps", [True, False])
def test_livoxs_cloud_is_packed_and_has_absolute_times(tmp_path, sweeps):
    message, fields, reading = cloud_of(tmp_path, config="Livox_Mid360", point_fields="livox", motion_distortion=sweeps)
    assert fields == [*XYZ, ("intensity", 12, F32), ("tag", 16, U8), ("line", 17, U8), ("timestamp", 18, F64)]
    assert [message[key] for key in ("height", "point_step", "is_dense")] == [1, 26, True]
    (points,) = message["data"]
    assert_allclose(points["x"], 3, atol=1e-3)
    assert {*points["line"]} == {0, 1, 2, 3}
    assert_allclose(points["timestamp"], 2e8 + 1e9 * reading.time if sweeps else 3e8, atol=40)


def test_a_profile_may_choose_the_fields(tmp_path):
    (tmp_path / "own.yaml").write_text("range_m: [0.1, 9]\ncolumns: 8\nrows: 2\npoint_fields: ouster\n")
    assert cloud_of(tmp_path, config="own.yaml")[0]["point_step"] == 48
    assert cloud_of(tmp_path, config="own.yaml", point_fields="standard")[0]["point_step"] == 24


def test_a_planar_lidar_has_none(tmp_path):
    with pytest.raises(SimBridgeError, match=r".urdf:\d+.*needs a 3D lidar"):
        cloud_of(tmp_path, config="RPLIDAR_S2E", point_fields="livox")
