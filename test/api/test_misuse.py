"""Threads, forks, closed handles, wrong arguments and spoilt state: each gives a right result or one of our errors."""

import multiprocessing
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support.urdf import control, joint, link, sensor, write_robot, write_world

from sim_bridge import Batch, SimBridgeError, Simulation
from sim_bridge.common.atomic import replacing


@pytest.fixture
def pendulum(tmp_path):
    arm = link("arm", mass=1.0, centre=(0.3, 0, 0)), joint("swing", "continuous", "world", "arm", axis=(0, 1, 0))
    return write_robot(tmp_path, link("world"), *arm, control(swing="velocity"), sensor("imu", "arm"))


@pytest.fixture
def swinging(pendulum):
    sim = Simulation()
    robot = sim.spawn(pendulum, name="it")
    robot.joint("swing").command(velocity=2)
    return sim, robot


def test_threads_take_turns_and_give_the_bits_of_one(swinging, pendulum):
    sim, robot = swinging

    def work(_):
        for _ in range(300):
            sim.step(5)
            assert robot.sensor("arm").read().stamp > 0
            assert np.isfinite(robot.link("arm").linear_velocity).all()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    alone = Simulation()
    alone.spawn(pendulum).joint("swing").command(velocity=2)
    alone.step(6000)
    assert sim.time == alone.time
    assert_array_equal(sim.data.qpos, alone.data.qpos)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_batch_that_has_stepped_steps_in_a_forked_child(pendulum):
    batch = Batch(pendulum, copies=64, threads=2)
    batch.joint("swing").command(velocity=np.linspace(1, 2, 64))
    batch.step(200)
    context = multiprocessing.get_context("fork")
    results = context.Queue()

    def go_on():
        batch.step(200)
        results.put(batch.joint("swing").position)

    child = context.Process(target=go_on, daemon=True)
    child.start()
    batch.step(200)
    assert_array_equal(results.get(timeout=120), batch.joint("swing").position)
    child.join()


def test_handles_refuse_after_close_and_readings_stay(swinging):
    sim, robot = swinging
    sim.step(10)
    swing, arm, imu = robot.joint("swing"), robot.link("arm"), robot.sensor("arm")
    reading = imu.read()
    sim.close()
    sim.close()
    for use in (lambda: swing.position, lambda: arm.position, imu.read, lambda: robot.joints, swing.command, sim.step):
        with pytest.raises(SimBridgeError, match="closed"):
            use()
    assert reading.stamp > 0


@pytest.mark.parametrize(("array", "value"), [("qpos", np.nan), ("qpos", np.inf), ("qvel", np.nan)])
def test_no_step_starts_from_what_is_not_finite(swinging, array, value):
    sim, _ = swinging
    getattr(sim.data, array)[0] = value
    with pytest.raises(SimBridgeError, match=r"joint 'it/swing'.*not finite"):
        sim.step(3)
    assert sim.time == 0
    getattr(sim.data, array)[0] = 0
    sim.step(3)
    assert sim.data.qvel[0] > 0


def test_a_fixed_base_that_is_nowhere_is_named(swinging):
    sim, _ = swinging
    sim.data.mocap_pos[0, 2] = np.nan
    with pytest.raises(SimBridgeError, match=r"'it/.*not finite"):
        sim.step()


def test_a_world_with_a_nan_is_refused(tmp_path):
    with pytest.raises(SimBridgeError, match=r"pos of body 'crate' is 1.25 0 nan"):
        Simulation(write_world(tmp_path, '<body name="crate" pos="1.25 0 nan"><freejoint/><geom size="0.1"/></body>'))


def test_the_models_timestep_cannot_part_from_the_clock(swinging):
    sim, _ = swinging
    sim.model.opt.timestep = 0.01
    with pytest.raises(SimBridgeError, match=r"timestep is 0\.01"):
        sim.step()
    sim.model.opt.timestep = sim.timestep
    sim.step(7)
    assert sim.data.time == pytest.approx(sim.time)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda sim, _: sim.save(None), "save: the path is None"),
        (lambda sim, _: sim.restore(None), "restore: the path is None"),
        (lambda sim, _: sim.record(3), "record: the path is 3"),
        (lambda *_: Simulation.from_config(None), "from_config: the path is None"),
        (lambda sim, _: sim.delete(["it"]), "one name"),
        (lambda sim, _: sim.body(["it"]), "one name"),
        (lambda _, robot: robot.joint(["swing"]), "one name"),
        (lambda _, robot: robot.joint("swing").command(velocity=[1, [2, 3]]), "velocity command"),
        (lambda _, robot: robot.joint("swing").command(velocity=1e10), r"from -1e\+09 to 1e\+09"),
    ],
)
def test_a_wrong_argument_is_named(swinging, call, words):
    with pytest.raises(SimBridgeError, match=words) as caught:
        call(*swinging)
    assert isinstance(caught.value, TypeError)
    assert swinging[0].robots == ["it"]


def test_a_controllers_file_that_is_not_there_is_an_error(pendulum):
    sim = Simulation()
    with pytest.raises(SimBridgeError, match=r"nowhere\.yaml: cannot be read"):
        sim.spawn(pendulum, controllers="nowhere.yaml")
    assert sim.robots == []


def test_a_save_clears_a_killed_writers_draft_and_leaves_a_live_ones(swinging, tmp_path):
    folder = tmp_path / "saves"
    folder.mkdir()
    killed = f"""import os, pathlib
from sim_bridge.common.atomic import replacing
with replacing(pathlib.Path({str(folder / "old.npz")!r})) as file:
    file.write(bytes(100_000))
    os.kill(os.getpid(), 9)"""
    assert subprocess.run([sys.executable, "-c", killed], check=False).returncode == -signal.SIGKILL
    assert len(list(folder.iterdir())) == 1
    with replacing(folder / "other") as file:
        file.write(bytes(100_000))
        swinging[0].save(folder / "new.npz")
    assert sorted(each.name for each in folder.iterdir()) == ["new.npz", "other"]


@pytest.mark.parametrize("cap", ["RLIMIT_AS", "RLIMIT_DATA"])
def test_six_simulations_fit_under_a_cap_on_address_space_and_too_many_are_refused(pendulum, cap):
    program = f"""import resource
resource.setrlimit(resource.{cap}, (5 * 10**9,) * 2)
from sim_bridge import SimBridgeError, Simulation
kept = []
try:
    while len(kept) < 500:
        sim = Simulation()
        sim.spawn({str(pendulum)!r})
        sim.step(10)
        kept.append(sim)
except SimBridgeError:
    print(len(kept))"""
    few_threads = os.environ | {"OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"}
    assert int(subprocess.check_output([sys.executable, "-c", program], env=few_threads)) >= 6
