"""A leaf's sixteen triangles against a sheet: set up all at once, then each drawn on the packets that it may cover."""

import math

from sim_bridge.common.jit import inline

from .arrays import Array
from .lanes import LANES, Floats, Mask, Vec, copysign, floor, fma, maximum, minimum, where
from .moves import bits, first_bit, item, load, spread, store, vec
from .sheets import (
    DEPTH,
    NEAREST,
    OUTLINE_ROWS,
    OX,
    OY,
    RAY_ROWS,
    START,
    WHOLE,
    Outline,
    Projection,
    Sheet,
    U,
    V,
    load_outline,
    lower_depths,
    pick_outline,
    reaches,
    record,
    store_outline,
)
from .vectors import Frame, cross, dot, load_three, max_component, min_component, pick_three, pick_vec, store_vec

# Rows of a sheet's scratch. A ray's three edge values are u times the first Vec of _EDGES, v times the second, and
# the third: in metres, how far inside each edge it passes. _WAYS has the same for the ray's moment, if it is moving.
_OUTLINE, _EDGES, _WAYS, _NORMAL, _PLANE, _SLACK = 0, 5, 14, 23, 26, 29
_ROUNDING = 2e-7  # of a corner's distance. A triangle is so much wider, so that no ray passes between two


@inline
def _outline(a: Vec, b: Vec, c: Vec, margin: Floats, start: Floats, is_parallel: bool) -> tuple[Outline, Floats]:
    """Return it with the farthest depth. One that reaches behind the apex may be anywhere."""
    near, far = minimum(minimum(a.z, b.z), c.z), maximum(maximum(a.z, b.z), c.z)
    if not is_parallel:
        over_a, over_b, over_c = 1.0 / maximum(a.z, NEAREST), 1.0 / maximum(b.z, NEAREST), 1.0 / maximum(c.z, NEAREST)
        a, b, c = a * over_a, b * over_b, c * over_c
        margin = where(near > NEAREST, margin * maximum(maximum(over_a, over_b), over_c), 1e30)
    low, high = minimum(minimum(a, b), c) - margin, maximum(maximum(a, b), c) + margin
    return (low.x, high.x, low.y, high.y, where(far >= start, near, math.inf)), far


@inline
def _edge(a: Vec, b: Vec, side: Floats, is_parallel: bool) -> tuple[Vec, Vec]:
    """Return the factors of u, v and 1, and those of the moment. The triangle across the edge gets their negatives."""
    way = b - a
    way *= side / maximum(max_component(abs(way)), 1e-30)
    normal = cross((a + b) * 0.5, way)
    return (vec(-way.y, way.x, normal.z) if is_parallel else normal), way


@inline
def _store_by_axis(scratch: Array, row: int, a: Vec, b: Vec, c: Vec) -> None:
    store_vec(scratch, row, vec(a.x, b.x, c.x))
    store_vec(scratch, row + 3, vec(a.y, b.y, c.y))
    store_vec(scratch, row + 6, vec(a.z, b.z, c.z))


@inline
def _set_up(corners: Frame, start: Floats, for_shadows: bool, projection: Projection, scratch: Array) -> int:
    """Fill the scratch rows, from corners in the sheet's frame. Return the triangles that some ray may hit, as bits."""
    a, b, c = corners
    is_parallel, wander, grid = projection.is_parallel, projection.wander, projection.grid
    bias = max_component(maximum(maximum(abs(a), abs(b)), abs(c))) * _ROUNDING
    slack = fma(bias, 4.0, wander)
    outline, far = _outline(a, b, c, slack, start, is_parallel)
    wanted = outline[4] < math.inf
    if bits(grid.x > 0.0):
        wanted &= floor(fma(outline[1], grid.x, 0.501)) >= fma(outline[0], grid.x, 0.499)
        wanted &= floor(fma(outline[3], grid.y, 0.501)) >= fma(outline[2], grid.y, 0.499)
        if not bits(wanted):
            return 0

    ab, bc, ca = b - a, c - b, a - c
    lengths = vec(dot(ab, ab), dot(bc, bc), dot(ca, ca))
    longest = max_component(lengths)  # the other two give a sliver's normal more exactly
    not_ab, not_bc = lengths.x < longest, lengths.y < longest
    normal = cross(where(not_ab, where(not_bc, ab, ca), bc), where(not_ab, where(not_bc, bc, ab), ca))
    offset, area = dot(normal, a), max_component(abs(normal))
    side = copysign(spread(1.0), normal.z if is_parallel else offset)
    if for_shadows:
        wanted &= side < 0.0
    first, second, third = (
        _edge(a, b, side, is_parallel),
        _edge(b, c, side, is_parallel),
        _edge(c, a, side, is_parallel),
    )
    store_outline(scratch, _OUTLINE, outline)
    _store_by_axis(scratch, _EDGES, first[0], second[0], third[0])
    store_vec(scratch, _NORMAL, normal)
    store_vec(scratch, _PLANE, vec(offset, far, bias))
    if projection.is_moving:
        _store_by_axis(scratch, _WAYS, first[1], second[1], third[1])
        slack = where(abs(offset) > area * slack, slack, math.inf)  # else rays may start on either side of it
    store(scratch, _SLACK, slack)
    return bits(wanted & (area > 0.0))


