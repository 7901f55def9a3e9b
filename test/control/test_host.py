"""The C interface of sim_bridge_control, with the stock spawner and stock controllers, and arrays in place of physics.

Each test runs in a process of its own, so that a crash or a hang, on the way out too, fails that test alone.
"""

import contextlib
import ctypes
import functools
import math
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

pytestmark = pytest.mark.ros

IN_OWN_PROCESS = "SIM_BRIDGE_TEST_IN_OWN_PROCESS"
PATIENCE = 60
SECOND = 1_000_000_000
PERIOD = SECOND // 50

PACKAGES = [
    "sim_bridge_control",
    "diff_drive_controller",
    "forward_command_controller",
    "gpio_controllers",
    "joint_state_broadcaster",
    "joint_trajectory_controller",
]
JOINTS = ["left", "right", "arm"]
STATES = [f"{joint}/{kind}" for joint in JOINTS for kind in ("position", "velocity")] + ["panel/lamp"]
COMMANDS = ["panel/lamp", "arm/effort", "arm/position", "right/velocity", "left/velocity"]

LINK = """
  <link name="{0}_link"/>
  <joint name="{0}" type="revolute">
    <parent link="base"/><child link="{0}_link"/><limit lower="-1000" upper="1000" effort="10" velocity="100"/>
  </joint>
"""
URDF = f"""
<robot name="rig">
  <link name="base"/>
  {"".join(map(LINK.format, JOINTS))}
  <ros2_control name="wheels" type="system">
    <hardware><plugin>sim_bridge_control/SimSystem</plugin></hardware>
    <joint name="left">
      <command_interface name="velocity"/><state_interface name="position"/><state_interface name="velocity"/>
    </joint>
    <joint name="right">
      <command_interface name="velocity"/><state_interface name="position"/><state_interface name="velocity"/>
    </joint>
  </ros2_control>
  <ros2_control name="upper_body" type="system">
    <hardware><plugin>sim_bridge_control/SimSystem</plugin></hardware>
    <joint name="arm">
      <command_interface name="position"/><command_interface name="effort"/>
      <state_interface name="position"/><state_interface name="velocity"/>
    </joint>
    <gpio name="panel"><command_interface name="lamp"/><state_interface name="lamp"/></gpio>
  </ros2_control>
</robot>
"""

# With wheels of radius 1 and an acceleration of 1, the drive's command rises in each cycle by the period that it saw.
CONTROLLERS = """
/**/controller_manager:
  ros__parameters:
    update_rate: 50
    broadcaster: {type: joint_state_broadcaster/JointStateBroadcaster}
    drive: {type: diff_drive_controller/DiffDriveController}
    trajectory: {type: joint_trajectory_controller/JointTrajectoryController}
    place: {type: forward_command_controller/ForwardCommandController}
    push: {type: forward_command_controller/ForwardCommandController}
    stray: {type: forward_command_controller/ForwardCommandController}
    pilot: {type: forward_command_controller/ForwardCommandController}
    switchboard: {type: gpio_controllers/GpioCommandController}
    unknown: {type: no_such/Controller}
/**/drive:
  ros__parameters:
    left_wheel_names: [left]
    right_wheel_names: [right]
    wheel_separation: 1.0
    wheel_radius: 1.0
    cmd_vel_timeout: 1000.0
    linear.x.max_acceleration: 1.0
/**/trajectory:
  ros__parameters: {joints: [arm], command_interfaces: [position], state_interfaces: [position, velocity]}
/**/place:
  ros__parameters: {joints: [arm], interface_name: position}
/**/push:
  ros__parameters: {joints: [arm], interface_name: effort}
/**/stray:
  ros__parameters: {joints: [elbow], interface_name: position}
/**/pilot:
  ros__parameters: {joints: [drive/linear, drive/angular], interface_name: velocity}
/**/switchboard:
  ros__parameters: {gpios: [panel], command_interfaces: {panel: {interfaces: [lamp]}}}
"""


def prefix_of(package):
    for prefix in filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)):
        if Path(prefix, "share/ament_index/resource_index/packages", package).exists():
            return Path(prefix)
    return None


@pytest.fixture(autouse=True)
def _environment(ros_env, monkeypatch, tmp_path):
    if missing := [package for package in PACKAGES if prefix_of(package) is None]:
        pytest.skip(f"needs the ROS packages {', '.join(missing)}, built and sourced")
    for name in os.environ.keys() - ros_env.keys():
        monkeypatch.delenv(name)
    for name, value in ros_env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("ROS_HOME", str(tmp_path))
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")


