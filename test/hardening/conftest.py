"""A small Gazebo project."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support.mesh_files import saved, wedge


@pytest.fixture
def project(tmp_path):
    """`run.yaml` has a harbour with a boat, and `indoors.yaml` has the boat in a map."""
    folder = Path(shutil.copytree(Path(__file__).with_name("harbour"), tmp_path / "harbour"))
    saved(wedge(), folder / "boat/wedge.stl")
    Image.new("RGB", (4, 4), (120, 80, 20)).save(folder / "boat/materials/scripts/planks.png")
    Image.fromarray(np.pad(np.full((9, 12), 254, np.uint8), 1)).save(folder / "map.png")
    for name, world in (("run", "harbour.sdf"), ("indoors", "map.yaml")):
        robots = [{"description": "boat/boat.sdf", "xyz": [0, 0, 0.5]}] if name == "indoors" else []
        (folder / f"{name}.yaml").write_text(
            json.dumps({"world": world, "bridge_config": "bridge.yaml", "robots": robots})
        )
    return folder
