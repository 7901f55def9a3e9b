"""A controller manager's parameters, as ROS's own parser reads them."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rclpy.node import Node

from sim_bridge.common.errors import suggest
from sim_bridge.common.files import Place
from sim_bridge.control import parameter_files, timing
from sim_bridge.ros.convert import parameter_values

_JOINT_KEYS = ("joint", "joints", "wheel_names", "joints_names", "joint_names", "joints_name")
"""How stock controllers end the names of parameters that name joints."""
_HIGHEST_RATE_HZ = 10**6


class ControllerParameters:
    """The files in `folder`, of which the user's come last. `arguments` hands them to a manager."""

    def __init__(
        self, folder: Path, manager: str, sources: Sequence[Path], place: Place, first: Path | None = None
    ) -> None:
        """`manager` is the node's full name."""
        namespace, _, name = manager.lstrip("/").rpartition("/")
        self._folder, self._node, self._namespace, self.place = folder, manager, namespace, place
        self.arguments = ["--params-file", str(first)] if first else []
        self._keys: list[str] = []
        for index, source in enumerate(sources):
            target = folder / f"controllers{index or ''}.yaml"
            self._keys += parameter_files.write_users(source, namespace, target)
            self.arguments += ["--params-file", str(target)]
        self._manager = self._read(name)

    @property
    def rate_hz(self) -> int:
        rate = self._manager.get("update_rate", timing.DEFAULT_RATE_HZ)
        if type(rate) is not int or not 0 < rate <= _HIGHEST_RATE_HZ:
            raise self.place.error(f"update_rate is {rate!r}: it should be a whole number of Hz, from 1 to 1000000.")
        return rate

    def declare_controllers(self) -> list[str]:
        """The names of all that have a type, in the manager's section or their own, in the order of the user's file."""
        types = {
            key.removesuffix(".type"): kind for key, kind in self._manager.items() if re.fullmatch(r"\w+\.type", key)
        }
        for name, following in zip(self._keys, self._keys[1:], strict=False):
            if following == "ros__parameters" and name not in types and re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
                types[name] = self._read(name).get("type")
        types = {name: kind for name, kind in types.items() if isinstance(kind, str) and "/" in kind}
        parameter_files.write_types(self._node, types, self._folder / "types.yaml")
        self.arguments += ["--params-file", str(self._folder / "types.yaml")]
        return sorted(types, key=lambda name: [*self._keys, name].index(name))

    def check_joints(self, controller: str, known: set[str]) -> None:
        """Raises SimBridgeError if it names any other. A name with a slash is a chained controller's, and passes."""
        for key, value in self._read(controller).items():
            for joint in (value if isinstance(value, list) else [value]) if key.endswith(_JOINT_KEYS) else ():
                if isinstance(joint, str) and joint and "/" not in joint and joint not in known:
                    problem = f"{controller} names the joint '{joint}', which no <ros2_control> block has."
                    raise self.place.error(f"{problem} {suggest(joint, known)}")

    def _read(self, name: str) -> dict[str, Any]:
        """What a node of that name gets."""
        try:
            node = Node(
                name,
                namespace=f"/{self._namespace}",
                cli_args=["--ros-args", *self.arguments],
                use_global_arguments=False,
                enable_rosout=False,
                start_parameter_services=False,
                automatically_declare_parameters_from_overrides=True,
            )
        except Exception as error:  # rclpy's error types are private
            cause = str(error).partition("Error: ")[2].partition(", at ")[0] or error
            raise self.place.error(f"ROS cannot read these parameters: {cause}.") from None
        values = parameter_values(node)
        node.destroy_node()
        return values
