import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support.mesh_files import PICTURE, save_obj, save_picture, saved, wedge

from sim_bridge.meshes import MeshFile

ONE = (1.0, 1.0, 1.0)
USE_EVERYTHING = """
import sys
from pathlib import Path
from sim_bridge.meshes import MeshFile

mesh = MeshFile(Path(sys.argv[1]), (1, 2, 3))
mesh.parts(), mesh.convex_parts(decompose=False), mesh.concavity(), mesh.surface_pieces((0, 0, 1))
print(*(name for name in ("trimesh", "collada") if name in sys.modules), "scipy.spatial" in sys.modules)
"""


def start(path):
    return subprocess.Popen([sys.executable, "-c", USE_EVERYTHING, path], stdout=subprocess.PIPE, text=True)


def test_two_starts_share_a_cache_and_a_copy_of_the_file_then_needs_no_slow_import(tmp_path):
    together = [start(saved(wedge(), tmp_path / name)) for name in ("a.stl", "b.stl")]
    assert "trimesh collada True\n" in [process.communicate()[0] for process in together]
    assert [process.returncode for process in together] == [0, 0]
    assert start(saved(wedge(), tmp_path / "copy.stl")).communicate()[0] == "False\n"


def test_a_cached_part_equals_a_fresh_one(tmp_path):
    save_picture(tmp_path / "picture.png")
    path = save_obj(tmp_path / "a.obj", "Kd 0.1 0.2 0.3\nmap_Kd picture.png")
    (fresh,), (cached,) = MeshFile(path, ONE).parts(), MeshFile(path, ONE).parts()
    np.testing.assert_equal(vars(cached), vars(fresh))
    assert cached.rgba == (0.1, 0.2, 0.3, 1.0)


def test_side_files_that_change_or_appear_are_noticed(tmp_path):
    assert MeshFile(save_obj(tmp_path / "a.obj", "Kd 1 0 0"), ONE).parts()[0].rgba == (1, 0, 0, 1)
    path = save_obj(tmp_path / "a.obj", "Kd 0 1 0\nmap_Kd picture.png")
    (part,) = MeshFile(path, ONE).parts()
    assert (part.rgba, part.texture) == ((0, 1, 0, 1), None)
    for pixels in (PICTURE, 255 - PICTURE):
        save_picture(tmp_path / "picture.png", pixels)
        assert_array_equal(MeshFile(path, ONE).parts()[0].texture, pixels)


@pytest.mark.parametrize(
    "damage", [lambda _: b"", lambda data: data[:300], lambda data: data[:200] + b"?" + data[201:]]
)
def test_a_damaged_entry_is_replaced(tmp_path, cache, damage):
    path = saved(wedge(), tmp_path / "a.stl")
    (fresh,) = MeshFile(path, ONE).parts()
    entry = max(cache.rglob("*.npz"), key=lambda file: file.stat().st_size)
    damaged = damage(entry.read_bytes())
    entry.write_bytes(damaged)
    assert_array_equal(MeshFile(path, ONE).parts()[0].vertices, fresh.vertices)
    assert entry.read_bytes() != damaged


def test_two_meshes_share_an_equal_texture_which_comes_back_when_it_is_cut_short(tmp_path, cache):
    paths = []
    for name in "ab":
        save_picture(tmp_path / f"{name}.png")
        paths.append(save_obj(tmp_path / f"{name}.obj", f"map_Kd {name}.png"))
        MeshFile(paths[-1], ONE)
    (entry,) = cache.rglob("*.npy")
    entry.write_bytes(entry.read_bytes()[:-1])
    for path in paths:
        assert_array_equal(MeshFile(path, ONE).parts()[0].texture, PICTURE)


def test_a_cache_that_cannot_be_written_is_done_without(tmp_path, cache):
    cache.write_text("a file where the folder should be, which stops root too")
    assert len(MeshFile(saved(wedge(), tmp_path / "a.stl"), ONE).parts()[0].faces) == 4
