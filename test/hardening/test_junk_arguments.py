"""Every public method and setter, with junk for each argument in turn, works or raises one of our errors."""

import inspect
from contextlib import suppress
from functools import partial

import pytest
from support.damage import JUNK
from support.rover import CONFIG

from sim_bridge import Batch, SimBridgeError, Simulation

GOOD = {"shape": "box", "size": (0.1, 0.1, 0.1), "description": CONFIG / "drone.urdf", "xyz": (9, 9, 9)}
GOOD |= {"condition": lambda: True, "path": "run.mcap", "linear": (0, 0, 0), "width": 8, "height": 6}
ENDING_OR_SERVING = ("close", "show", "view", "from_config")


def calls_of(handle):
    for name, member in inspect.getmembers_static(type(handle)):
        if name.startswith("_") or (name in ENDING_OR_SERVING and isinstance(handle, Simulation | Batch)):
            continue
        if isinstance(member, property) and member.fset:
            yield from (partial(setattr, handle, name, junk) for junk in JUNK)
        elif inspect.isfunction(member):
            method = getattr(handle, name)
            named = {key: each for key, each in inspect.signature(method).parameters.items() if "*" not in str(each)}
            good = {key: GOOD.get(key, 1) for key, each in named.items() if each.default is each.empty}
            good |= {key: GOOD[key] for key in ("width", "height") if key in named}
            for key in named:
                yield from (partial(method, **good | {key: junk}) for junk in JUNK)


def handles_of(robot):
    found = robot.joint("lift_joint"), robot.link("base_link"), robot.sensor("imu_link")
    return [robot, *found, robot.gripper("gripper_link"), robot.thruster("thruster_link")]


@pytest.mark.parametrize("kind", [Simulation, Batch])
def test_junk_raises_only_our_errors(project, monkeypatch, kind):
    monkeypatch.chdir(project)
    if kind is Batch:
        world = Batch(CONFIG / "rover.urdf", copies=3)
        handles = handles_of(world)
    else:
        world = Simulation.from_config("run.yaml")
        handles = handles_of(world.spawn(CONFIG / "rover.urdf", xyz=(3, -1, 1)))
        handles += [world.robot("ferry").thruster("screw"), world.robot("quay").conveyor("belt"), world]
    world.step(20)
    calls = [call for handle in handles for call in calls_of(handle)]
    assert len(calls) > 20 * len(JUNK)
    for call in calls:
        with suppress(SimBridgeError):
            result = call()
            if getattr(call.func, "__name__", "") == "record":
                result.close()
    world.reset()
    world.step(2)
