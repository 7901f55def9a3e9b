"""Mounts and worlds that the devices' tests share. Rotations come from SciPy, not from the package."""

import numpy as np
from scipy.spatial.transform import Rotation
from support.urdf import control, joint, link, mount, words, write_robot, write_world

from sim_bridge import Simulation

G = 9.81
XYZ, RPY = np.array([0.11, -0.07, 0.23]), (0.3, -0.4, 1.1)
"""An awkward mount."""
R_LINK_OPTICAL = np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]])
ROOM_HALF = np.array([4.0, 3.0, 2.5])
ROOM = f'<geom type="box" size="{words(ROOM_HALF)}" contype="0" conaffinity="0"/>'
"""A box around the origin, seen from inside."""


def rotation(rpy):
    return Rotation.from_euler("xyz", rpy).as_matrix()


def wall(x, extra=""):
    """Its face is at `x`, toward the origin."""
    return f'<geom type="box" size="0.1 50 50" pos="{x + np.copysign(0.1, x)} 0 0" {extra}/>'


def stand(folder, *parts, scenery=(), header="", xyz=XYZ, rpy=RPY, **options):
    """A simulation and a fixed robot, whose empty link `head` has that pose in the world."""
    sim = Simulation(write_world(folder, *scenery, header=header), **options)
    return sim, sim.spawn(write_robot(folder, link("world"), mount("head", "world", xyz, rpy), *parts))


def carriage(folder, kind, *parts, axis=(0, 0, 1), scenery=(), xyz=XYZ, rpy=RPY, **options):
    """The same, with `head` on the link `table`, which the joint `drive` turns or slides."""
    sim = Simulation(write_world(folder, *scenery), **options)
    limit = {"lower": -100, "upper": 100} if kind == "prismatic" else {}
    path = write_robot(
        folder,
        link("world"),
        link("table", mass=2.0, inertia=0.05),
        joint("drive", kind, "world", "table", axis=axis, **limit),
        mount("head", "table", xyz, rpy),
        control(drive="position velocity effort"),
        *parts,
    )
    return sim, sim.spawn(path)


def run(sim, seconds):
    sim.step(round(seconds / sim.timestep))


def distance_to_room(origins_W, directions_W):
    """In lengths of each direction."""
    with np.errstate(divide="ignore"):
        return np.min(np.abs((np.copysign(ROOM_HALF, directions_W) - origins_W) / directions_W), axis=-1)


def off_the_walls(points_W):
    """How far each point is from the room's surface."""
    return np.abs(np.max(np.abs(points_W) - ROOM_HALF, axis=-1))


def scan_angles(scan):
    return scan.angle_min + scan.angle_increment * np.arange(len(scan.ranges))


def level(angles):
    return np.stack([np.cos(angles), np.sin(angles), np.zeros_like(angles)], axis=-1)


def pixel_directions(image):
    """(height, width, 3) in the optical frame, at a depth of 1, from the camera matrix alone."""
    v, u = np.indices(image.pixels.shape[:2])
    return np.stack([u, v, np.ones_like(u)], axis=-1) @ np.linalg.inv(np.asarray(image.intrinsics)).T


def topics_of(sim, robot):
    """The devices' topics and their types, as `sim_bridge check` lists them."""
    devices = sim._engine.instance(robot.name).devices
    return {topic.name: topic.type for device in devices for topic in device.topics.values()}


def frame_pose(sim, robot, sensor):
    """The name, world position and world rotation of the frame that a sensor's messages name, as TF gives them."""
    name = sensor._device.frame_id
    for frame in sim._engine.instance(robot.name).frames:
        if frame.name == name:
            parent = robot.link(frame.link)
            return name, parent.position + parent.rotation @ frame.X_LF.position, parent.rotation @ frame.X_LF.rotation
    return name, robot.link(name).position, robot.link(name).rotation
