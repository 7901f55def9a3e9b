"""Gets the kernels ready before time starts to run, and shows progress if they have to be compiled."""

import gc
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sim_bridge.common.progress import progress_bars
from sim_bridge.engine.core import Engine
from sim_bridge.plugin import Device
from sim_bridge.render import raycast

_PATIENCE_S = 2.0
"""Loading from the cache takes less."""

_RARE_COLLECTIONS = 100_000
_COMPILE = f"import gc; gc.set_threshold({_RARE_COLLECTIONS}); import {raycast.__name__} as caster; caster.warm_up()"


class _Caster:
    """The ray caster's kernels. A second process can put them in the cache while this one compiles the others."""

    def __init__(self) -> None:
        self._claim = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._is_begun = False

    def hand_over(self) -> None:
        with self._claim, suppress(OSError):
            if not self._is_begun and (os.cpu_count() or 1) > 1:
                variables = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
                quiet = subprocess.DEVNULL
                self._process = subprocess.Popen([sys.executable, "-c", _COMPILE], env=variables, stderr=quiet)

    def warm_up(self) -> None:
        """Whatever the other process did not leave in the cache is compiled here."""
        with self._claim:
            self._is_begun = True
        if self._process:
            self._process.wait()
        raycast.warm_up()

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """Compiling makes millions of objects, which Python's collector would go through again and again."""
    thresholds = gc.get_threshold()
    gc.set_threshold(_RARE_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def _prepares(device: Device) -> bool:
    return type(device).prepare is not Device.prepare


@_collecting_seldom()
def warm_up(engine: Engine) -> None:
    """The ray caster's too, if a robot has a lidar or a camera."""
    jobs = {"physics loop": engine.refresh}
    jobs |= {f"{device.robot.name}: {device}": device.prepare for device in engine.devices if _prepares(device)}
    caster = _Caster()
    if looks := any(sensor.is_heavy for instance in engine.instances.values() for sensor in instance.sensors):
        jobs |= {"ray caster": caster.warm_up}
    progress = progress_bars(counted=True)
    task = progress.add_task("", total=len(jobs))

    def show() -> None:
        if looks:
            caster.hand_over()
        progress.print("Compiling the kernels for this processor. Later starts take them from a cache.")
        progress.start()

    timer = threading.Timer(_PATIENCE_S, show)
    timer.start()
    try:
        for name, job in jobs.items():
            progress.update(task, description=name)
            job()
            progress.advance(task)
    finally:
        timer.cancel()
        timer.join()
        caster.close()
        if progress.live.is_started:
            progress.stop()
