"""Runs xacro with our search for packages, and with each element's place kept. It changes this process for good.

`$(find)` goes through the ament index's interface, and places follow copies as DOM user data. xacro has no interface
for reading included files, so its `parse` is replaced. A trial expansion shows whether that all still works.
"""

import functools
import gc
import importlib.metadata
import re
import sys
import traceback
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from types import ModuleType
from typing import Any
from xml.dom import minidom

import xacro
from lxml import etree

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.files import read_bytes
from sim_bridge.common.limits import MAX_FILE_BYTES, MAX_XACRO_MEMORY_BYTES
from sim_bridge.common.packages import Packages
from sim_bridge.formats.xacro_process import PLACE_ATTRIBUTE
from sim_bridge.formats.xml_syntax import parse_xml

SUPPORTED = "xacro>=2.1,<2.3"
_TRIAL = b'<a xmlns:xacro="xacro"><xacro:include filename="$(find p)/f"/><xacro:m/></a>'
_TRIAL_INCLUDE = b'<a xmlns:xacro="xacro"><xacro:macro name="m">\n<b c="$(arg d)"/></xacro:macro></a>'


class Expansion:
    """`declared` gains the arguments that the files declare or use."""

    def __init__(self, find: Callable[[str], str], read: Callable[[Path], bytes] = read_bytes) -> None:
        self.declared: set[str] = set()
        self._find = find
        self._read = read

    def run(self, content: bytes, file: str, arguments: dict[str, str]) -> minidom.Document:
        index = ModuleType("ament_index_python.packages")
        index.get_package_share_directory = self._find  # type: ignore[attr-defined]
        sys.modules[index.__name__] = index
        xacro.parse = self._include
        xacro.init_stacks(file)
        document = self._document(content, file)
        xacro.process_doc(document, mappings=dict(arguments))
        return document

    def handle(self, _operation: int, key: str, place: str, _original: Any, copy: Any) -> None:
        """The DOM calls this for each element that a macro copies."""
        copy.setUserData(key, place, self)

    def _include(self, _: None, file: str) -> minidom.Document:
        try:
            content = self._read(Path(file))
        except SimBridgeError as error:  # in the form that lets an optional include pass
            raise xacro.XacroException(str(error), exc=OSError()) from None
        return self._document(content, file)

    def _document(self, content: bytes, file: str) -> minidom.Document:
        root = parse_xml(content, file)
        text = etree.tostring(root)
        document = minidom.parseString(text)
        for ours, theirs in zip(root.iter(etree.Element), document.getElementsByTagName("*"), strict=True):
            if ours.tag.startswith("{") and "xacro" in ours.tag.partition("}")[0]:
                theirs.tagName = theirs.nodeName = f"xacro:{theirs.localName}"
            theirs.setUserData(PLACE_ATTRIBUTE, ours.get(PLACE_ATTRIBUTE) or f"{file}:{ours.sourceline}", self)
            if theirs.hasAttribute(PLACE_ATTRIBUTE):
                theirs.removeAttribute(PLACE_ATTRIBUTE)
        self.declared.update(each.getAttribute("name") for each in document.getElementsByTagName("xacro:arg"))
        self.declared.update(re.findall(r"\$\(arg\s+([^\s)]+)", text.decode()))
        return document


def answer(request: dict[str, Any], limited: Callable[[], AbstractContextManager[None]]) -> dict[str, Any]:
    """The expanded text and the declared arguments, or an error. `limited` gives the context that xacro runs in."""
    if not _trial_passes():
        version = next((each.version for each in importlib.metadata.distributions(name="xacro")), "of unknown version")
        cause = f"xacro {version}, in {xacro.__path__[0]}, does not work with this sim_bridge"
        return {"error": f"{request['file']}: {cause}. Install '{SUPPORTED}', or upgrade sim_bridge."}
    packages = Packages(Path(request["folder"]), list(map(Path, request["given"])))
    missing: dict[str, str] = {}

    @functools.cache
    def find(package: str) -> str:
        """A missing package is an error only once a file in it is needed. Many just hold a plugin's parameters."""
        try:
            return str(packages.find(package))
        except SimBridgeError as error:
            missing[package] = str(error)
            return f"package://{package}"

    expansion = Expansion(find)
    gc.disable()
    try:
        with limited():
            document = expansion.run(request["content"].encode(), request["file"], request["arguments"])
        for element in document.getElementsByTagName("*"):
            element.setAttribute(PLACE_ATTRIBUTE, element.getUserData(PLACE_ATTRIBUTE) or "")
        if len(text := document.toxml()) > MAX_FILE_BYTES:
            raise SimBridgeError(f"the expansion is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB.")
    except Exception as error:  # xacro evaluates the file's own Python expressions, which may raise anything
        return {"error": f"{_place_of(error) or request['file']}: xacro: {_cause(error, missing)}"}
    return {"text": text, "declared": sorted(expansion.declared)}


def _trial_passes() -> bool:
    try:
        document = Expansion("/{}".format, lambda _: _TRIAL_INCLUDE).run(_TRIAL, "trial", {"d": "e"})
        (element,) = document.getElementsByTagName("b")
    except Exception:  # however a changed xacro fails
        return False
    return (element.getAttribute("c"), element.getUserData(PLACE_ATTRIBUTE)) == ("e", "/p/f:2")


def _place_of(error: Exception) -> str | None:
    """That of the element which xacro was at, as far as its frames tell."""
    nodes = [frame.f_locals.get("node") for frame, _ in traceback.walk_tb(error.__traceback__)]
    places = (node.getUserData(PLACE_ATTRIBUTE) for node in reversed(nodes) if isinstance(node, minidom.Element))
    return next(filter(None, places), None)


def _cause(error: BaseException, missing: dict[str, str]) -> str:
    causes = [error]
    while inner := getattr(causes[-1], "exc", None):
        causes.append(inner)
    text = " ".join(str(error).split()) or type(error).__name__
    if absent := [message for package, message in missing.items() if f"/{package}/" in text]:
        return absent[0]
    if isinstance(causes[-1], SimBridgeError):
        return str(causes[-1])
    if isinstance(causes[-1], MemoryError):
        return f"it needs more than the limit of {MAX_XACRO_MEMORY_BYTES // 2**20} MiB of memory."
    if isinstance(causes[-1], RecursionError):
        return "it nests past Python's limit. Does a macro call itself, or a file include itself?"
    if text.startswith("Undefined substitution argument"):
        text += f". Give it with --xacro-arg {text.split()[-1]}:=VALUE."
    return text[:2000]
