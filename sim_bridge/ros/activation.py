"""Loads, configures and activates controllers through the manager's services, without holding up the simulation."""

from collections.abc import Generator, Iterator
from typing import Any

from controller_manager_msgs import srv
from rclpy.node import Node

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.files import Place
from sim_bridge.common.notes import log

_SERVICES = {
    "load_controller": srv.LoadController,
    "configure_controller": srv.ConfigureController,
    "switch_controller": srv.SwitchController,
}


class Activation:
    """Where the user chose the controllers, one that fails is an error. Otherwise it is left out, with a warning."""

    def __init__(self, node: Node, manager: str, names: list[str], source: Place, *, is_choice: bool) -> None:
        self._node, self._source, self._is_choice = node, source, is_choice
        self._manager = manager
        self._clients = {name: node.create_client(kind, f"{self._manager}/{name}") for name, kind in _SERVICES.items()}
        self._work = self._start(names)

    def poll(self) -> bool:
        """Goes on as far as the answers allow. Returns whether it is still at work."""
        return next(self._work, False)

    def close(self) -> None:
        while self._clients:
            self._node.destroy_client(self._clients.popitem()[1])

    def _start(self, names: list[str]) -> Iterator[bool]:
        waiting = []
        for name in names:
            if not (yield from self._call("load_controller", name=name)).ok:
                self._fail(name, "cannot be loaded: its plugin is not installed, or a parameter is wrong")
            elif not (yield from self._call("configure_controller", name=name)).ok:
                self._fail(name, "cannot be configured: a parameter is missing or wrong")
            else:
                waiting.append(name)
        # A chained controller can start only after the one that it feeds.
        active: list[str] = []
        refusals, count = {}, -1
        while len(active) > count:
            count = len(active)
            for name in [name for name in waiting if name not in active]:
                strict = srv.SwitchController.Request.STRICT
                answer = yield from self._call("switch_controller", activate_controllers=[name], strictness=strict)
                refusals[name] = answer.message
                active += [name] * answer.ok
        for name in waiting:
            if name not in active:
                self._fail(name, f"cannot be activated: {' '.join(refusals[name].split()).rstrip('.')}")
        log.info("%s: active controllers: %s.", self._manager, ", ".join(active) or "none")
        self.close()

    def _call(self, service: str, **fields: Any) -> Generator[bool, None, Any]:
        client = self._clients[service]
        while not client.service_is_ready():
            yield True
        answer = client.call_async(client.srv_type.Request(**fields))
        while not answer.done():
            yield True
        return answer.result()

    def _fail(self, name: str, cause: str) -> None:
        text = f"{self._source}: {name} {cause}. The controller manager's log has the details."
        if self._is_choice:
            raise SimBridgeError(text)
        log.warning("%s", text)
