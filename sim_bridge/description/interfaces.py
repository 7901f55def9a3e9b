"""Which ros2_control interfaces each joint, sensor and GPIO has."""

from dataclasses import dataclass
from pathlib import Path

from sim_bridge.common.files import Place


@dataclass(frozen=True)
class Component:
    """`kind` is joint, sensor or gpio. `initial` holds the initial values of its state interfaces."""

    kind: str
    name: str
    place: Place
    commands: tuple[str, ...]
    states: tuple[str, ...]
    initial: dict[str, float]
    parameters: dict[str, str]


@dataclass(frozen=True)
class ManagerSetup:
    """What a description says of its own controller manager: parameter files, a namespace, and `old:=new` rules."""

    files: tuple[Path, ...] = ()
    namespace: str = ""
    remappings: tuple[str, ...] = ()
    name: str = "controller_manager"


@dataclass(frozen=True)
class ControlBlock:
    name: str
    parameters: dict[str, str]
    """The hardware's."""
    components: tuple[Component, ...]
    hardware: str = ""
    """The name of its plugin."""
