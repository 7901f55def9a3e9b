"""Expands xacro in a process of its own, which limits its time and memory and contains xacro's global state.

That process reads a JSON request on standard input and answers with JSON on standard output.
"""

import contextlib
import json
import os
import resource
import signal
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.limits import MAX_XACRO_MEMORY_BYTES, MAX_XACRO_SECONDS
from sim_bridge.common.packages import Packages

PLACE_ATTRIBUTE = "sim_bridge_place"
"""Carries each element's file and line into the expanded text."""

_PATIENCE_S = 60
# The package is entered bare, because its __init__ imports the whole simulator.
_ENTRY = f"""
import sys, types
sys.modules["sim_bridge"] = package = types.ModuleType("sim_bridge")
package.__path__ = [sys.argv[1]]
from {__name__} import _serve
_serve()
"""


def expand(root: etree._Element, file: str, arguments: dict[str, str], packages: Packages) -> tuple[bytes, list[str]]:
    """The text that `root` expands to, and the names of the arguments that it declares or uses."""
    for node in root.iter(etree.Element):
        node.set(PLACE_ATTRIBUTE, f"{file}:{node.sourceline}")
    request = {
        "content": etree.tostring(root, encoding="unicode"),
        "file": file,
        "arguments": arguments,
        "folder": str(packages.folder),
        "given": list(map(str, packages.given)),
    }
    command = [sys.executable, "-P", "-c", _ENTRY, str(Path(__file__).parents[1])]
    try:
        done = subprocess.run(
            command, input=json.dumps(request), capture_output=True, text=True, timeout=_PATIENCE_S, check=False
        )
    except subprocess.TimeoutExpired:
        raise SimBridgeError(f"{file}: xacro did not finish within {_PATIENCE_S} s.") from None
    if done.returncode == -signal.SIGPROF:
        raise SimBridgeError(f"{file}: xacro ran past its limit of {MAX_XACRO_SECONDS} s. Does a macro call itself?")
    if done.returncode:
        raise SimBridgeError(f"{file}: xacro failed: {done.stderr.strip().rpartition(os.linesep)[2]}")
    answer = json.loads(done.stdout)
    if "error" in answer:
        raise SimBridgeError(answer["error"])
    return answer["text"].encode(), answer["declared"]


def _serve() -> None:
    from sim_bridge.formats import xacro_expansion

    with contextlib.redirect_stdout(sys.stderr):
        answer = xacro_expansion.answer(json.load(sys.stdin), _limited)
    json.dump(answer, sys.stdout)


@contextlib.contextmanager
def _limited() -> Iterator[None]:
    resource.setrlimit(resource.RLIMIT_DATA, (MAX_XACRO_MEMORY_BYTES, MAX_XACRO_MEMORY_BYTES))
    signal.setitimer(signal.ITIMER_PROF, MAX_XACRO_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
