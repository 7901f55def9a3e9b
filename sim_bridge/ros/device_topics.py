"""The commands that a device listens to, and the state that it publishes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.notes import log, warn_throttled
from sim_bridge.common.topics import role_of
from sim_bridge.engine.containment import describe
from sim_bridge.plugin import Device, Fields, Template
from sim_bridge.ros.encoders import encoder, filled, topic_class
from sim_bridge.ros.endpoints import Endpoints
from sim_bridge.ros.outbox import Outbox
from sim_bridge.ros.standalone import OPTIONAL_PACKAGES, ensure_optional


def survive(device: Device, error: Exception) -> None:
    """Logs what a device's message or command has led to, so that the node can go on. A fault of our own is raised."""
    if not isinstance(error, SimBridgeError):
        if device._package == Device._package:
            raise error
        device._is_failure_told = True
        error = device._switch_off(f"its message gave {describe(error)}")
    warn_throttled(device.scoped(), str(error))


@contextmanager
def refusing(device: Device) -> Iterator[None]:
    """Turns a plugin's fault, while its topics are being made, into an error that names it."""
    try:
        yield
    except Exception as error:
        if isinstance(error, SimBridgeError) or device._package == Device._package:
            raise
        raise device._blame(f"has a message that cannot be made: {describe(error)}") from error


def drop_unavailable(device: Device) -> None:
    """A robot can run without Gazebo's own message types. Those of its topics that need one are left out."""
    for key, topic in list(device.topics.items()):
        if (package := topic.type.partition("/")[0]) in OPTIONAL_PACKAGES:
            try:
                ensure_optional(package)
                topic_class(topic)
            except SimBridgeError as error:
                log.warning("%s So there is no %s.", error, topic.name)
                del device.topics[key]


def subscribe(device: Device, endpoints: Endpoints, after_each: Callable[[], None]) -> None:
    """To all of its commands, and it offers its services."""

    def receiver(callback: Callable[[Any], None]) -> Callable[[Any], None]:
        def receive(message: Any) -> None:
            try:
                callback(message)
            except Exception as error:
                survive(device, error)
            after_each()

        return receive

    def server(callback: Callable[[Any], Fields]) -> Callable[[Any, Any], Any]:
        def answer(request: Any, response: Any) -> Any:
            receiver(lambda _: filled(response, callback(request), device.scene.time_ns, ""))(request)
            return response

        return answer

    for key, topic in device.topics.items():
        if listener := device._listeners.get(role_of(key)):
            endpoints.subscribe_to(topic, receiver(listener))
        if callback := device._servers.get(role_of(key)):
            endpoints.serve(topic, server(callback))


class StateTopic:
    """One that `Device.publish_state` declared."""

    def __init__(self, device: Device, key: str, frame: str, endpoints: Endpoints, outbox: Outbox) -> None:
        self._device = device
        self._outbox = outbox
        self._outlet = outlet = device._state_outlets[role_of(key)]
        self._publisher = endpoints.publisher_for(device.topics[key], latched=outlet.is_latched)
        self._encode = encoder(device.topics[key], outlet.content, frame)
        self._content = outlet.content.numbers if isinstance(outlet.content, Template) else outlet.content
        self._published: object = object()
        self.is_versioned = outlet.version is not None
        endpoints.every(self._publisher, outlet.rate_hz, lambda _: self.publish_if_new())

    def publish_if_new(self) -> None:
        try:
            if self._outlet.version:
                if (version := self._outlet.version()) == self._published:
                    return
                self._published = version
            if (content := self._content()) is not None:
                self._outbox.post(self._publisher, self._encode(self._device.scene.time_ns, content))
        except Exception as error:
            survive(self._device, error)
