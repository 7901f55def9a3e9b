"""The pages that describe the devices stay true."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

from sim_bridge.engine.catalog import built_in

ROOT = Path(__file__).resolve().parents[2]


def test_the_generated_pages_are_current(tmp_path):
    subprocess.run([sys.executable, ROOT / "scripts" / "reference.py", tmp_path], check=True)
    for name in ("tags.md", "settings.md"):
        assert (ROOT / "docs" / name).read_bytes() == (tmp_path / name).read_bytes(), "run scripts/reference.py"


def test_every_tag_has_a_row():
    page = (ROOT / "docs" / "tags.md").read_text(encoding="utf-8")
    declared = {tag for device in built_in().values() if device.has_isaac_tag for tag in device.Settings.model_fields}
    assert declared <= {*re.findall(r"^\| `(\w+)", page, re.MULTILINE)}


def test_the_examples_of_the_sensors_page_run(tmp_path, monkeypatch, capsys):
    page = (ROOT / "docs" / "sensors.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    for language, name in (("xml", "probe.urdf"), ("yaml", "my_lidar.yaml"), ("python", "example.py")):
        block = re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)[0]
        Path(name).write_text(block, encoding="utf-8")
    runpy.run_path("example.py")
    assert capsys.readouterr().out.splitlines() == re.findall(r"^print.*# (.*)", block, re.MULTILINE)
