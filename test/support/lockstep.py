"""A base with a noisy laser in a room, and whole runs of it with scan_client.py."""

import re
import sys

from support import scan_client
from support.urdf import FLOOR, mount, sensor, write_world
from support.vehicles import two_wheeler

SCANS_HZ = 15


def room(folder):
    walls = (f'<geom type="box" pos="{x} {y} 0.5" size="0.4 0.6 0.5"/>' for x, y in ((2, 0), (-2, 1), (0, 3), (1, -2)))
    return write_world(folder, FLOOR, *walls)


def scanning_base(folder, *parts, topic="/scan"):
    laser = sensor("lidar", "laser", topic=topic, sensor_dimension_num=2, config="SICK_TIM781", noise=0.01)
    return two_wheeler(folder, mount("laser", "base", xyz=(0.1, 0.05, 0.2), rpy=(0, 0, 0.3)), laser, *parts)


def rule(after="/scan", wait_for="/cmd_vel", timeout=1000):
    return f"{{after: {after}, wait_for: {wait_for}, timeout: {timeout}}}"


def run_with_sleepy_client(graph, *arguments, seconds, topic="/cmd_vel", kind="Twist"):
    """The digest of each scan."""
    options = ("--real-time-factor", 0, "--duration", seconds, "--lockstep", rule(wait_for=topic, timeout=60))
    graph.simulator = None
    simulator = graph.run(*arguments, *options)
    client = graph.start(sys.executable, scan_client.__file__, topic, kind, 0.03)
    assert simulator.wait(300) == 0
    assert "lockstep: no answer" not in simulator.output
    client.end()
    return re.findall(r"^scan (\w+)$", client.output, re.MULTILINE)
