"""A script for Gazebo's own Python: `in_gazebo.py WORLD TRACK.npy STEPS FX FY FZ MODEL/LINK...`.

It saves those links' positions after each step. The force acts on the first of them, in the first step.
"""

import sys
from typing import Any

import numpy as np
from gz.math7 import Vector3d
from gz.sim8 import Link, Model, TestFixture, World, world_entity

if __name__ == "__main__":
    _, world_file, track_file, steps, *rest = sys.argv
    links: list[Any] = []
    track: list[list[tuple[float, float, float]]] = []

    def _before(_: Any, entities: Any) -> None:
        if not links:
            world = World(world_entity(entities))
            for model, link in (each.split("/") for each in rest[3:]):
                links.append(Link(Model(world.model_by_name(entities, model)).link_by_name(entities, link)))
            links[0].add_world_force(entities, Vector3d(*map(float, rest[:3])))

    def _after(_: Any, entities: Any) -> None:
        track.append([(pose.x(), pose.y(), pose.z()) for pose in (each.world_pose(entities) for each in links)])

    fixture = TestFixture(world_file)
    fixture.on_pre_update(_before)
    fixture.on_post_update(_after)
    fixture.finalize()
    fixture.server().run(True, int(steps), False)
    np.save(track_file, track)
