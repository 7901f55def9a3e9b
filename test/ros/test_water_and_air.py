"""The submarine, the drone and the outdoor devices, over DDS."""

import json
import sys

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support import sdf
from support.gazebo import sensor, system
from support.graph import ROOT, START_PATIENCE_S, nanoseconds
from support.urdf import tags

from sim_bridge.ros.standalone import OPTIONAL_PACKAGES, ensure_optional


def in_lockstep(graph, demo, example, thrusters):
    """Starts a demo and its controller. Returns that, and a list of the robot's true states."""
    rules = [{"after": f"/{demo}/imu", "wait_for": f"/{demo}/{name}", "timeout": 60} for name in thrusters]
    graph.run("--demo", demo, "--real-time-factor", 0, "--lockstep", json.dumps(rules))
    truth = graph.listen(f"/{demo}/ground_truth", "nav_msgs/Odometry")
    return graph.start(sys.executable, ROOT / "examples" / example), truth


def states(truth):
    """Times, positions, and roll, pitch and yaw."""
    poses = [each.pose.pose for each in truth]
    turns = Rotation.from_quat([[getattr(each.orientation, axis) for axis in "xyzw"] for each in poses])
    positions = np.array([[getattr(each.position, axis) for axis in "xyz"] for each in poses])
    return np.array([nanoseconds(each.header.stamp) / 1e9 for each in truth]), positions, turns.as_euler("xyz")


def test_the_submarine_holds_its_depth_and_heading_while_the_current_sets_it_aside(graph):
    _, truth = in_lockstep(graph, "submarine", "hold_depth.py", ["port", "starboard", "vertical"])
    graph.wait(lambda: truth and truth[-1].header.stamp.sec >= 50, START_PATIENCE_S)
    times, positions, angles = states(truth)
    late = times > 35
    depth_error, heading_error = abs(positions[late, 2] + 4).max(), abs(np.degrees(angles[late, 2]) - 30).max()
    print(f"within {depth_error:.3f} m and {heading_error:.2f} degrees")
    assert depth_error < 0.05
    assert heading_error < 1
    to_port = np.array([-np.sin(np.radians(30)), np.cos(np.radians(30)), 0])
    drift = (positions[late][-1] - positions[late][0]) @ to_port / np.ptp(times[late])
    assert drift == pytest.approx(to_port @ (0.1, 0.3, 0), abs=0.02)


def test_the_drone_flies_its_square_in_the_wind_and_lands(graph):
    pilot, truth = in_lockstep(
        graph, "drone", "fly_square.py", ["front_left", "front_right", "rear_left", "rear_right"]
    )
    graph.wait(lambda: pilot.poll() is not None, START_PATIENCE_S)
    times, positions, angles = states(truth)
    x, y, z = positions[(times > 5.5) & (times < 25)].T
    off_the_square = np.hypot(np.maximum(abs(x - 2.5), abs(y - 2.5)) - 2.5, z - 3.04).max()
    print(f"within {off_the_square:.3f} m; {pilot.output}")
    assert off_the_square < 0.25
    assert min(np.ptp(x), np.ptp(y)) > 4.9
    assert np.linalg.norm(positions[-1]) < 0.2
    assert abs(angles[:, 2]).max() < 0.1


def test_a_published_force_dives_the_submarine_as_all_its_sensors_tell(graph):
    graph.run("--demo", "submarine", "--real-time-factor", 3)
    kinds = {"pressure": "sensor_msgs/FluidPressure", "dvl/twist": "geometry_msgs/TwistWithCovarianceStamped"}
    kinds |= {"sonar": "sensor_msgs/Range", "dvl/altitude/ground_truth": "std_msgs/Float64"}
    pressures, twists, echoes, altitudes = (graph.listen(f"/submarine/{name}", kind) for name, kind in kinds.items())
    graph.publish("/submarine/vertical", "std_msgs/Float64", data=-25.0)
    graph.wait(lambda: pressures and pressures[-1].fluid_pressure > 101325 + 1025 * 9.81 * 3)
    assert twists[-1].twist.twist.linear.z == pytest.approx(-0.5, abs=0.1)
    assert altitudes[-1].data == pytest.approx(5 - 0.12, abs=0.6)
    assert (echoes[-1].max_range, echoes[-1].header.frame_id) == (30, "nose")


