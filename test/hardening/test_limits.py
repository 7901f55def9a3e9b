"""Input past a limit is refused before it can cost much."""

import resource
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from PIL import Image
from support.mesh_files import RED, save_dae, saved, wedge
from support.urdf import control, joint, link, mount, sensor, write_robot

from sim_bridge import Batch, SimBridgeError, Simulation
from sim_bridge.common import limits

SPARE_BYTES = 400 * 2**20
BASE = link("base", mass=1)


@contextmanager
def refused(message):
    """With little memory to spare."""
    before = resource.getrlimit(resource.RLIMIT_DATA)
    used = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_DATA, (used + SPARE_BYTES, before[1]))
    try:
        with pytest.raises(SimBridgeError, match=message) as caught:
            yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, before)
    assert len(str(caught.value)) < 1000


def sparse(path, size, start=b""):
    with path.open("wb") as file:
        file.write(start)
        file.truncate(size)
    return path


def xacro(text):
    return f'<xacro:if value="1" xmlns:xacro="http://www.ros.org/wiki/xacro">{text}</xacro:if>'


def doubling_macros(times):
    calls = (f'<xacro:macro name="m{n + 1}"><xacro:m{n}/><xacro:m{n}/></xacro:macro>' for n in range(times))
    return xacro(f'<xacro:macro name="m0"><b/></xacro:macro>{"".join(calls)}<xacro:m{times}/>')


DESCRIPTIONS = {
    "nesting": (["<a>" * limits.MAX_NESTING + "</a>" * limits.MAX_NESTING], "deeper than the limit of 64"),
    "nesting past the parser's own limit": (["<a>" * 100_000], r"(?i)depth|deeper"),
    "links": ([link(f"l{n}") for n in range(limits.MAX_LINKS)], "2001 links"),
    "elements": (["<a/>" * 3_000_000], "limit of 200,000"),
    "shapes": ([link("l").replace("</link>", "<visual/>" * (limits.MAX_SHAPES + 1) + "</link>")], "limit of 10,000"),
    "moving joints": (
        [link(f"l{n}") + joint(f"j{n}", "continuous", "base", f"l{n}") for n in range(limits.MAX_MOVING_JOINTS + 1)],
        "limit of 500",
    ),
    "chain": ([mount(f"l{n + 1}", f"l{n}" if n else "base") for n in range(limits.MAX_CHAIN_LINKS)], "limit of 250"),
    "xacro time": ([doubling_macros(40)], "limit of 1.5 s"),
    "xacro memory": ([xacro("${'a' * 2**33}")], "limit of 1024 MiB"),
    "xacro result": ([xacro("${'a' * 2**24}")], "limit of 16 MiB"),
    "pixels": ([sensor("camera", "base", image={"width": limits.MAX_IMAGE_SIDE + 1})], "8192"),
    "rays": ([sensor("lidar", "base", profile={"range_m": "1 9", "columns": 4001, "rows": 1000})], "4,000,000"),
    "rate": ([sensor("imu", "base", update_rate=2 * limits.MAX_RATE_HZ)], "100000"),
    "delay": ([sensor("imu", "base", delay=20.0)], "delay is '20.0'"),
}


@pytest.mark.parametrize("limit", DESCRIPTIONS)
def test_a_description(tmp_path, limit):
    parts, message = DESCRIPTIONS[limit]
    sim, path = Simulation(), write_robot(tmp_path, BASE, *parts)
    with refused(message):
        sim.spawn(path)


@pytest.mark.parametrize("name", ["big.urdf", "/dev/zero"])
def test_a_huge_or_endless_file(tmp_path, name):
    sim = Simulation()
    sparse(tmp_path / "big.urdf", 2**33)
    with refused("limit of 16 MiB"):
        sim.spawn(tmp_path / name)


@pytest.mark.parametrize(
    ("size", "triangles", "message"),
    [(limits.MAX_MESH_BYTES + 1, 0, "536,870,912"), (84 + 50 * 5_000_001, 5_000_001, "5,000,000 triangles")],
)
def test_a_mesh(tmp_path, size, triangles, message):
    sparse(tmp_path / "big.stl", size, bytes(80) + triangles.to_bytes(4, "little"))
    sim, path = Simulation(), write_robot(tmp_path, link("a", '<mesh filename="big.stl"/>'))
    with refused(message):
        sim.spawn(path)


