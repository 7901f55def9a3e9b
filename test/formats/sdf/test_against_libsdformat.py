"""libsdformat judges the reader: poses within 1e-6, and the same defaults."""

from pathlib import Path
from urllib.parse import unquote

import pytest
from lxml import etree
from support import urdf
from support.random_sdf import RandomWorld
from support.sdf import (
    STATIC,
    axis,
    box,
    collision,
    element,
    frame,
    include,
    joint,
    link,
    model,
    pose,
    visual,
    write_model,
    write_world,
)
from support.sdf_facts import differences, facts_of, judged

from sim_bridge.common.fuel_cache import FuelUri
from sim_bridge.common.notes import Notes
from sim_bridge.common.packages import Packages
from sim_bridge.formats.sdf.stock import stock_model
from sim_bridge.formats.source import after_xacro
from sim_bridge.formats.xacro_process import PLACE_ATTRIBUTE

pytestmark = pytest.mark.gazebo

SKEW, OTHER = pose("0.3 -0.2 0.5 0.4 -0.7 1.1"), pose("-1 2 0.25 -1.2 0.3 2.5")
SHAPES = ("box", "sphere", "cylinder", "capsule", "cone", "ellipsoid", "plane")
PAIR = (link("a", SKEW), link("b", OTHER))
ARM = (
    SKEW,
    link("base", OTHER, collision(box(), pose("1 0 0 0 0 0", relative_to="__model__"))),
    link("tip", pose("0 0 1 0.5 0 0", relative_to="elbow")),
    joint("elbow", "revolute", "base", "tip", pose("0 1 0 0 1 0", relative_to="__model__"), axis("0 1 1")),
    frame("flange", SKEW, attached_to="tip"),
    frame("foot", OTHER),
)
SOLIDS = (
    collision(box("0.1 0.2 0.3"), SKEW, element("density", 500), name="box"),
    collision("<capsule><radius>0.1</radius><length>0.4</length></capsule>", OTHER, name="capsule"),
    collision("<cylinder><radius>0.2</radius><length>0.1</length></cylinder>", SKEW, name="cylinder"),
    collision("<ellipsoid><radii>0.1 0.2 0.05</radii></ellipsoid>", OTHER, name="ellipsoid"),
    collision("<sphere><radius>0.15</radius></sphere>", name="sphere"),
)
TENSOR = "<inertia><ixx>2</ixx><iyy>3</iyy><izz>4</izz><ixy>0.1</ixy><iyz>-0.2</iyz></inertia>"
SPRUNG = "<dynamics><spring_stiffness>5</spring_stiffness><spring_reference>1</spring_reference></dynamics>"
SCAN = "<scan><horizontal><max_angle>1</max_angle></horizontal></scan>"
MIMIC = '<mimic joint="j"><multiplier>2</multiplier><offset>0.1</offset><reference>0.3</reference></mimic>'


def jointed(*parts, kind="revolute"):
    return model("m", SKEW, *PAIR, joint("j", kind, "a", "b", SKEW, *parts))


