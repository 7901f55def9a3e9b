"""What a scene's own options do to it, and do not do to the robots in it."""

import mujoco
import numpy as np
import pytest
from support.urdf import FLOOR, box, link, mount, sensor, write_robot, write_world

from sim_bridge import Simulation

SCENERY = """
<body name="shelf" pos="3 0 1"><geom size="0.2"/><geom name="sign" size="0.3" contype="0" conaffinity="0"/></body>
<body name="ball" pos="0 3 1"><freejoint/><geom size="0.1" mass="2"/></body>
<body name="door" pos="0 -3 1">
  <joint/><inertial pos="0 0 0" mass="4" fullinertia="1 1 1 0.1 0 0"/><geom size="0.1"/>
</body>
"""


@pytest.mark.parametrize(
    "header",
    [
        '<compiler fusestatic="true"/>',
        '<compiler discardvisual="true"/>',
        '<compiler settotalmass="3"/>',
        '<compiler boundmass="3" inertiafromgeom="true"/>',
        '<option><flag sensor="disable"/></option>',
    ],
)
@pytest.mark.filterwarnings("ignore:.*settotalmass")
def test_options_act_on_the_scene_alone(tmp_path, header):
    world = write_world(tmp_path, FLOOR, SCENERY, header=header)
    parts = link("base", box(), mass=2), mount("eye", "base", xyz=(0, 0, 1), rpy=(0, np.pi / 2, 0))
    sensors = sensor("depth_camera", "eye", image={"width": 3, "height": 3}), sensor("contact", "base")
    sim = Simulation(world)
    robot = sim.spawn(write_robot(tmp_path, *parts, *sensors))
    sim.step(50)
    assert sim.model.body("robot/base").subtreemass[0] == pytest.approx(2)
    assert robot.sensor("eye").read().pixels[1, 1] == pytest.approx(0.95, abs=1e-4)
    assert robot.sensor("base").read().touching

    plain = mujoco.MjModel.from_xml_path(str(world))
    sim.delete("robot")
    assert (sim.model.nbody, sim.model.ngeom) == (plain.nbody, plain.ngeom)
    np.testing.assert_allclose(sim.model.body_mass, plain.body_mass)
    np.testing.assert_allclose(sim.model.body_inertia, plain.body_inertia)
