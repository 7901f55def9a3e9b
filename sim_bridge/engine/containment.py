"""Keeps what another package's device raises from harming anything else: the device is switched off, and named."""

import functools
import traceback
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.plugin import Device, Sensor, Template

_QUIET_HOOKS = (
    *("bind", "reset", "saved_arrays", "restored", "woken", "rewound", "teleported", "held_bodies", "release"),
    *("arranged", "exerted_effort", "sources", "overlay"),
)
"""Called amid work on the whole world, which must go on. The next step tells of their failure."""
_LOUD_HOOKS = ("prepare", "measure", "interface_values")
_TAKING_CALLBACKS = ("listen", "serve", "publish", "publish_state", "call_at")


def describe(error: BaseException) -> str:
    """An exception, and the line that raised it."""
    text = f"{type(error).__name__}: {' '.join(str(error).split())[:1000].rstrip('.')}"
    frames = [each for each in traceback.extract_tb(error.__traceback__)[1:] if not each.filename.startswith("<")]
    return f"{text} ({frames[-1].filename}:{frames[-1].lineno})" if frames else text


def contained(kind: type[Device], package: str) -> type[Device]:
    """A subclass that behaves the same until something raises. Its kernels are compiled as they are added."""
    base = Sensor if issubclass(kind, Sensor) else Device
    members: dict[str, Any] = {"_package": package, "__module__": kind.__module__, "__doc__": kind.__doc__}
    members |= {name: _quiet(getattr(kind, name), getattr(base, name)) for name in _QUIET_HOOKS if hasattr(base, name)}
    members |= {name: _loud(getattr(kind, name)) for name in _LOUD_HOOKS if hasattr(base, name)}
    members |= {name: _with_loud_callbacks(getattr(kind, name)) for name in _TAKING_CALLBACKS if hasattr(base, name)}
    return type(kind)(kind.__name__, (kind,), members)  # type: ignore[misc]


def _quiet(method: Callable[..., Any], default: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def call(device: Device, *arguments: Any) -> Any:
        if not device._failure:
            try:
                return method(device, *arguments)
            except Exception as error:
                device._switch_off(f"it raised {describe(error)}")
                if hasattr(device, "scene"):
                    device.scene.stepper.record["has_raised"] = True
        return default(device, *arguments)

    return call


def _loud(method: Callable[..., Any]) -> Callable[..., Any]:
    """A SimBridgeError is a device's way to refuse bad input, and passes."""

    @functools.wraps(method)
    def call(device: Device, *arguments: Any, **options: Any) -> Any:
        if device._failure:
            raise device._failure
        try:
            return method(device, *arguments, **options)
        except SimBridgeError:
            raise
        except Exception as error:
            device._is_failure_told = True
            raise device._switch_off(f"it raised {describe(error)}") from error

    return call


def _with_loud_callbacks(method: Callable[..., Any]) -> Callable[..., Any]:
    def wrapped(device: Device, value: Any) -> Any:
        if isinstance(value, Template):
            return replace(value, fields=wrapped(device, value.fields), numbers=wrapped(device, value.numbers))
        return functools.partial(_loud(lambda _, *given: value(*given)), device) if callable(value) else value

    @functools.wraps(method)
    def call(device: Device, *arguments: Any, **options: Any) -> Any:
        options = {name: wrapped(device, value) for name, value in options.items()}
        return method(device, *(wrapped(device, value) for value in arguments), **options)

    return call
