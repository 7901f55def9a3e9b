"""The services of simulation_interfaces."""

from functools import partial

import pytest
from geometry_msgs.msg import Point, Pose, PoseStamped, Quaternion, Vector3
from std_msgs.msg import Header
from support import sdf
from support.graph import interface, stamps
from support.machines import cube, pendulum
from support.rover import CONFIG
from support.standard import ask_standard, has_field, message
from support.steering import send_goal, twist

pytestmark = pytest.mark.ros
OK, NOT_FOUND, FAILED = 1, 2, 4


@pytest.fixture
def ask(graph):
    graph.run("--paused", "--real-time-factor", 0)
    return partial(ask_standard, graph)


def at(x, y, z, frame=""):
    return PoseStamped(header=Header(frame_id=frame), pose=Pose(position=Point(x=float(x), y=float(y), z=float(z))))


def test_stepping_gives_exact_samples_and_keeps_earlier_commands(graph, ask):
    states = graph.listen("/rover/joint_states", "sensor_msgs/JointState")
    graph.publish("/rover/joint_command", "sensor_msgs/JointState", name=["lift_joint"], position=[0.05])
    assert ask("step_simulation", steps=250).result.result == OK
    graph.wait(lambda: len(states) == 50)
    assert (stamps(states)[-1], states[-1].position[2]) == (5 * 10**8, pytest.approx(0.05, abs=1e-3))

    kind = interface("simulation_interfaces/action/SimulateSteps")
    assert (
        graph.result(send_goal(graph, "/sim_bridge/simulate_steps", kind, kind.Goal(steps=5))).result.result.result
        == OK
    )
    feedback = []
    goal = graph.result(
        graph.actions["/sim_bridge/simulate_steps"].send_goal_async(kind.Goal(steps=10**9), feedback.append)
    )
    graph.wait(lambda: feedback)
    assert feedback[-1].feedback.completed_steps + feedback[-1].feedback.remaining_steps == 10**9
    assert "already stepping" in ask("step_simulation").result.error_message
    graph.result(goal.cancel_goal_async())
    assert "cancelled" in graph.result(goal.get_result_async()).result.result.error_message
    graph.pause(False)
    assert ask("step_simulation").result.result == FAILED


def test_states_and_features(graph, ask):
    def go(state):
        return ask("set_simulation_state", state=message("SimulationState", state=state)).result.result

    stopped, playing, paused, quitting = range(4)
    assert [go(each) for each in (paused, playing, stopped, paused, 9)] == [101, OK, OK, 103, 0]
    assert ask("get_simulation_state").state.state == stopped
    assert stamps([ask("get_entity_state", entity="rover").state]) == [0]
    features = ask("get_simulator_features").features
    assert (features.STEP_SIMULATION_ACTION in features.features, features.WORLD_LOADING in features.features) == (
        True,
        False,
    )
    assert go(quitting) == OK
    assert graph.simulator.wait(30) == 0


def test_spawn_move_list_delete_and_reset(graph, ask, tmp_path):
    text = cube(tmp_path).read_text()
    assert ask("spawn_entity", resource_string=text, initial_pose=at(0, 0, 1, "laser_link")).entity_name == "cube"
    assert (
        ask("spawn_entity", resource_string=text, allow_renaming=True, initial_pose=at(-3, 0, 1)).entity_name
        == "cube_1"
    )
    assert ask("spawn_entity", name="p", uri=pendulum(tmp_path).as_uri(), initial_pose=at(-3, 3, 0)).result.result == OK
    assert ask("get_entity_state", entity="cube").state.pose.position.z == pytest.approx(1.33, abs=1e-4)

    state = message("EntityState", pose=at(-2, -1, 3).pose, twist=twist(2))
    assert [ask("set_entity_state", entity=name, state=state).result.result for name in ("ball", "p", "no")] == [
        OK,
        FAILED,
        NOT_FOUND,
    ]
    ask("step_simulation", steps=100)
    ball = ask("get_entities_states", filters=message("EntityFilters", filter="^ba")).states[0]
    assert (ball.pose.position.x, ball.twist.linear.z) == pytest.approx((-1.6, -1.962))
    near = message("Bounds", type=3, points=[Vector3(x=1.2), Vector3(x=0.5)])
    assert ask("get_entities", filters=message("EntityFilters", bounds=near)).entities == ["red_box"]
    robots = message("EntityFilters", categories=[ask("get_entity_info", entity="rover").info.category])
    assert ask("get_entities", filters=robots).entities == ["rover", "p"]
    assert ask("get_entity_bounds", entity="cube").bounds.points[0].x == pytest.approx(0.05)

    assert [ask("delete_entity", entity=name).result.result for name in ("rover", "rover", "ball")] == [
        OK,
        NOT_FOUND,
        FAILED,
    ]
    graph.wait(lambda: not graph.node.count_publishers("/rover/ground_truth"))
    assert ask("reset_simulation").result.result == OK
    assert ask("get_entities").entities == ["red_box", "green_box", "ball", "rover"]
    graph.wait(
        lambda: (
            graph.node.count_publishers("/rover/ground_truth") and not graph.node.count_publishers("/p/ground_truth")
        )
    )


