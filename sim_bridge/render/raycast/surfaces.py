"""The normal and the colour of the surface where a packet's rays hit."""

import math
from typing import Any, NamedTuple, TypeAlias

from sim_bridge.common.jit import inline

from .arrays import Array
from .blocks import Block, target_frame
from .geometry import Geoms, Targets
from .lanes import LANES, Floats, Ints, Mask, Vec, copysign, fma, maximum, minimum, sqrt, where
from .materials import CUBE, MAPPED, PLAIN, PLANAR, WRAPPED, Looks
from .moves import bits, first_bit, gather, item, load, spread, vec
from .shapes import BOX, CAPSULE, ELLIPSOID, MESH, primitive_normal
from .textures import cube_coordinates, sample
from .trees import LEAF_ROWS, Forest
from .vectors import constant, cross, dot, into, load_vec, max_component, out_of, triple, unit

_CREASE = 0.8  # as in MuJoCo, a vertex normal whose cosine to its face's is smaller gives way to the face's

Place: TypeAlias = tuple[Floats, Floats, Floats]  # texture coordinates u and v, and their change per metre


class Surface(NamedTuple):
    """The surface at each ray's hit. All is zero where a ray missed."""

    normal: Vec  # unit, in the world's axes, on the ray's side
    colour: Vec  # of the geom or material, 0..1
    texture: Vec  # multiplies the lit colour; 1 where there is none
    finish: Vec  # emission, specular and shininess
    alpha: Floats


@inline
def surface_at(
    geoms: Geoms, forest: Forest, looks: Looks, targets: Targets, block: Block, packet: int, width: Floats
) -> Surface:
    """Describe a packet's hits. `width` is each ray's width there in metres, over which textures are averaged."""
    origin_W, direction_W = load_vec(block.origin, 3 * packet), load_vec(block.direction, 3 * packet)
    point_W, hit = fma(direction_W, load(block.t, packet), origin_W), load(block.target, packet)
    normal_W = colour = finish = constant(0.0, 0.0, 0.0)
    texture = constant(1.0, 1.0, 1.0)
    alpha = spread(0.0)
    todo = bits(hit >= 0)
    while todo:
        target = item(block.target, packet, first_bit(todo))
        mine = hit == target
        todo &= ~bits(mine)
        geom = targets.geom[target]
        kind, material = geoms.kind[geom], looks.materials[geom]
        centre, axes, half = target_frame(targets, target)
        point = into(axes, point_W - centre)
        place = (spread(0.0), spread(0.0), spread(0.0))
        if kind == MESH:
            slots = where(mine, load(block.slot, packet), item(block.slot, packet, first_bit(bits(mine))))
            normal, place = _on_triangle(forest, looks, slots, point, material.mapping == MAPPED)
        else:
            normal = primitive_normal(kind, half, point)
        normal_W = where(mine, out_of(axes, normal), normal_W)
        colour = where(mine, triple(material.rgba), colour)
        alpha = where(mine, spread(material.rgba[3]), alpha)
        finish = where(mine, constant(material.emission, material.specular, material.shininess), finish)
        if material.mapping != PLAIN:
            smear = width / abs(dot(normal_W, unit(direction_W)))
            if material.mapping == WRAPPED:
                place = _unwrap(kind, half, point, normal)
            texture = where(mine, _texture(looks, material, point, place, smear, mine), texture)
    return Surface(normal_W * copysign(1.0, -dot(normal_W, direction_W)), colour, texture, finish, alpha)


@inline
def _gather_vec(array: Array, first: Ints, step: int) -> Vec:
    return vec(gather(array, first), gather(array, first + step), gather(array, first + 2 * step))


