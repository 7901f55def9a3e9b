"""A lap of Nav2's sandbox, with slam_toolbox mapping it."""

import numpy as np
from geometry_msgs.msg import Twist
from support import nav2
from support.graph import START_PATIENCE_S, nanoseconds
from support.steering import twist

LAP = [(-1.6, -1.5), (-0.7, -1.85), (0.7, -1.85), (1.6, -1.5), (1.8, 0), (1.6, 1.5), (0.7, 1.85), (-0.7, 1.85)]
LAP += [(-1.6, 1.5), (-2.0, -0.5)]


def map_a_lap(graph):
    """The centres of the map's occupied cells, in the world. The map's frame is where the robot started."""
    nav2.launch(graph, "tb3_simulation_launch.py", "slam:=True")
    truth = nav2.ground_truth(graph, "turtlebot3_waffle")
    graph.wait(lambda: graph.node.count_publishers("/map"), START_PATIENCE_S)
    maps = graph.listen("/map", "nav_msgs/OccupancyGrid", latched=True, keep=1)
    graph.wait(lambda: maps, START_PATIENCE_S)
    publisher = graph.node.create_publisher(Twist, "/cmd_vel", 1)
    for corner in LAP:
        graph.wait(lambda corner=corner: _steer(publisher, truth[-1].pose.pose, corner), START_PATIENCE_S)
    end = nanoseconds(truth[-1].header.stamp)
    graph.wait(lambda: nanoseconds(maps[-1].header.stamp) > end)
    return _occupied_cells(maps[-1]) + nav2.START[:2]


def _steer(publisher, pose, corner):
    """By ground truth, as somebody at a joystick would. Returns whether the robot is there."""
    x, y, yaw = nav2.planar(pose)
    ahead = complex(corner[0] - x, corner[1] - y) * np.exp(-1j * yaw)
    bearing = np.angle(ahead)
    has_arrived = abs(ahead) < 0.1
    speed = 0.4 if abs(bearing) < 0.4 else 0
    publisher.publish(twist() if has_arrived else twist(speed, np.clip(2 * bearing, -1, 1)))
    return has_arrived


def _occupied_cells(grid):
    rows, columns = np.nonzero(np.reshape(grid.data, (grid.info.height, grid.info.width)) > 50)
    corner = grid.info.origin.position
    return (np.column_stack([columns, rows]) + 0.5) * grid.info.resolution + (corner.x, corner.y)
