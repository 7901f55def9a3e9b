"""One problem's track in each of three engines."""

import copy
import json
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

import mujoco
import numpy as np

from benchmarks.contact import worlds
from benchmarks.contact.problems import Problem
from benchmarks.gazebo import ACTIVATE, environment
from benchmarks.processes import LOCAL
from sim_bridge import Simulation

_OFFLINE = 'ip link set lo up multicast on && ip route add 224.0.0.0/4 dev lo && exec "$@"'


def _world(problem: Problem, step_s: float, folder: Path) -> Path:
    return worlds.write(folder / "world.sdf", problem.models, step_s, problem.gravity)


def _follow(problem: Problem, data: mujoco.MjData, step: Callable[[], None], step_s: float) -> np.ndarray:
    bodies, track = [data.body(name) for name in problem.watched], []
    bodies[0].xfrc_applied[:3] = np.divide(problem.kick, step_s)
    for _ in range(round(problem.seconds / step_s)):
        step()
        bodies[0].xfrc_applied = 0
        track.append([body.xpos.copy() for body in bodies])
    return np.array(track)


def in_sim_bridge(problem: Problem, step_s: float, folder: Path) -> np.ndarray:
    with Simulation(_world(problem, step_s, folder)) as sim:
        return _follow(problem, sim.data, sim.step, step_s)


def in_plain_mujoco(problem: Problem, step_s: float, folder: Path) -> np.ndarray:
    """On sim_bridge's bodies, shapes and frictions, with MuJoCo's defaults for the solver and for each contact."""
    sim = Simulation(_world(problem, step_s, folder))
    model, default = copy.copy(sim.model), mujoco.MjSpec()
    for name in ("integrator", "cone", "impratio", "enableflags", "solmix", "ccd_tolerance", "ccd_iterations"):
        setattr(model.opt, name, getattr(default.option, name))
    model.geom_solref[:], model.geom_solimp[:] = default.default.geom.solref, default.default.geom.solimp
    data = mujoco.MjData(model)
    data.qpos, data.mocap_pos, data.mocap_quat = sim.data.qpos, sim.data.mocap_pos, sim.data.mocap_quat

    def step() -> None:
        mujoco.mj_step(model, data)
        mujoco.mj_kinematics(model, data)

    return _follow(problem, data, step, step_s)


def in_gazebo(prefix: Path, problem: Problem, step_s: float, folder: Path) -> np.ndarray:
    world, steps = _world(problem, step_s, folder), round(problem.seconds / step_s)
    return gazebo_track(prefix, world, steps, problem.watched, folder, kick=np.divide(problem.kick, step_s).tolist())


def gazebo_track(
    prefix: Path,
    world: Path,
    steps: int,
    links: Sequence[str],
    folder: Path,
    *,
    kick: Sequence[float] = (0, 0, 0),
    messages: Sequence[Sequence[object]] = (),
) -> np.ndarray:
    """In Harmonic with its default engine, from the conda environment at `prefix`, with no network."""
    track, plan = folder / "track.npy", json.dumps({"steps": steps, "links": links, "kick": kick, "messages": messages})
    script = ("python", Path(__file__).with_name("in_gazebo.py"), world, track, plan)
    command = ("unshare", "-rn", "bash", "-c", _OFFLINE, "-", "bash", "-c", ACTIVATE, "-", *script)
    subprocess.run(list(map(str, command)), env=environment(prefix) | LOCAL | {"HOME": str(folder)}, check=True)
    return np.asarray(np.load(track))
