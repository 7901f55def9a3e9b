"""What a world includes is found, built in, or listed. Gazebo Classic's habits are understood."""

import shlex

import numpy as np
import pytest
from support.rigs import run

from sim_bridge import MissingAssetError, SimBridgeError, Simulation

FUEL = "http://localhost:9/1.0/OpenRobotics/models"
CUBE = "<box><size>0.2 0.2 0.2</size></box>"


@pytest.fixture(autouse=True)
def empty_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("GZ_FUEL_CACHE_PATH", str(tmp_path / "cache"))


def write(path, *lines, version="1.9", top='world name="w"'):
    """Each on a line of its own, from line 2."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join([f'<sdf version="{version}"><{top}>', *lines, f"</{top.split()[0]}></sdf>"]))
    return path


def include(uri):
    return f"<include><uri>{uri}</uri></include>"


def link(geometry=CUBE, role="collision", surface="", inside=""):
    return f'<link name="l"><{role} name="c"><geometry>{geometry}</geometry>{surface}</{role}>{inside}</link>'


def mesh(uri, role="collision"):
    return f'<model name="{uri[-9:-4]}">{link(f"<mesh><uri>{uri}</uri></mesh>", role)}</model>'


@pytest.mark.parametrize("uris", [("model://ground_plane", "model://sun"), (f"{FUEL}/Ground Plane", f"{FUEL}/Sun")])
def test_the_ground_plane_and_the_sun_are_built_in_by_either_name(tmp_path, uris):
    falling = f'<model name="cube"><pose>0 0 0.3 0 0 0</pose>{link()}</model>'
    sim = Simulation(write(tmp_path / "w.sdf", *map(include, uris), falling))
    run(sim, 1)
    assert sim.robot("cube").link("l").position[2] == pytest.approx(0.1, abs=2e-3)
    assert sim.model.nlight == 1


def test_one_error_lists_all_that_is_missing_and_a_command_that_searches_as_this_load_did(tmp_path):
    write(tmp_path / "my models/shelf/model.sdf", link(), include(f"{FUEL}/Book"), top='model name="shelf"')
    lines = [include("model://shelf"), include("model://sofa"), mesh("model://table/table.dae")]
    lines += [mesh(f"{FUEL}/Chair/1/files/chair.obj"), mesh("model://cloth/cloth.dae", "visual")]
    world = write(tmp_path / "a/b/c/d/e/w.sdf", *lines)
    with pytest.raises(MissingAssetError) as caught:
        Simulation(world, package_paths=[tmp_path / "my models"])
    first, *listed, advice, classic, command = str(caught.value).splitlines()
    assert first == f"{world}: 4 of the things that it needs cannot be found:"
    assert sorted(line.partition("' ")[0].rpartition(".sdf:")[2] for line in listed) == [
        f"3: '{FUEL}/Book",
        "3: 'model://sofa",
        "4: 'model://table/table.dae",
        f"5: '{FUEL}/Chair/1/files/chair.obj",
    ]
    assert ("--package-path" in advice, "osrf/gazebo_models" in classic) == (True, True)
    assert shlex.split(command)[-4:] == ["sim_bridge", "fetch", str(world), f"--package-path={tmp_path}/my models"]


@pytest.mark.parametrize("location", ["model://shed", "models/shed"])
def test_a_model_may_be_the_world(tmp_path, monkeypatch, location):
    write(
        tmp_path / "models/shed/model.sdf",
        "<static>true</static><pose>1 2 3 0 0 0</pose>",
        link(),
        top='model name="s"',
    )
    monkeypatch.chdir(tmp_path)
    assert Simulation(location).body("s").position.tolist() == [1, 2, 3]


def test_to_classic_a_negative_friction_has_no_limit_and_a_negative_rate_is_every_step(tmp_path):
    surface = "<surface><friction><ode><mu>-1</mu><mu2>-1.0</mu2></ode></friction></surface>"
    imu = '<sensor name="imu" type="imu"><update_rate>-1</update_rate></sensor>'
    slab = link("<box><size>1 1 0.1</size></box>", surface=surface, inside=imu)
    lines = ["<gravity>9 0 -3</gravity>", include("model://ground_plane")]
    lines.append(f'<model name="slab"><pose>0 0 0.05 0 0 0</pose>{slab}</model>')
    sim = Simulation(write(tmp_path / "old.world", *lines, version="1.5"))
    run(sim, 0.5)
    assert sim.robot("slab").link("l").position[0] < 0.01
    assert sim.robot("slab").sensor("l").read().stamp >= sim.time - 1.5 * sim.timestep
    with pytest.raises(SimBridgeError, match=r"new\.sdf:4: mu is '-1'"):
        Simulation(write(tmp_path / "new.sdf", *lines))


def test_a_joint_named_world_still_joins_the_world(tmp_path):
    joint = '<joint name="world" type="fixed"><parent>world</parent><child>l</child></joint>'
    sim = Simulation(write(tmp_path / "w.world", f'<model name="m">{link()}{joint}</model>', version="1.4"))
    run(sim, 0.2)
    assert np.allclose(sim.robot("m").link("l").position, 0)


def test_a_bare_ampersand_is_text_as_it_is_to_gazebo(tmp_path):
    write(tmp_path / "lift/R&D.sdf", "<static>1</static>", link(), top='model name="door & car &amp; R&D"')
    (tmp_path / "lift/model.config").write_text(
        "<model><description>door & car</description><sdf><![CDATA[R&D.sdf]]></sdf></model>"
    )
    sim = Simulation(write(tmp_path / "w.world", include("model://lift")))
    assert sim.model.body(1).name == "door & car & R&D"


def test_classic_lets_a_model_include_another_twice_without_names(tmp_path):
    write(tmp_path / "pane/model.sdf", link(), top='model name="pane"')
    panes = [f"<include><uri>model://pane</uri><pose>{x} 0 1 0 0 0</pose></include>" for x in (1, 2)]
    wall = Simulation().spawn(
        write(tmp_path / "wall.sdf", *panes, top='model name="wall"', version="1.6"), xyz=(0, 0, 0)
    )
    assert wall.link("pane_1::l").position - wall.link("pane::l").position == pytest.approx([1, 0, 0])
    with pytest.raises(SimBridgeError, match="'pane' is already defined"):
        Simulation().spawn(write(tmp_path / "wall.sdf", *panes, top='model name="wall"'))


@pytest.mark.parametrize(("version", "is_pushed_out"), [("1.6", False), ("1.9", True)])
def test_in_a_classic_world_a_poster_is_no_endless_wall(tmp_path, version, is_pushed_out):
    poster = link("<plane><size>1 1</size></plane>")
    lines = [f'<model name="poster"><static>1</static><pose>0 0 1 0 1.57 0</pose>{poster}</model>']
    lines += [include("model://ground_plane"), f'<model name="cube"><pose>-0.05 3 0.1 0 0 0</pose>{link()}</model>']
    sim = Simulation(write(tmp_path / "w.world", *lines, version=version))
    run(sim, 0.5)
    assert (sim.robot("cube").link("l").position[0] > -0.049) == is_pushed_out
