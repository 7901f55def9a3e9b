"""`<population>`: copies of a model, spread over a region."""

import math
import zlib
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from sim_bridge.common.frames import Array, Pose
from sim_bridge.common.validation import Settings, Vector
from sim_bridge.description.geometry import Box, Cylinder
from sim_bridge.formats.elements import Element
from sim_bridge.formats.sdf.shapes import read_form
from sim_bridge.formats.sdf.size import Size
from sim_bridge.formats.sdf.values import read_pose, relative_to, write_pose

_Count = Annotated[int, Field(ge=1)]
_SAMPLES_FOR_EACH = 20
_MOST_EVENED = 2000
"""Up to this many models, a uniform spread is evened out. More are as even as chance makes them."""


class _Distribution(Settings):
    type: Literal["random", "uniform", "grid", "linear-x", "linear-y", "linear-z"] = "random"
    model_count: _Count = 1
    rows: _Count = 1
    cols: _Count = 1
    step: Vector = (0.5, 0.5, 0)


def populate(world: Element) -> None:
    """Adds the copies, named as Gazebo Classic names them. The same file always gives the same places."""
    populations = list(world.all("population"))
    if not populations:
        return
    size = Size.of(world)
    for population in populations:
        model = population.child("model")
        paths = {key: f"distribution/{key} {key}" for key in _Distribution.model_fields}
        spread = population.pick(_Distribution, **paths)
        count = spread.rows * spread.cols if spread.type == "grid" else spread.model_count
        size = size.plus(Size.of(model), population.place, count)
        X_BP = read_pose(population)
        for index, position in enumerate(_positions(population, spread, count)):
            clone = world.add_copy(model)
            clone.node.set("name", f"{model.require('name')}_clone_{index}")
            write_pose(clone, Pose(X_BP.apply(position)))
            clone.child("pose").node.set("relative_to", relative_to(population))
        population.remove()


def _positions(population: Element, spread: _Distribution, count: int) -> Array:
    """(count, 3), in the population's frame. A box is centred there, and a cylinder stands on it."""
    if spread.type == "grid":
        rows, columns = np.divmod(np.arange(count), spread.cols)
        cells = np.column_stack([columns - (spread.cols - 1) / 2, rows - (spread.rows - 1) / 2, np.zeros(count)])
        return cells * spread.step
    region = population.first("box", "cylinder")
    form = read_form(region) if region else None
    if form is None or (spread.type.startswith("linear") and not isinstance(form.geometry, Box)):
        wanted = "a <box>" if spread.type.startswith("linear") else "a <box> or a <cylinder>"
        raise population.place.error(f"a {spread.type} <population> needs {wanted} as its region.")
    if spread.type.startswith("linear"):
        shares = np.full((count, 3), 0.5)
        shares[:, "xyz".index(spread.type[-1])] = (np.arange(count) + 0.5) / count
    else:
        random = np.random.default_rng(zlib.crc32(population.get("name").encode()))
        is_evened = spread.type == "uniform" and count <= _MOST_EVENED
        shares = random.random((count * _SAMPLES_FOR_EACH if is_evened else count, 3))
    points = _in_region(shares, form.geometry)
    return _farthest_apart(points, count) if len(points) > count else points


def _in_region(shares: Array, region: object) -> Array:
    if isinstance(region, Box):
        return (shares - 0.5) * region.size
    assert isinstance(region, Cylinder)
    radius, angle = region.radius * np.sqrt(shares[:, 0]), math.tau * shares[:, 1]
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle), region.length * shares[:, 2]])


def _farthest_apart(points: Array, count: int) -> Array:
    chosen, nearest = [0], np.full(len(points), np.inf)
    while len(chosen) < count:
        nearest = np.minimum(nearest, np.square(points - points[chosen[-1]]).sum(axis=1))
        chosen.append(int(nearest.argmax()))
    return points[chosen]