def isolated(test):
    @functools.wraps(test)
    def run(**arguments):
        if IN_OWN_PROCESS in os.environ:
            test(**arguments)
            return
        name = os.environ["PYTEST_CURRENT_TEST"].partition("::")[2].removesuffix(" (call)")
        child = subprocess.run(
            [sys.executable, "-m", "pytest", "-qs", "-p", "no:cacheprovider", f"{__file__}::{name}"],
            env={**os.environ, IN_OWN_PROCESS: "1"},
            timeout=4 * PATIENCE,
            check=False,
        )
        assert child.returncode == 0

    return run


@functools.cache
def library():
    loaded = ctypes.CDLL(str(prefix_of("sim_bridge_control") / "lib/libsim_bridge_control.so"))
    text, count, pointer, ns = ctypes.c_char_p, ctypes.c_int, ctypes.c_void_p, ctypes.c_int64
    create = [text, text, count, pointer, count, pointer, pointer, count, pointer, pointer, pointer, ns]
    for name, result, arguments in [
        ("create", pointer, create),
        ("error", text, []),
        ("update_rate", count, [pointer]),
        ("update", count, [pointer, ns, ns]),
        ("idle", count, [pointer]),
        ("restart", count, [pointer, ns]),
        ("destroy", None, [pointer]),
    ]:
        function = getattr(loaded, f"sim_bridge_host_{name}")
        function.restype, function.argtypes = result, arguments
    return loaded


def last_error():
    return library().sim_bridge_host_error().decode()


def counted(strings):
    return len(strings), (ctypes.c_char_p * len(strings))(*(string.encode() for string in strings))


class Host:
    """One controller manager. The arm is where it is told to be, and nothing else moves."""

    def __init__(self, folder, *, urdf=URDF, namespace="", arguments=(), states=STATES, commands=COMMANDS, now=0):
        self.namespace, self.now, self.period = namespace, now, PERIOD
        self.states = np.zeros(len(STATES))
        self.commands = np.zeros(len(COMMANDS))
        self.claimed = np.ones(len(COMMANDS), np.uint8)
        file = folder / "controllers.yaml"
        file.write_text(CONTROLLERS)
        self.handle = library().sim_bridge_host_create(
            urdf.encode(),
            namespace.encode(),
            *counted(["--params-file", str(file), *arguments]),
            *counted(states),
            self.states.ctypes.data,
            *counted(commands),
            self.commands.ctypes.data,
            self.claimed.ctypes.data,
            now,
        )
        if not self.handle:
            raise RuntimeError(last_error())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        library().sim_bridge_host_destroy(self.handle)

    def set_state(self, name, value):
        self.states[STATES.index(name)] = value

    def command(self, name):
        return self.commands[COMMANDS.index(name)]

    def claims(self):
        return {name for name, claimed in zip(COMMANDS, self.claimed, strict=True) if claimed}

    def try_step(self):
        self.now += self.period
        return library().sim_bridge_host_update(self.handle, self.now, self.period)

    def step(self):
        assert self.try_step() == 0, last_error()
        if math.isfinite(target := self.command("arm/position")):
            self.set_state("arm/position", target)

    def idle(self):
        assert library().sim_bridge_host_idle(self.handle) == 0, last_error()

    def restart(self, now):
        self.now = now
        assert library().sim_bridge_host_restart(self.handle, now) == 0, last_error()

    def spawn(self, *arguments, meanwhile=None):
        """Run the stock spawner, by default while paused, and return its exit status."""
        spawner = prefix_of("controller_manager") / "lib/controller_manager/spawner"
        manager = f"{self.namespace}/controller_manager"
        with started(spawner, *arguments, "--controller-manager", manager) as process:
            wait_until(lambda: process.poll() is not None, meanwhile or self.idle)
        self.idle()
        return process.returncode


