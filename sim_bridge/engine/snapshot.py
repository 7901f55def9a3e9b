"""Saves an engine's whole state, and goes on from a saved one."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import mujoco
import numpy as np

from sim_bridge.common.files import Place
from sim_bridge.common.frames import Pose
from sim_bridge.common.settings import JointSettings, RobotSettings, rebased
from sim_bridge.description.robot import Description
from sim_bridge.engine import snapshot_file
from sim_bridge.engine.building import build_instances, read_request
from sim_bridge.engine.core import Engine
from sim_bridge.engine.first_layout import first_layout
from sim_bridge.engine.instance import Instance
from sim_bridge.engine.latecomers import latecomers
from sim_bridge.engine.snapshot_file import Header, SavedRobot
from sim_bridge.engine.state_layout import Layout, Translation
from sim_bridge.formats.ros2_control import without_added_blocks
from sim_bridge.formats.source import Request
from sim_bridge.model.fingerprint import first_difference
from sim_bridge.physics import sleep
from sim_bridge.plugin import Device, Sensor

_NOT_STRUCTURAL = {"description", "name", "namespace", "xyz", "rpy", "package_paths", "xacro_args", "actuate", "joints"}
"""A robot that differs from a saved one only in these settings can take its state."""
_OF_THE_WORLD = {
    "world",
    "package_paths",
    "xacro_args",
    "bridge_config",
    "renderer",
    "quality",
    "spherical_coordinates",
}
_SLEEPERS = "physics/tree_asleep"


def save(engine: Engine, path: Path) -> None:
    """Writes a snapshot."""
    instances = list(engine.instances.values())
    header = Header(
        time_ns=engine.time_ns,
        step_ns=engine.step_ns,
        gravity=engine.world.facts.gravity,
        water=engine.run.water,
        wind=engine.run.wind,
        seed=engine.run.seed,
        world=engine.world.facts.fingerprint,
        world_file=engine.world.place.file,
        world_traits=engine.world.facts.traits,
        robots=tuple(map(_saved, instances)),
        alterations=dict(engine.alterations.by_body),
        world_settings=rebased(engine.run, engine.folder).model_dump(mode="json", include=_OF_THE_WORLD),
        has_every_device=True,
    )
    model, data = engine.scene.model, engine.scene.data
    layout = Layout.of(model)
    physics = {f"physics/{name}": getattr(data, name) for name in (*layout.shapes(), *engine.world.facts.state_sizes)}
    physics |= {_SLEEPERS: data.tree_asleep} if sleep.has_crowd(model) else {}
    parts = {f"{key}/{name}": view for key, _, views in _parts(instances) for name, view in views.items()}
    snapshot_file.write(path, header, layout, physics | parts | {"time": np.array(data.time)})


def restore(engine: Engine, path: Path) -> None:
    """Robots that the snapshot lacks are deleted, and those that the engine lacks are spawned.

    A joint, a device or a field that has no saved state, because it is new in this release, is as after a reset.
    """
    place = Place(str(path))
    header, layout, arrays = snapshot_file.read(path)
    staying, world_key = latecomers(engine, header)
    _check_same_world(engine, header, world_key, place)
    instances = [*_cast(engine, header, place), *staying]
    is_same_cast = instances == list(engine.instances.values())
    scene = engine.scene if is_same_cast else engine.compile(instances)
    present = Layout.of(scene.model)
    saved_bodies = np.size(arrays.get("physics/xfrc_applied", ())) // 6
    layout = layout or first_layout(header.robots, present, engine.world.facts.bodies, saved_bodies)
    translation = Translation(layout, present)
    _check_physics(layout, engine.world.facts.state_sizes, arrays, place)
    _check_parts(instances, translation, arrays, place)
    sleepers = arrays.get(_SLEEPERS) if translation.is_same and sleep.has_crowd(scene.model) else None
    if sleepers is not None:
        _check_array(_SLEEPERS, sleepers, scene.data.tree_asleep, place)
        if not sleep.is_sound(sleepers):
            raise place.error(f"it is damaged: '{_SLEEPERS}' does not fit.")

    engine.alterations.by_body = header.alterations
    engine.adopt(scene, instances)
    engine.run = engine.run.model_copy(update={"seed": header.seed})
    mujoco.mj_resetData(scene.model, scene.data)
    engine.set_time(header.time_ns)
    for instance in staying:
        instance.reset()
    for instance, saved in zip(instances, header.robots, strict=False):
        instance.start = Pose(np.array(saved.start_position), np.reshape(saved.start_rotation, (3, 3)))
        instance.reset()
        for name in instance.joints:
            instance.override(name, saved.settings.joints.get(name, JointSettings()))
    _restore_physics(engine, translation, arrays)
    for instance in instances:
        for name, servo in instance.servos.items():
            servo.hold(scene.data.qpos[instance.qpos_of[name]])
    for key, device, views in _parts(instances):
        saved_views = {name: arrays[f"{key}/{name}"] for name in views if f"{key}/{name}" in arrays}
        if device:
            _restore_device(device, views, saved_views, translation, header.seed)
        else:
            for name, values in saved_views.items():
                views[name][...] = values
    engine.announce_arrangement()
    engine.invalidate()
    if sleepers is not None:
        engine.refresh()
        sleep.put_back(scene.model, scene.data, sleepers)
        engine.invalidate()


def _restore_physics(engine: Engine, translation: Translation, arrays: dict[str, np.ndarray]) -> None:
    data = engine.scene.data
    physics = {name.removeprefix("physics/"): values for name, values in arrays.items() if name.startswith("physics/")}
    translation.apply(physics, data)
    for name, worlds_share in engine.world.facts.state_sizes.items():
        size = physics[name].size if physics[name].shape == getattr(data, name).shape else worlds_share
        getattr(data, name).flat[:size] = physics[name].flat[:size]
    data.time = float(arrays["time"])
    mujoco.mj_kinematics(engine.scene.model, data)


def _restore_device(
    device: Device, views: dict[str, np.ndarray], saved: dict[str, np.ndarray], translation: Translation, seed: int
) -> None:
    device._reseed(seed)
    device.teleported()
    if isinstance(device, Sensor):
        fits = "values" in saved and saved["values"].shape == views["values"].shape
        if not fits or (device.is_heavy and not translation.is_same):  # a sample of a model that was built otherwise
            saved = {name: values for name, values in saved.items() if name not in ("values", "number")}
    for name, values in saved.items():
        views[name][...] = translation.bodies[int(values)] if name in device.saved_bodies else values
    device._after_restore()


def _saved(instance: Instance) -> SavedRobot:
    settings = rebased(instance.settings, Path.cwd())
    joints = {name: override for name, override in instance.overrides.items() if override != JointSettings()}
    return SavedRobot(
        name=instance.name,
        namespace=instance.namespace,
        urdf=instance.description.text,
        folder=instance.description.packages.folder,
        settings=settings.model_copy(update={"joints": joints, "description": instance.settings.description}),
        is_resident=instance.request.is_resident,
        start_position=instance.start.position.tolist(),
        start_rotation=tuple(instance.start.rotation.flat),
    )


def _parts(instances: list[Instance]) -> Iterator[tuple[str, Device | None, dict[str, np.ndarray]]]:
    """For each servo and device: its key in a snapshot, the device, and views of its state."""
    for index, instance in enumerate(instances):
        yield from ((f"{index}/joint {name}", None, servo.state()) for name, servo in instance.servos.items())
        yield from ((f"{index}/{device.label}", device, device._snapshot_views()) for device in instance.all_devices())


def _check_same_world(engine: Engine, header: Header, world_key: str, place: Place) -> None:
    world = engine.world
    differs = f"it was saved in the world {header.world_file}, which differs from {world.place.file}"
    if header.world_traits is None:
        if header.world != world_key:
            raise place.error(f"{differs}.")
    elif difference := first_difference(header.world_traits, world.facts.traits):
        raise place.error(f"{differs}: {difference}.")
    if header.step_ns != engine.step_ns or header.time_ns % engine.step_ns:
        raise place.error(f"it was saved with a timestep of {header.step_ns / 1e9:g}, not {engine.step_ns / 1e9:g}.")
    if header.gravity != world.facts.gravity:
        raise place.error(f"it was saved with a gravity of {header.gravity}, not {world.facts.gravity}.")
    for name in ("water", "wind"):
        if (saved := getattr(header, name)) != (present := getattr(engine.run, name)):
            raise place.error(f"it was saved with the {name} {saved or 'unset'}, not {present or 'unset'}.")


def _cast(engine: Engine, header: Header, place: Place) -> list[Instance]:
    """The snapshot's robots in its order: those already present where they are the same, else new ones."""
    if len({saved.name for saved in header.robots}) < len(header.robots):
        raise place.error("it is damaged: two robots have one name.")
    found, requests = {}, []
    for saved in header.robots:
        label = f"{place} (robot '{saved.name}')"
        given = {"description": label, "name": saved.name, "namespace": saved.namespace, "xacro_args": {}}
        settings = saved.settings.model_copy(update=given)
        request = Request(settings, lambda _: place, saved.urdf, saved.folder, allow_xacro=False)
        present = engine.instances.get(saved.name)
        if present and _is_same_robot(present, request):
            found[saved.name] = present
        else:
            requests.append(replace(request, is_resident=saved.is_resident))
    found |= {each.name: each for each in build_instances(requests, [*found.values()], engine.run, engine.world)}
    return [found[saved.name] for saved in header.robots]


