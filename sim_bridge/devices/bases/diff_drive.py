"""A differential or skid-steered drive, as Gazebo Harmonic and Gazebo Classic each have one."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from sim_bridge.devices.bases.base import NONHOLONOMIC
from sim_bridge.devices.bases.settings import ClassicSettings, HarmonicSettings, Names, read_values
from sim_bridge.devices.bases.speed_limits import LimitsByMotion
from sim_bridge.devices.bases.wheels import WheeledBase, gearing
from sim_bridge.plugin import (
    DeviceTag,
    GazeboPlugin,
    Mount,
    NonNegative,
    Positive,
    TopicName,
    as_list,
)

_PerPair = Annotated[tuple[Positive, ...], BeforeValidator(as_list)]


class DiffDriveSettings(HarmonicSettings, LimitsByMotion):
    """Listens for a `std_msgs/Bool` on `enable_topic` too. After false it stops, and ignores commands until true."""

    left_joint: Names
    """One tag for each wheel. The odometry reads the first on each side."""
    right_joint: Names
    """As `left_joint`."""
    enable_topic: TopicName = "/model/{model}/enable"
    """Gazebo has no such tag, and always uses the default."""


class ClassicDiffDriveSettings(ClassicSettings, LimitsByMotion):
    """The tags of its ROS 1 version, such as `wheelSeparation`, are read too, and so are Harmonic's limits."""

    left_joint: Names
    """One tag for each pair of wheels. The encoders are the first pair's."""
    right_joint: Names
    """As `left_joint`."""
    num_wheel_pairs: Annotated[int, Field(ge=0)] = 1
    """No effect: every joint that is named is driven."""
    wheel_separation: _PerPair = (0.34,)
    """In metres. One tag for each pair; a pair that has none takes the default."""
    wheel_diameter: _PerPair = (0.15,)
    """As `wheel_separation`."""
    max_wheel_torque: NonNegative = 5.0
    """Of each wheel, in N·m."""
    max_wheel_acceleration: NonNegative = 0.0
    """Of each wheel's rim, in m/s². With 0 there is no limit."""
    odometry_source: Literal["0", "1", "encoder", "world"] = "1"
    """0 counts the wheels' turns. 1 gives the model's true pose in the world."""
    publish_wheel_tf: bool = False
    """Whether it publishes the wheels' poses on `/tf`."""
    command_topic: TopicName | None = None
    """A further name for `topic`."""
    odometry_topic: TopicName | None = None
    """A further name for `odom_topic`."""


def _for_pairs(settings: ClassicDiffDriveSettings, name: str) -> list[float]:
    """For each left wheel, and then each right one."""
    given, (default,) = getattr(settings, name), type(settings).model_fields[name].default
    sides = settings.left_joint, settings.right_joint
    return [given[pair] if pair < len(given) else default for side in sides for pair in range(len(side))]


class _Differential(WheeledBase):
    gazebo_plugins = ("diffdrive",)

    @classmethod
    def from_gazebo_plugin(cls, plugin: GazeboPlugin) -> Iterable[DeviceTag]:
        is_ros_1 = plugin.element.first("leftJoint") is not None
        if plugin.is_classic or is_ros_1 or plugin.element.first("wheel_diameter"):
            kind: type[_Differential] = ClassicDiffDrive
            values = read_values(plugin, kind.Settings, "wheel_separation", "wheel_diameter")
            values = dict.fromkeys(("publish_odom", "publish_odom_tf") if is_ros_1 else (), True) | values
        else:
            kind = DiffDrive
            values = read_values(plugin, kind.Settings)
        sides = {f"{side}_joint": plugin.moving_joints(f"{side}_joint", f"{side}Joint") for side in ("left", "right")}
        return [plugin.tag(kind.kind, link=plugin.model_link, **values | sides)] if all(sides.values()) else []

    @classmethod
    def commanded_joints(cls, settings: Any) -> Mapping[str, Sequence[str]]:
        return dict.fromkeys((*settings.left_joint, *settings.right_joint), ("velocity",))

    def __init__(self, mount: Mount, separations: list[float], radii: list[float], *, knows_truth: bool) -> None:
        left, right = mount.settings.left_joint, mount.settings.right_joint
        sides = [-1] * len(left) + [1] * len(right)
        speeds = [(1, 0, side * separation / 2) for side, separation in zip(sides, separations, strict=True)]
        tables = gearing(speeds, radii, [0, len(left)])
        super().__init__(mount, (*left, *right), tables, inputs=NONHOLONOMIC, knows_truth=knows_truth)


class DiffDrive(_Differential):
    """`gz::sim::systems::DiffDrive`."""

    kind = "diff_drive"
    Settings = DiffDriveSettings

    def __init__(self, mount: Mount) -> None:
        settings = mount.settings
        count = len(settings.left_joint) + len(settings.right_joint)
        super().__init__(mount, [settings.wheel_separation] * count, [settings.wheel_radius] * count, knows_truth=False)
        self.note_defaults("wheel_separation", "wheel_radius")
        self.listen(settings.topic, "geometry_msgs/Twist", self.follow)
        self.listen(settings.enable_topic, "std_msgs/Bool", self._enable)
        self.serve_harmonic(settings)

    def _enable(self, message: Any) -> None:
        if self.record["is_disabled"] or not message.data:
            self.record["linear"] = self.record["angular"] = 0.0
        self.record["is_disabled"] = not message.data


class ClassicDiffDrive(_Differential):
    """`libgazebo_ros_diff_drive.so`."""

    kind = "classic_diff_drive"
    Settings = ClassicDiffDriveSettings

    def __init__(self, mount: Mount) -> None:
        settings = mount.settings
        radii = [diameter / 2 for diameter in _for_pairs(settings, "wheel_diameter")]
        knows_truth = settings.odometry_source in ("1", "world")
        super().__init__(mount, _for_pairs(settings, "wheel_separation"), radii, knows_truth=knows_truth)
        self.note_defaults("wheel_separation", "wheel_diameter")
        self.record["rim_acceleration"] = settings.max_wheel_acceleration or math.inf
        self.record["torque"] = settings.max_wheel_torque
        self.record["averaged"] = 1
        self.take_limits(settings)
        self.listen(settings.topic, "geometry_msgs/Twist", self.follow, also=settings.command_topic)
        self._publish_odometry()
        if settings.publish_wheel_tf:
            wheels = [self.robot.description.joints[name] for name in self.joints]
            self.publish_links([(each.parent, each.child) for each in wheels], settings.update_rate)

    def _publish_odometry(self) -> None:
        settings = self.settings
        names = [settings.odom_topic, settings.odometry_topic] if settings.publish_odom else []
        is_completed = self.robot.settings.complete_odometry and not settings.publish_odom_tf
        if is_completed:
            names.append("odom" if names else settings.odom_topic)
            self.note("info", "odom and its TF are published. If a filter does that, set complete_odometry false.")
        self.serve_classic(settings, settings.update_rate, topic=None, has_tf=is_completed or settings.publish_odom_tf)
        for name in {self.topic_name(each): each for each in names if each}.values():
            self.serve_classic(settings, settings.update_rate, topic=name, has_tf=False)
