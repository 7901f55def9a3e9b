"""Answers a standard service with the standard's result codes."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from rclpy.node import Node
from simulation_interfaces.msg import Result

from sim_bridge.common.errors import SimBridgeError, UnknownEntityError


class RefusalError(SimBridgeError):
    """A failure that has a code of its own."""

    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


@contextmanager
def coded(code: int, kind: type[SimBridgeError] = SimBridgeError) -> Iterator[None]:
    """Gives that code to such errors as have none yet."""
    try:
        yield
    except RefusalError:
        raise
    except kind as error:
        raise RefusalError(code, str(error)) from None


@contextmanager
def reported(result: Result) -> Iterator[None]:
    """Fills in the result, and swallows a SimBridgeError."""
    try:
        with coded(Result.RESULT_OPERATION_FAILED), coded(Result.RESULT_NOT_FOUND, UnknownEntityError):
            yield
        result.result = Result.RESULT_OK
    except RefusalError as error:
        result.result, result.error_message = error.code, str(error)


def serve(node: Node, kind: Any, act: Callable[[Any, Any], None]) -> None:
    """Under the node's name and the type's: `~/get_entities` for GetEntities. `act` fills in the response."""

    def answer(request: Any, response: Any) -> Any:
        with reported(response.result):
            act(request, response)
        return response

    node.create_service(kind, f"~/{re.sub('(?<=.)(?=[A-Z])', '_', kind.__name__).lower()}", answer)
