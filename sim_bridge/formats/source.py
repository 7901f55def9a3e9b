"""Where a description comes from, and the way from there to expanded XML."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from lxml import etree

from sim_bridge.common.errors import SimBridgeError, suggest
from sim_bridge.common.files import Place, read_bytes
from sim_bridge.common.limits import MAX_FILE_BYTES
from sim_bridge.common.notes import Notes
from sim_bridge.common.packages import Packages
from sim_bridge.common.settings import RobotSettings, RunSettings
from sim_bridge.common.validation import KeyPath, Raw
from sim_bridge.description.robot import Description
from sim_bridge.formats import xacro_process
from sim_bridge.formats.elements import Element
from sim_bridge.formats.sdf.versions import model_file
from sim_bridge.formats.xml_syntax import parse_xml

_XACRO_TAGS = "//*[contains(namespace-uri(), 'xacro')]"
_XACRO_KEYWORDS = {
    "include",
    "macro",
    "call",
    "insert_block",
    "property",
    "arg",
    "if",
    "unless",
    "element",
    "attribute",
}
_XACRO_WITHOUT_TAGS = """//@*[contains(., '$(find ')]
    or (/*/namespace::xacro and (//@*[contains(., '${') or contains(., '$(')] or contains(/*, '${')))"""


@dataclass(frozen=True)
class Request:
    """A robot that was asked for. `locate` gives the place of a setting, for messages."""

    settings: RobotSettings
    locate: Callable[[KeyPath], Place]
    text: str | None = None
    """The description itself, where it did not come as a file. `settings.description` then only labels it."""
    folder: Path | None = None
    """What the paths in `text` are relative to. By default the working folder."""
    allow_xacro: bool = True
    allow_renaming: bool | None = None
    """Whether a name that is taken gets a number. By default, only one that comes from the description does."""
    known_elsewhere: frozenset[str] = frozenset()
    """Xacro arguments that the world declares, so that it is no mistake if this file does not."""
    loaded: tuple[Description, Notes] | None = None
    """The description, where it was read with its world, and what reading it gave."""
    is_resident: bool = False
    """Whether it is one of the world's own models."""

    @classmethod
    def listed(cls, run: RunSettings, raw: Raw) -> list["Request"]:
        """The robots of a config file."""

        def locator(index: int) -> Callable[[KeyPath], Place]:
            return lambda keys: raw.locate(("robots", index, *keys))

        return [cls(settings, locator(index)) for index, settings in enumerate(run.robots)]


def read_xml(request: Request, notes: Notes) -> tuple[Element, Packages]:
    """The top element, after xacro, and where to look for the files that it names."""
    root, file, packages, declared = _expanded(request, notes)
    for name in request.settings.xacro_args:
        if name not in (known := {*declared, *request.known_elsewhere}):
            notes.add("warning", Place(file), f"it declares no xacro argument '{name}'. {suggest(name, known)}")
    return Element.root(root, file), packages


def declared_arguments(request: Request) -> list[str]:
    """The xacro arguments that it declares or uses, in the files that it includes too."""
    return _expanded(request, Notes())[3]


def _expanded(request: Request, notes: Notes) -> tuple[etree._Element, str, Packages, list[str]]:
    settings = request.settings
    file, packages = settings.description, Packages(request.folder or Path.cwd(), settings.package_paths)
    if request.text is None:
        try:
            path = model_file(packages.resolve_model(file) if "://" in file else Path(file))
            content = read_bytes(path)
        except SimBridgeError as error:
            place = request.locate(("description",))
            raise place.error(str(error)) if place.line else error from None
        file, packages = str(path), Packages(path.absolute().parent, settings.package_paths)
        root = parse_xml(content, file)
    elif len(request.text) > MAX_FILE_BYTES:
        raise Place(file).error(f"the text is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB.")
    else:
        root = parse_xml(request.text.encode(errors="replace"), file, encoding="utf-8")
    root, declared = after_xacro(root, file, packages, settings.xacro_args, notes, allow_xacro=request.allow_xacro)
    return root, file, packages, declared


def after_xacro(
    root: etree._Element, file: str, packages: Packages, arguments: dict[str, str], notes: Notes, *, allow_xacro: bool
) -> tuple[etree._Element, list[str]]:
    """The top element, expanded if it is xacro, and the arguments that it declares."""
    declared: list[str] = []
    is_named_xacro = file.lower().endswith(".xacro")
    if allow_xacro and not is_named_xacro:
        _drop_leftover_calls(root, file, notes)
    if is_named_xacro or root.xpath(_XACRO_TAGS) or (allow_xacro and root.xpath(_XACRO_WITHOUT_TAGS)):
        if not allow_xacro:
            raise Place(file).error("this is xacro, which can run code. Expand it first, or set allow_xacro.")
        content, declared = xacro_process.expand(root, file, arguments, packages)
        root = parse_xml(content, file)
    return root, declared


def _drop_leftover_calls(root: etree._Element, file: str, notes: Notes) -> None:
    """Some generated URDFs still call a macro, and define or include none. ROS's parser skips such a call."""
    tags = [each for each in root.xpath(_XACRO_TAGS) if each.prefix and each is not root]
    names = [etree.QName(each).localname for each in tags]
    if _XACRO_KEYWORDS.isdisjoint(names):
        for tag, name in zip(tags, names, strict=True):
            notes.add("warning", Place(file, tag.sourceline), f"<xacro:{name}> is defined nowhere, and is ignored.")
            tag.getparent().remove(tag)
