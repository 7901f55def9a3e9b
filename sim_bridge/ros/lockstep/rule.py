"""One rule of `lockstep`, from its topic's coming, through the wait for its client, to its topic's going."""

import difflib
import logging
from collections.abc import Callable
from typing import Any

from rclpy.node import Node

from sim_bridge.common.errors import SimBridgeError, suggest
from sim_bridge.common.notes import log
from sim_bridge.common.settings import LockstepRule
from sim_bridge.ros.lockstep import matching
from sim_bridge.ros.lockstep.answers import Answers


class Rule:
    """Dormant while the simulation does not publish `after`. Then it waits for its client, and then it is in force."""

    def __init__(self, node: Node, settings: LockstepRule, answers: Answers) -> None:
        self.after = node.resolve_topic_name(settings.after)
        self.answers = answers
        self.publishers: list[Any] = []
        self.is_matched = False
        self.problem = ""
        """Why it holds the clock with no message out, or does nothing."""
        self._node = node
        self._timeout_s = settings.timeout
        self._greeting: matching.Greeting | None = None
        self._choices: frozenset[str] | None = None

    def tend(self, streams: frozenset[str], *, has_new_reader: bool) -> None:
        """`streams` are the topics that the simulation publishes as it steps."""
        present = [each for each in self._node.publishers if each.topic_name == self.after and self.after in streams]
        new = [each for each in present if each not in self.publishers]
        for publisher in new:
            publisher.publish = self._asking(publisher.publish)
        self.publishers = present
        if new or has_new_reader or not present or not self.answers.readers:
            self.is_matched = False
            self._end_greeting()
        if not present:
            self._miss_topic(streams)
        elif not self.is_matched:
            self._choices = None
            self._match()
        elif any(each.get_subscription_count() for each in present):
            self.problem = ""
        else:
            self._tell(logging.WARNING, f"nobody subscribes to {self.after} any more, so time runs on.")

    def _asking(self, publish: Callable[[Any], None]) -> Callable[[Any], None]:
        def ask(message: Any) -> None:
            if self.is_matched and not self.problem:
                self.answers.is_awaited = True
                self.answers.ledger.ask(self._timeout_s)
            publish(message)

        return ask

    def _miss_topic(self, streams: frozenset[str]) -> None:
        if streams != self._choices:
            self._choices = streams
            text = f"the simulation does not publish {self.after}, so its rule waits for a robot that does."
            self._tell(logging.WARNING, f"{text} {_near(self.after, streams)}")

    def _match(self) -> None:
        node, answers = self._node, self.answers
        try:
            answers.subscribe_if_needed()
            listeners = matching.listeners(node, self.publishers)
            speakers = matching.speakers(node, list(answers.readers)) if answers.readers else []
        except SimBridgeError as error:
            self._tell(logging.WARNING, f"time stands, since {error}")
            self._end_greeting()
            return
        if not (listeners and speakers):
            self._end_greeting()
            self._miss_client(has_listener=bool(listeners), has_speaker=bool(speakers))
            return
        self._greeting = self._greeting or matching.Greeting(node)
        if self._greeting.is_over([*listeners, *speakers]):
            self._end_greeting()
            self.is_matched = True
            self.problem = ""
            log.info("lockstep: time waits after each %s for %s.", self.after, answers.topic)

    def _miss_client(self, *, has_listener: bool, has_speaker: bool) -> None:
        node, topic = self._node, self.answers.topic
        needs = [f"subscribes to {self.after}"] * (not has_listener) + [f"publishes {topic}"] * (not has_speaker)
        text = f"time stands until a client {' and '.join(needs)}."
        if has_speaker or node.count_subscribers(topic):
            self._tell(logging.INFO, text)
            return
        taken = {name for name, _ in node.get_topic_names_and_types() if node.count_subscribers(name)}
        choices = taken - {self.after, "/clock", "/parameter_events"}
        self._tell(logging.INFO, f"{text} Nothing takes {topic} as a command so far. {_near(topic, choices)}".strip())

    def _tell(self, level: int, problem: str) -> None:
        if problem != self.problem:
            self.problem = problem
            log.log(level, "lockstep: %s", problem)

    def _end_greeting(self) -> None:
        if self._greeting:
            self._greeting.close()
            self._greeting = None


def _near(wrong: str, names: frozenset[str] | set[str]) -> str:
    """A name that lacks its namespace is far from the right one by its letters, so the last parts count first."""
    last = {name: name.rpartition("/")[2] for name in sorted(names) if "/_" not in name}
    close = difflib.get_close_matches(wrong.rpartition("/")[2], set(last.values()), n=1, cutoff=0.7)
    if namesakes := [f"'{name}'" for name, part in last.items() if part in close]:
        return f"Did you mean {' or '.join(namesakes)}?"
    return suggest(wrong, last) if last else ""