@inline
def _on_triangle(forest: Forest, looks: Looks, slots: Ints, point: Vec, mapped: bool) -> tuple[Vec, Place]:
    """Return the smoothed normal at a point of each slot's triangle, and if `mapped`, its place in the texture."""
    first = (slots >> 4) * (LEAF_ROWS * LANES) + (slots & 15)
    a = _gather_vec(forest.corners, first, LANES)
    ab = _gather_vec(forest.corners, first + 3 * LANES, LANES) - a
    ac = _gather_vec(forest.corners, first + 6 * LANES, LANES) - a
    area = cross(ab, ac)
    inverse_area = 1.0 / sqrt(maximum(dot(area, area), 1e-36))
    flat = area * inverse_area
    at_b = dot(cross(point - a, ac), flat) * inverse_area
    at_c = dot(cross(ab, point - a), flat) * inverse_area
    weights = (1.0 - at_b - at_c, at_b, at_c)
    normal = constant(0.0, 0.0, 0.0)
    for corner in range(3):
        given = _gather_vec(looks.normals, gather(looks.normal_faces, slots * 3 + corner) * 3, 1)
        normal = fma(where(dot(given, flat) >= _CREASE, given, flat), weights[corner], normal)
    if not mapped:
        return unit(normal), (spread(0.0), spread(0.0), spread(0.0))
    i, j, k = (
        gather(looks.uv_faces, slots * 3) * 2,
        gather(looks.uv_faces, slots * 3 + 1) * 2,
        gather(looks.uv_faces, slots * 3 + 2) * 2,
    )
    u = vec(gather(looks.uvs, i), gather(looks.uvs, j), gather(looks.uvs, k))
    v = vec(gather(looks.uvs, i + 1), gather(looks.uvs, j + 1), gather(looks.uvs, k + 1))
    mix, uv_area = vec(weights[0], at_b, at_c), cross(u, v)
    return unit(normal), (dot(u, mix), dot(v, mix), sqrt(abs(uv_area.x + uv_area.y + uv_area.z) * inverse_area))


@inline
def _turns(y: Floats, x: Floats) -> Floats:
    """Return atan2(y, x) in turns, from 0 to 1, to within 2e-6."""
    ratio = minimum(abs(x), abs(y)) / maximum(maximum(abs(x), abs(y)), 1e-30)
    series = spread(0.0)
    for coefficient in (0.0208351, -0.0851330, 0.1801410, -0.3302995, 0.9998660):
        series = fma(series, ratio * ratio, coefficient)
    turns = series * ratio * (0.5 / math.pi)
    turns = where(abs(y) > abs(x), 0.25 - turns, turns)
    turns = where(x < 0.0, 0.5 - turns, turns)
    return where(y < 0.0, 1.0 - turns, turns)


@inline
def _unwrap(kind: int, half: Vec, point: Vec, normal: Vec) -> Place:
    """Return MuJoCo's texture coordinates on a primitive: each face, side or cap holds the whole image."""
    p, rate = point / half, 0.5 / half
    on_end = abs(normal.z) > 0.5
    if kind == BOX:
        on_x = abs(normal.x) > 0.5
        u, v = fma(where(on_x, p.y, p.x), 0.5, 0.5), fma(where(on_end, p.y, p.z), -0.5, 0.5)
        return u, v, maximum(where(on_x, rate.y, rate.x), where(on_end, rate.y, rate.z))
    around, from_top = _turns(p.y, p.x), _turns(sqrt(fma(p.x, p.x, p.y * p.y)), normal.z if kind == CAPSULE else p.z)
    if kind == ELLIPSOID:
        return around, from_top * 2.0, max_component(rate) * 0.5
    if kind == CAPSULE:
        along = point.z / (half.z - half.x)
        on_cap = from_top * 4.0 - where(along < 0.0, spread(1.0), 0.0)
        return around, where(abs(along) > 1.0, on_cap, fma(along, -0.5, 0.5)), rate.x * 0.5
    u, v = where(on_end, fma(p.x, 0.5, 0.5), around), fma(where(on_end, p.y, -p.z), 0.5, 0.5)
    return u, v, where(on_end, rate.x, maximum(rate.x * (1.0 / math.pi), rate.z))


@inline
def _texture(looks: Looks, material: Any, point: Vec, place: Place, smear: Floats, wanted: Mask) -> Vec:
    """Look up a material's texture, averaged over `smear` metres. `place` counts where it is MAPPED or WRAPPED."""
    scale = triple(material.scale)
    scaled = fma(point, scale, triple(material.shift))
    rate = maximum(abs(scale.x), abs(scale.y))
    if material.mapping == CUBE:
        at, rate = cube_coordinates(scaled), max_component(scale) * 0.5 / max_component(abs(scaled))
    elif material.mapping == PLANAR:
        at = scaled.x, scaled.y, spread(0)
    else:
        at, rate = (place[0] * scale.x, place[1] * scale.y, spread(0)), rate * place[2]
    return sample(looks.textures, material.level, material.mapping != CUBE, at, smear * rate, wanted)
