"""Lidars and cameras at fixed poses in a world, and what Gazebo Harmonic reads with them, with no network."""

import base64
import json
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from lxml import etree

from benchmarks.gazebo import ACTIVATE, environment
from benchmarks.processes import started

Spot = tuple[float, float, float, float, float, float]
"""x, y, z, roll, pitch and yaw."""

_PATIENCE_S = 400
_SENSORS = {
    "gpu_lidar": """<lidar><scan><horizontal>
        <samples>{rays}</samples><min_angle>-3.1</min_angle><max_angle>3.1</max_angle>
        </horizontal></scan><range><min>0.1</min><max>30</max></range></lidar>""",
    "camera": """<camera><horizontal_fov>1.4</horizontal_fov><image><width>480</width><height>360</height></image>
        <clip><near>0.05</near><far>100</far></clip></camera>""",
}
_SYSTEMS = """<plugin filename="gz-sim-physics-system" name="gz::sim::systems::Physics"/>
    <plugin filename="gz-sim-imu-system" name="gz::sim::systems::Imu"/>
    <plugin filename="gz-sim-sensors-system" name="gz::sim::systems::Sensors"/>"""
_INSTEAD_OF_FUEL = {
    "ground plane": """<model name="ground_plane"><static>true</static><link name="link">
        <collision name="collision"><geometry><plane/></geometry></collision>
        <visual name="visual"><geometry><plane><size>100 100</size></plane></geometry>
        <material><ambient>0.8 0.8 0.8 1</ambient><diffuse>0.8 0.8 0.8 1</diffuse></material>
        </visual></link></model>""",
    "sun": """<light type="directional" name="sun"><cast_shadows>true</cast_shadows><diffuse>0.8 0.8 0.8 1</diffuse>
        <specular>0.2 0.2 0.2 1</specular><direction>-0.5 0.1 -0.9</direction></light>""",
}
_LISTEN = """ip link set lo up multicast on && ip route add 224.0.0.0/4 dev lo && cd "$0" || exit
xvfb-run -a gz sim -s -r world.sdf > log.txt 2>&1 &
for topic; do
  gz topic -e -n 1 --json-output -t "/$topic" > "$topic.json" &
  wait -n
  jobs %1 > /dev/null || exit
done"""


def probes(kind: str, spots: Sequence[Spot], *, rays: int = 4000) -> str:
    """A static model whose links `probe0`, `probe1`... each have a `gpu_lidar` or a `camera` of the same name.

    Gazebo reads ranges from a cube of depth images, whose pixels are finest from about 4000 rays a turn.
    """
    links = (
        f"""<link name="probe{index}"><pose>{" ".join(map(str, spot))}</pose><sensor name="probe{index}" type="{kind}">
        <topic>probe{index}</topic><update_rate>1</update_rate>{_SENSORS[kind].format(rays=rays)}</sensor></link>"""
        for index, spot in enumerate(spots)
    )
    return f'<model name="probes"><static>true</static><link name="base"/>{"".join(links)}</model>'


def read(prefix: Path, world: Path, models: Path, probe_model: str, scratch: Path) -> list[np.ndarray]:
    """Each probe's ranges, or its image. `models` is the folder of those that the world includes."""
    copy_models(models, scratch / "models")
    offline_world(etree.parse(world).getroot(), probe_model).write(scratch / "world.sdf")
    topics = [each.text for each in etree.fromstring(probe_model).iter("topic")]
    variables = environment(prefix) | {"GZ_SIM_RESOURCE_PATH": f"{scratch / 'models'}:{scratch}", "HOME": str(scratch)}
    command = ("unshare", "-rn", "bash", "-c", ACTIVATE, "-", "bash", "-c", _LISTEN, scratch, *topics)
    with started(*command, variables=variables, stderr=subprocess.DEVNULL) as process:
        if process.wait(_PATIENCE_S):
            raise RuntimeError(f"Gazebo gave no reading; see {scratch / 'log.txt'}.")
    return [_decoded(json.loads((scratch / f"{each}.json").read_text().splitlines()[0])) for each in topics]


def _decoded(message: dict[str, str]) -> np.ndarray:
    if "ranges" in message:
        return np.array(message["ranges"], float)
    pixels = np.frombuffer(base64.b64decode(message["data"]), np.uint8)
    return pixels.reshape(int(message["height"]), int(message["width"]), 3)


def copy_models(models: Path, copy: Path) -> None:
    """All static, and without inertias.

    Harmonic refuses an impossible inertia even on a static model, and lets a model move inside a static one.
    """
    shutil.copytree(models, copy, copy_function=shutil.copyfile)
    for file in copy.rglob("*.sdf"):
        tree = etree.parse(file)
        etree.strip_elements(tree, "inertial", "static")
        for model in tree.iter("model"):
            etree.SubElement(model, "static").text = "true"
        tree.write(file)


def offline_world(sdf: etree._Element, models: str) -> etree._ElementTree:
    """Gives it the models and the systems that sensors need, and takes out all that Gazebo would download."""
    tree = sdf.getroottree()
    top = tree.find("world")
    added = [models, _SYSTEMS]
    for include in top.findall("include"):
        if (uri := include.findtext("uri").strip()).startswith("http"):
            added.append(_INSTEAD_OF_FUEL[uri.rpartition("/")[2].lower()])
            top.remove(include)
    for plugin in top.findall("plugin"):
        top.remove(plugin)
    top.extend(etree.fromstring(f"<added>{''.join(added)}</added>"))
    return tree
