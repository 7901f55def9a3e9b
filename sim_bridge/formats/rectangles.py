"""Covers the marked cells of a grid with few rectangles, in time linear in its size."""

from collections.abc import Iterator

import numpy as np

_CANDIDATES_PER_RECTANGLE = 8
"""A bound on the work, which only noise reaches."""
_ROWS_AT_ONCE = 64
"""Those of a transposed grid are read in whole cache lines."""


def cover(cells: np.ndarray, most: int) -> np.ndarray | None:
    """(n, 4): first column, first row, and those after the last. None where that takes more than `most`.

    Their union is exactly the marked cells. They may overlap, so that a straight wall is one piece with no seam.
    """
    most_candidates = most * _CANDIDATES_PER_RECTANGLE
    across, along = _stacked_runs(cells, most_candidates), _stacked_runs(cells.T, most_candidates)
    if across is None or along is None:
        return None
    candidates = np.concatenate([across, along[:, [1, 0, 3, 2]]])
    areas = (candidates[:, 2:] - candidates[:, :2]).prod(axis=1)
    layers = cells.astype(np.uint8) * 2  # each cell lies in one candidate of each direction
    kept = []
    for left, bottom, right, top in candidates[np.argsort(areas, kind="stable")].tolist():
        patch = layers[bottom:top, left:right]
        if patch.min() > 1:
            patch -= 1
        else:
            kept.append((left, bottom, right, top))
    return np.array(kept, int).reshape(-1, 4) if len(kept) <= most else None


def _stacked_runs(cells: np.ndarray, most: int) -> np.ndarray | None:
    """Each unbroken run in a row, joined with the same run in the rows above."""
    done: list[tuple[int, int, int, int]] = []
    bottoms: dict[tuple[int, int], int] = {}
    for index, edges in _changed_rows(cells):
        going_on = {run: bottoms.pop(run, index) for run in zip(edges[::2], edges[1::2], strict=True)}
        done += [(left, bottom, right, index) for (left, right), bottom in bottoms.items()]
        bottoms = going_on
        if len(done) + len(bottoms) > most:
            return None
    return np.array(done, int).reshape(-1, 4)


def _changed_rows(cells: np.ndarray) -> Iterator[tuple[int, list[int]]]:
    """Each row that differs from the one before, and an empty one after the last: its number, and its runs' ends."""
    before = b""
    for start in range(0, len(cells), _ROWS_AT_ONCE):
        block = np.ascontiguousarray(np.pad(cells[start : start + _ROWS_AT_ONCE], ((0, 0), (1, 1))))
        for index, is_edge in enumerate(block[:, 1:] != block[:, :-1], start):
            if is_edge.tobytes() != before:
                yield index, np.flatnonzero(is_edge).tolist()
                before = is_edge.tobytes()
    yield len(cells), []
