"""Compiles specs, and turns what MuJoCo has to say into this package's errors and log."""

import warnings

import mujoco

from sim_bridge.common.files import Place
from sim_bridge.common.notes import log

_HARMLESS = "Attaching a spec with an empty prefix"
"""The harm would be a default class with no name, and those that we attach so have one."""


def _log_warning(text: str, source: object = None) -> None:
    if _HARMLESS not in text:
        log.warning("%sMuJoCo: %s", f"{source}: " if source else "", text)


# Without a handler, MuJoCo prints its warnings and appends them to a file in the working folder.
mujoco.set_mju_user_warning(_log_warning)


def one_line(error: Exception) -> str:
    return "; ".join(filter(None, str(error).removeprefix("Error: ").splitlines()))


def compile_spec(spec: mujoco.MjSpec, place: Place) -> mujoco.MjModel:
    try:
        with warnings.catch_warnings(record=True) as raised:
            warnings.simplefilter("always")
            model = spec.compile()
    except (ValueError, mujoco.FatalError) as error:
        raise place.error(f"MuJoCo cannot build this: {one_line(error)}") from None
    for each in raised:
        _log_warning(str(each.message), place)
    return model
