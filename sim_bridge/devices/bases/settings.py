"""The tags that the bases of each generation of Gazebo share, and how a plugin's become settings."""

from typing import Any

from sim_bridge.devices.bases.speed_limits import CommonLimits
from sim_bridge.plugin import GazeboPlugin, NonNegative, Number, Positive, Settings, TopicName

Names = tuple[str, ...]
_UNKNOWN_VARIANCE = 1e12


class HarmonicSettings(CommonLimits, title="Every Harmonic base on wheels"):
    """Tags that DiffDrive, AckermannSteering and MecanumDrive take. A limit that is left out is none."""

    topic: TopicName = "/model/{model}/cmd_vel"
    """For `geometry_msgs/Twist`. The last one holds."""
    odom_topic: TopicName = "/model/{model}/odometry"
    """For `nav_msgs/Odometry`."""
    tf_topic: TopicName = "/model/{model}/tf"
    """For the same pose as a `tf2_msgs/TFMessage`."""
    frame_id: str = "{model}/odom"
    """The odometry's frame."""
    child_frame_id: str | None = None
    """The base's frame. By default the model's name, a slash and its canonical link."""
    odom_publish_frequency: Number = 50.0
    """In hertz. With 0, every step."""
    wheel_separation: Positive = 1.0
    """Between the left and the right wheels, in metres."""
    wheel_radius: Positive = 0.2
    """In metres."""


class ClassicSettings(Settings, title="Every Classic base"):
    """Tags that Gazebo Classic's bases take. `<ros>` gives their topics a namespace, and remaps them."""

    topic: TopicName = "cmd_vel"
    """For `geometry_msgs/Twist`. The last one holds. Classic changes it only by a remapping."""
    odom_topic: TopicName = "odom"
    """For `nav_msgs/Odometry`, likewise."""
    odometry_frame: str = "odom"
    """The odometry's frame."""
    robot_base_frame: str = "base_footprint"
    """The base's frame."""
    update_rate: Number = 100.0
    """Of the odometry, in hertz. With 0, every step."""
    publish_odom: bool = False
    """Whether it publishes the odometry."""
    publish_odom_tf: bool = False
    """Whether it publishes that pose on `/tf`."""
    covariance_x: NonNegative = 1e-5
    """The variance that the odometry states, for its pose and its twist."""
    covariance_y: NonNegative = 1e-5
    """As `covariance_x`."""
    covariance_yaw: NonNegative = 1e-3
    """As `covariance_x`."""

    @property
    def variances(self) -> list[float]:
        return [self.covariance_x, self.covariance_y, *[_UNKNOWN_VARIANCE] * 3, self.covariance_yaw]


_ROS_1_NAMES = {
    "commandTopic": "topic",
    "odometryTopic": "odom_topic",
    "odometryFrame": "odometry_frame",
    "robotBaseFrame": "robot_base_frame",
    "updateRate": "update_rate",
    "odometryRate": "publish_rate",
    "publishTf": "publish_odom",
    "publishOdomTF": "publish_odom_tf",
    "publishWheelTF": "publish_wheel_tf",
    "odometrySource": "odometry_source",
    "leftJoint": "left_joint",
    "rightJoint": "right_joint",
    "wheelSeparation": "wheel_separation",
    "wheelDiameter": "wheel_diameter",
    "wheelTorque": "max_wheel_torque",
    "wheelAcceleration": "max_wheel_acceleration",
}
_NO_BEARING = ("robotNamespace", "rosDebugLevel", "alwaysOn")


def read_values(plugin: GazeboPlugin, model: type[Settings], *repeated: str) -> dict[str, Any]:
    """The plugin's tags, with its topics as its namespace and its remappings make them."""
    values = plugin.values(repeated=repeated, renamed=_ROS_1_NAMES if issubclass(model, ClassicSettings) else None)
    for name, field in model.model_fields.items():
        if name.endswith("topic") and (topic := values.get(name, field.default)):
            values[name] = plugin.remap(plugin.own(topic))
    if "frame_id" in model.model_fields:
        values.setdefault("frame_id", plugin.own(model.model_fields["frame_id"].default))
    return {name: value for name, value in values.items() if name not in _NO_BEARING}
