"""Where the view listens, and whom it answers."""

import socket
import threading
import urllib.request
from urllib.parse import urlsplit

import pytest
from support.rover import CONFIG
from typer.testing import CliRunner
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from sim_bridge import SimBridgeError, Simulation
from sim_bridge.app import commands
from sim_bridge.engine import run_plan

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def test_it_is_on_loopback_alone_is_silent_and_ends_with_its_simulation(capfd):
    with Simulation() as sim:
        url = sim.show()
        address = urlsplit(url)
        assert (address.hostname, sim.show()) == ("127.0.0.1", url)
        assert b"<html" in DIRECT.open(url).read()
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.2", address.port))
        with Simulation() as other:
            assert other.show() != url
            with pytest.raises(SimBridgeError, match=f"port {address.port} is in use"):
                Simulation().show(port=address.port)
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", address.port))
    assert "web view" not in [each.name for each in threading.enumerate()]
    assert capfd.readouterr().out == ""


def test_with_nobody_watching_nothing_is_built_or_hooked():
    with Simulation.from_config(CONFIG / "rover.yaml") as sim:
        sim.show(port=0)
        sim.step(200)
        assert (sim._engine.observers, sim._engine.scene.renderer._caster) == ([], None)


@pytest.mark.parametrize(
    ("host", "origin", "is_taken"),
    [
        ("localhost:9000", "http://localhost:9000", True),  # through an SSH tunnel
        ("127.0.0.1:9000", "http://127.0.0.1:9001", False),
        ("localhost:9000", "null", False),
        ("elsewhere.test:9000", "http://elsewhere.test:9000", False),
    ],
)
def test_socket_opens_only_for_its_own_page(host, origin, is_taken):
    with Simulation() as sim, socket.create_connection(("127.0.0.1", urlsplit(sim.show(port=0)).port)) as line:
        try:
            connect(f"ws://{host}", sock=line, origin=origin, subprotocols=["viser-v0"]).close()
            status = 101
        except InvalidStatus as refusal:
            status = refusal.response.status_code
    assert status == (101 if is_taken else 403)


@pytest.mark.parametrize(("given", "error"), [({"port": 70000}, "a port from 0"), ({"host": ""}, "host")])
def test_bad_address_is_refused(given, error):
    with pytest.raises(SimBridgeError, match=error):
        Simulation().show(**given)


@pytest.mark.parametrize(
    ("words", "web"),
    [
        ("ROBOT", False),
        ("ROBOT --web", True),
        ("--web ROBOT", True),
        ("--web --paused ROBOT", True),
        ("--web 1 ROBOT", 1),
        ("--web=true ROBOT --web 9000", 9000),
        ("ROBOT --launch-argument web:=true", True),
    ],
)
def test_flag_takes_a_port_or_none(monkeypatch, words, web):
    def build(flags):
        raise SimBridgeError(repr(run_plan.plan(flags).run.web))

    monkeypatch.setattr(commands, "_build", build)
    result = CliRunner().invoke(commands.app, ["check", *words.replace("ROBOT", str(CONFIG / "rover.urdf")).split()])
    assert str(result.exception) == repr(web)
