"""Writes a world as an MJCF file, with its assets, that plain MuJoCo opens."""

import io
import math
import tempfile
import zipfile
from pathlib import Path

import mujoco
import numpy as np
from PIL import Image

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.files import Place
from sim_bridge.engine.composition import compose
from sim_bridge.engine.core import Engine
from sim_bridge.model.compiler import compile_spec, one_line
from sim_bridge.model.names import scoped


def export(engine: Engine, folder: Path) -> Path:
    """Returns the XML file's path. The keyframe `start` holds the start positions, and the controls that keep them.

    Plain MuJoCo applies all of a joint's actuators at once, so all but its first go into group 1, which is disabled.
    """
    instances = list(engine.instances.values())
    spec = compose(engine.world, instances)
    spec.memory = -1
    for name, pixels in engine.world.images.items():
        texture = spec.texture(name)
        texture.builtin, texture.data = mujoco.mjtBuiltin.mjBUILTIN_NONE, pixels.tobytes()
    controls = engine.scene.data.ctrl.copy()
    for instance in instances:
        for name, X_RB in instance.blueprint.roots.items():
            root, X_WB = spec.body(scoped(instance.name, name)), instance.start @ X_RB
            root.pos, root.quat = X_WB.position, X_WB.wxyz
        for joint, servo in instance.servos.items():
            for index, (kind, name) in enumerate(servo.actuator_names.items()):
                actuator = spec.actuator(name)
                servo.write_gains(kind, actuator)
                actuator.forcelimited = int(math.isfinite(servo.force_range[1]))
                if index:
                    actuator.group, spec.option.disableactuator = 1, 1 << 1
            if "position" in servo.actuator_names:
                controls[servo.record["controls"][0]] = instance.start_positions()[joint]
    if not spec.key("start"):
        spec.add_key(name="start", qpos=engine.scene.data.qpos, ctrl=controls)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        return _write(spec, folder, engine.world.place)
    except OSError as error:
        raise SimBridgeError(f"{folder}: cannot be written: {error.strerror}.") from None
    except (ValueError, mujoco.FatalError) as error:
        raise engine.world.place.error(f"MuJoCo cannot write this world as MJCF: {one_line(error)}.") from None


def _write(spec: mujoco.MjSpec, folder: Path, place: Place) -> Path:
    _move_assets_to_files(spec)
    with tempfile.TemporaryDirectory() as scratch:
        archive = Path(scratch, "model.mjz")
        spec.encode(str(archive), compile_spec(spec, place))
        with zipfile.ZipFile(archive) as files:
            files.extractall(folder)
    return folder / "model.xml"


def _move_assets_to_files(spec: mujoco.MjSpec) -> None:
    """MJCF cannot hold a texture's pixels, and a visual mesh would take megabytes of it."""
    files = {}
    for index, texture in enumerate(spec.textures):
        if len(texture.data) and not texture.file and not any(texture.cubefiles) and not texture.builtin.value:
            image = io.BytesIO()
            Image.frombytes("RGBA"[: texture.nchannel], (texture.width, texture.height), bytes(texture.data)).save(
                image, "PNG"
            )
            texture.file, texture.data = f"robot_texture{index}.png", b""
            files[texture.file] = image.getvalue()
    for index, mesh in enumerate(spec.meshes):
        if len(mesh.usernormal) == len(mesh.uservert) > 0 and len(mesh.userface) and not mesh.file:
            mesh.file = f"robot_mesh{index}.obj"
            files[mesh.file] = _as_obj(mesh)
            mesh.uservert = mesh.usernormal = mesh.usertexcoord = mesh.userface = []
    spec.assets = spec.assets | files


def _as_obj(mesh: mujoco.MjsMesh) -> bytes:
    """Of a mesh whose normals and texture coordinates go with its vertices. OBJ's v runs the other way."""
    uv = np.reshape(list(mesh.usertexcoord), (-1, 2)) * (1, -1) + (0, 1)
    corner = " %d/%d/%d" if len(uv) else " %d//%d"
    lines = {
        "v %.9g %.9g %.9g": list(mesh.uservert),
        "vn %.4f %.4f %.4f": list(mesh.usernormal),
        "vt %.7g %.7g": uv.ravel().tolist(),
        "f" + corner * 3: np.repeat(np.add(list(mesh.userface), 1), corner.count("%")).tolist(),
    }
    return "".join(f"{line}\n" * (len(each) // line.count("%")) % tuple(each) for line, each in lines.items()).encode()