def test_a_dae_whose_nodes_multiply(tmp_path):
    nodes = "".join(f'<node id="x{n + 1}">' + 2 * f'<instance_node url="#x{n}"/>' + "</node>" for n in range(40))
    dae = save_dae(tmp_path / "a.dae", [('<instance_node url="#x40"/>', RED)])
    library = f'<library_nodes><node id="x0"/>{nodes}</library_nodes>'
    dae.write_text(dae.read_text().replace("<scene>", f"{library}<scene>"))
    sim, path = Simulation(), write_robot(tmp_path, link("a", '<mesh filename="a.dae"/>'))
    with refused("100,000 nodes"):
        sim.spawn(path)


def test_a_mesh_scaled_out_of_all_proportion(tmp_path):
    saved(wedge(), tmp_path / "a.stl")
    sim, path = Simulation(), write_robot(tmp_path, link("a", '<mesh filename="a.stl" scale="1 1 1e15"/>'))
    with refused("limit of 1,000,000 m"):
        sim.spawn(path)


def test_a_huge_texture_is_left_out(tmp_path, caplog):
    Image.new("1", (limits.MAX_IMAGE_SIDE + 1, 2)).save(tmp_path / "big.png")
    paint = '<material name="m"><texture filename="big.png"/></material></visual>'
    sim = Simulation()
    sim.spawn(write_robot(tmp_path, link("a", '<sphere radius="1"/>', solid=False).replace("</visual>", paint)))
    assert sim.model.body("robot/a").geomnum == 1
    assert "the limit is 8192 a side" in caplog.text


YAML = {
    "size": ("#" * (limits.MAX_YAML_BYTES + 1), "KiB"),
    "nesting": ("[" * 10_000, "depth|levels"),
    "values": ("a: [" + "1," * (limits.MAX_YAML_BYTES // 2 - 9) + "]", "values"),
    "aliases": ("a0: &a0 1\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)), "values"),
    "merges": (
        "a0: &a0 {a: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(40)),
        "a0|values",
    ),
    "an alias of itself": ("robots: &a [*a]", "levels|robots"),
}


@pytest.mark.parametrize("limit", YAML)
def test_a_config(tmp_path, limit):
    (tmp_path / "run.yaml").write_text(YAML[limit][0])
    with refused(f"run.yaml.*({YAML[limit][1]})"):
        Simulation.from_config(tmp_path / "run.yaml")


def test_a_snapshot_that_unpacks_to_too_much(tmp_path):
    sim = Simulation()
    with zipfile.ZipFile(tmp_path / "bomb", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.write(sparse(tmp_path / "zeros", limits.MAX_SNAPSHOT_BYTES + 1), "header.npy")
    with refused("limit of 256 MiB"):
        sim.restore(tmp_path / "bomb")


def test_poses_commands_and_copies(tmp_path):
    path = write_robot(tmp_path, BASE, link("a", mass=1), joint("j", "continuous", "base", "a"), control(j="effort"))
    sim = Simulation()
    robot = sim.spawn(path)
    with refused("xyz is 2000000"):
        sim.spawn(path, xyz=(2 * limits.MAX_DISTANCE_M, 0, 0))
    with refused("effort command"):
        robot.joint("j").command(effort=2 * limits.MAX_COMMAND)
    with refused("copies is 100001"):
        Batch(path, copies=limits.MAX_COPIES + 1)


def test_entities_cannot_multiply(tmp_path):
    entities = "".join(f'<!ENTITY e{n + 1} "&e{n};&e{n};">' for n in range(40))
    (tmp_path / "a.urdf").write_text(f'<!DOCTYPE r [<!ENTITY e0 "ha">{entities}]><robot><link name="&e40;"/></robot>')
    sim = Simulation()
    with refused("a.urdf:1: not well-formed"):
        sim.spawn(tmp_path / "a.urdf")


@pytest.mark.parametrize("suffix", ["urdf", "xacro"])
@pytest.mark.parametrize(
    "doctype", ['[<!ENTITY e SYSTEM "{}/link">]', 'SYSTEM "{}/dtd"', '[<!ENTITY % p SYSTEM "{}/dtd"> %p;]']
)
def test_entities_read_no_other_file(tmp_path, doctype, suffix):
    (tmp_path / "link").write_text("<link name='secret'/>")
    (tmp_path / "dtd").write_text("<!ENTITY e \"<link name='secret'/>\">")
    (tmp_path / f"a.{suffix}").write_text(f"<!DOCTYPE robot {doctype.format(tmp_path.as_uri())}><robot>&e;</robot>")
    with pytest.raises(SimBridgeError) as caught:
        Simulation().spawn(tmp_path / f"a.{suffix}")
    assert "secret" not in str(caught.value)
