"""Publishes every sample of a sensor that has a subscriber. Heavy ones are computed on worker threads."""

import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor, Future, wait
from typing import Any

from sim_bridge.common.topics import role_of
from sim_bridge.messages.encoding import sample_encoder
from sim_bridge.plugin import Measurement, Sensor
from sim_bridge.ros.device_topics import survive
from sim_bridge.ros.encoders import encoder
from sim_bridge.ros.endpoints import Endpoints
from sim_bridge.ros.outbox import Outbox, publish_now

_MOST_IN_FLIGHT = 3
"""Samples of one sensor. At this many, simulated time waits."""

_Outlets = list[tuple[Any, Callable[[Measurement], Any]]]


class SensorTopics:
    """`cost_s` and `wait_s` add up the processor time of its messages, and how long it held up simulated time."""

    def __init__(self, sensor: Sensor, frame: str, endpoints: Endpoints, workers: Executor, outbox: Outbox) -> None:
        self.sensor = sensor
        self._workers = workers
        self._outbox = outbox
        is_planar = all(topic.own_type == "sensor_msgs/LaserScan" for topic in sensor.topics.values())
        self._needs_worker = sensor.is_heavy and not is_planar
        """A planar scan takes less time than handing it over would."""
        self._outlets = [
            (endpoints.publisher_for(topic), sample_encoder(sensor, key, encoder, frame))
            for key, topic in sensor.topics.items()
            if role_of(key) in sensor._sample_outlets
        ]
        self.is_awaited = False
        """Whether time stands after its messages. Then even heavy ones are computed on the spot."""
        self._wanted: _Outlets = []
        self._number = sensor._schedule["number"]
        self._published = 0
        self._in_flight: deque[Future[float]] = deque()
        self.samples, self.cost_s, self.wait_s = 0, 0.0, 0.0

    def look_for_subscribers(self) -> bool:
        """Returns whether there are any. Raises what a worker has raised."""
        while self._in_flight and self._in_flight[0].done():
            self._finish_oldest()
        self._wanted = [outlet for outlet in self._outlets if outlet[0].get_subscription_count()]
        self._published = self._number.item()
        self.sensor._schedule["wakes"] = bool(self._wanted)
        return bool(self._wanted)

    def publish_if_new(self) -> None:
        if self._number.item() == self._published or (sample := self.sensor._newest_sample()) is None:
            return
        self._published = sample.number
        self.samples += 1
        measurement, start = Measurement(self.sensor, sample), time.perf_counter()
        if self.is_awaited or not self._needs_worker:
            try:
                for publisher, encode in self._wanted:
                    self._outbox.post(publisher, encode(measurement))
            except Exception as error:
                survive(self.sensor, error)
            self.cost_s += time.perf_counter() - start
            return
        if len(self._in_flight) >= _MOST_IN_FLIGHT:
            self._finish_oldest()
            self.wait_s += time.perf_counter() - start
        before = self._in_flight[-1] if self._in_flight else None
        self._in_flight.append(self._workers.submit(_publish_in_turn, measurement, self._wanted, before))

    def flush(self) -> None:
        while self._in_flight:
            self._finish_oldest()

    def abandon(self) -> None:
        """Drops the samples that no worker has begun, and waits for the others."""
        wait([job for job in reversed(self._in_flight) if not job.cancel()])
        self._in_flight.clear()
        self.sensor._schedule["wakes"] = False

    def _finish_oldest(self) -> None:
        try:
            self.cost_s += self._in_flight.popleft().result()
        except Exception as error:
            survive(self.sensor, error)


def _publish_in_turn(measurement: Measurement, outlets: _Outlets, before: Future[float] | None) -> float:
    start = time.thread_time()
    messages = [(publisher, encode(measurement)) for publisher, encode in outlets]
    if before:
        before.exception()
    for publisher, message in messages:
        publish_now(publisher, message)
    return time.thread_time() - start
