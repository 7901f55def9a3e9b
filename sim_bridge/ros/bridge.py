"""An engine on a node: keeps the topics in line with the robots, and publishes what falls due as time passes."""

import os
import tempfile
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from rclpy.node import Node

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.engine import snapshot
from sim_bridge.engine.core import Engine
from sim_bridge.engine.instance import Instance
from sim_bridge.formats.source import Request
from sim_bridge.physics.servo import NEVER
from sim_bridge.ros.device_topics import StateTopic
from sim_bridge.ros.endpoints import Endpoints, Periodic
from sim_bridge.ros.markers import WorldMarkers
from sim_bridge.ros.outbox import Outbox
from sim_bridge.ros.robot_topics import RobotTopics
from sim_bridge.ros.sensor_topics import SensorTopics


class Bridge:
    """Everything here runs on the stepping thread. An operation that raises SimBridgeError changes nothing."""

    def __init__(self, node: Node, engine: Engine) -> None:
        self.node, self.engine = node, engine
        self.robots: dict[Instance, RobotTopics] = {}
        self.on_change: list[Callable[[], None]] = []
        """Called after robots have come or gone, or bodies or time have jumped."""
        self.on_restart: list[Callable[[], None]] = []
        """Called when a reset or a snapshot has replaced the state, before anything is published of it."""
        self.physics_s = 0.0
        """Wall time spent in physics and controllers."""
        self._workers = ThreadPoolExecutor(len(os.sched_getaffinity(0)), "sensors")
        self.outbox = Outbox()
        self._endpoints = Endpoints(node)
        self._markers = WorldMarkers(engine, self._endpoints)
        self._originals = list(engine.instances.values())
        self._watched: list[SensorTopics | StateTopic] = []
        self._periodics: list[Periodic] = []
        self._due_ns = NEVER

    @property
    def sensors(self) -> list[SensorTopics]:
        return [sensor for robot in self.robots.values() for sensor in robot.sensors]

    def advance(self, steps: int) -> bool:
        """Takes at least one step and at most that many. Call `publish` with the result before the next."""
        engine, start = self.engine, time.perf_counter()
        was_woken = engine.advance(min(steps, -((engine.time_ns - self._due_ns) // engine.step_ns)))
        self.physics_s += time.perf_counter() - start
        return was_woken

    def publish(self, time_ns: int, *, was_woken: bool) -> None:
        if was_woken:
            for watched in self._watched:
                watched.publish_if_new()
        if time_ns >= self._due_ns:
            for periodic in self._periodics:
                if time_ns >= periodic.due_ns:
                    periodic.run(time_ns)
            self._due_ns = min(periodic.due_ns for periodic in self._periodics)

    def tend(self, *, is_paused: bool) -> bool:
        """Looks for subscribers and for failures. Returns whether controllers are still being started."""
        robots, time_ns = self.robots.values(), self.engine.time_ns
        for robot in robots:
            robot.look_for_state_publisher()
        self._watched = [sensor for sensor in self.sensors if sensor.look_for_subscribers()]
        self._watched += [state for robot in robots for state in robot.states]
        self._markers.publish_scenery()
        periodics = [*self._endpoints.periodics, *(each for robot in robots for each in robot.endpoints.periodics)]
        self._periodics = [periodic for periodic in periodics if periodic.publisher.get_subscription_count()]
        for periodic in self._periodics:
            periodic.start(time_ns)
        self._due_ns = min((periodic.due_ns for periodic in self._periodics), default=NEVER)
        return any([robot.controllers.tend(is_paused=is_paused) for robot in robots if robot.controllers])  # noqa: C419

    def spawn(self, requests: Iterable[Request]) -> list[Instance]:
        before = list(self.engine.instances.values())
        spawned = self.engine.spawn(requests)
        try:
            self.changed()
        except SimBridgeError:
            self.engine.recast(before)
            self.changed()
            raise
        return spawned

    def delete(self, name: str) -> None:
        self.engine.delete(name)
        self.changed()

    def reset(self, *, state: bool, clock: bool, spawned: bool) -> None:
        """With all three, robots that were there at the start and have been deleted come back."""
        engine = self.engine
        self.flush()
        present = list(engine.instances.values())
        cast = self._originals if state and clock else [each for each in present if each in self._originals]
        if spawned and cast != present:
            engine.recast(cast)
        if state:
            engine.reset(keep_time=not clock)
        elif clock:
            engine.rewind()
        self.changed(restart=state or clock)

    def restore(self, path: Path) -> None:
        self.flush()
        with tempfile.TemporaryDirectory() as folder:
            snapshot.save(self.engine, before := Path(folder, "before"))
            snapshot.restore(self.engine, path)
            try:
                self.changed(restart=True)
            except SimBridgeError:  # a robot that Python can have, and a node cannot
                snapshot.restore(self.engine, before)
                self.changed(restart=True)
                raise

    def changed(self, *, restart: bool = False) -> None:
        """Call it at the start, and after any change to the engine other than a step or a command."""
        engine = self.engine
        engine.refresh()
        for callback in self.on_restart if restart else ():
            callback()
        for gone in [each for each in self.robots if engine.instances.get(each.name) is not each]:
            self.robots.pop(gone).close()
        for instance in engine.instances.values():
            if instance not in self.robots:
                self.robots[instance] = RobotTopics(self.node, engine, instance, self._workers, self.outbox)
            elif restart and (controllers := self.robots[instance].controllers):
                controllers.restart()
            self.robots[instance].transforms.jumped(engine.time_ns)
            self.robots[instance].publish_changes()
        self.tend(is_paused=False)
        for callback in self.on_change:
            callback()

    def flush(self) -> None:
        """Waits until every sample so far is published."""
        self.outbox.flush()
        for sensor in self.sensors:
            sensor.flush()

    def close(self) -> None:
        self.outbox.close()
        while self.robots:
            self.robots.popitem()[1].close()
        self._workers.shutdown()
