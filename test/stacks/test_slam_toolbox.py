"""slam_toolbox under Nav2's launch file, with its map laid over the sandbox's true walls."""

import numpy as np
import pytest
from scipy.spatial import KDTree

pytestmark = [pytest.mark.ros, pytest.mark.stack("nav2_bringup", "nav2_minimal_tb3_sim", "slam_toolbox")]
NEAR_M = 0.1


def test_map_of_a_lap_lies_on_the_true_walls(graph):
    from support import sandbox, slam

    cells = slam.map_a_lap(graph)
    errors, _ = sandbox.walls().query(cells)
    pillars = sandbox.walls().data[np.linalg.norm(sandbox.walls().data, axis=1) < 1.8]
    gaps, _ = KDTree(cells).query(pillars)
    print(f"{np.mean(errors < NEAR_M):.1%} of {len(cells)} cells are near a wall; median {np.median(errors):.3f} m")
    assert np.mean(errors < NEAR_M) >= 0.95
    assert np.mean(gaps < NEAR_M) >= 0.9, "the map lacks pillars"
    assert np.ptp(cells, axis=0).min() > 4.8, "the map lacks the outer wall"
