"""A device that follows a few named numbers, as a base follows a twist and a joint's controller a target."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.limits import MAX_COMMAND
from sim_bridge.physics.native import Record
from sim_bridge.physics.parts import Part, StepKernel
from sim_bridge.plugin.device import Device
from sim_bridge.plugin.mount import Mount


class Commanded(Device):
    """`inputs` are float64 fields of its kernel's state, and their names say how Python reaches it.

    With `linear` it is a base. `Robot.drive` sets that, `angular` and `lateral`, and `Robot.odometry` reads the state
    `odometry`: a position, a rotation matrix, and a linear and an angular velocity in the base's frame, as 18 numbers.
    `Joint.set_target` sets `position`, `velocity` or `effort`.

    A command lends it its `joints`, each until something else commands that. Its kernel finds them in the TABLE
    `joints`, and should leave alone those for which `is_lent` is false. It notes each command in the state
    `is_commanded`, if it has one.
    """

    def __init__(
        self,
        mount: Mount,
        kernel: StepKernel,
        *,
        inputs: Sequence[str],
        joints: Sequence[str] = (),
        buffers: Mapping[str, np.ndarray] | None = None,
        tables: Mapping[str, np.ndarray] | None = None,
    ) -> None:
        super().__init__(mount)
        self.inputs = tuple(inputs)
        self.joints = tuple(joints)
        listed = {"joints": joints} if joints else None
        self.record = self.add_kernel(kernel, buffers=buffers, joints=listed, tables=tables)

    def command(self, **values: float) -> None:
        """Sets these inputs, and the others to 0. Raises SimBridgeError, with no change, unless each is a number."""
        self._write(self._checked(values, ()), lambda part: part.record, ...)

    def listen_for_target(self, topic: str, *, actuator: int | None = None) -> None:
        """For its one input: a `std_msgs/Float64`, or that item of an `actuator_msgs/Actuators`."""
        (name,) = self.inputs
        if actuator is None:
            self.listen(topic, "std_msgs/Float64", lambda message: self.command(**{name: message.data}))
            return

        def pick(message: Any) -> None:
            values = getattr(message, name)
            if actuator >= len(values):
                raise SimBridgeError(f"{self.robot.name}: {self} is actuator {actuator}, of only {len(values)} sent.")
            self.command(**{name: values[actuator]})

        self.listen(topic, "actuator_msgs/Actuators", pick)

    def _checked(self, values: Mapping[str, Any], shape: tuple[int, ...]) -> dict[str, Any]:
        """Each may be one number, or have that shape. An input that it lacks may be given as 0."""
        for name, value in values.items():
            array = _numbers(value)
            if array.shape not in ((), shape) or not np.all(np.abs(array) <= MAX_COMMAND):
                wanted = f"one finite number{f', or {shape[0]}' if shape else ''}, of at most {MAX_COMMAND:g}"
                raise SimBridgeError(f"{self.robot.name}: {name} is {value!r} for {self}. It should be {wanted}.")
            if name not in self.inputs and array.any():
                raise SimBridgeError(f"{self.robot.name}: {self} takes no {name}, only {' and '.join(self.inputs)}.")
        return {name: values.get(name, 0.0) for name in self.inputs}

    def _write(self, values: Mapping[str, Any], records_of: Callable[[Part], Record], rows: Any) -> None:
        """To one robot's records, or to rows of a batch's."""
        records = records_of(self._parts[0])
        for name, value in values.items():
            records[name][rows] = value
        if "is_commanded" in records.dtype.names:
            records["is_commanded"][rows] = True
        for name in self.joints:
            records_of(self.robot.servos[name])["is_lent"][rows] = True


def _numbers(value: Any) -> np.ndarray:
    """NaN for what is neither a number nor an array of them."""
    try:
        array = np.asarray(value)
    except ValueError:
        return np.array(np.nan)
    return array if array.dtype.kind in "fiu" else np.array(np.nan)
