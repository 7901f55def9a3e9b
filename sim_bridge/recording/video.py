"""An H.264 video of a run, which plays in simulated time."""

import io
from concurrent.futures import Future
from functools import partial
from pathlib import Path

import av
import numpy as np

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.frames import Array
from sim_bridge.engine import pictures
from sim_bridge.engine.core import Engine
from sim_bridge.engine.instance import Instance
from sim_bridge.physics.schedule import due_ns
from sim_bridge.recording.recorder import Recorder

RATE_HZ = 30
_IN_FRAGMENTS = {"movflags": "frag_keyframe+empty_moov+default_base_moof", "flush_packets": "1"}
"""Such a file needs no index at its end, so it opens wherever it stops."""
_ENCODING = {"preset": "veryfast", "tune": "zerolatency", "crf": "20", "g": str(RATE_HZ)}


class _Outbox(io.RawIOBase):
    """Holds what the muxer writes, until that is a whole fragment."""

    def __init__(self) -> None:
        self.content = bytearray()

    def writable(self) -> bool:
        return True

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self.content += data
        return len(data)


class VideoRecorder(Recorder):
    """An eye or a target that is not given moves along with the robots."""

    def __init__(self, engine: Engine, path: Path, shot: pictures.Shot) -> None:
        if any(side % 2 for side in shot.size):
            raise SimBridgeError(f"{path}: the size is {shot.size}: a video's width and height should be even.")
        engine.scene.renderer.require(engine.run.renderer)
        super().__init__(engine, path)
        self._shot = shot
        self._outbox = _Outbox()
        self._container = av.open(self._outbox, "w", format="mp4", options=_IN_FRAGMENTS)
        self._stream = self._container.add_stream("libx264", rate=RATE_HZ, options=_ENCODING)
        self._stream.width, self._stream.height = shot.size
        self._frames = 0
        self._elapsed_ns = 0
        self._before_ns = self._encoded_ns = engine.time_ns
        self._framed: list[Instance] | None = None
        self._start()

    def before_steps(self, steps: int) -> int:
        """Each frame shows the start of the time that it lasts."""
        step_ns = self._engine.step_ns
        while (wait_ns := due_ns(self._frames, RATE_HZ) - self._elapsed_ns) < step_ns:
            self._jobs.put(partial(self._encode, self._engine.time_ns, self._workers.submit(self._picture())))
            self._frames += 1
        self._before_ns = self._engine.time_ns
        return min(steps, wait_ns // step_ns)

    def after_steps(self) -> None:
        self._elapsed_ns += self._engine.time_ns - self._before_ns
        super().after_steps()

    def _picture(self) -> partial[np.ndarray]:
        engine, shot = self._engine, self._shot
        engine.refresh()
        roots = pictures.subject_roots(engine)
        middle: Array = engine.scene.data.xpos[roots or [0]].mean(axis=0)
        if self._framed != (subjects := pictures.framing.subjects(list(engine.instances.values()))):
            self._framed = subjects
            self._offsets = np.array(pictures.choose(engine, shot)) - middle
            self._first_middle = middle
        eye, target = self._offsets + (self._first_middle if shot.target else middle)
        configuration = pictures.configuration_of(engine.scene)
        view = np.array(shot.eye or eye), np.array(shot.target or target)
        return partial(pictures.draw, engine.scene, configuration, *view, shot.size, engine.run.renderer)

    def _hand_over_the_rest(self) -> None:
        if not self._frames:
            drawn: Future[np.ndarray] = Future()
            drawn.set_result(self._picture()())
            self._jobs.put(partial(self._encode, self._engine.time_ns, drawn))

    def _encode(self, time_ns: int, picture: Future[np.ndarray]) -> None:
        self._container.mux(self._stream.encode(av.VideoFrame.from_ndarray(picture.result(), format="rgb24")))
        self._store()
        self._encoded_ns = time_ns

    def _finish(self) -> None:
        self._container.mux(self._stream.encode())
        self._container.close()
        if not self.failure:
            self._store()

    def _store(self) -> None:
        """All that is in the outbox, or none of it."""
        content, start = self._outbox.content, self._file.tell()
        if not content:
            return
        try:
            while content:
                del content[: self._file.write(content)]
        except OSError:
            self._file.truncate(start)
            raise
        self._written_ns = self._encoded_ns
