"""Bounding volume trees over triangles: sixteen children to a node, sixteen triangles to a leaf."""

import hashlib
import math
import threading
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sim_bridge.common.jit import inline, kernel

from .arrays import Array, aligned, padded_range
from .lanes import LANES, maximum, minimum
from .meshes import Mesh
from .vectors import enclose, load_three, load_vec, put_vec

BOX_ROWS = 6  # the lowest corner, then the highest
LEAF_ROWS = 9  # three corners
MAX_DEPTH = 8
PADDING = 4e-6  # of a mesh's size, around every box: covers the rounding of the triangle test
_AXIS_SAMPLES = 64
_KEPT_FACES = 8_000_000  # at 4 bytes each

# Sorting is most of a build, so the orders of the meshes used last are kept by content, the newest at the end.
_ORDERS: dict[bytes, Array] = {}
_ORDERS_LOCK = threading.Lock()


class Forest(NamedTuple):
    """The trees of all meshes. A triangle's *slot* is 16 times its leaf plus its lane."""

    boxes: Array  # float32 (nodes, BOX_ROWS, 16): each child's bounds; an absent child's are inverted
    children: Array  # int32 (nodes, 16): a node's number, or ~ a leaf's
    corners: Array  # float32 (leaves, LEAF_ROWS, 16), from the centre of the mesh's bounding box


class Tree(NamedTuple):
    """One mesh's place in a forest."""

    root: int
    order: Array  # int32 (leaves * 16,): the face in each of its slots; the last one is repeated to fill its leaf
    centre: Array  # of its bounding box, in the geom's frame
    half: Array  # the half-sizes of that box


def plant(meshes: Sequence[Mesh]) -> tuple[Forest, list[Tree]]:
    """Build a tree for each mesh. Their leaves follow each other in the same order."""
    levels = [_level_sizes(len(mesh.faces)) for mesh in meshes]
    nodes, leaves = sum(sum(sizes[1:]) for sizes in levels), sum(sizes[0] for sizes in levels)
    forest = Forest(
        aligned((nodes, BOX_ROWS, LANES)), aligned((nodes, LANES), np.int32), aligned((leaves, LEAF_ROWS, LANES))
    )
    forest.boxes[:, :3], forest.boxes[:, 3:] = np.inf, -np.inf
    trees, node, leaf = [], 0, 0
    for mesh, sizes in zip(meshes, levels, strict=True):
        by_axis = np.ascontiguousarray(mesh.vertices.T)
        low, high = by_axis.min(axis=1), by_axis.max(axis=1)
        centre, padding = (low + high) / 2, PADDING * float(np.max(high - low))
        order = _face_order(mesh)
        _fill_tree(mesh.vertices, mesh.faces, order, centre, padding, np.array(sizes), node, leaf, forest)
        node, leaf = node + sum(sizes[1:]), leaf + sizes[0]
        trees.append(Tree(node - 1, order, centre, (high - low) / 2 + padding))
    _forget_old_orders()
    return forest, trees


def _level_sizes(faces: int) -> list[int]:
    """Count the leaves, then the nodes of each level up to the root."""
    sizes = [math.ceil(faces / LANES)]
    while len(sizes) == 1 or sizes[-1] > 1:
        sizes.append(math.ceil(sizes[-1] / LANES))
    return sizes


def _face_order(mesh: Mesh) -> Array:
    digest = hashlib.sha256(mesh.vertices.data)
    digest.update(mesh.faces.data)
    with _ORDERS_LOCK:
        order = _ORDERS.pop(digest.digest(), None)
    if order is None:
        count = len(mesh.faces)
        order = padded_range(count, LANES)
        bounds, keys = np.empty((count, BOX_ROWS), np.float32), np.empty(count, np.float32)
        _sort_faces(mesh.vertices, mesh.faces, bounds, keys, order)
    with _ORDERS_LOCK:
        _ORDERS[digest.digest()] = order
    return order


def _forget_old_orders() -> None:
    with _ORDERS_LOCK:
        excess = sum(map(len, _ORDERS.values())) - _KEPT_FACES
        while excess > 0:
            excess -= len(_ORDERS.pop(next(iter(_ORDERS))))


