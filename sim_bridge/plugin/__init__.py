"""What a device is written against. The built-in ones use nothing else. docs/plugins.md is the guide.

The names here are public. The submodules are not.
"""

from sim_bridge.common.errors import SimBridgeError, suggest
from sim_bridge.common.files import Place
from sim_bridge.common.frames import Array, Pose, xyzw_from_wxyz
from sim_bridge.common.jit import inline, kernel
from sim_bridge.common.limits import MAX_COMMAND, MAX_IMAGE_SIDE
from sim_bridge.common.notes import warn_throttled
from sim_bridge.common.settings import Quality, Renderer
from sim_bridge.common.validation import (
    Direction,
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
from sim_bridge.description.surroundings import LIGHTEST_LIQUID_KG_M3, SEA_LEVEL_AIR_KG_M3, Geodetic, Surroundings
from sim_bridge.formats.gazebo.plugins import GazeboPlugin
from sim_bridge.formats.gazebo.sensors import GazeboSensor, Noise
from sim_bridge.model.contacts import make_rigid
from sim_bridge.model.volumes import Volume, ellipsoid, volume_of
from sim_bridge.physics.contacts import contact_at, contact_count
from sim_bridge.physics.forces import add_force, add_wrench, drift_at, velocity_at
from sim_bridge.physics.inertia import add_inertia
from sim_bridge.physics.joints import (
    cap_effort,
    command_impedance,
    command_joint,
    impose_velocity,
    is_lent,
    joint_state,
)
from sim_bridge.physics.native import TABLE, Record, doubles, flags, ints, longs, record_at
from sim_bridge.physics.noise import normal, uniform
from sim_bridge.physics.parts import StepKernel
from sim_bridge.physics.pid import PID, run_pid
from sim_bridge.physics.schedule import SCHEDULE, take_if_due
from sim_bridge.physics.vectors import cross, dot, in_frame, in_world, length, plus, scaled, three, vector
from sim_bridge.physics.wind import WIND, wind_velocity
from sim_bridge.plugin.commanded import Commanded
from sim_bridge.plugin.device import Device, add_wrench_sensors
from sim_bridge.plugin.messages import Fields, Template, cloud_fields, image_fields
from sim_bridge.plugin.mount import Mount, RobotContext
from sim_bridge.plugin.odometry import publish_odometry
from sim_bridge.plugin.scene import Scene
from sim_bridge.plugin.sensor import Measurement, Overlay, Sample, Sensor, SensorSettings
from sim_bridge.plugin.sight import Sight
from sim_bridge.render.posing import View
from sim_bridge.render.raycast import Lens, ScanPattern

__all__ = [
    "LIGHTEST_LIQUID_KG_M3",
    "MAX_COMMAND",
    "MAX_IMAGE_SIDE",
    "PID",
    "SCHEDULE",
    "SEA_LEVEL_AIR_KG_M3",
    "TABLE",
    "WIND",
    "Array",
    "Commanded",
    "Device",
    "DeviceTag",
    "Direction",
    "Fields",
    "GazeboPlugin",
    "GazeboSensor",
    "Geodetic",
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
    "Quality",
    "Rate",
    "Record",
    "Renderer",
    "RobotContext",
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
    "Surroundings",
    "Template",
    "TopicName",
    "Vector",
    "View",
    "Volume",
    "add_force",
    "add_inertia",
    "add_wrench",
    "add_wrench_sensors",
    "as_list",
    "cap_effort",
    "cloud_fields",
    "command_impedance",
    "command_joint",
    "contact_at",
    "contact_count",
    "counted",
    "cross",
    "dot",
    "doubles",
    "drift_at",
    "ellipsoid",
    "flags",
    "image_fields",
    "impose_velocity",
    "in_frame",
    "in_world",
    "inline",
    "ints",
    "is_lent",
    "joint_state",
    "kernel",
    "length",
    "longs",
    "make_rigid",
    "normal",
    "plus",
    "publish_odometry",
    "read_yaml",
    "record_at",
    "run_pid",
    "scaled",
    "suggest",
    "take_if_due",
    "three",
    "uniform",
    "vector",
    "velocity_at",
    "volume_of",
    "warn_throttled",
    "wind_velocity",
    "xyzw_from_wxyz",
]
