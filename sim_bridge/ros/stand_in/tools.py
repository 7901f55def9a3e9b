"""The stand-ins for ros_gz's tools. Each is a small node that gives one order, and carries no other message."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from rclpy.utilities import remove_ros_args

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.notes import Notes, log
from sim_bridge.formats.ros_gz.bridges import BridgeNode, read_image_bridge, read_parameter_bridge
from sim_bridge.formats.ros_gz.create import read_create, read_remove
from sim_bridge.formats.ros_gz.orders import Answer, Connect, Show, Task
from sim_bridge.ros.convert import parameter_values
from sim_bridge.ros.stand_in.channel import Errand
from sim_bridge.ros.startup import await_description, start_node

_PATIENCE_S = 60.0
"""For a simulator to start. It is there long before its world is loaded."""


class _Tool:
    def __init__(self, name: str, arguments: Sequence[str], stack: ExitStack) -> None:
        self._stack = stack
        self.node, self._executor = start_node(name, arguments, stack)
        self.words = remove_ros_args([name, *arguments])[1:]
        self.parameters = parameter_values(self.node)

    def resolve(self, topic: str) -> str:
        try:
            return str(self.node.resolve_topic_name(topic))
        except Exception:  # rclpy's error types are private
            raise SimBridgeError(f"'{topic}' is not a name that ROS allows for a topic.") from None

    def fetch(self, topic: str) -> str:
        self.resolve(topic)
        return await_description(self.node, self._executor, topic)

    def once(self, task: Task) -> None:
        """Raises SimBridgeError if it is refused, or if no simulator comes."""
        errand = Errand(self.node, self._executor, task)
        try:
            answer = errand.next_answer(_PATIENCE_S)
        finally:
            errand.withdraw()
        if answer.outcome == "needs_description":
            self.once(task.model_copy(update={"robot_description": self.fetch(answer.text)}))
        else:
            _tell(answer)

    def standing(self, task: Task) -> Iterator[Answer]:
        """The answers, of every server that starts, until the order has ended. The tool's end withdraws it."""
        errand = Errand(self.node, self._executor, task)
        self._stack.callback(errand.withdraw)
        while (answer := errand.next_answer()).outcome != "ended":
            yield answer


def _tell(answer: Answer) -> None:
    if answer.outcome == "refused":
        raise SimBridgeError(answer.text)
    log.info("%s", answer.text)


@contextmanager
def _started(name: str, arguments: Sequence[str]) -> Iterator[_Tool]:
    with ExitStack() as stack:
        yield _Tool(name, arguments, stack)


def create(arguments: Sequence[str]) -> None:
    """Returns once the model, and its controller manager, are there."""
    with _started("ros_gz_sim", arguments) as tool:
        tool.once(read_create(tool.words, tool.parameters, tool.fetch))


def remove(arguments: Sequence[str]) -> None:
    with _started("ros_gz_sim_remove", arguments) as tool:
        tool.once(read_remove(tool.parameters))


def parameter_bridge(arguments: Sequence[str]) -> None:
    _bridge("ros_gz_bridge", arguments, read_parameter_bridge)


def image_bridge(arguments: Sequence[str]) -> None:
    _bridge("ros_gz_image", arguments, read_image_bridge)


def _bridge(name: str, arguments: Sequence[str], read: Callable[[Sequence[str], BridgeNode, Notes], Connect]) -> None:
    with _started(name, arguments) as tool:
        node = BridgeNode(tool.node.get_name(), tool.node.get_namespace(), tool.parameters, tool.resolve)
        notes = Notes()
        task = read(tool.words, node, notes)
        notes.log()
        for answer in tool.standing(task):
            _tell(answer)


def window() -> None:
    """Returns when the window is closed. With none it stays, since many launch files end when the GUI does."""
    with _started("gz_gui", ()) as tool:
        for answer in tool.standing(Show()):
            if answer.outcome == "refused":
                log.warning("%s The simulation goes on.", answer.text)
            else:
                log.info("%s", answer.text)


def server_parameters(arguments: Sequence[str]) -> dict[str, Any]:
    """Those that ros_gz_sim's gzserver would get."""
    with _started("gzserver", arguments) as tool:
        return tool.parameters
