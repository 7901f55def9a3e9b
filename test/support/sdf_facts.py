"""What our reader makes of an SDFormat file, in the terms of `libsdformat.py`, and where the two differ."""

import json
import math
import subprocess
from pathlib import Path

import numpy as np

from sim_bridge.common.frames import Pose
from sim_bridge.common.notes import Notes
from sim_bridge.description.geometry import Extrusion, Mesh, Plane, Terrain
from sim_bridge.engine.catalog import CATALOG
from sim_bridge.formats.loading import load_world

TOLERANCE = 1e-6
_MOST = 1e12


class SensorRecorder:
    """A catalog of devices that takes every sensor, and remembers it."""

    def __init__(self):
        self.sensors = []

    def reads_sensor(self, gazebo_type):
        return True

    def read_sensor(self, sensor):
        self.sensors.append(sensor)
        return [sensor.tag("recorded")]

    def commanded_joints(self, tag, notes):
        return {}

    def read_plugin(self, plugin):
        return []

    def isaac_tags(self, *, sensors):
        return ()


def judged(gazebo, files, folders=()):
    """For each file, libsdformat's `errors` and `facts`."""
    command = [gazebo / "bin/python", "-I", Path(__file__).with_name("libsdformat.py"), ":".join(map(str, folders))]
    done = subprocess.run([*command, *files], capture_output=True, text=True, timeout=300, check=False)
    assert done.returncode == 0, done.stderr[-2000:]
    return json.loads(done.stdout.splitlines()[-1])


def link_poses(description):
    """X_WL for each link, with every joint at 0."""
    X_WR = (description.X_WM or Pose()) @ description.X_MR
    poses = {description.root: X_WR} | {name: X_WR @ X_RL for name, X_RL in description.free_links.items()}
    for name in description.links:
        if joint := description.above.get(name):
            poses[name] = poses[joint.parent] @ joint.origin
    return poses


def facts_of(file, folders=()):
    """By keys such as "link model::name"."""
    recorder = SensorRecorder()
    world = load_world(file, package_paths=folders, notes=Notes(), catalog=recorder)
    facts = {"world": _world(world), **dict(_lights(world.lights, Pose(), "world"))}
    for model in world.scenery:
        for link, X_ML in model.links:
            facts.update(_link(link, f"{model.name}::{link.name}", model.X_WM @ X_ML))
    owners = {id(sensor.link): [] for sensor in recorder.sensors}
    for sensor in recorder.sensors:
        owners[id(sensor.link)].append(sensor)
    for robot, _ in world.models:
        poses = link_poses(robot)
        for link in robot.links.values():
            name = f"{robot.name}::{link.name}"
            facts.update(_link(link, name, poses[link.name]))
            for sensor in owners.get(id(link), ()):
                facts[f"sensor {name} {sensor.element.get('name')}"] = _sensor(sensor, poses[link.name])
        for joint in (*robot.joints.values(), *robot.loops.values()):
            facts[f"joint {robot.name}::{joint.name}"] = _joint(joint, robot.name, poses[joint.child])
            facts.setdefault(f"joint {joint.name}", facts[f"joint {robot.name}::{joint.name}"])  # the world's own
    return facts


def _sensor(sensor, X_WL):
    facts = {"pose": _matrix(X_WL @ sensor.X_LS), "rate": sensor.rate or 0}
    for tag in CATALOG.read_sensor(sensor)[:1] if CATALOG.reads_sensor(sensor.type) else ():
        given = tag.settings(CATALOG.kind(tag.kind, tag.place).Settings, Notes())
        if tag.kind == "lidar":
            profile = given.profile
            facts |= {"range": profile.range_m, "noise": [given.bias, given.noise]}
            facts["horizontal"] = [profile.columns, *profile.horizontal_deg]
            facts["vertical"] = [profile.rows, *profile.vertical_deg]
        if tag.kind == "camera":
            facts["image"] = [given.image.width, given.image.height, given.horizontal_fov_rad]
            facts["clip"] = [given.clip.near, given.clip.far]
    return facts


