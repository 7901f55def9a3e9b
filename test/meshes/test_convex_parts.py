from types import SimpleNamespace

import mujoco
import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal
from support.mesh_files import WEDGE_POINTS, open_bin, saved, wedge

from sim_bridge.common import limits
from sim_bridge.meshes import MeshFile, convex

ONE = (1.0, 1.0, 1.0)
BALL_RADIUS = 0.01


def height_under_a_dropped_ball(pieces):
    spec = mujoco.MjSpec()
    for i, piece in enumerate(pieces):
        spec.add_mesh(name=str(i), uservert=piece.ravel())
        spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname=str(i))
    ball = spec.worldbody.add_body(pos=(0.02, 0.01, 0.17))
    ball.add_freejoint()
    ball.add_geom(size=(BALL_RADIUS, 0, 0))
    spec.option.timestep = 0.0005
    for geom in spec.geoms:
        geom.solref = (0.002, 1)
    model = spec.compile()
    data = mujoco.MjData(model)
    mujoco.mj_step(model, data, nstep=2000)
    return data.qpos[2] - BALL_RADIUS


def test_the_hull_has_only_the_corners_at_their_scale(tmp_path):
    (hull,) = MeshFile(saved(wedge().subdivide(), tmp_path / "a.stl"), (2, -1, 1)).convex_parts(decompose=False)
    assert trimesh.convex.convex_hull(hull).volume == pytest.approx(0.002, rel=1e-5)
    for corner in WEDGE_POINTS * (2, -1, 1):
        assert np.linalg.norm(hull - corner, axis=1).min() < 1e-6


def test_a_finely_rounded_hull_keeps_its_size_with_fewer_corners(tmp_path):
    egg = trimesh.creation.uv_sphere(count=(60, 60)).apply_scale((1, 2, 5))
    (hull,) = MeshFile(saved(egg, tmp_path / "egg.stl"), ONE).convex_parts(decompose=False)
    assert len(hull) < len(egg.vertices) / 2
    assert trimesh.convex.convex_hull(hull).volume == pytest.approx(egg.volume, rel=0.005)


def test_a_ball_rests_on_the_floor_of_a_decomposed_bin_and_on_the_lid_of_its_hull(tmp_path, capfd):
    path = saved(open_bin().apply_scale(1000), tmp_path / "bin [mm].stl")
    millimetres = (0.001, 0.001, 0.001)
    pieces = MeshFile(path, millimetres).convex_parts(decompose=True)
    out, err = capfd.readouterr()
    assert out == ""
    assert err.startswith("Splitting bin [mm].stl")
    assert err.count("\n") == 1
    assert height_under_a_dropped_ball(pieces) == pytest.approx(0.01, abs=0.002)
    assert height_under_a_dropped_ball(MeshFile(path, millimetres).convex_parts(decompose=False)) == pytest.approx(
        0.15, abs=1e-3
    )


def test_decomposition_repeats_and_mirrors_exactly(tmp_path, monkeypatch):
    path = saved(open_bin(), tmp_path / "bin.stl")
    first = MeshFile(path, ONE).convex_parts(decompose=True)
    monkeypatch.setenv("SIM_BRIDGE_CACHE", str(tmp_path / "another cache"))
    assert_array_equal(
        np.vstack(MeshFile(path, (1, -1, 1)).convex_parts(decompose=True)), np.vstack(first) * (1, -1, 1)
    )


@pytest.mark.parametrize("decompose", [False, True])
@pytest.mark.parametrize(
    "triangle", [[(0, 0, 0), (1, 0, 1), (0, 1, 1)], [(0, 0, 0), (1, 1, 1), (2, 2, 2)], [(1, 2, 3)] * 3], ids=str
)
def test_a_flat_mesh_is_thickened_until_mujoco_takes_it(tmp_path, triangle, decompose):
    path = saved(trimesh.Trimesh(triangle, [[0, 1, 2]], process=False), tmp_path / "flat.stl")
    (piece,) = MeshFile(path, ONE).convex_parts(decompose=decompose)
    spec = mujoco.MjSpec()
    spec.add_mesh(name="flat", uservert=piece.ravel())
    spec.worldbody.add_body().add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname="flat")
    assert spec.compile().body_mass[1] > 0
    assert_allclose([piece.min(axis=0), piece.max(axis=0)], [np.min(triangle, 0), np.max(triangle, 0)], atol=1e-3)
    assert MeshFile(path, ONE).concavity() == 0


def test_concavity_is_the_empty_share_of_the_hull(tmp_path):
    lidless = trimesh.creation.box()
    lidless.update_faces(lidless.face_normals[:, 2] < 0.5)
    assert MeshFile(saved(trimesh.creation.icosphere(), tmp_path / "ball.stl"), ONE).concavity() < 0.02
    assert MeshFile(saved(wedge(), tmp_path / "wedge.stl"), (1, -5, 1)).concavity() < 0.02
    assert MeshFile(saved(open_bin(), tmp_path / "bin.stl"), ONE).concavity() == pytest.approx(
        0.28**2 * 0.14 / (0.3**2 * 0.15), abs=0.08
    )
    assert MeshFile(saved(lidless, tmp_path / "sheet.stl"), ONE).concavity() > 0.8


@pytest.mark.parametrize(("finished", "outcome"), [(0, "its convex hull"), (1, "coarser pieces")])
def test_decomposition_gives_its_best_when_time_is_up_and_keeps_that(tmp_path, monkeypatch, caplog, finished, outcome):
    """The clock jumps past the limit once that many settings have been tried."""
    readings = iter([0] * (1 + finished) + [limits.MAX_DECOMPOSITION_S])
    monkeypatch.setattr(convex, "time", SimpleNamespace(monotonic=lambda: next(readings)))
    bars = [trimesh.creation.box(size).apply_translation(np.divide(size, 2)) for size in ((1, 0.1, 0.1), (0.1, 1, 0.1))]
    path = saved(trimesh.util.concatenate(bars), tmp_path / "corner.stl")
    pieces = MeshFile(path, ONE).convex_parts(decompose=True)
    assert (len(pieces) > 1) == bool(finished)
    assert "corner.stl: splitting it took over 60 s" in caplog.text
    assert outcome in caplog.text
    assert len(MeshFile(path, ONE).convex_parts(decompose=True)) == len(pieces)
