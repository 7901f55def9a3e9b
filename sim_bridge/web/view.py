"""The thread that keeps browsers up to date. It sleeps while there is none, and never writes to the simulation."""

import atexit
import os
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
_PYTHON_SHARE = 0.015
"""Of the time, for poses and for the panel each. Sending takes as much again, and the steps wait for both."""
_READINGS_SHARE_A_CORE = 0.03
_LONGEST_REST_S = 1.0
_AFTER_A_FAULT_S = 1.0


@dataclass
class _Chore:
    """Done as often as its period allows, or less often where it would take more than its share of the time."""

    do: Callable[[], None]
    period_s: float
    share: float
    due_at: float = 0.0

    def do_if_due(self) -> None:
        if (now := time.monotonic()) >= self.due_at:
            start = time.thread_time()
            self.do()
            self.due_at = now + min(max(self.period_s, (time.thread_time() - start) / self.share), _LONGEST_REST_S)


class WebView:
    """It serves at `url` until it is closed."""

    def __init__(self, playback: Playback, host: str, port: int | None) -> None:
        self._engine = engine = playback.engine
        self._server = Server(host, port)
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
        readings_share = min(_READINGS_SHARE_A_CORE * len(os.sched_getaffinity(0)), 0.5)
        self._chores = [
            _Chore(self._move_bodies, _FRAME_S, _PYTHON_SHARE),
            _Chore(self._refresh_panel, _PANEL_S, _PYTHON_SHARE),
            _Chore(self._show_a_reading, _FRAME_S / 2, readings_share),
        ]
        self._is_closed = False
        self._has_news = threading.Event()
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
        while not self._is_closed:
            clients = self._server.get_clients()
            if not clients and self._panel.controls:
                self._panel.controls.stop_driving()
            self._has_news.wait(self._update(clients) if clients else None)
            self._has_news.clear()

    def _update(self, clients: dict[int, viser.ClientHandle]) -> float:
        """Returns how long to rest. What fails because robots came or went meanwhile is done again."""
        if (cast := self._engine.cast) is None:
            return _FRAME_S
        try:
            if cast is not self._cast:
                self._build(*cast)
                self._cast = cast
            self._aim(clients, cast[1])
            for chore in self._chores:
                chore.do_if_due()
        except Exception as error:
            if cast is self._engine.cast:
                warn_throttled("web view", f"The view in the browser cannot be updated: {describe(error)}.")
                return _AFTER_A_FAULT_S
        return max(min(chore.due_at for chore in self._chores) - time.monotonic(), 0.0)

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
