"""One cycle of an in-process controller manager: gather states, update, scatter commands."""

import math

from sim_bridge.common.jit import kernel
from sim_bridge.physics.native import ADDRESS, TABLE, Record, call, doubles, flags, layout, longs, record_at
from sim_bridge.physics.parts import StepKernel
from sim_bridge.physics.servo import COMMANDS, NEVER, SERVO

_FIELDS = (
    ("update", ADDRESS),  # of sim_bridge_host_update
    ("location", ADDRESS),  # of this record
    ("host", ADDRESS),
    ("period_ns", "i8"),
    ("largest_command", "f8"),
    ("result", "i8"),  # of the last cycle that failed
    ("sources", TABLE),  # the address of each state's value
    ("scales", ADDRESS),  # what to multiply each by
    ("states", ADDRESS),
    ("routes", TABLE),  # of ROUTE
    ("commands", ADDRESS),
    ("claimed", ADDRESS),
)
HOST = layout(*_FIELDS)
ROUTE = layout(
    ("target", ADDRESS),  # where the command goes; 0 for nowhere
    ("servo", ADDRESS),  # 0 for a command that is only echoed
    ("was_claimed", "i8"),
)
_ROUTE_BYTES = ROUTE.itemsize


@kernel
def gather(location: int) -> None:
    """Copies the present states into the array that the host reads."""
    host = record_at(location, HOST)
    for index in range(host.sources.count):
        doubles(host.states)[index] = doubles(host.scales)[index] * doubles(longs(host.sources.first)[index])[0]


@kernel
def scatter(location: int) -> None:
    """Hands the claimed commands to their joints. One that is not a usable number counts as none."""
    host = record_at(location, HOST)
    for index in range(host.routes.count):
        route, claimed = record_at(host.routes.first + index * _ROUTE_BYTES, ROUTE), flags(host.claimed)[index]
        if route.servo and claimed != route.was_claimed:
            servo = record_at(route.servo, SERVO)
            servo.expires_ns = NEVER
            for each in range(len(COMMANDS)):
                servo.command[each] = math.nan
        route.was_claimed = claimed
    for index in range(host.routes.count):
        route, value = record_at(host.routes.first + index * _ROUTE_BYTES, ROUTE), doubles(host.commands)[index]
        is_usable = abs(value) <= host.largest_command
        if route.servo and route.was_claimed:
            record_at(route.servo, SERVO).is_lent = False
        if route.target and route.was_claimed and (is_usable or route.servo):
            doubles(route.target)[0] = value if is_usable else math.nan


def _cycle(physics: Record, host: Record) -> bool:
    """Runs the controllers if they are due. Returns whether Python must wake."""
    if physics.time_ns % host.period_ns:
        return False
    gather(host.location)
    result = call(host.update, (host.host, physics.time_ns, host.period_ns))
    scatter(host.location)
    if result:
        host.result = result
    return bool(result)


KERNEL = StepKernel(constants=_FIELDS, control=_cycle)
