"""`sim_bridge fetch`, against a stand-in for a Fuel server on loopback."""

import io
import os
import socket
import stat
import subprocess
import sys
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import unquote, urlsplit

import pytest

from sim_bridge import SimBridgeError
from sim_bridge.common.notes import Notes
from sim_bridge.common.settings import RunSettings
from sim_bridge.engine.catalog import CATALOG
from sim_bridge.formats import fuel, fuel_archive
from sim_bridge.formats.loading import load_world

CONFIG = '<model><name>m</name><sdf version="1.9">model.sdf</sdf></model>'
BOX = "<box><size>1 1 1</size></box>"
TETRAHEDRON = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def includes(uris):
    return "".join(f"<include><uri>{uri}</uri><name>m{number}</name></include>" for number, uri in enumerate(uris))


def model(*included, geometry=BOX):
    link = f'<link name="l"><collision name="c"><geometry>{geometry}</geometry></collision></link>'
    text = f'<sdf version="1.9"><model name="m"><static>true</static>{link}{includes(included)}</model></sdf>'
    return {"model.config": CONFIG, "model.sdf": text}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = unquote(urlsplit(self.path).path).lower()
        self.server.asked.append(path)
        status, headers, body = self.server.routes.get(path, (404, {}, b""))
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class StandIn(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.routes = {}
        self.asked = []

    def offer(self, name, body, *, version=1, status=200, headers=None, kind="models"):
        """Gives its URI. The version that was offered last is the tip."""
        headers = {"Content-Type": "application/zip", "X-Ign-Resource-Version": version} | (headers or {})
        body = zipped(body) if isinstance(body, dict) else body
        for each in (version, "tip"):
            self.routes[f"/1.0/Maker/{kind}/{name}/{each}/{name}.zip".lower()] = (status, headers, body)
        return f"{self.url}/1.0/Maker/{kind}/{name}"


@pytest.fixture
def server():
    with StandIn() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GZ_FUEL_CACHE_PATH", str(tmp_path / "home/cache"))
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    return tmp_path / "home/cache"


@pytest.fixture
def world(tmp_path):
    def write(*uris):
        (tmp_path / "my world.sdf").write_text(f'<sdf version="1.9"><world name="w">{includes(uris)}</world></sdf>')
        return tmp_path / "my world.sdf"

    return write


def fetch(location):
    return fuel.fetch(RunSettings(world=location), [])


def command(*arguments):
    words = [sys.executable, "-m", "sim_bridge", *map(str, arguments)]
    return subprocess.run(words, capture_output=True, text=True, check=False)


def test_a_world_loads_once_its_models_and_theirs_are_fetched_and_only_fetch_asks_the_server(server, world, cache):
    meshes = server.offer("Meshes", model() | {"meshes/leg.obj": TETRAHEDRON}, version=4)
    leg = server.offer("Leg", model(geometry=f"<mesh><uri>{meshes}/4/files/meshes/leg.obj</uri></mesh>"), version=2)
    path = world(server.offer("Tall [b]Table", model(leg), version=3))
    with pytest.raises(SimBridgeError, match=r"sim_bridge fetch '.*my world\.sdf'"):
        load_world(path, notes=Notes(), catalog=CATALOG)
    assert server.asked == []

    done = command("fetch", path)
    home = cache / f"127.0.0.1%3A{server.server_port}/maker/models"
    assert done.stdout.splitlines() == [str(home / each) for each in ("tall [b]table/3", "leg/2", "meshes/4")]
    assert "Maker/Tall [b]Table" in done.stderr
    (table,) = load_world(path, notes=Notes(), catalog=CATALOG).scenery
    assert {link.collisions[0].file for link, _ in table.links} == {None, home / "meshes/4/meshes/leg.obj"}
    assert command("fetch", path).stdout == "Nothing on Fuel is missing.\n"
    assert len(server.asked) == 3


def test_the_version_that_is_named_is_fetched(server, world):
    server.offer("Cone", model() | {"old": ""}, version=1)
    uri = server.offer("Cone", model(), version=2)
    old, new = fetch(world(f"{uri}/1", f"{uri}/2", uri))
    assert (old.name, new.name, (old / "old").exists(), (new / "old").exists()) == ("1", "2", True, False)


@pytest.mark.parametrize("way", ["link", "redirection"])
def test_the_archive_may_lie_elsewhere(server, world, way):
    server.routes["/storage"] = (200, {"Content-Type": "binary/octet-stream"}, zipped(model()))
    storage = f"{server.url}/storage?signature=a%2Fb"
    if way == "link":
        uri = server.offer("Cone", storage.encode(), version=7, headers={"Content-Type": "text/plain; charset=utf-8"})
    else:
        uri = server.offer("Cone", b"", version=7, status=302, headers={"Location": storage}) + "/7"
    (folder,) = fetch(world(uri))
    assert (folder.name, (folder / "model.config").read_text()) == ("7", CONFIG)


def test_a_models_own_files_get_the_uris_that_gazebo_gives_them(server, world):
    files = model(geometry="<mesh><uri>model://cone_v1/meshes/cone.obj</uri></mesh>") | {"meshes/cone.obj": TETRAHEDRON}
    uri = server.offer("Cone", files, version=5)
    (folder,) = fetch(world(uri))
    assert f"<uri>{uri}/5/files/meshes/cone.obj</uri>" in (folder / "model.sdf").read_text()


def test_a_world_may_itself_be_on_fuel(server):
    text = f'<sdf version="1.9"><world name="w">{includes([server.offer("Cone", model())])}</world></sdf>'
    uri = server.offer("Yard", {"yard.sdf": text}, kind="worlds")
    assert command("fetch", uri).returncode == 0
    assert len(load_world(RunSettings(world=uri).world_file(), notes=Notes(), catalog=CATALOG).scenery) == 1


def test_a_download_that_gazebo_left_unfinished_is_replaced(server, world, cache):
    stale = cache / f"127.0.0.1%3A{server.server_port}/maker/models/cone/1"
    stale.mkdir(parents=True)
    (stale / "cone.zip").touch()
    fetch(world(server.offer("Cone", model())))
    assert sorted(os.listdir(stale)) == ["model.config", "model.sdf"]


def test_an_archive_writes_only_plain_files_inside_its_folder(server, world, tmp_path):
    link = zipfile.ZipInfo("link")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    (folder,) = fetch(world(server.offer("Cone", model() | {link: str(tmp_path), f"{tmp_path}/escaped": "x"})))
    assert not (folder / "link").is_symlink()
    assert [each.is_relative_to(folder) for each in tmp_path.rglob("escaped")] == [True]


@pytest.mark.parametrize(
    ("offer", "cause"),
    [
        ({"body": model() | {"../../escaped": "x"}}, "'../../escaped', which leads out of its folder"),
        ({"body": model() | {"big": "0" * 2**20}}, "unpacks to more than the limit"),
        ({"body": model() | dict.fromkeys("abcdefghijk", "")}, "more files than the limit"),
        ({"body": zipped(model(), zipfile.ZIP_BZIP2)}, "another method than deflate"),
        ({"body": bytes(2**20), "headers": {"Content-Length": None}}, "archive is larger than the limit"),
        ({"body": {"readme": ""}}, "has no model.config"),
        ({"body": b"<html>Sign in</html>"}, "not a ZIP archive"),
        ({"body": zipped(model())[:100], "headers": {"Content-Length": 400}}, "broke off after 100 of 400 bytes"),
        ({"body": b"file:///absent.zip", "headers": {"Content-Type": "text/plain"}}, "not HTTP or HTTPS"),
        ({"body": b"", "status": 404}, "no such owner, name or version"),
        ({"body": b"", "status": 401}, "it is private"),
        ({"body": b"", "status": 503}, "answered 503"),
    ],
)
def test_a_bad_model_is_named_leaves_nothing_and_stops_no_other(server, world, cache, monkeypatch, offer, cause):
    for module in (fuel, fuel_archive):
        monkeypatch.setattr(module, "MAX_FUEL_BYTES", 2**19)
    monkeypatch.setattr(fuel_archive, "MAX_FUEL_FILES", 10)
    with pytest.raises(SimBridgeError, match=f"fetched:\n  {server.url}/1.0/Maker/models/Bad: .*{cause}[^\n]*$"):
        fetch(world(server.offer("Bad", **offer), server.offer("Good", model())))
    files = sorted("/".join(each.parts[-3:]) for each in cache.parent.rglob("*") if each.is_file())
    assert files == ["good/1/model.config", "good/1/model.sdf"]


def test_a_file_that_its_model_lacks_is_named(server, world):
    meshes = server.offer("Meshes", model())
    with pytest.raises(SimBridgeError, match=r"files/gone\.obj: the model has no such file"):
        fetch(world(server.offer("Leg", model(geometry=f"<mesh><uri>{meshes}/1/files/gone.obj</uri></mesh>"))))


def test_models_that_include_each_other_are_fetched_once(server, world):
    egg = f"{server.url}/1.0/Maker/models/Egg"
    hen = server.offer("Hen", model(egg))
    server.offer("Egg", model(hen))
    command("fetch", world(hen))
    assert len(server.asked) == 2


def test_a_server_that_is_down_gives_one_message_and_exit_code_2(world):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{held.getsockname()[1]}/1.0/Maker/models"
        done = command("fetch", world(f"{url}/A", f"{url}/B"))
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.count("the server cannot be reached: Connection refused.") == 2


def test_a_cache_that_cannot_be_written_is_named(server, world, cache):
    cache.parent.touch()
    with pytest.raises(SimBridgeError, match=f"cannot be written to {cache}"):
        fetch(world(server.offer("Cone", model())))
