"""The base of every group of settings, the value types that they share, and their error messages.

A setting is declared once, as a pydantic field whose docstring is its meaning. The readers of XML and YAML, the
checks and the reference pages all derive from that declaration.
"""

import math
import os
import reprlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, field_validator
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails

from sim_bridge.common.errors import suggest
from sim_bridge.common.files import Place
from sim_bridge.common.limits import MAX_RATE_HZ

KeyPath = tuple[str | int, ...]


class Settings(BaseModel):
    """A pydantic model of a tag's children, with a field for each. It is frozen, and refuses NaN and infinities."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        # Reading the fields' docstrings would take a tenth of a warm start. Only the reference pages need them.
        use_attribute_docstrings="SIM_BRIDGE_DOCUMENTING" in os.environ,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    @field_validator("*", mode="wrap")
    @classmethod
    def _whole_number_in_any_notation(cls, value: Any, check: Callable[[Any], Any]) -> Any:
        """Such as a width of 6.4e2, or a version in quotes."""
        try:
            return check(value)
        except ValidationError as error:
            if isinstance(value, str) and error.errors()[0]["type"] in ("int_parsing", "literal_error"):
                with suppress(ValueError):
                    return check(float(value))
            raise


S = TypeVar("S", bound=Settings)


class SettingError(ValueError):
    """For a check that spans several settings to raise: `key` is the one to point at."""

    def __init__(self, key: str, cause: str) -> None:
        super().__init__(cause)
        self.key = key


def as_list(value: Any) -> list[Any]:
    """The items of "1 2 3", of a sequence or an array, or the one item that `value` is."""
    if isinstance(value, str):
        return list(value.split())
    dimensions = getattr(value, "ndim", 0)  # importing NumPy to ask would slow the command line's help
    return list(value) if isinstance(value, Sequence) or dimensions else [value]


def counted(*counts: int) -> BeforeValidator:
    """Takes a list of numbers as text or as a sequence, and insists on one of these lengths."""

    def check(value: Any) -> list[Any]:
        items = as_list(value)
        if len(items) not in counts:
            raise ValueError(f"it needs {' or '.join(map(str, counts))} numbers, not {len(items)}")
        return items

    return BeforeValidator(check)


def _of_unit_length(axis: tuple[float, ...]) -> tuple[float, ...]:
    if (length := math.hypot(*axis)) < 1e-9:
        raise ValueError("it should be a direction, such as 1 0 0")
    return tuple(each / length for each in axis)


_ONE_FOR_THREE = BeforeValidator(lambda items: items * 3 if len(items) == 1 else items)
_LARGEST = 1e15
_COMPARISONS = {
    "gt": "greater than",
    "ge": "greater than or equal to",
    "lt": "less than",
    "le": "less than or equal to",
}

Number = Annotated[float, Field(ge=-_LARGEST, le=_LARGEST)]
"""A finite number."""
NonNegative = Annotated[float, Field(ge=0, le=_LARGEST)]
"""A number of 0 or more."""
Positive = Annotated[float, Field(gt=0, le=_LARGEST)]
"""A number above 0."""
Rate = Annotated[float, Field(ge=0.001, le=MAX_RATE_HZ)]
"""In hertz, from 0.001 to 100,000."""
TopicName = Annotated[str, Field(pattern="[^/]")]
"""Text that is more than slashes."""
Vector = Annotated[tuple[Number, Number, Number], counted(3)]
"""Three numbers."""
Direction = Annotated[Vector, AfterValidator(_of_unit_length)]
"""Three numbers that are not all 0, which are scaled to a length of 1."""
PerAxis = Annotated[tuple[Number, Number, Number], _ONE_FOR_THREE, counted(1, 3)]
"""Three numbers, or one for all three axes."""
NonNegativePerAxis = Annotated[tuple[NonNegative, NonNegative, NonNegative], _ONE_FOR_THREE, counted(1, 3)]
"""As `PerAxis`, of 0 or more."""


@dataclass(frozen=True)
class Raw:
    """Settings as they were read, unchecked: nested mappings and lists, and the place of each key."""

    values: Any
    locate: Callable[[KeyPath], Place]

    @classmethod
    def at(cls, place: Place, values: Any, places: Mapping[KeyPath, Place] | None = None) -> "Raw":
        """`place` stands for every key that has none in `places`."""

        def locate(keys: KeyPath) -> Place:
            known = places or {}
            return next((known[keys[:n]] for n in range(len(keys), 0, -1) if keys[:n] in known), place)

        return cls(values, locate)

    def check(self, model: type[S]) -> S:
        """Raises SimBridgeError for the first mistake, with its place, its value and what is valid."""
        try:
            return model.model_validate(self.values)
        except ValidationError as error:
            details = min(error.errors(), key=lambda details: details["type"] != "extra_forbidden")
        keys = details["loc"]
        cause = details.get("ctx", {}).get("error")
        if isinstance(cause, SettingError):
            raise self.locate((*keys, cause.key)).error(f"{cause}.")
        raise self.locate(keys).error(_explain(model, details))


def nested_settings(annotation: Any) -> type[Settings] | None:
    """The group of settings that a field holds, be it optional, listed or keyed."""
    if not get_args(annotation):
        return annotation if isinstance(annotation, type) and issubclass(annotation, Settings) else None
    return next(filter(None, map(nested_settings, get_args(annotation))), None)


def _bounds(declared: Any, *kinds: str) -> Iterator[str]:
    """In words, wherever they are in a field or a type. Those that only keep numbers sane are left out."""
    for kind in kinds:
        if isinstance(bound := getattr(declared, kind, None), int | float) and abs(bound) < _LARGEST:
            yield f"{_COMPARISONS[kind]} {bound:g}"
    inner = [declared.annotation, *declared.metadata] if isinstance(declared, FieldInfo) else get_args(declared)
    for each in inner:
        yield from _bounds(each, *kinds)


def _explain(model: type[Settings], details: ErrorDetails) -> str:
    keys, kind, value = details["loc"], details["type"], details["input"]
    name = ".".join(key for key in keys if isinstance(key, str) and "[" not in key and key != "*") or "the content"
    if kind == "missing":
        return f"{name} is missing."
    for key in keys[:-1]:
        if key in model.model_fields:
            model = nested_settings(model.model_fields[str(key)].annotation) or model
    if kind == "extra_forbidden":
        return f"'{keys[-1]}' is not a setting here. {suggest(str(keys[-1]), model.model_fields)}"
    cause = details["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    if field := model.model_fields.get(name.rpartition(".")[2]):
        lower, upper = set(_bounds(field, "gt", "ge")), set(_bounds(field, "lt", "le"))
        if kind.startswith(("greater_than", "less_than")) and len(lower) == len(upper) == 1:
            cause = f"it should be {lower.pop()} and {upper.pop()}"
    if kind in ("model_type", "dict_type"):
        cause = "it should hold named settings"
    if kind in ("float_parsing", "int_parsing") and "," in str(value):
        cause = "write decimals with a point, and put spaces between numbers"
    if kind in ("float_parsing", "int_parsing") and {"(", ")"} & set(str(value)):
        cause = "that was read as one of its numbers. Write a list as [1.5, 0, 2], or as 1.5 0 2"
    return f"{name} is {reprlib.repr(value) if len(str(value)) > 80 else repr(value)}: {cause}."
