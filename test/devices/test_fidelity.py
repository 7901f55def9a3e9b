"""The quickest of the long checks, so that the benchmark keeps working."""

import subprocess
import sys
from pathlib import Path

import pytest


def test_the_marker_and_the_strapdown_path_meet_their_targets(tmp_path):
    pytest.importorskip("cv2")
    pytest.importorskip("matplotlib")
    command = [sys.executable, "-m", "benchmarks.fidelity", "marker", "strapdown", "--plots", tmp_path]
    printed = subprocess.check_output(command, cwd=Path(__file__).parents[2], text=True, timeout=600)
    assert printed.count(": met") == 9, printed