@kernel
def _sort_faces(vertices: Array, faces: Array, bounds: Array, keys: Array, order: Array) -> None:
    """Order the faces so that each aligned run of 16, 32, 64, ... is compact.

    A run is halved along whichever of its boxes' six coordinates varies most, which parts large faces from small too.
    """
    count = len(faces)
    for face in range(count):
        for axis in range(3):
            a, b, c = vertices[faces[face, 0], axis], vertices[faces[face, 1], axis], vertices[faces[face, 2], axis]
            bounds[face, axis], bounds[face, 3 + axis] = min(a, b, c), max(a, b, c)
    half = LANES
    while 2 * half < count:
        half *= 2
    while half >= LANES:
        for begin in range(0, count - half, 2 * half):
            end = min(begin + 2 * half, count)
            axis = _widest_axis(bounds, order, begin, end)
            for slot in range(begin, end):
                keys[slot] = bounds[order[slot], axis]
            _partition(keys, order, begin, begin + half, end)
        half //= 2


@inline
def _widest_axis(bounds: Array, order: Array, begin: int, end: int) -> int:
    best, widest = 0, -1.0
    for axis in range(BOX_ROWS):
        low = high = bounds[order[begin], axis]
        for slot in range(begin, end, 1 + (end - begin) // _AXIS_SAMPLES):
            low, high = min(low, bounds[order[slot], axis]), max(high, bounds[order[slot], axis])
        if high - low > widest:
            best, widest = axis, high - low
    return best


@inline
def _partition(keys: Array, order: Array, begin: int, middle: int, end: int) -> None:
    """Rearrange both arrays so that no key before `middle` exceeds a key from there on (quickselect)."""
    while end - begin > 1:
        a, b, c = keys[begin], keys[(begin + end) // 2], keys[end - 1]
        pivot = max(min(a, b), min(max(a, b), c))
        split = _move_to_front(keys, order, begin, end, pivot)
        if split == begin:  # The pivot is the least key: set all its equals aside.
            split = _move_to_front(keys, order, begin, end, np.nextafter(pivot, np.float32(np.inf)))
            if split >= middle or split == begin:
                return
        begin, end = (split, end) if split <= middle else (begin, split)


@inline
def _move_to_front(keys: Array, order: Array, begin: int, end: int, limit: float) -> int:
    """Move the keys below `limit` to the front without branching, and return where the rest begin."""
    split = begin
    for slot in range(begin, end):
        key, face = keys[slot], order[slot]
        keys[slot], order[slot] = keys[split], order[split]
        keys[split], order[split] = key, face
        split += key < limit
    return split


@kernel
def _fill_tree(
    vertices: Array,
    faces: Array,
    order: Array,
    centre: Array,
    padding: float,
    sizes: Array,
    first_node: int,
    first_leaf: int,
    forest: Forest,
) -> None:
    """Write a mesh's leaves, then its nodes from the lowest level up."""
    for slot in range(len(order)):
        for corner in range(3):
            for axis in range(3):
                value = vertices[faces[order[slot], corner], axis] - centre[axis]
                forest.corners[first_leaf + slot // LANES, 3 * corner + axis, slot % LANES] = value
    first_child = first_leaf
    for level in range(len(sizes) - 1):
        for index in range(sizes[level]):
            child, node, lane = first_child + index, first_node + index // LANES, index % LANES
            if level == 0:
                a, b, c = load_three(forest.corners, child * LEAF_ROWS)
                low, high = minimum(minimum(a, b), c) - padding, maximum(maximum(a, b), c) + padding
            else:
                low, high = load_vec(forest.boxes, child * BOX_ROWS), load_vec(forest.boxes, child * BOX_ROWS + 3)
            low, high = enclose(low, high)
            put_vec(forest.boxes, node * BOX_ROWS, lane, low)
            put_vec(forest.boxes, node * BOX_ROWS + 3, lane, high)
            forest.children[node, lane] = ~child if level == 0 else child
        first_child, first_node = first_node, first_node + sizes[level + 1]
