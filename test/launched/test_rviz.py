import pytest
from support.screens import count_pixels, virtual_screen

from sim_bridge.common.packages import ament_prefix

pytestmark = [pytest.mark.ros, pytest.mark.skipif(not ament_prefix("rviz2"), reason="needs RViz2")]
PREFIX = "/rover/Geometry/base_link"


def test_default_launch_shows_the_demo(graph):
    shown = ["/robot_description", "/sim_bridge/scenery", "/sim_bridge/objects"]
    shown += [
        f"{PREFIX}/{name}"
        for name in ("lidar_link/points", "laser_link/scan", "camera_link/image_raw", "depth_link/image_raw")
    ]
    with virtual_screen() as display:
        graph.environment["DISPLAY"] = display
        launch = graph.launch(rviz="true")
        graph.wait(
            lambda: all(
                any("rviz" in each.node_name for each in graph.node.get_subscriptions_info_by_topic(x)) for x in shown
            )
        )
        graph.wait(lambda: count_pixels(display, orange=True) > 2000 and count_pixels(display, reddish=True) > 500)
        assert "[ERROR]" not in launch.output
        launch.end()
