"""What the view in the browser and a recording cost: `python -m benchmarks.browser --projects FOLDER`."""

import base64
import io
import multiprocessing
import shutil
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.synchronize import Event
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer
import viser
from PIL import Image
from playwright.sync_api import Page, sync_playwright
from websockets.sync.client import connect

from benchmarks.processes import ROOT
from benchmarks.sites import SITES
from benchmarks.table import Row
from sim_bridge import Simulation

_FLAGS = ["--enable-unsafe-swiftshader", "--disable-background-networking", "--disable-component-update"]
_WATCH_S = 16
_TURN_S = 0.5
_TURNS = 11
_SAME_PICTURE = 8
"""A mean difference, in levels of 255."""


@contextmanager
def _page() -> Iterator[Page]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_FLAGS)
        yield browser.new_page(viewport={"width": 1280, "height": 720})


def appearance_s(url: str) -> float:
    """From asking for the page to the first frame on the screen that shows what the last one does."""
    frames: list[tuple[float, str]] = []
    with _page() as page:
        screen = page.context.new_cdp_session(page)

        def keep(frame: dict[str, Any]) -> None:
            frames.append((time.time(), frame["data"]))
            screen.send("Page.screencastFrameAck", {"sessionId": frame["sessionId"]})

        screen.on("Page.screencastFrame", keep)
        screen.send("Page.startScreencast", {"format": "jpeg", "maxWidth": 320})
        page.wait_for_timeout(2000)
        start = time.time()
        page.goto(url)
        page.wait_for_timeout(1000 * _WATCH_S)
    scenes = [np.array(Image.open(io.BytesIO(base64.b64decode(data))), int)[:, 85:215] for _, data in frames]
    if scenes[-1].std(axis=1).mean() < _SAME_PICTURE:
        raise RuntimeError("The world never appeared.")
    alike = (np.abs(each - scenes[-1]).mean() < _SAME_PICTURE for each in scenes)
    return next(at for (at, _), is_alike in zip(frames, alike, strict=True) if is_alike) - start


def _watch(url: str, *, is_here: bool, is_shown: Event, is_over: Event) -> None:
    """One that is elsewhere greets as Chromium did, and then only takes what is sent."""
    greetings = []

    def keep(frame: bytes) -> None:
        greetings.append(frame)

    with _page() as page:
        page.on("websocket", lambda socket: socket.on("framesent", keep))
        page.goto(url)
        page.get_by_text("Cameras").wait_for(timeout=120_000)
        page.wait_for_timeout(3000 * is_here)
        if is_here:
            is_shown.set()
            is_over.wait()
            return
    with connect(f"ws{url[4:]}", subprotocols=[f"viser-v{viser.__version__}"], max_size=None, proxy=None) as socket:
        for greeting in greetings:
            socket.send(greeting)
        is_shown.set()
        while not is_over.is_set():
            with suppress(TimeoutError):
                socket.recv(0.5)


@contextmanager
def _viewer(url: str, *, is_here: bool) -> Iterator[None]:
    context = multiprocessing.get_context("spawn")
    events = {"is_shown": context.Event(), "is_over": context.Event()}
    process = context.Process(target=_watch, args=(url,), kwargs={"is_here": is_here, **events})
    process.start()
    try:
        if not events["is_shown"].wait(150):
            raise RuntimeError("The browser did not show the view.")
        yield
    finally:
        events["is_over"].set()
        process.join()


def _circling_rover() -> Simulation:
    sim = Simulation.from_config(ROOT / "config/rover.yaml")
    for wheel, speed in (("left_wheel_joint", -1.0), ("right_wheel_joint", 3.0)):
        sim.robot("rover").joint(wheel).command(velocity=speed)
    sim.step(500)
    sim.render(size=(8, 8))
    return sim


def _factor(sim: Simulation, at_once: int) -> float:
    start, before = time.perf_counter(), sim.time
    while (elapsed := time.perf_counter() - start) < _TURN_S:
        sim.step(at_once)
    return (sim.time - before) / elapsed


def _loss(work: str, pairs: list[tuple[float, float]], most: float | None) -> Row:
    usual, now = np.median(pairs, axis=0)
    lost = statistics.median(100 * (1 - beside / alone) for alone, beside in pairs)
    return Row(work, f"{now:.1f}× real time, from {usual:.1f}×", lost, "%", most=most)


def costs(*, is_here: bool) -> Iterator[Row]:
    """Of the demo, flat out, in alternate turns. For those alone, the view is told to wait."""
    plain, shown = _circling_rover(), _circling_rover()
    url, engine = shown.show(port=0), shown._engine

    def turns(at_once: int) -> list[tuple[float, float]]:
        pairs = []
        for _ in range(_TURNS):
            cast, engine.cast = engine.cast, None
            alone = _factor(plain, at_once)
            engine.cast = cast
            pairs.append((alone, _factor(shown, at_once)))
        return pairs

    yield _loss("Speed lost with no viewer, `step(1)`", turns(1), None)
    alone = {at_once: [each for each, _ in turns(at_once)] for at_once in (1, 500)} if is_here else {}
    with _viewer(url, is_here=is_here):
        for at_once in (1, 500):
            pairs = turns(at_once)
            if is_here:  # a browser that draws in software is never idle between turns
                pairs = [(before, beside) for before, (_, beside) in zip(alone[at_once], pairs, strict=True)]
            yield _loss(f"Speed lost with one viewer, `step({at_once})`", pairs, 15)


def recordings() -> Iterator[Row]:
    """Of the demo, with all of its sensors."""
    sim = _circling_rover()
    with tempfile.TemporaryDirectory() as folder:
        for name in ("warm.mcap", "run.mcap", "run.mp4"):
            path, start = Path(folder, name), time.perf_counter()
            with sim.record(path):
                sim.step(round(10 / sim.timestep))
            factor, size = 10 / (time.perf_counter() - start), path.stat().st_size / 1e7
            if name.startswith("run"):
                yield Row(f"Real-time factor, recording `{path.suffix}`", f"{size:.2f} MB a simulated second", factor)


def house(projects: Path) -> Iterator[Row]:
    """With the rover in it, and nothing of it converted yet."""
    with Simulation(projects / SITES["aws_house"].world) as sim:
        sim.spawn(ROOT / "config/rover.urdf", xyz=(-1.0, 1.0, 0.05))
        sim.step(200)
        yield Row("`aws_house` on the screen", "from opening the page", appearance_s(sim.show(port=0)), " s", most=10)


def main(
    projects: Annotated[Path | None, typer.Option(help="A folder with AWS's small house world as aws_house.")] = None,
    only: Annotated[str | None, typer.Option(help="costs, house or recordings.")] = None,
    here: Annotated[bool, typer.Option(help="Whether the viewer's browser shares our cores.")] = False,
) -> None:
    """Needs Chromium. Leave the machine alone meanwhile."""
    groups = {"costs": costs(is_here=here), "recordings": recordings()} | (
        {"house": house(projects)} if projects else {}
    )
    for row in (row for name, group in groups.items() if only in (None, name) for row in group):
        print(row, flush=True)


if __name__ == "__main__":
    typer.run(main)
