"""Gets the kernels ready before time starts to run, and shows progress if they have to be compiled."""

import threading

from sim_bridge.common.progress import progress_bars
from sim_bridge.engine.core import Engine
from sim_bridge.plugin import Device
from sim_bridge.render import raycast

_PATIENCE_S = 2.0
"""Loading from the cache takes less."""


def _prepares(device: Device) -> bool:
    return type(device).prepare is not Device.prepare


def warm_up(engine: Engine) -> None:
    """The ray caster's too, if a robot has a lidar or a camera."""
    jobs = {"physics loop": engine.refresh}
    if any(sensor.is_heavy for instance in engine.instances.values() for sensor in instance.sensors):
        jobs |= {"ray caster": raycast.warm_up}
    jobs |= {f"{device.robot.name}: {device}": device.prepare for device in engine.devices if _prepares(device)}
    progress = progress_bars(counted=True)
    task = progress.add_task("", total=len(jobs))

    def show() -> None:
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
        if progress.live.is_started:
            progress.stop()
