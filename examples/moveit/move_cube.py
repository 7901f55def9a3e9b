"""Has MoveIt carry the cube over the wall, to a place on the bench. Start panda.launch.py first."""

import argparse
import math
from typing import Any

import rclpy
from control_msgs.action import GripperCommand
from geometry_msgs.msg import Point, Pose, PoseStamped, Quaternion
from moveit_msgs.action import ExecuteTrajectory, MoveGroup
from moveit_msgs.msg import (
    AttachedCollisionObject,
    CollisionObject,
    Constraints,
    JointConstraint,
    MotionPlanRequest,
    MoveItErrorCodes,
    PlanningScene,
    RobotState,
    RobotTrajectory,
)
from moveit_msgs.srv import ApplyPlanningScene, GetCartesianPath, GetPositionIK
from rclpy.action import ActionClient
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from shape_msgs.msg import SolidPrimitive
from simulation_interfaces.srv import GetEntityState
from std_msgs.msg import Header
from visualization_msgs.msg import Marker, MarkerArray

ARM = "panda_arm"
JOINTS = [f"panda_joint{number}" for number in range(1, 8)]
HAND = ["panda_hand", "panda_leftfinger", "panda_rightfinger"]
WORLD = Header(frame_id="world")
CUBE_M = 0.04
GRIP_HEIGHT_M = CUBE_M / 2 + 0.1034
"""Of the flange above the bench, with the fingertips round the cube."""
LIFT_M = 0.1
MARGIN_M = 0.02
SPEED = {"max_velocity_scaling_factor": 0.5, "max_acceleration_scaling_factor": 0.5}
PLANNING_ATTEMPTS = 10


def flange(x: float, y: float, yaw: float, lift: float) -> Pose:
    """Pointing down, with the hand at that yaw. The hand is mounted 45° round from the flange."""
    half = (yaw - math.pi / 4) / 2
    down = Quaternion(x=math.cos(half), y=math.sin(half), z=0.0, w=0.0)
    return Pose(position=Point(x=x, y=y, z=GRIP_HEIGHT_M + lift), orientation=down)


def reaching(place: Point) -> list[float]:
    """Joint angles that face a place on the bench, with the elbow up and the hand down."""
    bearing = math.atan2(place.y, place.x)
    return [bearing, 0.3, 0.0, -2.1, 0.0, 2.4, bearing + math.pi / 4]


def near(angles: list[float], tolerance: float) -> Constraints:
    within = {"tolerance_above": tolerance, "tolerance_below": tolerance, "weight": 1.0}
    pairs = zip(JOINTS, angles, strict=True)
    return Constraints(joint_constraints=[JointConstraint(joint_name=name, position=q, **within) for name, q in pairs])


def box(name: str, pose: Pose, size: list[float]) -> CollisionObject:
    shape = SolidPrimitive(type=SolidPrimitive.BOX, dimensions=size)
    return CollisionObject(header=WORLD, id=name, pose=pose, primitives=[shape], primitive_poses=[Pose()])


def obstacle(marker: Marker) -> CollisionObject:
    """What stands on the bench gets a margin, since a plan may graze it and the arm lags its plan."""
    margin = MARGIN_M if marker.pose.position.z > 0 else 0.0
    size = [side + 2 * margin for side in (marker.scale.x, marker.scale.y, marker.scale.z)]
    return box(f"scenery_{marker.id}", marker.pose, size)


def check(succeeded: bool, what: str) -> None:
    if not succeeded:
        raise SystemExit(f"Could not {what}.")


