"""Time the ray caster against mj_multiRay and Embree: `python -m benchmarks.raycast [FOLDER_OF_MESHES]`.

Each `*_figures` function returns named numbers. A time in milliseconds is this thread's CPU time, the best of several
runs, with compilation apart.
"""

import importlib.util
import math
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
import trimesh
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from benchmarks import scenes
from sim_bridge.render.raycast import Lens, Poses, RayCaster, ScanPattern

LENS = Lens(640, 480, 381.4, 381.4, 319.5, 239.5)
NEAR, FAR = 0.1, 120.0
HEADINGS = 4  # a camera's time is the mean over this many, since it depends on the view
_OPTICAL = np.array([[0.0, 0.0, 1.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 0.0]])
_TOLERANCE, _GRAZE = 1e-3, 1e-4  # metres
_SHOWN_GROUPS = np.array([1, 1, 1, 0, 0, 0], np.uint8)
_SPHERE = int(mujoco.mjtGeom.mjGEOM_SPHERE)
_EMBREE_SHAPES = (_SPHERE, int(mujoco.mjtGeom.mjGEOM_BOX), int(mujoco.mjtGeom.mjGEOM_MESH))
_START = """
import time
start = time.process_time()
import mujoco
from sim_bridge.render import raycast
imported = time.process_time()
raycast.warm_up()
print(imported - start, time.process_time() - imported)
"""


def best_ms(work: Callable[[], object], runs: int) -> float:
    """Return the least CPU time of so many runs."""
    times = []
    for _ in range(runs):
        start = time.thread_time()
        work()
        times.append(time.thread_time() - start)
    return 1e3 * min(times)


def best_in_turns_ms(works: Mapping[str, Callable[[], object]], turns: int) -> dict[str, float]:
    """Return each work's least CPU time. They take turns of two runs, so that a change of load meets them all."""
    times = [[best_ms(work, 2) for work in works.values()] for _ in range(turns)]
    return dict(zip(works, np.min(times, axis=0).tolist(), strict=True))


def os1(columns: int = 1024) -> ScanPattern:
    """Return the rays of an Ouster OS1."""
    return ScanPattern.grid(np.radians(np.linspace(-22.5, 22.5, 128)), np.arange(columns) * math.tau / columns)


