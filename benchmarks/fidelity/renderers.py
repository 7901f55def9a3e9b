"""Ray-cast depth and colour against MuJoCo's own OpenGL renderer, which is given only a pose and a field of view."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation

from benchmarks import scenes
from benchmarks.fidelity.results import Result, new_plot, save_plot
from benchmarks.fidelity.rigs import R_LINK_OPTICAL, cameras, shoot, spawn
from sim_bridge import Simulation

WORLDS = {
    "hall": scenes.FOLDER / "hall.xml",
    "statues": scenes.FOLDER / "statues.xml",
    "workshop": Path(__file__).parents[2] / "config" / "workshop.xml",
}
POSITION_W, VIEWS = (0.3, -0.2, 1.0), 4
_ROUND = [int(getattr(mujoco.mjtGeom, f"mjGEOM_{name}")) for name in ("SPHERE", "CAPSULE", "ELLIPSOID", "CYLINDER")]
_FINE_FACETS = 256
"""OpenGL draws round shapes as polyhedra, by default with 28 facets to a circle."""
_EDGE_STEP = 0.02
"""A pixel is at an edge if its 3 x 3 neighbourhood shows two geoms, or depths that differ by more than this share."""


def opengl_images(
    world: Path, attitudes: np.ndarray, fy: float, facets: int | None
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Colour, and depth that is NaN at edges. Multisampling is off, as it would move where depth is sampled."""
    spec = mujoco.MjSpec.from_file(str(world))
    spec.visual.quality.offsamples = 0
    if facets:
        spec.visual.quality.numslices = spec.visual.quality.numstacks = facets
    for index, rpy in enumerate(attitudes):
        R_WC = Rotation.from_euler("xyz", rpy).as_matrix() @ R_LINK_OPTICAL
        xyzw = Rotation.from_matrix(R_WC * (1, -1, -1)).as_quat()
        fovy = np.degrees(2 * np.arctan(240 / fy))
        spec.worldbody.add_camera(name=f"view {index}", pos=POSITION_W, quat=np.roll(xyzw, 1), fovy=fovy)
    model = spec.compile()
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    with mujoco.Renderer(model, 480, 640) as renderer:
        for index in range(len(attitudes)):
            renderer.update_scene(data, f"view {index}")
            colour = renderer.render()
            renderer.enable_depth_rendering()
            depth = renderer.render()
            renderer.enable_segmentation_rendering()
            is_edge = ndimage.morphological_gradient(renderer.render()[..., 0], 3) > 0
            is_edge |= ndimage.morphological_gradient(depth, 3) > _EDGE_STEP * depth
            renderer.disable_segmentation_rendering()
            yield colour, np.where(is_edge, np.nan, depth)


def compare_depths(name: str, cast: list[tuple[Any, Any]], drawn: list[tuple[Any, Any]]) -> Iterator[Result]:
    """Over the pixels that OpenGL puts within 10 m and away from edges."""
    errors = [np.abs(ours.pixels - theirs)[theirs < 10] for (_, ours), (_, theirs) in zip(cast, drawn, strict=True)]
    errors_mm = 1e3 * np.concatenate(errors)
    yield Result(f"{name}: depth error, worst of {len(errors_mm):,}", errors_mm.max(), "mm", below=1)
    yield Result(f"{name}: pixels beyond 1 mm", 100 * np.mean(errors_mm > 1), "%")


def check(plots: Path) -> Iterator[Result]:
    """The plot has each world's first view."""
    attitudes = np.array([(0.05, 0.1, 0.4 + 2 * np.pi * index / VIEWS) for index in range(VIEWS)])
    plot = new_plot(4.8)
    for column, (name, world) in zip(plot.subplots(2, len(WORLDS)).T, WORLDS.items(), strict=True):
        sim = Simulation(world, gravity=(0, 0, 0))  # loose things stay where OpenGL draws them
        robot = spawn(sim, cameras(), xyz=POSITION_W, fixed=True)
        cast = []
        for rpy in attitudes:
            sim.reset()
            cast.append(shoot(sim, robot, POSITION_W, rpy))
        drawn = list(opengl_images(world, attitudes, cast[0][0].intrinsics.fy, None))
        colours = np.array([(ours.pixels, theirs) for (ours, _), (theirs, _) in zip(cast, drawn, strict=True)], int)
        yield Result(f"{name}: colour difference, mean", np.abs(np.diff(colours, axis=1)).mean(), "of 255")
        yield from compare_depths(name, cast, drawn)
        if np.isin(sim.model.geom_type, _ROUND).any():
            finer = list(opengl_images(world, attitudes, cast[0][0].intrinsics.fy, _FINE_FACETS))
            yield from compare_depths(f"{name}, {_FINE_FACETS} facets to a circle", cast, finer)
        for axes, title, pixels in zip(column, ("ray cast", "OpenGL"), (cast[0][0].pixels, drawn[0][0]), strict=True):
            axes.imshow(pixels)
            axes.set(title=f"{name}: {title}", xticks=[], yticks=[])
    save_plot(plot, plots, "renderers")
