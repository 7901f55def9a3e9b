"""Compares where links go here and in Gazebo, in its examples for water, air and handling, and in two of ours."""

import logging
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import typer

from benchmarks.contact.engines import gazebo_track
from sim_bridge import Simulation

SECONDS = 10
STILL_M = 0.01
"""A link that travels less than this in Gazebo is judged as if it had travelled this far."""
OWN = Path(__file__).with_name("scenes")


class Command(NamedTuple):
    """A message for Gazebo at a step, and the same thing done here."""

    step: int
    topic: str
    kind: str
    content: str
    here: Callable[[Simulation], object]


def _torque(model: str, joint: str, value: float) -> Command:
    topic = f"/model/{model}/joint/{joint}/cmd_force"
    return Command(
        1, topic, "Double", f"data: {value}", lambda sim: sim.robot(model).joint(joint).set_target(effort=value)
    )


def _run_belt(sim: Simulation) -> None:
    sim.robot("conveyor").conveyor("base_link").speed = 0.2


def _thrust(sim: Simulation) -> None:
    sim.robot("auv").thruster("propeller").force = 15


_SPEEDS = (603.0, 600.0, 603.0, 600.01)


def _spin_rotors(sim: Simulation) -> None:
    for index, speed in enumerate(_SPEEDS):
        sim.robot("quad").joint(f"rotor{index}_joint").set_target(velocity=speed)


_DRIVE = ("/model/vehicle_blue/cmd_vel", "Twist", "linear: {x: 0.5}")
WORLDS: dict[str, list[Command]] = {
    "buoyancy": [_torque("submarine", "propeller_joint", 1.2)],
    "graded_buoyancy": [],
    "fluid_added_mass": [],
    "lift_drag": [_torque("lift_drag_demo_model", "rod_1_joint", 0.7)],
    "wind": [],
    "conveyor": [Command(1, "/model/conveyor/link/base_link/track_cmd_vel", "Double", "data: 0.2", _run_belt)],
    "detachable_joint": [
        Command(1, *_DRIVE, lambda sim: sim.robot("vehicle_blue").drive(linear=0.5)),
        Command(
            4000,
            "/B1/detach",
            "Empty",
            "unused: true",
            lambda sim: sim.robot("vehicle_blue").gripper("chassis", "/B1/detach").open(),
        ),
    ],
    "auv": [Command(1, "/model/auv/joint/shaft/cmd_thrust", "Double", "data: 15", _thrust)],
    "quadrotor": [Command(1, "/quad/speeds", "Actuators", f"velocity: {list(_SPEEDS)}", _spin_rotors)],
}
"""With the commands that each example's own text suggests."""


def gaps(name: str, examples: Path, gazebo: Path, folder: Path) -> dict[str, tuple[float, float]]:
    """For each link, the metres that it travels in Gazebo, and the farthest that it is from there here."""
    world = next(path for each in (OWN, examples) if (path := each / f"{name}.sdf").exists())
    sim = Simulation(world)
    links = {f"{model}/{link}": sim.robot(model).link(link) for model in sim.robots for link in sim.robot(model).links}
    links = {key: link for key, link in links.items() if link.name != "world"}
    steps, ours = round(SECONDS / sim.timestep), []
    for step in range(0, steps, 10):
        for inner in range(step, step + 10):
            for command in (each for each in WORLDS[name] if each.step == inner):
                command.here(sim)
            sim.step()
        ours.append([link.position for link in links.values()])
    theirs = gazebo_track(gazebo, world, steps, list(links), folder, messages=[each[:4] for each in WORLDS[name]])
    travelled = np.linalg.norm(np.diff(theirs, axis=0), axis=2).sum(axis=0)
    farthest = np.linalg.norm(theirs[9::10] - ours, axis=2).max(axis=0)
    return dict(zip(links, zip(travelled.tolist(), farthest.tolist(), strict=True), strict=True))


def share(travelled_m: float, gap_m: float) -> float:
    return gap_m / max(travelled_m, STILL_M)


def main(
    examples: Annotated[Path, typer.Argument(help="The folder examples/worlds of gz-sim.")],
    gazebo: Annotated[Path, typer.Option(help="The prefix of a conda environment with Gazebo Harmonic.")],
    only: Annotated[list[str] | None, typer.Option(help="A world's name. Repeatable.")] = None,
) -> None:
    logging.disable(logging.WARNING)
    for name in only or WORLDS:
        with tempfile.TemporaryDirectory() as folder:
            for link, (travelled, gap) in gaps(name, examples, gazebo, Path(folder)).items():
                print(f"{name:18} {link:48} {travelled:10.3f} m {gap:9.4f} m {share(travelled, gap):8.2%}", flush=True)


if __name__ == "__main__":
    typer.run(main)
