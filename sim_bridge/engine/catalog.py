"""Every kind of device: those in sim_bridge.devices, and those that other packages offer as entry points."""

import functools
import importlib
import importlib.metadata
import pkgutil
import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager

from sim_bridge import devices
from sim_bridge.common.errors import PluginError, SimBridgeError
from sim_bridge.common.files import Place
from sim_bridge.common.notes import Notes
from sim_bridge.engine.containment import contained, describe
from sim_bridge.formats.gazebo.plugins import plain_name
from sim_bridge.plugin import Device, DeviceTag, GazeboPlugin, GazeboSensor, Mount, Sensor
from sim_bridge.plugin.mount import RobotContext

ENTRY_POINTS = "sim_bridge.devices"


@functools.cache
def built_in() -> dict[str, type[Device]]:
    """By kind, in the order of their modules' names."""
    modules = (f"{devices.__name__}.{each.name}" for each in pkgutil.iter_modules(devices.__path__))
    members = (member for module in modules for member in vars(importlib.import_module(module)).values())
    return {each.kind: each for each in members if _is_device(each) and "kind" in vars(each)}


def _is_device(member: object) -> bool:
    return isinstance(member, type) and issubclass(member, Device)


@functools.cache
def _offered(_search_path: tuple[str, ...]) -> dict[str, list[importlib.metadata.EntryPoint]]:
    found: dict[str, list[importlib.metadata.EntryPoint]] = {}
    for entry in importlib.metadata.entry_points(group=ENTRY_POINTS):
        found.setdefault(entry.name, []).append(entry)
    return found


def _package(entry: importlib.metadata.EntryPoint) -> str:
    return entry.dist.name if entry.dist else entry.module


@contextmanager
def _blaming(kind: type[Device], place: Place) -> Iterator[None]:
    try:
        yield
    except SimBridgeError:
        raise
    except Exception as error:
        if kind._package == Device._package:
            raise
        raise PluginError(
            f"{place}: the plugin '{kind.kind}', from the package {kind._package}, raised {describe(error)}."
        ) from error


class Catalog:
    """Another package's device is imported only when a tag names it.

    It wins over a built-in one, so that a release which adds that name changes nothing for its users.
    """

    def __init__(self) -> None:
        self._loaded: dict[tuple[importlib.metadata.EntryPoint, ...], type[Device]] = {}
        self._by_kind: dict[str, type[Device]] = {}
        """An entry point for a Gazebo tag may have another name than its class's kind."""

    @property
    def _offered(self) -> dict[str, list[importlib.metadata.EntryPoint]]:
        return _offered(tuple(sys.path))

    def kind(self, name: str, place: Place) -> type[Device]:
        """The class for a `DeviceTag.kind`."""
        if name not in self._offered:
            return built_in().get(name) or self._by_kind[name]
        entries = tuple(self._offered[name])
        if entries not in self._loaded:
            self._loaded[entries] = loaded = self._load(name, place)
            self._by_kind[loaded.kind] = loaded
        return self._loaded[entries]

    def build(self, robot: RobotContext, tag: DeviceTag, label: str) -> Device:
        kind = self.kind(tag.kind, tag.place)
        with _blaming(kind, tag.place):
            device = kind(Mount(robot, tag, label, tag.settings(kind.Settings, robot.notes)))
            for part in device._parts if kind._package != Device._package else ():
                part.functions()  # so that a kernel which does not compile refuses its robot, and stops no step
        return device

    def isaac_tags(self, *, sensors: bool) -> Collection[str]:
        own = (name for name, kind in built_in().items() if kind.has_isaac_tag and issubclass(kind, Sensor) == sensors)
        return {*own, *self._offered}

    def check_isaac_tag(self, tag: DeviceTag, *, is_sensor: bool) -> None:
        if issubclass(self.kind(tag.kind, tag.place), Sensor) != is_sensor:
            what, form = ("no", f"<{tag.kind}>") if is_sensor else ("a", f'<sensor type="{tag.kind}">')
            raise tag.place.error(f"'{tag.kind}' is {what} sensor. Write it as {form}.")

    def reads_sensor(self, gazebo_type: str) -> bool:
        return gazebo_type in self._offered or any(gazebo_type in each.gazebo_sensors for each in built_in().values())

    def read_sensor(self, sensor: GazeboSensor) -> list[DeviceTag]:
        place = sensor.element.place
        claimants = (each for each in built_in().values() if sensor.type in each.gazebo_sensors)
        kind = self.kind(sensor.type, place) if sensor.type in self._offered else next(claimants)
        with _blaming(kind, place):
            return list(kind.from_gazebo_sensor(sensor))

    def read_plugin(self, plugin: GazeboPlugin) -> list[DeviceTag] | None:
        place = plugin.element.place
        offered = (self.kind(name, place) for name in self._offered if plain_name(name) in plugin.names)
        own = (each for each in built_in().values() if {*each.gazebo_plugins} & {*plugin.names})
        kind = next(offered, None) or next(own, None)
        if kind is None:
            return None
        with _blaming(kind, place):
            return list(kind.from_gazebo_plugin(plugin))

    def commanded_joints(self, tag: DeviceTag, notes: Notes) -> Mapping[str, Sequence[str]]:
        kind = self.kind(tag.kind, tag.place)
        with _blaming(kind, tag.place):
            return kind.commanded_joints(tag.settings(kind.Settings, notes))

    def _load(self, name: str, place: Place) -> type[Device]:
        entry, *rivals = self._offered[name]
        plugin = f"{place}: the plugin '{name}', from the package {_package(entry)},"
        if rivals:
            raise PluginError(f"{plugin} is offered by {_package(rivals[0])} too. Uninstall one of them.")
        try:
            kind = entry.load()
        except (Exception, SystemExit) as error:
            raise PluginError(f"{plugin} cannot be imported: {describe(error)}.") from error
        if not (_is_device(kind) and hasattr(kind, "kind")):
            raise PluginError(f"{plugin} is {entry.value}, which should be a sim_bridge.plugin.Device with a `kind`.")
        return contained(kind, _package(entry))


CATALOG = Catalog()