class Client:
    """An rclpy node in the host's process, as sim_bridge's own is."""

    def __init__(self):
        import rclpy

        self.rclpy = rclpy
        rclpy.init(args=[])
        self.node = rclpy.create_node("client")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.node.destroy_node()
        self.rclpy.shutdown()

    def spin(self):
        self.rclpy.spin_once(self.node, timeout_sec=0)

    def result(self, future, *meanwhile):
        wait_until(future.done, self.spin, *meanwhile)
        return future.result()

    def call(self, kind, name, /, **fields):
        client = self.node.create_client(kind, name)
        assert client.wait_for_service(PATIENCE)
        return self.result(client.call_async(kind.Request(**fields)))

    def listen(self, kind, topic):
        received = []
        self.node.create_subscription(kind, topic, received.append, 1000)
        return received

    def send_until(self, topic, message, condition, *meanwhile):
        publisher = self.node.create_publisher(type(message), topic, 1)
        wait_until(condition, lambda: publisher.publish(message), *meanwhile)
        self.node.destroy_publisher(publisher)

    def command(self, host, controller, interface, value):
        from std_msgs.msg import Float64MultiArray

        topic, message = f"{host.namespace}/{controller}/commands", Float64MultiArray(data=[value])
        self.send_until(topic, message, lambda: host.command(interface) == value, host.step)

    def drive(self, host, topic="/drive/cmd_vel"):
        from geometry_msgs.msg import TwistStamped

        message = TwistStamped()
        message.twist.linear.x = 1000.0
        self.send_until(topic, message, lambda: host.command("left/velocity") > 0, host.step)

    def move_arm(self, host, position, seconds):
        """Send a goal, and return the future of its result."""
        from control_msgs.action import FollowJointTrajectory
        from rclpy.action import ActionClient
        from trajectory_msgs.msg import JointTrajectoryPoint

        goal = FollowJointTrajectory.Goal()
        goal.trajectory.joint_names = ["arm"]
        goal.trajectory.points = [JointTrajectoryPoint(positions=[position])]
        goal.trajectory.points[0].time_from_start.sec = seconds
        action = ActionClient(self.node, FollowJointTrajectory, "/trajectory/follow_joint_trajectory")
        assert action.wait_for_server(PATIENCE)
        accepted = self.result(action.send_goal_async(goal), host.idle)
        assert accepted.accepted
        return accepted.get_result_async()

    def switch(self, activate=(), deactivate=(), *, asap=False):
        from controller_manager_msgs.srv import SwitchController

        return self.call(
            SwitchController,
            "/controller_manager/switch_controller",
            activate_controllers=activate,
            deactivate_controllers=deactivate,
            strictness=SwitchController.Request.STRICT,
            activate_asap=asap,
        ).ok

    def controllers(self):
        from controller_manager_msgs.srv import ListControllers

        listed = self.call(ListControllers, "/controller_manager/list_controllers")
        return {controller.name: controller.state for controller in listed.controller}


@contextlib.contextmanager
def started(*command):
    with subprocess.Popen(command) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition, *meanwhile):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        for action in meanwhile:
            action()
        time.sleep(0.002)


def stamp_of(message):
    return message.header.stamp.sec * SECOND + message.header.stamp.nanosec


def periods_seen_by_drive(host, cycles):
    speeds = [host.command("left/velocity")]
    for _ in range(cycles):
        host.step()
        speeds.append(host.command("left/velocity"))
    return np.rint(np.diff(speeds) * SECOND).astype(int).tolist()


@isolated
@pytest.mark.parametrize("rate", [50, 60])
def test_every_period_is_exact_with_all_cores_busy(tmp_path, rate):
    with Client() as client, Host(tmp_path, arguments=["-p", f"update_rate:={rate}"]) as host:
        assert library().sim_bridge_host_update_rate(host.handle) == rate
        host.period = round(SECOND / rate)
        assert host.spawn("drive", meanwhile=host.step) == 0
        client.drive(host)
        with contextlib.ExitStack() as load:
            for _ in os.sched_getaffinity(0):
                load.enter_context(started(sys.executable, "-Sc", "while True: pass"))
            time.sleep(0.2)
            assert periods_seen_by_drive(host, 1000) == [host.period] * 1000


@isolated
def test_a_slower_controller_runs_on_exact_multiples(tmp_path):
    with Client() as client, Host(tmp_path, arguments=["-p", "drive:update_rate:=10"]) as host:
        assert host.spawn("drive") == 0
        client.drive(host)
        assert periods_seen_by_drive(host, 100) == [0, 0, 0, 0, 5 * PERIOD] * 20


@isolated
def test_an_asynchronous_controller_stays_in_lockstep(tmp_path):
    with Client() as client, Host(tmp_path, arguments=["-p", "drive:is_async:=true"]) as host:
        assert host.spawn("drive") == 0
        client.drive(host)
        assert periods_seen_by_drive(host, 1000) == [PERIOD] * 1000


