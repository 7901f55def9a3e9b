"""SDFormat's shapes and surfaces: where things come to rest, slide and bounce."""

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose
from PIL import Image
from support import urdf
from support.machines import run_for, trace
from support.rigs import rotation
from support.sdf_parts import (
    G,
    ball,
    box,
    friction,
    ground,
    joint,
    link,
    mesh,
    model,
    scenery,
    shape,
    thing,
    write_world,
)

from sim_bridge import Simulation


def at(x, y, z, rpy=(0, 0, 0)):
    return (x, y, z, *rpy)


def body_of(sim, name):
    return sim.robot(name).link("body")


def polyline(*outlines, height):
    points = ("".join(f"<point>{x} {y}</point>" for x, y in outline) for outline in outlines)
    return "".join(f"<polyline>{each}<height>{height}</height></polyline>" for each in points)


def square(half):
    return [(-half, -half), (half, -half), (half, half), (-half, half)]


@pytest.mark.parametrize(
    ("geometry", "roll", "height"),
    [
        (box(0.2, 0.3, 0.4), np.pi / 2, 0.15),
        ({"cylinder": {"radius": 0.2, "length": 0.3}}, 0, 0.15),
        ({"capsule": {"radius": 0.1, "length": 0.5}}, np.pi / 2, 0.1),
        ({"ellipsoid": {"radii": (0.3, 0.1, 0.2)}}, np.pi / 2, 0.1),
        ({"cone": {"radius": 0.3, "length": 0.4}}, 0, 0.2),
        (polyline([(0, 0.4), (-0.3, -0.2), (0, -0.1), (0.3, -0.2)], height=0.25), np.pi, 0.25),
    ],
)
def test_each_shape_rests_at_its_own_height(tmp_path, geometry, roll, height):
    sim = Simulation(write_world(tmp_path, ground(), thing("it", shape(geometry), pose=at(1, 2, 0.3, (roll, 0, 0.7)))))
    run_for(sim, 1)
    assert_allclose(body_of(sim, "it").position, (1, 2, height), atol=1e-3)


def test_a_ball_falls_through_the_hole_in_a_polyline(tmp_path):
    ring = scenery("ring", shape(polyline(square(1), square(0.3), height=0.5)), pose=at(0, 0, 0, (0, 0, 0.4)))
    balls = (thing(name, shape(ball(0.1)), pose=at(x, 0, 0.7)) for name, x in (("in", 0), ("on", 0.7)))
    sim = Simulation(write_world(tmp_path, ground(), ring, *balls))
    run_for(sim, 1)
    assert_allclose([body_of(sim, name).position[2] for name in ("in", "on")], (0.1, 0.6), atol=1e-3)


def test_a_ball_rolls_down_a_plane_with_a_tilted_normal(tmp_path):
    normal = np.array([0.2, -0.1, 1]) / np.sqrt(1.05)
    slope = scenery("slope", shape({"plane": {"normal": normal, "size": (0.1, 0.1)}}))
    sim = Simulation(write_world(tmp_path, slope, thing("it", shape(ball(0.1)), inertia=0.004, pose=at(*normal / 10))))
    run_for(sim, 1)
    along = G * (normal * normal[2] - (0, 0, 1))
    assert_allclose(body_of(sim, "it").linear_velocity, 5 / 7 * along, atol=0.01)


def test_a_heightmaps_top_row_is_north_and_its_brightest_pixel_is_its_height(tmp_path):
    levels = np.kron([[200, 100], [50, 20]], np.ones((17, 17)))[:33, :33]
    Image.fromarray(levels.astype(np.uint8)).save(tmp_path / "land.png")
    land = scenery("land", shape({"heightmap": {"uri": "land.png", "size": (8, 4, 2), "pos": (10, 0, -1)}}))
    places = [(8, 1, 1), (12, 1, 0), (8, -1, -0.5), (12, -1, -0.8)]
    cubes = (thing(f"c{x}{y}", shape(box(0.2, 0.2, 0.2)), pose=at(x, y, z + 0.15)) for x, y, z in places)
    sim = Simulation(write_world(tmp_path, land, *cubes))
    run_for(sim, 1)
    assert_allclose([body_of(sim, name).position - (0, 0, 0.1) for name in sim.robots], places, atol=3e-3)


