"""The Python interface to a world. It needs no ROS."""

import inspect
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TypeVar

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from sim_bridge.api.handles import Link, Robot, bodies_of, body_handle
from sim_bridge.api.turns import CLOSED, taking_turns
from sim_bridge.common.errors import ArgumentError, SimBridgeError, SimTimeoutError
from sim_bridge.common.files import Place, read_bytes
from sim_bridge.common.settings import RobotSettings, RunSettings, read_config
from sim_bridge.common.validation import NonNegative, Raw, Settings
from sim_bridge.engine import pictures, snapshot
from sim_bridge.engine.contacts import Contact, list_contacts
from sim_bridge.engine.core import Engine
from sim_bridge.formats.shapes import ShapeSettings, shape_urdf
from sim_bridge.formats.source import Request
from sim_bridge.recording import Recording, start_recorder
from sim_bridge.web import ProgramPlayback, open_view

FilePath = str | os.PathLike[str]
_WHOLE = (int, np.integer)
_Result = TypeVar("_Result")


class _Wait(Settings):
    timeout: NonNegative


@taking_turns(but=("close", "time", "run_until", "show"))
class Simulation:
    """A world with any number of robots. Calls from several threads take turns, but for `model` and `data` themselves.

    Bad input raises SimBridgeError and changes nothing. Repairs and guesses go to the logger `sim_bridge`.
    """

    def __init__(
        self,
        world: FilePath | None = None,
        *,
        timestep: float | None = None,
        gravity: ArrayLike | None = None,
        seed: int = 0,
        renderer: str = "raycast",
        quality: str | None = None,
        package_paths: Sequence[FilePath] = (),
        xacro_args: Mapping[str, Any] | None = None,
        bridge_config: FilePath | None = None,
        water: Mapping[str, Any] | None = None,
        wind: ArrayLike | None = None,
        spherical_coordinates: Mapping[str, float] | None = None,
    ) -> None:
        """`world` is an SDF world, an MJCF scene, a Nav2 map's YAML file, or None for a ground plane or open water.

        An unset timestep or gravity is the world's own. The other arguments are the run's settings, as in a config
        file.
        """
        values = {
            "world": world,
            "timestep": timestep,
            "gravity": gravity,
            "seed": seed,
            "renderer": renderer,
            "quality": quality,
            "package_paths": package_paths,
            "xacro_args": xacro_args or {},
            "bridge_config": bridge_config,
            "water": water,
            "wind": wind,
            "spherical_coordinates": spherical_coordinates,
        }
        self._attached = ExitStack()
        self._view: tuple[ProgramPlayback, str] | None = None
        self._running: Engine | None = Engine(Raw.at(Place("Simulation"), values).check(RunSettings))

    @classmethod
    def from_config(cls, path: FilePath) -> "Simulation":
        """The world and the robots of a config file."""
        run, raw = read_config(_path("from_config", path))
        wanted = inspect.signature(Simulation).parameters
        simulation = cls(run.world, **{name: getattr(run, name) for name in wanted if name != "world"})
        simulation._engine.spawn(Request.listed(run, raw))
        return simulation

    def __enter__(self) -> "Simulation":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Ends recordings and the view, and lets go of the world, as the end of a `with` does.

        Handles then raise SimBridgeError. Readings that were handed out stay valid.
        """
        if engine := self._running:
            with engine.turn:
                self._running = None
                try:
                    self._attached.close()
                finally:
                    engine.is_closed = True

    @property
    def time(self) -> float:
        """Simulated seconds."""
        return self._engine.time_ns / 1e9

    @property
    def timestep(self) -> float:
        """Seconds per step."""
        return self._engine.step_ns / 1e9

    @property
    def model(self) -> mujoco.MjModel:
        """Replaced by `spawn`, `delete` and `restore`. A robot's bodies and joints are named `<robot>/<name>`."""
        return self._engine.scene.model

    @property
    def data(self) -> mujoco.MjData:
        """Replaced with `model`. Its poses and velocities belong to `time`.

        State that you write to it is taken up, and robots' controls are overwritten. A step refuses state that is not
        finite, and a changed `model.opt.timestep`.
        """
        self._engine.refresh()
        return self._engine.scene.data

    @property
    def robots(self) -> list[str]:
        """The names of the robots and loose objects, oldest first."""
        return list(self._engine.instances)

    def spawn(
        self,
        description: FilePath,
        *,
        name: str | None = None,
        xyz: ArrayLike | None = None,
        rpy: ArrayLike = (0, 0, 0),
        fixed: bool | None = None,
        package_paths: Sequence[FilePath] = (),
        xacro_args: Mapping[str, Any] | None = None,
        actuate: str | Sequence[str] | Mapping[str, str | Sequence[str]] | None = None,
        joints: Mapping[str, Mapping[str, Any]] | None = None,
        sensors: Sequence[Mapping[str, Any]] | None = None,
        namespace: str | None = None,
        **settings: Any,
    ) -> Robot:
        """Adds a URDF or an SDF model, at any time: a file, xacro for one, a model's folder, or `model://name`.

        The keywords are a robot's settings, as in a config file. Its `controllers` run only in the node.
        """
        values = {
            "description": description,
            "name": name,
            "xyz": xyz,
            "rpy": rpy,
            "fixed": fixed,
            "package_paths": package_paths,
            "xacro_args": xacro_args,
            "actuate": actuate,
            "joints": joints,
            "sensors": sensors,
            "namespace": namespace,
        }
        raw = _given("spawn", values | settings)
        robot = raw.check(RobotSettings)
        if robot.controllers:
            read_bytes(robot.controllers)
        (instance,) = self._engine.spawn([Request(robot, raw.locate)])
        return Robot(self._engine, instance)

    def spawn_shape(
        self,
        shape: str,
        *,
        size: ArrayLike,
        mass: float | None = None,
        friction: float | None = None,
        rgba: ArrayLike | None = None,
        name: str | None = None,
        xyz: ArrayLike | None = None,
        rpy: ArrayLike = (0, 0, 0),
        fixed: bool = False,
        **settings: Any,
    ) -> Robot:
        """Adds a solid `box`, `sphere`, `cylinder` or `capsule`: a robot with the one link `body`, at its centre.

        `size` is a box's three sides, a sphere's radius, or the radius and the length along z of the others. By default
        it is as dense as water, and has a friction of 1. The other arguments are those of `spawn`.
        """
        form = _given("spawn_shape", {"shape": shape, "size": size, "mass": mass, "friction": friction, "rgba": rgba})
        text = shape_urdf(form.check(ShapeSettings))
        values = {"description": "spawn_shape", "name": name, "xyz": xyz, "rpy": rpy, "fixed": fixed}
        raw = _given("spawn_shape", settings | values)
        (instance,) = self._engine.spawn([Request(raw.check(RobotSettings), raw.locate, text, allow_xacro=False)])
        return Robot(self._engine, instance)

    def robot(self, name: str) -> Robot:
        """The robot or loose object of that name. Each model of an SDF world that moves or has a device is one.

        Raises UnknownEntityError if there is none.
        """
        return Robot(self._engine, self._engine.instance(name))

    def body(self, name: str) -> Link:
        """Any body of an MJCF world, or the frame of a model of an SDF world, static or not."""
        return body_handle(self._engine, name)

    def delete(self, name: str) -> None:
        """Removes a robot, whose handles then raise SimBridgeError. All else keeps its state."""
        self._engine.delete(name)

    def step(self, steps: int = 1) -> None:
        """Advances time by that many timesteps.

        Raises PhysicsError if a step diverges or MuJoCo fails, and keeps the last good state.
        """
        self._engine.step(check_steps(steps))

    def run_until(self, condition: Callable[[], _Result], *, timeout: float = 10.0) -> _Result:
        """Steps until the condition gives something true, and returns that. It is asked now, and after each step.

        Raises SimTimeoutError once `timeout` simulated seconds have passed.
        """
        if not callable(condition):
            raise SimBridgeError(
                f"run_until: the condition is {condition!r}: it should be a function, such as a lambda."
            )
        timeout = Raw.at(Place("run_until"), {"timeout": timeout}).check(_Wait).timeout
        steps_left = -(-round(timeout * 1e9) // self._engine.step_ns)
        while not (result := condition()):
            if not steps_left:
                raise SimTimeoutError(f"The condition is still false after {timeout:g} s, at {self.time:.3f} s.")
            self.step()
            steps_left -= 1
        return result

    def contacts(
        self, first: Robot | Link | str | None = None, second: Robot | Link | str | None = None
    ) -> list[Contact]:
        """The points at which the two touch now. Each is a robot, a link, a body, a name, or None for anything.

        A contact's first body belongs to `first`. Asking never changes a result. Two fixed things never touch.
        """
        engine = self._engine
        return list_contacts(engine.scene, bodies_of(engine, first), bodies_of(engine, second))

    def reset(self, *, keep_time: bool = False) -> None:
        """Returns the robots and the scene to their start, and clears commands, grips, samples, drift and delays.

        Time goes back to 0, unless `keep_time` is true.
        """
        try:
            keeps_time = bool(keep_time)
        except ValueError:
            raise ArgumentError(f"reset: keep_time is {keep_time!r}: it should be True or False.") from None
        self._engine.reset(keep_time=keeps_time)

    def save(self, path: FilePath) -> None:
        """Writes a snapshot of the whole state, as an `.npz` archive. A file that is there is replaced."""
        snapshot.save(self._engine, _path("save", path))

    def restore(self, path: FilePath) -> None:
        """Goes on from a snapshot of the same world, with exactly its robots. Handles of those that stay are valid.

        Raises SimBridgeError, which names the first difference, for a snapshot of another world.
        """
        snapshot.restore(self._engine, _path("restore", path))

    def render(
        self, *, eye: ArrayLike | None = None, target: ArrayLike | None = None, size: Sequence[int] = (640, 480)
    ) -> np.ndarray:
        """A picture of this moment: uint8 (height, width, 3) RGB, for a `size` of width and height.

        With no target it looks at the robots, and with no eye, from where they fill it and nothing hides them.
        """
        shot = Raw.at(Place("render"), {"eye": eye, "target": target, "size": size}).check(pictures.Shot)
        return pictures.render(self._engine, shot)

    def record(
        self,
        path: FilePath,
        *,
        eye: ArrayLike | None = None,
        target: ArrayLike | None = None,
        size: Sequence[int] | None = None,
    ) -> Recording:
        """Records from now until the result is closed, as `with` does. A file that is there is replaced.

        An `.mcap` file gets every topic, as ROS 2 messages. An `.mp4` gets a video, for which the other arguments are
        those of `render`.
        """
        given = {key: value for key, value in {"eye": eye, "target": target, "size": size}.items() if value is not None}
        shot = Raw.at(Place("record"), given).check(pictures.Shot)
        return self._attached.enter_context(Recording(start_recorder(self._engine, _path("record", path), shot)))

    def show(self, *, port: int | None = None, host: str | None = None, block: bool = False) -> str:
        """Serves a view for a browser, until the simulation is closed, and returns its URL.

        By default it is on 127.0.0.1 and the first free port from 8080. A person's commands act within `step`, and
        Pause holds that. With `block`, it steps in real time by itself, and returns at Ctrl-C.
        """
        engine = self._engine
        given = {key: value for key, value in {"web": port, "web_host": host}.items() if value is not None}
        wanted = Raw.at(Place("show"), given).check(RunSettings)
        if self._view is None:
            playback = ProgramPlayback(engine)
            view = open_view(playback, wanted.web_host, None if isinstance(wanted.web, bool) else wanted.web)
            self._attached.callback(view.close)
            self._view = playback, view.url
        elif given:
            raise SimBridgeError(f"show: the view is at {self._view[1]} already, and cannot be moved.")
        playback, url = self._view
        if block:
            print(f"Watch it at {url}. Ctrl-C returns to the program.", file=sys.stderr)
            playback.play(paused=False)
        return url

    @property
    def _engine(self) -> Engine:
        if self._running is None:
            raise SimBridgeError(CLOSED)
        return self._running


def _given(call: str, values: dict[str, Any]) -> Raw:
    return Raw.at(Place(call), {key: value for key, value in values.items() if value is not None})


def _path(call: str, path: FilePath) -> Path:
    try:
        return Path(path)
    except TypeError:
        raise ArgumentError(f"{call}: the path is {path!r}: it should be text or a Path.") from None


def check_steps(steps: int) -> int:
    """A count of steps, as an int."""
    if not isinstance(steps, _WHOLE) or steps < 0:
        raise SimBridgeError(f"step: the number of steps is {steps!r}: it should be a whole number, 0 or more.")
    return int(steps)
