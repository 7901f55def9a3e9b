"""A sheet against all targets, nearest first. Whatever lies beside its rays or behind their hits is passed over."""

import math
from typing import NamedTuple

from sim_bridge.common.jit import inline, routine

from .arrays import Array
from .clusters import cast_listed, list_rays
from .geometry import AXES, CENTRE, HALF, TARGET_ROWS, Geoms, Targets
from .lanes import LANES, Floats, Vec, fma, where
from .moves import bits, first_bit, greatest, item, lane_numbers, least, load, store
from .shapes import MESH, beam_span, hit_primitive, make_beam
from .sheets import (
    DEPTH,
    LEAF_SCRATCH_ROWS,
    OUTLINE_ROWS,
    RAY_ROWS,
    START,
    WHOLE,
    Outline,
    Projection,
    Sheet,
    begin,
    box_outline,
    load_outline,
    lower_depths,
    pick_outline,
    ray_of,
    reaches,
    record,
    store_outline,
)
from .trees import BOX_ROWS, LEAF_ROWS, Forest
from .triangles import draw_leaf
from .vectors import Frame, into, load_three, load_vec, max_component, pick_three, pick_vec

_SLACK = 1e-5  # metres and radians by which a beam is widened, against rounding


class Stage(NamedTuple):
    """All that one cast may hit."""

    geoms: Geoms
    forest: Forest
    targets: Targets


@inline
def target_frame(table: Array, target: int) -> tuple[Vec, Frame, Vec]:
    """Put a target's centre, axes and half-sizes in every lane."""
    row, lane = target // LANES * TARGET_ROWS, target % LANES
    return pick_vec(table, row + CENTRE, lane), pick_three(table, row + AXES, lane), pick_vec(table, row + HALF, lane)


@inline
def _turned(frame: Frame, axes: Frame) -> Frame:
    return into(frame, axes[0]), into(frame, axes[1]), into(frame, axes[2])


@inline
def _placed(centre: Vec, axes: Frame, point: Vec) -> Vec:
    return fma(axes[0], point.x, fma(axes[1], point.y, fma(axes[2], point.z, centre)))


@inline
def _in_box(rays: Outline, start: Floats, apex: Vec, axes: Frame, half: Vec, wander: Floats, is_parallel: bool) -> int:
    """Return the lanes of which some ray may cross a box, as bits. The sheet's frame is given in the box's."""
    middle = fma(axes[0], rays[0] + rays[1], axes[1] * (rays[2] + rays[3])) * 0.5
    wide = fma(fma(abs(axes[0]), rays[1] - rays[0], abs(axes[1]) * (rays[3] - rays[2])), 0.5, _SLACK)
    margin = fma(max_component(abs(apex)), 1e-6, wander + _SLACK)
    low, high, fewest, most = apex - margin, apex + margin, axes[2], axes[2]
    if is_parallel:
        low, high = low + middle - wide, high + middle + wide
    else:
        fewest, most = fewest + middle - wide, most + middle + wide
    enter, leave = beam_span(make_beam(low, high, fewest, most), -half, half, (start, rays[4]))
    return bits(enter <= leave)


@inline
def _draw_primitive(
    kind: int, table: Array, target: int, start: Floats, for_shadows: bool, projection: Projection, sheet: Sheet
) -> None:
    rays, hits, bounds, _, _, _ = sheet
    centre, frame, half = target_frame(table, target)
    apex, axes = into(frame, projection.apex - centre), _turned(frame, projection.axes)
    wander, is_parallel = projection.wander, projection.is_parallel
    blocks = _in_box(load_outline(bounds, WHOLE * OUTLINE_ROWS), start, apex, axes, half, wander, is_parallel)
    while blocks:
        block = first_bit(blocks)
        blocks &= blocks - 1
        own = load_outline(bounds, block * OUTLINE_ROWS)
        changed, packets = 0, _in_box(own, start, apex, axes, half, wander, is_parallel)
        while packets:
            index = first_bit(packets)
            packets &= packets - 1
            packet = block * LANES + index
            origin, direction = ray_of(rays, packet, apex, axes, is_parallel, projection.is_moving)
            t = hit_primitive(kind, half, origin, direction, load(rays, packet * RAY_ROWS + START), for_shadows)
            changed |= record(rays, hits, packet, t, target, 0, for_shadows) << index
        lower_depths(rays, bounds, block, changed)


