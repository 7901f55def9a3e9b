"""Whole runs against Gazebo's: the same world, robots, step and subscriptions, in turns."""

import json
import statistics
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lxml import etree

from benchmarks import gazebo, gazebo_probes, node, scenes
from benchmarks.processes import simulator
from benchmarks.sites import SITES
from benchmarks.table import Row

_GAZEBO_SECONDS = 6
_LEAST_TURN_RAD_S = 0.3
_ROVER_TOPICS = ("/scan/points", "/image", "/depth", "/imu")
_ROVER_STEP_S = 0.002
_TIGHT_CIRCLE = (-1.0, 3.0)
"""The wheels' speeds where there is furniture."""
_CLEAR_FLOOR = {
    "aws_house": (-1.0, 1.0, 0.11),
    "aws_warehouse": (0.0, 0.0, 0.14),
    "turtlebot3_house": (-2.0, 0.8, 0.11),
}
_NAV2 = "nav2/nav2_minimal_tb3_sim"
_NAV2_TOPICS = ("joint_states", "odom", "tf", "imu", "scan")
_NAV2_PLACES = [(x, y) for x in (-1.65, -0.55, 0.55) for y in (-0.55, 0.55, -1.65, 1.65) if abs(x) + abs(y) < 3]
"""Ten, between the sandbox's pillars."""


@dataclass(frozen=True)
class Race:
    """`work` names it in the table, and `place` its row of memory, if it has one."""

    work: str
    place: str | None
    least: float
    config: Path
    pattern: str
    seconds: float
    """Simulated, for us."""
    gazebo_world: Path
    gazebo_resources: Sequence[Path]
    gazebo_topics: Sequence[str]
    driving: dict[str, str] = field(default_factory=dict)


def _config(path: Path, **settings: object) -> Path:
    path.write_text(json.dumps(settings, default=str))
    return path


def _flat_out(tree: etree._ElementTree, step_s: float, path: Path) -> Path:
    """Its other settings of physics are Gazebo's defaults."""
    etree.strip_elements(tree, "physics", "gui")
    physics = etree.SubElement(tree.find("world"), "physics", name="flat_out", type="ignored")
    etree.SubElement(physics, "max_step_size").text = str(step_s)
    etree.SubElement(physics, "real_time_factor").text = "0"
    tree.write(path)
    return path


def _match_shadows(tree: etree._ElementTree, models: Path) -> None:
    """Harmonic's cameras draw shadows whatever the scene says. Where it says none, no light is left to cast any."""
    if tree.findtext("world/scene/shadows", "true").strip() in ("true", "1"):
        return
    copies = {file: etree.parse(file) for file in models.rglob("*.sdf")}
    for light in (light for each in (tree, *copies.values()) for light in each.iter("light")):
        etree.strip_elements(light, "cast_shadows")
        etree.SubElement(light, "cast_shadows").text = "false"
    for file, copy in copies.items():
        copy.write(file)


def _in_scene(name: str, least: float, seconds: float, folder: Path, *, is_whole: bool = True) -> Race:
    robots = [{"description": node.ROVER}]
    config = _config(folder / "run.yaml", world=scenes.FOLDER / f"{name}.xml", robots=robots)
    pattern, topics = (node.FOUR_SENSORS, _ROVER_TOPICS) if is_whole else ("/imu$", ("/imu",))
    work, place = f"`{name}`, {'four sensors' if is_whole else 'IMU alone'}", f"`{name}`" if is_whole else None
    return Race(work, place, least, config, pattern, seconds, scenes.FOLDER / f"{name}.sdf", [scenes.FOLDER], topics)


def _in_site(name: str, seconds: float, projects: Path, folder: Path) -> Race:
    world, xyz = projects / SITES[name].world, _CLEAR_FLOOR[name]
    robots = [{"description": node.ROVER, "xyz": xyz}]
    config = _config(folder / "run.yaml", world=world, timestep=_ROVER_STEP_S, robots=robots)
    (rover,) = etree.parse(scenes.FOLDER / "hall.sdf").iterfind("world/model[@name='rover']")
    rover.find("pose").text = "{} {} {} 0 0 0".format(*xyz)
    for element, speed in zip(rover.iter("initial_velocity"), _TIGHT_CIRCLE, strict=True):
        element.text = str(speed)
    gazebo_probes.copy_models(projects / SITES[name].models, folder / "models")
    tree = gazebo_probes.offline_world(etree.parse(world).getroot(), etree.tostring(rover, encoding="unicode"))
    _match_shadows(tree, folder / "models")
    theirs = _flat_out(tree, _ROVER_STEP_S, folder / "world.sdf"), [folder / "models", folder], _ROVER_TOPICS
    driving = {"WHEELS": json.dumps(_TIGHT_CIRCLE)}
    return Race(f"`{name}`, four sensors", f"`{name}`", 20, config, node.FOUR_SENSORS, seconds, *theirs, driving)


def _expanded(file: Path, *arguments: str) -> etree._Element:
    return etree.fromstring(
        subprocess.check_output([sys.executable, "-c", "import xacro; xacro.main()", file, *arguments])
    )


