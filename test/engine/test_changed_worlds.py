"""A snapshot, after its world's file was edited."""

import pytest

from sim_bridge import SimBridgeError, Simulation

MJCF = """<mujoco><worldbody><geom name="floor" type="plane" size="5 5 1" friction="0.8" rgba="1 1 1 1"/>
<body name="crate" pos="1 0 0.5"><freejoint/><geom type="box" size="0.1 0.1 0.1" mass="2"/></body>
</worldbody></mujoco>"""
SDF = """<sdf version="1.9"><world name="w"><model name="shelf"><static>1</static><pose>1 0 0 0 0 0</pose>
<link name="l">
<collision name="c"><geometry><sphere><radius>0.5</radius></sphere></geometry></collision>
<visual name="v"><geometry><box><size>1 1 1</size></box></geometry></visual></link></model></world></sdf>"""


def reopened(folder, text, old, new):
    world = folder / ("world.xml" if text is MJCF else "world.sdf")
    world.write_text(text)
    sim = Simulation(world)
    sim.step(10)
    sim.save(folder / "saved.npz")
    world.write_text(text.replace(old, new))
    edited = Simulation(world)
    edited.restore(folder / "saved.npz")
    return sim, edited


@pytest.mark.parametrize(
    ("text", "old", "new", "difference"),
    [
        (MJCF, '"1 0 0.5"', '"2 0 0.5"', "position of body 'crate' was 1 0 0.5, and is 2 0 0.5"),
        (MJCF, 'mass="2"', 'mass="100"', "mass of body 'crate' was 2, and is 100"),
        (MJCF, '"0.8"', '"0.2"', "friction of geom 'floor' was 0.8 "),
        (MJCF, "<body", '<geom name="post" size="1"/><body', ": geom 'post' is new"),
        (SDF, "<pose>1", "<pose>3", "model 'shelf' has changed"),
        (SDF, '"shelf"', '"rack"', ": model 'shelf' is gone"),
    ],
    ids=["moved", "heavier", "slippery", "added", "sdf moved", "sdf renamed"],
)
def test_a_change_of_physics_is_named(tmp_path, text, old, new, difference):
    with pytest.raises(SimBridgeError, match=difference):
        reopened(tmp_path, text, old, new)


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        (MJCF, '"1 1 1 1"', '"1 0 0 1"'),
        (MJCF, "<body", '<!-- a sign --><geom size="1" contype="0" conaffinity="0"/><light/><body'),
        (SDF, "1 1 1", "2 2 2"),
    ],
    ids=["colour", "ornament", "sdf visual"],
)
def test_looks_and_comments_are_no_difference(tmp_path, text, old, new):
    sim, edited = reopened(tmp_path, text, old, new)
    sim.step(400)
    edited.step(400)
    assert (sim.time, sim.data.qpos.tolist()) == (edited.time, edited.data.qpos.tolist())
