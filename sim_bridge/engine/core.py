"""One world in motion."""

from collections.abc import Iterable, Sequence

import mujoco
import numpy as np

from sim_bridge.actuators import SurfaceGripper
from sim_bridge.common.errors import DivergedError, SimBridgeError, UnknownEntityError, suggest
from sim_bridge.common.frames import Pose
from sim_bridge.common.settings import RunSettings, Twist
from sim_bridge.engine import divergence
from sim_bridge.engine.building import build_instances
from sim_bridge.engine.composition import carry_over, compose
from sim_bridge.engine.instance import Instance, is_placeable, place_root
from sim_bridge.engine.placement import note_overlaps, raise_clear
from sim_bridge.formats.source import Request
from sim_bridge.model.compiler import compile_spec
from sim_bridge.model.world import World
from sim_bridge.physics import loop
from sim_bridge.physics.native import address, table
from sim_bridge.physics.state import bind_physics
from sim_bridge.plugin.scene import Scene, configuration_arrays, spans

_LONGEST_RUN = 2000
"""Steps between two chances for Python to handle a signal."""


class Engine:
    """An operation that raises SimBridgeError leaves it as it was."""

    def __init__(self, run: RunSettings, world: World | None = None) -> None:
        self.run = run
        self.world = world or World(run.world_file(), run.timestep, run.gravity)
        self.step_ns = self.world.step_ns
        self.instances: dict[str, Instance] = {}
        self.record = np.zeros((), loop.WORLD)
        for name, function in loop.FUNCTIONS.items():
            self.record[name] = function
        self.record["physics"]["step_ns"] = self.step_ns
        self._address = address(self.record)
        self._time = self.record["physics"]["time_ns"]
        self.adopt(Scene(self.world.compile()), [])

    @property
    def time_ns(self) -> int:
        return self._time.item()

    def instance(self, name: str) -> Instance:
        if name not in self.instances:
            raise UnknownEntityError(f"There is no robot '{name}'. {suggest(str(name), self.instances)}")
        return self.instances[name]

    def spawn(self, requests: Iterable[Request]) -> list[Instance]:
        """All of them or none, with one compilation."""
        present = list(self.instances.values())
        built = build_instances(requests, present, self.run, self.world)
        self.recast([*present, *built])
        unplaced = [each for each in built if each.settings.xyz is None and not each.blueprint.fixed]
        for index, instance in enumerate(unplaced):  # out of the way of those before it
            place_root(self.scene, instance.root, Pose(np.array([1e3 * index, 0.0, 1e4])))
        for instance in unplaced:
            raise_clear(instance)
        note_overlaps(self.scene, built)
        for instance in built:
            instance.context.notes.log()
        self._announce_jump(built)
        return built

    def delete(self, name: str) -> None:
        doomed = self.instance(name)
        self.recast([each for each in self.instances.values() if each is not doomed])

    def recast(self, instances: Sequence[Instance]) -> None:
        """Goes on with exactly these robots. Those already here keep their state, and the others are at their start."""
        scene = self.compile(instances)
        newcomers = [each for each in instances if self.instances.get(each.name) is not each]
        carry_over(self.world, self.scene, scene, [each for each in instances if each not in newcomers])
        self.adopt(scene, instances)
        for instance in newcomers:
            instance.reset(self.time_ns)
        self._announce_jump(newcomers)

    def reset(self, *, keep_time: bool) -> None:
        mujoco.mj_resetData(self.scene.model, self.scene.data)
        self.set_time(self.time_ns if keep_time else 0)
        for instance in self.instances.values():
            instance.reset(self.time_ns)
        self._announce_jump(self.instances.values())

    def rewind(self) -> None:
        """Sets the time to 0. Bodies and commands stay as they are, and sensors start anew."""
        elapsed_ns = self.time_ns
        self.set_time(0)
        for instance in self.instances.values():
            for sensor in instance.sensors:
                sensor.reset(0)
            for servo in instance.servos.values():
                servo.record["expires_ns"] -= elapsed_ns
        for gripper in self._grippers:
            gripper.record["retry_ns"] = min(gripper.record["retry_ns"], 1)
        self._announce_jump(self.instances.values())

    def set_time(self, time_ns: int) -> None:
        self._time[...], self.scene.data.time = time_ns, time_ns / 1e9

    def teleport(self, body: int, X_WB: Pose) -> None:
        """Puts a free or mocap body somewhere, at rest. What it holds comes along, and what holds it lets go."""
        self.refresh()
        model, data = self.scene.model, self.scene.data
        moves = {body: X_WB}
        X_moved = X_WB @ Pose.of_body(data, body).inverse()
        for instance in self.instances.values():
            for gripper in (each for each in instance.devices if isinstance(each, SurfaceGripper) and each.holding):
                load = int(model.body(gripper.holding).rootid[0])
                if load == body:
                    gripper.open()
                elif instance.root == body and is_placeable(model, load):
                    moves[load] = X_moved @ Pose.of_body(data, load)
        for each, pose in moves.items():
            place_root(self.scene, each, pose)
        self._announce_jump(each for each in self.instances.values() if each.root in moves)

    def set_twist(self, body: int, twist: Twist) -> None:
        """Of the origin of a body on a free joint."""
        self.refresh()
        model, data = self.scene.model, self.scene.data
        if not is_placeable(model, body) or model.body_mocapid[body] >= 0:
            raise SimBridgeError(f"'{model.body(body).name}' is fixed to the world, so it can have no velocity.")
        data.joint(model.body_jntadr[body]).qvel = [*twist.linear, *(twist.angular @ data.xmat[body].reshape(3, 3))]

    def set_gripper(self, gripper: SurfaceGripper, *, closed: bool) -> None:
        self.refresh()
        if closed:
            gripper.close(self.time_ns)
        else:
            gripper.open()
        self.invalidate()

    def invalidate(self) -> None:
        """Call it after changing the model or the constraints."""
        self.record["is_stale"] = True

    def refresh(self) -> None:
        """Brings poses, velocities and contacts up to date with the state."""
        loop.advance(self._address, 0)

    def advance(self, steps: int) -> bool:
        """Takes that many steps, or fewer if a part wakes Python. Returns whether one did."""
        outcome = loop.advance(self._address, steps)
        if outcome == loop.FINISHED:
            return False
        if outcome == loop.DIVERGED:
            raise self._undo_divergence()
        for gripper in self._grippers:
            if gripper.wants_retry(self.time_ns):
                self.set_gripper(gripper, closed=True)
        return True

    def step(self, steps: int) -> None:
        """Takes exactly that many steps."""
        end_ns = self._time.item() + steps * self.step_ns
        while steps:
            was_woken = self.advance(min(steps, _LONGEST_RUN))
            steps = (end_ns - self._time.item()) // self.step_ns if was_woken or steps > _LONGEST_RUN else 0

    def compile(self, instances: Sequence[Instance]) -> Scene:
        """A new scene, in MuJoCo's default state."""
        place = instances[-1].description.place if instances else self.world.place
        return Scene(compile_spec(compose(self.world, instances), place))

    def adopt(self, scene: Scene, instances: Sequence[Instance]) -> None:
        """Goes on with a scene that `compile` made of these robots."""
        self.scene, self.instances = scene, {each.name: each for each in instances}
        model, data, record = scene.model, scene.data, self.record
        for instance in instances:
            instance.bind(scene)
        bind_physics(record["physics"], model, data)
        record["model"], record["data"] = model._address, data._address
        self._spans = spans([*configuration_arrays(data), data.qvel])
        self._known_inputs = np.zeros(self._spans[:, 1].sum())
        record["inputs"], record["known_inputs"] = table(self._spans), address(self._known_inputs)
        self._saved_state = np.zeros(mujoco.mj_stateSize(model, loop.SAVED_STATE))
        record["saved_state"] = address(self._saved_state)
        self._limp_dofs = np.array([each.dof_of[name] for each in instances for name in each.limp_joints], np.int64)
        record["limp_dofs"] = table(self._limp_dofs)
        self.list_parts()
        self.invalidate()

    def list_parts(self) -> None:
        """Call it when a robot has gained or lost a part."""
        self._parts = [part for instance in self.instances.values() for part in instance.parts()]
        self._grippers = [part for part in self._parts if isinstance(part, SurfaceGripper)]
        self._tables = {
            kind: np.array([address(part.record) for part in self._parts if part.part_kind == kind], np.int64)
            for kind in loop.PART_KINDS
        }
        for kind, addresses in self._tables.items():
            self.record[kind] = table(addresses)

    def _announce_jump(self, instances: Iterable[Instance]) -> None:
        """Without the loop, so that a robot can be checked or exported before anything is compiled."""
        mujoco.mj_kinematics(self.scene.model, self.scene.data)
        self.invalidate()
        for instance in instances:
            for sensor in instance.sensors:
                sensor.teleported()

    def _undo_divergence(self) -> DivergedError:
        data = self.scene.data
        velocities = data.qvel.copy()
        mujoco.mj_setState(self.scene.model, data, self._saved_state, loop.SAVED_STATE)
        data.qacc[:] = 0
        self.invalidate()
        instances = list(self.instances.values())
        return DivergedError(divergence.explain(self.scene, instances, velocities, self.time_ns / 1e9))