@isolated
def test_controllers_see_the_time_and_states_of_the_cycle_whatever_clock_says(tmp_path):
    from rosgraph_msgs.msg import Clock
    from sensor_msgs.msg import JointState

    with Client() as client, Host(tmp_path, now=7 * SECOND + 1) as host:
        clock = client.node.create_publisher(Clock, "/clock", 1)
        received = client.listen(JointState, "/joint_states")
        assert host.spawn("broadcaster") == 0
        times = set()

        def cycle():
            clock.publish(Clock())
            times.add(host.now + PERIOD)
            host.set_state("left/position", host.now + PERIOD)
            host.step()

        wait_until(lambda: len(received) >= 100, cycle, client.spin)
        for message in received:
            assert stamp_of(message) in times
            assert message.position[message.name.index("left")] == stamp_of(message)


@isolated
@pytest.mark.parametrize("options", [[], ["--switch-asap"]], ids=["default", "asap"])
def test_the_spawner_finishes_while_paused_and_a_goal_succeeds_afterwards(tmp_path, options):
    from action_msgs.msg import GoalStatus
    from sensor_msgs.msg import JointState

    with Client() as client, Host(tmp_path) as host:
        received = client.listen(JointState, "/joint_states")
        host.set_state("arm/position", 1.0)
        assert host.spawn("broadcaster", "trajectory", *options) == 0
        assert client.controllers() == {"broadcaster": "active", "trajectory": "active"}
        assert host.claims() == {"arm/position"}
        assert not received
        host.step()
        assert host.command("arm/position") == 1.0
        assert client.result(client.move_arm(host, 2.0, 1), host.step).status == GoalStatus.STATUS_SUCCEEDED
        assert host.command("arm/position") == 2.0


@isolated
def test_the_spawner_finishes_while_cycles_run_flat_out(tmp_path):
    with Client(), Host(tmp_path) as host:
        assert host.spawn("broadcaster", "drive", meanwhile=lambda: [host.step() for _ in range(20_000)]) == 0
        assert host.claims() == {"left/velocity", "right/velocity"}


@isolated
@pytest.mark.parametrize("asap", [False, True])
def test_claims_follow_switches_and_no_old_command_survives_one(tmp_path, asap):
    with Client() as client, Host(tmp_path) as host:
        assert host.claims() == set()
        assert np.isnan(host.commands).all()
        assert host.spawn("place", "push", "--inactive") == 0
        assert host.claims() == set()

        for on, off, interface in [("place", [], "arm/position"), ("push", ["place"], "arm/effort")] * 2:
            assert client.switch([on], off, asap=asap)
            host.step()
            assert host.claims() == {interface}
            assert np.isnan(host.commands).all()
            client.command(host, on, interface, 0.25)
            if off:
                assert client.switch([], [on], asap=asap)
                host.idle()
                assert host.claims() == set()
                assert np.isnan(host.commands).all()


@isolated
def test_inactive_hardware_takes_no_commands(tmp_path):
    from controller_manager_msgs.srv import SetHardwareComponentState
    from lifecycle_msgs.msg import State

    with Client() as client, Host(tmp_path) as host:
        assert host.spawn("drive", "place") == 0
        client.drive(host)
        inactive = State(id=State.PRIMARY_STATE_INACTIVE, label="inactive")
        service = "/controller_manager/set_hardware_component_state"
        assert client.call(SetHardwareComponentState, service, name="wheels", target_state=inactive).ok
        host.step()
        assert host.claims() == {"arm/position"}
        assert math.isnan(host.command("left/velocity"))


@isolated
def test_gpio_values_cross_both_ways(tmp_path):
    from control_msgs.msg import DynamicInterfaceGroupValues, InterfaceValue

    with Client() as client, Host(tmp_path) as host:
        received = client.listen(DynamicInterfaceGroupValues, "/switchboard/gpio_states")
        host.set_state("panel/lamp", 3.0)
        assert host.spawn("switchboard") == 0
        lamp = InterfaceValue(interface_names=["lamp"], values=[5.0])
        message = DynamicInterfaceGroupValues(interface_groups=["panel"], interface_values=[lamp])
        client.send_until("/switchboard/commands", message, lambda: host.command("panel/lamp") == 5.0, host.step)
        wait_until(lambda: received, host.step, client.spin)
        assert list(received[0].interface_values[0].values) == [3.0]


@isolated
@pytest.mark.parametrize("data_type", ["bool", "uint8"])
def test_a_state_of_another_data_type_takes_any_value(tmp_path, data_type):
    urdf = URDF.replace('<state_interface name="lamp"/>', f'<state_interface name="lamp" data_type="{data_type}"/>')
    with Client(), Host(tmp_path, urdf=urdf) as host:
        assert host.spawn("broadcaster") == 0
        for value in (1.0, 1000.0, -math.inf, math.nan):
            host.set_state("panel/lamp", value)
            host.step()


