"""The `sim_bridge` command. Bad input gets one message and exit code 2."""

import gc
import json
import logging
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.notes import log
from sim_bridge.common.signals import Interruption

if TYPE_CHECKING:
    from sim_bridge.engine.core import Engine

_BAD_INPUT = 2
_PIPED_WIDTH = 400
_Three = tuple[float, float, float] | None

Robot = Annotated[str | None, Argument(help="A URDF or xacro file, or a package:// URI.", show_default=False)]
Config = Annotated[Path | None, Option(help="A YAML file of settings, robots and objects.")]
World = Annotated[Path | None, Option(help="An MJCF scene. By default a ground plane.")]
PackagePath = Annotated[list[Path] | None, Option(help="A folder that is, or holds, packages. Repeatable.")]
XacroArg = Annotated[list[str] | None, Option(metavar="NAME:=VALUE", help="A xacro argument. Repeatable.")]
Actuate = Annotated[list[str] | None, Option(metavar="JOINT:=INTERFACE", help="Adds a command interface. Repeatable.")]
Fixed = Annotated[bool | None, Option("--fixed/--floating", help="By default fixed where the root link is 'world'.")]

app = typer.Typer(
    help="A ROS 2 simulator on MuJoCo that runs a robot's URDF as it is.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)


@app.command()
def run(
    context: typer.Context,
    robot: Robot = None,
    config: Config = None,
    world: World = None,
    xyz: Annotated[_Three, Option(metavar="X Y Z", help="Where the robot starts, in metres.")] = None,
    rpy: Annotated[_Three, Option(metavar="R P Y", help="How it starts turned, in radians.")] = None,
    fixed: Fixed = None,
    package_path: PackagePath = None,
    xacro_arg: XacroArg = None,
    actuate: Actuate = None,
    name: Annotated[str | None, Option(help="The robot's name in topics. By default the URDF's.")] = None,
    namespace: Annotated[str | None, Option(help="For its controller manager, description and frames.")] = None,
    controllers: Annotated[Path | None, Option(help="A ros2_control parameter file.")] = None,
    start_controllers: Annotated[str | None, Option(help="Names, with spaces between. By default all.")] = None,
    ground_truth_tf: Annotated[str | None, Option(help="off, root or odom.")] = None,
    description_topic: Annotated[str | None, Option(help="Takes the robot from this topic.")] = None,
    demo: Annotated[str | None, Option(help="rover or arm.")] = None,
    seed: Annotated[int | None, Option(help="Keys all sensor noise.")] = None,
    timestep: Annotated[float | None, Option(help="Seconds per physics step.")] = None,
    real_time_factor: Annotated[float | None, Option(help="0 runs flat out. By default 1.")] = None,
    duration: Annotated[float | None, Option(help="Simulated seconds after which to end.")] = None,
    paused: Annotated[bool | None, Option(help="Starts paused.")] = None,
    viewer: Annotated[bool | None, Option(help="Opens MuJoCo's viewer.")] = None,
    renderer: Annotated[str | None, Option(help="raycast or opengl.")] = None,
    allow_xacro: Annotated[bool | None, Option(help="Lets the spawn service run xacro.")] = None,
    rviz_config: Annotated[Path | None, Option(help="Writes an RViz2 config for this world there.")] = None,
) -> None:
    """Simulate on ROS 2 topics. With no robot and no world, the demo. Anything after --ros-args goes to ROS."""
    interruption = Interruption()
    try:
        from sim_bridge.ros import standalone, transport

        standalone.ensure_interfaces()
        transport.prefer_large_messages()
        gc.disable()  # imports make no garbage, and looking for some takes a tenth of a warm start
        from sim_bridge.ros import node

        gc.freeze()
        gc.enable()
        node.run(_flags(context, "rviz_config"), context.obj, interruption, rviz_config)
    except BaseException:
        if not interruption.has_come:  # libraries wrap a KeyboardInterrupt in errors of their own
            raise
    gc.freeze()  # or the interpreter would take a second to sort out the compiler's objects


@app.command()
def check(
    context: typer.Context,
    robot: Robot = None,
    as_json: Annotated[bool, Option("--json", help="Prints JSON.")] = False,
    config: Config = None,
    fixed: Fixed = None,
    package_path: PackagePath = None,
    xacro_arg: XacroArg = None,
    actuate: Actuate = None,
) -> None:
    """List a robot's topics, gains and repairs, and what is not simulated."""
    from rich.console import Console

    from sim_bridge.app import report

    log.setLevel(logging.ERROR)
    robots = list(map(report.describe, _build(_flags(context, "as_json")).instances.values()))
    if as_json:
        print(json.dumps({"robots": robots}, indent=2))
        return
    for each in robots:
        report.print_tables(each, Console(width=None if sys.stdout.isatty() else _PIPED_WIDTH))


@app.command()
def export(
    context: typer.Context,
    output: Annotated[Path, Option(metavar="DIR", help="The folder to write.")],
    robot: Robot = None,
    config: Config = None,
    world: World = None,
    fixed: Fixed = None,
    package_path: PackagePath = None,
    xacro_arg: XacroArg = None,
    actuate: Actuate = None,
) -> None:
    """Write the composed MJCF with its assets, for plain MuJoCo."""
    from sim_bridge.engine.export import export

    print(export(_build(_flags(context, "output")), output))


def _flags(context: typer.Context, *others: str) -> dict[str, Any]:
    return {name: value for name, value in context.params.items() if name not in others}


def _build(flags: dict[str, Any]) -> "Engine":
    if not (flags["robot"] or flags["config"]):
        raise SimBridgeError("Name a ROBOT, or a --config that lists some.")
    from sim_bridge.engine import run_plan
    from sim_bridge.engine.core import Engine

    plan = run_plan.plan(flags)
    engine = Engine(plan.run)
    engine.spawn(plan.requests)
    return engine


def main() -> None:
    """The entry point."""
    arguments = sys.argv[1:]
    split = arguments.index("--ros-args") if "--ros-args" in arguments else len(arguments)
    log.handlers, log.propagate = [logging.StreamHandler()], False
    log.setLevel(logging.INFO)
    try:
        app(arguments[:split], prog_name="sim_bridge", obj=arguments[split:])
    except SimBridgeError as error:
        print(error, file=sys.stderr)
        sys.exit(_BAD_INPUT)
