"""Says whether time may go on."""

from collections.abc import Sequence

from sim_bridge.common.settings import LockstepRule
from sim_bridge.common.topics import join
from sim_bridge.ros.bridge import Bridge
from sim_bridge.ros.lockstep.answers import Answers
from sim_bridge.ros.lockstep.rule import Rule

CLOCK = "/clock"


class Gate:
    """Rules that wait for the same topic share its `Answers`."""

    def __init__(self, bridge: Bridge, rules: Sequence[LockstepRule]) -> None:
        self._bridge = bridge
        node = bridge.node
        names = [node.resolve_topic_name(rule.wait_for) for rule in rules]
        answers = {name: Answers(bridge, name) for name in names}
        self.answers = list(answers.values())
        self.rules = [Rule(node, rule, answers[name]) for rule, name in zip(rules, names, strict=True)]
        self.is_unready = True
        """Whether time stands for a client, a first topic or controllers that are not there yet."""
        self.asks_with_clock = any(rule.after == node.resolve_topic_name(CLOCK) for rule in self.rules)
        self._has_started = False
        self._resolved: dict[str, str] = {}
        bridge.on_restart.append(self._outdate)

    @property
    def is_shut(self) -> bool:
        return self.is_unready or any(each.ledger.open for each in self.answers)

    def tend(self, *, is_paused: bool, is_busy: bool) -> None:
        """Follows topics and clients. No timeout runs while paused. `is_busy` is while controllers start."""
        streams = self._streams()
        renewed = [each for each in self.answers if each.find_readers()]
        for rule in self.rules:
            rule.tend(streams, has_new_reader=rule.answers in renewed)
        live = [rule for rule in self.rules if rule.publishers]
        for topics in self._bridge.sensors:
            names = (self._resolve(topic.name) for topic in topics.sensor.topics.values())
            topics.is_awaited = any(name == rule.after for name in names for rule in live)
        for answers in self.answers:
            if not any(rule.answers is answers for rule in live):
                answers.ledger.forget()
            elif is_paused:
                answers.ledger.restart_timeout()
        self.is_unready = is_busy or not all(rule.is_matched for rule in live) or not (live or self._has_started)
        self._has_started |= not self.is_unready

    def _streams(self) -> frozenset[str]:
        """What controllers publish is left out: they do it from threads of their own, at no fixed step."""
        names = {self._resolve(CLOCK)}
        for robot in self._bridge.robots.values():
            instance = robot.instance
            own = (each for each in instance.all_topics() if each is not instance.topics.get("description"))
            names.update(self._resolve(each.name) for each in own if each.direction == "publish")
            names.add(self._resolve(join(instance.tf_namespace, "tf")))
        return frozenset(names.intersection(each.topic_name for each in self._bridge.node.publishers))

    def _resolve(self, name: str) -> str:
        if name not in self._resolved:
            self._resolved[name] = self._bridge.node.resolve_topic_name(name)
        return self._resolved[name]

    def _outdate(self) -> None:
        for answers in self.answers:
            answers.ledger.outdate()
