"""Loose things that slide, land, ring and fit, with default settings."""

import itertools

import numpy as np
import pytest
from support.machines import G, run_for, trace
from support.urdf import FLOOR, box, joint, link, sensor, tags, words, write_robot, write_world

from benchmarks.contact.problems import socket
from sim_bridge import Simulation

every_step = pytest.mark.parametrize("timestep", [0.001, 0.002, 0.004])


def body(shape, xyz, euler=(0, 0, 0), name="it"):
    return f'<body name="{name}" pos="{words(xyz)}" euler="{words(euler)}"><freejoint/><geom {shape}/></body>'


def crate(folder, size, mass, mu, *parts):
    squares = np.square(size)
    friction = f'<gazebo reference="body"><mu1>{mu}</mu1><mu2>{mu}</mu2></gazebo>'
    solid = link("body", box(size), mass=mass, inertia=mass * (squares.sum() - squares) / 12)
    return write_robot(folder, solid, friction, *parts)


@every_step
@pytest.mark.parametrize("option", ["", '<option impratio="10" cone="pyramidal"/>'])
@pytest.mark.parametrize(
    ("size", "mass", "mu", "speed"),
    [
        ((0.2, 0.2, 0.1), 1, 1, 3),
        ((0.1, 0.1, 0.1), 1, 0.3, 3),
        ((0.02, 0.02, 0.01), 0.01, 0.7, 1),
        ((1, 1, 0.1), 80, 1.5, 8),
    ],
)
def test_a_sliding_box_stays_down_and_stops_where_coulomb_says(tmp_path, timestep, option, size, mass, mu, speed):
    sim = Simulation(write_world(tmp_path, FLOOR, header=option), timestep=timestep)
    robot = sim.spawn(crate(tmp_path, size, mass, mu, sensor("contact", "body")), xyz=(0, 0, size[2] / 2))
    run_for(sim, 0.05)
    sim.data.qvel[1] = speed
    seen = trace(sim, speed / (mu * G) + 0.1, lambda: [*sim.data.qpos[1:3], robot.sensor("body").read().touching])
    assert seen[-1, 0] == pytest.approx(speed**2 / (2 * mu * G), rel=0.05)
    assert np.ptp(seen[:, 1]) < 1e-3
    assert seen[:, 2].all()


@every_step
def test_small_things_that_fall_rest_on_thin_shelves(tmp_path, timestep):
    shapes = (
        'type="cylinder" size="0.012 0.001"',
        'type="box" size="0.005 0.005 0.005"',
        'type="box" size="0.01 0.01 0.01"',
    )
    drops = ((0.97, (0, 0, 0)), (1.0, (20, 30, 0)), (1.03, (80, 10, 0)), (3, (5, 0, 0)))
    for thickness, shape, (height, euler) in itertools.product((0.001, 0.005, 0.018), shapes, drops):
        shelf = f'<geom type="box" size="3 3 {thickness / 2}" pos="0 0 {-thickness / 2}"/>'
        sim = Simulation(write_world(tmp_path, shelf, body(shape, (0, 0, height), euler)), timestep=timestep)
        run_for(sim, 1.5)
        assert 0 < sim.body("it").position[2] < 0.0125, (thickness, shape, height)


