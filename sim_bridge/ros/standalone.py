"""The interface packages that PyPI's ROS wheels lack, built on first use. Importing this needs no rclpy."""

import contextlib
import fcntl
import importlib
import importlib.machinery
import importlib.metadata
import sys
from pathlib import Path

from sim_bridge.common import array_cache
from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.progress import progress_bars
from sim_bridge.ros import interface_build

_PACKAGES = ("tf2_msgs", "sim_bridge_msgs")
OPTIONAL_PACKAGES = ("ros_gz_interfaces", "actuator_msgs", "marine_acoustic_msgs", "vision_msgs")
_BUILT_FROM = "built_from.sha256"


def ensure_interfaces() -> None:
    """Make tf2_msgs and sim_bridge_msgs importable, in this process and for every script of this Python environment.

    Returns at once where both are there. With the wheels, one that is missing, or was built from older definitions,
    is built and installed; of several processes that start together, one builds and the others wait. Raises
    SimBridgeError where there is no rclpy or no compiler, or where an installed ROS lacks a package.
    """
    rclpy = _package_folder("rclpy")
    if rclpy is None:
        raise SimBridgeError(
            "ROS 2's rclpy is not installed. Source ROS 2 Jazzy or, to run without it, install the 'standalone' extra: "
            "pip install '.[standalone]' in sim_bridge's folder."
        )
    missing = [name for name in _PACKAGES if _needs_build(name)]
    if not missing:
        return
    if not _is_from_wheel(rclpy):
        raise SimBridgeError(
            f"The ROS 2 that provides {rclpy} has no {' and no '.join(missing)}. Build sim_bridge's packages with "
            "colcon as its README shows, then source the workspace's install/setup.bash."
        )
    try:
        _build(missing)
    except OSError as error:
        raise SimBridgeError(
            f"{' and '.join(missing)} cannot be installed in {sys.prefix}: {error}. Run sim_bridge once as a user who "
            "can write there, or install it in a virtual environment of your own."
        ) from error
    for module in [module for module in sys.modules if module.partition(".")[0] in missing]:
        del sys.modules[module]


def ensure_optional(name: str) -> None:
    """Builds a package that only some robots need, if it is one of ours to build and the wheels provide ROS."""
    rclpy = _package_folder("rclpy")
    if name in OPTIONAL_PACKAGES and _needs_build(name) and rclpy and _is_from_wheel(rclpy):
        with contextlib.suppress(OSError):  # whoever wants its types reports that they are missing
            _build([name])


def _build(names: list[str]) -> None:
    progress = progress_bars()
    with Path(sys.prefix, "share", "sim_bridge_interfaces.lock").open("w") as lock:
        progress.print(f"Building {' and '.join(names)}, once for this Python environment.")
        fcntl.flock(lock, fcntl.LOCK_EX)
        with progress:
            for name in filter(_needs_build, names):
                task = progress.add_task(name, total=None)
                interface_build.build_and_install(name, extra_files={_BUILT_FROM: _definition_digest(name)})
                progress.update(task, total=1, completed=1)
    importlib.invalidate_caches()


def _package_folder(name: str) -> Path | None:
    """Where a real package of this name is. A checkout's sim_bridge_msgs/ imports too, but as an empty namespace."""
    importlib.invalidate_caches()
    spec = importlib.machinery.PathFinder.find_spec(name)
    return None if spec is None or spec.origin is None else Path(spec.origin).parent


def _needs_build(name: str) -> bool:
    folder = _package_folder(name)
    if folder is None:
        return True
    record = folder / _BUILT_FROM
    return record.exists() and record.read_text() != _definition_digest(name)


def _definition_digest(name: str) -> str:
    source = interface_build.SOURCES / name
    return array_cache.make_key([(path.name, path.read_bytes()) for path in sorted(source.glob("*/*"))])


def _is_from_wheel(rclpy: Path) -> bool:
    return any(importlib.metadata.distributions(name="ros-rclpy", path=[str(rclpy.parent)]))


if __name__ == "__main__":
    try:
        ensure_interfaces()
    except SimBridgeError as problem:
        sys.exit(str(problem))
