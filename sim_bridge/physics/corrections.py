"""What every model gets between the halves of a step, so that its contacts and springs follow physics."""

import mujoco

from sim_bridge.physics.carrying import carrying_parts
from sim_bridge.physics.firmness import Firmness, kinds_of
from sim_bridge.physics.impacts import impact_parts
from sim_bridge.physics.pads import pad_parts
from sim_bridge.physics.parts import Part
from sim_bridge.physics.rest import rest_parts
from sim_bridge.physics.seams import seam_parts
from sim_bridge.physics.sliding import Sliding
from sim_bridge.physics.springs import spring_parts
from sim_bridge.physics.surfaces import surface_parts
from sim_bridge.physics.welds import weld_parts


def correction_parts(model: mujoco.MjModel) -> list[Part]:
    """In the order in which they must run. A world that overrides every contact keeps its own."""
    if model.opt.enableflags & mujoco.mjtEnableBit.mjENBL_OVERRIDE:
        return [*weld_parts(model), *spring_parts(model), *rest_parts(model)]
    model.flg_surfacevel = True  # or MuJoCo would not read the contacts' own
    kinds = kinds_of(model)
    return [
        Firmness(model, kinds),
        *pad_parts(model),
        *surface_parts(model),
        Sliding(kinds),
        *carrying_parts(model),
        *impact_parts(model),
        *seam_parts(model),
        *weld_parts(model),
        *spring_parts(model),
        *rest_parts(model),
    ]
