"""Damaged input loads or raises SimBridgeError, also when then stepped. FUZZ_ROUNDS=100 makes the search longer."""

import copy
import json
import random
from contextlib import suppress

import numpy as np
import pytest
from lxml import etree
from support.damage import NUMBERS, SEEDS, damage_xml, damaged_bytes, damaged_values, exercise
from support.mesh_files import save_dae, save_obj, saved, wedge
from support.urdf import actuator, box, control, joint, link, mount, sensor, tags, write_robot

from sim_bridge import SimBridgeError, Simulation

SMALL = {"width": 8, "height": 6}
PROFILE = {"version": 1, "rate_hz": 100, "range_m": [0.1, 9], "columns": 9, "rows": 2, "vertical_deg": [-5, 5]}
PROFILE |= {"horizontal_deg": [-90, 90], "elevations_deg": [-1, 3], "pattern": "grid"}


def gazebo_sensor(on, kind, inside):
    common = tags(update_rate=100, pose="0 0 0.1 0 0 0", topic=kind)
    return f'<gazebo reference="{on}"><sensor name="{kind}" type="{kind}">{common}{inside}</sensor></gazebo>'


def well_equipped(folder):
    """A robot with most of the tags that there are."""
    saved(wedge(), folder / "wedge.stl")
    (folder / "profile.yaml").write_text(json.dumps(PROFILE))
    tyre, sweep = '<cylinder radius="0.1" length="0.05"/>', {"samples": 5, "min_angle": -1, "max_angle": 1}
    paint = '<material name="m"><color rgba="1 0 0 1"/><isaac_rigid_body static_friction="0.5"/></material>'
    extras = '<dynamics damping="0.1" friction="0.1"/><isaac_drive_api stiffness="5" damping="1"/>'
    drive = tags(left_joint="left", right_joint="right", wheel_separation=0.4, wheel_radius=0.1)
    return write_robot(
        folder,
        link("base", box((0.3, 0.3, 0.1)), mass=5).replace("</visual>", f"{paint}</visual>"),
        *(link(name, tyre, mass=1) for name in ("left", "right")),
        joint("left", "continuous", "base", "left", xyz=(0, 0.2, 0), rpy=(-1.57, 0, 0)),
        joint("right", "continuous", "base", "right", xyz=(0, -0.2, 0), rpy=(-1.57, 0, 0)),
        link("arm", '<mesh filename="wedge.stl" scale="1 1 1"/>'),
        joint(
            "arm", "revolute", "base", "arm", xyz=(0, 0, 0.1), lower=-1, upper=1, effort=5, velocity=2, inside=extras
        ),
        link("tip", '<sphere radius="0.02"/>', mass=0.1),
        joint("tip", "prismatic", "arm", "tip", inside='<mimic joint="arm" multiplier="0.1" offset="0.1"/>'),
        mount("eye", "base", (0.2, 0, 0)),
        control({"arm": 0.5}, arm="position velocity effort"),
        sensor("lidar", "eye", topic="scan", config="profile.yaml", sensor_dimension_num=3, noise=0.01),
        sensor("camera", "eye", update_rate=100, image=SMALL, clip={"near": 0.1, "far": 9}, distortion="0.1 0 0 0 0"),
        sensor("imu", "base", acc_noise=0.1, gyro_random_walk=0.1, acc_resolution=0.01, delay=0.004, jitter=0.002),
        sensor("contact", "tip", topic="touch"),
        actuator("thruster", "base", topic="push"),
        actuator("surface_gripper", "tip", axis="1 0 0", grip_threshold=0.1, force_limit=10),
        gazebo_sensor("arm", "gpu_lidar", tags(lidar={"scan": {"horizontal": sweep}, "range": {"min": 0.1, "max": 5}})),
        gazebo_sensor("arm", "rgbd_camera", tags(camera={"horizontal_fov": 1, "image": SMALL})),
        gazebo_sensor("arm", "force_torque", tags(force_torque={"frame": "sensor"})),
        f'<gazebo reference="left">{tags(mu1=0, mu2=1, fdir1="0 0 1", material="Gazebo/Red")}</gazebo>',
        f'<gazebo reference="tip">{tags(springStiffness=10, springReference=0.1)}</gazebo>',
        f'<gazebo><plugin name="DiffDrive" filename="gz-sim-diff-drive-system">{drive}</plugin></gazebo>',
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_urdf_tags(tmp_path, seed):
    rng, path = random.Random(seed), well_equipped(tmp_path)
    clean = path.read_bytes()
    for attempt in range(40):
        root = etree.fromstring(clean)
        for _ in range(rng.randint(1, 3) if attempt else 0):
            damage_xml(root, rng)
        path.write_bytes(damaged_bytes(clean, rng) if attempt % 10 == 9 else etree.tostring(root))
        with suppress(SimBridgeError if attempt else ()):
            sim = Simulation()
            sim.spawn(path, self_collision=rng.random() < 0.2)
            exercise(sim)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", ["config.yaml", "profile.yaml"])
def test_config_files_and_lidar_profiles(tmp_path, name, seed):
    rng = random.Random(seed)
    robot = {"description": well_equipped(tmp_path).name, "name": "a", "namespace": "b", "frame_prefix": "c"}
    robot |= {"xyz": [0, 0, 1], "rpy": [0, 0, 1], "fixed": False, "package_paths": ["."], "decompose": []}
    robot |= {"actuate": {"left": "effort"}, "joints": {"arm": {"kp": 9, "kv": 1, "force_range": 3, "damping": 1}}}
    robot |= {"xacro_args": {"a": 1}, "command_timeout": 1, "command_priority": "all", "controllers": None}
    config = {"version": 1, "world": None, "timestep": 0.002, "gravity": [0, 0, -9], "seed": 1, "robots": [robot]}
    clean = config if name == "config.yaml" else PROFILE
    (tmp_path / "config.yaml").write_text(json.dumps(config))
    for attempt in range(30):
        text = json.dumps(damaged_values(clean, rng) if attempt % 3 else clean, indent=1).encode()
        (tmp_path / name).write_bytes(damaged_bytes(text, rng) if attempt and not attempt % 3 else text)
        with suppress(SimBridgeError if attempt else ()):
            exercise(Simulation.from_config(tmp_path / "config.yaml"))


@pytest.mark.parametrize("seed", SEEDS)
def test_snapshots(tmp_path, seed):
    rng, sim, path = random.Random(seed), Simulation(), tmp_path / "saved.npz"
    sim.spawn(well_equipped(tmp_path))
    exercise(sim)
    sim.save(path)
    content, clean = path.read_bytes(), dict(np.load(path))
    for attempt in range(40):
        arrays, name = copy.deepcopy(clean), rng.choice([name for name in clean if clean[name].size])
        if attempt % 4 == 1:
            header = damaged_values(json.loads(clean["header"].tobytes()), rng)
            arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
        elif attempt % 8 == 2:
            arrays[name] = rng.choice([np.zeros(0), np.array("a"), clean[name].astype("f4"), clean[name][None]])
        elif attempt:
            with np.errstate(all="ignore"):
                value = np.array(float(rng.choice(NUMBERS))).astype(arrays[name].dtype)
            arrays[name].flat[rng.randrange(arrays[name].size)] = value
        np.savez(path, **arrays)
        if attempt % 20 == 19:
            path.write_bytes(damaged_bytes(content, rng))
        with suppress(SimBridgeError if attempt else ()):
            sim.restore(path)
            exercise(sim)


@pytest.mark.parametrize("seed", SEEDS)
def test_meshes(tmp_path, monkeypatch, seed):
    monkeypatch.setenv("SIM_BRIDGE_CACHE", str(tmp_path / "cache"))
    rng = random.Random(seed)
    files = [saved(wedge(), tmp_path / name) for name in ("a.stl", "a.glb")]
    for path in (*files, save_obj(tmp_path / "a.obj"), save_dae(tmp_path / "a.dae")):
        clean, robot = path.read_bytes(), write_robot(tmp_path, link("a", f'<mesh filename="{path.name}"/>'))
        for attempt in range(6):
            path.write_bytes(damaged_bytes(clean, rng) if attempt else clean)
            with suppress(SimBridgeError if attempt else ()):
                sim = Simulation()
                sim.spawn(robot)
                exercise(sim)
