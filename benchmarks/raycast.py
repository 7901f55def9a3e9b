"""Time the ray caster against mj_multiRay and Embree: `python -m benchmarks.raycast`.

Every time is this thread's CPU time in milliseconds, the best of several runs, with compilation apart.
"""

import importlib.util
import math
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
import trimesh
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from sim_bridge.raycast import Lens, Poses, ScanPattern, Scene

SCENES = Path(__file__).parent / "scenes"
LENS = Lens(640, 480, 381.4, 381.4, 319.5, 239.5)
NEAR, FAR = 0.1, 120.0
HEADINGS = 4  # a camera's time is the mean over this many, since it depends on the view
_OPTICAL = np.array([[0.0, 0.0, 1.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 0.0]])


def best_ms(work: Callable[[], object], runs: int) -> float:
    """Return the least CPU time of so many runs."""
    times = []
    for _ in range(runs):
        start = time.thread_time()
        work()
        times.append(time.thread_time() - start)
    return 1e3 * min(times)


def os1(columns: int = 1024) -> ScanPattern:
    """Return the rays of an Ouster OS1."""
    return ScanPattern.grid(np.radians(np.linspace(-22.5, 22.5, 128)), np.arange(columns) * math.tau / columns)


class Rig:
    """A world, and a sensor 1 m above its floor that drives on a circle at 2 m/s and 1 rad/s."""

    def __init__(self, model: mujoco.MjModel) -> None:
        self.model, self.data = model, mujoco.MjData(model)
        mujoco.mj_forward(model, self.data)
        self.scene, self.poses = Scene(model), Poses.of(self.data)
        self.limits: dict[str, Any] = {"near": NEAR, "far": FAR, "seen": self.scene.visible}

    @staticmethod
    def path(times: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Return the sensor's origins and rotations."""
        origins = np.column_stack([2 * np.sin(times), -2 * np.cos(times), np.ones_like(times)])
        return origins, Rotation.from_euler("xyz", np.outer(times, (0, 0, 1)) + np.array([0.01, 0.02, 0])).as_matrix()

    def scanner(self, pattern: ScanPattern, *, moving: bool = True) -> Callable[[], Any]:
        """Return a function that casts a scan of 0.1 s, with intensity."""
        times = np.linspace(0.0, 0.1, pattern.directions.shape[2] if moving else 1)
        return partial(self.scene.scan, self.poses, pattern, *self.path(times), **self.limits)

    def camera_ms(self, runs: int, *, colour: bool, depth: bool) -> float:
        """Return the time of a frame."""
        render = partial(self.scene.render, self.poses, LENS, **self.limits, colour=colour, depth=depth)
        origins, rotations = self.path(np.arange(HEADINGS) * math.tau / HEADINGS)
        views = zip(origins, rotations @ _OPTICAL, strict=True)
        return float(np.mean([best_ms(partial(render, *view), runs) for view in views]))


def load(name: str) -> Rig:
    """Load one of the benchmark's scenes."""
    return Rig(mujoco.MjModel.from_xml_path(str(SCENES / f"{name}.xml")))


def first_call_seconds() -> dict[str, float]:
    """Time the first use of each part in this process: compilation, or else loading from numba's cache."""
    rig = load("hall")
    work = {
        "meshes": partial(load, "statues"),
        "lidar": rig.scanner(os1()),
        "depth": partial(rig.camera_ms, 1, colour=False, depth=True),
        "colour": partial(rig.camera_ms, 1, colour=True, depth=False),
    }
    return {name: best_ms(call, 1) / 1e3 for name, call in work.items()}


def lidar_figures(rig: Rig, runs: int = 30) -> dict[str, float]:
    """Time a moving OS1 scan, and the same rays from one pose in mj_multiRay and, if installed, Embree."""
    pattern = os1()
    (origin,), (rotation,) = rig.path(np.zeros(1))
    directions = pattern.directions.reshape(3, -1).T @ rotation.T
    count = len(directions)
    geoms, expected = np.empty(count, np.int32), np.empty(count)
    rays = (origin, directions.ravel(), None, True, -1, geoms, expected, None, count, FAR)
    figures = {
        "scan_ms": best_ms(rig.scanner(pattern), runs),
        "mj_multiray_ms": best_ms(partial(mujoco.mj_multiRay, rig.model, rig.data, *rays), max(runs // 6, 1)),
    }
    figures["speedup"] = figures["mj_multiray_ms"] / figures["scan_ms"]
    ranges = rig.scanner(pattern, moving=False)()[0].ravel()
    figures["rays_off_by_1_mm"] = float(np.sum(~np.isclose(ranges, np.where(geoms < 0, np.inf, expected), 0, 1e-3)))
    if importlib.util.find_spec("embreex"):
        figures["embree_ms"] = best_ms(_embree_scanner(rig, origin, directions), max(runs // 6, 1))
    return figures


def _embree_scanner(rig: Rig, origin: NDArray[np.float64], directions: NDArray[np.float64]) -> Callable[[], object]:
    """Return a function that finds ranges with Embree, in a world of boxes and meshes."""
    from embreex.mesh_construction import TriangleMesh
    from embreex.rtcore_scene import EmbreeScene

    model, scene = rig.model, EmbreeScene()
    for geom, mesh in enumerate(model.geom_dataid):
        if mesh < 0:
            box = trimesh.creation.box(2 * model.geom_size[geom])
            corners = box.vertices[box.faces]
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
        "both_ms": rig.camera_ms(runs, colour=True, depth=True),
    }


def scaling_figures(runs: int = 10) -> dict[str, float]:
    """Return how many times longer a scan of `hall` takes with ten times the rays, and ten times the shapes."""
    hall, spec = load("hall"), mujoco.MjSpec.from_file(str(SCENES / "hall.xml"))
    random = np.random.default_rng(0)
    while len(spec.geoms) < 10 * hall.model.ngeom:
        for position in random.uniform((-19, -19, 0.3), (19, 19, 3), (100, 3)):
            if math.hypot(*position[:2]) > 3:
                spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_BOX, pos=position, size=random.uniform(0.1, 0.3, 3))
    base = best_ms(hall.scanner(os1()), runs)
    return {
        "ten_times_the_rays": best_ms(hall.scanner(os1(10240)), runs) / base,
        "ten_times_the_shapes": best_ms(Rig(spec.compile()).scanner(os1()), runs) / base,
    }


def main() -> None:
    """Print all figures."""

    def show(title: str, figures: dict[str, float]) -> None:
        print(f"{title}: " + ", ".join(f"{name} {value:.3g}" for name, value in figures.items()), flush=True)

    show("first call, seconds", first_call_seconds())
    for name in ("hall", "statues"):
        rig = load(name)
        show(name, lidar_figures(rig) | camera_figures(rig))
    show("scaling", scaling_figures())


if __name__ == "__main__":
    main()
