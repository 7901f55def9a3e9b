"""What bags and videos share: a file that a thread of its own writes, and an end that leaves it whole."""

import atexit
import os
import queue
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.engine.core import Engine

_MOST_WAITING = 6
"""Jobs for the writing thread. At this many, simulated time waits."""


class Recorder(ABC):
    """Ctrl-C reaches only the main thread, so it cannot cut a write in two."""

    def __init__(self, engine: Engine, path: Path) -> None:
        self.path = path
        self.failure: Exception | None = None
        """Why it ended early."""
        self._engine = engine
        self._written_ns = engine.time_ns
        self._jobs: queue.Queue[Callable[[], None] | None] = queue.Queue(_MOST_WAITING)
        self._workers = ThreadPoolExecutor(len(os.sched_getaffinity(0)), "recording")
        self._thread = threading.Thread(target=self._work, name="recording", daemon=True)
        self._is_open = False
        try:
            self._file = path.open("wb", buffering=0)
        except (OSError, ValueError) as error:
            raise SimBridgeError(f"{path}: cannot be written: {getattr(error, 'strerror', error)}.") from None

    def _start(self) -> None:
        """For the end of a subclass's constructor."""
        self._thread.start()
        self._is_open = True
        atexit.register(self.close)
        self._engine.observers.append(self)

    @abstractmethod
    def before_steps(self, steps: int) -> int: ...

    def after_steps(self) -> None:
        if self.failure:
            self.close()

    def close(self) -> None:
        """Waits until all is written. Raises SimBridgeError, once, if not all could be."""
        if not self._is_open:
            return
        self._is_open = False
        self._engine.observers.remove(self)
        try:
            self._hand_over_the_rest()
        finally:
            self._jobs.put(None)
            atexit.unregister(self.close)
            atexit.register(self._thread.join)  # in case a second Ctrl-C ends the wait
            self._thread.join()
            atexit.unregister(self._thread.join)
            self._workers.shutdown()
        if isinstance(self.failure, OSError):
            raise SimBridgeError(
                f"{self.path}: cannot be written further: {self.failure.strerror}. "
                f"The recording ends at {self._written_ns / 1e9:.3f} s."
            )
        if self.failure:
            raise self.failure

    @abstractmethod
    def _hand_over_the_rest(self) -> None: ...

    @abstractmethod
    def _finish(self) -> None:
        """On the writing thread, after the last job, or after one that failed."""

    def _work(self) -> None:
        while job := self._jobs.get():
            if not self.failure:
                self._try(job)
        self._try(self._finish)
        self._try(self._file.close)

    def _try(self, job: Callable[[], None]) -> None:
        try:
            job()
        except Exception as error:  # `close` raises it
            self.failure = self.failure or error


class Recording:
    """A bag or a video that is being written. `with` closes it, as do its simulation's end and Python's."""

    def __init__(self, recorder: Recorder) -> None:
        self.path = recorder.path
        """The file."""
        self._recorder: Recorder | None = recorder

    def __enter__(self) -> "Recording":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Waits until all is written. Raises SimBridgeError if the disk filled up, unless `step` already has."""
        recorder, self._recorder = self._recorder, None
        if recorder:
            recorder.close()
