"""`Simulation.record` into MCAP files."""

import signal
import subprocess
import sys

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support.bags import ending, milliseconds, read_bag
from support.plugins import offer_plugin
from support.rover import CONFIG, carry_the_red_box, drive, fingerprint, noisy_rover
from support.urdf import box, link, sensor, write_robot
from support.vehicles import diff_drive, two_wheeler

from sim_bridge import SimBridgeError, Simulation


def workshop(folder):
    sim = Simulation(CONFIG / "workshop.xml")
    return sim, sim.spawn(noisy_rover(folder), ground_truth_tf="root")


def as_matrix(transform):
    at, turn = transform.translation, transform.rotation
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_quat([turn.x, turn.y, turn.z, turn.w]).as_matrix()
    matrix[:3, 3] = at.x, at.y, at.z
    return matrix


def in_world(topics, frame):
    """By the newest transforms."""
    above = {each.child_frame_id: each for x in (*topics["/tf_static"], *topics["/tf"]) for each in x.transforms}
    pose = np.eye(4)
    while frame != "world":
        pose, frame = as_matrix(above[frame].transform) @ pose, above[frame].header.frame_id
    return pose


@pytest.mark.parametrize("demo", ["rover", "submarine", "drone"])
def test_every_topic_has_every_message(tmp_path, demo):
    sim = Simulation.from_config(CONFIG / f"{demo}.yaml")
    with sim.record(tmp_path / "run.mcap"):
        sim.step(round(1 / sim.timestep))
    topics = read_bag(tmp_path / "run.mcap")
    declared = [each for each in sim._engine.instance(sim.robots[0]).all_topics() if each.direction == "publish"]
    assert topics.keys() == {each.name for each in declared} | {"/clock", "/tf", "/tf_static"}
    assert {each.name: len(topics[each.name]) for each in declared} == {x.name: int(x.rate_hz or 1) for x in declared}
    assert milliseconds(topics["/clock"]) == pytest.approx(np.arange(0, 1000.5, 1000 * sim.timestep))
    assert len(topics["/tf"]) == 50


def test_messages_hold_the_readings_and_tf_the_poses(tmp_path):
    sim, rover = workshop(tmp_path)
    with sim.record(tmp_path / "run.mcap"):
        carry_the_red_box(sim, rover)
        sim.step(99)
    topics = read_bag(tmp_path / "run.mcap")
    scan, image, imu = (rover.sensor(name).read() for name in ("laser_link", "camera_link", "imu_link"))
    np.testing.assert_array_equal(np.float32(ending(topics, "/scan")[-1].ranges), scan.ranges)
    assert ending(topics, "camera_link/image_raw")[-1].data == image.pixels.tobytes()
    assert ending(topics, "link/imu")[-1].angular_velocity.z == imu.ang_vel[2] != 0
    assert ending(topics, "imu/ground_truth")[-1].angular_velocity.z != imu.ang_vel[2]
    states = topics["/rover/joint_states"][-1]
    assert dict(zip(states.name, states.position, strict=True)) == {x: rover.joint(x).position for x in rover.joints}
    for name in rover.links:
        pose = in_world(topics, name)
        np.testing.assert_allclose(pose[:3, 3], rover.link(name).position, atol=1e-9)
        np.testing.assert_allclose(pose[:3, :3], rover.link(name).rotation, atol=1e-9)
    assert "red_box" in str(ending(topics, "gripper_state")[-1])
    assert "red_box" not in str(ending(topics, "gripper_state")[0])
    assert 'name="lift_joint"' in topics["/robot_description"][0].data


