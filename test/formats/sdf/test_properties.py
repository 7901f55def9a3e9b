"""What holds for any file. The examples are the same in each run; FUZZ_ROUNDS=100 makes the search longer."""

import copy
import os
import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from support.random_sdf import RandomWorld
from support.sdf import read_world
from support.sdf_facts import differences, facts_of

from sim_bridge import SimBridgeError
from sim_bridge.formats.sdf.known import KNOWN

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "2"))
EVERYTHING = Path(__file__).with_name("everything.sdf")
TAGS = sorted({tag for contents in KNOWN.values() for tag in contents.read.split()})
ATTRIBUTES = sorted({name for contents in KNOWN.values() for name in contents.attributes.split()})
NUMBERS = st.sampled_from(["0", "1", "-1", "0.5", "1e-300", "1e14", "1e300", "nan", "-inf"])
WORDS = st.sampled_from(
    ["", " ", "world", "__model__", "a", "b", "arm", "arm::a", "::", "arm::", "true", "é", "0x", "model://", "fixed"]
)
VALUES = WORDS | st.lists(NUMBERS, min_size=1, max_size=7).map(" ".join)
PLACES = st.integers(0, 10_000)
DAMAGE = st.one_of(
    st.tuples(st.just("text"), PLACES, VALUES),
    st.tuples(st.just("tag"), PLACES, st.sampled_from(TAGS)),
    st.tuples(st.just("attribute"), PLACES, st.tuples(st.sampled_from(ATTRIBUTES), WORDS)),
    st.tuples(st.just("own attribute"), PLACES, WORDS),
    st.tuples(st.just("copy"), PLACES, PLACES),
    st.tuples(st.just("remove"), PLACES, st.none()),
)


def seeded(examples):
    return settings(max_examples=examples * ROUNDS, derandomize=True, database=None, deadline=None)


@seeded(15)
@given(st.integers(0, 2**32))
def test_a_part_is_where_it_was_put_whichever_frames_say_so(seed):
    with tempfile.TemporaryDirectory() as folder:
        world = RandomWorld(Path(folder), seed)
        assert differences(facts_of(world.path), world.expected) == []


@seeded(8)
@given(st.integers(0, 2**32))
def test_the_text_of_a_worlds_model_describes_it_with_no_other_file(seed):
    with tempfile.TemporaryDirectory() as folder:
        world = RandomWorld(Path(folder), seed)
        texts = [robot.text for robot, _ in read_world(world.path)[0].models]
    facts = {}
    for text in texts:
        with tempfile.NamedTemporaryFile("w", suffix=".sdf") as file:
            print(text, file=file, flush=True)
            facts |= facts_of(Path(file.name))
    assert differences(facts, world.expected) == []


def damage(top, kind, place, value):
    nodes = list(top.iterdescendants(etree.Element)) or [etree.SubElement(top, "world")]
    nodes = [each for each in nodes if each.attrib] or nodes if kind == "own attribute" else nodes
    node = nodes[place % len(nodes)]
    match kind:
        case "text":
            node.text = value
        case "tag":
            node.tag = value
        case "attribute":
            node.set(*value)
        case "own attribute":
            node.attrib.update(dict.fromkeys(node.keys()[-1:], value))
        case "copy":
            nodes[value % len(nodes)].getparent().append(copy.deepcopy(node))
        case "remove":
            node.getparent().remove(node)


def test_the_world_to_be_damaged_is_whole():
    world, notes = read_world(EVERYTHING)
    assert (len(world.models), len(world.scenery), notes) == (2, 4, [])


@seeded(150)
@given(st.lists(DAMAGE, min_size=1, max_size=3))
def test_a_damaged_world_is_read_or_refused_with_its_place(changes):
    top = etree.parse(EVERYTHING).getroot()
    for change in changes:
        damage(top, *change)
    with tempfile.NamedTemporaryFile(suffix=".sdf") as file:
        Path(file.name).write_bytes(etree.tostring(top))
        try:
            read_world(Path(file.name))
        except SimBridgeError as error:
            refusal = str(error)
        else:
            return
    assert refusal.startswith((f"{file.name}:", "model://")), refusal
