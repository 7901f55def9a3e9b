"""What a device is written against. The built-in ones use nothing else. docs/plugins.md is the guide.

The names here are public. The submodules are not.
"""

from sim_bridge.common.errors import SimBridgeError, suggest
from sim_bridge.common.files import Place
from sim_bridge.common.frames import Array, Pose, xyzw_from_wxyz
from sim_bridge.common.jit import inline, kernel
from sim_bridge.common.limits import MAX_COMMAND, MAX_IMAGE_SIDE
from sim_bridge.common.notes import warn_throttled
from sim_bridge.common.settings import Renderer
from sim_bridge.common.validation import (
    NonNegative,
    NonNegativePerAxis,
    Number,
    PerAxis,
    Positive,
    Rate,
    SettingError,
    Settings,
    TopicName,
    Vector,
    as_list,
    counted,
)
from sim_bridge.common.yaml_file import read_yaml
from sim_bridge.description.devices import DeviceTag
from sim_bridge.formats.gazebo.plugins import GazeboPlugin
from sim_bridge.formats.gazebo.sensors import GazeboSensor, Noise
from sim_bridge.model.contacts import make_rigid
from sim_bridge.physics.forces import add_force, add_wrench, velocity_at
from sim_bridge.physics.joints import (
    cap_effort,
    command_impedance,
    command_joint,
    impose_velocity,
    is_lent,
    joint_state,
)
from sim_bridge.physics.native import TABLE, Record, doubles, flags, ints
from sim_bridge.physics.noise import normal, uniform
from sim_bridge.physics.parts import StepKernel
from sim_bridge.physics.pid import PID, run_pid
from sim_bridge.physics.schedule import SCHEDULE, take_if_due
from sim_bridge.physics.vectors import cross, dot, in_frame, plus, vector
from sim_bridge.plugin.commanded import Commanded
from sim_bridge.plugin.device import Device, add_wrench_sensors
from sim_bridge.plugin.messages import Fields, Template, cloud_fields, image_fields
from sim_bridge.plugin.mount import Mount
from sim_bridge.plugin.odometry import publish_odometry
from sim_bridge.plugin.scene import Scene
from sim_bridge.plugin.sensor import Measurement, Overlay, Sample, Sensor, SensorSettings
from sim_bridge.plugin.sight import Sight
from sim_bridge.render.posing import View
from sim_bridge.render.raycast import Lens, ScanPattern

__all__ = [
    "MAX_COMMAND",
    "MAX_IMAGE_SIDE",
    "PID",
    "SCHEDULE",
    "TABLE",
    "Array",
    "Commanded",
    "Device",
    "DeviceTag",
    "Fields",
    "GazeboPlugin",
    "GazeboSensor",
    "Lens",
    "Measurement",
    "Mount",
    "Noise",
    "NonNegative",
    "NonNegativePerAxis",
    "Number",
    "Overlay",
    "PerAxis",
    "Place",
    "Pose",
    "Positive",
    "Rate",
    "Record",
    "Renderer",
    "Sample",
    "ScanPattern",
    "Scene",
    "Sensor",
    "SensorSettings",
    "SettingError",
    "Settings",
    "Sight",
    "SimBridgeError",
    "StepKernel",
    "Template",
    "TopicName",
    "Vector",
    "View",
    "add_force",
    "add_wrench",
    "add_wrench_sensors",
    "as_list",
    "cap_effort",
    "cloud_fields",
    "command_impedance",
    "command_joint",
    "counted",
    "cross",
    "dot",
    "doubles",
    "flags",
    "image_fields",
    "impose_velocity",
    "in_frame",
    "inline",
    "ints",
    "is_lent",
    "joint_state",
    "kernel",
    "make_rigid",
    "normal",
    "plus",
    "publish_odometry",
    "read_yaml",
    "run_pid",
    "suggest",
    "take_if_due",
    "uniform",
    "vector",
    "velocity_at",
    "warn_throttled",
    "xyzw_from_wxyz",
]
