"""Conveyors, detachable joints, the vacuum gripper and actors."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.interpolate import CubicHermiteSpline
from scipy.spatial.transform import Rotation
from support import gazebo, sdf
from support.fluids import track
from support.gazebo import fields_on, system
from support.rigs import RPY, rotation, run
from support.urdf import tags

from sim_bridge import Batch, SimBridgeError, Simulation

G = 9.8
STORED = Path(__file__).parents[1] / "stored"


def crate(name, pose, *parts, size=(0.1, 0.1, 0.1), mass=1.0, surface=""):
    body = sdf.link("body", sdf.inertial(mass, mass / 100), sdf.collision(sdf.box(size), surface))
    return sdf.model(name, sdf.pose(pose), body, *parts)


def belt_world(folder, surface="", slope=0.1, **values):
    """A yawed belt that climbs, with a box on it. Returns the world, and the direction up the belt."""
    R_WB = rotation((0, -slope, 0.7))
    controller = system("track-controller", link="body", **values)
    belt = crate("belt", (0, 0, 0, 0, -slope, 0.7), sdf.STATIC, controller, size=(20, 2, 0.1), surface=surface)
    return sdf.write_world(folder, belt, crate("box", (*R_WB @ (0, 0, 0.1), 0, -slope, 0.7))), R_WB[:, 0]


@pytest.mark.parametrize("directed", [{}, {"mu2": 150, "fdir1": (1, 0, 0)}])
@pytest.mark.parametrize("speed", [1.0, -0.6])
def test_a_box_slips_as_friction_says_and_then_rides_the_belt(tmp_path, directed, speed):
    world, uphill = belt_world(tmp_path, tags(surface={"friction": {"ode": {"mu": 0.4} | directed}}))
    sim = Simulation(world)
    run(sim, 0.1)
    start = sim.body("box").position
    sim.robot("belt").conveyor("body").speed = speed
    run(sim, 2)
    acceleration = G * (np.sign(speed) * 0.4 * np.cos(0.1) - np.sin(0.1))
    assert_allclose(sim.body("box").linear_velocity, speed * uphill, atol=1e-3)
    assert_allclose(sim.body("box").position - start, (2 * speed - speed**2 / 2 / acceleration) * uphill, atol=5e-3)


def test_a_belt_keeps_its_limits_stops_when_its_command_is_old_and_counts_its_travel(tmp_path):
    limits = {"max_velocity": 0.5, "max_acceleration": 1, "min_acceleration": -1, "max_command_age": 1}
    sim = Simulation(belt_world(tmp_path, slope=0, track_orientation=(0, 0, np.pi / 2), **limits)[0])
    sim.robot("belt").conveyor("body").speed = 3
    run(sim, 2)
    odometry = fields_on(sim.robot("belt"), "/model/belt/link/body/odometry")
    assert odometry["pose"]["pose"]["position"]["x"] == pytest.approx(0.5, abs=2e-3)
    assert_allclose(sim.body("box").position[:2], 0.5 * np.array([-np.sin(0.7), np.cos(0.7)]), atol=3e-3)


def test_a_track_drives_its_own_vehicle_forward_in_each_copy(tmp_path):
    body = sdf.link("body", sdf.inertial(5, 0.1), sdf.collision(sdf.box((0.6, 0.3, 0.1))))
    batch = Batch(sdf.write_model(tmp_path, "tank", body, system("track-controller", link="body")), copies=2)
    batch.conveyor("body").speed = [0.5, -0.2]
    batch.step(300)
    assert_allclose(batch.link("body").linear_velocity, [(0.5, 0, 0), (-0.2, 0, 0)], atol=1e-3)


def carrier(*parts):
    return crate("carrier", (0, 0, 2, *RPY), sdf.STATIC, *parts)


def hitch(child="load", child_link="body", parent_link="body"):
    return system("detachable-joint", parent_link=parent_link, child_model=child, child_link=child_link)


def test_a_detachable_joint_holds_from_the_start_lets_go_and_holds_again_where_the_load_is(tmp_path):
    sim = Simulation(sdf.write_world(tmp_path, carrier(hitch()), crate("load", (0.3, 0.1, 1.7, 0.2, 0, 0))))
    joint, load, topic = sim.robot("carrier").gripper("body"), sim.body("load"), "/model/load/detachable_joint/state"
    run(sim, 0.5)
    assert_allclose(load.position, (0.3, 0.1, 1.7), atol=1e-4)
    assert (joint.holding, fields_on(sim.robot("carrier"), topic)["data"]) == ("load/body", "attached")
    joint.open()
    run(sim, 0.2)
    assert load.linear_velocity[2] == pytest.approx(-0.2 * G)
    sim.save(tmp_path / "falling")
    joint.close()
    caught = load.position
    run(sim, 0.5)
    assert_allclose(load.position, caught, atol=1e-3)
    sim.restore(tmp_path / "falling")
    assert (joint.holding, fields_on(sim.robot("carrier"), topic)["data"]) == (None, "detached")
    sim.reset()
    assert joint.holding == "load/body"


def test_it_waits_for_its_child_and_takes_it_along(tmp_path, caplog):
    sim = Simulation(sdf.write_world(tmp_path, sdf.GROUND, carrier(hitch())))
    assert "waits for the model 'load'" in caplog.text
    load = sim.spawn(sdf.write_model(tmp_path, "load", sdf.link("body", sdf.collision(sdf.box()))))
    sim.robot("carrier").set_pose((1, 0, 3), RPY)
    run(sim, 0.3)
    assert_allclose(load.link("body").position, (1, 0, 1.05), atol=1e-3)


@pytest.mark.parametrize(("child", "link"), [("__model__", "spare"), ("pod", "shell")])
def test_it_holds_a_link_of_its_own_model(tmp_path, child, link):
    parts = (
        sdf.link("body"),
        sdf.joint("stand", "fixed", "world", "body"),
        sdf.link("spare"),
        sdf.model("pod", sdf.link("shell")),
    )
    sim = Simulation(sdf.write_world(tmp_path, sdf.model("rig", *parts, hitch(child, link))))
    run(sim, 0.3)
    fallen = [sim.robot("rig").link(name).position[2] < -0.01 for name in ("spare", "pod::shell")]
    assert fallen == [link != "spare", link == "spare"]


@pytest.mark.parametrize(
    ("declared", "cause"),
    [
        (hitch(child_link="bdy"), ":5: child_link is 'bdy', which is not a link of 'load'. Did you mean 'body'"),
        (hitch(parent_link="bdy"), ":3: parent_link is 'bdy', which is not a link"),
        (system("track-controller", link="bdy"), ":3: link is 'bdy', which is not a link"),
        (system("libgazebo_ros_vacuum_gripper.so", link_name="body", max_distance=-1), ":4: max_distance is '-1'"),
    ],
)
def test_a_link_that_does_not_exist_is_an_error_at_its_line(tmp_path, declared, cause):
    with pytest.raises(SimBridgeError, match=rf"\.sdf{cause}"):
        Simulation(sdf.write_world(tmp_path, carrier(declared), crate("load", (1, 0, 0, 0, 0, 0))))


def test_a_vacuum_gripper_takes_what_comes_within_reach_but_for_what_it_must_spare(tmp_path):
    cup = system("libgazebo_ros_vacuum_gripper.so", link_name="body", max_distance=0.3, fixed="spared")
    things = crate("spared", (0.2, 0, 2, 0, 0, 0)), crate("part", (-0.2, 0, 2.5, 0, 0, 0))
    sim = Simulation(sdf.write_world(tmp_path, carrier(cup), *things))
    robot = sim.robot("carrier")
    robot.gripper("body").close()
    assert fields_on(robot, "/grasping") == {"data": False}
    run(sim, 1)
    assert (robot.gripper("body").holding, fields_on(robot, "/grasping")) == ("part/body", {"data": True})
    assert np.linalg.norm(sim.body("part").position - (0, 0, 2)) == pytest.approx(0.29, abs=0.015)


WAYPOINTS = {1.0: (3, 0, 1, 0, 0, 0), 3.0: (5, 1, 1, 0, 0, 3.0), 4.0: (5, 4, 1, 0, 0, -2.5), 7.0: (2, 4, 1, 0, 0, 0)}


def actor(*inside, waypoints=WAYPOINTS, skin="model://person/walk.dae", **script):
    points = "".join(tags(waypoint={"time": time, "pose": pose}) for time, pose in waypoints.items())
    path = f'<trajectory id="0" type="walk" tension="0.25">{points}</trajectory>'
    parts = tags(skin={"filename": skin}), *inside, sdf.element("script", tags(**script), path)
    return sdf.element("actor", *parts, name="walker")


def test_an_actor_follows_gazebos_spline_from_its_pose_after_its_delay_and_loops(tmp_path):
    sim = Simulation(sdf.write_world(tmp_path, actor(sdf.pose((10, 0, 0, 0, 0, 0.5)), delay_start=0.5)))
    walker = sim.body("walker")
    times, poses = track(sim, 9, lambda: (*walker.position, *Rotation.from_matrix(walker.rotation).as_rotvec()), 70)
    points = np.array(list(WAYPOINTS.values()))
    tangents = 0.75 * np.gradient(points[:, :3], axis=0) * np.array([[0.5], [1], [1], [0.5]])
    legs = np.interp(np.maximum(times - 0.5, 0) % 6, (0, 2, 3, 6), range(4))
    expected = CubicHermiteSpline(range(4), points[:, :3], tangents)(legs) @ rotation((0, 0, 0.5)).T + (10, 0, 0)
    assert_allclose(poses[:, :3], expected, atol=1e-9)
    yaws = 0.5 + np.interp(legs, range(4), np.unwrap(points[:, 5]))
    assert_allclose(np.exp(1j * poses[:, 5]), np.exp(1j * yaws), atol=1e-9)
    sim.reset()
    assert_allclose(walker.position, expected[0])


@pytest.mark.parametrize(("script", "end"), [({"loop": "false"}, (2, 4, 1)), ({"auto_start": "false"}, (3, 0, 1))])
def test_it_stops_at_its_last_waypoint_or_never_starts(tmp_path, script, end):
    sim = Simulation(sdf.write_world(tmp_path, actor(**script)))
    run(sim, 7)
    assert_allclose(sim.body("walker").position, end)


@pytest.mark.parametrize("height", [0, 1], ids=["classic", "harmonic"])
def test_a_ranger_sees_the_figure_pass_on_the_floor_and_nothing_touches_it(tmp_path, caplog, height):
    ranger = gazebo.sensor("sonar", sdf.pose((0, 0, 1.2, 0, -np.pi / 2, 0)) + tags(sonar={"max": 9, "radius": 0}))
    post = sdf.model("post", sdf.STATIC, sdf.link("head", ranger))
    passing = actor(waypoints={0: (3, -1, height, 0, 0, 1.57), 2: (3, 1, height, 0, 0, 1.57)})
    sim = Simulation(sdf.write_world(tmp_path, sdf.GROUND, post, passing, crate("box", (3.1, 0, 0.05, 0, 0, 0))))
    _, ranges = track(sim, 1.5, lambda: sim.robot("post").sensor("head").read().range, 500)
    assert_allclose(ranges, (np.inf, 3 - 0.27, np.inf), atol=1e-3)
    assert_allclose(sim.body("box").position[:2], (3.1, 0), atol=1e-9)
    assert "a rigid figure stands in for it" in caplog.text


def test_an_included_actor_with_its_own_link_comes_back_from_a_snapshot(tmp_path):
    (tmp_path / "model.sdf").write_text(
        f'<sdf version="1.9">{actor(sdf.link("box", sdf.visual(sdf.box())), skin="")}</sdf>'
    )
    world = sdf.write_world(tmp_path, sdf.include(str(tmp_path / "model.sdf"), tags(name="cart")))
    sim = Simulation(world)
    run(sim, 1)
    sim.save(tmp_path / "midway")
    sim.delete("cart")
    sim.restore(tmp_path / "midway")
    run(sim, 1)
    assert_allclose(sim.robot("cart").link("box").position, (5, 1, 1), atol=1e-9)


def test_a_snapshot_from_before_conveyors_and_actors_were_simulated_opens_with_them(tmp_path):
    """0e33e24 saved it, with the box moved. Its folder was then made relative."""
    world = STORED / "belt.sdf"
    sim = Simulation(world)
    sim.restore(STORED / "snapshot_v1_belt.npz")
    assert sorted(sim.robots) == ["belt", "box", "walker"]
    assert_allclose([sim.body(name).position for name in ("box", "walker")], [(1, 1, 0.1), (3, 0, 1)])
    sim.delete("walker")
    sim.save(tmp_path / "new.npz")
    again = Simulation(world)
    again.restore(tmp_path / "new.npz")
    assert sorted(again.robots) == ["belt", "box"]
