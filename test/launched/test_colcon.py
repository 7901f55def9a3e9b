import re
import shutil

import pytest
from support.graph import ROOT

pytestmark = pytest.mark.ros


def test_readme_commands_build_a_new_workspace_whose_launch_has_active_controllers(graph, tmp_path):
    """The commands before the build install dependencies, which whoever runs this test already has."""
    generated = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "install", "log")
    shutil.copytree(ROOT, tmp_path / "src/sim_bridge", symlinks=True, ignore=generated)
    build, source, launch = re.search(
        r"^(python -m colcon .*)\n(.*)\n([^#]*)", (ROOT / "README.md").read_text(), re.MULTILINE
    ).groups()
    process = graph.start("bash", "-c", build)
    assert process.wait(1200) == 0
    graph.simulator = graph.start(
        "bash", "-c", f"{source} && ros2 pkg prefix sim_bridge_control && exec {launch} rviz:=false"
    )
    expected = "active controllers: joint_state_broadcaster, diff_drive_controller, lift_controller."
    graph.wait(lambda: expected in graph.simulator.output, patience_s=400)
    assert str(tmp_path / "install/sim_bridge_control") in graph.simulator.output
