"""The demo rover, with noise on every sensor that takes it, and small images."""

import re
from pathlib import Path

import numpy as np

CONFIG = Path(__file__).parents[2] / "config"
IMU_NOISE = (
    "<acc_noise>0.1</acc_noise><gyro_random_walk>0.01</gyro_random_walk><delay>0.008</delay><jitter>0.004</jitter>"
)
SENSORS = ("lidar_link", "laser_link", "camera_link", "depth_link", "bumper_link", "imu_link", "gripper_link")


def noisy_rover(folder):
    text = (CONFIG / "rover.urdf").read_text().replace("<topic>imu</topic>", f"<topic>imu</topic>{IMU_NOISE}")
    text = re.sub(r"<topic>(points|scan|image_raw)</topic>", r"\g<0><noise>0.01</noise>", text)
    text = re.sub(r"<image>.*</image>", "<image><width>64</width><height>48</height></image>", text)
    (folder / "rover.urdf").write_text(text)
    return folder / "rover.urdf"


def drive(rover, left, right):
    rover.joint("left_wheel_joint").command(velocity=left)
    rover.joint("right_wheel_joint").command(velocity=right)


def carry_the_red_box(sim, rover):
    """In the workshop, from the start: it ends up turning with the box lifted."""
    rover.gripper("gripper_link").close()
    drive(rover, 4, 4)
    sim.step(900)
    rover.joint("lift_joint").command(position=0.1)
    drive(rover, 1, 2)
    sim.step(301)


def fingerprint(sim, rover):
    """The bytes of the state and of every sensor's newest reading."""
    readings = [vars(rover.sensor(link).read()).values() for link in SENSORS]
    arrays = [np.asarray(value) for values in readings for value in values]
    return [array.tobytes() for array in (sim.data.qpos, sim.data.qvel, *arrays)]
