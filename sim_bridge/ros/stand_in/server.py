"""Carries out the tools' orders in the running node."""

import math
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.notes import Note, Notes, log
from sim_bridge.engine.as_gazebo import LiveBridging
from sim_bridge.engine.bridging import note_unmatched
from sim_bridge.engine.core import Engine
from sim_bridge.engine.creating import DescriptionNeededError, spawn_request
from sim_bridge.engine.warming import warm_up
from sim_bridge.formats.ros_gz.orders import Answer, Connect, Order, Remove, Show, Spawn
from sim_bridge.ros.player import Player
from sim_bridge.ros.stand_in.channel import Desk
from sim_bridge.ros.stand_in.services import WorldServices

_SETTLING_S = 10.0
"""Wall time without news, after which a bridge's entry that still matches nothing gets a warning."""


class Server:
    """The player keeps it alive. An order that is refused changes nothing."""

    def __init__(
        self,
        player: Player,
        desk: Desk,
        find_viewer: Callable[[], Callable[[Engine], Any]],
        stack: ExitStack,
        *,
        has_window: bool,
    ) -> None:
        self._player, self._bridge, self._engine = player, player.bridge, player.bridge.engine
        self._desk = desk
        self._find_viewer = find_viewer
        self._window_stack = stack.enter_context(ExitStack())
        self._window: Any = None
        self._window_order: str | None = None
        """None for the server's own window, with which it ends."""
        self._bridges: dict[str, Connect] = {}
        self._folders: dict[Path, None] = {}
        self._warned: set[Note] = set()
        self._warn_at = math.inf
        description = self._engine.world.description
        self._world = description.name if description else "default"
        self._services = WorldServices(player, self._world, lambda task: self._spawn(task, Order(task=task)))
        self._bridge.on_change.append(self._follow_bridges)
        player.chores += [self._show, self._warn_of_unmatched]
        if has_window:
            try:
                self._open_window(None)
            except SimBridgeError as error:
                log.warning("%s The simulation goes on without it.", error)
        if player.is_paused:
            log.info(
                "It starts paused. To resume, press Space in the viewer, or: ros2 param set /sim_bridge paused false"
            )
        desk.hand_over(self._take)

    def _take(self, order: Order) -> None:
        self._folders |= dict.fromkeys(order.resource_paths)
        try:
            text = self._carry_out(order)
        except DescriptionNeededError as error:
            self._desk.answer(Answer(id=order.id, outcome="needs_description", text=error.topic))
        except SimBridgeError as error:
            self._desk.answer(Answer(id=order.id, outcome="refused", text=str(error)))
        else:
            if order.task:
                self._desk.answer(Answer(id=order.id, outcome="done", text=text))

    def _carry_out(self, order: Order) -> str:
        match order.task:
            case Spawn() as task:
                return f"Created '{self._spawn(task, order)}'."
            case Remove() as task:
                self._check_world(task.world)
                self._bridge.delete(task.name)
                return f"Removed '{task.name}'."
            case Connect() as task:
                self._connect(task, order)
                names = [each.ros_name for each in task.entries] + [each.ros_name for each in task.services]
                return f"sim_bridge serves these itself: {', '.join(names)}."
            case Show():
                self._open_window(order.id)
                return "The viewer is open."
        if self._bridges.pop(order.id, None):
            self._bridge.changed()
        if order.id == self._window_order:
            self._close_window()
        return ""

    def _check_world(self, name: str) -> None:
        if name and name != self._world:
            raise SimBridgeError(f"There is no world '{name}'. The one that runs is '{self._world}'.")

    def _spawn(self, task: Spawn, order: Order) -> str:
        self._check_world(task.world)
        request = spawn_request(task, order.folder, (*order.resource_paths, *self._folders), self._engine)
        (instance,) = self._bridge.spawn([request])
        warm_up(self._engine)
        self._bridge.changed()
        log.info("Created '%s'.", instance.name)
        return instance.name

    def _connect(self, task: Connect, order: Order) -> None:
        self._bridges[order.id] = task
        try:
            self._bridge.changed()
        except SimBridgeError:
            del self._bridges[order.id]
            self._bridge.changed()
            raise

    def _follow_bridges(self) -> None:
        """For robots that came in any way, such as with a snapshot."""
        entries = [entry for task in self._bridges.values() for entry in task.entries]
        for instance, robot in self._bridge.robots.items():
            assert isinstance(instance.bridging, LiveBridging)
            known = instance.notes.all()
            for device in instance.bridging.follow(entries):
                robot.connect(device)
            self._warn(instance.notes.all()[len(known) :])
            robot.publish_changes()
        notes = Notes()
        self._services.follow([each for task in self._bridges.values() for each in task.services], notes)
        self._warn(notes.all())
        self._bridge.tend(is_paused=False)
        self._warn_at = time.monotonic() + _SETTLING_S

    def _warn_of_unmatched(self) -> None:
        if time.monotonic() < self._warn_at or not self._engine.instances:
            return
        self._warn_at = math.inf
        notes = Notes()
        note_unmatched([each.bridging for each in self._engine.instances.values()], notes)
        self._warn(notes.all())

    def _warn(self, notes: list[Note]) -> None:
        for note in notes:
            if note not in self._warned:
                self._warned.add(note)
                log.warning("%s", note)

    def _open_window(self, order: str | None) -> None:
        if self._window or self._engine.run.viewer:
            raise SimBridgeError("The viewer is open already, and there is only one.")
        self._window = self._window_stack.enter_context(self._find_viewer()(self._engine))
        self._window_order = order

    def _close_window(self) -> None:
        self._window_stack.close()
        self._window = self._window_order = None

    def _show(self) -> None:
        if not self._window or self._window.show(self._player.toggle_paused):
            return
        if self._window_order:
            self._desk.answer(Answer(id=self._window_order, outcome="ended"))
        else:
            self._player.end()
        self._close_window()
