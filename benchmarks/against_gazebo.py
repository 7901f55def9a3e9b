"""Our lidars and cameras beside Gazebo's, in real worlds: `python -m benchmarks.against_gazebo --help`."""

import tempfile
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from PIL import Image

from benchmarks import gazebo_probes
from benchmarks.sites import SITES, Site
from sim_bridge import Simulation

TOLERANCE_M = 0.02


def readings(prefix: Path, projects: Path, site: Site, kind: str) -> tuple[np.ndarray, np.ndarray]:
    """Ours and Gazebo's, from each spot: a level `gpu_lidar`'s ranges, or a `camera`'s image."""
    is_camera = kind == "camera"
    probes = gazebo_probes.probes(kind, site.spots if is_camera else site.level_spots)
    with tempfile.TemporaryDirectory() as scratch:
        theirs = gazebo_probes.read(prefix, projects / site.world, projects / site.models, probes, Path(scratch))
        file = Path(scratch, "probes.sdf")
        file.write_text(f'<sdf version="1.9">{probes}</sdf>')
        sim = Simulation(projects / site.world, quality="good")
        robot = sim.spawn(file)
    sim.step(round(1 / sim.timestep))
    ours = [robot.sensor(link, link).read() for link in robot.links if link.startswith("probe")]
    return np.array([getattr(each, "pixels" if is_camera else "ranges") for each in ours]), np.array(theirs)


def agreement(ours: np.ndarray, theirs: np.ndarray) -> float:
    """The share of ranges within the tolerance, among the rays that hit something for either."""
    hits = np.isfinite(ours) | np.isfinite(theirs)
    return float(np.mean(np.abs(ours[hits] - theirs[hits]) <= TOLERANCE_M))


def main(
    projects: Annotated[Path, typer.Argument(help="A folder with the projects that benchmarks/sites.py names.")],
    prefix: Annotated[Path, typer.Option("--gazebo", help="A conda environment with gz-sim8.")],
    pictures: Annotated[Path | None, typer.Option(help="A folder for images: ours above, Gazebo's below.")] = None,
) -> None:
    for name, site in SITES.items():
        share = agreement(*readings(prefix, projects, site, "gpu_lidar"))
        print(f"{name}: {share:.2%} of ranges within {TOLERANCE_M} m", flush=True)
        if pictures:
            rows = [np.hstack(images) for images in readings(prefix, projects, site, "camera")]
            Image.fromarray(np.vstack(rows)).save(pictures / f"{name}.jpg", quality=85)


if __name__ == "__main__":
    typer.run(main)
