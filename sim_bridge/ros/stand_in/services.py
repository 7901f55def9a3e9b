"""Gazebo's services of a world, for as long as a bridge asks for them."""

import importlib
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any

from sim_bridge.common import topics
from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.frames import rpy_from_rotation
from sim_bridge.common.notes import Notes, log
from sim_bridge.engine.entities import find_entity, frame_pose
from sim_bridge.formats.gazebo.bridge_file import BridgeService
from sim_bridge.formats.ros_gz.orders import Spawn
from sim_bridge.ros import convert
from sim_bridge.ros.player import Burst, Player

_Act = Callable[[Any], Awaitable[None]]


class WorldServices:
    """An answer has no room for a cause, so that of a refusal goes to the log."""

    def __init__(self, player: Player, world: str, spawn: Callable[[Spawn], object]) -> None:
        self._player, self._bridge, self._engine = player, player.bridge, player.bridge.engine
        self._spawn = spawn
        self._known: dict[str, tuple[str, _Act]] = {
            f"/world/{world}/control": ("ControlWorld", self._control),
            f"/world/{world}/create": ("SpawnEntity", self._create),
            f"/world/{world}/remove": ("DeleteEntity", self._remove),
            f"/world/{world}/set_pose": ("SetEntityPose", self._set_pose),
        }
        self._served: dict[tuple[str, str], Any] = {}

    def follow(self, services: Sequence[BridgeService], notes: Notes) -> None:
        """Serves these and no others. One that cannot be served gets a note."""
        wanted = {}
        for service in services:
            try:
                kind, act = self._find(service)
                wanted[service.ros_name, service.type] = kind, act
            except SimBridgeError as error:
                notes.add("warning", service.place, f"the service {service.gazebo_name} is ignored: {error}")
        for key in self._served.keys() - wanted.keys():
            self._bridge.node.destroy_service(self._served.pop(key))
        for key, (kind, act) in wanted.items():
            name, _ = key
            if not any(name == other for other, _ in self._served):
                self._served[key] = self._bridge.node.create_service(kind, name, partial(_answer, name, act))

    def _find(self, service: BridgeService) -> tuple[Any, _Act]:
        if not (found := self._known.get(topics.join(service.gazebo_name).removesuffix("/blocking"))):
            raise SimBridgeError(f"there are only {', '.join(self._known)}.")
        name, act = found
        if service.type != f"ros_gz_interfaces/srv/{name}":
            raise SimBridgeError(f"its type is ros_gz_interfaces/srv/{name}.")
        try:
            return getattr(importlib.import_module("ros_gz_interfaces.srv"), name), act
        except ImportError:
            raise SimBridgeError("the services of ros_gz_interfaces are not installed.") from None

    async def _control(self, request: Any) -> None:
        """Every request says whether to pause. Steps are taken before the answer, and a run to a time after it."""
        control, reset = request.world_control, request.world_control.reset
        if control.seed:
            log.warning("The seed of a running world cannot be changed.")
        if reset.all or reset.time_only or reset.model_only:
            state, clock = reset.all or reset.model_only, reset.all or reset.time_only
            self._bridge.reset(state=state, clock=clock, spawned=reset.all)
        ahead_ns = control.run_to_sim_time.sec * 10**9 + control.run_to_sim_time.nanosec - self._engine.time_ns
        self._player.set_paused(control.pause or ahead_ns > 0)
        steps = control.multi_step or int(control.step)
        if ahead_ns > 0:
            self._player.step(Burst(-(-ahead_ns // self._engine.step_ns)))
        elif steps and control.pause and (problem := await self._player.step(Burst(steps))):
            raise SimBridgeError(problem)

    async def _create(self, request: Any) -> None:
        factory = request.entity_factory
        if not (factory.sdf or factory.sdf_filename):
            raise SimBridgeError("Give sdf or sdf_filename. Cloning is not simulated.")
        X_FM = convert.from_pose(factory.pose.position, factory.pose.orientation)
        X_WM = frame_pose(self._engine, factory.relative_to) @ X_FM
        task = Spawn(
            source="the request's sdf" if factory.sdf else factory.sdf_filename,
            text=factory.sdf or None,
            name=factory.name,
            allow_renaming=factory.allow_renaming,
            xyz=tuple(X_WM.position),
            rpy=rpy_from_rotation(X_WM.rotation),
        )
        self._spawn(task)

    async def _remove(self, request: Any) -> None:
        self._bridge.delete(_name(request.entity))

    async def _set_pose(self, request: Any) -> None:
        entity = find_entity(self._engine, _name(request.entity))
        self._engine.teleport(entity, convert.from_pose(request.pose.position, request.pose.orientation))
        self._bridge.changed()


def _name(entity: Any) -> str:
    if not entity.name:
        raise SimBridgeError("Give the model's name: there are no entity IDs.")
    return str(entity.name)


async def _answer(name: str, act: _Act, request: Any, response: Any) -> Any:
    try:
        await act(request)
        response.success = True
    except SimBridgeError as error:
        log.warning("%s: %s", name, error)
    return response
