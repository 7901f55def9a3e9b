"""Publishes a robot's TF."""

from typing import Any

from rclpy.serialization import deserialize_message
from tf2_msgs.msg import TFMessage

from sim_bridge.common import topics
from sim_bridge.engine.instance import Instance
from sim_bridge.messages.frame_tree import FrameTree
from sim_bridge.messages.transforms import RATE_HZ, RobotFrames
from sim_bridge.ros.encoders import filled
from sim_bridge.ros.endpoints import Endpoints
from sim_bridge.ros.outbox import Outbox
from sim_bridge.ros.stencil import Stencil


class Transforms:
    """It has a publisher only where it has something to say."""

    def __init__(self, instance: Instance, endpoints: Endpoints, outbox: Outbox) -> None:
        self._name = topics.join(instance.tf_namespace, "tf")
        self._endpoints = endpoints
        self._outbox = outbox
        self._frames = RobotFrames(instance)
        if localiser := self._frames.localiser:
            endpoints.subscribe(self._name, TFMessage, lambda raw: localiser.hear(raw, _deserialize), raw=True)
        self._publisher: Any = None
        self._static_publisher: Any = None
        self.arrange(FrameTree())

    def arrange(self, tree: FrameTree) -> None:
        """Replaces what it publishes. Call `jumped` next."""
        endpoints = self._endpoints
        if moving := self._frames.arrange(tree):
            self._read = moving.numbers
            self._stencil = Stencil(moving.count, lambda at, values: filled(TFMessage(), moving.fields(values), at, ""))
        if self._static_publisher:
            endpoints.withdraw(self._static_publisher)
            self._static_publisher = None
        if tree.still or tree.added:
            self._static_publisher = endpoints.publisher(f"{self._name}_static", TFMessage, latched=True)
        if moving and not self._publisher:
            self._publisher = endpoints.publisher(self._name, TFMessage)
            endpoints.every(self._publisher, RATE_HZ, self._publish)
        elif self._publisher and not moving:
            endpoints.withdraw(self._publisher)
            self._publisher = None

    def jumped(self, time_ns: int) -> None:
        """Call it at the start, and whenever bodies or time have jumped."""
        if fields := self._frames.jumped():
            self._static_publisher.publish(filled(TFMessage(), fields, time_ns, ""))

    def _publish(self, time_ns: int) -> None:
        self._outbox.post(self._publisher, self._stencil.fill(time_ns, self._read()))


def _deserialize(serialized: bytes) -> TFMessage:
    return deserialize_message(serialized, TFMessage)
