"""The services that need no package beyond the standalone set-up: pause, reset and snapshots."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from sim_bridge_msgs.srv import Snapshot
from std_srvs.srv import SetBool, Trigger

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.engine import snapshot
from sim_bridge.ros.player import Player


def serve_basics(player: Player) -> None:
    """`~/reset` lets time run on, since a clock that goes back upsets other nodes."""
    bridge = player.bridge

    def serve(name: str, kind: Any, act: Callable[[Any], None]) -> None:
        def answer(request: Any, response: Any) -> Any:
            try:
                act(request)
                response.success = True
            except SimBridgeError as error:
                response.message = str(error)
            return response

        bridge.node.create_service(kind, f"~/{name}", answer)

    serve("pause", SetBool, lambda request: player.set_paused(request.data))
    serve("reset", Trigger, lambda _: bridge.reset(state=True, clock=False, spawned=False))
    serve("save_snapshot", Snapshot, lambda request: snapshot.save(bridge.engine, Path(request.path)))
    serve("restore_snapshot", Snapshot, lambda request: bridge.restore(Path(request.path)))
