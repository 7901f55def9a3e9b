"""All that one robot publishes and listens to."""

from concurrent.futures import Executor
from contextlib import ExitStack
from typing import Any

from rclpy.node import Node
from sensor_msgs.msg import JointState
from std_msgs.msg import String

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.notes import log
from sim_bridge.common.topics import Topic, role_of
from sim_bridge.control.joint_messages import INTERFACES, apply_command
from sim_bridge.engine.core import Engine
from sim_bridge.engine.instance import Instance, is_object
from sim_bridge.messages.frame_tree import frame_tree
from sim_bridge.messages.robot_state import description_text, state_template
from sim_bridge.plugin import Device, Sensor
from sim_bridge.ros.controllers import Controllers, are_optional, has_controllers
from sim_bridge.ros.device_topics import StateTopic, drop_unavailable, refusing, subscribe
from sim_bridge.ros.encoders import encoder
from sim_bridge.ros.endpoints import Endpoints
from sim_bridge.ros.outbox import Outbox
from sim_bridge.ros.sensor_topics import SensorTopics
from sim_bridge.ros.state_publishers import StatePublisherWatch
from sim_bridge.ros.transforms import Transforms


class RobotTopics:
    """A constructor that raises leaves nothing behind on the node."""

    def __init__(self, node: Node, engine: Engine, instance: Instance, workers: Executor, outbox: Outbox) -> None:
        self.instance, self._engine = instance, engine
        self.endpoints = Endpoints(node)
        self.sensors: list[SensorTopics] = []
        self.states: list[StateTopic] = []
        """Those that go out when they change."""
        is_controlled = has_controllers(instance)
        self.controllers: Controllers | None = None
        self._manager_stack = ExitStack()
        self._description: Any = None
        gives_way = instance.description.has_gazebo_names and not is_object(instance.description)
        is_described = not instance.context.as_gazebo
        self._workers = workers
        self._outbox = outbox
        self._device_stacks: dict[Device, ExitStack] = {}
        self._watch = (
            StatePublisherWatch(node, instance.namespace, instance.tf_namespace) if gives_way and is_described else None
        )
        with ExitStack() as stack:
            stack.callback(self.endpoints.close)
            for role, topic in instance.topics.items():
                if role != "description":
                    self._connect(role.rstrip("0123456789"), topic)
            self.transforms = Transforms(instance, self.endpoints, outbox)
            if is_described and self._watch is None:
                self._describe(has_state_publisher=False)
            for device in instance.devices:
                self._device_stacks[device] = stack.enter_context(ExitStack())
                self.connect(device)
            if is_controlled:
                self._start_controllers(stack)
            self.close = stack.pop_all().close

    def connect(self, device: Device) -> None:
        """Call it again when the device's topics have changed."""
        stack = self._device_stacks[device]
        stack.close()
        self._engine.changes += 1
        endpoints = self.endpoints.branch()
        stack.callback(endpoints.close)
        with refusing(device):
            self._connect_device(device, endpoints, stack)

    def publish_changes(self) -> None:
        for state in self.states:
            state.publish_if_new()

    def look_for_state_publisher(self) -> None:
        if self._watch and (is_running := self._watch.news()) is not None:
            if is_running:
                log.info("%s: a robot_state_publisher runs, so the links' TF is left to it.", self.instance.name)
            self._describe(has_state_publisher=is_running)
            self.transforms.jumped(self._engine.time_ns)

    def _describe(self, *, has_state_publisher: bool) -> None:
        """Publishes what a robot_state_publisher would, or takes it back."""
        self.transforms.arrange(frame_tree(self.instance, has_state_publisher=has_state_publisher))
        if self._description:
            self.endpoints.withdraw(self._description)
            self._description = None
        if not has_state_publisher and "description" in self.instance.topics:
            self._description = self.endpoints.publisher_for(self.instance.topics["description"], latched=True)
            self._description.publish(String(data=description_text(self.instance)))

    def _start_controllers(self, stack: ExitStack) -> None:
        stack.enter_context(self._manager_stack)
        try:
            self.controllers = Controllers(self._engine, self.instance, self.endpoints, self._manager_stack)
        except SimBridgeError as error:
            if not are_optional(self.instance):
                raise
            self._end_controllers(str(error))

    def _end_controllers(self, cause: str) -> None:
        self.controllers = None
        self._manager_stack.close()
        log.warning("%s '%s' runs without its plugin's controllers.", cause, self.instance.name)

    def _connect_device(self, device: Device, endpoints: Endpoints, stack: ExitStack) -> None:
        device.prepare()
        drop_unavailable(device)
        frame = self.instance.frame(device.frame_id)
        if isinstance(device, Sensor):
            self.sensors.append(SensorTopics(device, frame, endpoints, self._workers, self._outbox))
            stack.callback(self.sensors.remove, self.sensors[-1])
            stack.callback(self.sensors[-1].abandon)
        states = [
            StateTopic(device, key, frame, endpoints, self._outbox)
            for key in device.topics
            if role_of(key) in device._state_outlets
        ]
        for state in states:
            if state.is_versioned:
                self.states.append(state)
                stack.callback(self.states.remove, state)
        subscribe(device, endpoints, self.publish_changes)

    def _connect(self, role: str, topic: Topic) -> None:
        if role == "joint_command":
            self.endpoints.subscribe_to(topic, self._command)
        else:
            template = state_template(self.instance, role)
            publisher, encode = self.endpoints.publisher_for(topic), encoder(topic, template, "")
            self.endpoints.every(
                publisher,
                topic.rate_hz,
                lambda time_ns: self._outbox.post(publisher, encode(time_ns, template.numbers())),
            )

    def _command(self, message: JointState) -> None:
        if self.controllers and are_optional(self.instance) and self.controllers.stand_in_the_way(message.name):
            self._end_controllers("A JointState command has taken over.")
        arrays = {interface: getattr(message, interface) for interface in INTERFACES}
        apply_command(self.instance, message.name, arrays, self._engine.time_ns)
