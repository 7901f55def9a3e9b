"""Gazebo Classic's car: PID loops that apply torques to its steering and its rear wheels."""

import functools
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any

import numpy as np

from sim_bridge.devices.bases import pid_car
from sim_bridge.devices.bases.base import NONHOLONOMIC, Base
from sim_bridge.devices.bases.settings import ClassicSettings, read_values
from sim_bridge.plugin import (
    Array,
    DeviceTag,
    GazeboPlugin,
    Mount,
    NonNegative,
    Number,
    Pose,
    Positive,
    counted,
)

_Gains = Annotated[tuple[NonNegative, ...], counted(3)]
_Range = Annotated[tuple[Number, ...], counted(2)]
_WHEELS = ("rear_right_joint", "rear_left_joint", "front_right_joint", "front_left_joint")
_STEERING = ("left_steering_joint", "right_steering_joint")


class ClassicAckermannSettings(ClassicSettings):
    """A Twist's `angular.z` is the steering angle, and is mirrored in reverse. The odometry is the true pose.

    Classic applies each torque for one step of every update, so the gains count in that proportion. The car's
    dimensions are those of its wheels' first collision shapes.
    """

    rear_left_joint: str
    """By default each joint has its tag's name. The rear wheels get the same torque, from the right one's speed."""
    rear_right_joint: str
    """As `rear_left_joint`."""
    front_left_joint: str
    """It rolls freely."""
    front_right_joint: str
    """It rolls freely."""
    left_steering_joint: str
    """A universal joint is steered about its first axis."""
    right_steering_joint: str
    """As `left_steering_joint`."""
    steering_wheel_joint: str | None = None
    """It only shows the steering angle."""
    universal_joints: tuple[str, ...] = ()
    """No tag: those of its joints that are universal."""
    max_speed: NonNegative = 20.0
    """In m/s."""
    max_steer: Positive = 0.6
    """In radians."""
    max_steering_angle: Number = 7.85
    """Of the steering wheel, at `max_steer`."""
    left_steering_pid_gain: _Gains = (0, 0, 0)
    """P, I and D."""
    left_steering_i_range: _Range = (0, 0)
    """The least and the most integral term."""
    right_steering_pid_gain: _Gains = (0, 0, 0)
    """As on the left."""
    right_steering_i_range: _Range = (0, 0)
    """As on the left."""
    linear_velocity_pid_gain: _Gains = (0, 0, 0)
    """P, I and D, for the rear wheels' speed in rad/s."""
    linear_velocity_i_range: _Range = (0, 0)
    """The least and the most integral term."""
    publish_wheel_tf: bool = False
    """Whether it publishes its joints' links on `/tf`."""
    publish_distance: bool = False
    """Whether it publishes the metres that it has covered, as a `std_msgs/Float32`."""
    distance_topic: str = "distance"
    """For that."""
    publish_steerangle: bool = False
    """Whether it publishes the mean steering angle, as a `std_msgs/Float32`."""
    steerangle_topic: str = "steerangle"
    """For that."""