class Rig:
    """A world, and a sensor 1 m above its floor that drives on a circle at 2 m/s and 1 rad/s, around `shift`."""

    def __init__(self, world: mujoco.MjSpec | mujoco.MjModel, shift: tuple[float, float] = (0.0, 0.0)) -> None:
        self._shift = (*shift, 0.0)
        model = world.compile() if isinstance(world, mujoco.MjSpec) else world
        self.model, self.data = model, mujoco.MjData(model)
        mujoco.mj_forward(model, self.data)
        self.scene, self.poses = RayCaster(model), Poses.of(self.data)
        self.limits: dict[str, Any] = {"near": NEAR, "far": FAR, "seen": self.scene.visible}

    def path(self, times: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Return the sensor's origins and rotations."""
        origins = np.column_stack([2 * np.sin(times), -2 * np.cos(times), np.ones_like(times)]) + self._shift
        return origins, Rotation.from_euler("xyz", np.outer(times, (0, 0, 1)) + np.array([0.01, 0.02, 0])).as_matrix()

    def scanner(self, pattern: ScanPattern, *, moving: bool = True) -> Callable[[], Any]:
        """Return a function that casts a scan of 0.1 s with intensity, or bare ranges from one pose."""
        times = np.linspace(0.0, 0.1, pattern.directions.shape[2] if moving else 1)
        return partial(self.scene.scan, self.poses, pattern, *self.path(times), **self.limits, intensity=moving)

    def camera_ms(self, runs: int, *, colour: bool, depth: bool, good: bool = False) -> float:
        """Return the time of a frame."""
        render = partial(self.scene.render, self.poses, LENS, **self.limits, colour=colour, depth=depth, good=good)
        origins, rotations = self.path(np.arange(HEADINGS) * math.tau / HEADINGS)
        views = zip(origins, rotations @ _OPTICAL, strict=True)
        return float(np.mean([best_ms(partial(render, *view), runs) for view in views]))


def start_figures() -> dict[str, float]:
    """Return the CPU seconds that a new process takes to import, and to cast once: with an empty cache, then again."""
    with tempfile.TemporaryDirectory() as cache:
        environment = {**os.environ, "NUMBA_CACHE_DIR": cache}
        cold, warm = (subprocess.check_output([sys.executable, "-c", _START], env=environment).split() for _ in "12")
    return {"import_s": float(warm[0]), "cold_first_cast_s": float(cold[1]), "warm_first_cast_s": float(warm[1])}


def scene_figures(rig: Rig, runs: int = 3) -> dict[str, float]:
    """Count what is in the world, and time making its RayCaster again, as after a recompiled model."""
    model = rig.model
    meshes = model.geom_dataid[rig.scene.visible & (model.geom_type == mujoco.mjtGeom.mjGEOM_MESH)]
    return {
        "geoms": int(rig.scene.visible.sum()),
        "meshes": len(set(meshes)),
        "triangles": int(model.mesh_facenum[meshes].sum()),
        "rebuild_ms": best_ms(partial(RayCaster, model), runs),
    }


def lidar_figures(rig: Rig, runs: int = 5) -> dict[str, float]:
    """Time a moving OS1 scan with intensity, and the same rays from one pose in mj_multiRay and, if it can, Embree.

    Rays whose range is over 1 mm from mj_multiRay's count as `grazing_rays` if they pass within 0.1 mm of an edge that
    explains it, and otherwise as `wrong_rays`. Embree must be installed, and the world of boxes, spheres and meshes.
    """
    pattern = os1()
    (origin,), (rotation,) = rig.path(np.zeros(1))
    directions = pattern.directions.reshape(3, -1).T @ rotation.T
    count = len(directions)
    geoms, expected = np.empty(count, np.int32), np.empty(count)
    rays = (origin, directions.ravel(), _SHOWN_GROUPS, True, -1, geoms, expected, None, count, FAR)
    works: dict[str, Callable[[], object]] = {
        "scan_ms": rig.scanner(pattern),
        "bare_ms": rig.scanner(pattern, moving=False),
        "mj_multiray_ms": partial(mujoco.mj_multiRay, rig.model, rig.data, *rays),
    }
    if importlib.util.find_spec("embreex") and np.isin(rig.model.geom_type[rig.scene.visible], _EMBREE_SHAPES).all():
        works["embree_ms"] = _embree_scanner(rig, origin, directions)
    figures = best_in_turns_ms(works, runs)
    figures["speedup"] = figures["mj_multiray_ms"] / figures["scan_ms"]
    if "embree_ms" in figures:
        figures["speedup_over_embree"] = figures["embree_ms"] / figures["scan_ms"]

    ranges = rig.scanner(pattern, moving=False)()[0].ravel()
    differing = np.flatnonzero(~np.isclose(ranges, _as_reported(expected), 0, _TOLERANCE))
    figures["grazing_rays"] = sum(_grazes(rig, origin, directions[ray], ranges[ray]) for ray in differing)
    figures["wrong_rays"] = len(differing) - figures["grazing_rays"]
    return figures


def _as_reported(distances: NDArray[np.float64]) -> NDArray[np.float64]:
    """Mark MuJoCo's distances as a scan does."""
    return np.where((distances < 0) | (distances > FAR), np.inf, np.where(distances < NEAR, -np.inf, distances))


def _grazes(rig: Rig, origin: NDArray[np.float64], direction: NDArray[np.float64], measured: float) -> bool:
    """Tell whether a range lies among mj_ray's for the same ray, moved a little to each side."""
    origins = origin + _GRAZE * np.vstack([np.eye(3), -np.eye(3)])
    distances = [mujoco.mj_ray(rig.model, rig.data, at, direction, _SHOWN_GROUPS, True, -1, None) for at in origins]
    beside = _as_reported(np.array(distances))
    return bool(beside.min() - _TOLERANCE <= measured <= beside.max() + _TOLERANCE)


def _embree_scanner(rig: Rig, origin: NDArray[np.float64], directions: NDArray[np.float64]) -> Callable[[], object]:
    """Return a function that finds ranges with Embree, in a world of boxes, spheres and meshes."""
    from embreex.mesh_construction import TriangleMesh
    from embreex.rtcore_scene import EmbreeScene

    model, scene = rig.model, EmbreeScene()
    for geom in np.flatnonzero(rig.scene.visible):
        mesh = model.geom_dataid[geom]
        if mesh < 0:
            size, is_round = model.geom_size[geom], model.geom_type[geom] == _SPHERE
            corners = (trimesh.creation.icosphere(2, size[0]) if is_round else trimesh.creation.box(2 * size)).triangles
        else:
            faces = model.mesh_face[model.mesh_faceadr[mesh] :][: model.mesh_facenum[mesh]]
            corners = model.mesh_vert[model.mesh_vertadr[mesh] + faces]
        placed = corners @ rig.poses.geom_xmat[geom].reshape(3, 3).T + rig.poses.geom_xpos[geom]
        TriangleMesh(scene, placed.astype(np.float32))
    origins = np.tile(origin.astype(np.float32), (len(directions), 1))
    return partial(scene.run, origins, directions.astype(np.float32), query="DISTANCE")


def camera_figures(rig: Rig, runs: int = 10) -> dict[str, float]:
    """Time 640 x 480 frames."""
    return {
        "depth_ms": rig.camera_ms(runs, colour=False, depth=True),
        "colour_ms": rig.camera_ms(runs, colour=True, depth=False),
        "good_ms": rig.camera_ms(runs, colour=True, depth=False, good=True),
    }


def _peak_bytes(rig: Rig, columns: int) -> int:
    tracemalloc.start()
    RayCaster(rig.model).scan(rig.poses, os1(columns), *rig.path(np.linspace(0.0, 0.1, columns)), **rig.limits)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def scaling_figures(runs: int = 10) -> dict[str, float]:
    """Return how many times more time and memory a scan of `hall` takes with ten times the rays, or the shapes."""
    hall, crowded, random = Rig(scenes.hall()), scenes.hall(), np.random.default_rng(0)
    missing = 9 * hall.model.ngeom
    while missing:
        position = random.uniform((-19, -19, 0.3), (19, 19, 3))
        if math.hypot(*position[:2]) > 3:
            crowded.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_BOX, pos=position, size=random.uniform(0.1, 0.3, 3))
            missing -= 1

    cases = {"base": (hall, 1024), "rays": (hall, 10240), "shapes": (Rig(crowded), 1024)}
    costs = {
        "time": best_in_turns_ms({name: rig.scanner(os1(columns)) for name, (rig, columns) in cases.items()}, runs),
        "memory": {name: float(_peak_bytes(*case)) for name, case in cases.items()},
    }
    return {f"{name}_{kind}": cost[name] / cost["base"] for name in ("rays", "shapes") for kind, cost in costs.items()}


