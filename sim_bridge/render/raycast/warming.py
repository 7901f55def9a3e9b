"""Getting the kernels ready ahead of their first use."""

import mujoco
import numpy as np

from .camera import Lens
from .caster import RayCaster
from .geometry import Poses
from .patterns import ScanPattern

_WORLD = """
<mujoco>
  <asset>
    <mesh name="corner" vertex="0 0 0  1 0 0  0 1 0  0 0 1" face="0 2 1  0 1 3  0 3 2  1 2 3"/>
    <texture type="skybox" builtin="flat" width="2" height="2"/>
  </asset>
  <worldbody><geom type="mesh" mesh="corner" contype="0" conaffinity="0"/></worldbody>
</mujoco>
"""


def warm_up() -> None:
    """Load every kernel from the disk cache, or compile it. Otherwise that happens at each one's first use."""
    model = mujoco.MjModel.from_xml_string(_WORLD)
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    scene, poses, origin, rotation = RayCaster(model), Poses.of(data), np.zeros(3), np.eye(3)
    scene.scan(poses, ScanPattern.grid([0.0], [0.0]), [origin], [rotation], near=0.0, far=1.0, seen=scene.visible)
    lens = Lens(1, 1, 1.0, 1.0, 0.0, 0.0)
    for colour in (False, True):
        scene.render(poses, lens, origin, rotation, near=0.0, far=1.0, seen=scene.visible, colour=colour, depth=True)