@every_step
@pytest.mark.parametrize("source", ["urdf", "joint", "tendon"])
def test_a_spring_with_no_damping_keeps_its_swing_and_its_period(tmp_path, timestep, source):
    own = 'stiffness="1000"' if source == "joint" else ""
    weight = f'<body><joint name="rail" type="slide" axis="1 2 0" {own}/><geom size="0.1" mass="1"/></body>'
    tendon = '<tendon><fixed stiffness="1000"><joint joint="rail" coef="1"/></fixed></tendon>' * (source == "tendon")
    sim = Simulation(write_world(tmp_path, *[weight] * (source != "urdf"), header=tendon), timestep=timestep)
    if source == "urdf":
        rail = joint("rail", "prismatic", "world", "weight", axis=(1, 2, 0), lower=-1, upper=1)
        spring = '<gazebo reference="rail"><springStiffness>1000</springStiffness></gazebo>'
        sim.spawn(write_robot(tmp_path, link("world"), link("weight", mass=1), rail, spring))
    sim.data.qpos[0] = 0.1
    places = trace(sim, 5, lambda: sim.data.qpos[0])
    assert places[-len(places) // 10 :].max() == pytest.approx(0.1, rel=0.01)
    assert np.count_nonzero(np.diff(places > 0)) == pytest.approx(5 * 1000**0.5 / np.pi, abs=1)


def test_a_spring_too_stiff_for_the_step_stays_bounded(tmp_path):
    weight = '<body><joint type="slide" axis="1 0 0" stiffness="1e10"/><geom size="0.1" mass="0.01"/></body>'
    sim = Simulation(write_world(tmp_path, weight))
    sim.data.qpos[0] = 1e-3
    assert np.abs(trace(sim, 5, lambda: sim.data.qpos[0])).max() < 1.2e-3


@every_step
def test_a_ball_from_a_urdf_rebounds_however_small(tmp_path, timestep):
    coefficient = {"surface": {"bounce": {"restitution_coefficient": "{}"}}}
    surface = f'<gazebo reference="body">{tags(collision=coefficient)}</gazebo>'
    for radius in (0.003, 0.05):
        sim = Simulation(timestep=timestep)
        sim.spawn(
            write_robot(tmp_path, link("body", box((1, 1, 0.2)), mass=1), surface.format(1)), fixed=True, xyz=(0, 0, 0)
        )
        ball = link("body", f'<sphere radius="{radius}"/>', mass=0.1, inertia=0.04 * radius**2)
        sim.spawn(write_robot(tmp_path, ball, surface.format(0.8)), xyz=(0, 0, 1.1 + radius))
        run_for(sim, 0.6)
        assert trace(sim, 0.5, lambda sim=sim: sim.data.qpos[2]).max() - 0.1 - radius == pytest.approx(0.64, rel=0.05)


@every_step
@pytest.mark.parametrize(("diameter", "enters"), [(0.02, True), (0.022, False)])
def test_a_peg_enters_a_hole_only_if_it_fits(tmp_path, timestep, diameter, enters):
    sim = Simulation(timestep=timestep)
    block = link("block", f'<mesh filename="{socket(tmp_path, 0.021)}"/>')
    sim.spawn(write_robot(tmp_path, block), fixed=True, xyz=(0.3, 0.2, 0.02), rpy=(0, 0, 0.7))
    peg = link("body", f'<cylinder radius="{diameter / 2}" length="0.06"/>', mass=0.1, inertia=(3e-5, 3e-5, 5e-6))
    tip = sim.spawn(write_robot(tmp_path, peg), xyz=(0.3002, 0.2, 0.08)).link("body")
    run_for(sim, 1)
    assert tip.position[2] - 0.03 == (pytest.approx(0, abs=1e-4) if enters else pytest.approx(0.04, abs=3e-3))


def tiles(count):
    """Level boxes that are 3 m long together, under x from -0.2."""
    half = 1.5 / count
    return "".join(
        f'<geom type="box" size="{half} 1 0.05" pos="{(2 * n + 1) * half - 0.2} 0 -0.05"/>' for n in range(count)
    )


@every_step
@pytest.mark.parametrize(
    "shape", ['size="0.03"', 'type="box" size="0.05 0.04 0.03"', 'type="cylinder" size="0.05 0.03"']
)
@pytest.mark.parametrize("speed", [0.05, 1.0])
def test_a_pushed_thing_crosses_seams_as_it_does_one_slab(tmp_path, timestep, shape, speed):
    ends = []
    for count in (1, 20):
        slippery = f'{shape} mass="1" priority="1" friction="0.2"'
        sim = Simulation(write_world(tmp_path, tiles(count), body(slippery, (0, 0, 0.03))), timestep=timestep)
        sim.data.qvel[0] = speed
        sim.data.xfrc_applied[1, 0] = 0.2 * G * (shape != 'size="0.03"')
        seen = trace(sim, min(0.2 / speed + 1, 2.5), lambda sim=sim: sim.data.qpos[:3].copy())
        assert np.ptp(seen[:, 2]) < 3e-4
        ends.append(seen[-1, 0])
    assert ends[1] == pytest.approx(ends[0], rel=0.03)


@every_step
def test_a_heavy_box_does_not_sink_into_a_light_one(tmp_path, timestep):
    light = body('type="box" size="0.02 0.02 0.005" mass="0.01"', (0, 0, 0.005), name="light")
    sim = Simulation(
        write_world(tmp_path, FLOOR, light, body('type="box" size="0.03 0.03 0.03" mass="10"', (0, 0, 0.04))),
        timestep=timestep,
    )
    run_for(sim, 2)
    assert sim.body("it").position == pytest.approx([0, 0, 0.04], abs=1e-3)


@pytest.mark.parametrize("where", ["geom", "default", "pair"])
def test_an_mjcf_worlds_own_contact_settings_win(tmp_path, where):
    """An undamped spring throws the ball back up, where a hard contact would leave it lying."""
    springy = 'solref="-10000 0"'
    header = {
        "geom": "",
        "default": f"<default><geom {springy}/></default>",
        "pair": f'<contact><pair geom1="floor" geom2="ball" {springy}/></contact>',
    }[where]
    ball = body(f'name="ball" size="0.1" {springy * (where == "geom")}', (0, 0, 0.6))
    sim = Simulation(write_world(tmp_path, FLOOR, ball, header=header))
    run_for(sim, 0.45)
    assert trace(sim, 0.4, lambda: sim.data.qpos[2]).max() > 0.3


@pytest.mark.parametrize("height", [0.001, 0.5])
def test_a_real_step_or_wall_stops_a_sliding_box(tmp_path, height):
    kerb = f'<geom type="box" size="0.1 1 {height}" pos="0.2 0 0"/>'
    crate = body('type="box" size="0.05 0.04 0.01" mass="1" priority="1" friction="0.1"', (0, 0, 0.01), (0, 0, 20))
    sim = Simulation(write_world(tmp_path, tiles(20), kerb, crate))
    sim.data.xfrc_applied[1, 0] = 1.5
    run_for(sim, 2)
    assert 0.03 < sim.data.qpos[0] < 0.061
