"""Grippers and thrusters on their topics."""

from sim_bridge_msgs.msg import GripperState

from sim_bridge.actuators import SurfaceGripper, Thruster
from sim_bridge.devices.gripper import grip
from sim_bridge.engine.core import Engine
from sim_bridge.ros.convert import header
from sim_bridge.ros.endpoints import Endpoints

_HOLDING_RATE_HZ = 10.0
_STATES = {grip.OPEN: GripperState.OPEN, grip.CLOSED: GripperState.CLOSED, grip.HOLDING: GripperState.HOLDING}


def connect_thruster(thruster: Thruster, endpoints: Endpoints) -> None:
    """Subscribes for its force."""
    for topic in thruster.topics.values():
        endpoints.subscribe_to(topic, lambda message: thruster.set_force(message.data))


class GripperTopics:
    """Its state is latched, and goes out on each change and now and then while it holds something."""

    def __init__(self, gripper: SurfaceGripper, frame: str, endpoints: Endpoints, engine: Engine) -> None:
        self._gripper, self._frame, self._engine = gripper, frame, engine
        self._publisher = endpoints.publisher_for(gripper.topics["state"], latched=True)
        self._state = gripper.record["state"]
        for topic in gripper.topics.values():
            if topic.direction == "subscribe":
                endpoints.subscribe_to(topic, lambda message: self._toggle(closed=message.data))
        endpoints.every(self._publisher, _HOLDING_RATE_HZ, self._report_load)
        self._publish()

    def publish_if_new(self) -> None:
        if self._state.item() != self._published:
            self._publish()

    def _toggle(self, *, closed: bool) -> None:
        self._engine.set_gripper(self._gripper, closed=closed)
        self.publish_if_new()

    def _report_load(self, time_ns: int) -> None:
        if self._state == grip.HOLDING and time_ns != self._published_ns:
            self._publish()

    def _publish(self) -> None:
        self._published: int = self._state.item()
        self._published_ns = self._engine.time_ns
        record = self._gripper.record
        self._publisher.publish(
            GripperState(
                header=header(self._published_ns, self._frame),
                state=_STATES[self._published],
                held_body=self._gripper.holding or "",
                force=float(record["force"]),
                torque=float(record["torque"]),
            )
        )
