"""A script, `run_coacd.py MESH.npz PIECES.npz LEVEL`, that writes the vertices of each of a mesh's convex pieces."""

import sys
from typing import Any

LEVELS: tuple[dict[str, Any], ...] = (
    {"threshold": 0.15, "mcts_iterations": 10, "mcts_max_depth": 1, "mcts_nodes": 6, "resolution": 500, "merge": False},
    {"threshold": 0.06, "mcts_iterations": 20, "mcts_max_depth": 2, "mcts_nodes": 10, "resolution": 1000},
    {"threshold": 0.03},
)
"""CoACD's settings, from quick to fine. Its threshold is a concavity, for which the mesh's longest side is 2."""

if __name__ == "__main__":
    import coacd
    import numpy as np

    mesh = np.load(sys.argv[1])
    pieces = coacd.run_coacd(coacd.Mesh(mesh["vertices"], mesh["faces"]), seed=0, **LEVELS[int(sys.argv[3])])
    np.savez(sys.argv[2], *(vertices for vertices, _ in pieces))
