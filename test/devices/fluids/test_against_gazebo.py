"""Gazebo Harmonic judges the plugins."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import sdf
from support.fluids import wind, world_plugin
from support.urdf import tags

from benchmarks import plugins
from benchmarks.contact.engines import gazebo_track
from sim_bridge import Simulation

pytestmark = pytest.mark.gazebo
PHYSICS = '<plugin filename="gz-sim-physics-system" name="gz::sim::systems::Physics"/><gravity>0 0 0</gravity>'


@pytest.mark.parametrize("name", plugins.WORLDS)
def test_each_link_stays_within_a_twentieth_of_its_way(gazebo, shared, tmp_path, name):
    found = plugins.gaps(name, shared / "worlds/gazebo_examples", gazebo, tmp_path)
    assert max(travelled for travelled, _ in found.values()) > 0.2
    assert max(plugins.share(*each) for each in found.values()) < 0.05


def both(gazebo, tmp_path, *parts, kick=(0, 0, 0)):
    """Where the model `thing` is after 2 s, here and in Gazebo."""
    world = sdf.write_world(tmp_path, PHYSICS, *parts)
    sim = Simulation(world)
    sim.data.body("thing/body").xfrc_applied[:3] = kick
    sim.step()
    sim.data.xfrc_applied[:] = 0
    sim.step(1999)
    return sim.body("thing").position, gazebo_track(gazebo, world, 2000, ["thing/body"], tmp_path, kick=kick)[-1, 0]


def test_the_winds_factor_counts_as_its_square(gazebo, tmp_path):
    effects = world_plugin("wind-effects", tags(force_approximation_scaling_factor=0.3))
    effects = effects.replace('"wind-effects"', '"gz::sim::systems::WindEffects"')
    thing = sdf.model("thing", sdf.link("body", tags(enable_wind="true")))
    assert_allclose(*both(gazebo, tmp_path, wind((3, 1, 2)), effects, thing), rtol=1e-2)


def test_gazebos_coriolis_forces_bend_the_path_of_a_spinning_ball_and_ours_do_not(gazebo, tmp_path):
    """With the same added mass in every direction, momentum keeps it on a straight line."""
    added = tags(link_name="body", xDotU=-0.5, yDotV=-0.5, zDotW=-0.5)
    water = f'<plugin filename="gz-sim-hydrodynamics-system" name="gz::sim::systems::Hydrodynamics">{added}</plugin>'
    twist = tags(persistent={"entity_name": "thing", "entity_type": "model", "torque": (0, 0, 1)})
    turning = (
        f'<plugin filename="gz-sim-apply-link-wrench-system" name="gz::sim::systems::ApplyLinkWrench">{twist}</plugin>'
    )
    ours, theirs = both(gazebo, tmp_path, turning, sdf.model("thing", sdf.link("body"), water), kick=(1500, 0, 0))
    assert_allclose(ours, (2, 0, 0), atol=1e-3)
    assert np.abs(theirs[1]) > 0.1
