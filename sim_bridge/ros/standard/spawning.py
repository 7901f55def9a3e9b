"""Spawning and deleting."""

import re
from pathlib import Path
from typing import Any

from simulation_interfaces import srv
from simulation_interfaces.msg import Result

from sim_bridge.common.errors import MissingAssetError, NameTakenError, SimBridgeError
from sim_bridge.common.files import Place
from sim_bridge.common.frames import rpy_from_rotation
from sim_bridge.common.settings import RobotSettings
from sim_bridge.common.validation import Raw
from sim_bridge.engine.entities import find_entity, frame_pose
from sim_bridge.formats.source import Request
from sim_bridge.ros import convert
from sim_bridge.ros.bridge import Bridge
from sim_bridge.ros.standard.results import RefusalError, coded, reported, serve

_CODES = srv.SpawnEntity.Response
_OTHER_FORMATS = (".world", ".usd", ".usda", ".usdc", ".usdz", ".mjcf")


class SpawnServices:
    """A robot with no position given starts at the origin, raised until it overlaps nothing."""

    def __init__(self, bridge: Bridge) -> None:
        self._bridge, self._engine = bridge, bridge.engine
        serve(bridge.node, srv.SpawnEntity, self._spawn_one)
        serve(bridge.node, srv.DeleteEntity, self._delete)
        if hasattr(srv, "SpawnEntities"):
            serve(bridge.node, srv.SpawnEntities, self._spawn_many)

    def _spawn_one(self, request: Any, response: Any) -> None:
        response.entity_name = self._spawn(request)

    def _spawn_many(self, request: Any, response: Any) -> None:
        from simulation_interfaces.msg import SpawnResult

        for each in request.spawn_requests:
            response.results.append(outcome := SpawnResult())
            with reported(outcome.result):
                outcome.entity_name = self._spawn(each)
        if failures := sum(outcome.result.result != Result.RESULT_OK for outcome in response.results):
            raise RefusalError(
                response.ENTITIES_SPAWN_FAILED, f"{failures} of {len(response.results)} could not be spawned."
            )

    def _delete(self, request: Any, _: Any) -> None:
        entity = find_entity(self._engine, request.entity)
        if entity.name not in self._engine.instances:
            if self._engine.world.description:
                raise SimBridgeError(f"'{request.entity}' is part of the scenery, which cannot be deleted.")
            raise SimBridgeError(f"'{request.entity}' is part of the MJCF world. It can be moved, but not deleted.")
        self._bridge.delete(request.entity)

    def _spawn(self, wish: Any) -> str:
        resource = getattr(wish, "entity_resource", wish)  # SpawnEntity of 1.x has these fields itself
        uri, text = resource.uri, resource.resource_string
        if not (uri or text):
            raise RefusalError(_CODES.NO_RESOURCE, "Give a uri or a resource_string.")
        if Path(uri).suffix.lower() in _OTHER_FORMATS or (not uri and re.search(r"<mujoco\b", text[:1000])):
            raise RefusalError(_CODES.UNSUPPORTED_FORMAT, "Only a URDF or an SDF model can be spawned.")
        if not wish.name.isprintable():
            raise RefusalError(_CODES.NAME_INVALID, f"The name {wish.name!r} has characters that cannot be printed.")
        tokens = filter(None, wish.entity_namespace.split("/"))
        if not all(re.fullmatch(r"[A-Za-z_]\w*", token, re.ASCII) for token in tokens):
            raise RefusalError(_CODES.NAMESPACE_INVALID, f"'{wish.entity_namespace}' is not a ROS namespace.")
        with coded(_CODES.INVALID_POSE):
            given = wish.initial_pose
            X_WR = frame_pose(self._engine, given.header.frame_id) @ convert.from_pose(
                given.pose.position, given.pose.orientation
            )
            values = {
                "description": uri or "resource_string",
                "name": wish.name or None,
                "namespace": wish.entity_namespace or None,
                "xyz": X_WR.position if X_WR.position.any() else None,
                "rpy": rpy_from_rotation(X_WR.rotation),
            }
            raw = Raw.at(Place("spawn"), values)
            settings = raw.check(RobotSettings)
        options = {"allow_xacro": self._engine.run.allow_xacro, "allow_renaming": wish.allow_renaming}
        with (
            coded(_CODES.RESOURCE_PARSE_ERROR),
            coded(_CODES.NAME_NOT_UNIQUE, NameTakenError),
            coded(_CODES.MISSING_ASSETS, MissingAssetError),
        ):
            return self._bridge.spawn([Request(settings, raw.locate, None if uri else text, **options)])[0].name
