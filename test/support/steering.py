"""Commands for stock controllers."""

import numpy as np
from geometry_msgs.msg import Twist, Vector3
from rclpy.duration import Duration
from std_msgs.msg import Header
from support.graph import interface


def position(odometry):
    point = odometry.pose.pose.position
    return np.array([point.x, point.y, point.z])


def twist(linear=0.0, angular=0.0):
    return Twist(linear=Vector3(x=float(linear)), angular=Vector3(z=float(angular)))


def steer(graph, topic, stamped, until, **velocities):
    """Repeats a TwistStamped, with the time of the newest of `stamped`, until a condition holds."""
    sent = [None]

    def repeat():
        if stamped and stamped[-1].header.stamp != sent[0]:
            sent[0] = stamped[-1].header.stamp
            graph.publish(topic, "geometry_msgs/TwistStamped", header=Header(stamp=sent[0]), twist=twist(**velocities))
        return stamped and until()

    graph.wait(repeat)


def controller_states(graph, namespace=""):
    answer = graph.call(
        f"{namespace}/controller_manager/list_controllers", "controller_manager_msgs/srv/ListControllers"
    )
    return {each.name: each.state for each in answer.controller}


def send_goal(graph, name, kind, goal):
    """Returns the future of the accepted goal's result."""
    from rclpy.action import ActionClient

    if name not in graph.actions:
        graph.actions[name] = ActionClient(graph.node, kind, name)
        graph.wait(graph.actions[name].server_is_ready)
    handle = graph.result(graph.actions[name].send_goal_async(goal))
    assert handle.accepted
    return handle.get_result_async()


def follow(graph, controller, goals, seconds):
    """Sends joint_trajectory_controller to these positions, by joint."""
    kind = interface("control_msgs/action/FollowJointTrajectory")
    goal = kind.Goal()
    goal.trajectory.joint_names = list(goals)
    point = interface("trajectory_msgs/JointTrajectoryPoint")(positions=list(map(float, goals.values())))
    point.time_from_start = Duration(seconds=seconds).to_msg()
    goal.trajectory.points = [point]
    return send_goal(graph, f"/{controller}/follow_joint_trajectory", kind, goal)


def by_joint(state, field="position"):
    return dict(zip(state.name, getattr(state, field), strict=True))
