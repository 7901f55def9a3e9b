"""Gazebo's commands, as sim_bridge answers for them."""

import sys

from support.graph import START_PATIENCE_S

SIM_BRIDGE = (sys.executable, "-m", "sim_bridge")


def impatient(module, name):
    """The command, with a short wait in place of the one that a constant of `ros.stand_in` sets."""
    change = f"import sim_bridge.ros.stand_in.{module} as module; module.{name}; module.{name} = 1"
    return sys.executable, "-c", f"{change}; from sim_bridge.app.cli import main; main()"


def refusal(graph, *command):
    """What a command says as it ends over bad input."""
    process = graph.start(*command)
    graph.wait(lambda: process.poll() is not None, START_PATIENCE_S)
    assert (process.returncode, "Traceback" in process.output) == (2, False)
    return process.output


def await_text(graph, process, text, count=1):
    graph.wait(lambda: process.output.count(text) >= count or process.poll() is not None, START_PATIENCE_S)
    assert process.output.count(text) >= count
    return process


def launch(graph, *words, robots=1):
    """`sim_bridge gazebo -- ros2 launch`, with no display, until that many robots are there."""
    graph.simulator = graph.start("env", "-u", "DISPLAY", *SIM_BRIDGE, "gazebo", "--", "ros2", "launch", *words)
    await_text(graph, graph.simulator, "Simulating")
    return await_text(graph, graph.simulator, "[sim_bridge]: Created", robots)


def newest(graph, topic, kind="nav_msgs/Odometry"):
    """A list that always holds the newest message."""
    messages = graph.listen(topic, kind, keep=1)
    graph.wait(lambda: messages)
    return messages
