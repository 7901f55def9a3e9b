"""Two hosts on one cable, as namespaces that exist only while the test runs and reach nothing else."""

import json
import subprocess
from contextlib import ExitStack, contextmanager

import pytest

# Shared memory would cross a network namespace, so each host has its own. IPv6 would chatter on the cable.
BOOT = """
mount -t tmpfs tmpfs /dev/shm && ip link set lo up || exit
echo 1 > /proc/sys/net/ipv6/conf/default/disable_ipv6
echo up && exec cat
"""


class Host:
    def __init__(self, pid):
        self.pid = pid
        self.prefix = ["nsenter", f"--target={pid}", "--net", "--mount"]

    def ip(self, arguments):
        return subprocess.run([*self.prefix, "ip", *arguments.split()], capture_output=True, check=True).stdout

    def packets_sent(self):
        return json.loads(self.ip("-json -statistics link show cable"))[0]["stats64"]["tx"]["packets"]


@contextmanager
def two_hosts():
    """Skips the test where namespaces cannot be made."""
    with ExitStack() as stack:
        try:
            near, far = _boot(stack), _boot(stack)
            near.ip(f"link add cable type veth peer name cable netns {far.pid}")
        except (OSError, subprocess.CalledProcessError) as error:
            pytest.skip(f"needs root, util-linux and iproute2, to make network namespaces: {error}")
        for number, host in enumerate((near, far), start=1):
            host.ip(f"address add 192.0.2.{number}/24 dev cable")
            host.ip("link set cable up")
            host.ip("route add default dev cable")
        yield near, far


def _boot(stack):
    command = ["unshare", "--net", "--mount", "sh", "-c", BOOT]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    process = stack.enter_context(subprocess.Popen(command, text=True, **pipes))
    if process.stdout.readline() != "up\n":
        raise OSError(process.stderr.read().strip())
    return Host(process.pid)