LOG = """<sensor name="log" type="custom" gz:type="dvl"><update_rate>10</update_rate><topic>dvl</topic><gz:dvl>
<arrangement>{}</arrangement></gz:dvl></sensor>"""


def test_gazebos_devices_speak_their_types(graph, tmp_path):
    for package in OPTIONAL_PACKAGES:
        ensure_optional(package)
        pytest.importorskip(package)
    beams = "".join(tags(beam={"tilt": 0.4, "rotation": turn}) for turn in (0, 2, 4))
    rays = tags(
        lidar={"scan": {"horizontal": {"samples": 3, "min_angle": -0.1, "max_angle": 0.1}}, "range": {"max": 9}}
    )
    names = ("navsat", "altimeter", "magnetometer", "air_speed")
    sensors = [sensor(name, name=name, topic=name) for name in names]
    sensors += [LOG.format(beams), sensor("gpu_lidar", sdf.pose((0, 0, 0, 0, np.pi / 2, 0)) + rays, topic="down")]
    rig = sdf.model(
        "rig",
        sdf.pose((0, 0, 2, 0, 0, 0)),
        *(sdf.link("body", *sensors), sdf.joint("stand", "fixed", "world", "body")),
        *(sdf.link("rotor"), sdf.joint("shaft", "continuous", "body", "rotor")),
        system(
            "multicopter-motor-model", jointName="shaft", linkName="rotor", commandSubTopic="speeds", actuator_number=1
        ),
        system("detachable-joint", parent_link="body", child_model="load", child_link="body"),
        system("libgazebo_ros_vacuum_gripper.so", link_name="body", max_distance=1.5),
    )
    load = sdf.model(
        "load", sdf.pose((1, 0, 2, 0, 0, 0)), sdf.link("body"), system("hydrodynamics", link_name="body", xU=-9)
    )
    place = tags(spherical_coordinates={"latitude_deg": -33.9})
    bridge = tmp_path / "bridge.yaml"
    bridge.write_text("- {topic_name: down, ros_type_name: sensor_msgs/msg/Range, gz_type_name: gz.msgs.LaserScan}")
    graph.run(
        sdf.write_world(tmp_path, "<gravity>0 0 0</gravity>", place, sdf.GROUND, rig, load), "--bridge-config", bridge
    )

    kinds = {"navsat": "sensor_msgs/NavSatFix", "altimeter": "ros_gz_interfaces/Altimeter", "down": "sensor_msgs/Range"}
    kinds |= {"magnetometer": "sensor_msgs/MagneticField", "dvl": "marine_acoustic_msgs/Dvl"}
    inboxes = [graph.listen(f"/{name}", kind) for name, kind in kinds.items()]
    graph.wait(lambda: all(inboxes))
    fix, altimeter, down, field, log = (each[-1] for each in inboxes)
    found = fix.latitude, fix.altitude, altimeter.vertical_reference, down.range, log.altitude, field.magnetic_field.z
    assert found == pytest.approx((-33.9, 2, 2, 2, 2, -42.3884e-6), rel=1e-5)
    assert (fix.header.frame_id, log.num_good_beams) == ("rig/body/navsat", 3)

    joints = graph.listen("/rig/joint_states", "sensor_msgs/JointState")
    graph.publish("/rig/speeds", "actuator_msgs/Actuators", velocity=[0.0, 300.0])
    graph.wait(lambda: joints and joints[-1].velocity[0] == pytest.approx(-30, abs=0.1))

    state = graph.listen("/model/load/detachable_joint/state", "std_msgs/String", latched=True)
    graph.wait(lambda: state)
    graph.publish("/model/rig/detachable_joint/detach", "std_msgs/Empty")
    graph.wait(lambda: [each.data for each in state] == ["attached", "detached"])
    grasping = graph.listen("/grasping", "std_msgs/Bool", keep=1)
    assert [graph.call("/switch", "std_srvs/srv/SetBool", data=True).success for _ in range(2)] == [True, False]
    graph.wait(lambda: grasping and grasping[-1].data)
    assert graph.call("/switch", "std_srvs/srv/SetBool", data=False).success

    truth = graph.listen("/load/ground_truth", "nav_msgs/Odometry")
    graph.publish("/ocean_current", "geometry_msgs/Vector3", x=0.5)
    graph.wait(lambda: truth and truth[-1].twist.twist.linear.x == pytest.approx(0.5, abs=0.01))
