"""The node's main loop. One thread steps the physics and, between steps, runs the callbacks of what has come in."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from rclpy.executors import SingleThreadedExecutor, TimeoutException
from rclpy.task import Future
from rosgraph_msgs.msg import Clock

from sim_bridge.common.errors import PhysicsError, SimBridgeError
from sim_bridge.common.notes import log, warn_throttled
from sim_bridge.common.pacing import Pacer
from sim_bridge.common.settings import RunSettings
from sim_bridge.ros import convert
from sim_bridge.ros.bridge import Bridge
from sim_bridge.ros.endpoints import Endpoints
from sim_bridge.ros.lockstep.gate import Gate
from sim_bridge.ros.stencil import Stencil

_LISTEN_EVERY_S = 0.004
_LISTEN_FLAT_OUT_S = 0.01
_LONGEST_LISTEN_S = 0.004
"""So that a flood of commands takes at most half of the time."""
_TEND_EVERY_S = 0.02
_PAUSE_PER_COST, _MOST_STRETCH = 15, 3
_CLOCK_EVERY_S = 0.001
_PAUSED_CLOCK_EVERY_S = 0.1
_CLOCK_DEPTH = 10


@dataclass
class Burst:
    """Steps to take while paused. `ended` gets "" when they are done, or else why they were not."""

    remaining: int
    after_each: Callable[[], None] | None = None
    is_cancelled: Callable[[], bool] = bool
    ended: Future = field(default_factory=Future)


class Player:
    """Plays, pauses and steps a bridge."""

    def __init__(self, bridge: Bridge, executor: SingleThreadedExecutor, run: RunSettings) -> None:
        self.bridge, self._engine, self._executor = bridge, bridge.engine, executor
        self.pacer = Pacer(run.real_time_factor, yields=run.as_gazebo)
        self.is_paused, self._is_ending = run.paused, False
        self.gate = Gate(bridge, run.lockstep) if run.lockstep else None
        self.trouble = ""
        """Why it paused by itself."""
        self.chores: list[Callable[[], None]] = []
        """Called some 50 times a wall second."""
        self._steps_left = math.inf if run.duration is None else -(-round(run.duration * 1e9) // self._engine.step_ns)
        self._burst: Burst | None = None
        self._clock = Endpoints(bridge.node).publisher("/clock", Clock, depth=_CLOCK_DEPTH)
        self._clock_stencil = Stencil(0, lambda time_ns, _: Clock(clock=convert.stamp(time_ns)))
        self._listen_at = self._tend_at = self._clock_at = self._send_at = 0.0
        self._clock_period_ns = round(run.clock_period * 1e9)
        self._clock_due_ns = 0
        self._stride = 1
        bridge.on_change.append(self._jumped)

    def set_paused(self, paused: bool) -> None:
        self._end_burst("The simulation was resumed or paused before the steps were done.")
        self.is_paused, self.trouble = paused, ""
        self.bridge.flush()
        self._jumped()

    def toggle_paused(self) -> None:
        self.set_paused(not self.is_paused)

    def end(self) -> None:
        self._is_ending = True

    def set_factor(self, factor: float) -> None:
        self.pacer.factor = factor
        self.pacer.restart(self._engine.time_ns)

    def step(self, burst: Burst) -> Future:
        """Raises SimBridgeError unless it is paused and idle."""
        if not self.is_paused or self._burst:
            raise SimBridgeError(
                "The simulation is already stepping." if self._burst else "Pause the simulation first."
            )
        self._burst, self.trouble = burst, ""
        self._jumped()
        return burst.ended

    def play(self) -> None:
        """Until the duration is over or `end` is called. Raises what a worker or a controller manager has."""
        self._jumped()
        while not self._is_ending and self._steps_left:
            is_still = self.is_paused and not self._burst
            now = time.perf_counter()
            if now >= self._tend_at:
                self._tend(is_still=is_still)
            is_held = self.gate and self.gate.is_shut
            if (is_still or is_held) and now >= self._clock_at + _PAUSED_CLOCK_EVERY_S:
                self._publish_clock()
            if is_still or (now >= self._listen_at and not is_held):
                self._listen(max(self._tend_at - now, 0.0) if is_still else 0.0)
            elif self._burst and (not self._burst.remaining or self._burst.is_cancelled()):
                self._end_burst("")
            elif self.gate and is_held:
                self._stand(self.gate)
            else:
                self._move()
        if not self._is_ending:
            self._publish_clock()
            self.bridge.flush()

    def _stand(self, gate: Gate) -> None:
        """Serves what comes in while time waits for a client."""
        start = time.perf_counter()
        awaited = [each for each in gate.answers if each.ledger.open]
        self._listen(max(self._tend_at - start, 0.0))
        for answers in awaited:
            answers.waited(start)
        if gate.is_unready:
            self.pacer.restart(self._engine.time_ns)

    def _move(self) -> None:
        engine, burst, pacer = self._engine, self._burst, self.pacer
        before_ns, start = engine.time_ns, time.perf_counter()
        if pacer.factor and (wait_s := pacer.seconds_until(before_ns + engine.step_ns)) > 0:
            time.sleep(min(wait_s, _LISTEN_EVERY_S))
            if wait_s > _LISTEN_EVERY_S:
                return
        is_singly = pacer.factor or (burst and burst.after_each) or (self.gate and self.gate.asks_with_clock)
        most = 1 if is_singly else self._stride
        try:
            was_woken = self.bridge.advance(int(min(most, self._steps_left, burst.remaining if burst else most)))
        except PhysicsError as error:
            log.error("%s The simulation is paused: mend the cause, or reset it.", error)
            self._end_burst(str(error))
            self.is_paused, self.trouble = True, str(error)
            return
        except SimBridgeError as error:  # a plugin's, after a whole step
            warn_throttled(str(error), str(error))
            was_woken = True
        time_ns, end = engine.time_ns, time.perf_counter()
        steps = (time_ns - before_ns) // engine.step_ns
        self._steps_left -= steps
        self._stride = int(steps * _CLOCK_EVERY_S / (end - start)) + 1
        outbox = self.bridge.outbox
        outbox.is_gathering = not (is_singly or self.gate)
        if time_ns >= self._clock_due_ns and (pacer.factor or self.gate or end >= self._clock_at):
            self._publish_clock(is_new=True)
        self.bridge.publish(time_ns, was_woken=was_woken)
        outbox.is_gathering = False
        if end >= self._send_at:
            outbox.send()
            self._send_at = end + _CLOCK_EVERY_S
        if burst:
            burst.remaining -= steps
            if burst.after_each:
                burst.after_each()

    def _listen(self, wait_s: float) -> None:
        """Runs the callbacks that are ready, after waiting up to `wait_s` for the first."""
        deadline, begun_s = time.perf_counter() + wait_s + _LONGEST_LISTEN_S, time.thread_time()
        try:
            while time.perf_counter() < deadline:
                task, _, _ = self._executor.wait_for_ready_callbacks(timeout_sec=wait_s)
                self.bridge.outbox.flush()
                task()
                task.result()
                wait_s, begun_s = 0.0, math.inf
        except TimeoutException:
            pass
        pause_s = _LISTEN_EVERY_S if self.pacer.factor else self._stretched(_LISTEN_FLAT_OUT_S, begun_s)
        self._listen_at = time.perf_counter() + pause_s

    def _stretched(self, pause_s: float, begun_s: float) -> float:
        """With many robots it is dear to find that nothing has happened, so a run that is flat out asks less often."""
        if self.pacer.factor or self.gate or self.is_paused:
            return pause_s
        return min(max(pause_s, _PAUSE_PER_COST * (time.thread_time() - begun_s)), _MOST_STRETCH * pause_s)

    def _tend(self, *, is_still: bool) -> None:
        self.bridge.outbox.flush()
        gate, begun_s = self.gate, time.thread_time()
        is_busy = self.bridge.tend(is_paused=is_still or bool(gate and gate.is_unready))
        pause_s = _LISTEN_EVERY_S if is_busy else self._stretched(_TEND_EVERY_S, begun_s)
        if gate:
            gate.tend(is_paused=is_still, is_busy=is_busy)
        for chore in self.chores:
            chore()
        self._tend_at = time.perf_counter() + pause_s

    def _jumped(self) -> None:
        """Commands and subscribers that came before a request take effect before its first step."""
        self.pacer.restart(self._engine.time_ns)
        self._publish_clock()
        self._tend_at = 0.0

    def _end_burst(self, problem: str) -> None:
        if self._burst:
            self.bridge.flush()
            self._publish_clock()
            self._burst.ended.set_result(problem)
            self._burst = None

    def _publish_clock(self, *, is_new: bool = False) -> None:
        """A client that answers each message of the clock gets each time once."""
        if is_new or not (self.gate and self.gate.asks_with_clock):
            self.bridge.outbox.post(self._clock, self._clock_stencil.fill(self._engine.time_ns))
        self._clock_at = time.perf_counter() + _CLOCK_EVERY_S
        self._clock_due_ns = self._engine.time_ns + self._clock_period_ns
