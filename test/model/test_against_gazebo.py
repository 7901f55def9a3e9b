"""Gazebo Harmonic judges what a lidar sees of real worlds."""

import shutil
import subprocess

import pytest

from benchmarks.against_gazebo import agreement, readings
from benchmarks.sites import SITES


@pytest.mark.gazebo
@pytest.mark.parametrize("name", SITES)
def test_98_percent_of_lidar_ranges_agree_within_2_cm(gazebo, shared, name):
    if not all(map(shutil.which, ("xvfb-run", "unshare", "ip"))):
        pytest.skip("needs xvfb-run, unshare and ip")
    if subprocess.run(["unshare", "-rn", "true"], check=False).returncode:
        pytest.skip("needs the right to make a network namespace")
    assert agreement(*readings(gazebo, shared / "worlds", SITES[name], "gpu_lidar")) >= 0.98
