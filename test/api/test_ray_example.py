import importlib.util
import os
import subprocess
import sys

import pytest
from support.hosts import two_hosts
from support.rover import CONFIG


@pytest.mark.skipif(not importlib.util.find_spec("ray"), reason="needs the 'ray' extra")
def test_ray_gives_the_results_of_a_serial_run():
    environment = {name: value for name, value in os.environ.items() if name != "RAY_ADDRESS"}
    with two_hosts() as (host, _):
        command = [*host.prefix, sys.executable, CONFIG.parent / "examples/ray_scenarios.py", "6"]
        output = subprocess.check_output(
            command, env=environment | {"RAY_USAGE_STATS_ENABLED": "0"}, text=True, timeout=600
        )
    assert "6 scenarios gave the same bits" in output