@isolated
def test_a_block_may_keep_its_own_plugin(tmp_path):
    from sensor_msgs.msg import JointState
    from std_msgs.msg import Float64MultiArray

    urdf = "mock_components/GenericSystem".join(URDF.rsplit("sim_bridge_control/SimSystem", 1))
    with Client() as client, Host(tmp_path, urdf=urdf) as host:
        received = client.listen(JointState, "/joint_states")
        assert host.spawn("broadcaster", "place", "drive") == 0

        def arrived():
            return received and received[-1].position[received[-1].name.index("arm")] == 0.5

        client.send_until("/place/commands", Float64MultiArray(data=[0.5]), arrived, host.step, client.spin)
        assert host.claims() == {"left/velocity", "right/velocity"}


@isolated
def test_remappings_reach_the_controllers(tmp_path):
    with Client() as client, Host(tmp_path, arguments=["-r", "/drive/cmd_vel:=/steer"]) as host:
        assert host.spawn("drive") == 0
        client.drive(host, "/steer")


@isolated
@pytest.mark.parametrize("back_to_zero", [False, True])
def test_restart_drops_commands_and_goals(tmp_path, back_to_zero):
    from action_msgs.msg import GoalStatus
    from nav_msgs.msg import Odometry

    with Client() as client, Host(tmp_path, now=1000 * SECOND) as host:
        assert host.spawn("drive", "trajectory") == 0
        assert host.spawn("place", "--inactive") == 0
        assert host.spawn("push", "--load-only") == 0
        before = client.controllers()
        client.drive(host)
        outcome = client.move_arm(host, 5.0, 100)
        wait_until(lambda: host.command("arm/position") > 0.1, host.step, client.spin)

        host.set_state("arm/position", -1.0)
        host.restart(0 if back_to_zero else host.now)
        assert client.controllers() == before
        assert host.claims() == {"left/velocity", "right/velocity", "arm/position"}
        assert client.result(outcome).status == GoalStatus.STATUS_ABORTED
        host.step()
        assert not host.command("left/velocity") > 0
        assert host.command("arm/position") == -1.0

        restarted = host.now
        odometry = client.listen(Odometry, "/drive/odom")
        client.drive(host)
        wait_until(lambda: odometry and restarted < stamp_of(odometry[-1]) <= host.now, host.step, client.spin)
        assert host.now < restarted + 900 * SECOND
        assert periods_seen_by_drive(host, 10) == [PERIOD] * 10
        assert client.result(client.move_arm(host, 0.0, 1), host.step).status == GoalStatus.STATUS_SUCCEEDED


@isolated
def test_restart_keeps_parameters_and_the_spawners_arguments(tmp_path):
    from rcl_interfaces.srv import GetParameters, SetParameters
    from rclpy.parameter import Parameter

    with Client() as client, Host(tmp_path, now=SECOND) as host:
        assert host.spawn("drive", "--controller-ros-args", "-r /drive/cmd_vel:=/steer") == 0
        timeout = Parameter("cmd_vel_timeout", value=0.75).to_parameter_msg()
        assert client.call(SetParameters, "/drive/set_parameters", parameters=[timeout]).results[0].successful
        host.restart(0)
        client.drive(host, "/steer")
        assert client.call(GetParameters, "/drive/get_parameters", names=[timeout.name]).values == [timeout.value]


@isolated
def test_restart_keeps_a_chain(tmp_path):
    from std_msgs.msg import Float64MultiArray

    ahead = Float64MultiArray(data=[1000.0, 0.0])
    with Client() as client, Host(tmp_path, now=SECOND) as host:
        assert host.spawn("drive", "pilot") == 0
        for now in (100 * SECOND, 0):
            host.restart(now)
            host.step()
            assert not host.command("left/velocity") > 0
            client.send_until("/pilot/commands", ahead, lambda: host.command("left/velocity") > 0, host.step)
            assert periods_seen_by_drive(host, 10) == [PERIOD] * 10


@isolated
def test_enforced_limits_leave_an_unwritten_command_alone(tmp_path):
    from std_msgs.msg import Float64MultiArray

    with Client() as client, Host(tmp_path, arguments=["-p", "enforce_command_limits:=true"]) as host:
        assert host.spawn("push") == 0
        host.step()
        assert np.isnan(host.commands).all()
        too_much = Float64MultiArray(data=[50.0])
        client.send_until("/push/commands", too_much, lambda: host.command("arm/effort") == 10.0, host.step)


