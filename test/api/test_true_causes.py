"""Refusals that a parser would word misleadingly."""

import os

import pytest
from support.urdf import link, write_robot

from sim_bridge import SimBridgeError, Simulation

STL = "solid\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1.5 0 0\nvertex 0 1 0\nendloop\nendfacet\nendsolid"
OBJ = "v 0 0 0\nv 0 -1.5 0\nv 1 0 0\nf 1 2 3\n"
UTF16 = "UTF-16 text. Save it as UTF-8"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.stl", STL.encode("utf-16"), UTF16),
        ("a.obj", OBJ.encode("utf-16"), UTF16),
        ("a.stl", STL.replace(".", ",").encode(), "the number '1,5' on line 5"),
        ("a.obj", OBJ.replace(".", ",").encode(), "the number '-1,5' on line 2"),
    ],
    ids=["stl in utf-16", "obj in utf-16", "stl with commas", "obj with commas"],
)
def test_meshes(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(SimBridgeError, match=f"{name}.*{cause}"):
        Simulation().spawn(write_robot(tmp_path, link("body", f'<mesh filename="{name}"/>', mass=1)))


def test_a_world_in_utf16(tmp_path):
    (tmp_path / "world.xml").write_text("<mujoco><worldbody/></mujoco>", "utf-16")
    with pytest.raises(SimBridgeError, match=f"world.xml.*{UTF16}"):
        Simulation(tmp_path / "world.xml")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("# Größe", "not UTF-8 text.*Save it as UTF-8"),
        ("xyz: (1.5, 0, 0.25)", r":3: .*'\(1\.5,'.*Write a list as \[1\.5, 0, 2\]"),
        ("joints: {j: {force_range: [12,5]}}", r":3: .*from 12 to 5.*\[-12\.5, 12\.5\]"),
    ],
)
def test_config_files(tmp_path, line, cause):
    (tmp_path / "run.yaml").write_text(f"robots:\n- description: a.urdf\n  {line}\n", "latin-1")
    with pytest.raises(SimBridgeError, match=f"run.yaml.*{cause}"):
        Simulation.from_config(tmp_path / "run.yaml")


def test_a_folder_whose_name_is_not_utf8(tmp_path):
    folder = tmp_path / os.fsdecode(b"gr\xf6\xdfe")
    folder.mkdir()
    (folder / "a.obj").write_text(OBJ + "v 0 0 1\nf 1 2 4\nf 2 3 4\nf 1 3 4\n")
    sim = Simulation()
    robot = sim.spawn(write_robot(folder, link("body", '<mesh filename="a.obj"/>', mass=1)))
    sim.step(5)
    assert robot.mass == 1
    with pytest.raises(SimBridgeError, match=r"gr\\udcf6\\udcdfe' is not UTF-8"):
        sim.save(tmp_path / "saved.npz")