def _in_sandbox(count: int, seconds: float, projects: Path, folder: Path) -> Race:
    package, names = projects / _NAV2, [f"robot{index}" for index in range(count)]
    world, robot = package / "worlds/tb3_sandbox.sdf.xacro", package / "urdf/gz_waffle.sdf.xacro"
    robots, models = [], ""
    for name, (x, y) in zip(names, _NAV2_PLACES, strict=False):
        robots.append(
            {
                "description": robot,
                "name": f"waffle_{name}",
                "namespace": name,
                "frame_prefix": "",
                "publish_tf": False,
                "xyz": (x, y, 0.01),
            }
        )
        model = _expanded(robot, f"namespace:={name}").find("model")
        model.set("name", name)
        model.find("pose").text = f"{x} {y} 0.01 0 0 0"
        models += etree.tostring(model, encoding="unicode")
    bridge = package / "configs/turtlebot3_waffle_bridge.yaml"
    config = _config(folder / "run.yaml", world=world, bridge_config=bridge, robots=robots)
    tree = gazebo_probes.offline_world(_expanded(world), models)
    step_s = float(tree.findtext("world/physics/max_step_size"))
    topics = ["/clock", *(f"/{name}/{topic}" for name in names for topic in (*_NAV2_TOPICS, "cmd_vel"))]
    theirs = _flat_out(tree, step_s, folder / "world.sdf"), [package / "models", package.parent], topics
    pattern = f"^/clock$|^/robot[0-9]+/({'|'.join(_NAV2_TOPICS)})$"
    work = "Nav2's sandbox, " + ("one robot" if count == 1 else f"{count} robots")
    return Race(work, work, 15, config, pattern, seconds, *theirs, {"DRIVE": "cmd_vel"})


def _races(projects: Path | None, scratch: Path, chosen: Sequence[str]) -> Iterator[Race | Row]:
    real = {
        "aws_house": lambda at: _in_site("aws_house", 16, projects, at),
        "aws_warehouse": lambda at: _in_site("aws_warehouse", 16, projects, at),
        "turtlebot3_house": lambda at: _in_site("turtlebot3_house", 30, projects, at),
        "nav2": lambda at: _in_sandbox(1, 300, projects, at),
        "nav2_ten": lambda at: _in_sandbox(10, 40, projects, at),
    }
    own = {
        "hall": lambda at: _in_scene("hall", 16, 30, at),
        "statues": lambda at: _in_scene("statues", 25, 15, at),
        "imu": lambda at: _in_scene("hall", 10, 300, at, is_whole=False),
    }
    for name in chosen or real | own:
        if name in real and projects is None:
            yield Row(f"`{name}`, against Gazebo", "needs --projects", None)
            continue
        (scratch / name).mkdir()
        yield (real | own)[name](scratch / name)


def _spread(values: Sequence[float], digits: int) -> str:
    return f"{statistics.median(values):.{digits}f} ({min(values):.{digits}f} to {max(values):.{digits}f})"


def rows(prefix: Path | None, projects: Path | None, scratch: Path, chosen: Sequence[str], turns: int) -> Iterator[Row]:
    """Each is the median of the turns. With none `chosen`, all races are run."""
    shares, gz = [], gazebo.Gazebo.find(prefix, scratch)
    for race in _races(projects, scratch, chosen):
        if isinstance(race, Row):
            yield race
            continue
        ours, theirs = [], []
        with simulator("--paused", f"--config={race.config}"):
            pass  # fills the caches
        for _ in range(turns):
            ours.append(node.listen(race.pattern, race.seconds, driving=race.driving, config=race.config))
            if gz:
                theirs.append(gz.measure(race.gazebo_world, race.gazebo_resources, race.gazebo_topics, _GAZEBO_SECONDS))
        turning = [round(run.turning, 2) for run in (*ours, *theirs)]
        if min(turning) < _LEAST_TURN_RAD_S:
            raise RuntimeError(f"A robot stopped circling in {race.work}. Ours, then Gazebo's, turned at {turning}.")
        shares += [share for run in ours for share in run.delivered.values()]
        factors, peaks = (
            [[getattr(run, name) for run in runs] for runs in (ours, theirs)] for name in ("factor", "peak_mb")
        )
        figures = f"{_spread(factors[0], 2)}, {_spread(factors[1], 3) if gz else 'Gazebo is not installed'}"
        ratio = statistics.median(factors[0]) / statistics.median(factors[1]) if gz else None
        yield Row(f"Real-time factor in {race.work}, against Gazebo", figures, ratio, least=race.least)
        if race.place:
            medians = [statistics.median(each) for each in peaks if each]
            figures, ratio = ", ".join(f"{each:.0f} MB" for each in medians), medians[0] / medians[1] if gz else None
            yield Row(f"Peak memory in {race.place}, against Gazebo", figures, ratio, most=0.5)
    yield Row("Messages received in those runs, on the worst topic", "", 100 * min(shares, default=0), "%", least=97)
