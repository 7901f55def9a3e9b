"""`--record`, against what the node publishes and against rosbag2."""

import signal
import sys
from collections import defaultdict

import pytest
from mcap.reader import make_reader
from rclpy.serialization import deserialize_message
from support.bags import ending, milliseconds, read_bag
from support.graph import interface, stamps
from support.rover import CONFIG, noisy_rover

from sim_bridge import Simulation


def as_rclpy_reads(path):
    topics = defaultdict(list)
    with path.open("rb") as file:
        for schema, channel, record in make_reader(file).iter_messages():
            topics[channel.topic].append(deserialize_message(record.data, interface(schema.name)))
    return topics


def stamp_of(message):
    return stamps(getattr(message, "transforms", [message]))[0]


@pytest.mark.parametrize("demo", ["rover", "submarine", "drone"])
def test_bag_has_the_very_messages_that_rclpy_publishes(graph, tmp_path, demo):
    """The run ends by Ctrl-C."""
    what = [noisy_rover(tmp_path), CONFIG / "workshop.xml"] if demo == "rover" else ["--demo", demo]
    process = graph.run(*what, "--record", "run.mcap", "--ros-args", "-r", f"/{demo}/ground_truth:=/truth")
    declared = Simulation.from_config(CONFIG / f"{demo}.yaml")._engine.instance(demo).all_topics()
    kinds = {each.name: each.type for each in declared if each.rate_hz}
    kinds["/truth"] = kinds.pop(f"/{demo}/ground_truth")
    heard = {name: graph.listen(name, kind, keep=1) for name, kind in (kinds | {"/tf": "tf2_msgs/TFMessage"}).items()}
    graph.wait(lambda: all(heard.values()))
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 0
    bag = as_rclpy_reads(tmp_path / "run.mcap")
    for name, (message,) in heard.items():
        alike = [each for each in bag[name] if not hasattr(each, "header") or stamp_of(each) == stamp_of(message)]
        assert repr(message) in map(repr, alike), name


def test_flat_out_no_message_is_lost(graph, tmp_path):
    options = ["--record", "run.mcap", "--duration", "2", "--real-time-factor", "0", "--clock-period", "0.01"]
    graph.finish(sys.executable, "-m", "sim_bridge", "run", noisy_rover(tmp_path), *options)
    topics = read_bag(tmp_path / "run.mcap")
    assert milliseconds(topics["/clock"]) == list(range(0, 2001, 10))
    assert milliseconds(ending(topics, "link/imu")) == list(range(4, 2001, 4))
    assert [len(ending(topics, name)) for name in ("/tf", "/points", "camera_link/image_raw")] == [100, 20, 30]


def test_full_disk_is_told_and_the_run_goes_on(graph, tmp_path):
    graph.finish(sys.executable, "-m", "sim_bridge", "run", noisy_rover(tmp_path), "--duration", "0.1")  # compiles
    options = ["--record", "run.mcap", "--duration", "30", "--real-time-factor", "0"]
    command = [sys.executable, "-m", "sim_bridge", "run", noisy_rover(tmp_path), *options]
    graph.environment = graph.environment | {"FASTDDS_BUILTIN_TRANSPORTS": "UDPv4"}
    process = graph.start("prlimit", "--fsize=2000000", *command)
    assert process.wait(300) == 2
    assert "run.mcap: cannot be written further: File too large" in process.output
    assert 100 < len(read_bag(tmp_path / "run.mcap")["/clock"]) < 15000


@pytest.mark.stack("ros2bag", "rosbag2_storage_mcap")
def test_ros2_bag_plays_it(graph, tmp_path):
    sim = Simulation(CONFIG / "workshop.xml")
    sim.spawn(noisy_rover(tmp_path), ground_truth_tf="root").joint("left_wheel_joint").command(velocity=3.0)
    with sim.record(tmp_path / "run.mcap"):
        sim.step(99)  # no topic outruns the 100 messages that the player keeps for a slow listener
    bag = as_rclpy_reads(tmp_path / "run.mcap")
    assert f" {sum(map(len, bag.values()))}\n" in graph.finish("ros2", "bag", "info", "run.mcap")

    options = ["--start-paused", "--wait-for-all-acked", "0"]
    player = graph.start("ros2", "bag", "play", "run.mcap", "--disable-keyboard-controls", *options)
    kinds = {
        name: "/".join([type(each[0]).__module__.split(".")[0], type(each[0]).__name__]) for name, each in bag.items()
    }
    latched = ("/tf_static", "/robot_description", "gripper_state")
    heard = {name: graph.listen(name, kind, latched=name.endswith(latched)) for name, kind in kinds.items()}
    graph.call("/rosbag2_player/resume", "rosbag2_interfaces/srv/Resume")
    graph.wait(lambda: all(len(heard[name]) == len(bag[name]) for name in bag))
    assert {name: list(map(repr, each)) for name, each in heard.items()} == {x: list(map(repr, bag[x])) for x in bag}
    assert player.wait(60) == 0
    assert "WARN" not in player.output


@pytest.mark.ros
def test_controllers_topics_and_odometry_tf_are_in_the_bag(graph, tmp_path):
    process = graph.launch(record=tmp_path / "run.mcap", robot=noisy_rover(tmp_path), demo="rover")
    odometry = graph.listen("/diff_drive_controller/odom", "nav_msgs/Odometry", keep=1)
    graph.repeat("/diff_drive_controller/cmd_vel", "geometry_msgs/TwistStamped")
    graph.pass_time(odometry, 1.5)
    process.end()
    with (tmp_path / "run.mcap").open("rb") as file:
        assert "/rosout" not in {each.topic for each in make_reader(file).get_summary().channels.values()}
    topics = read_bag(tmp_path / "run.mcap")
    assert min(len(topics["/diff_drive_controller/odom"]), len(topics["/joint_states"])) > 10
    moving = [(x.header.frame_id, x.child_frame_id, *milliseconds([x])) for tf in topics["/tf"] for x in tf.transforms]
    assert {("world", "odom"), ("odom", "base_link")} <= {each[:2] for each in moving}
    assert len(moving) == len(set(moving))
