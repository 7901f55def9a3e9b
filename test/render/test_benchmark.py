"""The benchmark's own check of ranges, on a small copy of its third world. No time is asserted."""

import importlib
from pathlib import Path

import pytest


@pytest.fixture
def benchmark(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2])
    return importlib.import_module("benchmarks.raycast")


def test_benchmark_finds_no_wrong_ray_until_a_geom_is_misplaced(benchmark):
    rig = benchmark.Rig(benchmark.scenes.yard(8))
    assert benchmark.lidar_figures(rig, runs=1)["wrong_rays"] == 0
    rig.poses.geom_xpos[1] += 0.01
    assert benchmark.lidar_figures(rig, runs=1)["wrong_rays"] > 0
