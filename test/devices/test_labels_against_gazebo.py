"""Gazebo Harmonic judges the segmentation and box cameras."""

import base64
import json
import os
import shutil

import numpy as np
import pytest
from support.gazebo import fields_on, sdf_link, sensor

from benchmarks.gazebo import ACTIVATE, environment
from benchmarks.processes import started
from sim_bridge import Simulation

pytestmark = [pytest.mark.gazebo, pytest.mark.skipif(not shutil.which("xvfb-run"), reason="xvfb-run is not installed")]
CAMERAS = {
    "semantic/labels_map": ("segmentation", {"segmentation_type": "semantic"}),
    "panoptic/labels_map": ("segmentation", {"segmentation_type": "panoptic"}),
    "visible": ("boundingbox_camera", {"box_type": "visible_2d"}),
    "full": ("boundingbox_camera", {"box_type": "full_2d"}),
}
THINGS = {"near": (2, 0.3, 40), "far": (4, 0, 40), "other": (3, -1.2, 9), "plain": (3, 1.4, None)}
LISTEN = """cd && ip link set lo up multicast on && ip route add 224.0.0.0/4 dev lo || exit
xvfb-run -a gz sim -s -r "$0" > gazebo.txt 2>&1 &
for topic; do gz topic -e -n 2 --json-output -t "/$topic" > "${topic%/*}.json"; done
"""


def plugin(name, inside=""):
    return f'<plugin filename="gz-sim-{name.lower()}-system" name="gz::sim::systems::{name}">{inside}</plugin>'


def world_text():
    optics = {"horizontal_fov": 1.2, "image": {"width": 320, "height": 240}}
    eyes = [
        sensor(kind, name=topic.split("/")[0], topic=topic.split("/")[0], update_rate=5, camera=optics | tags)
        for topic, (kind, tags) in CAMERAS.items()
    ]
    cube = "<visual name='v'><geometry><box><size>0.5 0.5 0.5</size></box></geometry></visual>"
    models = {"viewer": sdf_link("head", *eyes)}
    for name, (x, y, label) in THINGS.items():
        models[name] = sdf_link("body", cube, pose=(x, y, 0.1, 0.2, 0.3, 0.4))
        models[name] += plugin("Label", f"<label>{label}</label>") if label else ""
    text = "".join(f'<model name="{name}"><static>1</static>{inside}</model>' for name, inside in models.items())
    return f'<sdf version="1.9"><world name="w">{plugin("Physics")}{plugin("Sensors")}{text}</world></sdf>'


def test_maps_and_boxes_are_gazebos(gazebo, tmp_path):
    world = tmp_path / "world.sdf"
    world.write_text(world_text())
    command = ("unshare", "-rn", "bash", "-c", ACTIVATE, "-", "bash", "-c", LISTEN, world, *CAMERAS)
    with started(*command, variables=environment(gazebo) | {"HOME": os.fspath(tmp_path)}) as process:
        assert process.wait(timeout=240) == 0
    sim = Simulation(world)
    sim.step(200)
    for topic in CAMERAS:
        ours = fields_on(sim.robot("viewer"), f"/{topic}")
        theirs = json.loads((tmp_path / f"{topic.split('/')[0]}.json").read_text().splitlines()[-1])
        if "data" in ours:
            pixels = np.frombuffer(base64.b64decode(theirs["data"]), np.uint8).reshape(240, 320, 3)
            print(topic, np.unique(pixels.reshape(-1, 3), axis=0).tolist(), (pixels != ours["data"]).any(axis=2).sum())
            assert (pixels != ours["data"]).any(axis=2).sum() < 0.01 * ours["data"].any(axis=2).sum()
            continue
        boxes = [
            (
                int(each["results"][0]["hypothesis"]["class_id"]),
                *each["bbox"]["center"]["position"].values(),
                each["bbox"]["size_x"],
                each["bbox"]["size_y"],
            )
            for each in ours["detections"]
        ]
        wanted = []
        for each in theirs["annotatedBox"]:
            low, high = (np.array([each["box"][key][axis] for axis in "xy"]) for key in ("minCorner", "maxCorner"))
            wanted.append((each["label"], *(low + high) / 2, *(high - low)))
        print(topic, sorted(boxes), sorted(wanted))
        np.testing.assert_allclose(sorted(boxes), sorted(wanted), atol=2)
