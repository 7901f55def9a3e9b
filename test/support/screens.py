"""A virtual screen."""

import ctypes
import ctypes.util
import os
import shutil
import subprocess
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import ImageGrab


@contextmanager
def virtual_screen():
    """Gives the value for DISPLAY."""
    if not shutil.which("Xvfb"):
        pytest.skip("needs Xvfb")
    reading, writing = os.pipe()
    command = ["Xvfb", "-displayfd", str(writing), "-screen", "0", "1400x900x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, pass_fds=[writing]) as server, open(reading) as answer:
        os.close(writing)
        try:
            yield f":{answer.readline().strip()}"
        finally:
            server.terminate()


def press(display, key):
    """In the window near the screen's top left corner."""
    if not ctypes.util.find_library("Xtst"):
        pytest.skip("needs libXtst")
    x11, xtest = (ctypes.CDLL(ctypes.util.find_library(name)) for name in ("X11", "Xtst"))
    x11.XOpenDisplay.restype = ctypes.c_void_p
    screen, now = ctypes.c_void_p(x11.XOpenDisplay(display.encode())), ctypes.c_ulong(0)
    code = x11.XKeysymToKeycode(screen, ctypes.c_ulong(ord(key))) & 0xFF
    xtest.XTestFakeMotionEvent(screen, 0, 300, 300, now)
    for is_down in (True, False):
        xtest.XTestFakeKeyEvent(screen, code, is_down, now)
    x11.XCloseDisplay(screen)


def count_pixels(display, *, reddish=False, orange=False):
    """How many on the screen are that bright colour."""
    red, green, blue = np.moveaxis(np.array(ImageGrab.grab(xdisplay=display).convert("RGB"), float), 2, 0)
    is_bright = (red > 110) & (blue < 0.35 * red)
    return int(
        np.sum(is_bright & ((reddish & (green < 0.33 * red)) | (orange & (abs(green / (red + 1) - 0.47) < 0.05))))
    )
