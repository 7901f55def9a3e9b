"""The launch files that TurtleBot3 and Nav2 have for Gazebo, unedited."""

import numpy as np
import pytest
from support.graph import stamps
from support.stand_ins import assert_ends_cleanly, await_text, include, launch, newest, write_launch
from support.steering import position, twist
from support.tf import Tf

pytestmark = [pytest.mark.ros, pytest.mark.stack("robot_state_publisher", "xacro")]
PILLAR, PILLAR_RADIUS = (-1.1, 0), 0.15


class SlashedTf(Tf):
    """The launch file gives its state publisher the frame prefix "/", which tf2 drops."""

    def edges(self):
        for each in [each for message in (*self.still, *self.moving) for each in message.transforms]:
            each.header.frame_id = each.header.frame_id.lstrip("/")
            each.child_frame_id = each.child_frame_id.lstrip("/")
        return super().edges()


@pytest.mark.stack("turtlebot3_gazebo")
@pytest.mark.parametrize("model", ["burger", "waffle_pi"])
def test_turtlebot3_world(graph, model):
    graph.environment["TURTLEBOT3_MODEL"] = model
    process = launch(graph, "turtlebot3_gazebo", "turtlebot3_world.launch.py", "y_pose:=0")
    await_text(graph, process, "needs a display")
    truth, odometry = newest(graph, f"/{model}/ground_truth"), newest(graph, "/odom")
    scans, tf = newest(graph, "/scan", "sensor_msgs/LaserScan"), SlashedTf(graph)
    assert position(truth[-1])[:2] == pytest.approx((-2, 0), abs=0.01)

    graph.publish("/cmd_vel", "geometry_msgs/TwistStamped", twist=twist(0.15))
    graph.wait(lambda: position(truth[-1])[0] > -1.85)
    graph.publish("/cmd_vel", "geometry_msgs/TwistStamped")
    graph.wait(lambda: abs(truth[-1].twist.twist.linear.x) < 0.005)
    graph.pass_time(scans, 0.6)
    travelled = position(truth[-1])[0] + 2
    assert position(odometry[-1])[0] == pytest.approx(travelled, abs=0.02)
    lidar_x = tf.pose(scans[-1].header.frame_id, "odom")[0, 3] - 2
    assert np.mean(scans[-1].ranges[:2]) == pytest.approx(PILLAR[0] - PILLAR_RADIUS - lidar_x, abs=0.04)
    assert abs(tf.pose("wheel_left_link", "odom")[0, 3] - travelled) < 0.02
    assert stamps(newest(graph, "/imu", "sensor_msgs/Imu"))[0] > 0
    if model == "waffle_pi":
        assert np.std(newest(graph, "/camera/image_raw", "sensor_msgs/Image")[-1].data) > 10
        assert newest(graph, "/camera/camera_info", "sensor_msgs/CameraInfo")[-1].width == 640

    assert_ends_cleanly(process)


@pytest.mark.stack("nav2_minimal_tb3_sim", "launch_xml")
def test_nav2s_spawn_file_gives_each_namespace_its_own_robot(graph, tmp_path):
    """As in nav2_bringup, xacro writes the world while the server starts."""
    share, world = "$(find-pkg-share nav2_minimal_tb3_sim)", tmp_path / "world.sdf"
    places = {"robot1": -0.5, "robot2": 0.5}
    robots = [
        include("nav2_minimal_tb3_sim", "spawn_tb3.launch.py", namespace=name, robot_name=name, y_pose=y)
        for name, y in places.items()
    ]
    file = write_launch(
        tmp_path,
        f'<executable cmd="xacro -o {world} {share}/worlds/tb3_sandbox.sdf.xacro"/>',
        f'<executable cmd="gz sim -r -s {world}" output="screen"/>',
        *robots,
    )
    process = launch(graph, file, robots=2)
    truths = {name: newest(graph, f"/{name}/ground_truth") for name in places}
    graph.publish("/robot2/cmd_vel", "geometry_msgs/Twist", linear=twist(0.2).linear)
    graph.wait(lambda: position(truths["robot2"][-1])[0] > -1.8)
    assert position(truths["robot1"][-1])[:2] == pytest.approx((-2, -0.5), abs=0.01)
    for name, truth in truths.items():
        (transform,) = newest(graph, f"/{name}/tf", "tf2_msgs/TFMessage")[-1].transforms
        assert (transform.header.frame_id, transform.child_frame_id) == ("odom", "base_footprint")
        assert (transform.transform.translation.x > 0.1) == (name == "robot2")
        assert position(truth[-1])[1] == pytest.approx(places[name], abs=0.01)
        assert newest(graph, f"/{name}/scan", "sensor_msgs/LaserScan")[-1].header.frame_id == "base_scan"
        assert len(newest(graph, f"/{name}/joint_states", "sensor_msgs/JointState")[-1].name) == 2
    assert_ends_cleanly(process)
