"""A file gives the same result however an editor saved it."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support.mesh_files import saved, wedge
from support.urdf import FLOOR, box, link, sensor, write_robot

from sim_bridge import SimBridgeError, Simulation
from sim_bridge.control.parameter_files import write_users

SAVINGS = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "blank lines first": lambda text: f"\n\n{text}".encode(),
}
XML_SAVINGS = {
    "UTF-16": lambda text: f'<?xml version="1.0" encoding="UTF-16"?>{text}'.encode("utf-16"),
    "Latin-1": lambda text: f'<?xml version="1.0" encoding="ISO-8859-1"?>{text}'.encode("latin-1"),
    "comment before the declaration": lambda text: f'<!-- a -- b -->\n<?xml version="1.0"?>{text}'.encode(),
    "spaces in values": lambda text: text.replace('"2.5"', '" 2.5\t"').replace(">100<", ">\n 100\n<").encode(),
    "comments in values": lambda text: text.replace(">100<", "><!-- Hz -->100<!-- ! --><").encode(),
    "exponents": lambda text: text.replace(">100<", ">1.0e2<").replace('"2.5"', '"+.25E1"').encode(),
    "a count with a point": lambda text: text.replace(">3<", ">3.0<").encode(),
    "a count with an exponent": lambda text: text.replace(">3<", ">0.3e1<").encode(),
    "False": lambda text: text.replace(">false<", ">False<").encode(),
    "0": lambda text: text.replace(">false<", ">0<").encode(),
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "my files").mkdir()
    (tmp_path / "my files/lidar.yaml").write_text("range_m: [0.1, 9]\ncolumns: 4\n")
    return tmp_path / "my files"


def scanner(folder):
    lidar = sensor(
        "lidar", "größe", config="lidar.yaml", update_rate=100, sensor_dimension_num=3, motion_distortion="false"
    )
    return write_robot(folder, link("größe", box(), mass=2.5), lidar)


@pytest.mark.parametrize("suffix", [".urdf", ".XACRO"])
@pytest.mark.parametrize("saving", SAVINGS | XML_SAVINGS)
def test_a_description(folder, saving, suffix):
    path = folder / f"my robot{suffix}"
    path.write_bytes((SAVINGS | XML_SAVINGS)[saving](scanner(folder).read_text("utf-8")))
    sim = Simulation()
    robot = sim.spawn(path)
    sim.step(12)
    cloud = robot.sensor("größe").read()
    assert (robot.mass, cloud.stamp, cloud.xyz.shape[1]) == (2.5, pytest.approx(0.02), 3)


@pytest.mark.parametrize("saving", SAVINGS)
def test_a_config_file_with_its_world_profile_and_meshes(folder, saving):
    saved(wedge(), folder / "a.stl", file_type="stl_ascii").rename(folder / "a.STL")
    saved(wedge(), folder / "b.obj").rename(folder / "b.Obj")
    parts = (write_robot(folder, link("a", f'<mesh filename="{name}"/>')).name for name in ("a.STL", "b.Obj"))
    wall = '<geom type="box" size="1 5 5" pos="3 0 0"/>'
    (folder / "my world.xml").write_text(f"<mujoco>\n<worldbody>\n{FLOOR}\n{wall}\n</worldbody>\n</mujoco>\n")
    (folder / "run.yaml").write_text(
        f"world: my world.xml\ntimestep: 1e-3 # s\nrobots:\n- description: {scanner(folder).name}\n"
        "  name: größe\n  fixed: True\n  xyz: [0, 0, 1.0e0]\n" + "".join(f"- description: {name}\n" for name in parts),
        "utf-8",
    )
    for path in folder.iterdir():
        path.write_bytes(SAVINGS[saving](path.read_text("utf-8")))
    sim = Simulation.from_config(folder / "run.yaml")
    sim.step(20)
    assert sim.time == 0.02
    assert_allclose([sim.robot(name).mass for name in sim.robots], [2.5, 1, 1], rtol=1e-5)
    assert np.max(sim.robot("größe").sensor("größe").read().xyz[:, 0]) == pytest.approx(2)


@pytest.mark.parametrize("text", ["timestep: 0,001", "gravity: 0 0 -9,81", "gravity: [0, 0, -9,81]"])
def test_a_decimal_comma_in_a_config_is_quoted_back(folder, text):
    (folder / "run.yaml").write_text(f"seed: 1\n{text}")
    with pytest.raises(SimBridgeError, match=r"run.yaml:2: .*(0,001|-9, ?81)"):
        Simulation.from_config(folder / "run.yaml")


def outcome(config):
    sim = Simulation.from_config(config)
    sim.step(10)
    topics = [
        (each.name, each.qos, each.frame) for name in sim.robots for each in sim.robot(name)._instance.all_topics()
    ]
    return sim.data.qpos.tolist(), sim.model.geom_size.tolist(), sim.model.geom_rgba.tolist(), sim.model.ntex, topics


@pytest.mark.parametrize("saving", SAVINGS)
def test_a_gazebo_project_and_a_map(project, saving):
    configs = project / "run.yaml", project / "indoors.yaml"
    clean = list(map(outcome, configs))
    for path in project.rglob("*"):
        if path.suffix in (".sdf", ".config", ".material", ".yaml"):
            path.write_bytes(SAVINGS[saving](path.read_text()))
    assert list(map(outcome, configs)) == clean


def test_a_no_break_space_from_a_web_page_is_named(project):
    path = project / "map.yaml"
    path.write_text(path.read_text().replace("resolution: ", "resolution:\N{NO-BREAK SPACE}"), "utf-8")
    with pytest.raises(SimBridgeError, match=r"map.yaml:\d: .*Line 2 has a no-break space"):
        Simulation(path)


def test_a_no_break_space_in_a_controllers_file_is_named(tmp_path):
    path = tmp_path / "controllers.yaml"
    path.write_text("controller_manager:\n  ros__parameters:\N{NO-BREAK SPACE}\n    update_rate: 100\n", "utf-8")
    with pytest.raises(SimBridgeError, match="Line 2 has a no-break space"):
        write_users(path, "", tmp_path / "written.yaml")


def test_a_bridged_name_that_ros_forbids_is_not_changed_in_silence(project, caplog):
    path = project / "bridge.yaml"
    path.write_text(path.read_text().replace("name: rudder", "name: größe"), "utf-8")
    assert "/gr__e" in [name for name, *_ in outcome(project / "run.yaml")[-1]]
    assert "bridge.yaml:8: ROS allows no 'ö' in a name" in caplog.text


def test_a_material_script_may_have_block_comments_and_exponents(project):
    path = project / "boat/materials/scripts/boat.material"
    clean = outcome(project / "run.yaml")
    path.write_text(path.read_text().replace("diffuse 0.25 0.5 0.75", "/* was\ndiffuse 1 0 0 */ diffuse .25 0.5 75e-2"))
    assert outcome(project / "run.yaml") == clean
