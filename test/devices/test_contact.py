import pytest
from support.rigs import run
from support.urdf import FLOOR, box, joint, link, sensor, write_robot, write_world

from sim_bridge import SimBridgeError, Simulation


def bumper_car(folder, *scenery):
    """A box on the floor, with a skewed bumper fixed to its front, clear of the floor."""
    sim = Simulation(write_world(folder, FLOOR, *scenery))
    path = write_robot(
        folder,
        link("body", box((0.4, 0.4, 0.2)), mass=2, inertia=0.05),
        link("bumper", box((0.05, 0.05, 0.05))),
        joint("fix", "fixed", "body", "bumper", xyz=(0.21, 0, 0), rpy=(0.3, 0.2, 0.5)),
        sensor("contact", "body"),
        sensor("contact", "bumper"),
    )
    return sim, sim.spawn(path, xyz=(0, 0, 0.15))


def test_it_turns_true_when_a_falling_link_lands_and_false_when_it_is_lifted(tmp_path):
    sim, robot = bumper_car(tmp_path)
    body = robot.sensor("body")
    sim.step()
    while not body.read().touching and sim.time < 1:
        sim.step()
    assert body.read().stamp == pytest.approx((2 * 0.05 / 9.81) ** 0.5, abs=2 * sim.timestep)
    run(sim, 0.2)
    for _ in range(200):
        sim.step()
        assert body.read().touching is True
    robot.set_pose((0, 0, 1))
    sim.step()
    assert body.read().touching is False


def test_links_that_are_fixed_together_feel_only_their_own_shapes(tmp_path):
    sim, robot = bumper_car(tmp_path, '<geom type="box" size="0.1 1 1" pos="1.1 0 0"/>')
    run(sim, 0.3)
    assert (robot.sensor("body").read().touching, robot.sensor("bumper").read().touching) == (True, False)
    robot.set_pose((0.76, 0, 0.5))
    sim.step()
    assert (robot.sensor("body").read().touching, robot.sensor("bumper").read().touching) == (False, True)


def test_a_link_that_is_fixed_to_the_world_feels_what_lands_on_it(tmp_path):
    sim = Simulation(write_world(tmp_path, '<body pos="0 0 0.2"><freejoint/><geom size="0.05"/></body>'))
    plate = sim.spawn(write_robot(tmp_path, link("plate", box()), sensor("contact", "plate")), fixed=True)
    run(sim, 0.1)
    assert not plate.sensor("plate").read().touching
    run(sim, 0.4)
    assert plate.sensor("plate").read().touching


def test_a_link_with_no_collision_is_refused(tmp_path):
    path = write_robot(tmp_path, link("ghost", box(), mass=1, solid=False), sensor("contact", "ghost"))
    with pytest.raises(SimBridgeError, match=r"\.urdf:3: .*'ghost'.*no <collision>"):
        Simulation().spawn(path)
