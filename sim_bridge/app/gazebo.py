"""`sim_bridge gazebo`: runs one command with the stand-ins first on its paths, and ends as that command does."""

import os
import signal
import sys
import tempfile
from pathlib import Path

from sim_bridge.app.prefix import environment_for, write_prefix
from sim_bridge.common.errors import SimBridgeError

USAGE = """Usage: sim_bridge gazebo [OPTIONS] -- COMMAND...

Runs a command, such as `ros2 launch`, with sim_bridge in place of gz sim, ros_gz_sim, ros_gz_bridge, ros_gz_image
and gz_ros2_control. Nothing is installed. OPTIONS are those of `sim_bridge run`, such as --real-time-factor 3."""

_PASSED_ON = {signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2}
_NOT_FOUND, _NOT_EXECUTABLE = 127, 126


def gazebo(words: list[str]) -> None:
    has_options = words[:1] != [] and words[0].startswith("-")
    split = words.index("--") if "--" in words else len(words)
    options, command = (words[:split], words[split + 1 :]) if has_options else ([], words)
    if "--help" in options or "-h" in options:
        print(USAGE)
        return
    if not command:
        raise SimBridgeError(f"No command follows '--'.\n{USAGE}")
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {*_PASSED_ON, signal.SIGCHLD})  # before an import starts threads
    _check(options)
    with tempfile.TemporaryDirectory(prefix="sim_bridge-gazebo-") as prefix:
        write_prefix(Path(prefix))
        os.environ.update(environment_for(Path(prefix), options))
        code = _run(command, before)
    if code < 0:
        if -code != signal.SIGKILL:
            signal.signal(-code, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {-code})
        signal.raise_signal(-code)
    sys.exit(code)


def _check(options: list[str]) -> None:
    """So that a wrong one is not lost among a launch file's output."""
    if options:
        from sim_bridge.app.commands import check_run_options

        check_run_options(options[: options.index("--ros-args") if "--ros-args" in options else None])


def _run(command: list[str], mask: "set[int | signal.Signals]") -> int:
    """Its exit code, or minus the signal that ended it. A terminal's signals reach it directly, and only once."""
    try:
        child = os.posix_spawnp(
            command[0], command, os.environ, setsigmask=mask, setsigdef=(signal.SIGPIPE, signal.SIGXFSZ)
        )
    except OSError as error:
        print(f"{command[0]} cannot be run: {error.strerror}.", file=sys.stderr)
        return _NOT_FOUND if isinstance(error, FileNotFoundError) else _NOT_EXECUTABLE
    while True:
        received = signal.sigwaitinfo({*_PASSED_ON, signal.SIGCHLD})
        if received.si_signo == signal.SIGCHLD:
            ended, status = os.waitpid(child, os.WNOHANG)
            if ended:
                return os.waitstatus_to_exitcode(status)
        elif received.si_code <= 0 or received.si_signo == signal.SIGHUP:  # sent by a process, or to a session's leader
            os.kill(child, received.si_signo)
