"""A collision mesh that does not move is its surface. One that moves is its hull."""

from pathlib import Path

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose
from support import urdf
from support.machines import run_for, trace
from support.mesh_files import open_bin, saved
from support.rigs import rotation
from support.rover import drive
from support.sdf_parts import ball, box, ground, mesh, scenery, shape, thing, write, write_world

from sim_bridge import Simulation

ROVER = Path(__file__).parents[2] / "benchmarks/scenes/rover.urdf"
XYZ, RPY = np.array([3.0, -2.0, 1.0]), (0, 0, 0.7)


def sealed_room():
    return trimesh.creation.box((4, 4, 2)).apply_translation((0, 0, 1))


def inverted_room():
    room = sealed_room()
    room.invert()
    return room


def tiled_room():
    """Each tile of the floor is a part of its own."""
    tiles = [
        trimesh.creation.box((0.25, 4, 0.1)).apply_translation((x, 0, -0.05)) for x in np.arange(-1.875, 2.2, 0.2501)
    ]
    return trimesh.util.concatenate([*tiles, trimesh.creation.box((0.1, 4, 1)).apply_translation((2.05, 0, 0.5))])


ROOMS = {
    "sealed": sealed_room,
    "inverted": inverted_room,
    "finely cut": lambda: sealed_room().subdivide().subdivide().subdivide(),
    "thick": lambda: open_bin(4.2, 1, 0.1).apply_translation((0, 0, -0.1)),
    "tiled": tiled_room,
}


def room_in_a_world(folder, file):
    return Simulation(write_world(folder, scenery("room", shape(mesh(file)), pose=(*XYZ, *RPY))))


def room_as_a_model(folder, file):
    sim = Simulation()
    sim.spawn(write(folder, scenery("room", shape(mesh(file)))), xyz=XYZ, rpy=RPY)
    return sim


def room_as_a_urdf(folder, file):
    sim = Simulation()
    parts = (
        urdf.link("room", f'<mesh filename="{file}"/>'),
        urdf.joint("bolt", "fixed", "world", "room", xyz=XYZ, rpy=RPY),
    )
    sim.spawn(urdf.write_robot(folder, urdf.link("world"), *parts))
    return sim


@pytest.mark.parametrize("room", ROOMS)
@pytest.mark.parametrize("build", [room_in_a_world, room_as_a_model, room_as_a_urdf])
def test_a_rover_rolls_quietly_over_a_rooms_floor_and_stops_at_its_wall(tmp_path, build, room):
    sim = build(tmp_path, saved(ROOMS[room](), tmp_path / "room.stl"))
    rover = sim.spawn(ROVER, xyz=XYZ + rotation(RPY) @ (0, 0.3, 0.1), rpy=RPY)
    drive(rover, 5, 5)
    run_for(sim, 1)
    vertical = trace(sim, 2, lambda: rover.sensor("imu_link").read().lin_acc[2])
    assert np.std(vertical) < 0.01
    assert np.mean(vertical) == pytest.approx(9.8, abs=0.02)
    drive(rover, 2, 2)
    run_for(sim, 2.5)
    x, _, z = (rover.link("base_link").position - XYZ) @ rotation(RPY)
    assert (x, z) == pytest.approx((1.75, 0.1), abs=0.005)


