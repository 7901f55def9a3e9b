"""`sim_bridge gazebo` as a wrapper: its command's environment, exit code and signals."""

import os
import signal
import subprocess
import sys
import time

import pytest

GAZEBO = (sys.executable, "-m", "sim_bridge", "gazebo")


def gazebo(*words, **options):
    return subprocess.run([*GAZEBO, *words], capture_output=True, text=True, check=False, **options)


def await_removal(folder):
    deadline = time.monotonic() + 60
    while os.path.exists(folder):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_the_stand_ins_come_first_for_the_command_and_are_gone_after_it():
    script = (
        'echo "$AMENT_PREFIX_PATH"; gz sim --versions; ls "${AMENT_PREFIX_PATH%%:*}/share/ros_gz_sim/launch"; exit 7'
    )
    result = gazebo("--", "sh", "-c", script, env=os.environ | {"AMENT_PREFIX_PATH": "/opt/mine"})
    paths, version, *files = result.stdout.splitlines()
    ours, theirs = paths.split(":")
    assert (result.returncode, theirs, version) == (7, "/opt/mine", "8.0.0")
    await_removal(ours)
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
        (["--", "no-such-program"], 127, "'no-such-program' cannot be run"),
        (["--real-time-factor", "-1", "--", "echo", "ran"], 2, "real-time-factor"),
        (["--fast", "--", "echo", "ran"], 2, "--fast"),
    ],
)
def test_bad_input_runs_nothing(words, code, cause):
    result = gazebo(*words)
    assert (result.returncode, result.stdout, cause in result.stderr) == (code, "", True)


def test_it_becomes_the_command_and_leaves_nothing_when_that_is_killed():
    script = 'echo $$ "$SIM_BRIDGE_STAND_INS"; exec sleep 600'
    with subprocess.Popen([*GAZEBO, "sh", "-c", script], stdout=subprocess.PIPE, text=True) as process:
        pid, folder = process.stdout.readline().split()
        assert (int(pid), os.path.isdir(folder)) == (process.pid, True)
        process.kill()
        assert process.wait(60) == -signal.SIGKILL
    await_removal(folder)


def test_the_stand_ins_stay_for_a_command_that_closes_its_files():
    code = "import os, sys; os.closerange(3, 1000); sys.exit(os.system('gz sim --versions') != 0)"
    assert gazebo(sys.executable, "-c", code).stdout == "8.0.0\n"
