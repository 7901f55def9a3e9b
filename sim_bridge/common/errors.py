"""The exceptions that bad input raises, and the wording that their messages share."""

import difflib
from collections.abc import Collection, Hashable, Iterable

_MOST_CHOICES_LISTED = 20


class SimBridgeError(Exception):
    """Input or a request that cannot be used. The message gives the place, the cause and the way out."""


class ArgumentError(SimBridgeError, TypeError, ValueError):
    """An argument is of a type or a shape that the call cannot take."""


class NameTakenError(SimBridgeError):
    """A robot was to get a name that another has."""


class UnknownEntityError(SimBridgeError):
    """No robot has that name."""


class MissingAssetError(SimBridgeError):
    """A description names a file that it cannot do without, and that is not there."""


class PhysicsError(SimBridgeError):
    """MuJoCo could not go on. The state is the last good one."""


class DivergedError(PhysicsError):
    """A step gave absurd velocities, and was undone."""


class SimTimeoutError(SimBridgeError, TimeoutError):
    """The simulated time that `run_until` was given has passed."""


class PluginError(SimBridgeError):
    """Another package's device cannot be loaded, or has raised an exception."""


def is_among(name: str, choices: Collection[str]) -> bool:
    if not isinstance(name, Hashable):
        raise ArgumentError(f"The name is {name!r}: it should be one name, as text.")
    return name in choices


def suggest(wrong: str, choices: Iterable[str]) -> str:
    """The sentences that follow a wrong name: the nearest right one, and all of them where they are few."""
    names = sorted(choices)
    if not names:
        return "There are none."
    sentences = [f"Did you mean '{name}'?" for name in difflib.get_close_matches(wrong[:200], names, n=1, cutoff=0.5)]
    more = ", ..." if len(names) > _MOST_CHOICES_LISTED else "."
    return " ".join([*sentences, f"Choices: {', '.join(names[:_MOST_CHOICES_LISTED])}{more}"])


def meant(written: str, known: Collection[str]) -> str | None:
    """The known name of which this is a slip. Tools add names of their own, so one that is like none is no slip."""
    if written in known:
        return None
    plain = written.strip().lower()
    shuffled = (each for each in known if sorted(each) == sorted(plain))
    return next(shuffled, None) or next(iter(difflib.get_close_matches(plain[:200], known, n=1, cutoff=0.85)), None)
