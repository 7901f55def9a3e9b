"""The commands that stand in for Gazebo's. They keep its command lines, which Typer could not read."""

import os
import shlex
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from types import ModuleType

from sim_bridge.app.prefix import OPTIONS_VARIABLE, PREFIX_VARIABLE
from sim_bridge.common.errors import SimBridgeError
from sim_bridge.formats.ros_gz import bridges, create
from sim_bridge.formats.ros_gz.gz_sim import GzSim, exported_paths, read_gz_sim

Run = Callable[[list[str], GzSim], None]
"""Runs `sim_bridge` with these words."""

_USAGES = {
    "create": create.USAGE,
    "remove": "remove --ros-args -p entity_name:=NAME",
    "parameter_bridge": bridges.BRIDGE_USAGE,
    "image_bridge": bridges.IMAGE_USAGE,
    "gzserver": "gzserver --ros-args -p world_sdf_file:=FILE",
    "gz": "gz sim [OPTIONS] [WORLD]",
}
_NEED_NO_SIMULATOR = ("sdf", "fuel", "msg", "plugin")


def stand_in(name: str, words: list[str], run: Run) -> None:
    if words[:1] in (["-h"], ["-help"], ["--help"]) or (name == "gz" and not words):
        print(f"Usage: sim_bridge {_USAGES[name]}")
    elif name == "gz":
        _gz(words, run)
    elif name == "gzserver":
        _gzserver(words, run)
    else:
        getattr(_tools(), name)(words)


def _tools() -> ModuleType:
    from sim_bridge.ros import standalone

    standalone.ensure_interfaces()
    from sim_bridge.ros.stand_in import tools

    return tools


def _gz(words: list[str], run: Run) -> None:
    if words[0] not in ("sim", "gazebo"):
        _pass_on(words)
    split = words.index("--ros-args") if "--ros-args" in words else len(words)
    gz_sim = read_gz_sim(words[1:split])
    if not gz_sim.has_server:
        _tools().window()
        return
    paths = [os.environ.get("GZ_SIM_RESOURCE_PATH"), *exported_paths()]
    os.environ["GZ_SIM_RESOURCE_PATH"] = os.pathsep.join(filter(None, paths))
    options = shlex.split(os.environ.get(OPTIONS_VARIABLE, ""))
    run(["run", *gz_sim.options, *options, *words[split:]], gz_sim)


def _pass_on(words: list[str]) -> None:
    """To a real `gz`, where the command has nothing to do with a running simulation."""
    ours = os.path.join(os.environ.get(PREFIX_VARIABLE, os.devnull), "bin")
    real = shutil.which("gz", path=os.pathsep.join(each for each in os.get_exec_path() if each != ours))
    if real and words[0] in _NEED_NO_SIMULATOR:
        os.execv(real, [real, *words])
    raise SimBridgeError(
        f"sim_bridge stands in for `gz sim`, and not for `gz {words[0]}`. It has no Gazebo transport: "
        "use `ros2 topic` and `ros2 service`."
    )


def _gzserver(words: list[str], run: Run) -> None:
    parameters = _tools().server_parameters(words)
    with tempfile.TemporaryDirectory(prefix="sim_bridge-") as folder:
        if not (world := parameters.get("world_sdf_file")):
            if not (text := parameters.get("world_sdf_string")):
                raise SimBridgeError("gzserver: give the parameter world_sdf_file or world_sdf_string.")
            world = Path(folder, "world_sdf_string.sdf")
            world.write_text(str(text), encoding="utf-8")
        _gz(["sim", "-r", "-s", f"--initial-sim-time={parameters.get('initial_sim_time', 0)}", str(world)], run)
