"""Moves three cubes into the tray. Start `ros2 launch sim_bridge world.launch.py demo:=arm` first."""

import math

import rclpy
from control_msgs.action import FollowJointTrajectory
from rclpy.action import ActionClient
from rclpy.duration import Duration
from rclpy.qos import DurabilityPolicy, QoSProfile
from sim_bridge_msgs.msg import GripperState
from std_msgs.msg import Bool
from trajectory_msgs.msg import JointTrajectoryPoint

JOINTS = ["pan_joint", "shoulder_joint", "elbow_joint", "wrist_joint"]
GRIPPER = "/arm/Geometry/world/base_link/turret_link/upper_arm_link/forearm_link/hand_link/cup_link"
SHOULDER_M, UPPER_ARM_M, FOREARM_M, HAND_M = 0.2, 0.4, 0.35, 0.12


def angles(x: float, y: float, z: float) -> list[float]:
    """The joint positions that put the cup there, pointing down."""
    out, up = math.hypot(x, y), z + HAND_M - SHOULDER_M
    elbow = math.acos((out**2 + up**2 - UPPER_ARM_M**2 - FOREARM_M**2) / (2 * UPPER_ARM_M * FOREARM_M))
    shoulder = math.atan2(out, up) - math.atan2(FOREARM_M * math.sin(elbow), UPPER_ARM_M + FOREARM_M * math.cos(elbow))
    return [math.atan2(y, x), shoulder, elbow, math.pi - shoulder - elbow]


def move(*places: tuple[float, float, float]) -> None:
    """Through each place, stopping at it, a second apart."""
    goal = FollowJointTrajectory.Goal()
    goal.trajectory.joint_names = JOINTS
    for seconds, place in enumerate(places, start=1):
        when = Duration(seconds=seconds).to_msg()
        goal.trajectory.points.append(
            JointTrajectoryPoint(positions=angles(*place), velocities=[0.0] * 4, time_from_start=when)
        )
    while True:  # the controller refuses goals until it is active
        rclpy.spin_until_future_complete(node, sent := arm.send_goal_async(goal))
        if sent.result().accepted:
            break
    rclpy.spin_until_future_complete(node, sent.result().get_result_async())


def suck(on: bool) -> None:
    """Switches the vacuum, and waits for it to hold something or to let go."""
    vacuum.publish(Bool(data=on))
    while not states or states[-1].state != (GripperState.HOLDING if on else GripperState.OPEN):
        rclpy.spin_once(node)


rclpy.init()
node = rclpy.create_node("pick_and_place")
arm = ActionClient(node, FollowJointTrajectory, "/joint_trajectory_controller/follow_joint_trajectory")
vacuum = node.create_publisher(Bool, "/arm/vacuum", 1)
states: list[GripperState] = []
latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
node.create_subscription(GripperState, f"{GRIPPER}/gripper_state", states.append, latched)
arm.wait_for_server()
while not vacuum.get_subscription_count():  # a command that is sent before then is lost
    rclpy.spin_once(node, timeout_sec=0.1)

for x in (0.35, 0.45, 0.55):
    move((x, -0.3, 0.2), (x, -0.3, 0.065))
    suck(True)
    print(f"Holding {states[-1].held_body}")
    move((x, -0.3, 0.2), (x, 0.3, 0.2), (x, 0.3, 0.075))
    suck(False)
    move((x, 0.3, 0.2))
rclpy.shutdown()
