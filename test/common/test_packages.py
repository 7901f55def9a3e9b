"""Where files, packages and models are found."""

import os
from pathlib import Path

import pytest

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.fuel_cache import FuelUri
from sim_bridge.common.packages import Packages

VARIABLES = ("GZ_SIM_RESOURCE_PATH", "IGN_GAZEBO_RESOURCE_PATH", "GAZEBO_MODEL_PATH", "SDF_PATH")
FUEL = "https://fuel.gazebosim.org/1.0/Maker/models/Tall Shelf"


@pytest.fixture
def root(tmp_path, monkeypatch):
    """Deep enough that no search upward leaves it, with an empty home."""
    for name in (*VARIABLES, "GZ_FUEL_CACHE_PATH", "IGN_FUEL_CACHE_PATH", "AMENT_PREFIX_PATH"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path / "home/user"))
    return tmp_path


def put(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    return path


def worlds(root):
    return put(root / "a/b/c/d/site/package.xml").parent / "worlds"


def test_each_search_path_yields_only_to_those_before_it(root, monkeypatch):
    for name in VARIABLES:
        monkeypatch.setenv(name, f"{root / 'absent'}{os.pathsep}{root / name}")
    site = worlds(root).parent
    folders = [root / "given", *(root / name for name in VARIABLES), site, site / "models"]
    configs = [put(folder / "crate/model.config") for folder in (*folders, root / "home/user/.gazebo/models")]
    for config in configs:
        packages = Packages(worlds(root), [root / "given"])
        assert packages.resolve_model("model://crate") == config.parent
        assert packages.resolve("model://crate/model.config") == config
        config.unlink()


@pytest.mark.parametrize(
    "uri",
    [
        "model://crate",
        "model:///crate/",
        "crate",
        "../models/crate",
        "file://models/crate",
        "package://site/models/crate",
    ],
)
def test_a_model_of_the_worlds_own_package_is_found_by_any_spelling(root, uri):
    config = put(worlds(root).parent / "models/crate/model.config")
    worlds(root).mkdir()
    assert Packages(worlds(root)).resolve_model(uri).resolve() == config.parent


def test_an_included_model_finds_its_own_files_and_what_the_world_finds(root):
    shared = put(worlds(root).parent / "models/common/wheel.stl")
    own = put(root / "e/f/g/h/cart/meshes/body.stl")
    packages = Packages(worlds(root)).within(own.parents[1])
    assert packages.resolve("meshes/body.stl") == packages.resolve("model://cart/meshes/body.stl") == own
    assert packages.resolve("model://common/wheel.stl") == shared


@pytest.mark.parametrize("scheme", ["", "file://"])
def test_a_stale_path_through_share_is_found_in_that_package(root, scheme):
    mesh = put(root / "given/arm_description/meshes/base link.stl")
    stale = f"{scheme}/home/share/ws/install/arm_description/share/arm_description/meshes/base%20link.stl"
    assert Packages(worlds(root), [root / "given"]).resolve(stale) == mesh
    with pytest.raises(SimBridgeError, match="was not found"):
        Packages(worlds(root)).resolve(stale)


@pytest.mark.parametrize(
    "home",
    [
        ".gz/fuel/fuel.gazebosim.org/maker/models/tall shelf",
        ".gz/fuel/fuel.gazebosim.org/maker/models/tall%20shelf",
        ".ignition/fuel/fuel.ignitionrobotics.org/Maker/models/Tall Shelf",
    ],
)
def test_fuel_uris_are_answered_from_gazebos_cache(root, home):
    home = root / "home/user" / home
    for version in ("2", "10"):
        put(home / version / "model.config")
        put(home / version / "meshes/shelf.dae")
    put(home / "11/Tall Shelf.zip")  # a download that Gazebo did not finish
    packages = Packages(worlds(root))
    for uri in (
        FUEL,
        f"{FUEL}/tip/",
        FUEL.replace(" ", "%20"),
        FUEL.replace("gazebosim.org/1.0", "ignitionrobotics.org"),
    ):
        assert packages.resolve_model(uri) == home / "10"
    assert packages.resolve_model(f"{FUEL}/2") == home / "2"
    assert packages.resolve(f"{FUEL}/2/files/meshes/shelf.dae") == home / "2/meshes/shelf.dae"
    assert packages.resolve(f"{FUEL}/tip/files/meshes/shelf.dae") == home / "10/meshes/shelf.dae"
    assert packages.within(home / "2").resolve("model://old_name/meshes/shelf.dae") == home / "2/meshes/shelf.dae"
    with pytest.raises(SimBridgeError, match=r"not in Gazebo's Fuel cache.*sim_bridge fetch"):
        packages.resolve_model(f"{FUEL}/3")


def test_the_fuel_cache_moves_with_gazebos_variable(root, monkeypatch):
    monkeypatch.setenv("GZ_FUEL_CACHE_PATH", str(root / "cache"))
    config = put(root / "cache/localhost%3A8000/maker/models/cone/1/model.config")
    assert Packages(worlds(root)).resolve_model("http://localhost:8000/1.0/Maker/models/Cone") == config.parent


@pytest.mark.parametrize("path", ["../models/a", "a/models/..", "a/models/%2e%2e", "a/models/b%2Fc", "a/models/b%00"])
def test_a_name_that_would_leave_the_cache_is_no_fuel_uri(path):
    assert FuelUri.parse(f"http://localhost/1.0/{path}") is None


def test_repeated_look_ups_list_no_folder_again_and_a_new_load_sees_new_files(root, monkeypatch):
    packages = Packages(worlds(root))
    with pytest.raises(SimBridgeError, match=r"model or package 'crate'.*--package-path"):
        packages.resolve_model("model://crate")
    with monkeypatch.context() as patch:
        patch.setattr(Path, "glob", lambda *_: pytest.fail("a folder was listed again"))
        with pytest.raises(SimBridgeError, match="'crate'"):
            packages.within(worlds(root)).resolve("model://crate/mesh.stl")
    config = put(root / "a/b/c/d/crate/model.config")
    assert Packages(worlds(root)).resolve_model("model://crate") == config.parent


def test_a_path_may_differ_in_its_capitals_where_that_leaves_no_doubt(root):
    mesh = put(worlds(root).parent / "models/lamp/Meshes/shade.DAE")
    assert Packages(worlds(root)).resolve("model://lamp/meshes/Shade.dae") == mesh
    put(mesh.with_name("SHADE.dae"))
    with pytest.raises(SimBridgeError, match="was not found"):
        Packages(worlds(root)).resolve("model://lamp/meshes/Shade.dae")
