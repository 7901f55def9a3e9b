"""MoveIt 2 with its stock Panda configuration, as docs/moveit.md runs it. The simulator's true state is the judge."""

import itertools
import math
import sys

import mujoco
import numpy as np
import pytest
from support.graph import ROOT, START_PATIENCE_S, interface

from sim_bridge import Simulation

pytestmark = [
    pytest.mark.ros,
    pytest.mark.stack(
        "gripper_controllers",
        "moveit_configs_utils",
        "moveit_kinematics",
        "moveit_planners_ompl",
        "moveit_resources_panda_moveit_config",
        "moveit_ros_move_group",
        "moveit_simple_controller_manager",
    ),
]
EXAMPLE = ROOT / "examples/moveit"
PANDA = "package://moveit_resources_panda_moveit_config/config/panda.urdf.xacro"
TRIALS = 10
CUBE_HEIGHT_M = 0.02


class Wall:
    """Measures how far the arm is from the wall, in a second model of the same scene."""

    def __init__(self):
        sim = Simulation(EXAMPLE / "bench.xml")
        sim.spawn(PANDA, fixed=True, xyz=(0, 0, 0.002))
        self._model, self._data = sim.model, sim.data
        roots = self._model.body_rootid[self._model.geom_bodyid]
        is_arm = roots == self._model.body("panda/panda_link0").rootid
        self._arm = np.flatnonzero(is_arm & (self._model.geom_contype != 0))

    def to_arm(self, names, positions):
        for name, position in zip(names, positions, strict=True):
            self._data.joint(f"panda/{name}").qpos = position
        return self._distance(self._arm)

    def to_cube(self, pose):
        turn = pose.orientation
        self._data.qpos[:7] = *position(pose), turn.w, turn.x, turn.y, turn.z
        return self._distance([self._model.geom("cube").id])

    def _distance(self, geoms):
        mujoco.mj_kinematics(self._model, self._data)
        wall = self._model.geom("wall").id
        return min(mujoco.mj_geomDistance(self._model, self._data, wall, geom, 1.0, None) for geom in geoms)


def position(pose):
    return np.array([pose.position.x, pose.position.y, pose.position.z])


def put_cube(graph, x, y, yaw):
    state = interface("simulation_interfaces/EntityState")()
    state.pose.position.x, state.pose.position.y, state.pose.position.z = x, y, CUBE_HEIGHT_M
    state.pose.orientation.w, state.pose.orientation.z = math.cos(yaw / 2), math.sin(yaw / 2)
    kind = "simulation_interfaces/srv/SetEntityState"
    # Version 2 of the interfaces asks which parts to set.
    flags = {"set_pose": True} if hasattr(interface(kind).Request, "set_pose") else {}
    assert graph.call("set_entity_state", kind, entity="cube", state=state, **flags).result.result == 1


def test_panda_carries_the_cube_past_the_wall_and_places_it_within_a_centimetre(graph):
    wall = Wall()
    graph.simulator = launch = graph.start("ros2", "launch", EXAMPLE / "panda.launch.py", "rviz:=false")
    graph.wait(lambda: "active controllers:" in launch.output, START_PATIENCE_S)
    arm = graph.listen("/panda/joint_states", "sensor_msgs/JointState")
    objects = graph.listen("/sim_bridge/objects", "visualization_msgs/MarkerArray")
    plans = graph.listen("/display_planned_path", "moveit_msgs/DisplayTrajectory")

    too_far = graph.start(sys.executable, EXAMPLE / "move_cube.py", 1.5, 0.3)
    graph.wait(too_far.poll, START_PATIENCE_S)
    assert "Could not reach (1.50, 0.30)." in too_far.output
    assert not plans

    random = np.random.default_rng(0)
    for trial in range(TRIALS):
        x, y, yaw, *target = random.uniform((0.42, -0.35, -0.7, 0.42, 0.22), (0.58, -0.22, 0.7, 0.58, 0.35)).tolist()
        put_cube(graph, x, y, yaw)
        for messages in (arm, objects, plans):
            messages.clear()
        graph.finish(sys.executable, EXAMPLE / "move_cube.py", *target)

        cube = graph.call("get_entity_state", "simulation_interfaces/srv/GetEntityState", entity="cube").state.pose
        error = math.dist(position(cube), (*target, CUBE_HEIGHT_M))
        of_arm = min(wall.to_arm(each.name, each.position) for each in arm)
        of_cube = min(wall.to_cube(each.markers[0].pose) for each in objects)
        print(f"Trial {trial}: {error:.4f} m off. The wall cleared the arm by {of_arm:.4f}, the cube by {of_cube:.4f}")
        assert error < 0.01
        assert min(of_arm, of_cube) > 0

        paths = [each.trajectory[0].joint_trajectory for each in plans]
        shortcuts = (
            (path.joint_names, positions)
            for path in paths
            for positions in np.linspace(path.points[0].positions, path.points[-1].positions, 50)
        )
        assert min(itertools.starmap(wall.to_arm, shortcuts)) < 0, "the wall was not in the way"
