"""Playing, pausing, stepping and resetting, and the list of what is supported."""

from typing import Any

from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from simulation_interfaces import srv
from simulation_interfaces.action import SimulateSteps
from simulation_interfaces.msg import Result, SimulationState, SimulatorFeatures

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.ros.player import Burst, Player
from sim_bridge.ros.standard.results import RefusalError, reported, serve

_FEATURES = (
    *("SPAWNING", "SPAWNING_ENTITIES", "SPAWNING_RESOURCE_STRING", "DELETING"),
    *("ENTITY_STATE_GETTING", "ENTITY_STATE_SETTING", "ENTITY_INFO_GETTING"),
    *("ENTITY_BOUNDS", "ENTITY_BOUNDS_BOX", "ENTITY_CATEGORIES"),
    *("SIMULATION_RESET", "SIMULATION_RESET_TIME", "SIMULATION_RESET_STATE", "SIMULATION_RESET_SPAWNED"),
    *("SIMULATION_STATE_GETTING", "SIMULATION_STATE_SETTING", "SIMULATION_STATE_PAUSE"),
    *("STEP_SIMULATION_SINGLE", "STEP_SIMULATION_MULTIPLE", "STEP_SIMULATION_ACTION"),
)
_SCOPES, _CODES = srv.ResetSimulation.Request, srv.SetSimulationState.Response


class PlaybackServices:
    """Stopped is paused after a full reset, until something makes time pass."""

    def __init__(self, player: Player) -> None:
        self._player, self._bridge, node = player, player.bridge, player.bridge.node
        self._is_stopped = False
        serve(node, srv.GetSimulationState, self._get_state)
        serve(node, srv.SetSimulationState, self._set_state)
        serve(node, srv.ResetSimulation, self._reset)
        node.create_service(srv.GetSimulatorFeatures, "~/get_simulator_features", self._features)
        group = ReentrantCallbackGroup()  # other requests are served while steps are taken
        node.create_service(srv.StepSimulation, "~/step_simulation", self._step, callback_group=group)
        accept = lambda _: CancelResponse.ACCEPT  # noqa: E731
        ActionServer(
            node, SimulateSteps, "~/simulate_steps", self._simulate, callback_group=group, cancel_callback=accept
        )

    @property
    def _state(self) -> int:
        self._is_stopped &= self._player.is_paused and not self._bridge.engine.time_ns
        if self._is_stopped:
            return SimulationState.STATE_STOPPED
        return SimulationState.STATE_PAUSED if self._player.is_paused else SimulationState.STATE_PLAYING

    def _features(self, _: Any, response: Any) -> Any:
        response.features = SimulatorFeatures(
            features=[getattr(SimulatorFeatures, name) for name in _FEATURES if hasattr(SimulatorFeatures, name)],
            spawn_formats=["urdf", "sdf", "xacro"] if self._bridge.engine.run.allow_xacro else ["urdf", "sdf"],
            custom_info="sim_bridge, on MuJoCo. Entity states carry no acceleration.",
        )
        return response

    def _get_state(self, _: Any, response: Any) -> None:
        response.state.state = self._state

    def _set_state(self, request: Any, _: Any) -> None:
        wanted, states = request.state.state, SimulationState
        if wanted == self._state:
            raise RefusalError(_CODES.ALREADY_IN_TARGET_STATE, "The simulation is already in that state.")
        if wanted == states.STATE_QUITTING:
            self._player.end()
        elif wanted == states.STATE_PAUSED and self._is_stopped:
            raise RefusalError(_CODES.INCORRECT_TRANSITION, "A stopped simulation cannot be paused. It can be stepped.")
        elif wanted in (states.STATE_PLAYING, states.STATE_PAUSED, states.STATE_STOPPED):
            self._player.set_paused(wanted != states.STATE_PLAYING)
            self._is_stopped = wanted == states.STATE_STOPPED
            if self._is_stopped:
                self._bridge.reset(state=True, clock=True, spawned=True)
        else:
            raise RefusalError(Result.RESULT_FEATURE_UNSUPPORTED, f"The state {wanted} cannot be set.")

    def _reset(self, request: Any, _: Any) -> None:
        scope = request.scope or _SCOPES.SCOPE_ALL
        state, clock, spawned = (
            bool(scope & bit) for bit in (_SCOPES.SCOPE_STATE, _SCOPES.SCOPE_TIME, _SCOPES.SCOPE_SPAWNED)
        )
        if not (state or clock or spawned):
            raise RefusalError(Result.RESULT_FEATURE_UNSUPPORTED, f"The scope {scope} is not supported.")
        self._bridge.reset(state=state, clock=clock, spawned=spawned)

    async def _take(self, burst: Burst, result: Result) -> None:
        with reported(result):
            if problem := await self._player.step(burst):
                raise SimBridgeError(problem)

    async def _step(self, request: Any, response: Any) -> Any:
        await self._take(Burst(request.steps), response.result)
        return response

    async def _simulate(self, goal: Any) -> Any:
        def report() -> None:
            left = burst.remaining
            goal.publish_feedback(
                SimulateSteps.Feedback(completed_steps=goal.request.steps - left, remaining_steps=left)
            )

        burst = Burst(goal.request.steps, report, lambda: goal.is_cancel_requested)
        answer = SimulateSteps.Result()
        await self._take(burst, answer.result)
        if goal.is_cancel_requested:
            answer.result = Result(result=Result.RESULT_OPERATION_FAILED, error_message="The goal was cancelled.")
            goal.canceled()
        elif answer.result.result == Result.RESULT_OK:
            goal.succeed()
        else:
            goal.abort()
        return answer
