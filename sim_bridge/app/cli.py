"""The `sim_bridge` command's entry point. Bad input gets one message and exit code 2."""

import gc
import logging
import sys
from typing import TYPE_CHECKING

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.notes import log
from sim_bridge.common.signals import Interruption

if TYPE_CHECKING:
    from sim_bridge.formats.ros_gz.gz_sim import GzSim

_BAD_INPUT = 2
_STAND_INS = ("gz", "gzserver", "create", "remove", "parameter_bridge", "image_bridge")


def main() -> None:
    name, *words = sys.argv[1:] or [""]
    log.handlers = [logging.StreamHandler()]
    log.propagate = False
    log.setLevel(logging.INFO)
    interruption = Interruption() if name in ("run", "view", *_STAND_INS) else None
    try:
        if name == "gazebo":
            from sim_bridge.app.gazebo import gazebo

            gazebo(words)
        elif name in _STAND_INS:
            from sim_bridge.app.stand_ins import stand_in

            stand_in(name, words, lambda arguments, gz_sim: _own_command(arguments, interruption, gz_sim))
        else:
            _own_command(sys.argv[1:], interruption, None)
    except BaseException as error:
        if interruption and interruption.has_come:  # libraries wrap a KeyboardInterrupt in errors of their own
            sys.exit(0)  # after one inside exec(), a plain return would end the process by SIGINT
        if not isinstance(error, SimBridgeError):
            raise
        print(error, file=sys.stderr)
        sys.exit(_BAD_INPUT)
    finally:
        if interruption:
            interruption.finish()
        gc.freeze()  # or the interpreter would take a second to sort out the compiler's objects


def _own_command(arguments: list[str], interruption: Interruption | None, gz_sim: "GzSim | None") -> None:
    split = arguments.index("--ros-args") if "--ros-args" in arguments else len(arguments)
    gc.disable()  # imports make no garbage, and looking for some takes a tenth of a warm start
    from sim_bridge.app.commands import app

    gc.freeze()
    gc.enable()
    app(arguments[:split], prog_name="sim_bridge", obj=(arguments[split:], interruption, gz_sim))
