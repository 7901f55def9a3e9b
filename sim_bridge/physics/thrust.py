"""Thrusters' forces, added to whatever else is applied to their bodies for the length of one step."""

from sim_bridge.common.jit import inline
from sim_bridge.physics.native import Record, doubles, layout
from sim_bridge.physics.vectors import cross, plus, vector

THRUSTER = layout(("force", "f8"), ("body", "i8"), ("displaced", "f8", 6))


@inline
def fire(physics: Record, thruster: Record) -> None:
    """Pushes along the body's +Z, at its origin."""
    body, rotation = thruster.body, doubles(physics.xmat + 72 * thruster.body)
    force = plus((0.0, 0.0, 0.0), (rotation[2], rotation[5], rotation[8]), thruster.force)
    torque = cross(plus(vector(physics.xpos, body), vector(physics.xipos, body), -1.0), force)
    applied = doubles(physics.xfrc_applied + 48 * body)
    for index in range(6):
        thruster.displaced[index] = applied[index]
        applied[index] += force[index] if index < 3 else torque[index - 3]


@inline
def withdraw(physics: Record, thruster: Record) -> None:
    """Undoes `fire`. Thrusters withdraw in the reverse of the order in which they fired."""
    for index in range(6):
        doubles(physics.xfrc_applied)[6 * thruster.body + index] = thruster.displaced[index]
