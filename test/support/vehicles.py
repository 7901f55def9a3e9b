"""Small vehicles with Gazebo's plugins, and how far they really go."""

from types import SimpleNamespace

import numpy as np
from support.urdf import box, joint, link, words, write_robot

from sim_bridge import Simulation

RADIUS, SEPARATION, WHEELBASE = 0.1, 0.4, 0.5
START = {"xyz": (1, -2, RADIUS), "rpy": (0, 0, 0.7)}


def plugin(filename, inside="", **values):
    """A list gives one tag for each item."""
    tags = "".join(
        f"\n<{key}>{words(each)}</{key}>"
        for key, value in values.items()
        for each in (value if isinstance(value, list) else [value])
        if each is not None
    )
    return f'<gazebo><plugin name="plugin" filename="{filename}">{inside}{tags}</plugin></gazebo>'


def wheel(name, x, y, parent="base"):
    shape = link(name, f'<cylinder radius="{RADIUS}" length="0.04"/>', mass=0.5, inertia=0.002)
    return shape + joint(name, "continuous", parent, name, xyz=(x, y, 0), rpy=(-np.pi / 2, 0, 0))


def chassis(centre=(0, 0, 0)):
    return link("base", box((0.5, 0.3, 0.1)), mass=9, inertia=0.2, centre=centre)


def two_wheeler(folder, *plugins):
    """10 kg. Its origin is between its wheels, and it trails a skid."""
    skid = link("skid", '<sphere radius="0.05"/>') + joint("skid", "fixed", "base", "skid", xyz=(-0.3, 0, -0.05))
    slippery = '<gazebo reference="skid"><mu1>0</mu1><mu2>0</mu2></gazebo>'
    wheels = wheel("left", 0, SEPARATION / 2), wheel("right", 0, -SEPARATION / 2)
    return write_robot(folder, chassis((-0.08, 0, 0)), *wheels, skid, slippery, *plugins, name="rover")


CORNERS = {
    f"{end}_{side}": (x * WHEELBASE / 2, y * SEPARATION / 2)
    for end, x in (("front", 1), ("back", -1))
    for side, y in (("left", 1), ("right", -1))
}


def four_wheeler(folder, *plugins):
    return write_robot(folder, chassis(), *(wheel(name, *at) for name, at in CORNERS.items()), *plugins, name="rover")


def diff_drive(**values):
    given = {"left_joint": "left", "right_joint": "right", "wheel_separation": SEPARATION, "wheel_radius": RADIUS}
    return plugin("gz-sim-diff-drive-system", **given | values)


def classic_diff_drive(inside="", **values):
    given = {"left_joint": "left", "right_joint": "right", "wheel_separation": SEPARATION, "wheel_diameter": 2 * RADIUS}
    return plugin("libgazebo_ros_diff_drive.so", inside, **given | values)


STEERING = {"left_steering_joint": "left", "right_steering_joint": "right"}


def car(folder, *plugins):
    parts = [wheel(name, *CORNERS[name]) for name in ("back_left", "back_right")]
    for side in ("left", "right"):
        at = (*CORNERS[f"front_{side}"], 0)
        parts += [link(side, mass=0.2, inertia=0.001), wheel(f"front_{side}", 0, 0, parent=side)]
        parts.append(joint(side, "revolute", "base", side, xyz=at, lower=-1, upper=1, effort=100, velocity=20))
    return write_robot(folder, chassis(), *parts, *plugins, name="car")


def ackermann(**values):
    sizes = {"wheel_base": WHEELBASE, "wheel_separation": SEPARATION, "kingpin_width": SEPARATION}
    wheels = {"left_joint": "back_left", "right_joint": "back_right", "wheel_radius": RADIUS}
    return plugin("gz-sim-ackermann-steering-system", **STEERING | sizes | wheels | {"steer_p_gain": 10} | values)


def classic_ackermann(**values):
    wheels = {f"{name.replace('back', 'rear')}_joint": name for name in CORNERS}
    gains = {f"{side}_steering_pid_gain": "1500 0 5" for side in ("left", "right")}
    gains["linear_velocity_pid_gain"] = "20 0 0"
    return plugin("libgazebo_ros_ackermann_drive.so", **STEERING | wheels | gains | values)


def started(path, **settings):
    """A simulation, and the robot at rest in it, turned and away from the origin."""
    sim = Simulation()
    robot = sim.spawn(path, **START | settings)
    run(sim, 0.2)
    return sim, robot


def run(sim, seconds):
    sim.step(round(seconds / sim.model.opt.timestep))


def yaw(link):
    return np.arctan2(link.rotation[1, 0], link.rotation[0, 0])


def true_twist(link):
    """Linear, lateral and angular."""
    return np.array([*(link.linear_velocity @ link.rotation)[:2], link.angular_velocity[2]])


def arc(linear, lateral, angular, seconds):
    """Where a steady twist leads from the origin: x and y."""
    point = (linear + 1j * lateral) * (np.exp(1j * angular * seconds) - 1) / (1j * angular)
    return np.array([point.real, point.imag])


def topics_of(robot):
    """Those of its devices, as {name: (type, rate)}."""
    return {
        topic.name: (topic.type, topic.rate_hz) for device in robot._owner.devices for topic in device.topics.values()
    }


def twist(linear=(0, 0, 0), angular=(0, 0, 0)):
    linear, angular = (SimpleNamespace(**dict(zip("xyz", each, strict=True))) for each in (linear, angular))
    return SimpleNamespace(linear=linear, angular=angular)


def send(robot, topic, message):
    """As the node does when the message arrives."""
    receivers = [
        device._listeners[role]
        for device in robot._owner.devices
        for role, each in device.topics.items()
        if each.name == topic
    ]
    assert receivers, f"nothing listens on {topic}"
    for receive in receivers:
        receive(message)
