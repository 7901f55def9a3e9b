"""Cameras that wait to be asked."""

import numpy as np
import pytest
from support import gazebo
from support.gazebo import sdf_link, system, topics_of, write_model
from support.rigs import carriage, run, stand, wall
from support.urdf import link, mount, sensor, write_robot

from sim_bridge import Batch, SimBridgeError, Simulation

TAG = sensor("depth_camera", "head", triggered=True, image={"width": 8, "height": 6})


@pytest.fixture
def approaching(tmp_path):
    level = {"xyz": (0, 0, 0), "rpy": (0, 0, 0)}
    sim, robot = carriage(tmp_path, "prismatic", TAG, axis=(1, 0, 0), scenery=[wall(5)], **level)
    robot.joint("drive").command(velocity=1)
    return sim, robot


def test_each_trigger_gives_one_image_of_the_next_step(approaching):
    sim, robot = approaching
    camera = robot.sensor("head")
    run(sim, 0.2)
    assert camera.read() is None
    for steps in (1, 1, 50):
        camera.trigger()
        camera.trigger()
        sim.step(1)
        stamp, distance = sim.time, 5 - robot.joint("drive").position
        sim.step(steps - 1)
        assert camera.read().stamp == pytest.approx(stamp)
        np.testing.assert_allclose(camera.read().pixels, distance, atol=1e-4)


def test_a_snapshot_keeps_a_waiting_trigger_and_a_reset_drops_it(approaching, tmp_path):
    sim, robot = approaching
    robot.sensor("head").trigger()
    sim.save(tmp_path / "waiting.npz")
    sim.reset()
    sim.step(5)
    assert robot.sensor("head").read() is None
    sim.restore(tmp_path / "waiting.npz")
    sim.step(5)
    assert sim.robot(robot.name).sensor("head").read().stamp == pytest.approx(sim.timestep)


def test_a_batch_triggers_the_chosen_copies(tmp_path):
    batch = Batch(write_robot(tmp_path, link("world"), mount("head", "world"), TAG), copies=3)
    batch.step(5)
    batch.sensor("head").trigger([1])
    batch.step(100)
    readings = batch.sensor("head").read()
    assert readings.has_sample.tolist() == [False, True, False]
    assert readings.stamp == pytest.approx(6 * batch.timestep)


def test_a_camera_with_a_rate_refuses(tmp_path):
    _, robot = stand(tmp_path, sensor("camera", "head"))
    with pytest.raises(SimBridgeError, match="samples at a rate"):
        robot.sensor("head").trigger()


@pytest.mark.parametrize(
    ("plugin", "camera", "topic", "message"),
    [
        ("", {"triggered": "true"}, "/view/trigger", "Bool"),
        ("", {"triggered": 1, "trigger_topic": "now"}, "/now", "Bool"),
        (system("libgazebo_ros_camera.so", triggered="true"), {}, "/eye/image_trigger", "Empty"),
    ],
)
def test_gazebos_tags_name_the_trigger(tmp_path, caplog, plugin, camera, topic, message):
    tag = gazebo.sensor("camera", plugin, topic="view", camera={"horizontal_fov": 1} | camera)
    sim = Simulation()
    robot = sim.spawn(write_model(tmp_path, sdf_link("head", tag)), fixed=True)
    run(sim, 0.1)
    assert topics_of(robot)[topic].type == f"std_msgs/{message}"
    assert robot.sensor("head").read() is None
    assert "not simulated" not in caplog.text


def test_a_recording_has_one_message_for_each_trigger(tmp_path):
    from mcap.reader import make_reader

    tag = sensor("segmentation_camera", "head", topic="/seg", triggered=True, image={"width": 8, "height": 6})
    sim, robot = stand(tmp_path, tag, scenery=[wall(5)], xyz=(0, 0, 0), rpy=(0, 0, 0))
    with sim.record(tmp_path / "run.mcap"):
        for _ in range(2):
            sim.step(50)
            robot.sensor("head").trigger()
        sim.step(50)
    with (tmp_path / "run.mcap").open("rb") as file:
        for topic in ("/seg", "/seg/boxes", "/seg/labels"):
            stamps_ns = [message.log_time for *_, message in make_reader(file).iter_messages([topic])]
            assert stamps_ns == [102_000_000, 202_000_000]
            file.seek(0)
