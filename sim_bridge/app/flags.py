"""Gives a command a flag for each setting."""

import functools
import inspect
import re
from collections.abc import Callable, Collection
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from sim_bridge.common.files import Place
from sim_bridge.common.setting_names import SINGULARS
from sim_bridge.common.setting_syntax import SYNTAX, SettingSyntax

Flags = dict[str, Any]
Command = Callable[..., None]

_OPPOSITES = {"fixed": "floating"}
_PORT = re.compile(r"-?[\d.]+|true|false", re.IGNORECASE)
_REPEATED = ("words", "paths", "pairs")
_FILES = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="WORLD_OR_ROBOT",
        help="A world, a robot, or both in either order: a file, a model's folder or a URI. Its content tells which.",
        show_default=False,
    ),
]
_LAUNCH_ARGUMENTS = Annotated[list[str] | None, typer.Option("--launch-argument", hidden=True)]
"""NAME:=TEXT. The launch file passes its arguments on as they were typed, since it knows no types."""


class WithOptionalPort(TyperCommand):
    """Typer has no flag whose value may be left out."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        pairs = zip(args, [*args[1:], ""], strict=False)
        given = ["--web=true" if word == "--web" and not _PORT.fullmatch(after) else word for word, after in pairs]
        return super().parse_args(ctx, given)


def with_flags(names: Collection[str]) -> Callable[[Command], Command]:
    """The command's parameter `flags` gets those of these settings that were given, and `files`, the bare words."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def wrapper(files: list[str] | None, launch_arguments: list[str] | None, **values: Any) -> None:
            flags = {name: SYNTAX[name].from_flag(values.pop(name)) for name in names}
            flags["files"] = [each for each in files or () if each] or None
            for name, _, text in (each.partition(":=") for each in launch_arguments or ()):
                value = SYNTAX[name].from_text(text, Place(f"launch argument {name}")) if name in names else text
                flags[name] = flags[name] + value if name in SINGULARS and flags[name] else value
            command(flags={name: value for name, value in flags.items() if value is not None}, **values)

        kind = inspect.Parameter.KEYWORD_ONLY
        own = [each.replace(kind=kind) for each in inspect.signature(command).parameters.values()]
        added = {name: _declaration(SYNTAX[name]) for name in names}
        added |= {"files": _FILES, "launch_arguments": _LAUNCH_ARGUMENTS}
        parameters = [each for each in own if each.name != "flags"]
        parameters += [inspect.Parameter(name, kind, default=None, annotation=each) for name, each in added.items()]
        wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        wrapper.__annotations__ = {each.name: each.annotation for each in parameters}
        return wrapper

    return decorate


def spellings(setting: SettingSyntax) -> list[str]:
    """As Typer takes them: a switch has its opposite after a slash."""
    names = [name.replace("_", "-") for name in (SINGULARS.get(setting.name), setting.name) if name]
    if setting.form == "switch":
        return [f"--{name}/--{_OPPOSITES.get(name, f'no-{name}')}" for name in names]
    return [f"--{name}" for name in names]


def _declaration(setting: SettingSyntax) -> Any:
    """Typer reads numbers. All other checks are the settings' own, as for a file."""
    kind: Any = bool if setting.form == "switch" else list[str] if setting.form in _REPEATED else str
    if setting.form == "numbers" or setting.main_type in (int, float):
        kind = tuple[(float,) * setting.count] if setting.count else setting.main_type  # type: ignore[misc]
    flag = typer.Option(
        *spellings(setting),
        help=_help(setting),
        metavar=setting.metavar or None,
        show_default=False,
    )
    return Annotated[kind | None, flag]


def _help(setting: SettingSyntax) -> str:
    default = setting.field.default
    sentences = [setting.meaning]
    if default or default == 0:
        items = default if isinstance(default, tuple) else [default]
        sentences.append(f"Default: {' '.join(str(each).lower() for each in items)}.")
    if setting.form in _REPEATED:
        sentences.append("Repeatable.")
    return " ".join(sentences).replace("`", "")
