"""`sim_bridge gazebo`: becomes one command, with the stand-ins first on its paths."""

import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from sim_bridge.app.prefix import environment_for, write_prefix
from sim_bridge.common.errors import SimBridgeError

USAGE = """Usage: sim_bridge gazebo [OPTIONS] -- COMMAND...

Runs a command, such as `ros2 launch`, with sim_bridge in place of gz sim, ros_gz_sim, ros_gz_bridge, ros_gz_image
and gz_ros2_control. Nothing is installed. OPTIONS are those of `sim_bridge run`, such as --real-time-factor 3."""

_NOT_FOUND, _NOT_EXECUTABLE = 127, 126
_JANITOR = 'exec 3<&0; (read _ <&3; while kill -0 "$1"; do sleep 0.2; done; rm -rf -- "$0") &'
"""It waits for the end of its input, and then for that of a process, which may have closed its files early."""


def gazebo(words: list[str]) -> None:
    has_options = words[:1] != [] and words[0].startswith("-")
    split = words.index("--") if "--" in words else len(words)
    options, command = (words[:split], words[split + 1 :]) if has_options else ([], words)
    if "--help" in options or "-h" in options:
        print(USAGE)
        return
    if not command:
        raise SimBridgeError(f"No command follows '--'.\n{USAGE}")
    _check(options)
    prefix = Path(tempfile.mkdtemp(prefix="sim_bridge-gazebo-"))
    _remove_afterwards(prefix)
    write_prefix(prefix)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    try:
        os.execvpe(command[0], command, environment_for(prefix, options))
    except (OSError, ValueError) as error:
        print(f"'{command[0]}' cannot be run: {getattr(error, 'strerror', error)}.", file=sys.stderr)
        sys.exit(_NOT_FOUND if isinstance(error, FileNotFoundError) else _NOT_EXECUTABLE)


def _check(options: list[str]) -> None:
    """So that a wrong one is not lost among a launch file's output."""
    if options:
        from sim_bridge.app.commands import check_run_options

        check_run_options(options[: options.index("--ros-args") if "--ros-args" in options else None])


def _remove_afterwards(folder: Path) -> None:
    """However the command ends. A parent that waited for it could not tell which signals it has to pass on."""
    reading, writing = os.pipe()
    quiet = subprocess.DEVNULL
    janitor = ["/bin/sh", "-c", _JANITOR, str(folder), str(os.getpid())]
    subprocess.run(janitor, stdin=reading, stdout=quiet, stderr=quiet, start_new_session=True, check=True)
    os.close(reading)
    os.set_inheritable(writing, True)
