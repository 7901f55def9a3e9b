"""The manual as `make docs` builds it."""

import functools
import os
import re
import shutil
import subprocess
import sysconfig
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from lxml import html

import sim_bridge
from sim_bridge import plugin

griffe = pytest.importorskip("griffe", reason="needs the extra 'docs'")
ROOT = Path(__file__).parents[1]
ROOT_FILES = ("README.md", "CONTRIBUTING.md", "LICENSE")


def make_docs(folder):
    """With this environment's tools, and nothing installed."""
    (folder / "sim_bridge").symlink_to(ROOT / "sim_bridge")
    tools = f"BIN={os.path.relpath(sysconfig.get_path('scripts'), folder)}"
    command = ["make", "--file", ROOT / "Makefile", "--assume-old", ".venv/has-docs", "docs", tools]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600, check=False)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    for name in ("docs", "examples"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("mkdocs.yml", *ROOT_FILES):
        shutil.copy(ROOT / name, folder)
    result = make_docs(folder)
    assert result.returncode == 0, result.stdout + result.stderr
    return folder / "site"


@pytest.mark.parametrize("link", ["absent.md", "sdf.md#no-heading"])
def test_broken_link_fails_the_build(tmp_path, link):
    for name in ("docs", "examples"):
        (tmp_path / name).mkdir()
    for name in ROOT_FILES:
        (tmp_path / name).touch()
    (tmp_path / "mkdocs.yml").write_text((ROOT / "mkdocs.yml").read_text().partition("nav:")[0])
    (tmp_path / "docs/sdf.md").write_text(f"# SDF\n\n[There]({link})")
    result = make_docs(tmp_path)
    assert result.returncode != 0
    assert link in re.sub(r"\x1b\[[\d;]*m", "", result.stdout + result.stderr)


@pytest.mark.parametrize("index", ["README.md", "mkdocs.yml"])
def test_every_page_is_listed(index):
    listed = set(re.findall(r"docs/([\w-]+\.md)", (ROOT / index).read_text()))
    assert listed == {page.name for page in ROOT.glob("docs/*.md")}


def test_every_link_of_the_site_has_its_file(site):
    for page in set(site.rglob("*.html")) - {site / "404.html"}:
        links = {urlsplit(link) for link in html.parse(page).xpath("//@href | //@src")}
        assert [link.path for link in links if not link.scheme and not (page.parent / link.path).exists()] == [], page


@pytest.mark.parametrize(("module", "page"), [(sim_bridge, "docs/api.html"), (plugin, "docs/plugin-api.html")])
def test_reference_has_every_public_name(site, module, page):
    anchors = html.parse(site / page).xpath("//@id")
    assert [name for name in module.__all__ if f"{module.__name__}.{name}" not in anchors] == []


def test_public_names_and_their_members_have_docstrings():
    """The fields of the plugin interface's records are exempt: their class describes them."""
    package = griffe.load("sim_bridge", search_paths=[ROOT], resolve_aliases=True, allow_inspection=False)
    missing = []
    for module, names in ((package, sim_bridge.__all__), (package["plugin"], plugin.__all__)):
        for each in (module[name] for name in names):
            members = [member for name, member in each.members.items() if not name.startswith("_")]
            needed = [one for one in members if module is package or one.is_function or "property" in one.labels]
            missing += [one.path for one in (each, *needed) if not one.docstring]
    assert missing == []


def test_pages_load_nothing_from_other_hosts(site):
    sources = [source for page in site.rglob("*.html") for source in html.parse(page).xpath("//@src | //link/@href")]
    sources += [url for sheet in site.rglob("*.css") for url in re.findall(r"url\(['\"]?([^)]*)", sheet.read_text())]
    assert any(source.endswith(".js") for source in sources)
    assert [source for source in sources if source.startswith(("http", "//"))] == []


@pytest.mark.browser
def test_search_finds_a_method_with_no_other_host(site, browser):
    handler = functools.partial(SimpleHTTPRequestHandler, directory=site)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, browser.new_context() as context:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address, requests = f"http://127.0.0.1:{server.server_port}/", []
        context.on("request", lambda request: requests.append(request.url))
        context.set_default_timeout(120_000)
        page = context.new_page()
        page.goto(address)
        page.locator(".md-search__button").click()
        page.get_by_role("combobox").fill("spawn_shape")
        page.locator("ol a[href*='Simulation.spawn_shape']").first.click()
        page.wait_for_url("**/api.html*")
        server.shutdown()
    assert [url for url in requests if not url.startswith((address, "data:"))] == []