def _is_same_robot(present: Instance, saved: Request) -> bool:
    """Reading the saved text again adds the interfaces of plugins that its release did not simulate."""

    def structure(settings: RobotSettings) -> dict[str, object]:
        files = {name: getattr(settings, name) is None for name in ("controllers", "bridge_config")}
        return rebased(settings, Path.cwd()).model_dump(exclude=_NOT_STRUCTURAL) | files

    def contents(description: Description) -> tuple[str, set[tuple[str, str]]]:
        commands = {(joint.name, each) for joint in description.components("joint") for each in joint.commands}
        return without_added_blocks(description.text), commands

    if present.namespace != saved.settings.namespace or structure(present.settings) != structure(saved.settings):
        return False
    return present.description.text == saved.text or contents(present.description) == contents(read_request(saved)[0])


def _check_physics(layout: Layout, worlds_shares: dict[str, int], arrays: dict[str, np.ndarray], place: Place) -> None:
    shapes = {f"physics/{name}": shape for name, shape in layout.shapes().items()} | {"time": ()}
    for name, shape in shapes.items():
        _check_array(name, arrays.get(name), np.zeros(shape), place)
    for name, size in worlds_shares.items():
        saved = arrays.get(f"physics/{name}", np.zeros(0))
        like = np.zeros(saved.shape if saved.size >= size else size, bool if name == "eq_active" else float)
        _check_array(f"physics/{name}", arrays.get(f"physics/{name}"), like, place)


def _check_parts(
    instances: list[Instance], translation: Translation, arrays: dict[str, np.ndarray], place: Place
) -> None:
    """A sensor's newest sample may have any size: one that does not fit is dropped."""
    for key, device, views in _parts(instances):
        for name, view in views.items():
            if (saved := arrays.get(f"{key}/{name}")) is None:
                continue
            is_sample = isinstance(device, Sensor) and name == "values"
            _check_array(f"{key}/{name}", saved, np.zeros(saved.shape, view.dtype) if is_sample else view, place)
            if device and name in device.saved_bodies and int(saved) not in translation.bodies:
                raise place.error(f"it is damaged: {device} holds a body that does not exist.")


def _check_array(name: str, saved: np.ndarray | None, like: np.ndarray, place: Place) -> None:
    """A joint's command is NaN where there is none."""
    if saved is None or saved.dtype != like.dtype or saved.shape != like.shape:
        raise place.error(f"it is damaged, or a robot's files have changed: '{name}' does not fit.")
    if np.isinf(saved).any() or (np.isnan(saved).any() and not name.endswith("/command")):
        raise place.error(f"it is damaged: '{name}' is not finite.")
