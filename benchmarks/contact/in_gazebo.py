"""A script for Gazebo's own Python: `in_gazebo.py WORLD TRACK.npy PLAN`.

PLAN is JSON. It saves the positions of its `links`, each as MODEL/LINK, after each of its `steps`. Its `kick` acts on
the first of them, in the first step. Its `messages` are each a step, a topic, a type and a content.
"""

import json
import subprocess
import sys
from typing import Any

import numpy as np
from gz.math7 import Vector3d
from gz.sim8 import Link, Model, TestFixture, World, world_entity

_SENDINGS = 4
"""`gz topic` does not wait to be heard. Time stands meanwhile."""


def _find(entities: Any, name: str) -> Any:
    top, _, inner = name.partition("/")
    *nested, link = inner.split("::")
    holder = world_entity(entities)
    for each in (top, *nested):  # only a World can look for the models that it holds, but any entity can be one
        holder = World(holder).model_by_name(entities, each)
    return Link(Model(holder).link_by_name(entities, link))


if __name__ == "__main__":
    _, world_file, track_file, plan_text = sys.argv
    plan = json.loads(plan_text)
    links: list[Any] = []
    track: list[list[tuple[float, float, float]]] = []

    def _before(_: Any, entities: Any) -> None:
        if not links:
            links.extend(_find(entities, name) for name in plan["links"])
            links[0].add_world_force(entities, Vector3d(*plan["kick"]))

    def _after(_: Any, entities: Any) -> None:
        track.append([(pose.x(), pose.y(), pose.z()) for pose in (each.world_pose(entities) for each in links)])

    fixture = TestFixture(world_file)
    fixture.on_pre_update(_before)
    fixture.on_post_update(_after)
    fixture.finalize()
    for step, topic, kind, content in plan["messages"]:
        if step > len(track):
            fixture.server().run(True, step - len(track), False)
        for _ in range(_SENDINGS):
            subprocess.run(["gz", "topic", "-t", topic, "-m", f"gz.msgs.{kind}", "-p", content], check=True)
    fixture.server().run(True, plan["steps"] - len(track), False)
    np.save(track_file, track)