@pytest.mark.parametrize(("gap", "tags"), [(np.nan, {}), (-9999, {}), (7, {42113: "7"})])
def test_an_elevation_model_rises_from_its_lowest_level_which_fills_its_gaps_and_pads_it(tmp_path, gap, tags):
    levels = np.kron([[-1, 3, 1, gap]], np.ones((16, 8)))
    Image.fromarray(levels.astype(np.float32)).save(tmp_path / "land.tif", tiffinfo=tags)
    land = scenery("land", shape({"heightmap": {"uri": "land.tif", "size": (8, 8, 2)}}))
    places = [(-3, 2, -1), (-1, 2, 1), (1, 2, 0), (3, 2, -1), (-1, -2, -1)]
    cubes = (thing(f"c{x}{y}", shape(box(0.2, 0.2, 0.2)), pose=at(x, y, z + 0.15)) for x, y, z in places)
    sim = Simulation(write_world(tmp_path, land, *cubes))
    run_for(sim, 0.5)
    assert_allclose([body_of(sim, name).position - (0, 0, 0.1) for name in sim.robots], places, atol=3e-3)


@pytest.mark.parametrize(("center", "top"), [("false", 1.1), ("true", 0.1)])
def test_a_submesh_is_only_its_own_part(tmp_path, center, top):
    slabs = {name: trimesh.creation.box((1, 1, 0.2)).apply_translation((0, 0, z)) for name, z in (("a", 1), ("b", 2))}
    trimesh.Scene(slabs).export(tmp_path / "slabs.obj")
    shelf = scenery("shelf", shape(mesh("slabs.obj", submesh={"name": "a", "center": center})))
    sim = Simulation(write_world(tmp_path, shelf, thing("it", shape(ball(0.1)), pose=at(0.2, 0.1, 2.3))))
    run_for(sim, 1.5)
    assert body_of(sim, "it").position[2] == pytest.approx(top + 0.1, abs=1e-3)


@pytest.mark.parametrize(("of_slope", "of_box"), [(0.2, 5), (5, 0.2), (0, 1), (1, 0), (0.6, 0.7)])
def test_the_smaller_friction_holds(tmp_path, of_slope, of_box):
    rpy = (0, 0.4, 0.7)
    slope = scenery("slope", shape(box(20, 20, 0.2), surface=friction(of_slope)), pose=at(0, 0, 0, rpy))
    crate = thing("it", shape(box(0.4, 0.4, 0.1), surface=friction(of_box)), pose=at(*rotation(rpy)[:, 2] * 0.15, rpy))
    sim = Simulation(write_world(tmp_path, slope, crate))
    run_for(sim, 1)
    speed = G * max(np.sin(0.4) - min(of_slope, of_box) * np.cos(0.4), 0)
    assert body_of(sim, "it").linear_velocity @ rotation(rpy)[:, 0] == pytest.approx(speed, rel=0.03, abs=1e-3)


@pytest.mark.parametrize("owner", ["sledge", "ground"])
def test_mu_holds_along_fdir1_and_mu2_across_it(tmp_path, owner):
    directed = {owner: {"friction": {"ode": {"mu": 0.1, "mu2": 0.6, "fdir1": (1, 1, 0)}}}}
    along, across = rotation((0, 0, 0.3 + np.pi / 4)).T[:2]
    floor = scenery("ground", shape(box(30, 30, 1), surface=directed.get("ground")), pose=at(0, 0, -0.5, (0, 0, 0.3)))
    sledge = thing("it", shape(box(0.4, 0.4, 0.05), surface=directed.get("sledge")), pose=at(0, 0, 0.025, (0, 0, 0.3)))
    world = write_world(tmp_path, floor, sledge)
    for way, push, mu in ((along, 3, 0.1), (across, 3, 0.6), (across, 8, 0.6)):
        sim = Simulation(world, gravity=push * way - (0, 0, G))
        run_for(sim, 0.5)
        assert_allclose(body_of(sim, "it").linear_velocity[:2], way[:2] * max(push - mu * G, 0) / 2, atol=0.06)


