"""The thread that keeps browsers up to date. It sleeps while there is none, and never writes to the simulation."""

import atexit
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

import viser

from sim_bridge.common.notes import log, warn_throttled
from sim_bridge.engine import framing
from sim_bridge.engine.containment import describe
from sim_bridge.engine.instance import Instance
from sim_bridge.plugin import Scene
from sim_bridge.web.panel import Panel
from sim_bridge.web.playback import Playback
from sim_bridge.web.readings import Readings
from sim_bridge.web.server import Server
from sim_bridge.web.stage import Stage

_FRAME_S = 1 / 30
_PANEL_S = 0.2
_POSES_SHARE, _PANEL_SHARE, _READINGS_SHARE = 0.02, 0.008, 0.03
"""Of one core's time, while the steps could use it all. Sending takes half as much again."""
_WITH_TIME_TO_SPARE = 7
"""Times those shares."""
_LOOK_AT_LOAD_S = 0.5
_BUSY_WHILE_PACED, _BUSY = 0.7, 0.25
"""Shares of a core that the rest of the process takes. A program may pace itself, or be starved by others."""
_LONGEST_REST_S = 1.0
_AFTER_A_FAULT_S = 1.0


@dataclass
class _Chore:
    """Done as often as its period allows, or less often where it would take more than its share of the time."""

    do: Callable[[], None]
    period_s: float
    share: float
    due_at: float = 0.0

    def do_if_due(self, allowance: float) -> None:
        if (now := time.monotonic()) >= self.due_at:
            start = time.thread_time()
            self.do()
            rest_s = (time.thread_time() - start) / (self.share * allowance)
            self.due_at = now + min(max(self.period_s, rest_s), _LONGEST_REST_S)


class WebView:
    """It serves at `url` until it is closed."""

    def __init__(self, playback: Playback, host: str, port: int | None) -> None:
        self._engine = engine = playback.engine
        self._has_news = threading.Event()
        self._server = Server(host, port, self._has_news.set)
        self.url = self._server.url
        log.info("Watch it at %s", self.url)
        if not self._server.is_loopback:
            log.warning("Whoever can reach %s can see and command this simulation: it has no login.", self.url)
        self._stage = Stage(self._server, engine.world.surroundings)
        self._readings = Readings(self._server, self._stage)
        self._panel = Panel(self._server.gui, playback)
        self._cast: tuple[Scene, tuple[Instance, ...]] | None = None
        self._greeted: set[int] = set()
        self._followed: Instance | None = None
        self._chores = [
            _Chore(self._move_bodies, _FRAME_S, _POSES_SHARE),
            _Chore(self._refresh_panel, _PANEL_S, _PANEL_SHARE),
            _Chore(self._show_a_reading, _FRAME_S / 2, _READINGS_SHARE),
        ]
        self._playback = playback
        self._load = time.monotonic(), time.process_time()
        self._is_busy = True
        self._is_closed = False
        self._server.on_client_connect(lambda _: self._has_news.set())
        self._thread = threading.Thread(target=self._work, name="web view", daemon=True)
        self._thread.start()
        atexit.register(self.close)

    def close(self) -> None:
        if not self._is_closed:
            self._is_closed = True
            atexit.unregister(self.close)
            self._has_news.set()
            self._thread.join()
            self._server.stop()

    def _work(self) -> None:
        rest_s: float | None = None
        while True:
            self._has_news.wait(rest_s)
            self._has_news.clear()
            if self._is_closed:
                return
            clients = self._server.get_clients()
            rest_s = self._update(clients)
            if not clients:
                rest_s = None
                if self._panel.controls:
                    self._panel.controls.stop_driving()

    def _update(self, clients: dict[int, viser.ClientHandle]) -> float:
        """Returns how long to rest. The shapes are made while the page loads, before its client is there.

        What fails because robots came or went meanwhile is done again.
        """
        if (cast := self._engine.cast) is None:
            return _FRAME_S
        try:
            if cast is not self._cast:
                self._build(*cast)
                self._cast = cast
            self._aim(clients, cast[1])
            for chore in self._chores if clients else ():
                chore.do_if_due(self._allowance())
        except Exception as error:
            if cast is self._engine.cast:
                warn_throttled("web view", f"The view in the browser cannot be updated: {describe(error)}.")
                return _AFTER_A_FAULT_S
        return max(min(chore.due_at for chore in self._chores) - time.monotonic(), 0.0)

    def _allowance(self) -> float:
        now, then, worked_s = time.monotonic(), *self._load
        if now > then + _LOOK_AT_LOAD_S:
            self._load = now, time.process_time() - time.thread_time()
            most = _BUSY_WHILE_PACED if self._playback.factor else _BUSY
            self._is_busy = self._load[1] - worked_s > most * (now - then)
        return 1 if self._is_busy else _WITH_TIME_TO_SPARE

    def _build(self, scene: Scene, instances: tuple[Instance, ...]) -> None:
        if not (self._cast and self._cast[1]):
            self._greeted.clear()
        self._cast = None
        self._stage.build(scene, instances)
        self._readings.build(scene, instances)
        self._panel.build(instances)

    def _aim(self, clients: dict[int, viser.ClientHandle], instances: tuple[Instance, ...]) -> None:
        followed = self._panel.chosen if self._panel.follow.value else None
        if followed and followed is not self._followed:
            self._greeted.clear()
        self._followed = followed
        if cameras := [client.camera for number, client in clients.items() if number not in self._greeted]:
            self._stage.aim(cameras, [followed] if followed else framing.subjects(instances))
            self._greeted = set(clients)

    def _move_bodies(self) -> None:
        self._stage.update(followed=self._followed, has_contacts=self._panel.contacts.value)

    def _refresh_panel(self) -> None:
        self._panel.refresh(self._engine.time_ns, self._stage.contacts)

    def _show_a_reading(self) -> None:
        images = self._panel.controls.images if self._panel.controls else {}
        self._readings.update(images, has_overlays=self._panel.overlays.value)