def differences(ours, theirs):
    """One line for each fact of theirs that is not ours. Where they give None, they have no opinion."""
    found = []
    for key, facts in theirs.items():
        own = ours.get(key)
        if own and key.startswith("joint") and own["ends"] == facts["ends"][::-1]:
            own = _turned_round(own)
        if own is None:
            found.append(f"{key} is missing")
            continue
        for name, value in facts.items():
            if value is not None and not _same(own.get(name), value):
                found.append(f"{key}: {name} is {own.get(name)}, not {value}")
    return found


def _same(own, value):
    if own is None or isinstance(value, str):
        return own == value
    if isinstance(value, list):
        return len(own) == len(value) and all(map(_same, own, value))
    return math.isclose(own, value, rel_tol=1e-9, abs_tol=TOLERANCE)


def _turned_round(joint):
    """A tree may run through a joint from its child to its parent."""
    axes = {name: np.negative(joint[name]) for name in ("axis", "axis2") if joint[name] is not None}
    axes = {"axis": axes["axis2"], "axis2": axes["axis"]} if len(axes) == 2 else axes
    return joint | axes | {"ends": joint["ends"][::-1]}


def _matrix(pose):
    return [*pose.rotation.T.tolist(), pose.position.tolist()]


def _world(world):
    around = world.surroundings
    origin = around.geodetic
    geodetic = origin and [origin.latitude_deg, origin.longitude_deg, origin.heading_deg, origin.elevation_m]
    names = ("gravity", "timestep", "ambient", "background")
    facts = {"geodetic": geodetic, "magnetic_field": around.magnetic_field, "wind": around.wind}
    return {name: getattr(world, name) for name in names} | facts


def _link(link, name, X_WL):
    facts = {"pose": _matrix(X_WL), "static": link.inertial is None, "gravity": link.has_gravity}
    yield f"link {name}", facts | (vars(link.inertial) if link.inertial else {})
    for kind, shapes in (("visual", link.visuals), ("collision", link.collisions)):
        for shape in shapes:
            yield f"{kind} {name} {shape.name}", _shape(shape, link, X_WL @ shape.pose)
    yield from _lights(link.lights, X_WL, name)


def _shape(shape, link, X_WS):
    form = shape.geometry
    facts = {
        "pose": _matrix(X_WS),
        "kind": {Extrusion: "polyline", Terrain: "heightmap"}.get(type(form), type(form).__name__.lower()),
        "transparency": 1 - shape.material.opacity,
        "colour": shape.material.rgba,
        "friction": next(each for each in (shape.surface.friction, link.friction, 1) if each is not None),
        "bitmask": shape.surface.bitmask,
    }
    if isinstance(form, Mesh):
        return facts | {"size": form.scale, "file": shape.file.name, "submesh": form.part or ""}
    if isinstance(form, Plane):
        facts |= {"position": X_WS.position, "normal": X_WS.rotation[:, 2]}
    return facts if isinstance(form, Extrusion) else facts | {"size": np.hstack(list(vars(form).values()))}


def _lights(lights, X_WA, name):
    for index, light in enumerate(lights):
        facts = {
            "kind": light.kind,
            "position": X_WA.apply(light.position),
            "direction": X_WA.rotation @ light.direction,
            "colour": light.diffuse,
            "attenuation": [*light.attenuation, light.range_m],
            "cone": light.cone_rad,
        }
        yield f"light {name} {index}", facts


def _joint(joint, model, X_WC):
    return {
        "pose": _matrix(X_WC @ joint.frame),
        "ends": [end if end == "world" else f"{model}::{end}" for end in (joint.parent, joint.child)],
        "kind": joint.type,
        "axis": X_WC.rotation @ joint.axis,
        "axis2": None if joint.second_axis is None else X_WC.rotation @ joint.second_axis,
        "pitch": joint.pitch * math.tau,
        "range": np.clip([joint.lower, joint.upper], -_MOST, _MOST),
        "most": np.minimum([joint.effort, joint.velocity], _MOST),
        "dynamics": [joint.damping, joint.friction, *joint.spring],
        "mimic": joint.mimic and [joint.mimic.multiplier, joint.mimic.offset],
    }
