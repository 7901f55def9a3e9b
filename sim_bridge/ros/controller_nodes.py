"""Finds a robot's controllers in the ROS graph."""

from sim_bridge.common import topics
from sim_bridge.engine.instance import Instance
from sim_bridge.ros.bridge import Bridge


def controller_nodes(bridge: Bridge, instance: Instance) -> list[tuple[str, str]]:
    """The name and the namespace of each that its parameter files declare and that is loaded."""
    robot = bridge.robots.get(instance)
    if not (robot and robot.controllers):
        return []
    namespace = topics.join(instance.manager_namespace)
    present = bridge.node.get_node_names_and_namespaces()
    return [(name, namespace) for name in robot.controllers.declared if (name, namespace) in present]