def test_recording_changes_no_result_and_strides_change_no_bag(tmp_path):
    results = []
    for stride in (None, 1, 150):
        sim, rover = workshop(tmp_path)
        drive(rover, 2, 5)
        if stride:
            sim.record(tmp_path / f"{stride}.mcap")
        for _ in range(150 // (stride or 150)):
            sim.step(stride or 150)
        results.append(fingerprint(sim, rover))
        sim.close()
    assert results[0] == results[1] == results[2]
    assert (tmp_path / "1.mcap").read_bytes() == (tmp_path / "150.mcap").read_bytes()


def test_bag_goes_on_through_spawns_deletes_resets_and_snapshots(tmp_path):
    sim = Simulation()
    thing = write_robot(tmp_path, link("body", box(), mass=1), sensor("imu", "body", update_rate=100))
    sim.spawn(thing, name="first")
    with sim.record(tmp_path / "run.mcap"):
        sim.step(12)
        sim.spawn(thing, name="second", xyz=(1, 0, 0.05))
        sim.save(tmp_path / "moment.npz")
        sim.step(13)
        sim.delete("first")
        sim.reset()
        sim.step(10)
        sim.restore(tmp_path / "moment.npz")
        sim.step(8)
    topics = read_bag(tmp_path / "run.mcap")
    assert milliseconds(topics["/first/Geometry/body/imu"]) == [10, 20, 30, 40, 50, 30, 40]
    assert milliseconds(topics["/second/Geometry/body/imu"]) == [30, 40, 50, 10, 20, 30, 40]
    assert milliseconds(topics["/clock"]) == [*range(0, 51, 2), *range(0, 21, 2), *range(24, 41, 2)]


def test_bridge_file_names_and_converts_and_odom_is_corrected(tmp_path):
    entry = "- {{gz_topic_name: /model/rover/tf, ros_topic_name: {}, ros_type_name: {}, direction: GZ_TO_ROS}}\n"
    text = entry.format("/tf", "tf2_msgs/msg/TFMessage") + entry.format("/pose", "geometry_msgs/msg/PoseStamped")
    (tmp_path / "bridge.yaml").write_text(text.replace("direction", "gz_type_name: gz.msgs.Pose_V, direction"))
    sim = Simulation(bridge_config=tmp_path / "bridge.yaml")
    wrong = diff_drive(wheel_radius=0.13, frame_id="odom", child_frame_id="base")
    rover = sim.spawn(two_wheeler(tmp_path, wrong), xyz=(2, 1, 0.1), rpy=(0, 0, 1), ground_truth_tf="odom")
    rover.drive(linear=0.5, angular=0.4)
    with sim.record(tmp_path / "run.mcap"):
        sim.step(1000)
    topics = read_bag(tmp_path / "run.mcap")
    pose = topics["/pose"][-1]
    assert (pose.header.frame_id, pose.pose.position.x) == ("odom", rover.odometry.position[0])
    np.testing.assert_allclose(in_world(topics, "base")[:3, 3], rover.link("base").position, atol=0.005)


PLUGIN = """
from sim_bridge.plugin import Device

class Teller(Device):
    kind = "teller"

    def __init__(self, mount):
        super().__init__(mount)
        self.publish_state("/own", "own_msgs/Tale", lambda: {"parts": [{"size": 7}], "words": ["a", "é"]}, rate_hz=100)
        self.publish_state("/unknown", "absent_msgs/Tale", dict, rate_hz=100)
        self.publish_state("/misspelt", "std_msgs/Bool", lambda: {"date": True}, rate_hz=100)
"""


def test_plugins_own_type_is_read_from_the_workspace_and_a_bad_topic_is_named(tmp_path, monkeypatch, caplog):
    folder = tmp_path / "share/own_msgs/msg"
    folder.mkdir(parents=True)
    (folder / "Tale.msg").write_text("std_msgs/Header header\nPart[] parts\nstring[] words\nint8 ONE = 1\n")
    (folder / "Part.msg").write_text("int16 size\nfloat32 share 0.5  # a half\nbool is_on true\nfloat64[2] ends\n")
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path))
    offer_plugin(tmp_path, monkeypatch, PLUGIN, teller="Teller")
    sim = Simulation()
    sim.spawn(write_robot(tmp_path, link("body", box(), mass=1), '<isaac><teller name="body"/></isaac>'))
    with sim.record(tmp_path / "run.mcap"):
        sim.step(10)
    topics = read_bag(tmp_path / "run.mcap")
    tale = topics["/own"][1]
    assert (tale.header.frame_id, milliseconds([tale]), tale.words) == ("body", [20], ["a", "é"])
    assert [(x.size, x.share, x.is_on, list(x.ends)) for x in tale.parts] == [(7, 0.5, True, [0, 0])]
    assert "/unknown is not recorded: no sourced workspace defines the type absent_msgs/msg/Tale" in caplog.text
    assert "/misspelt is not recorded: AttributeError: std_msgs/msg/Bool has no field 'date'" in caplog.text


@pytest.mark.parametrize(
    ("name", "given", "error"),
    [
        ("run.bag", {}, r"run\.bag: .* should end in \.mcap"),
        ("absent/run.mcap", {}, "cannot be written: No such file"),
        ("run.mcap", {"size": (64, 48)}, "size can be set only for a video"),
        ("run.mp4", {"size": (63, 48)}, "should be even"),
    ],
)
def test_bad_request_is_refused_and_leaves_no_file(tmp_path, name, given, error):
    sim = Simulation()
    with pytest.raises(SimBridgeError, match=error):
        sim.record(tmp_path / name, **given)
    sim.step(5)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("module", "extra", "use"),
    [
        ("mcap", "record", lambda sim: sim.record("run.mcap")),
        ("rosbags", "record", lambda sim: sim.record("run.mcap")),
        ("av", "video", lambda sim: sim.record("run.mp4")),
        ("viser", "web", Simulation.show),
    ],
)
def test_missing_library_is_named_with_its_command(tmp_path, monkeypatch, module, extra, use):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(SimBridgeError, match=rf"needs {module}.*pip install '\.\[{extra}\]'"):
        use(Simulation())


ENDLESS = """
import sys
from sim_bridge import Simulation

sim = Simulation()
sim.spawn(sys.argv[1])
assert not {"viser", "mcap", "rosbags", "av"} & sys.modules.keys()
sys.modules.update(dict.fromkeys(["rclpy", "std_msgs", "sensor_msgs"]))
sim.record("run.mcap")
sim.step(500)
print(flush=True)
sim.step(10**12)
"""


def test_ctrl_c_leaves_a_whole_bag_with_no_ros_and_no_close(tmp_path):
    command = ["env", "--default-signal=INT", sys.executable, "-c", ENDLESS, noisy_rover(tmp_path)]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert "KeyboardInterrupt" in process.communicate(timeout=120)[1]
    stamps = milliseconds(read_bag(tmp_path / "run.mcap")["/rover/joint_states"])
    assert len(stamps) >= 100
    assert stamps == list(range(10, 10 * len(stamps) + 1, 10))