@inline
def _may_cover(outline: Outline, edges: Frame, slack: Floats, rays: Outline) -> Mask:
    best = maximum(edges[0] * rays[0], edges[0] * rays[1]) + maximum(edges[1] * rays[2], edges[1] * rays[3]) + edges[2]
    return reaches(rays, outline) & (min_component(best) >= -slack)


@inline
def _covers(scratch: Array, lane: int, edges: Frame, rays: Array, row: int, is_moving: bool) -> Mask:
    """Tell which rays of a packet pass through one triangle."""
    u, v, bias = load(rays, row + U), load(rays, row + V), spread(item(scratch, _PLANE + 2, lane))
    inside = fma(edges[0], u, fma(edges[1], v, edges[2]))
    if is_moving:
        x, y, ways = load(rays, row + OX), load(rays, row + OY), pick_three(scratch, _WAYS, lane)
        inside = fma(ways[0], y, fma(ways[1], -x, fma(ways[2], v * x - u * y, inside)))
    below, above = -min_component(inside), max_component(inside)
    is_clear = maximum(below, above) > bias * 3.0  # of a triangle that is seen edge-on, all three are about 0
    return (minimum(below, above) <= bias) & is_clear


@inline
def _depth(scratch: Array, lane: int, rays: Array, row: int, is_parallel: bool, is_moving: bool) -> Floats:
    """Return the depth at which each ray of a packet meets one triangle's plane, within those of its corners."""
    normal, plane = pick_vec(scratch, _NORMAL, lane), pick_vec(scratch, _PLANE, lane)
    offset, tilt = plane.x, fma(normal.x, load(rays, row + U), normal.y * load(rays, row + V))
    if is_moving:
        offset -= fma(normal.x, load(rays, row + OX), normal.y * load(rays, row + OY))
    t = (offset - tilt) / normal.z if is_parallel else offset / (tilt + normal.z)
    return minimum(maximum(t, spread(item(scratch, _OUTLINE + DEPTH, lane))), plane.y)


@inline
def draw_leaf(
    corners: Frame,
    leaf: int,
    target: int,
    blocks: int,
    start: Floats,
    for_shadows: bool,
    projection: Projection,
    sheet: Sheet,
) -> None:
    """Record the hits in the blocks whose bits are set. `corners` are in the sheet's frame."""
    rays, hits, bounds, scratch, _, _ = sheet
    wanted = _set_up(corners, start, for_shadows, projection, scratch)
    while blocks and wanted:
        block = first_bit(blocks)
        blocks &= blocks - 1
        whole = pick_outline(bounds, WHOLE * OUTLINE_ROWS, block)
        covers = _may_cover(load_outline(scratch, _OUTLINE), load_three(scratch, _EDGES), load(scratch, _SLACK), whole)
        triangles = wanted & bits(covers)
        if not triangles:
            continue
        own = load_outline(bounds, block * OUTLINE_ROWS)
        changed = 0
        while triangles:
            lane = first_bit(triangles)
            triangles &= triangles - 1
            edges, slack = pick_three(scratch, _EDGES, lane), spread(item(scratch, _SLACK, lane))
            packets = bits(_may_cover(pick_outline(scratch, _OUTLINE, lane), edges, slack, own))
            while packets:
                index = first_bit(packets)
                packets &= packets - 1
                packet = block * LANES + index
                inside = _covers(scratch, lane, edges, rays, packet * RAY_ROWS, projection.is_moving)
                if bits(inside):
                    t = _depth(scratch, lane, rays, packet * RAY_ROWS, projection.is_parallel, projection.is_moving)
                    t = where(inside & (t >= load(rays, packet * RAY_ROWS + START)), t, math.inf)
                    changed |= record(rays, hits, packet, t, target, leaf * LANES + lane, for_shadows) << index
        lower_depths(rays, bounds, block, changed)
