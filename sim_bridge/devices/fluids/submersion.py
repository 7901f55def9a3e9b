"""How much of a shape lies below a level, exactly."""

import numpy as np

from sim_bridge.plugin import Record, cross, dot, in_world, inline, length, plus, scaled, three, vector

Vector = tuple[float, float, float]
Section = tuple[float, float, float, float, float, float]
"""The integrals of 1, x, y, x², x y and y² over where the level cuts a shape. x and y count from its centre."""
Below = tuple[float, Vector, Section]
"""A volume, its first moment about the shape's centre in the world's axes, and the section."""

PIECE = np.dtype(
    [
        ("body", "i8"),
        ("centre", "f8", 3),  # of its volume, in the body's frame
        ("axes", "f8", 9),  # the shape's x, y and z, in the body's frame
        ("volume", "f8"),
        ("reach", "f8"),  # from the centre
        ("radii", "f8", 3),  # of an ellipsoid, which has no triangles
        ("first", "i8"),  # of its triangles, which count from the centre in the body's axes
        ("count", "i8"),
        ("drag_areas", "f8", 3),  # along each axis, with the coefficient: m²
        ("drag_moments", "f8", 3),  # about each: m⁵
        ("is_lifted", "?"),
        ("feels_water", "?"),  # its drag
        ("feels_air", "?"),
    ],
    align=True,
)
PIECE_BYTES = PIECE.itemsize

_ZERO = (0.0, 0.0, 0.0)
_NO_SECTION = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0)


@inline
def below(physics: Record, piece: Record, triangles: int, height: float) -> Below:
    """For a level at that height above the piece's centre."""
    if height <= -piece.reach:
        return 0.0, _ZERO, _NO_SECTION
    if height >= piece.reach:
        return piece.volume, _ZERO, _NO_SECTION
    return _of_polyhedron(physics, piece, triangles, height) if piece.count else _of_ellipsoid(physics, piece, height)


@inline
def _of_ellipsoid(physics: Record, piece: Record, height: float) -> Below:
    """A cap of the unit ball, stretched."""
    a = scaled(in_world(physics.xmat, piece.body, three(piece.axes, 0)), piece.radii[0])
    b = scaled(in_world(physics.xmat, piece.body, three(piece.axes, 3)), piece.radii[1])
    c = scaled(in_world(physics.xmat, piece.body, three(piece.axes, 6)), piece.radii[2])
    along_x, along_y, along_z = (a[0], b[0], c[0]), (a[1], b[1], c[1]), (a[2], b[2], c[2])
    tall = length(along_z)
    top = dot(along_x, along_z) / tall, dot(along_y, along_z) / tall, tall
    share, stretch = min(max(height / tall, -1.0), 1.0), 0.75 * piece.volume
    disc = 1 - share**2
    area, x, y = stretch * disc / tall, share * top[0], share * top[1]
    xx = x * x + disc / 4 * (dot(along_x, along_x) - top[0] * top[0])
    xy = x * y + disc / 4 * (dot(along_x, along_y) - top[0] * top[1])
    yy = y * y + disc / 4 * (dot(along_y, along_y) - top[1] * top[1])
    section = area, area * x, area * y, area * xx, area * xy, area * yy
    return stretch * (1 + share) ** 2 * (2 - share) / 3, scaled(top, -stretch * disc**2 / 4), section


@inline
def _of_polyhedron(physics: Record, piece: Record, triangles: int, height: float) -> Below:
    """Sums the tetrahedra between a point on the level and what is wet of each triangle. The section adds none."""
    east, north = vector(physics.xmat, 3 * piece.body), vector(physics.xmat, 3 * piece.body + 1)
    up = cross(east, north)
    sixfold, moment, section = 0.0, _ZERO, _NO_SECTION
    for row in range(piece.first, piece.first + piece.count):
        a = plus(vector(triangles, 3 * row), up, -height)
        b = plus(vector(triangles, 3 * row + 1), up, -height)
        c = plus(vector(triangles, 3 * row + 2), up, -height)
        wet = (dot(a, up) < 0) + (dot(b, up) < 0) + (dot(c, up) < 0)
        if wet >= 2:
            sixfold, moment = _with_tetrahedron(sixfold, moment, a, b, c, 1.0)
        if wet == 0 or wet == 3:
            continue
        for _ in range(2):  # until `a` is the corner that is alone on its side
            if (dot(a, up) < 0) != (wet == 1):
                a, b, c = b, c, a
        sign = 1.0 if wet == 1 else -1.0
        p, q = _crossing(a, b, up), _crossing(a, c, up)
        sixfold, moment = _with_tetrahedron(sixfold, moment, a, p, q, sign)
        section = _with_edge(section, dot(q, east), dot(q, north), dot(p, east), dot(p, north), sign)
    moment_B = plus(scaled(moment, 1 / 24), up, height * sixfold / 6)
    return sixfold / 6, in_world(physics.xmat, piece.body, moment_B), section


@inline
def _crossing(a: Vector, b: Vector, up: Vector) -> Vector:
    return plus(a, plus(b, a, -1.0), dot(a, up) / (dot(a, up) - dot(b, up)))


@inline
def _with_tetrahedron(
    sixfold: float, moment: Vector, a: Vector, b: Vector, c: Vector, sign: float
) -> tuple[float, Vector]:
    added = sign * dot(a, cross(b, c))
    return sixfold + added, plus(moment, plus(plus(a, b, 1.0), c, 1.0), added)


@inline
def _with_edge(section: Section, x: float, y: float, u: float, v: float, sign: float) -> Section:
    """Adds the triangle between the origin and an edge from (x, y) to (u, v)."""
    area = sign * (x * v - u * y) / 2
    return (
        section[0] + area,
        section[1] + area * (x + u) / 3,
        section[2] + area * (y + v) / 3,
        section[3] + area * (x * x + x * u + u * u) / 6,
        section[4] + area * (2 * x * y + x * v + u * y + 2 * u * v) / 12,
        section[5] + area * (y * y + y * v + v * v) / 6,
    )
