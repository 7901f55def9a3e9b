"""The node's side of the view in the browser: its commands act on the player, and twists go to the controllers."""

from contextlib import ExitStack
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped

from sim_bridge.common.settings import RunSettings
from sim_bridge.engine.instance import Instance
from sim_bridge.ros import convert
from sim_bridge.ros.controller_nodes import controller_nodes
from sim_bridge.ros.endpoints import Endpoints
from sim_bridge.ros.player import Burst, Player
from sim_bridge.web import Playback, open_view

_TWIST_TOPICS = ("cmd_vel", "reference")
_STOP_REPEATS = 25
"""A stock controller may miss a message, and a new publisher's first."""


def serve_view(player: Player, run: RunSettings, stack: ExitStack) -> None:
    """Until the stack ends."""
    playback = _NodePlayback(player)
    player.chores += [playback.serve, playback.repeat_twists]
    stack.callback(open_view(playback, run.web_host, None if run.web is True else run.web).close)


class _NodePlayback(Playback):
    def __init__(self, player: Player) -> None:
        super().__init__(player.bridge.engine)
        self._player = player
        self._endpoints = Endpoints(player.bridge.node)
        self._publishers: dict[str, Any] = {}
        self._twists: dict[str, tuple[Twist, float]] = {}
        """By topic, with how many more times to send each."""

    @property
    def is_paused(self) -> bool:
        return self._player.is_paused

    @property
    def factor(self) -> float:
        return self._player.pacer.factor

    @property
    def trouble(self) -> str:
        return self._player.trouble

    def set_paused(self, paused: bool) -> None:
        self._player.set_paused(paused)

    def set_factor(self, factor: float) -> None:
        self._player.set_factor(factor)

    def step(self, steps: int) -> None:
        if not self.is_paused:
            self.set_paused(True)
        self._player.step(Burst(steps))

    def reset(self) -> None:
        self._player.bridge.reset(state=True, clock=False, spawned=False)

    def after_command(self) -> None:
        for robot in self._player.bridge.robots.values():
            robot.publish_changes()

    def steer(self, instance: Instance, linear: float, angular: float, lateral: float) -> bool:
        if not (instance.host and any(map(instance.host.claims, instance.blueprint.wheel_radii))):
            return False
        node = self._endpoints.node
        names = [
            topic
            for controller in controller_nodes(self._player.bridge, instance)
            for topic, kinds in node.get_subscriber_names_and_types_by_node(*controller)
            if topic.endswith(_TWIST_TOPICS) and "geometry_msgs/msg/TwistStamped" in kinds
        ]
        for name in names:
            if name not in self._publishers:
                self._publishers[name] = self._endpoints.publisher(name, TwistStamped, depth=1)
            repeats = float("inf") if linear or angular or lateral else _STOP_REPEATS
            self._twists[name] = convert.twist([0, 0, angular, linear, lateral, 0]), repeats
        return bool(names)

    def repeat_twists(self) -> None:
        """A controller stops when its commands do."""
        for name, (twist, repeats) in list(self._twists.items()):
            self._publishers[name].publish(TwistStamped(header=convert.header(self.engine.time_ns, ""), twist=twist))
            self._twists[name] = twist, repeats - 1
            if repeats <= 1:
                del self._twists[name]
