"""Follows docs/tutorial.md with the files that it shows."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs/tutorial.md").read_text()


def run(folder, command):
    """test/app/test_pytest_plugin.py has pytest find the plugin by its entry point."""
    variables = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_PLUGINS": "sim_bridge.app.pytest_plugin"}
    words, env = [sys.executable, "-m", *shlex.split(command)], os.environ | variables | {"PYTHONPATH": str(ROOT)}
    return subprocess.run(words, cwd=folder, env=env, capture_output=True, text=True, timeout=900, check=False).stdout


def test_tutorial_goes_as_it_says(tmp_path):
    shutil.copy(ROOT / "examples/tutorial/arm.urdf", tmp_path)
    files = dict(re.findall(r"`(\w+\.py)`:\n\n```python\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL))
    (fix,) = re.findall(r"```python\n(FRICTION = .*)\n```", PAGE)
    assert len(files) + 1 == PAGE.count("```python")
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    check, seeing, picking = re.findall(r"^((?:sim_bridge|pytest) .*)$", PAGE, re.MULTILINE)

    assert run(tmp_path, check).count("passive") == 5
    assert "1 passed" in run(tmp_path, seeing)
    assert (tmp_path / "ready.png").exists()

    output = run(tmp_path, picking)
    assert "AssertionError: the cube is still on the ground" in output
    (shown,) = re.findall(r"```text\n=+(.*?)=+\n(.*?)```", PAGE, re.DOTALL)
    for text in shown:
        assert re.search(".*".join(map(re.escape, re.split(r"\.\.\.|\d\.\d+", text))), output)

    (tmp_path / "test_picking.py").write_text(re.sub("FRICTION = .*", fix, files["test_picking.py"]))
    assert "3 passed" in run(tmp_path, "pytest")


def test_manuals_example_of_the_fixture_passes(tmp_path):
    (code,) = re.findall(r"```python\n(import pytest\n.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    (tmp_path / "test_rover.py").write_text(code)
    (tmp_path / "config").symlink_to(ROOT / "config")
    assert "1 passed" in run(tmp_path, "pytest test_rover.py")