class Panda(Node):
    def __init__(self) -> None:
        super().__init__("move_cube")
        self._move = ActionClient(self, MoveGroup, "move_action")
        self._execute = ActionClient(self, ExecuteTrajectory, "execute_trajectory")
        self._hand = ActionClient(self, GripperCommand, "panda_hand_controller/gripper_cmd")
        self._solve = self.create_client(GetPositionIK, "compute_ik")
        self._line = self.create_client(GetCartesianPath, "compute_cartesian_path")
        self._scene = self.create_client(ApplyPlanningScene, "apply_planning_scene")
        self._entity = self.create_client(GetEntityState, "sim_bridge/get_entity_state")
        for action in (self._move, self._execute, self._hand):
            action.wait_for_server()
        for service in self.clients:
            service.wait_for_service()

    def look(self) -> Pose:
        """Gives MoveIt the simulator's own shapes, in place of a camera's, and returns where the cube is."""
        scenery = rclpy.Future()
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self.create_subscription(MarkerArray, "sim_bridge/scenery", scenery.set_result, latched)
        scene = PlanningScene()
        scene.world.collision_objects = [obstacle(marker) for marker in self._await(scenery).markers]
        cube = self._await(self._entity.call_async(GetEntityState.Request(entity="cube"))).state.pose
        # A little smaller than it is, so that it does not collide with the bench that it rests on.
        scene.world.collision_objects.append(box("cube", cube, [0.85 * CUBE_M] * 3))
        self._change(scene)
        return cube

    def solve(self, pose: Pose) -> list[float]:
        """Joint angles for a pose of the flange. Of the many that reach it, these are near a plain posture."""
        posture = reaching(pose.position)
        request = GetPositionIK.Request()
        request.ik_request.group_name = ARM
        request.ik_request.pose_stamped = PoseStamped(header=WORLD, pose=pose)
        request.ik_request.robot_state.is_diff = True
        request.ik_request.robot_state.joint_state.name = JOINTS
        request.ik_request.robot_state.joint_state.position = posture
        request.ik_request.constraints = near(posture, 1.0)
        request.ik_request.avoid_collisions = True
        request.ik_request.timeout.sec = 5
        answer = self._await(self._solve.call_async(request))
        place = f"({pose.position.x:.2f}, {pose.position.y:.2f})"
        check(answer.error_code.val == MoveItErrorCodes.SUCCESS, f"reach {place}")
        solution = dict(zip(answer.solution.joint_state.name, answer.solution.joint_state.position, strict=True))
        return [solution[name] for name in JOINTS]

    def move_to(self, angles: list[float]) -> None:
        """Round whatever is in the way."""
        goal = MoveGroup.Goal()
        goal.request = MotionPlanRequest(group_name=ARM, allowed_planning_time=10.0, **SPEED)
        goal.request.goal_constraints = [near(angles, 1e-3)]
        goal.request.start_state.is_diff = True
        goal.planning_options.plan_only = True
        goal.planning_options.planning_scene_diff.is_diff = True
        # MoveIt rounds a path's corners, and refuses the plan if that makes it touch something.
        plans = (self._run(self._move, goal) for _ in range(PLANNING_ATTEMPTS))
        plan = next((each for each in plans if each.error_code.val == MoveItErrorCodes.SUCCESS), None)
        check(plan is not None, "find a path")
        self._follow(plan.planned_trajectory)

    def move_straight_to(self, pose: Pose) -> None:
        request = GetCartesianPath.Request(header=WORLD, group_name=ARM, waypoints=[pose], max_step=0.01, **SPEED)
        request.start_state = RobotState(is_diff=True)
        request.avoid_collisions = True
        answer = self._await(self._line.call_async(request))
        check(answer.fraction == 1, "move in a straight line")
        self._follow(answer.solution)

    def grip(self) -> None:
        """Fingers that are told to close stall on the cube, and go on pressing."""
        check(self._move_fingers(0.0).stalled, "grip the cube")
        self._attach(CollisionObject.ADD)

    def open(self) -> None:
        check(self._move_fingers(0.04).reached_goal, "open the hand")

    def release(self) -> None:
        self.open()
        self._attach(CollisionObject.REMOVE)

    def _move_fingers(self, position: float) -> GripperCommand.Result:
        goal = GripperCommand.Goal()
        goal.command.position = position
        return self._run(self._hand, goal)

    def _attach(self, operation: bytes) -> None:
        """This tells the planner what the hand carries. In the simulator, only friction holds the cube."""
        cube = CollisionObject(id="cube", operation=operation)
        held = AttachedCollisionObject(link_name=HAND[0], object=cube, touch_links=HAND)
        self._change(PlanningScene(robot_state=RobotState(attached_collision_objects=[held])))

    def _change(self, scene: PlanningScene) -> None:
        scene.is_diff = scene.robot_state.is_diff = True
        answer = self._await(self._scene.call_async(ApplyPlanningScene.Request(scene=scene)))
        check(answer.success, "change the planning scene")

    def _follow(self, trajectory: RobotTrajectory) -> None:
        code = self._run(self._execute, ExecuteTrajectory.Goal(trajectory=trajectory)).error_code.val
        check(code == MoveItErrorCodes.SUCCESS, f"follow the plan: MoveIt's error code is {code}")

    def _run(self, action: ActionClient, goal: Any) -> Any:
        return self._await(self._await(action.send_goal_async(goal)).get_result_async()).result

    def _await(self, future: rclpy.Future) -> Any:
        rclpy.spin_until_future_complete(self, future)
        return future.result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("x", type=float, help="metres ahead of the robot")
    parser.add_argument("y", type=float, help="metres to its left")
    target = parser.parse_args()
    rclpy.init()
    panda = Panda()
    cube = panda.look()
    x, y = cube.position.x, cube.position.y
    yaw = math.remainder(2 * math.atan2(cube.orientation.z, cube.orientation.w), math.pi / 2)
    above_cube = panda.solve(flange(x, y, yaw, LIFT_M))
    above_target = panda.solve(flange(target.x, target.y, 0.0, LIFT_M))

    panda.open()
    panda.move_to(above_cube)
    panda.move_straight_to(flange(x, y, yaw, 0.0))
    panda.grip()
    panda.move_straight_to(flange(x, y, yaw, LIFT_M))
    panda.move_to(above_target)
    panda.move_straight_to(flange(target.x, target.y, 0.0, 0.001))
    panda.release()
    panda.move_straight_to(flange(target.x, target.y, 0.0, LIFT_M))
    print("Placed the cube.")
    rclpy.shutdown()


if __name__ == "__main__":
    main()
