"""Nav2's own launch files on the simulator, commanded as RViz commands them and watched through ground truth."""

import re
import sys
import time

import numpy as np
from action_msgs.msg import GoalStatus
from geometry_msgs.msg import Point, Pose, PoseStamped, PoseWithCovarianceStamped, Quaternion
from std_msgs.msg import Header
from support.graph import START_PATIENCE_S, stamps

START = (-2.0, -0.5, 0.0)
"""Where tb3_simulation_launch.py puts its robot: x, y, yaw."""
GOALS = np.array(
    [
        (-0.55, -0.55, 1.57),
        (-0.55, 0.55, 0.0),
        (0.55, 1.7, -0.5),
        (1.7, 0.55, -1.57),
        (0.55, -0.55, 3.14),
        (1.7, -1.0, -2.2),
        (0.55, -1.8, 1.57),
        (-0.55, -1.7, 2.4),
        (-1.7, 0.55, 0.8),
        (-2.0, -0.5, 0.0),
    ]
)
"""x, y and yaw: through gaps, round pillars, along the wall, and behind the robot."""
REACH_M = 0.3
WAFFLE_RADIUS_M = 0.25
"""About its base's frame, round all its collision shapes."""
ENDED = (GoalStatus.STATUS_SUCCEEDED, GoalStatus.STATUS_CANCELED, GoalStatus.STATUS_ABORTED)


def launch(graph, name, *arguments, options=()):
    """`options` are those of `sim_bridge gazebo`."""
    command = ("ros2", "launch", "nav2_bringup", name, "use_rviz:=False", *arguments)
    graph.simulator = graph.start(sys.executable, "-m", "sim_bridge", "gazebo", *options, "--", *command)


def planar(pose):
    """A Pose as x, y, yaw."""
    return np.array([pose.position.x, pose.position.y, 2 * np.arctan2(pose.orientation.z, pose.orientation.w)])


def _pose(x, y, yaw):
    return Pose(position=Point(x=float(x), y=float(y)), orientation=Quaternion(z=np.sin(yaw / 2), w=np.cos(yaw / 2)))


def ground_truth(graph, robot):
    """A list that gains the robot's true Odometry, once it holds the first."""
    topic = f"/{robot}/ground_truth"
    graph.wait(lambda: graph.node.count_publishers(topic), START_PATIENCE_S)
    truth = graph.listen(topic, "nav_msgs/Odometry")
    graph.wait(lambda: truth, START_PATIENCE_S)
    return truth


def ready_waffle(graph):
    """The robot of tb3_simulation_launch.py, once it takes goals."""
    robot = Navigator(graph, "turtlebot3_waffle")
    robot.localise(START)
    robot.await_active()
    return robot


def least_gap(one, other):
    """The least distance that there has been between two waffles, each taken as a disc."""
    _, own, others = np.intersect1d(stamps(one.truth), stamps(other.truth), return_indices=True)
    return np.linalg.norm(one.path[own, :2] - other.path[others, :2], axis=1).min() - 2 * WAFFLE_RADIUS_M


class Navigator:
    """One robot and its Nav2."""

    def __init__(self, graph, robot, namespace=""):
        self._graph = graph
        self._namespace = namespace
        self.truth = ground_truth(graph, robot)
        self._goals = graph.node.create_publisher(PoseStamped, f"{namespace}/goal_pose", 1)
        self._sent = 0
        self._statuses = []
        self._ended = {}

    @property
    def path(self):
        """Every true pose so far, as rows of x, y, yaw."""
        return np.array([planar(each.pose.pose) for each in self.truth])

    def localise(self, start):
        """Gives AMCL the start, with RViz's covariance, until it answers: it drops what comes before its map."""
        guess = PoseWithCovarianceStamped(header=Header(frame_id="map"))
        guess.pose.pose = _pose(*start)
        guess.pose.covariance[[0, 7, 35]] = 0.25, 0.25, 0.0685
        publisher = self._graph.node.create_publisher(PoseWithCovarianceStamped, f"{self._namespace}/initialpose", 1)
        estimates = self._graph.listen(
            f"{self._namespace}/amcl_pose", "geometry_msgs/PoseWithCovarianceStamped", latched=True
        )
        due = 0.0

        def offer():
            nonlocal due
            if not estimates and time.monotonic() > due:
                due = time.monotonic() + 2
                publisher.publish(guess)
            return estimates

        self._graph.wait(offer)

    def await_active(self):
        manager = f"{self._namespace}/lifecycle_manager_navigation".strip("/").replace("/", ".")
        ready = re.compile(rf"\[{manager}\]: \S*Managed nodes are active")  # after its colour's codes
        self._graph.wait(lambda: ready.search(self._graph.simulator.output), START_PATIENCE_S)
        topic = f"{self._namespace}/navigate_to_pose/_action/status"
        self._statuses = self._graph.listen(topic, "action_msgs/GoalStatusArray", latched=True)
        self._graph.wait(self._goals.get_subscription_count)

    def send(self, goal):
        self._sent += 1
        self._goals.publish(PoseStamped(header=Header(frame_id="map"), pose=_pose(*goal)))

    def succeeds(self):
        """Waits for the end of the goal that was sent last, and says whether Nav2 reported success."""
        self._graph.wait(lambda: len(self._outcomes()) == self._sent, START_PATIENCE_S)
        return self._outcomes()[-1] == GoalStatus.STATUS_SUCCEEDED

    def arrive(self):
        """Waits for Nav2 to report success and for the robot to stand, and returns where it truly is."""
        assert self.succeeds()
        self._graph.wait(lambda: abs(self.truth[-1].twist.twist.linear.x) < 0.005)
        return planar(self.truth[-1].pose.pose)

    def visit(self, goal):
        """Navigates there, and returns the true distance that is left."""
        self.send(goal)
        return np.linalg.norm(self.arrive()[:2] - goal[:2])

    def _outcomes(self):
        entries = (entry for message in self._statuses for entry in message.status_list)
        self._ended |= {bytes(entry.goal_info.goal_id.uuid): entry.status for entry in entries if entry.status in ENDED}
        self._statuses.clear()
        return list(self._ended.values())
