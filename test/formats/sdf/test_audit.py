"""Nothing is dropped silently, and nothing is said about what has no bearing."""

import pytest
from lxml import etree
from support import urdf
from support.sdf import (
    STATIC,
    axis,
    box,
    collision,
    element,
    include,
    joint,
    link,
    model,
    read_robot,
    read_world,
    visual,
    write_model,
    write_world,
)

from sim_bridge.common.notes import Notes
from sim_bridge.formats.elements import Element
from sim_bridge.formats.sdf.audit import Audit


def ode(text):
    return model("m", link("l", collision(box(), f"<surface><friction><ode>{text}</ode></friction></surface>")))


LISTED = {
    '<road name="lane"/>': "<road> in <world>",
    "<scene><fog><type>linear</type></fog></scene>": "<type> in <fog>",
    '<plugin filename="libown.so" name="own"/>': "the world's plugin 'own'",
    "<gz::system_priority>1</gz::system_priority>": "<gz:system_priority>",
    "<gravitty>0 0 0</gravitty>": "Did you mean 'gravity'?",
    model("m", link("l"), '<plugin filename="libown.so" name="own"/>'): "libown.so",
    model("m", STATIC, link("l", visual(box(), '<plugin filename="libown.so" name="own"/>'))): "libown.so",
    model("m", '<plugin filename="libown.so" name="own"/>'): "has no link",
    model("m", link("l", '<sensor name="s" type="rfid"/>')): "rfid",
    model("m", link("l", '<battery name="b"/>')): "<battery> in <link>",
    model("m", link("l", "<velocity_decay><linear>0.1</linear></velocity_decay>")): "<linear> in <velocity_decay>",
    model("m", link("l", '<pose relative="l"/>')): "Did you mean 'relative_to'?",
    model("m", link("l", collision("<image/>"))): "<image> in <geometry>",
    model("m", link("l"), '<drake:joint name="j" type="planar"/>'): "<drake:joint>",
    model("m", link("a"), link("b"), joint("j", "gearbox", "a", "b", axis("0 0 1"))): "gearbox",
    ode("<slip1>0.1</slip1>"): "slip with no <fdir1>",
    ode("<mu>0.5</mu><mu2>1</mu2>"): "with no <fdir1>",
    model("m", STATIC, model("inner", link("l"))): "inside a static one",
}


@pytest.mark.parametrize("part", LISTED, ids=LISTED.values())
def test_what_is_not_simulated_is_listed_once_at_its_first_place(tmp_path, part):
    path = write_world(tmp_path, "", part, part.replace('name="m"', 'name="n"'))
    notes = [each for each in read_world(path)[1] if "'n'" not in each.text]
    assert [(each.kind, str(each.place)) for each in notes] == [("not_simulated", f"{path}:3")]
    assert LISTED[part] in notes[0].text


def test_what_has_no_bearing_is_not(tmp_path):
    systems = ("gz-sim-physics-system", "libignition-gazebo6-scene-broadcaster-system.so", "libgazebo_ros_init.so")
    parts = (
        '<gui><plugin filename="MinimalScene" name="view"/></gui>',
        "<physics><real_time_factor>1.0</real_time_factor><ode><solver><iters>9</iters></solver></ode></physics>",
        *(f'<plugin filename="{each}" name="system"/>' for each in systems),
        ode("<mu>100</mu><mu2>50</mu2><slip1>0.0</slip1>"),
        model("n", "<enable_wind>0</enable_wind>", link("l", "<velocity_decay/>")),
    )
    assert read_world(write_world(tmp_path, *parts))[1] == []


def test_a_note_about_an_included_file_names_that_file(tmp_path):
    path = write_model(tmp_path, "m", link("l", '<battery name="b"/>'))
    notes = read_world(write_world(tmp_path, include("model://m"), include("model://m", "<name>n</name>")))[1]
    assert [str(each.place) for each in notes] == [f"{path}:2"]


def test_a_joint_between_two_frames_of_one_link_is_left_out_with_a_warning(tmp_path):
    robot, (note,) = read_robot(write_model(tmp_path, "m", link("l"), joint("j", "revolute", "__model__", "l")))
    assert (robot.joints, note.kind) == ({}, "warning")


def test_a_static_model_whose_plugin_is_not_simulated_is_scenery(tmp_path):
    world, _ = read_world(write_world(tmp_path, model("m", STATIC, link("l"), '<plugin filename="own" name="own"/>')))
    assert ([each.name for each in world.scenery], world.models) == (["m"], ())


@pytest.mark.parametrize(
    ("reference", "inside", "text"),
    [
        ("", '<link name="extra"/>', "<link> in <gazebo>"),
        ("", "<statik>true</statik>", "Did you mean 'static'?"),
        ("", joint("loop", "ball", "a", "gone"), "refers to 'gone'"),
        ("a", "<dampingFactor>0.1</dampingFactor>", "<dampingFactor>"),
        ("a", "<selfColide>true</selfColide>", "Did you mean 'selfCollide'?"),
        ("a", "<collision><surface><soft_contact/></surface></collision>", "<soft_contact>"),
        ("b", STATIC, "<static> on a link"),
        ("j", "<mu1>1</mu1>", "<mu1> in <gazebo> is unknown there"),
        ("gone", "<mu1>1</mu1>", "no link or joint"),
    ],
)
def test_the_same_holds_inside_a_urdfs_gazebo(tmp_path, reference, inside, text):
    parts = (urdf.link("a", mass=1), urdf.link("b", mass=1), urdf.joint("j", "continuous", "a", "b"))
    tuning = '<gazebo reference="a"><kp>1e6</kp><maxVel>1</maxVel></gazebo>'
    path = urdf.write_robot(tmp_path, *parts, tuning, element("gazebo", inside, reference=reference))
    (note,) = read_robot(path)[1]
    assert str(note.place) == f"{path}:6"
    assert text in note.text


def specified(folder, definition, depth=0):
    """An element with all that SDFormat's specification lets it hold, with no values."""
    made = etree.Element(definition.get("name"))
    for each in definition.iterfind("attribute"):
        made.set(each.get("name"), each.get("default", ""))
    for each in definition.iterchildren("element", "include"):
        inner = etree.parse(folder / each.get("filename")).getroot() if each.tag == "include" else each
        if inner.get("name") and depth < 10:
            made.append(specified(folder, inner, depth + 1))
    return made


@pytest.mark.gazebo
@pytest.mark.parametrize("version", [f"1.{minor}" for minor in range(4, 12)])
def test_no_element_of_the_specification_is_unknown(gazebo, version):
    folder = gazebo / "share/sdformat14" / version
    top = specified(folder, etree.parse(folder / "root.sdf").getroot())
    notes = Notes()
    Audit(notes).file(Element.root(top, version))
    assert len(notes.all()) > 3
    assert [each.text for each in notes.all() if "unknown" in each.text] == []
