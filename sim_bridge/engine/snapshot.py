"""Saves an engine's whole state, and goes on from a saved one."""

from pathlib import Path

import numpy as np

from sim_bridge.actuators import SurfaceGripper
from sim_bridge.common.files import Place
from sim_bridge.common.frames import Pose
from sim_bridge.common.settings import JointSettings, RobotSettings
from sim_bridge.engine import snapshot_file
from sim_bridge.engine.building import build_instances
from sim_bridge.engine.core import Engine
from sim_bridge.engine.instance import Instance
from sim_bridge.engine.snapshot_file import Header, SavedRobot
from sim_bridge.formats.source import Request
from sim_bridge.plugin.scene import Scene

_MUJOCO_STATE = (
    *("qpos", "qvel", "act", "history", "qacc_warmstart", "ctrl", "qfrc_applied", "xfrc_applied", "eq_active"),
    *("mocap_pos", "mocap_quat", "userdata", "plugin_state"),
)
_NOT_STRUCTURAL = {"description", "name", "namespace", "xyz", "rpy", "package_paths", "xacro_args", "actuate", "joints"}
"""A robot that differs from a saved one only in these settings can take its state."""


def save(engine: Engine, path: Path) -> None:
    """Writes a snapshot."""
    instances = list(engine.instances.values())
    header = Header(
        time_ns=engine.time_ns,
        step_ns=engine.step_ns,
        gravity=engine.world.facts.gravity,
        seed=engine.run.seed,
        world=engine.world.facts.fingerprint,
        world_file=engine.world.place.file,
        robots=tuple(map(_saved, instances)),
    )
    arrays = _physics_state(engine.scene) | _part_states(instances) | {"time": np.array(engine.scene.data.time)}
    snapshot_file.write(path, header, arrays)


def restore(engine: Engine, path: Path) -> None:
    """Robots that the snapshot lacks are deleted, and those that the engine lacks are spawned."""
    place = Place(str(path))
    header, arrays = snapshot_file.read(path)
    _check_same_world(engine, header, place)
    instances = _cast(engine, header, place)
    is_same_cast = instances == list(engine.instances.values())
    scene = engine.scene if is_same_cast else engine.compile(instances)
    _check_arrays(scene, instances, arrays, place)

    engine.adopt(scene, instances)
    engine.run = engine.run.model_copy(update={"seed": header.seed})
    engine.set_time(header.time_ns)
    for instance, saved in zip(instances, header.robots, strict=True):
        instance.start = Pose(np.array(saved.start_position), np.reshape(saved.start_rotation, (3, 3)))
        instance.reset(header.time_ns)
        for name in instance.joints:
            instance.override(name, saved.settings.joints.get(name, JointSettings()))
        for sensor in instance.sensors:
            sensor.reseed(header.seed)
    for name, view in (_physics_state(scene) | _part_states(instances)).items():
        if name.endswith("/values") and arrays[name].shape != view.shape:
            _part_states(instances)[name.replace("/values", "/number")][...] = 0
        else:
            view[...] = arrays[name]
    scene.data.time = float(arrays["time"])
    for device in (device for instance in instances for device in instance.all_devices()):
        device.restored()
    engine.invalidate()


def _saved(instance: Instance) -> SavedRobot:
    settings = instance.settings
    paths = tuple(path.absolute() for path in settings.package_paths)
    joints = {name: override for name, override in instance.overrides.items() if override != JointSettings()}
    controllers = settings.controllers and settings.controllers.absolute()
    return SavedRobot(
        name=instance.name,
        namespace=instance.namespace,
        urdf=instance.description.text,
        folder=instance.description.packages.folder,
        settings=settings.model_copy(update={"joints": joints, "package_paths": paths, "controllers": controllers}),
        start_position=instance.start.position.tolist(),
        start_rotation=tuple(instance.start.rotation.flat),
    )


def _physics_state(scene: Scene) -> dict[str, np.ndarray]:
    return {f"physics/{name}": getattr(scene.data, name) for name in _MUJOCO_STATE}


def _part_states(instances: list[Instance]) -> dict[str, np.ndarray]:
    states: dict[str, np.ndarray] = {}
    for index, instance in enumerate(instances):
        parts = {f"joint {name}": servo.state() for name, servo in instance.servos.items()}
        parts |= {device.label: device.state() for device in instance.all_devices()}
        states |= {f"{index}/{part}/{name}": view for part, views in parts.items() for name, view in views.items()}
    return states


def _check_same_world(engine: Engine, header: Header, place: Place) -> None:
    world = engine.world
    if header.world != world.facts.fingerprint:
        raise place.error(f"it was saved in the world {header.world_file}, which differs from {world.place.file}.")
    if header.step_ns != engine.step_ns or header.time_ns % engine.step_ns:
        raise place.error(f"it was saved with a timestep of {header.step_ns / 1e9:g}, not {engine.step_ns / 1e9:g}.")
    if header.gravity != world.facts.gravity:
        raise place.error(f"it was saved with a gravity of {header.gravity}, not {world.facts.gravity}.")


def _cast(engine: Engine, header: Header, place: Place) -> list[Instance]:
    """The snapshot's robots in its order: those already present where they are the same, else new ones."""

    def structure(settings: RobotSettings) -> dict[str, object]:
        return settings.model_dump(exclude=_NOT_STRUCTURAL) | {"controllers": settings.controllers is None}

    if len({saved.name for saved in header.robots}) < len(header.robots):
        raise place.error("it is damaged: two robots have one name.")
    found, requests = {}, []
    for saved in header.robots:
        present = engine.instances.get(saved.name)
        if (
            present
            and (present.description.text, present.namespace) == (saved.urdf, saved.namespace)
            and structure(present.settings) == structure(saved.settings)
        ):
            found[saved.name] = present
            continue
        label = f"{place} (robot '{saved.name}')"
        given = {"description": label, "name": saved.name, "namespace": saved.namespace, "xacro_args": {}}
        settings = saved.settings.model_copy(update=given)
        requests.append(Request(settings, lambda _: place, saved.urdf, saved.folder, allow_xacro=False))
    found |= {each.name: each for each in build_instances(requests, [*found.values()], engine.run, engine.world)}
    return [found[saved.name] for saved in header.robots]


def _check_arrays(scene: Scene, instances: list[Instance], arrays: dict[str, np.ndarray], place: Place) -> None:
    """A sensor's newest sample may have any size: one that does not fit is dropped."""
    for name, view in (_physics_state(scene) | _part_states(instances) | {"time": np.zeros(())}).items():
        saved = arrays.get(name)
        if saved is None or saved.dtype != view.dtype or (saved.shape != view.shape and not name.endswith("/values")):
            raise place.error(f"it is damaged, or a robot's files have changed: '{name}' does not fit.")
        if np.isinf(saved).any() or (np.isnan(saved).any() and not name.endswith("/command")):
            raise place.error(f"it is damaged: '{name}' is not finite.")
    for index, instance in enumerate(instances):
        for gripper in (each for each in instance.devices if isinstance(each, SurfaceGripper)):
            if not 0 <= arrays[f"{index}/{gripper.label}/body"] < scene.model.nbody:
                raise place.error(f"it is damaged: {gripper} holds a body that does not exist.")
