"""Cuts a flat region, holes and all, into few convex polygons."""

import numpy as np

_SAME = 1e-7
"""Lengths that differ by less than this share of the region's size are equal."""

_Side = list[tuple[float, float]]


def convex_polygons(edges: np.ndarray, *, even_odd: bool) -> list[np.ndarray]:
    """Counter-clockwise polygons (k, 2) that tile what directed edges (n, 2, 2) enclose.

    Inside is where the edges wind an odd number of times or, without `even_odd`, at all. A line sweeps the region,
    square to its longest edge, and each polygon grows with it for as long as it stays convex.
    """
    runs = edges[:, 1] - edges[:, 0]
    cos, sin = max(runs, key=np.linalg.norm) / np.linalg.norm(runs, axis=1).max()
    turn = np.array([[cos, -sin], [sin, cos]])
    edges = edges @ turn
    tolerance = 10 * _SAME * np.abs(edges).max()
    stops = np.unique(edges[..., 0])
    stops = stops[np.diff(stops, prepend=-np.inf) > tolerance]
    ends = np.searchsorted(stops, edges[..., 0], side="right") - 1
    first, last, winding = ends.min(axis=1), ends.max(axis=1), np.sign(ends[:, 1] - ends[:, 0])

    polygons: list[tuple[_Side, _Side]] = []
    growing: list[tuple[_Side, _Side]] = []
    for index, (left, right) in enumerate(zip(stops.tolist(), stops[1:].tolist(), strict=False)):
        crossing = np.flatnonzero((first <= index) & (index < last))
        (x0, y0), (x1, y1) = edges[crossing].transpose(1, 2, 0)
        heights = y0 + (y1 - y0) * ((np.array([[left], [right]]) - x0) / (x1 - x0)).clip(0, 1)
        before, growing = growing, []
        for low, high in _spans(heights.T, winding[crossing], tolerance, even_odd=even_odd):
            starts, goes_to = ((left, low[0]), (left, high[0])), ((right, low[1]), (right, high[1]))
            sides = next((each for each in before if _goes_on(each, starts, goes_to, tolerance)), None)
            if sides is None:
                polygons.append(sides := ([starts[0]], [starts[1]]))
            for side, point in zip(sides, goes_to, strict=True):
                if len(side) > 1 and abs(_rise(side, point)) <= tolerance:
                    side.pop()
                side.append(point)
            growing.append(sides)
    corners = (np.array(lower + upper[::-1]) for lower, upper in polygons)
    distinct = (each[np.abs(each - np.roll(each, 1, axis=0)).max(axis=1) > tolerance] for each in corners)
    return [each @ turn.T for each in distinct if len(each) > 2]


def _spans(heights: np.ndarray, winding: np.ndarray, tolerance: float, *, even_odd: bool) -> list[list[list[float]]]:
    """The lower and upper edge of each filled part of a strip, as their heights at its two sides."""
    order = np.argsort(heights.sum(axis=1))
    spans: list[list[list[float]]] = []
    turns = np.cumsum(winding[order])
    rows = heights[order].tolist()
    for index in np.flatnonzero((turns % 2 if even_odd else turns)[:-1]).tolist():
        low, high = rows[index], rows[index + 1]
        if spans and sum(low) - sum(spans[-1][1]) <= 2 * tolerance:
            spans[-1][1] = high
        elif sum(high) - sum(low) > 2 * tolerance:
            spans.append([low, high])
    return spans


def _goes_on(
    sides: tuple[_Side, _Side],
    starts: tuple[tuple[float, float], ...],
    goes_to: tuple[tuple[float, float], ...],
    tolerance: float,
) -> bool:
    """Whether a polygon ends where a strip's trapezoid starts, and is still convex with it."""
    meets = all(
        side[-1][0] == start[0] and abs(side[-1][1] - start[1]) <= tolerance
        for side, start in zip(sides, starts, strict=True)
    )
    return meets and _rise(sides[0], goes_to[0]) >= -tolerance and _rise(sides[1], goes_to[1]) <= tolerance


def _rise(side: _Side, point: tuple[float, float]) -> float:
    """How far a side bends upward if it goes on to a point: its last corner's depth below the new chord."""
    (x0, y0), (x1, y1), (x2, y2) = *side[-2:], point
    return float(((x1 - x0) * (y2 - y0) - (y1 - y0) * (x2 - x0)) / np.hypot(x2 - x0, y2 - y0))
