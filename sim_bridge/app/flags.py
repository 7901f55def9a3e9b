"""Gives a command a flag for each option."""

import functools
import inspect
from collections.abc import Callable, Collection
from typing import Annotated, Any

import typer

from sim_bridge.common.files import Place
from sim_bridge.common.option_names import SINGULARS
from sim_bridge.common.options import OPTIONS, Option

Flags = dict[str, Any]
Command = Callable[..., None]

_OPPOSITES = {"fixed": "floating"}
_REPEATED = ("words", "paths", "pairs")
_LAUNCH_ARGUMENTS = Annotated[list[str] | None, typer.Option("--launch-argument", hidden=True)]
"""NAME:=TEXT. The launch file passes its arguments on as they were typed, since it knows no types."""


def with_options(names: Collection[str]) -> Callable[[Command], Command]:
    """The command's parameter `flags` gets those of these options that were given."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def wrapper(launch_arguments: list[str] | None, **values: Any) -> None:
            flags = {name: OPTIONS[name].from_flag(values.pop(name)) for name in names}
            for name, _, text in (each.partition(":=") for each in launch_arguments or ()):
                value = OPTIONS[name].from_text(text, Place(f"launch argument {name}")) if name in names else text
                flags[name] = flags[name] + value if name in SINGULARS and flags[name] else value
            command(flags={name: value for name, value in flags.items() if value is not None}, **values)

        kind = inspect.Parameter.KEYWORD_ONLY
        own = [each.replace(kind=kind) for each in inspect.signature(command).parameters.values()]
        added = {name: _declaration(OPTIONS[name]) for name in names} | {"launch_arguments": _LAUNCH_ARGUMENTS}
        parameters = [each for each in own if each.name != "flags"]
        parameters += [inspect.Parameter(name, kind, default=None, annotation=each) for name, each in added.items()]
        wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        wrapper.__annotations__ = {each.name: each.annotation for each in parameters}
        return wrapper

    return decorate


def spellings(option: Option) -> list[str]:
    """As Typer takes them: a switch has its opposite after a slash."""
    names = [name.replace("_", "-") for name in (SINGULARS.get(option.name), option.name) if name]
    if option.form == "switch":
        return [f"--{name}/--{_OPPOSITES.get(name, f'no-{name}')}" for name in names]
    return [f"--{name}" for name in names]


def _declaration(option: Option) -> Any:
    """Typer reads numbers. All other checks are the settings' own, as for a file."""
    if option.name == "robot":
        return Annotated[str | None, typer.Argument(help=_help(option), metavar="WORLD_OR_ROBOT", show_default=False)]
    kind: Any = bool if option.form == "switch" else list[str] if option.form in _REPEATED else str
    if option.form == "numbers" or option.main_type in (int, float):
        kind = tuple[(float,) * option.count] if option.count else option.main_type  # type: ignore[misc]
    flag = typer.Option(
        *spellings(option),
        help=_help(option),
        metavar=option.metavar or None,
        show_default=False,
    )
    return Annotated[kind | None, flag]


def _help(option: Option) -> str:
    default = option.field.default
    sentences = [option.meaning]
    if default or default == 0:
        items = default if isinstance(default, tuple) else [default]
        sentences.append(f"Default: {' '.join(str(each).lower() for each in items)}.")
    if option.form in _REPEATED:
        sentences.append("Repeatable.")
    return " ".join(sentences).replace("`", "")
