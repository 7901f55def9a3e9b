"""The node's side of `--record`: what controllers publish comes over DDS, and joins the bag as it arrives."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, cast

from rclpy.serialization import deserialize_message, serialize_message
from tf2_msgs.msg import TFMessage

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.notes import log
from sim_bridge.common.topics import Qos
from sim_bridge.engine.instance import Instance
from sim_bridge.engine.pictures import Shot
from sim_bridge.recording import check_recordable, start_recorder
from sim_bridge.ros.controller_nodes import controller_nodes
from sim_bridge.ros.encoders import message_class
from sim_bridge.ros.endpoints import Endpoints
from sim_bridge.ros.player import Player

if TYPE_CHECKING:
    from sim_bridge.recording.bag import BagRecorder

_LOOK_EVERY_S = 0.2
_DEPTH = 1000
_OF_EVERY_NODE = ("/rosout", "/parameter_events", "/transition_event", "/diagnostics")


def record(player: Player, path: Path, stack: ExitStack) -> None:
    """Until the stack ends, which raises SimBridgeError if the file could not take it all."""
    bridge = player.bridge
    recorder = start_recorder(bridge.engine, path, Shot(), bridge.node.resolve_topic_name)

    def finish() -> None:
        recorder.close()
        if recorder.failure:  # it has been logged, and the run has gone on
            raise SimBridgeError(f"{path} does not hold the whole run.")

    stack.callback(finish)
    if not check_recordable(path):
        player.chores.append(_ControllerTopics(player, cast("BagRecorder", recorder)).look)


class _ControllerTopics:
    def __init__(self, player: Player, bag: "BagRecorder") -> None:
        self._bridge, self._bag = player.bridge, bag
        self._endpoints = Endpoints(player.bridge.node)
        self._known: set[str] = set()
        self._look_at = 0.0

    def look(self) -> None:
        if self._bag.failure:
            self._endpoints.close()
        if self._bag.failure or time.monotonic() < self._look_at:
            return
        self._look_at = time.monotonic() + _LOOK_EVERY_S
        for instance in self._bridge.robots:
            for controller in controller_nodes(self._bridge, instance):
                for name, kinds in self._bridge.node.get_publisher_names_and_types_by_node(*controller):
                    if name not in self._known and not name.endswith(_OF_EVERY_NODE):
                        self._known.add(name)
                        self._listen(name, kinds[0])

    def _listen(self, name: str, kind: str) -> None:
        try:
            channel, message = self._bag.channel(name, kind), message_class(kind)
            sift: Callable[[bytes], bytes] = self._only_odometry if message is TFMessage else bytes

            def receive(serialized: bytes) -> None:
                if kept := sift(serialized):
                    self._bag.write([(channel, kept)])

            self._endpoints.subscribe(name, message, receive, raw=True, qos=Qos(_DEPTH, is_best_effort=True))
        except (ImportError, SimBridgeError) as error:
            log.warning("%s is not recorded: %s.", name, str(error).rstrip("."))

    def _only_odometry(self, serialized: bytes) -> bytes:
        """The topic also has our own transforms, which are in the bag already, and other nodes'."""
        robots = [each for each in self._bridge.robots if each.host and not _has_odometry_device(each)]
        links = {robot.frame(link) for robot in robots for link in robot.description.links}
        kept = [
            each
            for each in deserialize_message(serialized, TFMessage).transforms
            if each.child_frame_id in links and each.header.frame_id not in (*links, "world")
        ]
        return serialize_message(TFMessage(transforms=kept)) if kept else b""


def _has_odometry_device(instance: Instance) -> bool:
    devices = (device for device in instance.devices if device._odometry_frames)
    return any(topic.name.endswith("/tf") for device in devices for topic in device.topics.values())
