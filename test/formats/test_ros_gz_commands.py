"""The command lines and parameters of `gz sim` and of ros_gz's tools."""

import pytest

from sim_bridge.common import topics
from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.notes import Notes
from sim_bridge.formats.ros_gz.bridges import BridgeNode, read_image_bridge, read_parameter_bridge
from sim_bridge.formats.ros_gz.create import read_create, read_remove
from sim_bridge.formats.ros_gz.gz_sim import exported_paths, find_world, read_gz_sim
from sim_bridge.formats.ros_gz.orders import Order

SCAN = "scan@sensor_msgs/msg/LaserScan[gz.msgs.LaserScan"


@pytest.mark.parametrize(
    ("line", "world", "is_paused", "has_server", "has_window"),
    [
        ("", "default.sdf", True, True, True),
        ("-r -v 4 empty.sdf --force-version 8", "empty.sdf", False, True, True),
        ("-r -s -v2 w.world", "w.world", False, True, False),
        ("w.sdf -rs --headless-rendering --render-engine ogre", "w.sdf", False, True, False),
        ("--gui-config my.config w.sdf --verbose", "w.sdf", True, True, True),
        ("-v4 -g", "default.sdf", True, False, True),
        ("-g -s", "default.sdf", True, True, False),
    ],
)
def test_gz_sim_takes_its_usual_flags(line, world, is_paused, has_server, has_window):
    given = read_gz_sim(line.split())
    assert given.options == ["--as-gazebo", f"--world={world}", "--paused" if is_paused else "--no-paused"]
    assert (given.has_server, given.has_window, given.warnings) == (has_server, has_window, [])


@pytest.mark.parametrize("line", ["--record", "--record-path here", "--levels", "-v w.sdf"])
def test_gz_sim_warns_of_what_it_leaves_out(line):
    (warning,) = read_gz_sim(line.split()).warnings
    assert line.split()[0] in warning


@pytest.mark.parametrize("line", ["--playback log", "--iterations -1", "-z nan", "--initial-sim-time nan", "--fly"])
def test_gz_sim_refuses_and_names_the_flag(line):
    with pytest.raises(SimBridgeError, match=line.split()[0]):
        read_gz_sim(line.split())


def test_a_world_is_found_on_the_resource_path_before_the_stock_one(tmp_path, monkeypatch):
    (own := tmp_path / "own").mkdir()
    monkeypatch.setenv("GZ_SIM_RESOURCE_PATH", str(own))
    assert find_world("empty.sdf", (), tmp_path) == str(tmp_path / "empty.sdf")
    (own / "empty.sdf").touch()
    assert find_world("empty.sdf", (), tmp_path) == str(own / "empty.sdf")
    with pytest.raises(SimBridgeError, match=rf"moon\.sdf was not found.*{own}"):
        find_world("moon.sdf", (), tmp_path)


def test_packages_export_their_models(tmp_path, monkeypatch):
    manifests = {
        "good": '<package><export><gazebo_ros gazebo_model_path="${prefix}/m"/></export></package>',
        "bad": "<",
    }
    for name, text in manifests.items():
        (tmp_path / "share" / name).mkdir(parents=True)
        (tmp_path / "share" / name / "package.xml").write_text(text)
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path))
    assert list(exported_paths()) == [f"{tmp_path}/share/good/m"]


def create(line, **parameters):
    return read_create(line.split(), parameters, lambda topic: f"text on {topic}")


def test_create_reads_flags_as_gflags_does():
    task = create("-topic /d --name=a -x -2 --y -0.5 -z=1e-2 -R 1 -P 2 -Y 3 -allow-renaming true")
    assert (task.text, task.name, task.allow_renaming) == ("text on /d", "a", True)
    assert (task.xyz, task.rpy) == ((-2, -0.5, 0.01), (1, 2, 3))
    assert create("-string s -allow_renaming false").allow_renaming
    assert not create("-string s -allow_renaming=false").allow_renaming


def test_a_parameter_of_create_wins_unless_it_is_empty_or_zero():
    task = create("-file f.sdf -name a -x 1 -y 2", topic="d", name="", x=0.0, y=5.0, use_sim_time=True)
    assert (task.text, task.name, task.xyz) == ("text on d", "a", (1, 5, 0))
    assert create("-param robot", robot="<robot/>").text == "<robot/>"
    assert create("-topic d -file model://box").source == "model://box"