def distinct_mesh_figures(runs: int = 3) -> dict[str, float]:
    """Return how many times more a `yard` of 300 meshes costs than one of 30.

    The time is of a second of the rover's lidar and cameras. The memory is the caster's own, while it makes a scan.
    """
    costs = []
    for count in (30, 300):
        rig = Rig(scenes.yard(count))
        scan_ms, images_ms = best_ms(rig.scanner(os1()), 2 * runs), rig.camera_ms(runs, colour=True, depth=True)
        costs.append((10 * scan_ms + 25 * images_ms, _peak_bytes(rig, 1024), scan_ms, images_ms))
    return dict(zip(("time", "memory", "scan", "images"), np.divide(costs[1], costs[0]).tolist(), strict=True))


def world_figures(world: mujoco.MjSpec | mujoco.MjModel) -> dict[str, float]:
    """Return the scene, lidar and camera figures of one world."""
    rig = Rig(world)
    return scene_figures(rig) | lidar_figures(rig) | camera_figures(rig)


def main() -> None:
    """Print all figures."""

    def show(title: str, figures: dict[str, float]) -> None:
        print(f"{title}: " + ", ".join(f"{name} {round(value, 2)}" for name, value in figures.items()), flush=True)

    for world in (scenes.hall, scenes.statues, scenes.yard):
        show(world.__name__, world_figures(world()))
    for folder in sys.argv[1:]:
        show(folder, world_figures(scenes.robot_parts(Path(folder))))
    show("ten times as many", scaling_figures())
    show("start", start_figures())


if __name__ == "__main__":
    main()
