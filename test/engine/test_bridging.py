"""ros_gz_bridge files."""

import pytest
from support.gazebo import sdf_link, sensor, topics_of, write_model
from support.vehicles import diff_drive, two_wheeler

from sim_bridge import SimBridgeError, Simulation
from sim_bridge.common.topics import Qos

LIDAR = sensor("gpu_lidar", topic="lidar", lidar={"range": {"max": 9}})


def entry(kind, **keys):
    """The Gazebo type follows from the topic, so any will do."""
    keys |= {"ros_type_name": kind.replace("/", "/msg/"), "gz_type_name": "gz.msgs.Any"}
    return "- " + "\n  ".join(f"{key}: {value}" for key, value in keys.items()) + "\n"


def bridged(folder, text, path=None, **settings):
    file = folder / "bridge.yaml"
    file.write_bytes(text.encode())
    path = path or write_model(folder, sdf_link("head", LIDAR, sensor("imu", name="gyro")))
    return topics_of(Simulation(bridge_config=file).spawn(path, **settings))


def test_entries_give_names_frames_and_qos_and_other_topics_stay(tmp_path, caplog):
    default = "/world/default/model/bot/link/head/sensor/gyro/imu"
    text = entry("sensor_msgs/Imu", gz_topic_name=default, ros_topic_name="imu/data", frame_id="imu", publisher_queue=7)
    text += entry("sensor_msgs/LaserScan", gz_topic_name="/lidar", ros_topic_name="scan", qos_profile="SENSOR_DATA")
    text += entry("sensor_msgs/LaserScan", gz_topic_name="lidar", ros_topic_name="/also")
    found = bridged(
        tmp_path, "\ufeff" + (text + entry("rosgraph_msgs/Clock", topic_name="clock")).replace("\n", "\r\n")
    )
    assert {*found} == {"/imu/data", f"{default}/mag", f"{default}/ground_truth", "/scan", "/also", "/lidar/points"}
    assert (found["/imu/data"].frame, found["/imu/data"].qos) == ("imu", Qos(7))
    assert found["/scan"].qos == Qos(5, is_best_effort=True)
    assert not caplog.text


@pytest.mark.parametrize("name", ["lidar", "lidar/points"])
def test_a_lidar_can_be_a_cloud(tmp_path, name):
    found = bridged(tmp_path, entry("sensor_msgs/PointCloud2", gz_topic_name=name, ros_topic_name="cloud"))
    assert found["/cloud"].type == "sensor_msgs/PointCloud2"


def test_relative_names_are_in_the_robots_namespace_and_tf_is_only_what_the_file_bridges(tmp_path):
    text = entry("geometry_msgs/TwistStamped", gz_topic_name="/model/rover/cmd_vel", ros_topic_name="cmd_vel")
    found = bridged(tmp_path, text, two_wheeler(tmp_path, diff_drive()), namespace="a")
    assert (found["/a/cmd_vel"].type, found["/a/cmd_vel"].direction) == ("geometry_msgs/TwistStamped", "subscribe")
    assert "/tf" not in found
    assert "/tf" in topics_of(Simulation().spawn(two_wheeler(tmp_path, diff_drive())))
    assert "/tf" not in topics_of(Simulation().spawn(two_wheeler(tmp_path, diff_drive()), complete_odometry=False))


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (entry("sensor_msgs/LaserScan", topic_name="lidr"), ":1: the entry for lidr is ignored: no simulated sensor"),
        (entry("sensor_msgs/Imu", topic_name="lidar"), "goes GZ_TO_ROS, as sensor_msgs/LaserScan"),
        (entry("sensor_msgs/LaserScan", topic_name="lidar", direction="ROS_TO_GZ"), "goes GZ_TO_ROS"),
        (entry("sensor_msgs/LaserScan", topic_name="lidar", frameid="a"), ":2: 'frameid' is no key"),
        ("- {service_name: /world/w/control}", "the Gazebo service /world/w/control is not simulated"),
    ],
    ids=["name", "type", "direction", "key", "service"],
)
def test_what_matches_nothing_gets_one_warning_however_many_robots_there_are(tmp_path, caplog, text, warning):
    (tmp_path / "bridge.yaml").write_text(text)
    sim = Simulation(bridge_config=tmp_path / "bridge.yaml")
    for _ in range(2):
        sim.spawn(write_model(tmp_path, sdf_link("head", LIDAR)))
    assert caplog.text.count(warning) == 1


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("bridge:\n  ros__parameters: {}", ":1: this is no ros_gz_bridge file"),
        ("", ":1: this is no ros_gz_bridge file"),
        ("- scan", ":1: the entry is 'scan'"),
        ("\n- topic_name: a\n  gz_type_name: b", ":2: ros_type_name is missing"),
        (entry("a/B", topic_name="a", ros_topic_name="b"), ":1: an entry takes either topic_name"),
        (entry("a/B", topic_name="a", direction="OUT"), ":2: direction is 'OUT'"),
        (entry("a/B", topic_name="a", qos_profile="sensor_data"), ":2: qos_profile is 'sensor_data'"),
        (entry("a/B", topic_name="a", publisher_queue=-1), ":2: publisher_queue is -1"),
        ("- a: [", r":\d: not valid YAML"),
    ],
    ids=["mapping", "empty", "text", "type", "names", "direction", "profile", "queue", "syntax"],
)
def test_a_bad_file_is_refused_with_its_line(tmp_path, text, error):
    with pytest.raises(SimBridgeError, match=r"bridge\.yaml" + error):
        bridged(tmp_path, text)
