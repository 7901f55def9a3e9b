"""Gazebo's commands, as sim_bridge answers for them."""

import os
import signal
import sys

import pytest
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


def include(package, file, /, **arguments):
    given = "".join(f'<arg name="{name}" value="{value}"/>' for name, value in arguments.items())
    return f'<group><include file="$(find-pkg-share {package})/launch/{file}">{given}</include></group>'


def write_launch(folder, *parts):
    (folder / "own.launch.xml").write_text(f"<launch>{''.join(parts)}</launch>")
    return folder / "own.launch.xml"


def assert_ends_cleanly(process):
    """With no terminal, launch passes Ctrl-C on by itself. Nothing is left, and no bridge entry was ignored."""
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 0
    assert [text for text in ("Traceback", "has died", "escalating", "the entry for") if text in process.output] == []
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)


def newest(graph, topic, kind="nav_msgs/Odometry"):
    """A list that always holds the newest message."""
    messages = graph.listen(topic, kind, keep=1)
    graph.wait(lambda: messages)
    return messages