def test_an_sdf_model_spawns_from_text_a_folder_or_its_name_into_an_sdf_world(graph, tmp_path):
    path = sdf.write_model(tmp_path, "crate", sdf.link("body", sdf.pose("0 0 0.5 0 0 0"), sdf.collision(sdf.box())))
    graph.run("--world", sdf.write_world(tmp_path, sdf.GROUND), "--package-path", tmp_path, "--paused")
    ask, text = partial(ask_standard, graph), path.read_text()
    for x, fields in enumerate(({"resource_string": text}, {"uri": path.parent.as_uri()}, {"uri": "model://crate"})):
        name = ask("spawn_entity", allow_renaming=True, initial_pose=at(2 * x, 1, 3), **fields).entity_name
        assert ask("get_entity_state", entity=name).state.pose.position == Point(x=2.0 * x, y=1.0, z=3.0)
    before = ask("get_entities_states")
    for code, cause, part in (
        (106, "resource_string:3: mass is '-1'", sdf.link("lid", "<inertial><mass>-1</mass></inertial>")),
        (107, "resource_string:3: 'model://absent'", sdf.include("model://absent")),
    ):
        broken = sdf.write_model(tmp_path, "broken", sdf.link("body"), part).read_text()
        result = ask("spawn_entity", resource_string=broken).result
        assert (result.result, cause in result.error_message) == (code, True), result
    assert ask("get_entities_states") == before


def test_flags_choose_between_pose_and_twist(ask):
    if not has_field("SetEntityState", "set_pose"):
        pytest.skip("needs simulation_interfaces 2")

    def put(entity, pose, speed, **flags):
        state = message("EntityState", pose=pose, twist=twist(speed, angular=speed / 2))
        code = ask("set_entity_state", entity=entity, state=state, **flags).result.result
        now = ask("get_entity_state", entity=entity).state
        return code, now.pose.position.x, now.twist.linear.x, now.twist.angular.z

    turned = Pose(position=Point(x=-3.0, z=2.0), orientation=Quaternion(x=0.6, w=0.8))
    invalid = Pose(orientation=Quaternion(w=0.0))
    assert put("ball", at(-2, -1, 3).pose, 2) == pytest.approx((OK, -2, 2, 1))
    assert put("ball", turned, float("nan"), set_twist=False) == pytest.approx((OK, -3, 2, 1))
    assert put("ball", invalid, 4, set_pose=False) == pytest.approx((OK, -3, 4, 2))
    assert put("ball", at(5, 5, 5).pose, 6, set_pose=False, set_twist=False) == pytest.approx((FAILED, -3, 4, 2))
    assert put("ball", invalid, 0, set_pose=False) == pytest.approx((OK, -3, 0, 0))


def test_failed_spawns_have_their_codes_and_change_nothing(ask, tmp_path):
    text = cube(tmp_path).read_text()
    lost = text.replace('<box size="0.1 0.1 0.1"/>', '<mesh filename="package://absent/a.stl"/>')
    macro = '<robot xmlns:xacro="http://www.ros.org/wiki/xacro" name="x"><xacro:property name="a" value="1"/></robot>'
    flat = PoseStamped(pose=Pose(orientation=Quaternion(w=0.0)))
    before = ask("get_entities_states")
    for code, cause, fields in (
        (101, "'rover' is taken", {"name": "rover", "resource_string": text}),
        (101, "'rover' is taken", {"uri": str(CONFIG / "rover.urdf")}),
        (102, "cannot be printed", {"name": "a\nb", "resource_string": text}),
        (103, "Only a URDF or an SDF model", {"uri": "file:///model.usd"}),
        (104, "Give a uri", {}),
        (105, "not a ROS namespace", {"entity_namespace": "1 2", "resource_string": text}),
        (106, "resource_string:3", {"resource_string": text.replace("</link>", "")}),
        (106, "allow_xacro", {"resource_string": macro}),
        (106, "ROS allows 247", {"name": "n" * 300, "resource_string": text}),
        (107, "package 'absent'", {"resource_string": lost}),
        (109, "unit quaternion", {"resource_string": text, "initial_pose": flat}),
    ):
        result = ask("spawn_entity", **fields).result
        assert (result.result, cause in result.error_message) == (code, True), result
    assert ask("get_entities_states") == before
    wishes = [message("SpawnEntity", entity_resource=message("Resource", resource_string=each)) for each in (text, "")]
    answer = ask("spawn_entities", spawn_requests=wishes)
    assert [answer.result.result, *(each.result.result for each in answer.results)] == [150, OK, 104]
