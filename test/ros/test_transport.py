import os
import re
import select
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pytest
from support import dds_peer
from support.graph import PATIENCE_S
from support.hosts import two_hosts

from sim_bridge.ros import transport

PROFILE_VARIABLE = "FASTRTPS_DEFAULT_PROFILES_FILE"
HIDDEN_S = 7
"""How long a peer that must stay hidden is looked for.

Fast DDS announces a participant every 3 s, and a peer often misses the first announcement. This spans two more.
"""


def without_dds_settings(env):
    return {name: value for name, value in env.items() if not name.startswith(("FASTRTPS_", "FASTDDS_", "RMW_"))}


class Peer(subprocess.Popen):
    """A running support/dds_peer.py."""

    def __init__(self, arguments, env, prefix):
        command = [*prefix, sys.executable, dds_peer.__file__, *arguments]
        super().__init__(command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)

    def read_line(self):
        return self.stdout.readline().decode().strip() if select.select([self.stdout], [], [], PATIENCE_S)[0] else None

    def ask(self, request):
        self.stdin.write(f"{request}\n".encode())
        return self.read_line()

    def finds_the_other_end(self, seconds):
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            if int(self.ask("count")):
                return True
            time.sleep(0.05)
        return False

    def stop(self):
        if self.returncode is None:
            try:
                self.communicate(timeout=20)
            finally:
                self.kill()


@pytest.fixture
def start(ros_env, request):
    def start_peer(*arguments, host=None, discovery="LOCALHOST"):
        env = {**without_dds_settings(ros_env), "ROS_AUTOMATIC_DISCOVERY_RANGE": discovery}
        peer = Peer(arguments, env, host.prefix if host else [])
        request.addfinalizer(peer.stop)
        assert peer.read_line() == "ready"
        return peer

    return start_peer


@pytest.fixture
def hosts():
    with two_hosts() as pair:
        yield pair


def assert_every_image_arrives(publisher, subscriber):
    # A best-effort subscriber drops what comes before it knows the publisher, so both must have found each other.
    assert publisher.finds_the_other_end(PATIENCE_S)
    assert subscriber.finds_the_other_end(PATIENCE_S)
    publisher.ask("send")
    for number in range(dds_peer.IMAGES):
        assert subscriber.read_line() == f"{number} {dds_peer.IMAGE_BYTES}"
    assert subscriber.ask("count") == "1"  # and not a further image


def test_a_default_best_effort_subscriber_gets_every_large_image(start):
    subscriber = start("subscribe")
    assert_every_image_arrives(start("publish", "--profile"), subscriber)


def test_it_gets_them_at_the_default_discovery_range_too(hosts, start):
    place = {"host": hosts[0], "discovery": "SUBNET"}
    subscriber = start("subscribe", **place)
    assert_every_image_arrives(start("publish", "--profile", **place), subscriber)


@pytest.mark.parametrize("discovery", ["SUBNET", "LOCALHOST", "OFF"])
def test_another_host_is_found_only_at_subnet_range(hosts, start, discovery):
    near, far = hosts
    start("subscribe", host=far, discovery="SUBNET")
    publisher = start("publish", "--profile", host=near, discovery=discovery)
    assert publisher.finds_the_other_end(PATIENCE_S if discovery == "SUBNET" else HIDDEN_S) == (discovery == "SUBNET")
    if discovery != "OFF":  # at OFF, Fast DDS announces itself with or without the profile, and accepts nobody
        assert (near.packets_sent() > 0) == (discovery == "SUBNET")


def test_with_discovery_off_a_process_on_the_same_host_is_not_found(hosts, start):
    start("subscribe", host=hosts[0])
    assert not start("publish", "--profile", host=hosts[0], discovery="OFF").finds_the_other_end(HIDDEN_S)


def test_a_clean_exit_leaves_no_shared_memory_file(start):
    others = set(Path("/dev/shm").iterdir())  # some ports are shared with every process on the machine
    subscriber = start("subscribe")
    publisher = start("publish", "--profile")
    assert_every_image_arrives(publisher, subscriber)
    mapped = {
        Path(name) for name in re.findall(r"/dev/shm/fastrtps\S+", Path(f"/proc/{publisher.pid}/maps").read_text())
    }
    assert max(file.stat().st_size for file in mapped) >= 64 * 2**20
    for peer in (publisher, subscriber):
        peer.stop()
        assert peer.returncode == 0
    assert [left for file in mapped - others for left in file.parent.glob(f"*{file.name}*")] == []


@pytest.fixture
def plain_environment(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with mock.patch.dict(os.environ, without_dds_settings(os.environ), clear=True):
        yield


@pytest.mark.usefixtures("plain_environment")
class TestSelection:
    @pytest.mark.parametrize("middleware", ["", "rmw_fastrtps_cpp", "rmw_fastrtps_dynamic_cpp"])
    def test_fast_dds_gets_the_profile(self, middleware):
        os.environ["RMW_IMPLEMENTATION"] = middleware
        transport.prefer_large_messages()
        assert os.environ[PROFILE_VARIABLE] == str(transport.PROFILE)

    @pytest.mark.parametrize(
        "setting",
        [
            {PROFILE_VARIABLE: "mine.xml"},
            {"FASTDDS_DEFAULT_PROFILES_FILE": "mine.xml"},
            {"FASTDDS_BUILTIN_TRANSPORTS": "UDPv4"},
            {"RMW_IMPLEMENTATION": "rmw_cyclonedds_cpp"},
        ],
    )
    def test_the_users_own_setting_is_kept(self, setting):
        os.environ.update(setting)
        before = dict(os.environ)
        transport.prefer_large_messages()
        assert os.environ == before

    def test_a_profile_in_the_working_folder_is_kept(self):
        Path("DEFAULT_FASTRTPS_PROFILES.xml").touch()
        transport.prefer_large_messages()
        assert PROFILE_VARIABLE not in os.environ

    def test_small_shared_memory_gets_a_warning_instead(self, monkeypatch, caplog):
        monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=64 * 2**20))
        transport.prefer_large_messages()
        assert PROFILE_VARIABLE not in os.environ
        assert "--shm-size" in caplog.text
