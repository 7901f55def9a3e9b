"""Carries out the tools' orders in the running node."""

import math
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.files import Place
from sim_bridge.common.notes import Note, Notes, log
from sim_bridge.common.packages import Packages
from sim_bridge.common.settings import RobotSettings
from sim_bridge.common.validation import Raw
from sim_bridge.engine.as_gazebo import LiveBridging
from sim_bridge.engine.bridging import note_unmatched
from sim_bridge.engine.building import read_request
from sim_bridge.engine.core import Engine
from sim_bridge.engine.warming import warm_up
from sim_bridge.formats.ros_gz.orders import Answer, Connect, Order, Remove, Show, Spawn
from sim_bridge.formats.source import Request
from sim_bridge.ros.player import Player
from sim_bridge.ros.stand_in.channel import Desk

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
        self._bridge.on_change.append(self._follow_bridges)
        player.chores += [self._show, self._warn_of_unmatched]
        if has_window:
            try:
                self._open_window(None)
            except SimBridgeError as error:
                log.warning("%s The simulation goes on without it.", error)
        if player.is_paused:
            log.info("It starts paused. To resume: ros2 param set /sim_bridge paused false")
        desk.hand_over(self._take)

    def _take(self, order: Order) -> None:
        self._folders |= dict.fromkeys(order.resource_paths)
        try:
            text = self._carry_out(order)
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
                self._bridges[order.id] = task
                self._bridge.changed()
                return f"sim_bridge serves these topics itself: {', '.join(each.ros_name for each in task.entries)}."
            case Show():
                self._open_window(order.id)
                return "The viewer is open."
        if self._bridges.pop(order.id, None):
            self._bridge.changed()
        if order.id == self._window_order:
            self._close_window()
        return ""

    def _check_world(self, name: str) -> None:
        description = self._engine.world.description
        if name and name != (own := description.name if description else "default"):
            raise SimBridgeError(f"There is no world '{name}'. The one that runs is '{own}'.")

    def _spawn(self, task: Spawn, order: Order) -> str:
        self._check_world(task.world)
        run = self._engine.run
        folders = tuple(dict.fromkeys((*order.resource_paths, *self._folders, *run.package_paths)))
        source = task.source
        if task.text is None:
            source = str(Packages(order.folder, folders).resolve_model(source))
        raw = Raw.at(Place("create"), {"description": source, "xyz": task.xyz, "rpy": task.rpy})
        settings = raw.check(RobotSettings).model_copy(update={"package_paths": folders})
        request = Request(settings, raw.locate, task.text, order.folder, allow_xacro=run.allow_xacro)
        description, notes = read_request(request)
        name = wanted = task.name or description.name
        if task.allow_renaming and wanted in self._engine.instances:
            numbered = (f"{wanted}_{number}" for number in count())
            name = next(each for each in numbered if each not in self._engine.instances)
        named = replace(request, settings=settings.model_copy(update={"name": name}), loaded=(description, notes))
        self._bridge.spawn([named])
        warm_up(self._engine)
        self._bridge.changed()
        log.info("Created '%s'.", name)
        return name

    def _follow_bridges(self) -> None:
        """For robots that came in any way, such as with a snapshot."""
        entries = [entry for task in self._bridges.values() for entry in task.entries]
        for instance, robot in self._bridge.robots.items():
            assert isinstance(instance.bridging, LiveBridging)
            for device in instance.bridging.follow(entries):
                try:
                    robot.connect(device)
                except SimBridgeError as error:
                    log.error("%s", error)
            robot.publish_changes()
        self._bridge.tend(is_paused=False)
        self._warn_at = time.monotonic() + _SETTLING_S

    def _warn_of_unmatched(self) -> None:
        if time.monotonic() < self._warn_at or not self._engine.instances:
            return
        self._warn_at = math.inf
        notes = Notes()
        note_unmatched([each.bridging for each in self._engine.instances.values()], notes)
        for note in notes.all():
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
        if not self._window or self._window.show():
            return
        if self._window_order:
            self._desk.answer(Answer(id=self._window_order, outcome="ended"))
        else:
            self._player.end()
        self._close_window()
