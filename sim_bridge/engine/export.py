"""Writes a world as an MJCF file, with its assets, that plain MuJoCo opens."""

import math
import tempfile
import zipfile
from pathlib import Path

import mujoco

from sim_bridge.engine.composition import compose
from sim_bridge.engine.core import Engine
from sim_bridge.errors import SimBridgeError
from sim_bridge.model.names import body_name, scoped


def export(engine: Engine, folder: Path) -> Path:
    """Returns the XML file's path. The keyframe `start` holds the start positions, and the controls that keep them.

    Plain MuJoCo applies all of a joint's actuators at once, so all but its first go into group 1, which is disabled.
    """
    instances = list(engine.instances.values())
    spec = compose(engine.world, instances)
    spec.memory = -1
    controls = engine.stage.data.ctrl.copy()
    for instance in instances:
        root = spec.body(scoped(instance.name, body_name(instance.description.root)))
        root.pos, root.quat = instance.start.position, instance.start.wxyz
        for joint, drive in instance.drives.items():
            for index, (kind, name) in enumerate(drive.actuator_names.items()):
                actuator = spec.actuator(name)
                drive.write_gains(kind, actuator)
                actuator.forcelimited = int(math.isfinite(drive.force_range[1]))
                if index:
                    actuator.group, spec.option.disableactuator = 1, 1 << 1
            if "position" in drive.actuator_names:
                controls[drive.record["controls"][0]] = instance.blueprint.start[joint]
    if not spec.key("start"):
        spec.add_key(name="start", qpos=engine.stage.data.qpos, ctrl=controls)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        return _write(spec, folder)
    except OSError as error:
        raise SimBridgeError(f"{folder}: cannot be written: {error.strerror}.") from None


def _write(spec: mujoco.MjSpec, folder: Path) -> Path:
    with tempfile.TemporaryDirectory() as scratch:
        archive = Path(scratch, "model.mjz")
        spec.encode(str(archive), spec.compile())
        with zipfile.ZipFile(archive) as files:
            files.extractall(folder)
    return folder / "model.xml"
