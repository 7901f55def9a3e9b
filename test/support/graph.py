"""Runs the product as a process, and talks to it over real DDS from the test's own."""

import importlib
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.signals import SignalHandlerOptions

ROOT = Path(__file__).parents[2]
PATIENCE_S = 60
START_PATIENCE_S = 300
"""Enough to compile the kernels on a busy machine."""


def interface(name):
    """The class of 'std_msgs/Bool' or 'std_srvs/srv/Trigger'."""
    package, *kind, item = name.split("/")
    return getattr(importlib.import_module(f"{package}.{(kind or ['msg'])[0]}"), item)


def nanoseconds(stamp):
    return stamp.sec * 10**9 + stamp.nanosec


def stamps(messages):
    return [nanoseconds(message.header.stamp) for message in messages]


class Process(subprocess.Popen):
    def __init__(self, command, environment, log):
        self._log = log
        with log.open("w") as file:
            super().__init__(
                ["env", "--default-signal=INT", *map(str, command)],  # a background job would ignore it
                env=environment,
                cwd=log.parent,
                stdout=file,
                stderr=file,
                start_new_session=True,
            )

    @property
    def output(self):
        return self._log.read_text()

    def end(self):
        """Interrupts it, and kills whatever of its group is left."""
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(self.pid, signal.SIGINT)
            self.wait(20)
        with suppress(ProcessLookupError):
            os.killpg(self.pid, signal.SIGKILL)
        self.wait()


class Graph:
    """A node in the test's domain, and the processes that the test has started there."""

    def __init__(self, environment, folder):
        self.environment, self._folder, self._processes = environment, folder, []
        self._context = rclpy.Context()
        domain = int(environment["ROS_DOMAIN_ID"])
        rclpy.init(args=[], context=self._context, domain_id=domain, signal_handler_options=SignalHandlerOptions.NO)
        self.node = rclpy.create_node("test", context=self._context, start_parameter_services=False)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._publishers, self._clients, self.actions = {}, {}, {}
        self.simulator = self._timer = None

    def close(self):
        for process in reversed(self._processes):
            process.end()
            print(process.args, process.output[-6000:], sep="\n")
        self._executor.shutdown()
        self.node.destroy_node()
        self._context.shutdown()

    def start(self, *command):
        self._processes.append(Process(command, self.environment, self._folder / f"process{len(self._processes)}.log"))
        return self._processes[-1]

    def finish(self, *command):
        """Runs a command to its end, and returns what it printed."""
        process = self.start(*command)
        self.wait(lambda: process.poll() is not None, START_PATIENCE_S)
        assert process.returncode == 0
        return process.output

    def run(self, *arguments):
        """`sim_bridge run`, until it is ready."""
        return self._await_ready(self.start(sys.executable, "-m", "sim_bridge", "run", *arguments))

    def launch(self, *, managers=1, **arguments):
        """`ros2 launch`, until that many managers have their controllers active."""
        words = (f"{name}:={value}" for name, value in ({"rviz": "false"} | arguments).items())
        self._await_ready(self.start("ros2", "launch", "sim_bridge", "world.launch.py", *words))
        self.await_controllers(managers)
        return self.simulator

    def await_controllers(self, managers=1):
        self.wait(lambda: self.simulator.output.count("active controllers:") >= managers)

    def _await_ready(self, process):
        self.simulator = process
        self.wait(lambda: "Simulating" in process.output, START_PATIENCE_S)
        return process

    def wait(self, condition, patience_s=PATIENCE_S):
        """Spins until the condition gives something true, and returns that."""
        deadline = time.monotonic() + patience_s
        while True:
            has_ended = self.simulator and self.simulator.poll() is not None
            if result := condition():
                return result
            assert not has_ended, "the simulator has ended"
            assert time.monotonic() < deadline, "the condition never came true"
            self._executor.spin_once(timeout_sec=0.02)

    def listen(self, topic, kind, *, latched=False, raw=False, keep=None):
        """A list that gains each message, once the publisher is matched. `keep` drops all but that many."""
        received = []

        def receive(message):
            received.append(message)
            del received[: -keep if keep else 0]

        durability = DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE
        qos = QoSProfile(depth=keep or 5000, durability=durability)
        subscription = self.node.create_subscription(interface(kind), topic, receive, qos, raw=raw)
        self.wait(subscription.get_publisher_count)
        return received

    def publish(self, topic, kind, **fields):
        if topic not in self._publishers:
            self._publishers[topic] = self.node.create_publisher(interface(kind), topic, 10)
            self.wait(self._publishers[topic].get_subscription_count)
            # Writers are announced in order too: an answer to a newer client shows that the node knows this one.
            self.call("list_parameters", "rcl_interfaces/srv/ListParameters")
            self.node.destroy_client(self._clients.pop("list_parameters"))
        self._publishers[topic].publish(interface(kind)(**fields))

    def repeat(self, topic, kind, **fields):
        """Publishes until the next call, since stock controllers subscribe best-effort and may miss a first message."""
        if self._timer:
            self.node.destroy_timer(self._timer)
        self.publish(topic, kind, **fields)
        self._timer = self.node.create_timer(0.1, lambda: self.publish(topic, kind, **fields))

    def call(self, service, kind, **fields):
        """A name with no slash is one of the node's."""
        if service not in self._clients:
            name = service if "/" in service else f"/sim_bridge/{service}"
            self._clients[service] = self.node.create_client(interface(kind), name)
            self.wait(self._clients[service].service_is_ready)
            if "/" not in service:
                self._await_being_known()
        return self.result(self._clients[service].call_async(interface(kind).Request(**fields)))

    def _await_being_known(self):
        """Fast DDS drops a reply unless the server finds the client within 0.1 s of having it ready.

        Readers are announced in order, so a latched message for a newer one shows that the client's is known.
        """
        received, qos = [], QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        kind = interface("visualization_msgs/MarkerArray")
        subscription = self.node.create_subscription(kind, "/sim_bridge/scenery", received.append, qos, raw=True)
        self.wait(lambda: received)
        self.node.destroy_subscription(subscription)

    def result(self, future):
        self.wait(future.done)
        return future.result()

    def pause(self, paused=True):
        assert self.call("pause", "std_srvs/srv/SetBool", data=paused).success

    def pass_time(self, messages, seconds):
        """Waits until stamped messages span that much more simulated time."""
        stale = stamps(messages[-1:])
        self.wait(lambda: stamps(messages[-1:]) != stale)
        start = stamps(messages[-1:])[0]
        self.wait(lambda: stamps(messages[-1:])[0] >= start + seconds * 1e9)
