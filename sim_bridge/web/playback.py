"""How a person's commands reach the stepping thread, and how they hold and pace a program's steps."""

import threading
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable

from sim_bridge.common.errors import PhysicsError, SimBridgeError
from sim_bridge.common.notes import log
from sim_bridge.common.pacing import Pacer
from sim_bridge.engine.core import LONGEST_RUN, Engine
from sim_bridge.engine.instance import Instance

Command = Callable[[], object]

_PACED_STRIDE_S = 0.005
_LOOK_EVERY_S = 0.02
_IDLE_AFTER_S = 0.5


class Playback(ABC):
    """Any thread may call `ask` and read the properties. All else is for commands, which run between steps."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.refusal = ""
        """Why the last command failed."""
        self._commands: deque[Command] = deque()

    def ask(self, command: Command) -> None:
        self._commands.append(command)

    def serve(self) -> None:
        """Runs the commands that have come."""
        while self._commands:
            try:
                self._commands.popleft()()
                self.refusal = ""
            except SimBridgeError as error:
                self.refusal = str(error)
            self.after_command()

    @property
    def is_busy(self) -> bool:
        """Whether commands are waiting."""
        return bool(self._commands)

    def after_command(self) -> None:  # noqa: B027
        """Called after each."""

    @property
    @abstractmethod
    def is_paused(self) -> bool: ...

    @property
    @abstractmethod
    def factor(self) -> float:
        """The real-time factor that it keeps to, or 0 for none."""

    @property
    @abstractmethod
    def trouble(self) -> str:
        """Why time stands, if nobody asked it to."""

    @abstractmethod
    def set_paused(self, paused: bool) -> None: ...

    @abstractmethod
    def set_factor(self, factor: float) -> None: ...

    @abstractmethod
    def step(self, steps: int) -> None:
        """Pauses after that many more."""

    @abstractmethod
    def reset(self) -> None:
        """Time goes on."""

    def steer(self, instance: Instance, linear: float, angular: float, lateral: float) -> bool:
        """Gives a twist to the robot's controller, and returns whether it has one that takes it."""
        return False


class ProgramPlayback(Playback):
    """For a program that steps by itself. It is one of the engine's observers only while it has something to do."""

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._pacer = Pacer(0.0)
        self._is_paused = False
        self._burst = 0
        self._before_ns = 0
        self._asked_at = 0.0
        self._failure = ""
        self._others_turn = threading.Condition(engine.turn)
        """Waiting on it lets the program's other threads make their calls."""
        self._joining = threading.Lock()

    def ask(self, command: Command) -> None:
        with self._joining:
            if not self._commands:
                self._asked_at = time.monotonic()
            super().ask(command)
            if self not in self.engine.observers:
                self.engine.observers.insert(0, self)  # first, so that a recording sees what a command did

    @property
    def is_paused(self) -> bool:
        return self._is_paused

    @property
    def factor(self) -> float:
        return self._pacer.factor

    @property
    def trouble(self) -> str:
        is_idle = self._commands and time.monotonic() > self._asked_at + _IDLE_AFTER_S
        return "The program is not stepping. Commands wait for its next step." if is_idle else self._failure

    def set_paused(self, paused: bool) -> None:
        if paused and not self._is_paused:
            log.info("Paused. Resume it in the browser.")
        self._is_paused = paused
        self._burst = 0
        self._failure = ""
        self._pacer.restart(self.engine.time_ns)

    def set_factor(self, factor: float) -> None:
        self._pacer.factor = factor
        self._pacer.restart(self.engine.time_ns)

    def step(self, steps: int) -> None:
        waiting = self._burst
        self.set_paused(True)
        self._burst = waiting + steps

    def reset(self) -> None:
        self.engine.reset(keep_time=True)

    def before_steps(self, steps: int) -> int:
        self.serve()
        while self._is_paused and not self._burst:
            with self._others_turn:
                self._others_turn.wait(_LOOK_EVERY_S)
            self.serve()
        engine = self.engine
        if engine.time_ns != self._before_ns:
            self._pacer.restart(engine.time_ns)
        self._before_ns = engine.time_ns
        steps = min(steps, self._burst or steps)
        if self.factor:
            steps = min(steps, int(_PACED_STRIDE_S * self.factor * 1e9 / engine.step_ns) + 1)
            time.sleep(max(self._pacer.seconds_until(engine.time_ns + steps * engine.step_ns), 0))
        return steps

    def after_steps(self) -> None:
        self._burst = max(self._burst - (self.engine.time_ns - self._before_ns) // self.engine.step_ns, 0)
        self._before_ns = self.engine.time_ns
        with self._joining:
            if not (self._commands or self._is_paused or self.factor):
                self.engine.observers.remove(self)

    def play(self, *, paused: bool) -> None:
        """Steps in real time, in a program's place, until Ctrl-C. A failure of the physics pauses it."""
        self.set_factor(1.0)
        self.ask(lambda: self.set_paused(paused))
        try:
            while True:
                try:
                    with self.engine.turn:
                        self.engine.advance(LONGEST_RUN)
                except SimBridgeError as error:
                    log.error("%s", error)
                    self._failure = str(error)
                    if isinstance(error, PhysicsError):
                        self._is_paused, self._burst = True, 0
                        self.ask(bool)  # to be among the observers
        except KeyboardInterrupt:
            self.set_paused(False)
            self.set_factor(0.0)