def test_only_the_largest_meshes_of_a_crowded_world_are_simplified_and_they_stay_hollow(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("sim_bridge.model.scenery.MAX_SCENERY_TRIANGLES", 6100)
    dome = saved(trimesh.creation.icosphere(4, radius=1), tmp_path / "dome.stl")
    domes = [scenery(f"dome{x}", shape(mesh(dome)), pose=(x, 0, 1, *RPY)) for x in (5, 9)]
    room = scenery("room", shape(mesh(saved(sealed_room(), tmp_path / "room.stl"))))
    marble = thing("marble", shape(ball(0.1)), inertia=0.004, pose=(9, 0, 0.3, 0, 0, 0))
    sim = Simulation(write_world(tmp_path, room, *domes, marble))
    run_for(sim, 0.4)
    assert sim.robot("marble").link("body").position[2] == pytest.approx(0.1, abs=0.003)
    assert sim.model.ngeom < 6100
    assert {each.partition(": ")[2] for each in caplog.messages} == {
        "dome.stl has 5,120 triangles; it collides as 3,000."
    }


@pytest.mark.parametrize("halvings", [0, 3])
@pytest.mark.parametrize(("diameter", "height"), [(0.020, 0.03), (0.022, 0.08)])
def test_a_peg_drops_into_a_hole_of_21_mm_only_if_it_fits(tmp_path, caplog, diameter, height, halvings):
    block = trimesh.creation.annulus(0.0105, 0.05, 0.05, sections=64).apply_translation((0, 0, 0.025))
    for _ in range(halvings):
        block = block.subdivide()
    fixture = scenery("block", shape(mesh(saved(block, tmp_path / "block.stl"))), pose=(1, 2, 0, *RPY))
    rod = shape({"cylinder": {"radius": diameter / 2, "length": 0.06}})
    peg = thing("peg", rod, mass=0.05, inertia=2e-5, pose=(1, 2, 0.082, 0, 0, 0))
    sim = Simulation(write_world(tmp_path, ground(), fixture, peg))
    run_for(sim, 1)
    assert sim.robot("peg").link("body").position[2] == pytest.approx(height, abs=1e-3)
    assert ("block.stl has 32,768 triangles; it collides as 5,000." in caplog.text) == bool(halvings)


@pytest.mark.parametrize("step", [0.001, 0.002])
def test_a_sheet_with_no_thickness_catches_what_falls_on_it(tmp_path, step):
    sheet = trimesh.Trimesh([[-1, 0, -1], [1, 0, -1], [1, 0, 1], [-1, 0, 1]], [[0, 1, 2], [0, 2, 3]])
    shelf = scenery("shelf", shape(mesh(saved(sheet, tmp_path / "sheet.stl"))), pose=(0, 0, 0, np.pi / 2, 0, 0.7))
    forms = {"ball": ball(0.02), "cube": box(0.04, 0.04, 0.04)}
    things = (
        thing(name, shape(form), mass=0.1, inertia=3e-5, pose=(0.2 * index, 0, 1, 0, 0, 0))
        for index, (name, form) in enumerate(forms.items())
    )
    sim = Simulation(write_world(tmp_path, shelf, *things), timestep=step)
    run_for(sim, 1.5)
    assert_allclose([sim.robot(name).link("body").position[2] for name in forms], 0.02, atol=1e-3)


@pytest.mark.parametrize(("attribute", "height"), [("", 0.17), ('optimization="convex_decomposition"', 0.03)])
def test_a_moving_mesh_is_its_hull_unless_it_is_decomposed(tmp_path, attribute, height):
    geometry = f"<mesh {attribute}><uri>{saved(open_bin(), tmp_path / 'bin.stl')}</uri></mesh>"
    marble = thing("marble", shape(ball(0.02)), mass=0.05, inertia=1e-5, pose=(0, 0, 0.2, 0, 0, 0))
    sim = Simulation(write_world(tmp_path, ground(), thing("bin", shape(geometry)), marble))
    run_for(sim, 0.6)
    assert sim.robot("marble").link("body").position[2] == pytest.approx(height, abs=0.008)


def test_a_mesh_in_an_mjcf_world_stays_its_hull(tmp_path):
    asset = f'<asset><mesh name="bin" file="{saved(open_bin(), tmp_path / "bin.stl")}"/></asset>'
    sim = Simulation(urdf.write_world(tmp_path, '<geom type="mesh" mesh="bin"/>', header=asset))
    marble = sim.spawn(write(tmp_path, thing("marble", shape(ball(0.02)))), xyz=(0, 0, 0.2))
    run_for(sim, 0.6)
    assert marble.link("body").position[2] == pytest.approx(0.17, abs=1e-3)