@inline
def _blocks_at(bounds: Array, outline: Outline) -> int:
    """Return the blocks of which some packet may hit a shape, as bits."""
    blocks = todo = bits(reaches(load_outline(bounds, WHOLE * OUTLINE_ROWS), outline))
    while todo:
        block = first_bit(todo)
        todo &= todo - 1
        blocks ^= (bits(reaches(load_outline(bounds, block * OUTLINE_ROWS), outline)) == 0) << block
    return blocks


@inline
def _draw_mesh(
    forest: Forest,
    root: int,
    table: Array,
    target: int,
    own: Outline,
    rays: Outline,
    start: Floats,
    for_shadows: bool,
    projection: Projection,
    sheet: Sheet,
) -> None:
    """Walk its tree depth first, nearest child first. `own` is its outline, `rays` the sheet's."""
    _, _, bounds, scratch, path, _ = sheet
    centre, frame, _ = target_frame(table, target)
    centre, axes = into(projection.duals, centre - projection.apex), _turned(projection.duals, frame)
    level, node, blocks = -1, root, _blocks_at(bounds, own)
    if not blocks:
        return
    while True:
        if node >= 0:
            low, high = load_vec(forest.boxes, node * BOX_ROWS), load_vec(forest.boxes, node * BOX_ROWS + 3)
            middle, half = _placed(centre, axes, (low + high) * 0.5), (high - low) * 0.5
            outline = box_outline(middle, axes, half, start, projection.wander, projection.is_parallel)
            depths = where(reaches(rays, outline) & (half.x >= 0.0), outline[4], math.inf)
            outline, count = (outline[0], outline[1], outline[2], outline[3], depths), -1
            if item(forest.children, node, 0) < 0:
                count = list_rays(own, outline, rays, blocks, bits(projection.grid.x > 0.0) != 0, sheet)
                cast_listed(forest, node, outline, centre, axes, target, count, for_shadows, projection, sheet)
            if count < 0:
                level += 1
                path[level] = node
                store_outline(scratch, LEAF_SCRATCH_ROWS + level * OUTLINE_ROWS, outline)
        if level < 0:
            return
        row, node = LEAF_SCRATCH_ROWS + level * OUTLINE_ROWS, -1
        depths = load(scratch, row + DEPTH)
        nearest = least(depths)
        if not bits(load(bounds, WHOLE * OUTLINE_ROWS + DEPTH) > nearest):
            level -= 1
            continue
        lane = first_bit(bits(depths == nearest))
        own = pick_outline(scratch, row, lane)
        blocks = _blocks_at(bounds, own)
        store(scratch, row + DEPTH, where(lane_numbers() == lane, math.inf, depths))
        if blocks:
            node = item(forest.children, path[level], lane)
            if node < 0:
                a, b, c = load_three(forest.corners, ~node * LEAF_ROWS)
                corners = _placed(centre, axes, a), _placed(centre, axes, b), _placed(centre, axes, c)
                draw_leaf(corners, ~node, target, blocks, start, for_shadows, projection, sheet)


@routine
def trace(stage: Stage, projection: Projection, count: int, for_shadows: bool, sheet: Sheet) -> None:
    """Find the first hit with START <= t < T of each ray in `count` packets.

    `for_shadows`, any hit on the front of a geom that casts them will do, and its depth is not kept. So a light
    shines out of the lamp that it is in.
    """
    geoms, forest, (chosen, table) = stage
    rays, start = begin(sheet.rays, sheet.hits, sheet.bounds, count, projection.grid)
    for group in range(len(table)):
        row = group * TARGET_ROWS
        centre = into(projection.duals, load_vec(table, row + CENTRE) - projection.apex)
        axes, half = _turned(projection.duals, load_three(table, row + AXES)), load_vec(table, row + HALF)
        outline = box_outline(centre, axes, half, start, projection.wander, projection.is_parallel)
        todo = bits(reaches(rays, outline) & (half.x >= 0.0))
        while todo:
            target = group * LANES + first_bit(todo)
            geom = chosen[target]
            if for_shadows and not geoms.casts_shadows[geom]:
                pass
            elif geoms.kind[geom] == MESH:
                store_outline(sheet.scratch, 0, outline)
                own = pick_outline(sheet.scratch, 0, first_bit(todo))
                _draw_mesh(forest, geoms.root[geom], table, target, own, rays, start, for_shadows, projection, sheet)
            else:
                _draw_primitive(geoms.kind[geom], table, target, start, for_shadows, projection, sheet)
            rays = (rays[0], rays[1], rays[2], rays[3], greatest(load(sheet.bounds, WHOLE * OUTLINE_ROWS + DEPTH)))
            todo &= (todo - 1) & bits(outline[4] < rays[4])
