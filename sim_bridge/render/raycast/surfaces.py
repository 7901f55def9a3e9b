"""The normal and the colour of the surface where a packet's rays hit."""

import math
from typing import Any, NamedTuple, TypeAlias

from sim_bridge.common.jit import inline

from .arrays import Array
from .lanes import Floats, Ints, Mask, Vec, copysign, fma, inverse_sqrt, maximum, minimum, sqrt, to_ints, where
from .materials import CUBE, MAPPED, PLAIN, PLANAR, WRAPPED, Looks
from .moves import bits, first_bit, item, load, spread, vec
from .shapes import BOX, CAPSULE, ELLIPSOID, MESH, primitive_normal
from .sheets import HIT_ROWS, SLOT, TARGET
from .textures import Textures, cube_coordinates, sample
from .tracing import Stage, target_frame
from .trees import LEAF_ROWS
from .vectors import Frame, constant, cross, dot, into, max_component, out_of, pick_run, pick_three, triple, unit

_CREASE = 0.8  # as in MuJoCo, a vertex normal whose cosine to its face's is smaller gives way to the face's

Place: TypeAlias = tuple[Floats, Floats, Floats]  # texture coordinates u and v, and their change per metre


class Surface(NamedTuple):
    """The surface at each ray's hit. All is zero where a ray missed."""

    normal: Vec  # unit, in the world's axes, on the ray's side
    colour: Vec  # of the geom or material, 0..1
    texture: Vec  # multiplies the lit colour; 1 where there is none
    finish: Vec  # emission, specular and shininess
    alpha: Floats  # of the geom or material
    cover: Floats  # the texture's alpha
    facet: Ints  # differs across a crease of one geom


@inline
def surface_at(
    stage: Stage, looks: Looks, hits: Array, packet: int, point_W: Vec, heading_W: Vec, width: Floats, most_taps: int
) -> Surface:
    """Describe a packet's hits. `width` is each ray's width there in metres, over which textures are averaged.

    A texture that is seen at a slant is read at up to `most_taps` places along the slope. With 0, its filter is rough.
    """
    geoms, forest, (chosen, table) = stage
    hit, slots = load(hits, packet * HIT_ROWS + TARGET), load(hits, packet * HIT_ROWS + SLOT)
    normal_W = colour = finish = constant(0.0, 0.0, 0.0)
    texture, alpha, cover, facet = constant(1.0, 1.0, 1.0), spread(0.0), spread(1.0), spread(0)
    todo = bits(hit >= 0)
    while todo:
        target = item(hits, packet * HIT_ROWS + TARGET, first_bit(todo))
        mine = hit == target
        todo &= ~bits(mine)
        geom = chosen[target]
        kind, material = geoms.kind[geom], looks.materials[geom]
        centre, axes, half = target_frame(table, target)
        point, heading = into(axes, point_W - centre), into(axes, heading_W)
        place, drift = (spread(0.0), spread(0.0), spread(0.0)), heading
        if kind == MESH:
            is_mapped, own = material.mapping == MAPPED, slots
            triangle = _triangles(forest.corners, looks, hits, packet * HIT_ROWS + SLOT, bits(mine), is_mapped)
            normal, place, drift = _on_triangle(triangle, point, heading, is_mapped)
        else:
            normal = primitive_normal(kind, half, point)
            own = to_ints(maximum(dot(normal, constant(1.5, 2.5, 3.5)), -9.0))
        normal_W, facet = where(mine, out_of(axes, normal), normal_W), where(mine, own, facet)
        colour = where(mine, triple(material.rgba), colour)
        alpha = where(mine, spread(material.rgba[3]), alpha)
        finish = where(mine, constant(material.emission, material.specular, material.shininess), finish)
        if material.mapping != PLAIN:
            cosine = dot(normal, heading)
            if material.mapping == WRAPPED:
                place = _unwrap(kind, half, point, normal)
            elif material.mapping == PLANAR:
                drift = fma(normal, -cosine, heading)
            sizes = width, width / abs(cosine)
            seen, share = _texture(looks.textures, material, point, place, drift, sizes, most_taps, mine)
            texture, cover = where(mine, seen, texture), where(mine, share, cover)
    return Surface(normal_W * copysign(1.0, -dot(normal_W, heading_W)), colour, texture, finish, alpha, cover, facet)