class ClassicAckermannDrive(Base):
    """`libgazebo_ros_ackermann_drive.so`."""

    kind = "classic_ackermann_drive"
    Settings = ClassicAckermannSettings
    gazebo_plugins = ("ackermanndrive",)

    @classmethod
    def from_gazebo_plugin(cls, plugin: GazeboPlugin) -> Iterable[DeviceTag]:
        values, scope = read_values(plugin, cls.Settings), plugin.element.scope
        universal = []
        for tag in (*_WHEELS, *_STEERING):
            values[tag] = scope + values.get(tag, tag)
            joint = plugin.joints.get(values[tag])
            if joint and joint.type == "universal" and tag not in _WHEELS[:2]:
                universal.append(joint.name)
            elif not plugin.moving_joints(tag, default=tag):
                return []
        tag = "steering_wheel_joint"
        if tag in values or scope + tag in plugin.joints:
            values[tag] = next(iter(plugin.moving_joints(tag, default=tag)), None)
        return [plugin.tag(cls.kind, link=plugin.model_link, **values | {"universal_joints": universal})]

    @classmethod
    def commanded_joints(cls, settings: Any) -> Mapping[str, Sequence[str]]:
        driven = (getattr(settings, tag) for tag in (*_WHEELS[:2], *_STEERING))
        wanted = {name: ("effort",) for name in driven if name not in settings.universal_joints}
        return wanted | ({settings.steering_wheel_joint: ("position",)} if settings.steering_wheel_joint else {})

    def __init__(self, mount: Mount) -> None:
        settings = mount.settings
        joints = list(self.commanded_joints(settings))
        super().__init__(mount, pid_car.KERNEL, inputs=NONHOLONOMIC, knows_truth=True, joints=joints)
        record = self.record
        others = (getattr(settings, tag) for tag in (*_STEERING, "steering_wheel_joint"))
        record["servos"] = [joints.index(name) if name in joints else -1 for name in others]
        record["max_speed"] = settings.max_speed
        record["max_steer"] = settings.max_steer
        record["steering_ratio"] = settings.max_steering_angle / settings.max_steer
        self._measure()
        duty = self.rate(settings.update_rate) * self.robot.step_ns / 1e9
        for loop in pid_car.LOOPS:
            gains = getattr(settings, f"{loop}_pid_gain")
            record[loop] = tuple(duty * each for each in (*gains, *getattr(settings, f"{loop}_i_range"), 0.0))
            if not any(gains):
                self.note("warning", f"{self} has no <{loop}_pid_gain>, so that loop applies no torque, as in Gazebo.")
        self._serve()

    def bind(self) -> None:
        super().bind()
        model, joints = self.scene.model, self.robot.description.joints
        links = [joints[getattr(self.settings, tag)].child for tag in _STEERING]
        first = model.body_jntadr[[self.robot.body_id(model, link) for link in links]]
        self.record["qpos"], self.record["dofs"] = model.jnt_qposadr[first], model.jnt_dofadr[first]

    def _measure(self) -> None:
        description = self.robot.description
        links = [description.links[description.joints[getattr(self.settings, tag)].child] for tag in _WHEELS]
        radius = getattr(links[0].collisions[0].geometry, "radius", 0) if links[0].collisions else 0
        if not radius:
            raise self.tag.place.error(
                f"{self} needs a cylinder or a sphere as the first collision of {links[0].name}."
            )

        def centre(link: Any) -> Array:
            origins = [description.above[each].origin for each in description.chains[link.name][1:]]
            shapes = [each.pose for each in link.collisions[:1]]
            return functools.reduce(Pose.__matmul__, [*origins, *shapes], Pose()).position

        rear_right, rear_left, front_right, front_left = map(centre, links)
        self.record["radius"] = radius
        self.record["separation"] = np.linalg.norm(front_left - front_right)
        self.record["wheel_base"] = np.linalg.norm(front_left + front_right - rear_left - rear_right) / 2
        if not self.record["wheel_base"]:
            raise self.tag.place.error(f"{self} has its front wheels where its rear wheels are. Check their joints.")

    def _serve(self) -> None:
        settings, joints = self.settings, self.robot.description.joints
        self.listen(settings.topic, "geometry_msgs/Twist", self.follow)
        topic = settings.odom_topic if settings.publish_odom else None
        self.serve_classic(settings, settings.update_rate, topic=topic, has_tf=settings.publish_odom_tf)
        if settings.publish_wheel_tf:
            names = dict.fromkeys([*(getattr(settings, tag) for tag in (*_WHEELS, *_STEERING)), *self.joints])
            self.publish_links([(joints[name].parent, joints[name].child) for name in names], settings.update_rate)
        for name in ("distance", "steerangle"):
            if getattr(settings, f"publish_{name}"):
                fields: Any = functools.partial(dict, data=self.record[name])
                topic = getattr(settings, f"{name}_topic")
                self.publish_state(topic, "std_msgs/Float32", fields, rate_hz=self.rate(settings.update_rate))
