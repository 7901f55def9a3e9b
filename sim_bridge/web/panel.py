"""The panel beside the scene: time, the buttons that hold it, and one robot's controls. All viewers share it."""

import html
import time
from collections import deque
from functools import partial
from typing import Any

import viser

from sim_bridge.engine import framing
from sim_bridge.engine.instance import Instance
from sim_bridge.web.controls import RobotControls, on_input
from sim_bridge.web.playback import Playback

_SPEEDS = {"0.1×": 0.1, "0.25×": 0.25, "0.5×": 0.5, "1×": 1.0, "2×": 2.0, "5×": 5.0, "Flat out": 0.0}
_MOST_STEPS = 100_000
_AVERAGED = 5
"""Refreshes over which the real-time factor is measured."""


class Panel:
    """viser shows labels and options as text. The status alone is HTML, and is escaped."""

    def __init__(self, gui: viser.GuiApi, playback: Playback) -> None:
        self._gui, self._playback = gui, playback
        gui.main_panel.dock_right()
        self._times: deque[tuple[float, int]] = deque(maxlen=_AVERAGED)
        self._instances: dict[str, Instance] = {}
        self.chosen: Instance | None = None
        self.controls: RobotControls | None = None

        self._status = gui.add_html("")
        buttons = gui.add_button_group("Run", ["Pause", "Resume", "Step", "Reset"])
        self._steps = gui.add_number("Steps", 1, min=1, max=_MOST_STEPS, step=1)
        on_input(buttons, self._press)
        self._speed: Any = gui.add_dropdown("Speed", list(_SPEEDS))
        on_input(
            self._speed, lambda name: playback.ask(lambda: playback.set_factor(_SPEEDS.get(name, playback.factor)))
        )
        self.overlays = gui.add_checkbox("Lidar points", True)
        self.contacts = gui.add_checkbox("Contacts", True)
        self._robot = gui.add_dropdown("Robot", [""], visible=False)
        self.follow = gui.add_checkbox("Follow", False, visible=False)

    def build(self, instances: tuple[Instance, ...]) -> None:
        self._instances = {each.name: each for each in (*framing.subjects(instances), *instances)}
        self._robot.options = list(self._instances) or [""]
        self._robot.visible = self.follow.visible = bool(instances)

    def refresh(self, time_ns: int, contacts: int) -> None:
        playback = self._playback
        if self.chosen is not (chosen := self._instances.get(self._robot.value)):
            if self.controls:
                self.controls.remove()
            self.chosen, self.controls = None, None
            self.controls = RobotControls(self._gui, playback, chosen) if chosen else None
            self.chosen = chosen
        if self.controls:
            self.controls.refresh()
        speed = next((name for name, factor in _SPEEDS.items() if factor == playback.factor), f"{playback.factor:g}×")
        if self._speed.value != speed and not playback.is_busy:
            self._speed.options = list(dict.fromkeys([*_SPEEDS, speed]))
            self._speed.value = speed

        self._times.append((time.monotonic(), time_ns))
        (then, then_ns), (now, _) = self._times[0], self._times[-1]
        factor = max(time_ns - then_ns, 0) / 1e9 / (now - then or 1)
        facts = [f"Time {time_ns / 1e9:.3f} s", "Paused" if playback.is_paused else f"Real-time factor {factor:.2f}"]
        facts += [f"Contacts {contacts}"] if self.contacts.value else []
        problems = "".join(
            f'<div role="alert" style="color: #c92a2a">{html.escape(text)}</div>'
            for text in (playback.trouble, playback.refusal)
            if text
        )
        style = "padding: 0 0.75em 0.6em; font-size: 0.85em; font-variant-numeric: tabular-nums"
        self._status.content = f'<div role="status" style="{style}">{" · ".join(facts)}{problems}</div>'

    def _press(self, button: str) -> None:
        playback = self._playback
        if button == "Step":
            playback.ask(partial(playback.step, min(max(int(self._steps.value), 1), _MOST_STEPS)))
        elif button == "Reset":
            if self.controls:
                self.controls.stop_driving()
            playback.ask(playback.reset)
        else:
            playback.ask(partial(playback.set_paused, button == "Pause"))
