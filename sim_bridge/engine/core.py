"""One world in motion."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Protocol

import mujoco
import numpy as np

from sim_bridge.common.errors import DivergedError, PhysicsError, SimBridgeError, UnknownEntityError, is_among, suggest
from sim_bridge.common.frames import Pose
from sim_bridge.common.settings import RunSettings, Twist
from sim_bridge.engine import divergence
from sim_bridge.engine.alterations import Alterations
from sim_bridge.engine.building import build_instances
from sim_bridge.engine.composition import carry_over, compose
from sim_bridge.engine.entity import Entity
from sim_bridge.engine.instance import Instance, is_object, is_placeable, place_root
from sim_bridge.engine.placement import note_overlaps, raise_clear
from sim_bridge.engine.world_reading import read_world, residents
from sim_bridge.formats.source import Request
from sim_bridge.model.compiler import compile_spec, one_line
from sim_bridge.model.names import scoped
from sim_bridge.model.world import World
from sim_bridge.physics import loop, sleep
from sim_bridge.physics.corrections import correction_parts
from sim_bridge.physics.heaps import heap_parts
from sim_bridge.plugin import Device, Scene

LONGEST_RUN = 2000
"""Steps between two chances for Python to handle a signal."""


@contextmanager
def _mujoco_failures() -> Iterator[None]:
    """For calls through MuJoCo's bindings. The loop has a trap of its own."""
    try:
        yield
    except mujoco.FatalError as error:
        raise PhysicsError(f"MuJoCo failed: {one_line(error)}.") from None


class Observer(Protocol):
    """What must act between steps, on the stepping thread, whoever takes them."""

    def before_steps(self, steps: int) -> int:
        """Returns how many of them may be taken before `after_steps`: at least one."""

    def after_steps(self) -> None: ...


