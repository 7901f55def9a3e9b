"""Once a wall second: how fast simulated time runs, and what that is spent on."""

import time

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue

from sim_bridge.ros import convert
from sim_bridge.ros.endpoints import Endpoints
from sim_bridge.ros.lockstep.rule import Rule
from sim_bridge.ros.player import Player

_EVERY_S = 1.0
_KEEPING_UP = 0.95


class Diagnostics:
    """Each figure covers the time since the last message."""

    def __init__(self, player: Player) -> None:
        self._player, self._bridge = player, player.bridge
        self._publisher = Endpoints(self._bridge.node).publisher("/diagnostics", DiagnosticArray, depth=10)
        self._restart()
        self._bridge.on_change.append(self._restart)
        player.chores.append(self._publish_if_due)

    def _restart(self) -> None:
        self._since_s, self._since_ns = time.perf_counter(), self._bridge.engine.time_ns
        self._bridge.physics_s = 0.0
        for topics in self._bridge.sensors:
            topics.samples, topics.cost_s, topics.wait_s = 0, 0.0, 0.0
        for answers in self._player.gate.answers if self._player.gate else ():
            answers.waited_s = 0.0

    def _publish_if_due(self) -> None:
        wall_s = time.perf_counter() - self._since_s
        if wall_s < _EVERY_S:
            return
        engine = self._bridge.engine
        elapsed_ns, statuses = engine.time_ns - self._since_ns, []
        physics_s = self._bridge.physics_s
        delays = {"physics and controllers": physics_s}
        for topics in self._bridge.sensors:
            name = next(iter(topics.sensor.topics.values())).name if topics.sensor.topics else str(topics.sensor)
            delays[name] = topics.wait_s if topics.sensor.is_heavy and not topics.is_awaited else topics.cost_s
            figures = {
                "samples": topics.samples,
                "milliseconds_per_sample": 1e3 * topics.cost_s / max(topics.samples, 1),
                "share_of_a_core": topics.cost_s / wall_s,
                "share_of_time_waited_for": topics.wait_s / wall_s,
            }
            statuses.append(_status(name, DiagnosticStatus.OK, "publishing" if topics.samples else "idle", figures))
        failed = (device for device in engine.devices if device._failure)
        statuses += [_status(each.scoped(), DiagnosticStatus.ERROR, str(each._failure), {}) for each in failed]
        if gate := self._player.gate:
            delays |= {f"the wait for {each.topic}": each.waited_s for each in gate.answers}
            statuses += [self._lockstep_status(rule, wall_s) for rule in gate.rules]
        factor = elapsed_ns / 1e9 / wall_s
        figures = {
            "real_time_factor": factor,
            "target_real_time_factor": self._player.pacer.factor,
            "physics_microseconds_per_step": 1e6 * physics_s / max(elapsed_ns // engine.step_ns, 1),
            "physics_share_of_a_core": physics_s / wall_s,
        }
        statuses.insert(0, _status("simulation", *self._verdict(factor, delays), figures))
        self._publisher.publish(DiagnosticArray(header=convert.header(engine.time_ns, ""), status=statuses))
        self._restart()

    def _lockstep_status(self, rule: Rule, wall_s: float) -> DiagnosticStatus:
        """A timeout spoils the run's repeatability, so its warning stays."""
        answers, ledger = rule.answers, rule.answers.ledger
        figures = {
            "answers": ledger.answers,
            "timeouts": ledger.timeouts,
            "unasked_answers": ledger.unasked,
            "share_of_time_waited_for": answers.waited_s / wall_s,
        }
        faults = [f"timed out waiting for {answers.topic}."] * bool(ledger.timeouts)
        faults += [f"{answers.topic} came unasked."] * bool(ledger.unasked)
        faults += [rule.problem] * bool(rule.problem)
        level = DiagnosticStatus.WARN if faults else DiagnosticStatus.OK
        return _status(f"lockstep of {rule.after} and {answers.topic}", level, " ".join(faults) or "in step", figures)

    def _verdict(self, factor: float, delays: dict[str, float]) -> tuple[bytes, str]:
        player, slowest = self._player, max(delays, key=lambda name: delays[name])
        if player.trouble:
            return DiagnosticStatus.ERROR, player.trouble
        if player.is_paused:
            return DiagnosticStatus.OK, "paused"
        if player.gate and player.gate.is_unready:
            return DiagnosticStatus.WARN, "waiting for lockstep to start"
        if factor < _KEEPING_UP * player.pacer.factor:
            return DiagnosticStatus.WARN, f"slower than asked, mostly because of {slowest}"
        return DiagnosticStatus.OK, "running" if player.pacer.factor else f"running flat out, mostly bound by {slowest}"


def _status(name: str, level: bytes, message: str, figures: dict[str, float]) -> DiagnosticStatus:
    texts = {key: str(value) if isinstance(value, int) else f"{value:.4g}" for key, value in figures.items()}
    values = [KeyValue(key=key, value=text) for key, text in texts.items()]
    return DiagnosticStatus(
        level=level, name=f"sim_bridge: {name}", message=message, hardware_id="sim_bridge", values=values
    )
