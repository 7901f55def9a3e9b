"""Where the walls of Nav2's sandbox truly are, read from its files without the product's readers."""

from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import collada
import numpy as np
import trimesh
from ament_index_python import get_package_share_directory
from scipy import ndimage
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

SPACING_M = 0.005
CELL_M = 0.01
HEIGHT_M = 0.12
AISLE = (0.55, 0.55)
WAFFLE_CENTRE = np.array([-0.062, 0.0])
WAFFLE_HALF_SIZE = np.array([0.135, 0.153])
"""With the centre, the rectangle round all the waffle's collision shapes, in its base's frame."""


@cache
def walls():
    """Points (x, y) along the faces of walls and pillars that a robot inside can see, as a tree."""
    models = Path(get_package_share_directory("nav2_minimal_tb3_sim"), "models")
    points = []
    for collision in ElementTree.parse(models / "turtlebot3_world/model.sdf").iter("collision"):
        pose = np.array(collision.findtext("pose").split(), float)
        solid = _solid(collision.find("geometry")[0], models)
        solid.vertices = Rotation.from_euler("xyz", pose[3:]).apply(np.array(solid.vertices)) + pose[:3]
        for start, end in trimesh.intersections.mesh_plane(solid, (0, 0, 1), (0, 0, HEIGHT_M)):
            count = int(np.linalg.norm(end - start) / SPACING_M) + 2
            points.append(np.linspace(start[:2], end[:2], count))
    return KDTree(_facing_inside(np.concatenate(points)))


def _facing_inside(outlines):
    """Those points that a flood from the aisles reaches."""
    corner = outlines.min(axis=0)
    cells = ((outlines - corner) / CELL_M).astype(int)
    is_free = np.ones(cells.max(axis=0) + 1, bool)
    is_free[*cells.T] = False
    regions, _ = ndimage.label(is_free)
    inside = regions == regions[*((AISLE - corner) / CELL_M).astype(int)]
    return outlines[ndimage.binary_dilation(inside, iterations=2)[*cells.T]]


def _solid(shape, models):
    if shape.tag == "cylinder":
        return trimesh.creation.cylinder(float(shape.findtext("radius")), float(shape.findtext("length")))
    path = models / shape.findtext("uri").removeprefix("model://")
    scale = np.array(shape.findtext("scale").split(), float) * collada.Collada(str(path)).assetInfo.unitmeter
    return trimesh.load_mesh(path).apply_scale(scale)


def turn(yaw):
    return np.array([[np.cos(yaw), -np.sin(yaw)], [np.sin(yaw), np.cos(yaw)]])


def clearance(path):
    """The least distance between a wall and the waffle, over rows of (x, y, yaw). It is 0 where they touch."""
    least = np.inf
    for pose in path:
        near_W = walls().data[walls().query_ball_point(pose[:2], 1.0)]
        near_B = (near_W - pose[:2]) @ turn(pose[2])
        outside = np.maximum(np.abs(near_B - WAFFLE_CENTRE) - WAFFLE_HALF_SIZE, 0)
        least = np.linalg.norm(outside, axis=1).min(initial=least)
    return least
