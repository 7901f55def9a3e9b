"""A mistake gets an error with file, line and cause. A file past a limit is refused before it costs much."""

import tracemalloc

import pytest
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
    read_robot,
    read_world,
    write_model,
    write_world,
)

from sim_bridge import SimBridgeError
from sim_bridge.common import limits
from sim_bridge.common.errors import MissingAssetError


def hinge(*parts):
    return joint("j", "revolute", "a", "b", *parts)


def relative(name):
    return pose("0 0 0 0 0 0", relative_to=name)


IN_A_MODEL = {
    link("c", pose("0 0 nan 0 0 0")): "pose is 'nan'",
    link("c", pose("0 0 1e999 0 0 0")): "finite",
    link("c", pose("1 2 3")): "6 numbers, not 3",
    link("c", pose("0,5 0 0 0 0 0")): "decimals with a point",
    link("c", pose("0 0 0 0 0 0", rotation_format="quat_xyzw")): "7 numbers, not 6",
    link("c", pose("0 0 0 0 0 0 1", rotation_format="quat_wxyz")): "'euler_rpy' or 'quat_xyzw'",
    link("c", pose("0 0 0 0 0 0 1", rotation_format="quat_xyzw", degrees="true")): "cannot be in degrees",
    link("c", relative("bb")): "refers to 'bb'.*Did you mean 'b'",
    link("c", relative("c")): "cycle: c -> c",
    link("c", collision(box("1 -1 1"))): "size is '-1'",
    link("c", collision(box("1 1"))): "3 numbers, not 2",
    link("c", collision("<sphere><radius>big</radius></sphere>")): "radius is 'big'",
    link("c", collision("<mesh/>")): "needs a <uri>",
    link("c", collision("<plane><normal>0 0 0</normal></plane>")): "length 0",
    link("c", collision("<polyline><point>0 0</point></polyline>")): "3 different points",
    link("c", collision(box(), "<surface><friction><ode><mu>nan</mu></ode></friction></surface>")): "mu is 'nan'",
    link("c", "<inertial><mass>-1</mass></inertial>"): "mass is '-1'",
    link("c", '<inertial auto="true"/>'): "needs a <collision>",
    link("c", "<gravity>maybe</gravity>"): "gravity is 'maybe'",
    link("a"): "'a' is already defined at .*:2",
    frame("a"): "'a' is already defined",
    "<link/>": "needs the attribute 'name'",
    joint("j", "universal", "a", "b", axis("0 -2 0")): "axes of joint 'j' are parallel",
    hinge() + hinge(): "'j' is already defined",
    joint("j", "revolut", "a", "b"): "Did you mean 'revolute'",
    joint("j", "fixed", "a", "a"): "both its parent and its child",
    joint("j", "fixed", "a", "c"): "refers to 'c'",
    '<joint name="j" type="fixed"><parent>a</parent></joint>': "needs a <child>",
    hinge(axis("0 0 0")): "length 0",
    hinge(axis("0 0 1", expressed_in="c")): "refers to 'c'",
    hinge(axis("0 0 1", "<limit><lower>1</lower><upper>0</upper></limit>")): "no position between",
    hinge(axis("0 0 1", "<limit><effort>nan</effort></limit>")): "not a number",
    hinge(axis("0 0 1", '<mimic joint="j"/>')): "mimics in a circle",
    frame("f", relative("g")) + frame("g", relative("f")): "cycle: f -> g -> f",
    frame("f", relative("a"), attached_to="g") + frame("g", relative("a"), attached_to="f"): "attached.*cycle",
    model("n", link("l"), canonical_link="k") + frame("f", attached_to="n"): "refers to 'k'",
    include(""): "is empty",
    include("model://sun", "<placement_frame>a</placement_frame>"): "needs a <pose>",
    "<link name='c'></lnk>": "not well-formed",
}
IN_A_WORLD = {
    "<gravity>0 -9.8</gravity>": "3 numbers, not 2",
    "<physics><max_step_size>0</max_step_size></physics>": "greater than 0",
    "<spherical_coordinates><latitude_deg>91</latitude_deg></spherical_coordinates>": "latitude_deg is '91'",
    '<light name="l" type="neon"/>': "'directional', 'point' or 'spot'",
    model("m", link("l")): "'m' is already defined at .*:2",
    model("n", STATIC, link("l", collision(box("nan 1 1")))): "size is 'nan'",
    model("n", link("l"), canonical_link="k"): "refers to 'k'",
    model("n", link("l"), placement_frame="k"): "refers to 'k'",
    model("n", relative("o"), link("l")) + model("o", relative("n"), link("l")): "cycle: n -> o -> n",
    frame("f", relative("g")) + frame("g", relative("f")): "cycle: f -> g -> f",
    frame("f", attached_to="nobody"): "refers to 'nobody'",
    element("population", model("p", link("l")), name="p"): "needs a <box> or a <cylinder>",
    element("population", model("p", link("l")), box(), "<model_count>-1</model_count>", name="p"): "model_count",
}


@pytest.mark.parametrize("mistake", IN_A_MODEL, ids=IN_A_MODEL.values())
def test_a_mistake_in_an_included_model_names_that_file(tmp_path, mistake):
    path = write_model(tmp_path, "m", link("a"), link("b"), mistake)
    with pytest.raises(SimBridgeError, match=f"^{path}:4: .*{IN_A_MODEL[mistake]}"):
        read_world(write_world(tmp_path, include("model://m")))


