"""Closed surfaces as triangles (n, 3, 3), wound to face outward."""

import numpy as np

_SIDES = 48


def volume_and_centre(triangles: np.ndarray) -> tuple[float, np.ndarray]:
    """Of what they enclose. The volume is negative if they face inward."""
    apex = triangles.mean(axis=(0, 1), dtype=float)
    volumes = np.linalg.det(triangles - apex) / 6
    volume = float(volumes.sum())
    return volume, apex + (volumes @ (triangles - apex).sum(axis=1) / 4 / volume if volume else 0.0)


def revolved(profile: np.ndarray) -> np.ndarray:
    """Of radii and heights (n, 2), which go up from the axis to the axis. Sections have their true area."""
    angles = np.linspace(0, 2 * np.pi, _SIDES, endpoint=False)
    radii = profile[:, :1] * np.sqrt(angles[1] / np.sin(angles[1]))
    rings = np.stack(np.broadcast_arrays(radii * np.cos(angles), radii * np.sin(angles), profile[:, 1:]), axis=-1)
    low, high = rings[:-1], rings[1:]
    next_low, next_high = np.roll(low, -1, axis=1), np.roll(high, -1, axis=1)
    halves = np.stack([low, next_low, next_high], axis=2)[1:], np.stack([low, next_high, high], axis=2)[:-1]
    return np.concatenate(halves).reshape(-1, 3, 3)


def with_volume(triangles: np.ndarray, volume: float) -> np.ndarray:
    """Scaled about their centre."""
    own, centre = volume_and_centre(triangles)
    return centre + (triangles - centre) * np.cbrt(abs(volume / own))


def facing_out(triangles: np.ndarray) -> np.ndarray:
    return triangles if volume_and_centre(triangles)[0] >= 0 else triangles[:, ::-1]


def is_closed(faces: np.ndarray) -> bool:
    """Whether each edge is used as often in one direction as in the other."""
    starts, ends, count = faces.ravel().astype(np.int64), np.roll(faces, -1, axis=1).ravel(), int(faces.max()) + 1
    return np.array_equal(np.sort(starts * count + ends), np.sort(ends.astype(np.int64) * count + starts))


def enclosure(vertices: np.ndarray, faces: np.ndarray, most: int) -> tuple[np.ndarray, bool]:
    """A mesh's own surface and True or, if it has holes or no inside, its convex hull and False.

    One of more than `most` triangles is simplified, and keeps its volume.
    """
    import fast_simplification
    import trimesh

    from sim_bridge.meshes.convex import solid_hull

    is_own = is_closed(faces) and abs(volume_and_centre(vertices[faces])[0]) > 1e-6 * np.ptp(vertices, axis=0).prod()
    if not is_own:
        hull = trimesh.convex.convex_hull(solid_hull(vertices))
        vertices, faces = np.asarray(hull.vertices), np.asarray(hull.faces)
    triangles = vertices[faces]
    if len(faces) > most:
        corners, fewer = fast_simplification.simplify(vertices, faces, target_count=most)
        if is_closed(fewer):
            triangles = with_volume(corners[fewer], volume_and_centre(triangles)[0])
    return triangles, is_own
