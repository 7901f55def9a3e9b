"""How each setting is written as a flag, a launch argument and a ROS parameter. That follows from its type."""

import json
import shlex
from dataclasses import dataclass
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic.fields import FieldInfo

from sim_bridge.common import settings
from sim_bridge.common.files import Place
from sim_bridge.common.setting_names import declared_settings
from sim_bridge.common.validation import nested_settings
from sim_bridge.common.yaml_file import parse_yaml

Form = Literal["switch", "value", "numbers", "words", "paths", "pairs", "yaml"]
_METAVARS = {int: "INTEGER", float: "NUMBER", Path: "PATH"}
_MAY_BE_EMPTY = ("frame_prefix",)
_MAY_NAME_NONE = ("actuate",)


@dataclass(frozen=True)
class SettingSyntax:
    name: str
    group: str
    """The name of the class that declares it."""
    meaning: str
    field: FieldInfo

    @property
    def main_type(self) -> Any:
        """Without its constraints. Of several, the collection."""
        return self._types[0]

    @property
    def form(self) -> Form:
        main = self.main_type
        if nested_settings(self.field.annotation):
            return "yaml"
        if get_origin(main) is dict:
            return "pairs"
        if get_origin(main) is list or ... in get_args(main):
            return "paths" if _alternatives(get_args(main)[0]) == [Path] else "words"
        if get_origin(main) is tuple:
            return "numbers"
        return "switch" if self._types == [bool] else "value"

    @property
    def count(self) -> int:
        """How many numbers it takes, where that is its form."""
        return len(get_args(self.main_type))

    @property
    def metavar(self) -> str:
        """What stands for its value in the help."""
        if self._types == [bool, int]:
            return "[PORT]"
        if self.form == "value":
            path = "PATH" if settings.is_location(self.field) else "TEXT"
            return "|".join(map(str, self._choices)) or _METAVARS.get(self.main_type, path)
        if self.form == "numbers":
            return " ".join(["N"] * self.count)
        if self.name in _MAY_NAME_NONE:
            return "[NAME:=]VALUE"
        return {"switch": "", "words": "WORDS", "paths": "PATH", "pairs": "NAME:=VALUE", "yaml": "YAML"}[self.form]

    def from_flag(self, value: Any) -> Any:
        """None where the flag was left out, or left empty and empty text is not one of its values."""
        if self.form in ("words", "paths", "pairs"):
            value = [each for each in value or () if each]
        if value in (None, [], ()) or (value == "" and self.name not in _MAY_BE_EMPTY):
            return None
        return self._words(" ".join(value)) if self.form == "words" else value

    def from_text(self, text: str, place: Place) -> Any:
        """A launch argument is one text, with spaces between several values."""
        if self.form in ("numbers", "words"):
            return self._words(text.strip("[] ").replace(",", " "))
        try:
            return shlex.split(text) if self.form in ("paths", "pairs") else text
        except ValueError as error:
            raise place.error(f"{text!r} cannot be split at its spaces: {str(error).lower()}.") from None

    def to_setting(self, value: Any, place: Place) -> Any:
        """From a parameter, or what `from_flag` or `from_text` gave, to what a config file would hold."""
        if self.form == "yaml" and isinstance(value, str):
            return parse_yaml(value.encode(errors="replace"), str(place)).values
        if self.form != "pairs":
            return value
        pairs = [str(item).partition(":=") for item in (value if isinstance(value, list | tuple) else [value])]
        if self.name in _MAY_NAME_NONE:
            pairs = [each if each[1] else (settings.ALL, ":=", each[0]) for each in pairs]
        for name, arrow, _ in pairs:
            if not (name and arrow):
                raise place.error(f"'{name}' should have the form NAME:=VALUE.")
        return {name: value for name, _, value in pairs}

    def to_parameter(self, value: Any) -> Any:
        """From the setting's JSON form to a value that a ROS parameter can hold, and `to_setting` takes back."""
        if self.form == "pairs" and isinstance(value, dict):
            return [f"{name}:={each}" for name, each in value.items()]
        return json.dumps(value) if self.form == "yaml" else value

    def _words(self, text: str) -> Any:
        """A list, but for one word that stands in place of a list."""
        word = text.strip()
        if word.lower() in ("true", "false"):
            return word.lower() == "true"
        return word if word in self._choices else text.split()

    @property
    def _types(self) -> list[Any]:
        return _alternatives(self.field.annotation)

    @property
    def _choices(self) -> list[Any]:
        return [choice for each in self._types if get_origin(each) is Literal for choice in get_args(each)]


def _alternatives(annotation: Any) -> list[Any]:
    """The bare types that it allows besides None, collections first."""
    if get_origin(annotation) is Annotated:
        return _alternatives(get_args(annotation)[0])
    if get_origin(annotation) not in (Union, UnionType):
        return [] if annotation is NoneType else [annotation]
    types = [bare for each in get_args(annotation) for bare in _alternatives(each)]
    return sorted(types, key=lambda each: get_origin(each) not in (dict, tuple, list))


SYNTAX = {
    name: SettingSyntax(name, group, meaning, getattr(settings, group).model_fields[name])
    for name, (group, meaning) in declared_settings().items()
}
