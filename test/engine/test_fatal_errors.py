"""An error that MuJoCo calls fatal would end the process."""

import sys

import pytest
from support.machines import cube
from support.rover import CONFIG, fingerprint

from sim_bridge import Batch, PhysicsError, Simulation

NO_SUCH_SOLVER = 77


def rover_with_a_thruster_on():
    sim = Simulation(CONFIG / "workshop.xml")
    rover = sim.spawn(CONFIG / "rover.urdf")
    rover.thruster("thruster_link").force = 20
    rover.joint("left_wheel_joint").command(velocity=3)
    sim.step(50)
    return sim, rover


def test_failed_step_is_undone_and_the_run_goes_on_once_mended():
    sim, rover = rover_with_a_thruster_on()
    solver, sim.model.opt.solver = sim.model.opt.solver, NO_SUCH_SOLVER
    for _ in range(2):
        with pytest.raises(PhysicsError, match=r"MuJoCo failed at 0.100 s: .*solver.*last good step"):
            sim.step(10)
    sim.model.opt.solver = solver
    sound, its_rover = rover_with_a_thruster_on()
    for each in (sim, sound):
        each.step(50)
    assert (sim.time, fingerprint(sim, rover)) == (0.2, fingerprint(sound, its_rover))


def test_failure_while_poses_catch_up_is_an_error_too(tmp_path):
    sim = Simulation()
    body = sim.spawn(cube(tmp_path)).link("body")
    sim.data.qpos[2] = 1
    sim.model.jnt_type[0] = NO_SUCH_SOLVER
    with pytest.raises(PhysicsError, match="joint type"):
        _ = body.position


def test_batch_names_the_copies_and_resets_them(tmp_path):
    batch = Batch(cube(tmp_path), copies=3, threads=1, xyz=(0, 0, 0.04))
    option = batch._copies._workers[0].stepper.model.opt
    solver, option.solver = option.solver, NO_SUCH_SOLVER
    with pytest.raises(PhysicsError, match=r"MuJoCo failed .* copies \[0 1 2\], now reset: .*solver"):
        batch.step(5)
    option.solver = solver
    batch.step(500)
    assert batch.link("body").position[:, 2] == pytest.approx(0.05, abs=1e-3)


def test_node_pauses_with_a_diagnostic_and_keeps_answering(graph):
    sabotage = f"""
from sim_bridge.app import cli
from sim_bridge.engine.core import Engine
advance = Engine.advance
def failing(engine, steps):
    if engine.time_ns >= 200_000_000:
        engine.scene.model.opt.solver = {NO_SUCH_SOLVER}
    return advance(engine, steps)
Engine.advance = failing
cli.main()
"""
    node = graph.simulator = graph.start(sys.executable, "-c", sabotage, "run")
    graph.wait(lambda: "The simulation is paused" in node.output, 300)
    reports = graph.listen("/diagnostics", "diagnostic_msgs/DiagnosticArray")
    status = graph.wait(lambda: reports)[0].status[0]
    assert (status.level, status.message[:24]) == (status.ERROR, "MuJoCo failed at 0.200 s")
    graph.pause()