@inline
def _triangles(
    corners: Array, looks: Looks, hits: Array, row: int, todo: int, is_mapped: bool
) -> tuple[Frame, Frame, Vec, Vec]:
    """Read the corners, their normals, and their u and v, for the slots in some lanes of a row. Each is read once."""
    normals, normal_faces, uvs, uv_faces = looks.normals, looks.normal_faces, looks.uvs, looks.uv_faces
    a = b = c = at_a = at_b = at_c = u = v = constant(0.0, 0.0, 0.0)
    while todo:
        slot = item(hits, row, first_bit(todo))
        mine = load(hits, row) == slot
        todo &= ~bits(mine)
        own = pick_three(corners, (slot >> 4) * LEAF_ROWS, slot & 15)
        a, b, c = where(mine, own[0], a), where(mine, own[1], b), where(mine, own[2], c)
        at_a = where(mine, pick_run(normals, normal_faces[slot, 0] * 3), at_a)
        at_b = where(mine, pick_run(normals, normal_faces[slot, 1] * 3), at_b)
        at_c = where(mine, pick_run(normals, normal_faces[slot, 2] * 3), at_c)
        if is_mapped:
            i, j, k = uv_faces[slot, 0] * 2, uv_faces[slot, 1] * 2, uv_faces[slot, 2] * 2
            u = where(mine, constant(item(uvs, 0, i), item(uvs, 0, j), item(uvs, 0, k)), u)
            v = where(mine, constant(item(uvs, 0, i + 1), item(uvs, 0, j + 1), item(uvs, 0, k + 1)), v)
    return (a, b, c), (at_a, at_b, at_c), u, v


@inline
def _on_triangle(
    triangle: tuple[Frame, Frame, Vec, Vec], point: Vec, heading: Vec, is_mapped: bool
) -> tuple[Vec, Place, Vec]:
    """Return the smoothed normal at a point, its place in the texture, and how that changes along the heading."""
    (a, b, c), (at_a, at_b, at_c), u, v = triangle
    area = cross(b - a, c - a)
    inverse_area = inverse_sqrt(maximum(dot(area, area), 1e-36))
    flat = area * inverse_area
    to_b, to_c = cross(c - a, flat) * inverse_area, cross(flat, b - a) * inverse_area
    of_b, of_c = dot(point - a, to_b), dot(point - a, to_c)
    mix = vec(1.0 - of_b - of_c, of_b, of_c)
    normals = (
        where(dot(at_a, flat) >= _CREASE, at_a, flat),
        where(dot(at_b, flat) >= _CREASE, at_b, flat),
        where(dot(at_c, flat) >= _CREASE, at_c, flat),
    )
    place, drift = (spread(0.0), spread(0.0), spread(0.0)), heading
    if is_mapped:
        uv_area, of_b, of_c = cross(u, v), dot(heading, to_b), dot(heading, to_c)
        place = dot(u, mix), dot(v, mix), sqrt(abs(uv_area.x + uv_area.y + uv_area.z) * inverse_area)
        change = vec(-of_b - of_c, of_b, of_c)
        drift = vec(dot(u, change), dot(v, change), spread(0.0))
    return unit(out_of(normals, mix)), place, drift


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
def _texture(
    textures: Textures,
    material: Any,
    point: Vec,
    place: Place,
    drift: Vec,
    sizes: tuple[Floats, Floats],
    most_taps: int,
    wanted: Mask,
) -> tuple[Vec, Floats]:
    """Look up a material's texture and its alpha, over a footprint that is `sizes` metres wide and long.

    `place` counts where it is MAPPED or WRAPPED. `drift` is its change, or the point's, with each metre of that length.
    """
    scale, (width, length), mapping = triple(material.scale), sizes, material.mapping
    scaled = fma(point, scale, triple(material.shift))
    rate = maximum(abs(scale.x), abs(scale.y))
    if mapping == CUBE:
        at, rate = cube_coordinates(scaled), max_component(scale) * 0.5 / max_component(abs(scaled))
    elif mapping == PLANAR:
        at = scaled.x, scaled.y, spread(0)
    else:
        at, rate = (place[0] * scale.x, place[1] * scale.y, spread(0)), rate * place[2]
    taps, step = min(most_taps, 1), constant(0.0, 0.0, 0.0)
    if most_taps > 1 and mapping in (MAPPED, PLANAR):
        is_blurred = length * rate * textures.levels[material.level, 1] > 2.0
        if bits(wanted & is_blurred & (length > width * 2.0)):
            length *= 1.0 / most_taps
            taps, step, length = most_taps, drift * scale * length, maximum(length, width)
    repeats, has_holes = mapping != CUBE, material.has_holes
    colour, cover = sample(textures, material.level, repeats, has_holes, at, length * rate, wanted, (taps, step))
    return colour, cover if has_holes else spread(1.0)