@pytest.mark.parametrize("mistake", IN_A_WORLD, ids=IN_A_WORLD.values())
def test_a_mistake_in_a_world(tmp_path, mistake):
    path = write_world(tmp_path, model("m", link("l")), mistake)
    with pytest.raises(SimBridgeError, match=f"^{path}:3: .*{IN_A_WORLD[mistake]}"):
        read_world(path)


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("<model>\n<name>m</name></model>", ":1: it names no file"),
        ('<model>\n<sdf version="1.9">gone.sdf</sdf></model>', ":2: it names 'gone.sdf'"),
        ('<model>\n<sdf version="new">model.sdf</sdf></model>', ":2: the version is 'new'"),
    ],
)
def test_a_mistake_in_a_models_config(tmp_path, config, cause):
    write_model(tmp_path, "m", link("l")).with_name("model.config").write_text(config)
    with pytest.raises(SimBridgeError, match=f"sdf:2: .*model.config{cause}"):
        read_world(write_world(tmp_path, include("model://m")))


def test_one_error_lists_all_that_is_missing_and_the_command_that_fetches_it(tmp_path, monkeypatch):
    monkeypatch.setenv("GZ_FUEL_CACHE_PATH", str(tmp_path))
    fuel = "https://fuel.gazebosim.org/1.0/Maker/models/Shelf"
    inner = write_model(tmp_path, "room", include("model://lost_chair"))
    path = write_world(tmp_path, include(fuel), include(fuel), include("model://lost_desk"), include("model://room"))
    with pytest.raises(MissingAssetError) as caught:
        read_world(path)
    listed = [line for line in str(caught.value).splitlines() if line.startswith(" ")]
    starts = [f"{path}:2: '{fuel}'", f"{path}:4: 'model://lost_desk'", f"{inner}:2: 'model://lost_chair'"]
    assert [line.strip()[: len(start)] for line, start in zip(listed, starts, strict=True)] == starts
    assert str(caught.value).endswith(f"sim_bridge fetch {path}")


def test_a_cycle_of_includes_is_spelt_out(tmp_path):
    first = write_model(tmp_path, "first", link("l"), include("model://second"))
    second = write_model(tmp_path, "second", include("model://first"))
    with pytest.raises(SimBridgeError, match=f"^{second}:2: .*cycle: {first} -> {second} -> {first}"):
        read_robot(first)


def test_a_world_and_a_robot_are_not_taken_for_each_other(tmp_path):
    world = write_world(tmp_path)
    with pytest.raises(SimBridgeError, match="a world, not a robot"):
        read_robot(world)
    with pytest.raises(SimBridgeError, match=f"^{world}:1: this file is included, but holds no <model>"):
        read_world(write_world(tmp_path, include(str(world))))


def chain(folder, depth, width=1, core=None, around=lambda text: text):
    """Each file includes the one before it `width` times."""
    write_model(folder, "m0", core or link("l"))
    for level in range(1, depth):
        inner = (include(f"model://m{level - 1}", f"<name>n{index}</name>") for index in range(width))
        write_model(folder, f"m{level}", around("".join(inner)))
    return write_world(folder, include(f"model://m{depth - 1}"))


def deeply(text):
    return '<model name="n">' * 55 + text + "</model>" * 55


def entities(folder):
    doubling = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    path = write_world(folder, "<gravity>&e10;</gravity>")
    path.write_text(f'<!DOCTYPE sdf [<!ENTITY e0 "0 ">{doubling}]>{path.read_text()}')
    return path


def crowd(folder, *parts):
    return write_world(folder, element("population", model("m", link("l")), box(), *parts, name="p"))


LOOPS = "".join(joint(f"j{index}", "fixed", "a", "b") for index in range(600))
TOO_MUCH = {
    "deep includes": (lambda folder: chain(folder, limits.MAX_INCLUDE_DEPTH + 1), "deeper than the limit of 16"),
    "deep models": (lambda folder: chain(folder, 16, around=deeply), "deeper than the limit of 32"),
    "many links": (lambda folder: chain(folder, 12, 10), "40,000 models and links"),
    "many elements": (lambda folder: chain(folder, 4, 10, "<gui/>" * 2000), "1,000,000 elements"),
    "much text": (lambda folder: chain(folder, 4, 10, element("gui", "a" * 2**20)), "128 MiB"),
    "many shapes": (lambda folder: chain(folder, 3, 4, link("l", collision("<box/>") * 700)), "11,200 shapes"),
    "many loops": (lambda folder: chain(folder, 1, 1, link("a") + LOOPS), "599 moving"),
    "population": (lambda folder: crowd(folder, "<model_count>1000000000000</model_count>"), "40,000 models"),
    "grid": (
        lambda folder: crowd(folder, "<distribution><type>grid</type><rows>999</rows><cols>999</cols></distribution>"),
        "40,000 models",
    ),
    "entities": (entities, "not well-formed XML"),
}


@pytest.mark.parametrize("name", TOO_MUCH)
def test_past_a_limit_little_is_built(tmp_path, name):
    make, cause = TOO_MUCH[name]
    path = make(tmp_path)
    tracemalloc.start()
    try:
        with pytest.raises(SimBridgeError, match=rf"\.sdf:\d+: .*{cause}"):
            read_world(path)
        assert tracemalloc.get_traced_memory()[1] < 20 * 2**20
    finally:
        tracemalloc.stop()


def test_includes_may_be_as_deep_as_the_limit(tmp_path):
    world, _ = read_world(chain(tmp_path, limits.MAX_INCLUDE_DEPTH))
    assert world.models[0][0].root == "n0::" * 15 + "l"


def test_an_entity_reads_no_other_file(tmp_path):
    (tmp_path / "other").write_text("0 0 -1")
    path = write_world(tmp_path, "<gravity>&other;</gravity>")
    path.write_text(f'<!DOCTYPE sdf [<!ENTITY other SYSTEM "{tmp_path}/other">]>{path.read_text()}')
    with pytest.raises(SimBridgeError, match="not well-formed XML"):
        read_world(path)
