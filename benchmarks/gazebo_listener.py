"""The same for Gazebo, run by Gazebo's own Python: `gazebo_listener.py TOPIC...`. It also reports simulated time."""

import json
import sys
from functools import partial

from gz.msgs10.world_stats_pb2 import WorldStatistics
from gz.transport13 import Node, SubscribeOptions

counts = dict.fromkeys(sys.argv[1:], 0)
times = {"simulated_s": 0.0, "wall_s": 0.0}


def count(topic: str, *_: object) -> None:
    """Takes a serialized message."""
    counts[topic] += 1


def note_times(statistics: WorldStatistics) -> None:
    """Gazebo sends these a few times a second."""
    simulated, wall = (each.sec + each.nsec / 1e9 for each in (statistics.sim_time, statistics.real_time))
    times.update(simulated_s=simulated, wall_s=wall)


node = Node()
node.subscribe(WorldStatistics, "/stats", note_times)
for name in counts:
    node.subscribe_raw(name, partial(count, name), "google.protobuf.Message", SubscribeOptions())
for _ in sys.stdin:
    print(json.dumps(times | {"counts": counts}), flush=True)
