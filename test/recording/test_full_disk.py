"""What was written still opens."""

import re
import subprocess
import sys

import av
import pytest
from support.bags import milliseconds, read_bag
from support.rover import CONFIG, noisy_rover

PROGRAM = """
import resource, sys
from sim_bridge import SimBridgeError, Simulation

sim = Simulation(sys.argv[1])
sim.spawn(sys.argv[2]).joint("left_wheel_joint").command(velocity=5.0)
with sim.record("warm.mcap"), sim.record("warm.mp4"):
    sim.step(100)
sim.reset()
sim.robot("rover").joint("left_wheel_joint").command(velocity=5.0)
for path, limit in zip(sys.argv[3::2], sys.argv[4::2]):
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(limit), -1))
    with sim.record(path, **({"size": (160, 120)} if path.endswith("4") else {})):
        try:
            sim.step(10**6)
        except SimBridgeError as error:
            print(error)
        sim.step(100)
"""
ON_A_SMALL_DISK = 'mkdir disk && mount -t tmpfs -o size=3m none disk && "$@" && cp disk/* .'


def run(folder, *arguments, prefix=()):
    command = [*prefix, sys.executable, "-c", PROGRAM, CONFIG / "workshop.xml", noisy_rover(folder), *arguments]
    return subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()


def assert_whole_until_its_end(path, message):
    topics, end_ms = read_bag(path), 1000 * float(re.search(r"ends at ([\d.]+) s", message)[1])
    clock = milliseconds(topics["/clock"])
    assert clock == list(range(round(clock[0]), round(clock[-1]) + 1, 2))
    assert clock[-1] == pytest.approx(end_ms, abs=2.01)
    assert len(topics["/rover/joint_states"]) == pytest.approx((clock[-1] - clock[0]) / 10, abs=1.5)


def test_files_open_wherever_the_room_ends(tmp_path):
    limits = {"a.mcap": 100_000, "b.mcap": 1_500_000, "c.mcap": 4_000_000, "d.mp4": 60_000}
    messages = run(tmp_path, *(str(word) for pair in limits.items() for word in pair))
    assert [each.partition(": cannot be written further: File too large")[0] for each in messages] == list(limits)
    for name, message in zip(list(limits)[:3], messages, strict=False):
        assert_whole_until_its_end(tmp_path / name, message)
    assert (tmp_path / "c.mcap").stat().st_size > 2_000_000
    with av.open(tmp_path / "d.mp4") as video:
        frames = len(list(video.decode(video=0)))
    assert (frames % 30, frames > 0) == (0, True)


def test_bag_opens_after_a_real_disk_has_filled(tmp_path):
    prefix = ["unshare", "-rm", "sh", "-c", ON_A_SMALL_DISK, "-"]
    if subprocess.run(["unshare", "-rm", "mount", "-t", "tmpfs", "none", tmp_path], check=False).returncode:
        pytest.skip("needs a user namespace in which to mount a small disk")
    (message,) = run(tmp_path, "disk/run.mcap", "-1", prefix=prefix)
    assert "No space left on device" in message
    assert_whole_until_its_end(tmp_path / "run.mcap", message)
