"""Says why a mobile robot will not drive or turn, where the cause is in its file."""

import mujoco
import numpy as np

from sim_bridge.common.notes import Notes
from sim_bridge.description.robot import Description
from sim_bridge.model.names import body_name
from sim_bridge.model.wheels import Wheel, outline

_LEAST_TRAIL_M = 1e-3
_TOUCHING_M = 2e-3


def note_wheel_faults(
    description: Description, model: mujoco.MjModel, data: mujoco.MjData, wheels: list[Wheel], notes: Notes
) -> None:
    """`data` poses the robot alone."""
    _note_false_wheels(description, model, data, wheels, notes)
    for wheel in wheels:
        _note_swivel(description, data, wheel, notes)
    if wheels:
        _note_belly(description, model, data, min(wheel.bottom for wheel in wheels), notes)


def _note_false_wheels(
    description: Description, model: mujoco.MjModel, data: mujoco.MjData, wheels: list[Wheel], notes: Notes
) -> None:
    """Links whose names end in "wheel", and that cannot roll. A fixed caster is meant to slide."""
    rolling = {wheel.joint.child for wheel in wheels}
    for name, link in description.links.items():
        is_named = name.lower().removesuffix("_link").endswith("wheel")
        is_named &= bool(link.visuals or link.collisions)
        if not is_named or any(word in name.lower() for word in ("caster", "castor", "steering", "fly", "reaction")):
            continue
        carrier = description.anchor(name)[0]
        joint, body = description.above.get(carrier), model.body(body_name(carrier)).id
        if joint is None:
            cause = "is fixed to the base. Make its joint continuous"
        elif carrier in rolling or joint.type not in ("revolute", "continuous"):
            continue
        elif not (model.body_weldid[model.geom_bodyid] == body).any():
            cause = "has no collision shape. Give it one"
        elif not joint.turns_freely:
            cause = f"stops at the limits of joint '{joint.name}'. Make that continuous"
        elif abs(data.joint(joint.name).xaxis[2]) > 0.5 or not wheels:
            cause = f"is not round about a level axis of joint '{joint.name}', near the floor. Check its <axis>"
        else:
            continue
        notes.add("info", link.place, f"link '{name}' cannot roll: it {cause}.")


def _note_swivel(description: Description, data: mujoco.MjData, wheel: Wheel, notes: Notes) -> None:
    swivel = description.above.get(description.anchor(wheel.joint.parent)[0])
    if swivel is None or swivel.type not in ("revolute", "continuous") or swivel.mimic:
        return
    upright, axle = data.joint(swivel.name), data.joint(wheel.joint.name)
    is_driven = any(each.commands for each in description.components("joint", swivel.name))
    trail = abs((axle.xanchor - upright.xanchor) @ np.cross(upright.xaxis, axle.xaxis))
    if abs(upright.xaxis[2]) > 0.99 and swivel.turns_freely and trail < _LEAST_TRAIL_M and not is_driven:
        text = f"the caster on joint '{swivel.name}' has no trail, so it does not swing into line by itself."
        notes.add("info", swivel.place, f"{text} Steer it, or set its axle behind that joint's axis.")


def _note_belly(
    description: Description, model: mujoco.MjModel, data: mujoco.MjData, floor: float, notes: Notes
) -> None:
    """A shape of the base that reaches below the wheels, with its centre of mass above it."""
    base = model.body(body_name(description.root)).id
    centre = data.subtree_com[base]
    for name, link in description.links.items():
        body = model.body(body_name(name)).id
        for geom in np.flatnonzero((model.geom_bodyid == body) & (model.body_weldid[body] == base)).tolist():
            points = outline(model, data, geom)
            below = points[points[:, 2] < floor - _TOUCHING_M, :2]
            if len(below) and (below.min(axis=0) < centre[:2]).all() and (centre[:2] < below.max(axis=0)).all():
                depth_mm = 1000 * (floor - points[:, 2].min())
                text = f"link '{name}' reaches {depth_mm:.0f} mm below the wheels, which therefore hang in the air."
                notes.add("warning", link.place, f"{text} Check its collision shape.")
