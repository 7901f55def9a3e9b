"""Seeded damage to XML, to nested values and to bytes. FUZZ_ROUNDS=100 gives more seeds."""

import copy
import os

import numpy as np

from sim_bridge.formats.urdf.publishing import published_urdf

SEEDS = range(int(os.environ.get("FUZZ_ROUNDS", "2")))
NUMBERS = [
    "0",
    "-0",
    "1",
    "-1",
    "2",
    "0.5",
    "1e-300",
    "1e-30",
    "1e-9",
    "1e5",
    "1e9",
    "1e14",
    "-1e14",
    "1e300",
    "nan",
    "inf",
]
WORDS = [
    "",
    " ",
    "a",
    "world",
    "base",
    "left",
    "arm",
    "true",
    "1,5",
    "1 2",
    "0 0 0",
    "/",
    "//",
    "~",
    "é",
    "*",
    "%s",
    "{}",
]
WORDS += ["fixed", "floating", "planar", "prismatic", "imu", "camera", "contact", "package://", "file:///", "x" * 5000]
VALUES = [*WORDS, None, True, 0, -1, 1.5, 1e-30, 1e14, 1e300, 10**30, [], {}, [[]], [0, 0], [1e9] * 3, {"a": {}}, "\0"]
JUNK = (None, "", "nothing", -1, 0, 1e300, float("nan"), float("inf"), True, [], [1, [2]], ["a"], {}, {"a": 1})
JUNK += (b"x", 1j, np.zeros((2, 2)), (0, 0), ("1", "x", "3"), object())
"""For arguments."""


def exercise(sim):
    """Commands every joint, steps, and reads every sensor."""
    for robot in map(sim.robot, sim.robots):
        published_urdf(robot._instance.description)
        for each in map(robot.joint, robot.joints):
            each.command(**dict.fromkeys({"position", "velocity"} & set(each.interfaces), 0.5))
    sim.step(12)
    for robot in map(sim.robot, sim.robots):
        for device in robot._instance.sensors:
            device.read(ideal=False)
    assert np.isfinite(sim.data.qpos).all()


def damage_text(text, rng):
    words = text.split()
    if words and words[0][-1].isdigit() and rng.random() < 0.85:
        words[rng.randrange(len(words))] = rng.choice(NUMBERS)
        return " ".join(words)
    return rng.choice(WORDS)


def damage_xml(root, rng):
    node, how = rng.choice(list(root.iter())[1:]), rng.random()
    if how < 0.1:
        node.getparent().remove(node)
    elif how < 0.15:
        rng.choice([node.getparent(), rng.choice(list(root.iter()))]).append(copy.deepcopy(node))
    elif node.attrib and how < 0.2:
        del node.attrib[rng.choice(node.keys())]
    elif node.attrib:
        key = rng.choice(node.keys())
        node.set(key, damage_text(node.get(key), rng))
    else:
        node.text = damage_text(node.text or "", rng)


def damaged_values(values, rng):
    """A copy of nested lists and dicts, with one item replaced or left out."""
    if not (values and isinstance(values, dict | list)) or rng.random() < 0.05:
        return copy.deepcopy(rng.choice(VALUES))
    values, key = copy.copy(values), rng.choice(list(values) if isinstance(values, dict) else range(len(values)))
    values[key] = damaged_values(values[key], rng)
    if rng.random() < 0.05:
        del values[key]
    return values


def damaged_bytes(content, rng):
    start = rng.randrange(len(content))
    insert = rng.choice(
        [b"", rng.randbytes(2), *(each.encode() for each in (*"&*!<>{[\"'-:\n", "!!set ", "<<: ", "9e99"))]
    )
    return content[:start] + insert + content[start + rng.choice([0, 1, 5, len(content)]) :]
