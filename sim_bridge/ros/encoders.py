"""Sensor readings as messages. `ENCODERS` has one entry for each type of message."""

import array
from collections.abc import Callable
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, Wrench, WrenchStamped
from rclpy.serialization import serialize_message
from sensor_msgs.msg import CameraInfo, Image, Imu, LaserScan, MagneticField, PointCloud2, PointField
from std_msgs.msg import Bool, ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from sim_bridge.common.frames import Array
from sim_bridge.devices.imu.imu import debug_arrows
from sim_bridge.plugin.sensor import Sample, Sensor
from sim_bridge.ros.convert import header, quaternion, vector
from sim_bridge.ros.stencil import Stencil, with_data
from sim_bridge.sensors import DepthCamera

_FIELD_TYPES = {np.dtype("f4"): PointField.FLOAT32, np.dtype("u2"): PointField.UINT16}
_XYZ = np.dtype([(axis, "f4") for axis in "xyz"])


class Measurement:
    """A sample, which becomes a reading only if a topic needs one."""

    def __init__(self, sensor: Sensor, sample: Sample) -> None:
        self.sensor, self.sample = sensor, sample
        self._reading: Any = None

    def reading(self) -> Any:
        self._reading = self._reading or self.sensor.measure(self.sample, ideal=False)
        return self._reading


Encoder = Callable[[Measurement], Any]
"""Gives a message, or a serialized one."""


def _contact(sensor: Any, role: str, frame: str) -> Encoder:
    answers = [serialize_message(Bool(data=value)) for value in (False, True)]
    return lambda measurement: answers[measurement.reading().touching]


def _wrench(sensor: Any, role: str, frame: str) -> Encoder:
    def build(time_ns: int, values: Array) -> WrenchStamped:
        return WrenchStamped(
            header=header(time_ns, frame), wrench=Wrench(force=vector(values), torque=vector(values[3:]))
        )

    def encode(measurement: Measurement) -> bytes:
        reading = measurement.reading()
        return stencil.fill(measurement.sample.time_ns, np.concatenate([reading.force, reading.torque]))

    stencil = Stencil(6, build)
    return encode


def _imu(sensor: Any, role: str, frame: str) -> Encoder:
    """As REP 145 has it, a covariance of zeros means that none is known."""
    ideal = role == "ground_truth"
    acceleration, rotation, _ = (np.diag(each).ravel() * (not ideal) for each in sensor.variances)

    def build(time_ns: int, values: Array) -> Imu:
        return Imu(
            header=header(time_ns, frame),
            linear_acceleration=vector(values),
            angular_velocity=vector(values[3:]),
            orientation=quaternion(values[6:]),
            linear_acceleration_covariance=acceleration,
            angular_velocity_covariance=rotation,
        )

    stencil, places = Stencil(10, build), sensor.places(ideal=ideal)
    order = np.concatenate([places.lin_acc, places.ang_vel, places.orientation])
    return lambda measurement: stencil.fill(measurement.sample.time_ns, measurement.sample.values.take(order))


def _magnetic_field(sensor: Any, role: str, frame: str) -> Encoder:
    def build(time_ns: int, values: Array) -> MagneticField:
        covariance = np.diag(sensor.variances[2]).ravel()
        return MagneticField(
            header=header(time_ns, frame), magnetic_field=vector(values), magnetic_field_covariance=covariance
        )

    stencil = Stencil(3, build)
    return lambda measurement: stencil.fill(measurement.sample.time_ns, measurement.reading().mag)


def _arrows(sensor: Any, role: str, frame: str) -> Encoder:
    def build(_: int, tips: Array) -> MarkerArray:
        markers = [
            Marker(
                header=header(0, frame),
                id=index,
                type=Marker.ARROW,
                frame_locked=True,
                points=[Point(), vector(tips[3 * index :], Point)],
                scale=vector((0.01, 0.025, 0)),
                color=ColorRGBA(r=red, g=green, b=blue, a=1.0),
            )
            for index, (red, green, blue) in enumerate(np.eye(3).tolist())
        ]
        return MarkerArray(markers=markers)

    stencil = Stencil(9, build)
    return lambda measurement: stencil.fill(0, debug_arrows(measurement.reading()).ravel())


def _scan(sensor: Any, role: str, frame: str) -> Encoder:
    def encode(measurement: Measurement) -> LaserScan:
        reading = measurement.reading()
        return LaserScan(
            header=header(round(reading.stamp * 1e9), frame),
            angle_min=reading.angle_min,
            angle_max=reading.angle_min + reading.angle_increment * (len(reading.ranges) - 1),
            angle_increment=reading.angle_increment,
            time_increment=reading.time_increment,
            scan_time=1 / sensor.rate_hz,
            range_min=float(sensor.profile.range_m[0]),
            range_max=float(sensor.profile.range_m[1]),
            ranges=array.array("f", reading.ranges.tobytes()),
            intensities=array.array("f", reading.intensities.tobytes()),
        )

    return encode


def _cloud(sensor: Any, role: str, frame: str) -> Encoder:
    is_organised = isinstance(sensor, DepthCamera)

    def encode(measurement: Measurement) -> bytes:
        reading = measurement.reading()
        points = sensor.points(reading).view(_XYZ)[..., 0] if is_organised else reading.points[np.newaxis]
        fields = [
            PointField(name=name, offset=offset, datatype=_FIELD_TYPES[kind], count=1)
            for name, (kind, offset) in points.dtype.fields.items()
        ]
        message = PointCloud2(
            header=header(round(reading.stamp * 1e9), frame),
            height=points.shape[0],
            width=points.shape[1],
            fields=fields,
            point_step=points.itemsize,
            row_step=points.itemsize * points.shape[1],
            is_dense=not is_organised,
        )
        return with_data(message, points)

    return encode


def _image(sensor: Any, role: str, frame: str) -> Encoder:
    def encode(measurement: Measurement) -> bytes:
        pixels = measurement.reading().pixels
        message = Image(
            header=header(measurement.sample.time_ns, frame),
            height=pixels.shape[0],
            width=pixels.shape[1],
            encoding="rgb8" if pixels.ndim == 3 else "32FC1",
            step=pixels[0].nbytes,
        )
        return with_data(message, pixels)

    return encode


def _camera_info(sensor: Any, role: str, frame: str) -> Encoder:
    K = np.asarray(sensor.intrinsics)

    def encode(measurement: Measurement) -> CameraInfo:
        return CameraInfo(
            header=header(measurement.sample.time_ns, frame),
            height=sensor.lens.height,
            width=sensor.lens.width,
            distortion_model="plumb_bob",
            d=array.array("d", sensor.settings.distortion),
            k=K.ravel(),
            r=np.eye(3).ravel(),
            p=np.column_stack([K, np.zeros(3)]).ravel(),
        )

    return encode


ENCODERS: dict[str, Callable[[Any, str, str], Encoder]] = {
    "std_msgs/Bool": _contact,
    "geometry_msgs/WrenchStamped": _wrench,
    "sensor_msgs/Imu": _imu,
    "sensor_msgs/MagneticField": _magnetic_field,
    "visualization_msgs/MarkerArray": _arrows,
    "sensor_msgs/LaserScan": _scan,
    "sensor_msgs/PointCloud2": _cloud,
    "sensor_msgs/Image": _image,
    "sensor_msgs/CameraInfo": _camera_info,
}
"""Each takes a sensor, the role of one of its topics, and its frame. Heavy sensors' encoders run on several threads."""