AWKWARD = {
    "empty world": ("1.11", ""),
    "empty surroundings": ("1.11", "<scene/><wind/><physics type='ode'/><spherical_coordinates/>"),
    "old gravity": ("1.4", "<physics type='ode'><gravity>0 1 -3</gravity></physics>"),
    "two profiles": (
        "1.6",
        (
            "<physics name='a' type='ode'><max_step_size>0.01</max_step_size></physics>"
            "<physics name='b' type='ode' default='true'><max_step_size>0.004</max_step_size></physics>"
        ),
    ),
    "empty shapes": (
        "1.11",
        model(
            "m",
            link(
                "l", *(kind(f"<{each}/>", name=kind.__name__ + each) for each in SHAPES for kind in (visual, collision))
            ),
        ),
    ),
    "tilted plane": ("1.6", model("m", STATIC, link("l", collision("<plane><normal>1 2 -2</normal></plane>", SKEW)))),
    "lights": (
        "1.9",
        element("light", SKEW, name="plain", type="point")
        + element("light", "<attenuation><linear>3</linear></attenuation>", name="dim", type="point")
        + model("m", SKEW, link("l", OTHER, element("light", SKEW, "<spot/>", name="lamp", type="spot"))),
    ),
    "plain sensors": (
        "1.9",
        model(
            "m",
            link(
                "l",
                element("sensor", "<camera><image/><clip/></camera>", name="eye", type="camera"),
                element("sensor", element("lidar", SCAN, "<range><max>9</max></range>"), name="rays", type="gpu_lidar"),
            ),
        ),
    ),
    "inertia": ("1.7", model("m", link("l", SKEW, element("inertial", OTHER, TENSOR)), link("k", "<inertial/>"))),
    "auto inertia": ("1.11", model("m", link("l", SKEW, '<inertial auto="true"/>', *SOLIDS))),
    "auto density": ("1.11", model("m", link("l", '<inertial auto="true"><density>30</density></inertial>', *SOLIDS))),
    "auto mass": ("1.11", model("m", link("l", '<inertial auto="true"><mass>7</mass></inertial>', *SOLIDS))),
    "axis of 1.4": ("1.4", jointed(axis("1 2 3"))),
    "axis of 1.5": ("1.5", jointed(axis("1 2 3"))),
    "axis of the model": ("1.6", jointed(axis("1 2 3", "<use_parent_model_frame>1</use_parent_model_frame>"))),
    "empty axis": ("1.10", jointed("<axis><limit/><dynamics/></axis>", kind="prismatic")),
    "one limit": ("1.10", jointed(axis("0 1 0", "<limit><upper>1</upper><effort>3</effort></limit>", SPRUNG))),
    "universal": ("1.8", jointed(axis("1 0 0"), axis("0 1 0", tag="axis2", expressed_in="a"), kind="universal")),
    "ball": ("1.8", jointed(kind="ball")),
    "screw": ("1.10", jointed(axis("1 0 0"), "<screw_thread_pitch>0.02</screw_thread_pitch>", kind="screw")),
    "old screw": ("1.6", jointed(axis("1 0 0"), "<thread_pitch>50</thread_pitch>", kind="screw")),
    "plain screw": ("1.10", jointed(axis("1 0 0"), kind="screw")),
    "joint sensor": ("1.9", jointed(axis("1 0 0"), element("sensor", OTHER, name="s", type="force_torque"))),
    "mimic": (
        "1.11",
        model(
            "m",
            *PAIR,
            link("c"),
            joint("j", "revolute", "a", "b", axis("1 0 0")),
            joint("k", "revolute", "b", "c", axis("1 0 0", MIMIC)),
        ),
    ),
    "loop to the world": (
        "1.9",
        model(
            "m",
            SKEW,
            *PAIR,
            joint("i", "revolute", "world", "a", OTHER, axis("1 0 0")),
            joint("j", "revolute", "a", "b", SKEW, axis("0 1 0")),
            joint("k", "ball", "world", "b", SKEW),
        ),
    ),
    "joint between frames": (
        "1.9",
        model(
            "m",
            *PAIR,
            frame("f", SKEW, attached_to="a"),
            frame("g", SKEW, attached_to="b"),
            joint("j", "revolute", "f", "g", OTHER, axis("1 1 0")),
            canonical_link="b",
        ),
    ),
    "joint of the world": (
        "1.10",
        model("m", SKEW, *PAIR) + joint("j", "revolute", "world", "m::b", OTHER, axis("1 0 1", expressed_in="m")),
    ),
    "static inside moving": ("1.8", model("m", SKEW, *PAIR, model("n", STATIC, OTHER, *PAIR))),
    "old pose frame": ("1.6", model("m", link("a", SKEW), link("b", pose("1 0 0 0 0 1", frame="a")))),
    "shadowed frame": ("1.6", frame("m", OTHER) + model("m", SKEW, *PAIR)),
    "kept pose": ("1.8", include("model://arm") + include("model://arm", "<name>still</name>", STATIC, OTHER)),
    "placed": ("1.8", include("model://arm", OTHER, "<placement_frame>flange</placement_frame>")),
    "merged": (
        "1.9",
        model(
            "m",
            OTHER,
            include("model://arm", SKEW, "<placement_frame>foot</placement_frame>", merge="true"),
            link("tool", pose("0 0 0.1 0 0 0", relative_to="flange")),
            joint("mount", "fixed", "flange", "tool"),
        ),
    ),
    "merged into the world": ("1.10", include("model://room", OTHER, merge="true")),
    "altered": (
        "1.9",
        include(
            "model://arm",
            '<experimental:params xmlns:experimental="http://sdformat.org/schemas/experimental">'
            f'<collision element_id="base::collision" action="modify">{OTHER}</collision>'
            f'<visual element_id="tip" name="added" action="add">{SKEW}<geometry><sphere/></geometry></visual>'
            "</experimental:params>",
        ),
    ),
    "urdf": ("1.9", model("m", OTHER, include("model://parts/arm.urdf", SKEW))),
    "foreign": ("1.9", model("m", *PAIR, '<other:joint xmlns:other="http://other" name="j" type="planar"/>')),
}


