"""The worlds that the benchmarks run in. Each has a floor at z = 0 and is clear within 2.5 m of the origin."""

import math
from collections.abc import Iterable
from pathlib import Path

import mujoco
import numpy as np
import trimesh

from sim_bridge.meshes import MeshFile

FOLDER = Path(__file__).parent


def hall() -> mujoco.MjSpec:
    """Return a closed room of 500 boxes."""
    return mujoco.MjSpec.from_file(str(FOLDER / "hall.xml"))


def statues() -> mujoco.MjSpec:
    """Return the same room with copies of one mesh, a million triangles in all."""
    return mujoco.MjSpec.from_file(str(FOLDER / "statues.xml"))


def yard(count: int = 300) -> mujoco.MjSpec:
    """Return an open yard of meshes that all differ: rocks, rings, pipes of long thin triangles, and bushes."""
    random = np.random.default_rng(0)

    def rock() -> trimesh.Trimesh:
        ball = trimesh.creation.icosphere(int(random.integers(2, 6)), 0.6)
        bumps = 1 + 0.06 * np.sin(ball.vertices @ random.normal(0, 8, (3, 6))).sum(axis=1, keepdims=True)
        return trimesh.Trimesh(ball.vertices * bumps, ball.faces, process=False)

    def ring() -> trimesh.Trimesh:
        return trimesh.creation.torus(random.uniform(0.4, 0.9), random.uniform(0.03, 0.2), *random.integers(12, 80, 2))

    def pipes() -> trimesh.Trimesh:
        ends = random.uniform(-1, 1, (8, 2, 3))
        first, *others = (trimesh.creation.cylinder(0.04, sections=48, segment=end) for end in ends)
        return sum(others, first)

    def bush() -> trimesh.Trimesh:
        leaves = random.normal(0, 0.3, (2000, 1, 3)) + random.normal(0, 0.03, (2000, 3, 3))
        return trimesh.Trimesh(leaves.reshape(-1, 3), np.arange(6000).reshape(-1, 3), process=False)

    shapes = ((rock, ring, pipes, bush)[index % 4]() for index in range(count))
    return _scattered([(shape.vertices, shape.faces)] for shape in shapes)


def robot_parts(folder: Path) -> mujoco.MjSpec:
    """Return the same yard with every STL, OBJ and DAE file under a folder, each scaled to be 1.5 m long."""

    def enlarged(path: Path) -> list[tuple[np.ndarray, np.ndarray]]:
        parts = MeshFile(path, (1.0, 1.0, 1.0)).parts()
        corners = np.vstack([part.vertices for part in parts])
        low, high = corners.min(axis=0), corners.max(axis=0)
        return [((part.vertices - (low + high) / 2) * 1.5 / max(high - low), part.faces) for part in parts]

    paths = sorted(path for path in folder.rglob("*") if path.suffix.lower() in (".stl", ".obj", ".dae"))
    return _scattered(map(enlarged, paths))


def _scattered(objects: Iterable[list[tuple[np.ndarray, np.ndarray]]]) -> mujoco.MjSpec:
    """Place objects, each a list of vertices with faces, at random on a floor."""
    random, spec = np.random.default_rng(1), mujoco.MjSpec()
    spec.worldbody.add_light(type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL, dir=(-0.3, 0.2, -1))
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_BOX, size=(20, 20, 0.1), pos=(0, 0, -0.1))
    for parts in objects:
        distance, bearing = random.uniform(4.5, 19), random.uniform(0, math.tau)
        position = distance * math.cos(bearing), distance * math.sin(bearing), random.uniform(0.3, 2.5)
        orientation = random.normal(size=4)
        for vertices, faces in parts:
            name = f"mesh{len(spec.meshes)}"
            shell = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
            spec.add_mesh(name=name, uservert=vertices.ravel(), userface=faces.ravel(), inertia=shell)
            geom = spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname=name, contype=0, conaffinity=0)
            geom.pos, geom.quat, geom.rgba = position, orientation, (*random.uniform(0.2, 1, 3), 1)
    return spec


def write(spec: mujoco.MjSpec, folder: Path) -> Path:
    """Save a world whose meshes are in memory as an MJCF file with STL files."""
    for mesh in spec.meshes:
        mesh.file = str(folder / f"{mesh.name}.stl")
        vertices, faces = np.reshape(mesh.uservert, (-1, 3)), np.reshape(mesh.userface, (-1, 3))
        trimesh.Trimesh(vertices, faces, process=False).export(mesh.file)
        mesh.uservert, mesh.userface = [], []
    spec.compile()
    (folder / "world.xml").write_text(spec.to_xml())
    return folder / "world.xml"