@isolated
def test_a_failing_controller_is_reported_once_and_the_rest_go_on(tmp_path):
    with Client() as client, Host(tmp_path) as host:
        assert host.spawn("drive", "place") == 0
        client.drive(host)
        host.set_state("left/position", math.nan)
        assert host.try_step() == 1
        assert "drive" in last_error()
        assert host.claims() == {"arm/position"}
        client.command(host, "place", "arm/position", 0.5)


@isolated
def test_controllers_that_cannot_start_fail_their_spawner_only(tmp_path):
    with Client() as client, Host(tmp_path) as host:
        assert host.spawn("place") == 0
        for name in ("unknown", "stray", "trajectory"):
            assert host.spawn(name) != 0
        assert host.claims() == {"arm/position"}
        client.command(host, "place", "arm/position", 0.5)


@isolated
def test_bad_input_names_its_cause_and_leaves_the_process_usable(tmp_path):
    broken = tmp_path / "broken.yaml"
    broken.write_text("controller_manager: [")
    with Client():
        for settings, cause in [
            ({"urdf": ""}, "empty"),
            ({"urdf": "<robot"}, "URDF"),
            ({"urdf": '<robot name="r"><link name="base"/></robot>'}, "ros2_control"),
            ({"urdf": URDF.replace("sim_bridge_control/SimSystem", "no_such/Plugin")}, "no_such/Plugin"),
            ({"urdf": URDF.replace('<joint name="arm">', '<joint name="elbow">')}, "elbow"),
            ({"states": STATES[:-1]}, "no state interface 'panel/lamp'"),
            ({"commands": COMMANDS[:-1]}, "no command interface 'left/velocity'"),
            ({"namespace": "/no spaces"}, "namespace"),
            ({"arguments": ["--params-file", str(tmp_path / "absent.yaml")]}, "absent.yaml"),
            ({"arguments": ["--params-file", str(broken)]}, "broken.yaml"),
            ({"arguments": ["-p", "update_rate:=fast"]}, "update_rate"),
            ({"arguments": ["-p", "update_rate:=0"]}, "update_rate"),
            ({"arguments": ["-p", "update_rate:=-5"]}, "update_rate"),
            ({"now": -1}, "negative"),
        ]:
            with pytest.raises(RuntimeError, match=cause):
                Host(tmp_path, **settings)

        with Host(tmp_path, now=SECOND) as host:
            for arguments, cause in [
                ((None, SECOND, PERIOD), "NULL"),
                ((host.handle, SECOND, 0), "period"),
                ((host.handle, SECOND - 1, PERIOD), "went back"),
            ]:
                assert library().sim_bridge_host_update(*arguments) == -1
                assert cause in last_error()
            assert library().sim_bridge_host_restart(host.handle, -1) == -1
            assert host.spawn("drive") == 0
            host.step()
        library().sim_bridge_host_destroy(None)


@isolated
def test_hosts_in_two_namespaces_are_independent(tmp_path):
    with Client() as client, Host(tmp_path, namespace="/a") as first:
        assert first.spawn("place") == 0
        with Host(tmp_path, namespace="/b", now=50 * SECOND) as second:
            assert second.spawn("push") == 0
            client.command(first, "place", "arm/position", 1.0)
            client.command(second, "push", "arm/effort", 2.0)
            assert (first.claims(), second.claims()) == ({"arm/position"}, {"arm/effort"})
        first.restart(0)
        client.command(first, "place", "arm/position", 3.0)


@isolated
def test_destroy_leaves_no_node_and_no_thread(tmp_path):
    with Client() as client:
        threads = []
        for _ in range(3):
            with Host(tmp_path) as host:
                assert host.spawn("broadcaster", "drive", "trajectory") == 0
                client.drive(host)
            wait_until(lambda: not {"controller_manager", "drive", "wheels"} & set(client.node.get_node_names()))
            threads.append(len(os.listdir("/proc/self/task")))
        assert threads[-1] <= threads[0]


@isolated
def test_a_host_may_outlive_rclpy_and_leaves_ctrl_c_alone(tmp_path):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
    with contextlib.ExitStack() as stack:
        with Client():
            host = stack.enter_context(Host(tmp_path))
            assert host.spawn("drive") == 0
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)
        host.step()
