"""What the node says of trouble in the graph."""

from support.rover import CONFIG
from support.urdf import control, joint, link, write_robot


def test_two_simulators_in_one_domain_name_each_other(graph):
    world = CONFIG / "workshop.xml"
    first, second = (graph.run(world, "--ros-args", "-r", f"__node:={name}") for name in ("first", "second"))
    graph.wait(lambda: "too: /second." in first.output and "too: /first." in second.output)
    assert first.output.count("ROS_DOMAIN_ID") == 1


def test_each_different_mistake_in_a_joint_command_is_told_once(graph, tmp_path):
    parts = link("world"), link("arm", mass=1), joint("swing", "continuous", "world", "arm"), control(swing="velocity")
    simulator = graph.run(write_robot(tmp_path, *parts), "--name", "it")
    graph.publish("/it/joint_command", "sensor_msgs/JointState", name=["swung", "swung", "elbow"], velocity=[1.0] * 3)
    graph.wait(lambda: "'elbow'" in simulator.output)
    assert simulator.output.count("names 'swung'") == 1
    assert "/clock too" not in simulator.output
