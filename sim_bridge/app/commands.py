"""The commands. Each imports what it needs once it runs, so that the help comes at once."""

import gc
import json
import logging
import sys
import zipfile
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from sim_bridge.app.flags import Flags, WithOptionalPort, with_flags
from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.files import Place
from sim_bridge.common.notes import log
from sim_bridge.common.setting_syntax import SYNTAX

if TYPE_CHECKING:
    from sim_bridge.app.viewer import Viewer
    from sim_bridge.engine.core import Engine
    from sim_bridge.engine.run_plan import Plan

_PIPED_WIDTH = 400
_OF_A_SNAPSHOT = ("web", "web_host", "world", "package_paths", "xacro_args", "renderer", "quality")
_OF_A_VIEW = [
    *_OF_A_SNAPSHOT,
    *("robot", "config", "demo", "timestep", "gravity", "seed", "water", "wind"),
    *("name", "xyz", "rpy", "fixed", "actuate", "joints", "self_collision"),
]
_WITHOUT_ROS = [name for name in SYNTAX if name not in ("description_topic", "as_gazebo")]

app = typer.Typer(
    help="A ROS 2 simulator on MuJoCo that runs robots and worlds as they are.",
    epilog="Standing in for Gazebo: `sim_bridge gazebo -- COMMAND` runs a launch file that was written for it. "
    "Its parts are `sim_bridge gz sim`, `create`, `remove`, `parameter_bridge` and `image_bridge`.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.command(cls=WithOptionalPort)
@with_flags(SYNTAX)
def run(
    context: typer.Context,
    flags: Flags,
    rviz_config: Annotated[Path | None, Option(help="Writes an RViz2 config for this world there.")] = None,
) -> None:
    """Simulate on ROS 2 topics. With no robot and no world, the demo. Anything after --ros-args goes to ROS."""
    from sim_bridge.ros import standalone, transport

    standalone.ensure_interfaces()
    transport.prefer_large_messages()
    gc.disable()
    from sim_bridge.ros import node

    gc.freeze()
    gc.enable()
    ros_arguments, interruption, gz_sim = context.obj
    node.run(flags, ros_arguments, interruption, rviz_config, _find_viewer, gz_sim=gz_sim)


def check_run_options(options: list[str]) -> None:
    """Exits with Typer's message for one that `run` does not take, and raises SimBridgeError for a wrong value."""

    def judge(flags: Flags) -> None:
        from sim_bridge.engine import run_plan

        run_plan.plan({"world": "default.sdf"} | flags)

    trial = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    trial.command(cls=WithOptionalPort)(with_flags(SYNTAX)(judge))
    try:
        trial(options, prog_name="sim_bridge gazebo")
    except SystemExit as ending:
        if ending.code:
            raise


def _find_viewer() -> "type[Viewer]":
    from sim_bridge.app import viewer

    viewer.require_display()
    return viewer.Viewer


@app.command(cls=WithOptionalPort)
@with_flags(_WITHOUT_ROS)
def check(flags: Flags, as_json: Annotated[bool, Option("--json", help="Prints JSON.")] = False) -> None:
    """List the topics, gains and repairs, and what is not simulated. It takes the options of run."""
    from rich.console import Console

    from sim_bridge.app import report

    log.setLevel(logging.ERROR)
    facts = report.describe_all(_build(flags))
    if as_json:
        print(json.dumps(facts, indent=2))
    else:
        report.print_all(facts, Console(width=None if sys.stdout.isatty() else _PIPED_WIDTH))


@app.command(cls=WithOptionalPort)
@with_flags(_WITHOUT_ROS)
def export(flags: Flags, output: Annotated[Path, Option(metavar="DIR", help="The folder to write.")]) -> None:
    """Write the composed MJCF with its assets, for plain MuJoCo. It takes the options of run."""
    from sim_bridge.engine.export import export

    print(export(_build(flags), output))


@app.command(cls=WithOptionalPort)
@with_flags(_OF_A_VIEW)
def view(flags: Flags) -> None:
    """Open a snapshot's moment, or a world and a robot, in the browser, paused. It needs no ROS."""
    from sim_bridge.web import ProgramPlayback, open_view, require_viser

    require_viser()
    from sim_bridge.engine.warming import warm_up

    files = flags.get("files", ())
    is_snapshot = any(file.endswith(".npz") or zipfile.is_zipfile(file) for file in files)
    engine = _reopen(flags) if is_snapshot else _build(flags)
    warm_up(engine)
    run, playback = engine.run, ProgramPlayback(engine)
    with closing(open_view(playback, run.web_host, None if isinstance(run.web, bool) else run.web)):
        playback.play(paused=True)


def _reopen(flags: Flags) -> "Engine":
    from sim_bridge.engine.reopening import reopen

    path, *others = flags.pop("files")
    if others := [*others, *(f"--{name.replace('_', '-')}" for name in flags if name not in _OF_A_SNAPSHOT)]:
        raise SimBridgeError(f"A snapshot has its own world and robots, so {others[0]} cannot be given with {path}.")
    return reopen(Path(path), {name: SYNTAX[name].to_setting(value, Place(name)) for name, value in flags.items()})


@app.command()
@with_flags(["robot", "world", "config", "package_paths", "xacro_args"])
def fetch(flags: Flags) -> None:
    """Download the Fuel models that a world or a robot needs, into Gazebo's cache. No other command downloads."""
    from sim_bridge.formats import fuel

    plan = _plan(flags)
    folders = fuel.fetch(plan.run, [request.settings for request in plan.requests])
    print("\n".join(map(str, folders)) or "Nothing on Fuel is missing.")


def _plan(flags: Flags) -> "Plan":
    if not any(map(flags.get, ("files", "robot", "world", "config", "demo"))):
        raise SimBridgeError("Name a world or a robot, or a --config that lists some.")
    from sim_bridge.engine import run_plan

    return run_plan.plan(flags)


def _build(flags: Flags) -> "Engine":
    plan = _plan(flags)
    from sim_bridge.engine.core import Engine

    return Engine(plan.run, requests=plan.requests)
