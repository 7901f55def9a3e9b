"""A script, `run_coacd.py MESH.npz PIECES.npz`, that writes the vertices of each of a mesh's convex pieces."""

import sys

import coacd
import numpy as np

_TOLERATED_CONCAVITY = 0.03
"""In CoACD's measure, for which the mesh's longest side is 2."""

if __name__ == "__main__":
    mesh = np.load(sys.argv[1])
    pieces = coacd.run_coacd(coacd.Mesh(mesh["vertices"], mesh["faces"]), threshold=_TOLERATED_CONCAVITY, seed=0)
    np.savez(sys.argv[2], *(vertices for vertices, _ in pieces))
