"""Four mecanum wheels."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from sim_bridge.devices.bases.base import PLANAR
from sim_bridge.devices.bases.settings import HarmonicSettings, Names, read_values
from sim_bridge.devices.bases.wheels import WheeledBase, gearing
from sim_bridge.plugin import DeviceTag, GazeboPlugin, Mount, Positive

_CORNERS = {
    "front_left_joint": (-1, -1),
    "front_right_joint": (1, 1),
    "back_left_joint": (1, -1),
    "back_right_joint": (-1, 1),
}
"""Which way each turns to move the base to the left, and to turn it to the left."""


class MecanumSettings(HarmonicSettings):
    """The linear limits bound the forward and the sideways command, each by itself."""

    front_left_joint: Names
    """One tag for each wheel. The odometry reads the first at each corner."""
    front_right_joint: Names
    """As `front_left_joint`."""
    back_left_joint: Names
    """As `front_left_joint`."""
    back_right_joint: Names
    """As `front_left_joint`."""
    wheelbase: Positive = 1.0
    """Between the front and the back wheels, in metres."""


class MecanumDrive(WheeledBase):
    """`gz::sim::systems::MecanumDrive`. It only turns the wheels, whose rollers or `fdir1` must do the rest."""

    kind = "mecanum_drive"
    Settings = MecanumSettings
    gazebo_plugins = ("mecanumdrive",)

    @classmethod
    def from_gazebo_plugin(cls, plugin: GazeboPlugin) -> Iterable[DeviceTag]:
        corners = {name: plugin.moving_joints(name) for name in _CORNERS}
        values = read_values(plugin, cls.Settings) | corners
        return [plugin.tag(cls.kind, link=plugin.model_link, **values)] if all(corners.values()) else []

    @classmethod
    def commanded_joints(cls, settings: Any) -> Mapping[str, Sequence[str]]:
        return {joint: ("velocity",) for name in _CORNERS for joint in getattr(settings, name)}

    def __init__(self, mount: Mount) -> None:
        settings = mount.settings
        corners = [getattr(settings, name) for name in _CORNERS]
        counts = [len(each) for each in corners]
        arm = (settings.wheel_separation + settings.wheelbase) / 2
        speeds = np.repeat([(1, sideways, turn * arm) for sideways, turn in _CORNERS.values()], counts, axis=0)
        tables = gearing(speeds, settings.wheel_radius, np.cumsum([0, *counts[:-1]]).tolist())
        super().__init__(mount, [joint for each in corners for joint in each], tables, inputs=PLANAR)
        self.note_defaults("wheel_separation", "wheelbase", "wheel_radius")
        self.listen(settings.topic, "geometry_msgs/Twist", self.follow)
        self.serve_harmonic(settings)
