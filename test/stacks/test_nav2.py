"""Nav2's launch files, unedited and with their stock parameters, judged by where the robots truly go."""

import numpy as np
import pytest

pytestmark = [pytest.mark.ros, pytest.mark.stack("nav2_bringup", "nav2_minimal_tb3_sim")]
TOUCH_M = 0.01
FLEET_REACH_M = 0.25 + 0.15
"""The fleet's controller, DWB, stops at the edge of its tolerance, by an estimate that may be three map cells off."""


def test_getting_started_launch_reaches_ten_goals_and_touches_nothing(graph):
    """At half speed: at full speed on two cores, Nav2's own servers or its TF are late now and then."""
    from support import nav2, sandbox

    nav2.launch(graph, "tb3_simulation_launch.py", options=("--real-time-factor", 0.5))
    robot = nav2.ready_waffle(graph)
    misses = [robot.visit(goal) for goal in nav2.GOALS]
    clearance = sandbox.clearance(robot.path)
    print(f"stopped {np.round(misses, 3)} m away; clearance: {clearance:.3f} m")
    assert max(misses) < nav2.REACH_M
    assert clearance > TOUCH_M


@pytest.mark.stack("dwb_core", "dwb_plugins", "dwb_critics")
def test_two_robots_in_namespaces_reach_their_goals(graph):
    """Slowly, since two stacks fill two cores, and each gives up if one of its servers takes 20 ms to answer."""
    from support import nav2, sandbox

    starts = {"north": (-2.0, 0.5, 0.0), "south": (1.7, -0.55, 3.0)}
    goals = {"north": (0.55, 1.7, -0.5), "south": (-0.55, -1.7, 2.4)}
    poses = "; ".join(f"{name}={{x: {x}, y: {y}, z: 0.01, yaw: {yaw}}}" for name, (x, y, yaw) in starts.items())
    arguments = (f"robots:={poses}", "autostart:=true")
    nav2.launch(graph, "cloned_multi_tb3_simulation_launch.py", *arguments, options=("--real-time-factor", 0.2))
    robots = {name: nav2.Navigator(graph, name, f"/{name}") for name in starts}
    for name, robot in robots.items():
        robot.localise(starts[name])
    for robot in robots.values():
        robot.await_active()
    for name, robot in robots.items():
        robot.send(goals[name])
    misses = [np.linalg.norm(robot.arrive()[:2] - goals[name][:2]) for name, robot in robots.items()]
    clearance = min(sandbox.clearance(robot.path) for robot in robots.values())
    gap = nav2.least_gap(*robots.values())
    print(f"stopped {np.round(misses, 3)} m away; clearance: {clearance:.3f} m, and {gap:.3f} m between them")
    assert max(misses) < FLEET_REACH_M
    assert clearance > TOUCH_M
    assert gap > TOUCH_M