@pytest.mark.parametrize("owner", ["sledge", "ground"])
def test_a_slipping_surface_creeps_in_proportion_to_the_push(tmp_path, owner):
    slips = {owner: {"friction": {"ode": {"slip1": 0.05, "fdir1": (1, 1, 0)}}}}
    along, across = rotation((0, 0, 0.3 + np.pi / 4)).T[:2]
    floor = scenery("ground", shape(box(30, 30, 1), surface=slips.get("ground")), pose=at(0, 0, -0.5, (0, 0, 0.3)))
    runner = shape(box(0.4, 0.4, 0.05), surface=slips.get("sledge"))
    world = write_world(tmp_path, floor, thing("it", runner, mass=2, pose=at(0, 0, 0.025, (0, 0, 0.3))))
    sim = Simulation(world, gravity=0.5 * along + across - (0, 0, G))
    run_for(sim, 1)
    velocity = body_of(sim, "it").linear_velocity
    assert_allclose([velocity @ along, velocity @ across], [0.05 * 2 * 0.5, 0], atol=0.003)


def test_mecanum_wheels_strafe(tmp_path):
    corners = {"fl": (1, 1), "fr": (1, -1), "rl": (-1, 1), "rr": (-1, -1)}
    parts = [link("base", shape(box(0.5, 0.3, 0.1)), mass=10, inertia=0.3)]
    for name, (x, y) in corners.items():
        grip = (
            f"<friction><ode><mu>1</mu><mu2>0</mu2><fdir1 gz:expressed_in='base'>1 {-x * y} 0</fdir1></ode></friction>"
        )
        pose = at(0.2 * x, 0.2 * y, 0, (-np.pi / 2, 0, 0))
        parts += [
            link(name, shape(ball(0.1), surface=grip), pose=pose),
            joint(f"{name}_axle", "revolute", "base", name),
        ]
    control = urdf.control(**{f"{name}_axle": "velocity" for name in corners})
    sim = Simulation(write_world(tmp_path, ground(), model("cart", *parts, control, pose=at(0, 0, 0.1, (0, 0, 0.7)))))
    cart = sim.robot("cart")
    for name, (x, y) in corners.items():
        cart.joint(f"{name}_axle").command(velocity=-3 * x * y)
    run_for(sim, 2)
    assert_allclose(cart.link("base").position @ rotation((0, 0, 0.7)), (0, 0.6, 0.1), atol=0.03)


@pytest.mark.parametrize("step", [0.001, 0.004])
@pytest.mark.parametrize(("of_ball", "of_slab"), [(0.8, 1), (0.9, 0.6), (0.8, 0)])
def test_a_ball_rebounds_by_the_product_of_the_restitutions(tmp_path, of_ball, of_slab, step):
    bouncy, hard = ({"bounce": {"restitution_coefficient": each, "threshold": 0}} for each in (of_ball, of_slab))
    slab = scenery("slab", shape(box(2, 2, 0.2), surface=hard), pose=at(0, 0, -0.1, (0, 0, 0.7)))
    sim = Simulation(
        write_world(tmp_path, slab, thing("it", shape(ball(0.05), surface=bouncy), pose=at(0, 0, 1.05))), timestep=step
    )
    run_for(sim, 0.5)
    heights = trace(sim, 0.6, lambda: body_of(sim, "it").position[2] - 0.05)
    assert heights.max() == pytest.approx((of_ball * of_slab) ** 2, rel=0.1, abs=0.005)


@pytest.mark.parametrize(
    ("low", "high", "meet"),
    [(1, 2, False), (1, 3, True), (0x8000, 0x8001, True), (0x4000, 0x8000, False), (4, 0xFFFF, True)],
)
@pytest.mark.parametrize("make", [scenery, thing])
def test_shapes_meet_only_if_their_bitmasks_share_a_bit(tmp_path, make, low, high, meet):
    masks = [{"contact": {"collide_bitmask": hex(each)}} for each in (low, high)]
    slab = make("slab", shape(box(1, 1, 0.4), surface=masks[0]), pose=at(0, 0, 0.2))
    sim = Simulation(
        write_world(tmp_path, ground(), slab, thing("it", shape(ball(0.1), surface=masks[1]), pose=at(0, 0, 0.6)))
    )
    run_for(sim, 1)
    assert body_of(sim, "it").position[2] == pytest.approx(0.5 if meet else 0.1, abs=1e-3)
