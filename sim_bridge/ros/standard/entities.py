"""Listing entities, and getting and setting their states."""

import re
from typing import Any

import numpy as np
from simulation_interfaces import srv
from simulation_interfaces.msg import Bounds, EntityCategory, EntityFilters, EntityState, Result

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.files import Place
from sim_bridge.common.frames import Array, seven
from sim_bridge.common.settings import Twist
from sim_bridge.common.validation import Raw
from sim_bridge.engine.entities import find_entity, frame_pose, list_entities
from sim_bridge.engine.entity import Entity
from sim_bridge.ros import convert
from sim_bridge.ros.bridge import Bridge
from sim_bridge.ros.standard.results import RefusalError, coded, serve

_CATEGORIES = {
    "robot": EntityCategory.CATEGORY_ROBOT,
    "dynamic": EntityCategory.CATEGORY_DYNAMIC_OBJECT,
    "static": EntityCategory.CATEGORY_STATIC_OBJECT,
}


class EntityServices:
    """States are reported in the world frame. Accelerations are neither reported nor set."""

    def __init__(self, bridge: Bridge) -> None:
        self._bridge, self._engine = bridge, bridge.engine
        serve(bridge.node, srv.GetEntities, self._list)
        serve(bridge.node, srv.GetEntitiesStates, self._list_states)
        serve(bridge.node, srv.GetEntityState, self._get_state)
        serve(bridge.node, srv.SetEntityState, self._set_state)
        serve(bridge.node, srv.GetEntityInfo, self._get_info)
        serve(bridge.node, srv.GetEntityBounds, self._get_bounds)

    def _list(self, request: Any, response: Any) -> None:
        response.entities = [entity.name for entity in self._matching(request.filters)]

    def _list_states(self, request: Any, response: Any) -> None:
        entities = self._matching(request.filters)
        response.entities, response.states = [entity.name for entity in entities], list(map(self._state, entities))

    def _get_state(self, request: Any, response: Any) -> None:
        response.state = self._state(find_entity(self._engine, request.entity))

    def _get_info(self, request: Any, response: Any) -> None:
        response.info.category.category = _CATEGORIES[find_entity(self._engine, request.entity).kind]

    def _get_bounds(self, request: Any, response: Any) -> None:
        entity = find_entity(self._engine, request.entity)
        response.bounds = Bounds(
            type=Bounds.TYPE_BOX, points=list(map(convert.vector, entity.bounds(entity.pose)[::-1]))
        )

    def _set_state(self, request: Any, _: Any) -> None:
        entity, state = find_entity(self._engine, request.entity), request.state
        # simulation_interfaces 1.x has no such flags, and always sets both.
        sets_pose = getattr(request, "set_pose", True)
        sets_twist = getattr(request, "set_twist", True)
        if not (sets_pose or sets_twist):
            raise SimBridgeError("There is nothing to set. Give set_pose, set_twist or both as true.")
        X_WF = frame_pose(self._engine, state.header.frame_id)
        if sets_pose:
            with coded(srv.SetEntityState.Response.INVALID_POSE):
                X_WE = X_WF @ convert.from_pose(state.pose.position, state.pose.orientation)
        if sets_twist:
            twist = _in_world(state.twist, X_WF.rotation)
        else:
            twist = _in_world(convert.twist(entity.twist), np.eye(3))
        is_moving = any(twist.linear + twist.angular)
        if sets_twist and is_moving and entity.is_fixed:
            raise SimBridgeError(f"'{entity.name}' is fixed to the world, so it can have no velocity.")
        if sets_pose:
            self._engine.teleport(entity, X_WE)
        if not entity.is_fixed and (is_moving or not sets_pose):
            self._engine.set_twist(entity, twist)
        self._bridge.changed()

    def _state(self, entity: Entity) -> EntityState:
        return EntityState(
            header=convert.header(self._engine.time_ns, "world"),
            pose=convert.pose(seven(entity.pose)),
            twist=convert.twist(entity.twist),
        )

    def _matching(self, filters: EntityFilters) -> list[Entity]:
        bounds, categories = filters.bounds, [each.category for each in filters.categories]
        if filters.tags.tags or bounds.type not in (Bounds.TYPE_EMPTY, Bounds.TYPE_BOX, Bounds.TYPE_SPHERE):
            raise RefusalError(
                Result.RESULT_FEATURE_UNSUPPORTED, "Filters by tag and by convex hull are not supported."
            )
        try:
            pattern = re.compile(filters.filter)
        except (re.error, RecursionError, OverflowError) as error:
            raise SimBridgeError(f"The filter '{filters.filter}' is not a regular expression: {error}.") from None
        entities = [each for each in list_entities(self._engine).values() if pattern.search(each.name)]
        entities = [each for each in entities if not categories or _CATEGORIES[each.kind] in categories]
        if bounds.type == Bounds.TYPE_EMPTY:
            return entities
        if len(bounds.points) != 2:
            raise SimBridgeError(f"These bounds need 2 points, not {len(bounds.points)}.")
        first, second = map(convert.from_vector, bounds.points)
        if bounds.type == Bounds.TYPE_SPHERE:
            return [each for each in entities if each.is_within(first, first, second[0])]
        return [each for each in entities if each.is_within(np.minimum(first, second), np.maximum(first, second), 0)]


def _in_world(twist_F: Any, R_WF: Array) -> Twist:
    velocities = {key: R_WF @ convert.from_vector(getattr(twist_F, key)) for key in Twist.model_fields}
    return Raw.at(Place("twist"), velocities).check(Twist)
