"""Expands xacro in a process of its own, which limits its time and memory and contains xacro's global state.

That process reads a JSON request on standard input and answers with JSON on standard output.
"""

import contextlib
import functools
import gc
import json
import os
import re
import resource
import signal
import subprocess
import sys
import traceback
from pathlib import Path
from typing import Any
from xml.dom import minidom

from lxml import etree

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.files import read_bytes
from sim_bridge.common.limits import MAX_FILE_BYTES, MAX_XACRO_MEMORY_BYTES, MAX_XACRO_SECONDS
from sim_bridge.common.packages import Packages
from sim_bridge.formats.xml_syntax import parse_xml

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
    """The URDF that `root` expands to, and the names of the arguments that it declares or uses."""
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
    return answer["urdf"].encode(), answer["declared"]


def _serve() -> None:
    request = json.load(sys.stdin)
    missing: dict[str, str] = {}
    try:
        with contextlib.redirect_stdout(sys.stderr):
            answer = _expand_here(request, missing)
    except Exception as error:  # xacro evaluates the file's own Python expressions, which may raise anything
        nodes = [frame.f_locals.get("node") for frame, _ in traceback.walk_tb(error.__traceback__)]
        place = next((node.place for node in nodes[::-1] if node and hasattr(node, "place")), request["file"])
        answer = {"error": _explain(error, place, missing)}
    json.dump(answer, sys.stdout)


def _explain(error: BaseException, place: str, missing: dict[str, str]) -> str:
    causes = [error]
    while inner := getattr(causes[-1], "exc", None):
        causes.append(inner)
    text = " ".join(str(error).split()) or type(error).__name__
    if absent := [message for package, message in missing.items() if f"/{package}/" in text]:
        return f"{place}: xacro: {absent[0]}"
    if isinstance(causes[-1], SimBridgeError):
        return f"{place}: xacro: {causes[-1]}"
    if isinstance(causes[-1], MemoryError):
        text = f"it needs more than the limit of {MAX_XACRO_MEMORY_BYTES // 2**20} MiB of memory."
    if isinstance(causes[-1], RecursionError):
        text = "it nests past Python's limit. Does a macro call itself, or a file include itself?"
    if text.startswith("Undefined substitution argument"):
        text += f". Give it with --xacro-arg {text.split()[-1]}:=VALUE."
    return f"{place}: xacro: {text[:2000]}"


def _expand_here(request: dict[str, Any], missing: dict[str, str]) -> dict[str, Any]:
    """`missing` gains the message for each package that `$(find)` does not find."""
    import xacro
    from xacro import substitution_args

    packages = Packages(Path(request["folder"]), list(map(Path, request["given"])))
    declared: list[str] = []
    clone = minidom._clone_node  # type: ignore[attr-defined]

    @functools.cache
    def find(package: str) -> str:
        """A missing package is an error only once a file in it is needed. Many just hold a plugin's parameters."""
        try:
            return str(packages.find(package))
        except SimBridgeError as error:
            missing[package] = str(error)
            return f"package://{package}"

    def parse(_: None, file: str) -> minidom.Document:
        return with_places(parse_xml(read_bytes(Path(file)), file), file)

    def with_places(root: etree._Element, file: str) -> minidom.Document:
        text = etree.tostring(root)
        document = minidom.parseString(text)
        for ours, theirs in zip(root.iter(etree.Element), document.getElementsByTagName("*"), strict=True):
            if ours.tag.startswith("{") and "xacro" in ours.tag.partition("}")[0]:
                theirs.tagName = theirs.nodeName = f"xacro:{theirs.localName}"
            theirs.place = ours.get(PLACE_ATTRIBUTE) or f"{file}:{ours.sourceline}"  # type: ignore[attr-defined]
            if theirs.hasAttribute(PLACE_ATTRIBUTE):
                theirs.removeAttribute(PLACE_ATTRIBUTE)
        declared.extend(each.getAttribute("name") for each in document.getElementsByTagName("xacro:arg"))
        declared.extend(re.findall(r"\$\(arg\s+([^\s)]+)", text.decode()))
        return document

    def clone_with_place(node: Any, *arguments: Any) -> Any:
        copy = clone(node, *arguments)
        if hasattr(node, "place"):
            copy.place = node.place
        return copy

    substitution_args._eval_find = substitution_args._eval_dict["find"] = find
    xacro.parse = parse
    minidom._clone_node = clone_with_place  # type: ignore[attr-defined]
    gc.disable()
    resource.setrlimit(resource.RLIMIT_DATA, (MAX_XACRO_MEMORY_BYTES, MAX_XACRO_MEMORY_BYTES))
    signal.setitimer(signal.ITIMER_PROF, MAX_XACRO_SECONDS)

    xacro.init_stacks(request["file"])
    document = with_places(parse_xml(request["content"].encode(), request["file"]), request["file"])
    xacro.process_doc(document, mappings=dict(request["arguments"]))
    signal.setitimer(signal.ITIMER_PROF, 0)
    for element in document.getElementsByTagName("*"):
        element.setAttribute(PLACE_ATTRIBUTE, getattr(element, "place", ""))
    urdf = document.toxml()
    if len(urdf) > MAX_FILE_BYTES:
        raise SimBridgeError(f"the expansion is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB.")
    return {"urdf": urdf, "declared": sorted(set(declared))}
