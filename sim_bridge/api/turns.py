"""Has the calls on one world, from any thread and through any handle, take turns."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar

from sim_bridge.common.errors import SimBridgeError

_Class = TypeVar("_Class", bound=type)
CLOSED = "This Simulation is closed."


def taking_turns(*, but: tuple[str, ...] = ()) -> Callable[[_Class], _Class]:
    """For a class whose objects have an `_engine`. Covers the public methods and properties that it defines itself."""

    def decorate(cls: _Class) -> _Class:
        for name, member in list(vars(cls).items()):
            if name.startswith("_") or name in but:
                continue
            if isinstance(member, property):
                setattr(cls, name, property(_in_turn(member.fget), member.fset and _in_turn(member.fset)))
            elif callable(member):
                setattr(cls, name, _in_turn(member))
        return cls

    return decorate


def _in_turn(method: Any) -> Any:
    @functools.wraps(method)
    def call(self: Any, *arguments: Any, **keywords: Any) -> Any:
        engine = self._engine
        with engine.turn:
            if engine.is_closed:
                raise SimBridgeError(CLOSED)
            return method(self, *arguments, **keywords)

    return call
