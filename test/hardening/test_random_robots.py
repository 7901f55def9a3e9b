"""Properties of any robot in any scene."""

import mujoco
import numpy as np
import yourdfpy
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from support.urdf import FLOOR, box, control, joint, link, words, write_robot, write_world

from sim_bridge import Simulation

quick = settings(max_examples=30, derandomize=True, deadline=None, database=None)


def steps(low, high):
    return st.integers(0, 100).map(lambda percent: low + (high - low) * percent / 100)


def triples(low, high):
    return st.tuples(*[steps(low, high)] * 3)


shapes = st.one_of(
    st.none(),
    triples(0.02, 0.4).map(box),
    steps(0.02, 0.2).map('<sphere radius="{}"/>'.format),
    st.builds('<cylinder radius="{}" length="{}"/>'.format, steps(0.02, 0.2), steps(0.02, 0.4)),
)
obstacles = st.builds(
    lambda kind, size, xyz, rpy: f'<geom type="{kind}" size="{words(size)}" pos="{words(xyz)}" euler="{words(rpy)}"/>',
    *(
        st.sampled_from(["box", "sphere", "capsule", "cylinder"]),
        triples(0.05, 0.4),
        triples(-0.5, 0.5),
        triples(0, 90),
    ),
)


@st.composite
def robots(draw):
    """The parts of a tree of links, some with no mass or an impossible inertia, and some driven."""
    parts, driven = [], {}
    for index in range(draw(st.integers(2, 7))):
        mass, inertia = draw(st.none() | steps(0.01, 20)), draw(triples(0, 0.1))
        parts.append(link(f"l{index}", draw(shapes), mass=mass, inertia=inertia, centre=draw(triples(-0.1, 0.1))))
        if index:
            kind = draw(st.sampled_from(["revolute", "continuous", "prismatic", "fixed"]))
            axis = np.array(draw(triples(-1, 1).filter(lambda axis: np.linalg.norm(axis) > 0.1)))
            place = {"xyz": draw(triples(-0.4, 0.4)), "rpy": draw(triples(-3, 3)), "axis": axis / np.linalg.norm(axis)}
            limit = {"lower": -0.5, "upper": 0.5, "effort": draw(steps(1, 200)), "velocity": 3}
            parts.append(joint(f"j{index}", kind, f"l{draw(st.integers(0, index - 1))}", f"l{index}", **place, **limit))
            if kind != "fixed" and draw(st.booleans()):
                driven[f"j{index}"] = draw(st.sampled_from(["position", "velocity"]))
    return [*parts, control(**driven)]


@quick
@given(robots(), st.lists(steps(-2, 2), min_size=6, max_size=6))
def test_links_are_where_an_independent_library_puts_them(tmp_path_factory, parts, positions):
    path, sim = write_robot(tmp_path_factory.getbasetemp(), *parts), Simulation()
    robot, reference = sim.spawn(path, fixed=True), yourdfpy.URDF.load(str(path), load_meshes=False)
    values = dict(zip(robot.joints, positions, strict=False))
    reference.update_cfg(values)
    for name, value in values.items():
        sim.data.joint(f"robot/{name}").qpos[0] = value
    for name in robot.links:
        found = np.column_stack([robot.link(name).rotation, robot.link(name).position])
        assert_allclose(found, reference.get_transform(name, "l0")[:3], rtol=0, atol=1e-6)


@quick
@given(robots(), st.lists(obstacles, max_size=4), triples(-3, 3))
def test_a_robot_starts_clear_of_any_scene_stays_finite_and_repeats(tmp_path_factory, parts, scene, rpy):
    folder = tmp_path_factory.getbasetemp()
    sim = Simulation(write_world(folder, FLOOR, *scene))
    robot = sim.spawn(write_robot(folder, *parts), rpy=rpy)
    solids = np.flatnonzero(sim.model.geom_contype)
    for own in solids[1 + len(scene) :]:
        for other in solids[: 1 + len(scene)]:
            assert mujoco.mj_geomDistance(sim.model, sim.data, own, other, 1.0, None) > -1e-5
    ends = []
    for _ in range(2):
        for each in map(robot.joint, robot.joints):
            each.command(**dict.fromkeys(each.interfaces, 0.3))
        sim.step(300)
        ends.append(sim.data.qpos.copy())
        sim.reset()
    assert np.abs(ends[0][:3]).max() < 10
    assert_array_equal(*ends)
