"""The services and the action of `simulation_interfaces`. Importing this fails where that package is absent."""

from sim_bridge.ros.player import Player
from sim_bridge.ros.standard.entities import EntityServices
from sim_bridge.ros.standard.playback import PlaybackServices
from sim_bridge.ros.standard.spawning import SpawnServices


def serve_standard(player: Player) -> None:
    """The node keeps the services alive."""
    EntityServices(player.bridge)
    SpawnServices(player.bridge)
    PlaybackServices(player)