def test_create_warns_of_a_flag_that_it_lacks(caplog):
    assert create("-string s -entity box").name == ""
    assert "-entity is no flag of create" in caplog.text


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("-x 1", "no model"),
        ("-string s -x far", "far"),
        ("-string s -z nan", "z"),
        ("-file", "needs"),
        ("-param p", "'p'"),
    ],
)
def test_create_refuses(line, cause):
    with pytest.raises(SimBridgeError, match=cause):
        create(line)


def test_remove_needs_a_name():
    assert read_remove({"entity_name": "box"}).name == "box"
    with pytest.raises(SimBridgeError, match="entity_name"):
        read_remove({})


def entries(*words, read=read_parameter_bridge, notes=None, **parameters):
    """Of a bridge in /r1, as the node gets them."""
    node = BridgeNode("bridge", "/r1", parameters, lambda name: topics.join("r1", name))
    order = Order(task=read(words, node, notes or Notes()))
    return Order.model_validate_json(order.model_dump_json()).task.entries


@pytest.mark.parametrize(
    ("way", "directions"), [("[", {"publish"}), ("]", {"subscribe"}), ("@", {"publish", "subscribe"})]
)
def test_a_bridge_argument_gives_the_type_and_the_direction(way, directions):
    (entry,) = entries(SCAN.replace("[", way), expand_gz_topic_names=True)
    assert (entry.gazebo_name, entry.ros_name, entry.type) == ("scan", "/r1/scan", "sensor_msgs/LaserScan")
    assert set(entry.qos) == directions


def test_a_bridge_takes_a_file_parameters_and_overrides(tmp_path):
    (tmp_path / "b.yaml").write_text("- {topic_name: imu, ros_type_name: sensor_msgs/msg/Imu, gz_type_name: x}")
    given = {
        "bridges.tf.topic_name": "/tf",
        "bridges.tf.ros_type_name": "tf2_msgs/msg/TFMessage",
        "bridges.tf.gz_type_name": "gz.msgs.Pose_V",
        "qos_overrides./r1/imu.publisher.reliability": "best_effort",
        "qos_overrides./tf.publisher.durability": "transient_local",
    }
    file = str(tmp_path / "b.yaml")
    imu, tf = entries(config_file=file, bridge_names=["tf"], expand_gz_topic_names=True, override_frame_id="f", **given)
    assert (imu.gazebo_name, imu.frame, tf.gazebo_name) == ("/r1/imu", "f", "/tf")
    assert (imu.qos["publish"].is_best_effort, imu.qos["subscribe"].is_best_effort) == (True, False)
    assert tf.qos["publish"].is_latched


@pytest.mark.parametrize("rest", ["", "@gz.msgs.WorldControl@gz.msgs.Boolean"])
def test_a_bridge_argument_may_be_a_service(rest):
    node = BridgeNode("bridge", "/r1", {}, lambda name: topics.join("r1", name))
    kind = "ros_gz_interfaces/srv/ControlWorld"
    task = read_parameter_bridge([SCAN, f"world/w/control@{kind}{rest}"], node, Notes())
    (service,) = task.services
    assert (service.gazebo_name, service.ros_name, service.type) == ("world/w/control", "/r1/world/w/control", kind)
    assert len(task.entries) == 1


def test_the_image_bridge_goes_one_way():
    (entry,) = entries("/camera", read=read_image_bridge, qos="sensor_data")
    assert (entry.type, list(entry.qos)) == ("sensor_msgs/Image", ["publish"])
    assert entry.qos["publish"].is_best_effort


@pytest.mark.parametrize(
    ("words", "parameters", "cause"),
    [
        ((), {}, "no topic is given"),
        (("scan",), {}, "'scan' is not a topic with its two types"),
        ((), {"config_file": "absent.yaml"}, "absent.yaml"),
        ((SCAN,), {"qos_overrides./r1/scan.publisher.depth": -1}, "depth"),
    ],
)
def test_a_bridge_refuses(words, parameters, cause):
    with pytest.raises(SimBridgeError, match=cause):
        entries(*words, **parameters)
