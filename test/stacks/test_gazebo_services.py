"""Gazebo's services of a world, as `parameter_bridge` offers them."""

import numpy as np
import pytest
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Pose, Quaternion
from support.gazebo import ball, sdf_link, write_model
from support.graph import interface, nanoseconds
from support.stand_ins import SIM_BRIDGE, await_text, newest
from support.steering import position

pytestmark = [pytest.mark.ros, pytest.mark.stack("ros_gz_interfaces")]
TYPES = {"control": "ControlWorld", "create": "SpawnEntity", "remove": "DeleteEntity", "set_pose": "SetEntityPose"}


def made(kind, **fields):
    return interface(f"ros_gz_interfaces/{kind}")(**fields)


def test_a_client_steps_spawns_moves_removes_and_resets(graph, tmp_path):
    graph.simulator = graph.start(*SIM_BRIDGE, "gz", "sim", "-s", "empty.sdf")
    words = [f"/world/empty/{name}@ros_gz_interfaces/srv/{kind}" for name, kind in TYPES.items()]
    words += ["/world/moon/control@ros_gz_interfaces/srv/ControlWorld"]
    bridge = await_text(graph, graph.start(*SIM_BRIDGE, "parameter_bridge", *words), "serves these")
    await_text(graph, graph.simulator, "the service /world/moon/control is ignored: there are only /world/empty/")
    clock = newest(graph, "/clock", "rosgraph_msgs/Clock")

    def call(name, **fields):
        return graph.call(f"/world/empty/{name}", f"ros_gz_interfaces/srv/{TYPES[name]}", **fields).success

    def control(time_s, **fields):
        assert call("control", world_control=made("WorldControl", **fields))
        graph.wait(lambda: nanoseconds(clock[-1].clock) == round(time_s * 1e9))

    def create(name, z, **fields):
        pose = Pose(position=Point(x=1.0, z=z), orientation=Quaternion(z=np.sqrt(0.5), w=np.sqrt(0.5)))
        return call("create", entity_factory=made("EntityFactory", name=name, pose=pose, **fields))

    model = write_model(tmp_path, sdf_link("body", ball("ball", (0, 0, 0))))
    assert create("a", 10.0, sdf_filename=str(model))
    assert create("b", 2.0, sdf=model.read_text(), relative_to="a")
    assert not create("a", 0.0, sdf=model.read_text())
    await_text(graph, graph.simulator, "the name 'a' is taken")
    truth = graph.listen("/b/ground_truth", "nav_msgs/Odometry", keep=1)

    def assert_falling_from(start, seconds, now_s):
        graph.wait(lambda: truth and nanoseconds(truth[-1].header.stamp) == round(now_s * 1e9))
        assert position(truth[-1]) == pytest.approx(np.add(start, (0, 0, -4.9 * seconds**2)), abs=0.005)

    control(0.001, pause=True, step=True)
    control(0.5, pause=True, multi_step=499)
    assert_falling_from((1, 1, 12), 0.5, 0.5)
    assert call("set_pose", entity=made("Entity", name="b"), pose=Pose(position=Point(y=-3.0, z=7.0)))
    control(0.7, run_to_sim_time=Time(nanosec=700_000_000))
    assert_falling_from((0, -3, 7), 0.2, 0.7)

    assert call("remove", entity=made("Entity", name="b"))
    assert not call("remove", entity=made("Entity", name="b"))
    assert not call("set_pose", entity=made("Entity", id=4))
    control(0, pause=True, reset=made("WorldReset", all=True))
    assert create("a", 1.0, sdf=model.read_text()), "a reset removes what was spawned"
    assert call("control", world_control=made("WorldControl"))
    graph.wait(lambda: nanoseconds(clock[-1].clock) > 1e9)

    bridge.end()
    graph.wait(
        lambda: "/world/empty/control" not in dict(graph.node.get_service_names_and_types_by_node("sim_bridge", "/"))
    )
