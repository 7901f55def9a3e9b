"""The `sim_bridge` command's entry point. Bad input gets one message and exit code 2."""

import gc
import logging
import sys

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.notes import log
from sim_bridge.common.signals import Interruption

_BAD_INPUT = 2


def main() -> None:
    arguments = sys.argv[1:]
    split = arguments.index("--ros-args") if "--ros-args" in arguments else len(arguments)
    log.handlers = [logging.StreamHandler()]
    log.propagate = False
    log.setLevel(logging.INFO)
    interruption = Interruption() if arguments[:1] == ["run"] else None
    gc.disable()  # imports make no garbage, and looking for some takes a tenth of a warm start
    try:
        from sim_bridge.app.commands import app

        gc.freeze()
        gc.enable()
        app(arguments[:split], prog_name="sim_bridge", obj=(arguments[split:], interruption))
    except BaseException as error:
        if interruption and interruption.has_come:  # libraries wrap a KeyboardInterrupt in errors of their own
            return
        if not isinstance(error, SimBridgeError):
            raise
        print(error, file=sys.stderr)
        sys.exit(_BAD_INPUT)
    finally:
        gc.freeze()  # or the interpreter would take a second to sort out the compiler's objects
