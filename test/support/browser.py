"""Chromium on the view, used as a person would use it."""

import io
import re
import shutil
import threading
import time
from contextlib import contextmanager

import numpy as np
from PIL import Image
from playwright.sync_api import expect, sync_playwright

PATIENCE_S = 120
FLAGS = [
    "--enable-unsafe-swiftshader",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP elsewhere.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
NO_DRAWING = """
for (const name of ["drawArrays", "drawElements", "drawArraysInstanced", "drawElementsInstanced", "clear"])
    WebGL2RenderingContext.prototype[name] = () => {};
"""
FEW_FRAMES = """
window.requestAnimationFrame = draw => setTimeout(() => draw(performance.now()), 1000);
window.cancelAnimationFrame = clearTimeout.bind(window);
"""


@contextmanager
def chromium():
    expect.set_options(timeout=1000 * PATIENCE_S)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)


class Viewer:
    """Without `draws` the scene stays blank, which saves a machine with no GPU most of its work.

    One that `is_frugal` draws it once a second, in a small window.
    """

    def __init__(self, browser, url, *, draws=False, is_frugal=False):
        width, height = (600, 240) if is_frugal else (900, 560 if draws else 1100)
        self.page = page = browser.new_page(viewport={"width": width, "height": height})
        page.set_default_timeout(1000 * PATIENCE_S)
        self.requests, self.errors = [], []
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("pageerror", self.errors.append)
        page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        if not draws:
            page.add_init_script(NO_DRAWING)
        if is_frugal:
            page.add_init_script(FEW_FRAMES)
        page.goto(url)
        self.status = page.get_by_role("status").filter(has_text="Time")
        self.sees("Time")
        page.add_style_tag(content=".mantine-Notifications-root {display: none}")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.page.close()

    def sees(self, text):
        expect(self.status).to_contain_text(text)

    @property
    def time(self):
        return float(re.search(r"Time ([\d.]+) s", self.status.inner_text())[1])

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def row(self, label):
        return self.page.locator("label").filter(has_text=label).locator("xpath=../../..")

    def box(self, label):
        return self.row(label).locator("input:not([type=hidden])")

    def enter(self, label, value):
        self.box(label).fill(str(value))

    def choose(self, label, option):
        self.box(label).click()
        self.page.get_by_role("option", name=option, exact=True).click()

    def picture(self):
        """Of the scene, without the panel."""
        shot = self.page.screenshot(clip=self.page.locator("canvas[data-engine]").first.bounding_box())
        return np.array(Image.open(io.BytesIO(shot)).convert("RGB"), int)

    def wait(self, condition):
        deadline = time.monotonic() + PATIENCE_S
        while not (result := condition()):
            assert time.monotonic() < deadline, "the condition never came true"
            self.page.wait_for_timeout(50)
        return result


@contextmanager
def stepping(sim, read=bool):
    """A program that steps, on a thread. Yields a function that gives what `read` gave after its last steps."""
    is_over, newest = threading.Event(), [read()]

    def program():
        while not is_over.wait(0.005):
            sim.step(10)
            newest[0] = read()

    thread = threading.Thread(target=program, daemon=True)
    thread.start()
    try:
        yield lambda: newest[0]
    finally:
        is_over.set()
        thread.join(10)
