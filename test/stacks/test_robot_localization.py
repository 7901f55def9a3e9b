"""Nav2's GPS robot, its world and its bridge file, with robot_localization's filter fed by its wheels, IMU and GPS."""

import json

import numpy as np
import pytest

pytestmark = [pytest.mark.ros, pytest.mark.stack("robot_localization")]
STATE = ("x", "y", "z", "roll", "pitch", "yaw", "vx", "vy", "vz", "vroll", "vpitch", "vyaw", "ax", "ay", "az")


def fused(*names):
    return [name in names for name in STATE]


PARAMETERS = {
    "use_sim_time": True,
    "two_d_mode": True,
    "base_link_frame": "base_footprint",
    "world_frame": "map",
    "odom0": "odom",
    "odom0_config": fused("vx", "vy", "vyaw"),
    "odom1": "odometry/gps",
    "odom1_config": fused("x", "y"),
    "imu0": "imu/data",
    "imu0_config": fused("yaw"),
    "delay": 3.0,
    "zero_altitude": True,
    "use_odometry_yaw": True,
}


@pytest.mark.parametrize("noise_m", [0.0, 0.5])
def test_the_filter_follows_the_truth_around_a_circle(graph, shared, tmp_path, noise_m):
    from geometry_msgs.msg import Twist, Vector3
    from support.graph import stamps
    from support.nav2 import planar

    package = shared / "worlds/nav2/nav2_minimal_tb3_sim"
    before, after = (package / "urdf/gz_waffle_gps.sdf.xacro").read_text().split("<horizontal>\n", 1)
    robot = tmp_path / "robot.sdf.xacro"
    robot.write_text(f"{before}<horizontal>{after.replace('<stddev>0.0<', f'<stddev>{noise_m}<', 1)}")
    (tmp_path / "filters.yaml").write_text(json.dumps({"/**": {"ros__parameters": PARAMETERS}}))
    bridge = (
        "--bridge-config",
        package / "configs/turtlebot3_waffle_gps_bridge.yaml",
        "--package-path",
        package.parent,
    )
    graph.run(package / "worlds/tb3_empty_world.sdf.xacro", robot, *bridge, "--name", "waffle", "--clock-period", 0.01)
    for node, remaps in (("ekf_node", ()), ("navsat_transform_node", ("-r", "imu:=imu/data"))):
        graph.start("ros2", "run", "robot_localization", node, "--ros-args", "--params-file", "filters.yaml", *remaps)

    fixes = graph.listen("/odometry/gps", "nav_msgs/Odometry")
    graph.wait(lambda: len(fixes) > 2)
    truth = graph.listen("/waffle/ground_truth", "nav_msgs/Odometry")
    estimates = graph.listen("/odometry/filtered", "nav_msgs/Odometry")
    graph.repeat("/cmd_vel", "geometry_msgs/Twist", linear=Vector3(x=0.25), angular=Vector3(z=0.1))
    for _ in range(13):
        graph.pass_time(truth, 5)
    graph.repeat("/cmd_vel", "geometry_msgs/Twist", linear=Twist().linear)

    true_path, path = (np.array([planar(each.pose.pose)[:2] for each in found]) for found in (truth, estimates))
    at_those_times = np.transpose([np.interp(stamps(estimates), stamps(truth), each) for each in true_path.T])
    errors = path - at_those_times
    offset = errors.mean(axis=0)  # navsat_transform takes one noisy fix for its origin
    whole, scatter = (np.sqrt(np.mean(np.sum(each**2, axis=1))) for each in (errors, errors - offset))
    print(f"With {noise_m} m of noise: {whole:.3f} m RMS, {scatter:.3f} m about an offset of {offset.round(3)} m")
    assert np.ptp(true_path, axis=0).min() > 4
    assert scatter < np.sqrt(2) * noise_m + 0.05
    assert np.linalg.norm(offset) < 3 * noise_m + 0.05