class Engine:
    """An operation that raises SimBridgeError leaves it as it was."""

    @_mujoco_failures()
    def __init__(self, run: RunSettings, world: World | None = None, requests: Sequence[Request] = ()) -> None:
        """Spawns the world's own models, and then the `requests`."""
        self.run = run
        self.folder = Path.cwd()
        """Where the relative paths of `run` start."""
        self.turn, self.is_closed = threading.RLock(), False
        """The Python interface holds that lock during each call, and refuses once closed."""
        self.observers: list[Observer] = []
        self.changes = 0
        """Counts what is no step: robots and topics that come or go, and jumps of bodies or of time."""
        self.world = world or read_world(run)
        self.step_ns = self.world.step_ns
        self.alterations = Alterations(mixes_as_gazebo=self.world.description is not None)
        arrivals = [each for each in (residents(self.world), requests) if each]
        self.adopt(self._scene_of(self.world.compile(is_fleeting=bool(arrivals)), []), [])
        self.world.notes.log()
        for each in arrivals:
            self.spawn(each)

    @property
    def time_ns(self) -> int:
        return self._clock.item()

    def instance(self, name: str) -> Instance:
        if not is_among(name, self.instances):
            raise UnknownEntityError(f"There is no robot '{name}'. {suggest(str(name), self.instances)}")
        return self.instances[name]

    @_mujoco_failures()
    def spawn(self, requests: Iterable[Request]) -> list[Instance]:
        """All of them or none, with one compilation."""
        scene, present = self.scene, list(self.instances.values())
        built = build_instances(requests, present, self.run, self.world)
        try:
            self._recompose([*present, *built])
            self._settle(built)
        except (SimBridgeError, mujoco.FatalError):
            self.adopt(scene, present)
            raise
        for instance in built:
            instance.notes.log()
        return built

    def delete(self, name: str) -> None:
        doomed = self.instance(name)
        self.recast([each for each in self.instances.values() if each is not doomed])

    def recast(self, instances: Sequence[Instance]) -> None:
        """Goes on with exactly these robots. Those already here keep their state, and the others are at their start."""
        gone = tuple(scoped(name, "") for name, each in self.instances.items() if each not in instances)
        self._recompose(instances)
        kept = {name: each for name, each in self.alterations.by_body.items() if not name.startswith(gone)}
        self.alterations.by_body = kept
        self.announce_arrangement()

    def announce_arrangement(self) -> None:
        for device in self.devices:
            device.arranged()

    def _recompose(self, instances: Sequence[Instance]) -> None:
        scene = self.compile(instances)
        newcomers = [each for each in instances if self.instances.get(each.name) is not each]
        carry_over(self.world, self.scene, scene, [each for each in instances if self.instances.get(each.name) is each])
        scene.stepper.clock[...] = self.time_ns
        self.adopt(scene, instances)
        for instance in newcomers:
            instance.reset()
        self._announce_jump(newcomers)

    def reset(self, *, keep_time: bool) -> None:
        mujoco.mj_resetData(self.scene.model, self.scene.data)
        self.set_time(self.time_ns if keep_time else 0)
        for instance in self.instances.values():
            instance.reset()
        self._announce_jump(self.instances.values())
        self.announce_arrangement()

    def rewind(self) -> None:
        """Sets the time to 0. Bodies and commands stay as they are, and sensors start anew."""
        elapsed_ns = self.time_ns
        self.set_time(0)
        for instance in self.instances.values():
            for servo in instance.servos.values():
                servo.record["expires_ns"] -= elapsed_ns
            for device in instance.all_devices():
                device._rewind(elapsed_ns)
        self._announce_jump(self.instances.values())

    def set_time(self, time_ns: int) -> None:
        self._clock[...], self.scene.data.time = time_ns, time_ns / 1e9

    def teleport(self, entity: Entity, X_WE: Pose) -> None:
        """Puts it somewhere, at rest. What it holds comes along, and what holds it lets go."""
        self.refresh()
        model, data = self.scene.model, self.scene.data
        if not is_placeable(model, entity.roots[0]):
            raise SimBridgeError(f"'{entity.name}' is part of the scenery, which cannot be moved.")
        X_moved = X_WE @ entity.pose.inverse()
        moved = set(entity.roots)
        for instance in self.instances.values():
            for device, held in [(each, held) for each in instance.devices for held in each.held_bodies()]:
                load = int(model.body_rootid[held])
                if load in entity.roots:
                    device.release(held)
                elif instance.root in entity.roots and is_placeable(model, load):
                    moved.add(load)
        for root in moved:
            is_frame = root == entity.body
            place_root(
                self.scene, root, X_WE @ entity.X_BE.inverse() if is_frame else X_moved @ Pose.of_body(data, root)
            )
        self._announce_jump(each for each in self.instances.values() if each.root in moved)

    def set_twist(self, entity: Entity, twist: Twist) -> None:
        """Of its frame's origin. Its free bodies all move as one."""
        self.refresh()
        model, data = self.scene.model, self.scene.data
        if entity.is_fixed:
            raise SimBridgeError(f"'{model.body(entity.body).name}' is fixed to the world, so it can have no velocity.")
        for root in (each for each in entity.roots if model.body_mocapid[each] < 0):
            linear_W = twist.linear + np.cross(twist.angular, data.xpos[root] - entity.pose.position)
            data.joint(model.body_jntadr[root]).qvel = [*linear_W, *(twist.angular @ data.xmat[root].reshape(3, 3))]

    def invalidate(self) -> None:
        """Call it after changing the model or the constraints."""
        self.scene.invalidate()

    def refresh(self) -> None:
        """Brings poses, velocities and contacts up to date with the state."""
        self.scene.refresh()

    def advance(self, steps: int) -> bool:
        """Takes that many steps, or fewer if a part wakes Python. Returns whether one did.

        A PhysicsError has undone its step. A PluginError comes after a whole step, and the next can be taken.
        """
        if not self.observers:
            return self._advance(steps)
        with ExitStack() as stack:
            for observer in tuple(self.observers):
                steps = observer.before_steps(steps)
                stack.callback(observer.after_steps)
            self._advance(steps)
        return True

    def _advance(self, steps: int) -> bool:
        outcome = self._stepper.advance(steps)
        if outcome == loop.FINISHED:
            return False
        if outcome == loop.FATAL:
            raise self.scene.undo_fatal_error()
        if outcome == loop.SPOILT:
            raise divergence.refusal(self.scene, self.step_ns)
        if outcome == loop.DIVERGED:
            raise self._undo_divergence()
        refusal = None
        for device in self.wakeful:
            try:
                device._wake()
            except SimBridgeError as error:
                refusal = refusal or error
        if refusal:
            raise refusal
        if self._has_raised.item():
            self._tell_of_failure()
        return True

    def step(self, steps: int) -> None:
        """Takes exactly that many steps."""
        if steps == 1:  # a caller's own loop, where each call counts
            self.advance(1)
            return
        end_ns = self._clock.item() + steps * self.step_ns
        while steps:
            was_woken = self.advance(min(steps, LONGEST_RUN))
            steps = (end_ns - self._clock.item()) // self.step_ns if was_woken or steps > LONGEST_RUN else 0

    @_mujoco_failures()
    def compile(self, instances: Sequence[Instance]) -> Scene:
        """A new scene, in MuJoCo's default state."""
        place = instances[-1].description.place if instances else self.world.place
        return self._scene_of(self.world.painted(compile_spec(compose(self.world, instances), place)), instances)

    def adopt(self, scene: Scene, instances: Sequence[Instance]) -> None:
        """Goes on with a scene that `compile` made of these robots."""
        self.cast: tuple[Scene, tuple[Instance, ...]] | None = None
        """For other threads. What they read of it holds together if it is still the same object afterwards."""
        self.changes += 1
        self.scene = scene
        self.instances: dict[str, Instance] = {each.name: each for each in instances}
        self._stepper = scene.stepper
        self._clock = scene.stepper.clock
        self._has_raised = scene.stepper.record["has_raised"]
        for instance in instances:
            instance.bind(scene)
        self.list_parts()
        self.alterations.apply(scene)
        self.invalidate()
        self.cast = scene, tuple(instances)

    def list_parts(self) -> None:
        """Call it when a robot has gained or lost a part."""
        instances = self.instances.values()
        limp_dofs = [each.dof_of[name] for each in instances for name in each.limp_joints]
        parts = [part for each in instances for part in each.parts()]
        parts += correction_parts(self.scene.model)
        parts += [] if self.world.has_own_friction else heap_parts(self.scene.model)
        self._stepper.list_parts(parts, limp_dofs)
        self.devices = [device for each in instances for device in each.all_devices()]
        self.wakeful = [each for each in self.devices if each._timers or type(each).woken is not Device.woken]
        self._has_raised[...] = any(each._failure and not each._is_failure_told for each in self.devices)

    def _scene_of(self, model: mujoco.MjModel, instances: Sequence[Instance]) -> Scene:
        things = (each for each in instances if is_object(each.description) and not each.devices)
        roots = [model.body(scoped(each.name, root)).id for each in things for root in each.blueprint.roots]
        sleep.allow_in_crowd(model, self.world.facts.bodies, roots)
        self.world.tune_friction(model)
        return Scene(model, self.step_ns, self.run.quality or self.world.quality)

    def _settle(self, built: Sequence[Instance]) -> None:
        """Finds new robots their places."""
        movable = [each for each in built if not (each.blueprint.fixed or each.request.is_resident)]
        unplaced = [each for each in movable if each.settings.xyz is None]
        for index, instance in enumerate(unplaced):  # out of the way of those before it
            instance.put_at(Pose(np.array([1e3 * index, 0.0, 1e4])))
        for instance in unplaced:
            raise_clear(instance)
        note_overlaps(self.scene, built)
        self._announce_jump(built)
        self.announce_arrangement()
        for device in (device for instance in built for device in instance.all_devices()):
            if device._failure:
                raise device._failure

    def _tell_of_failure(self) -> None:
        """Raises one that nobody has heard of yet, if there is any."""
        for device in self.devices:
            if device._has_stopped() and not device._is_failure_told:
                device._is_failure_told = True
                raise device._switch_off("its kernel raised an exception")
        self._has_raised[...] = False

    def _announce_jump(self, instances: Iterable[Instance]) -> None:
        """Without the loop, so that a robot can be checked or exported before anything is compiled."""
        self.changes += 1
        mujoco.mj_kinematics(self.scene.model, self.scene.data)
        self.invalidate()
        for instance in instances:
            for device in instance.all_devices():
                device.teleported()

    def _undo_divergence(self) -> DivergedError:
        velocities = self.scene.data.qvel.copy()
        self._stepper.undo()
        instances = list(self.instances.values())
        return DivergedError(divergence.explain(self.scene, instances, velocities, self.time_ns / 1e9))
