"""`--web`, in Chromium."""

import re

import pytest
from playwright.sync_api import expect
from support.browser import Viewer
from support.rover import noisy_rover

pytestmark = pytest.mark.browser


def address(process):
    return re.search(r"http://127\.0\.0\.1:\d+", process.output)[0]


def speed(truth):
    return truth[-1].twist.twist.linear.x if truth else 0.0


def test_the_node_prints_its_address_and_obeys(graph, browser, tmp_path):
    process = graph.run("--web", 0, noisy_rover(tmp_path), "--paused")
    truth = graph.listen("/rover/ground_truth", "nav_msgs/Odometry", keep=1)
    with Viewer(browser, address(process)) as viewer:
        viewer.sees("Time 0.000 s · Paused")
        viewer.press("Step")
        viewer.sees("Time 0.002 s · Paused")
        viewer.enter("Forward", 0.4)
        viewer.press("Resume")
        graph.wait(lambda: abs(speed(truth) - 0.4) < 0.01 and truth[-1].pose.pose.position.x > 0.2)
        graph.publish("/rover/joint_command", "sensor_msgs/JointState", name=["lift_joint"], position=[0.07])
        expect(viewer.box("lift_joint")).to_have_value("0.07")
        viewer.press("Reset")
        graph.wait(lambda: abs(truth[-1].pose.pose.position.x) < 0.01)
        graph.pause()
        viewer.sees("Paused")
    process.end()
    assert (process.returncode, "WARN" in process.output) == (0, False)


@pytest.mark.ros
def test_claimed_joints_say_so_and_the_base_is_driven_through_its_controller(graph, browser, tmp_path):
    process = graph.launch(web=0, demo="rover", robot=noisy_rover(tmp_path), xyz="-3 0 0")
    odometry = graph.listen("/diff_drive_controller/odom", "nav_msgs/Odometry", keep=1)
    with Viewer(browser, address(process)) as viewer:
        for name in ("lift_joint", "left_wheel_joint"):
            expect(viewer.row(name)).to_contain_text("claimed by a controller")
            expect(viewer.row(name).get_by_role("slider")).to_be_hidden()
        viewer.enter("lift_joint", 0.1)
        viewer.sees("Joint 'lift_joint' is claimed by a controller.")
        viewer.enter("Forward", 0.3)
        graph.wait(lambda: abs(speed(odometry) - 0.3) < 0.01 and odometry[-1].pose.pose.position.x > 0.3)
        viewer.press("Stop")
        graph.wait(lambda: abs(speed(odometry)) < 0.005)
        switch = "/controller_manager/switch_controller", "controller_manager_msgs/srv/SwitchController"
        assert graph.call(*switch, deactivate_controllers=["lift_controller"], strictness=2).ok
        expect(viewer.row("lift_joint").get_by_role("slider")).to_be_visible()
        expect(viewer.row("lift_joint")).not_to_contain_text("claimed")
