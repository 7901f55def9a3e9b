"""What is prepared for a controller manager, which needs no ros2_control to check."""

import pytest
from lxml import etree
from ruamel.yaml import YAML
from support.machines import G, pendulum, run_for
from support.urdf import mount
from support.vehicles import classic_diff_drive, two_wheeler

from sim_bridge import SimBridgeError, Simulation
from sim_bridge.common.files import Place
from sim_bridge.control import parameter_files, timing
from sim_bridge.control.diff_drive import Translation, replaceable_drive
from sim_bridge.control.wiring import PLUGIN, Wiring, hosted_urdf

EXTRAS = """
<ros2_control name="extras" type="sensor" is_async="true">
  <hardware><plugin>maker/Extras</plugin></hardware>
  <sensor name="wrist"><state_interface name="force.z"/><state_interface name="torque.y"/>
    <param name="frame_id">arm</param></sensor>
  <sensor name="tilt"><state_interface name="linear_acceleration.z"/><state_interface name="orientation.w"/></sensor>
  <gpio name="io"><command_interface name="out 1"/>
    <state_interface name="out 1"><param name="initial_value">7</param></state_interface></gpio>
</ros2_control>"""


@pytest.mark.parametrize(
    ("rates", "step_ns"), [([100], 2_000_000), ([1000], 1_000_000), ([60], 1_851_852), ([200, 250], 1_000_000)]
)
def test_fitted_step_divides_every_period(rates, step_ns):
    assert timing.fitting_step_ns(rates, 2_000_000) == step_ns
    for rate in rates:
        period_ns = timing.period_ns(rate, step_ns, Place("c.yaml"))
        assert (period_ns % step_ns, period_ns) == pytest.approx((0, 1e9 / rate), rel=1e-6)


def test_rate_that_nobody_chose_gives_way_to_the_step():
    assert [timing.fitting_rate_hz(step_ns) for step_ns in (2_000_000, 4_000_000, 1_851_852)] == [100, 50, 90]


def test_step_that_does_not_divide_is_an_error_that_names_both():
    with pytest.raises(SimBridgeError, match=r"c\.yaml: update_rate is 1000 Hz, and the timestep of 0\.002 s"):
        timing.period_ns(1000, 2_000_000, Place("c.yaml"))


def test_plugins_are_replaced_except_in_kept_blocks(tmp_path):
    path = pendulum(tmp_path, extra=EXTRAS)
    for kept, expected in (((), [PLUGIN, PLUGIN]), (["extras"], [PLUGIN, "maker/Extras"])):
        urdf = etree.fromstring(hosted_urdf(Simulation().spawn(path, keep_hardware=kept)._owner))
        assert urdf.xpath("//plugin/text()") == expected


def test_states_and_commands_cross_the_shared_arrays(tmp_path):
    sim = Simulation()
    (unread := tmp_path / "unread.yaml").touch()
    robot = sim.spawn(pendulum(tmp_path, extra=EXTRAS + mount("tilt_link", "arm")), controllers=unread)
    wiring = Wiring(robot._owner)
    wiring.bind(robot._owner.scene)

    def exchange(commands, claimed):
        wiring.commands[:], wiring.claimed[:] = commands, claimed
        wiring.scatter()
        run_for(sim, 1)
        wiring.gather()
        return dict(zip(wiring.state_names, wiring.states, strict=True))

    states = exchange([1, 1], claimed=0)
    expected = {
        "hinge/position": 0,
        "hinge/velocity": 0,
        "hinge/effort": -G,
        "wrist/force.z": -2 * G,
        "wrist/torque.y": G,
    }
    expected |= {"tilt/linear_acceleration.z": G, "tilt/orientation.w": 1, "io/out 1": 7}
    assert states == pytest.approx(expected, abs=1e-6)
    assert not wiring.claims("hinge")
    for commands in ([0.5, 3], [float("inf"), float("nan")]):
        states = exchange(commands, claimed=1)
        assert (states["hinge/position"], states["io/out 1"]) == pytest.approx((0.5, 3))
    assert wiring.claims("hinge")


def test_users_file_moves_into_the_namespace_and_keeps_repeated_keys(tmp_path):
    source, target = tmp_path / "in.yaml", tmp_path / "out.yaml"
    source.write_bytes("\ufeffmanager: {a: '1'}\r\n/**: {b: 2}\r\n/fleet/x: {c: 3}\r\nmanager: {d: 4.0}\r\n".encode())
    parameter_files.write_users(source, "fleet", target)
    nodes = YAML().compose(target.read_text()).value
    assert [key.value for key, _ in nodes] == ["/fleet/manager", "/**", "/fleet/x", "/fleet/manager"]
    assert "'1'" in target.read_text()


def test_broken_controllers_file_names_its_line(tmp_path):
    (tmp_path / "c.yaml").write_text("controller_manager:\n  ros__parameters:\n    update_rate: [100\nother: 1\n")
    with pytest.raises(SimBridgeError, match=r"c\.yaml:4: not valid YAML"):
        parameter_files.write_users(tmp_path / "c.yaml", "", tmp_path / "out.yaml")


@pytest.mark.parametrize(
    ("name", "odometry", "radius", "separation", "base"),
    [
        ("linorobot2_2wd", "/a/odom/unfiltered", 0.045, 0.26, "base_footprint"),
        ("nav2_turtlebot4", "/a/odom", 0.03575, 0.233, "base_link"),
    ],
)
def test_gazebo_drive_keeps_its_wheels_topics_and_frames(shared, name, odometry, radius, separation, base):
    instance = Simulation().spawn(shared / "robots" / name / "robot.urdf", namespace="a")._owner
    drive = Translation(instance, replaceable_drive(instance))
    assert (drive.command_topic, drive.odometry_topic) == ("/a/cmd_vel", odometry)
    keys = ("left_wheel_names", "wheel_radius", "wheel_separation", "base_frame_id", "enable_odom_tf")
    assert [drive.parameters[key] for key in keys] == [["left_wheel_joint"], radius, separation, base, True]


def test_classic_drive_gives_the_controller_its_limits_and_its_defaults(tmp_path):
    plugin = classic_diff_drive(wheel_separation=None, max_wheel_acceleration=1.7, max_linear_velocity=0.3)
    instance = Simulation().spawn(two_wheeler(tmp_path, plugin))._owner
    assert {
        "wheel_separation": 0.34,
        "publish_rate": 100.0,
        "base_frame_id": "base",
        "linear.x.max_velocity": 0.3,
        "linear.x.max_deceleration": -1.7,
        "angular.z.max_acceleration": 1.7 / 0.17,
    }.items() <= Translation(instance, replaceable_drive(instance)).parameters.items()