def complaints(files, verdicts, folders=()):
    found = []
    for file, verdict in zip(files, verdicts, strict=True):
        assert verdict["facts"], f"{file}: {verdict['errors']}"
        found += [f"{file}: {line}" for line in differences(facts_of(file, folders), verdict["facts"])]
    return found


def test_awkward_cases(gazebo, tmp_path):
    write_model(tmp_path, "arm", *ARM)
    write_model(
        tmp_path, "room", SKEW, frame("corner", OTHER), model("desk", pose("1 0 0 0 0 1", relative_to="corner"), *PAIR)
    )
    (tmp_path / "parts").mkdir()
    hinge = urdf.joint(
        "j", "revolute", "a", "b", xyz=(1, 2, 3), rpy=(1, 0.5, 2), axis=(0, 1, 0), upper=1, effort=2, velocity=3
    )
    arm = urdf.write_robot(tmp_path, urdf.link("b", mass=2, centre=(1, 0, 0)), urdf.link("a", mass=1), hinge)
    arm.rename(tmp_path / "parts/arm.urdf")
    files = [
        write_world(tmp_path, text, version=version).rename(tmp_path / f"{name}.sdf")
        for name, (version, text) in AWKWARD.items()
    ]
    verdicts = judged(gazebo, files, [tmp_path])
    assert {file.stem: each["errors"] for file, each in zip(files, verdicts, strict=True) if each["errors"]} == {}
    assert not "\n".join(complaints(files, verdicts, [tmp_path]))


def test_random_worlds(gazebo, tmp_path):
    for seed in range(20):
        (tmp_path / str(seed)).mkdir()
    files = [RandomWorld(tmp_path / str(seed), seed).path for seed in range(20)]
    assert complaints(files, judged(gazebo, files)) == []


def test_the_judge_sees_a_pose_that_is_off_by_two_millionths(gazebo, tmp_path):
    files = [write_world(tmp_path, model("m", link("l", pose((0, 0, 0, yaw, 0, 0))))) for yaw in (0, 2e-6)]
    assert len(complaints(files[:1], judged(gazebo, files[1:]))) == 1


def stand_ins(file, folder):
    """Small models for those of Fuel and of Gazebo's own, where each reader looks for them."""
    for uri in etree.parse(file, etree.XMLParser(recover=True)).xpath("//include/uri/text()"):
        fuel, stock = FuelUri.parse(uri), stock_model(uri.strip())
        name = unquote(fuel.name).lower() if fuel else uri.strip().removeprefix("model://")
        if stock:
            write_model(folder, name).write_text(stock.replace("1.12", "1.11"))
        elif fuel:
            path = write_model(folder, name, SKEW, link("link", OTHER, collision(box(), SKEW)))
            fuel.home().mkdir(parents=True, exist_ok=True)
            if not (fuel.home() / "1").exists():
                (fuel.home() / "1").symlink_to(path.parent)


def expanded(file, folder):
    root, _ = after_xacro(etree.parse(file).getroot(), str(file), Packages(file.parent), {}, Notes(), allow_xacro=True)
    for node in root.iter(etree.Element):
        node.attrib.pop(PLACE_ATTRIBUTE, None)
    (folder / file.stem).write_bytes(etree.tostring(root))
    return folder / file.stem


@pytest.mark.parametrize("project", ["nav2", "turtlebot3", "aws_house", "aws_warehouse", "gazebo_examples"])
def test_every_sample(gazebo, shared, tmp_path, monkeypatch, project):
    monkeypatch.setenv("GZ_FUEL_CACHE_PATH", str(tmp_path / "fuel"))
    root = (shared / "worlds" / project).resolve()
    files = sorted(file for pattern in ("*.sdf", "*.world", "*.sdf.xacro") for file in root.rglob(pattern))
    folders = [root, *root.rglob("models"), tmp_path]
    plain = [expanded(file, tmp_path) if file.suffix == ".xacro" else file for file in files]
    for file in plain:
        stand_ins(file, tmp_path)
    assert len(files) > 2
    found = complaints(files, judged(gazebo, plain, folders), folders)
    assert not "\n".join(line for line in found if not is_absent_mesh(line))


def is_absent_mesh(line):
    """The samples lack two large meshes, whose visuals the reader leaves out with a warning."""
    return Path(line.partition(":")[0]).parent.name.startswith("turtlebot3_") and line.endswith(
        "base_visual is missing"
    )
