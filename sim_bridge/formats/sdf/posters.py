"""Planes that Gazebo Classic's worlds stand upright, as posters, signs and markers.

Classic never turns a plane's collision with its model, so these cut no world in two there.
"""

import math
from dataclasses import replace

import numpy as np

from sim_bridge.common.frames import Pose
from sim_bridge.common.notes import Notes
from sim_bridge.description.geometry import Box, Plane
from sim_bridge.description.links import Link, Shape
from sim_bridge.description.world import StaticModel

_THICKNESS_M = 0.01
_UPRIGHT_BELOW = math.cos(math.radians(60))
"""The vertical part of a normal."""


def bound_posters(model: StaticModel, notes: Notes) -> StaticModel:
    """Each collision plane that its link's pose stands upright becomes a thin box of the plane's size."""

    def bounded(shape: Shape, X_WL: Pose) -> Shape:
        if not (isinstance(shape.geometry, Plane) and _is_upright(X_WL) and _is_upright(X_WL @ shape.pose)):
            return shape
        notes.add("repair", shape.place, "a plane that its model's pose stands upright collides only within its size.")
        X_PB = Pose(np.array([0, 0, -_THICKNESS_M / 2]))
        return replace(shape, geometry=Box(size=(*shape.geometry.size, _THICKNESS_M)), pose=shape.pose @ X_PB)

    def with_bounds(link: Link, X_ML: Pose) -> Link:
        return replace(link, collisions=tuple(bounded(shape, model.X_WM @ X_ML) for shape in link.collisions))

    return replace(model, links=tuple((with_bounds(link, X_ML), X_ML) for link, X_ML in model.links))


def _is_upright(X_WA: Pose) -> bool:
    return bool(abs(X_WA.rotation[2, 2]) < _UPRIGHT_BELOW)
