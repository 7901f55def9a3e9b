"""Gazebo's JointController and JointPositionController."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any, ClassVar

from pydantic import Field, NonNegativeInt

from sim_bridge.devices.joint_plugins import laws
from sim_bridge.plugin import (
    MAX_COMMAND,
    Commanded,
    DeviceTag,
    GazeboPlugin,
    Mount,
    NonNegative,
    Number,
    Settings,
    StepKernel,
    TopicName,
)

_Target = Annotated[float, Field(ge=-MAX_COMMAND, le=MAX_COMMAND)]


class ControllerSettings(Settings, title="Both joint controllers"):
    """Tags that JointController and JointPositionController take. Bounds that are crossed are none."""

    joint_name: tuple[str, ...]
    """One tag for each joint. The first is measured, and all get the same command."""
    topic: TopicName | None = None
    """For the target, a `std_msgs/Float64`. The last one holds."""
    sub_topic: str | None = None
    """In place of `topic`: a name under `/model/{model}`."""
    use_actuator_msg: bool = False
    """Whether the target comes in an `actuator_msgs/Actuators`, by default on `/actuators`."""
    actuator_number: NonNegativeInt | None = None
    """Its place in that message."""
    p_gain: NonNegative = 1.0
    """Effort for each unit of error."""
    i_max: Number = 1.0
    """The most integral term."""
    i_min: Number = -1.0
    """The least integral term."""
    cmd_max: Number = 1000.0
    """The most effort."""
    cmd_min: Number = -1000.0
    """The least effort."""
    cmd_offset: Number = 0.0
    """Is added to the effort."""


class VelocitySettings(ControllerSettings):
    """The default topic is `/model/{model}/joint/JOINT/cmd_vel`."""

    initial_velocity: _Target = 0.0
    """The target at the start."""
    use_force_commands: bool = False
    """Whether a PID gives the joint an effort. Otherwise it has the velocity at once, within its limits."""
    i_gain: NonNegative = 0.0
    """Effort for each unit of the error's integral."""
    d_gain: NonNegative = 0.0
    """Effort for each unit of the error's rate."""


class PositionSettings(ControllerSettings):
    """The default topic is `/model/{model}/joint/JOINT/0/cmd_pos`. In ROS, that `0` is written `_0`."""

    initial_position: _Target = 0.0
    """The target at the start. The joint moves there from where it is."""
    use_velocity_commands: bool = False
    """Whether the joint goes straight to its target with no PID, no faster than a `cmd_max` that is given."""
    joint_index: NonNegativeInt = 0
    """Only a joint's first axis can be controlled."""
    i_gain: NonNegative = 0.1
    """Effort for each unit of the error's integral."""
    d_gain: NonNegative = 0.01
    """Effort for each unit of the error's rate."""


class _Controller(Commanded):
    """It has its joints from the start."""

    has_isaac_tag = False
    quantity: ClassVar[str]
    topic_end: ClassVar[str]

    @classmethod
    def from_gazebo_plugin(cls, plugin: GazeboPlugin) -> Iterable[DeviceTag]:
        joints = plugin.moving_joints("joint_name")
        if not joints:
            return []
        if plugin.value("joint_index", default="0") != "0":
            plugin.not_simulated(", whose <joint_index> is not 0,")
            return []
        topic = plugin.target_topic(f"/model/{{model}}/joint/{plugin.value('joint_name')}/{cls.topic_end}")
        values = plugin.values() | topic | {"joint_name": joints}
        return [plugin.tag(cls.kind, link=plugin.joints[joints[0]].child, **values)]

    @classmethod
    def commanded_joints(cls, settings: Any) -> Mapping[str, Sequence[str]]:
        return dict.fromkeys(settings.joint_name, (cls.quantity,))

    def __init__(self, mount: Mount, kernel: StepKernel, *, by_effort: bool) -> None:
        settings = mount.settings
        super().__init__(mount, kernel, inputs=[self.quantity], joints=settings.joint_name)
        record = self.record
        gains = settings.p_gain, settings.i_gain, settings.d_gain
        record["gains"] = *gains, settings.i_min, settings.i_max, settings.cmd_offset
        is_bounded = settings.cmd_max >= settings.cmd_min
        record["least"], record["most"] = (settings.cmd_min, settings.cmd_max) if is_bounded else (-math.inf, math.inf)
        record["by_effort"] = by_effort
        self.listen_for_target(settings.topic, actuator=settings.actuator_number)

    def reset(self) -> None:
        self.command(**{self.quantity: getattr(self.settings, f"initial_{self.quantity}")})


class JointController(_Controller):
    """`gz::sim::systems::JointController`."""

    kind = "joint_controller"
    Settings = VelocitySettings
    gazebo_plugins = ("jointcontroller",)
    quantity = "velocity"
    topic_end = "cmd_vel"

    def __init__(self, mount: Mount) -> None:
        super().__init__(mount, laws.VELOCITY, by_effort=mount.settings.use_force_commands)


class JointPositionController(_Controller):
    """`gz::sim::systems::JointPositionController`."""

    kind = "joint_position_controller"
    Settings = PositionSettings
    gazebo_plugins = ("jointpositioncontroller",)
    quantity = "position"
    topic_end = "0/cmd_pos"

    def __init__(self, mount: Mount) -> None:
        settings = mount.settings
        super().__init__(mount, laws.POSITION, by_effort=not settings.use_velocity_commands)
        if settings.use_velocity_commands:
            self.record["most"] = abs(settings.cmd_max) if "cmd_max" in settings.model_fields_set else math.inf
