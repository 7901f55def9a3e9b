"""`sim_bridge gazebo` as a wrapper: its command's environment, exit code and signals."""

import os
import signal
import subprocess
import sys

import pytest

GAZEBO = (sys.executable, "-m", "sim_bridge", "gazebo")


def gazebo(*words, **options):
    return subprocess.run([*GAZEBO, *words], capture_output=True, text=True, check=False, **options)


def test_the_stand_ins_come_first_for_the_command_and_are_gone_after_it():
    script = (
        'echo "$AMENT_PREFIX_PATH"; gz sim --versions; ls "${AMENT_PREFIX_PATH%%:*}/share/ros_gz_sim/launch"; exit 7'
    )
    result = gazebo("--", "sh", "-c", script, env=os.environ | {"AMENT_PREFIX_PATH": "/opt/mine"})
    paths, version, *files = result.stdout.splitlines()
    ours, theirs = paths.split(":")
    assert (result.returncode, theirs, version, os.path.exists(ours)) == (7, "/opt/mine", "8.0.0", False)
    assert {"gz_sim.launch.py", "gz_server.launch", "ros_gz_spawn_model.launch.py"} <= set(files)


def test_a_real_gz_answers_only_for_what_needs_no_simulator(tmp_path):
    (tmp_path / "gz").write_text('#!/bin/sh\necho real "$@"')
    (tmp_path / "gz").chmod(0o755)
    environment = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    result = gazebo("sh", "-c", "gz sdf -k 'a b'; gz topic -l", env=environment)
    assert (result.returncode, result.stdout) == (2, "real sdf -k a b\n")
    assert "not for `gz topic`" in result.stderr


@pytest.mark.parametrize(
    ("words", "code", "cause"),
    [
        (["--"], 2, "No command follows"),
        (["--", "no-such-program"], 127, "no-such-program cannot be run"),
        (["--real-time-factor", "-1", "--", "echo", "ran"], 2, "real-time-factor"),
        (["--fast", "--", "echo", "ran"], 2, "--fast"),
    ],
)
def test_bad_input_runs_nothing(words, code, cause):
    result = gazebo(*words)
    assert (result.returncode, result.stdout, cause in result.stderr) == (code, "", True)


def test_a_signal_is_passed_on_and_ends_both():
    with subprocess.Popen([*GAZEBO, "sh", "-c", "echo $$; exec sleep 600"], stdout=subprocess.PIPE) as wrapper:
        child = int(wrapper.stdout.readline())
        wrapper.terminate()
        assert wrapper.wait(60) == -signal.SIGTERM
    with pytest.raises(ProcessLookupError):
        os.kill(child, 0)
