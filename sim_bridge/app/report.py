"""What `sim_bridge check` tells about a world and its robots."""

import math
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from sim_bridge.common.notes import Notes
from sim_bridge.common.topics import check_length
from sim_bridge.engine.core import Engine
from sim_bridge.engine.instance import Instance

_NOTE_KINDS = {"repair": "repairs", "warning": "warnings", "not_simulated": "not_simulated", "info": "remarks"}
_MOST_LISTED = 5


def describe_all(engine: Engine) -> dict[str, Any]:
    """Plain data, for JSON. `robots` has the world's own models too."""
    world = engine.world
    facts = {
        "file": world.place.file if engine.run.world else None,
        "timestep_s": engine.step_ns / 1e9,
        "gravity": world.facts.gravity,
        "static_models": [each.name for each in world.description.scenery] if world.description else [],
    }
    return {"world": facts | _by_kind(world.notes), "robots": list(map(describe, engine.instances.values()))}


def _by_kind(notes: Notes) -> dict[str, list[str]]:
    return {key: [str(note) for note in notes.all() if note.kind == kind] for kind, key in _NOTE_KINDS.items()}


def describe(instance: Instance) -> dict[str, Any]:
    """Plain data, for JSON. A limit that there is not is None."""
    for topic in instance.all_topics():
        check_length(topic)
    return {
        "name": instance.name,
        "file": instance.description.place.file,
        "base": "fixed" if instance.blueprint.fixed else "floating",
        "mass_kg": instance.blueprint.mass,
        "devices": [{"kind": each.tag.kind, "link": each.link, "package": each._package} for each in instance.devices],
        "topics": [
            {"name": topic.name, "type": topic.type, "direction": topic.direction, "rate_hz": topic.rate_hz}
            for topic in instance.all_topics()
        ],
        "joints": [_joint(instance, name) for name in instance.joints],
        **_by_kind(instance.notes),
    }


def _joint(instance: Instance, name: str) -> dict[str, Any]:
    joint, servo = instance.description.joints[name], instance.servos.get(name)
    facts: dict[str, Any] = {
        "name": name,
        "type": joint.type,
        "mimics": joint.mimic and joint.mimic.joint,
        "interfaces": [],
    }
    if servo:
        gains = servo.gains
        facts |= {"interfaces": list(servo.design.interfaces), "kp": gains.kp, "kv": gains.kv}
        facts |= {"computed_kp": gains.computed.kp, "computed_kv": gains.computed.kv}
        facts["force_range"] = servo.force_range if math.isfinite(servo.force_range[1]) else None
    return facts


def print_all(facts: dict[str, Any], console: Console) -> None:
    """What `describe_all` gave. Where loose objects are many, they share one line."""
    world, robots = facts["world"], facts["robots"]
    if world["file"]:
        scenery = f", {len(world['static_models'])} static models" if world["static_models"] else ""
        console.print(Text(f"{world['file']}: steps of {world['timestep_s']:g} s{scenery}\n", style="bold"))
        _print_notes(world, console)
    plain = {
        each["name"]: each for each in robots if not any(map(each.get, ("devices", "joints", *_NOTE_KINDS.values())))
    }
    if len(plain) > _MOST_LISTED:
        console.print(Text(f"{len(plain)} loose objects, such as {', '.join([*plain][:_MOST_LISTED])}\n", style="bold"))
        robots = [each for each in robots if each["name"] not in plain]
    for robot in robots:
        print_tables(robot, console)


def print_tables(robot: dict[str, Any], console: Console) -> None:
    """Names are printed whole, and never taken for markup."""

    def show(headings: tuple[str, ...], rows: list[list[Any]]) -> None:
        table = Table(*headings, box=None, pad_edge=False, header_style="bold")
        for column in table.columns:
            column.overflow = "fold"
        for row in rows:
            table.add_row(*(Text(f"{cell:.4g}" if isinstance(cell, float) else str(cell or "")) for cell in row))
        if rows:
            console.print(table, "")

    console.print(Text(f"{robot['name']}: {robot['base']} base, {robot['mass_kg']:.4g} kg\n", style="bold"))
    show(("Device", "Link", "Package"), [list(device.values()) for device in robot["devices"]])
    show(("Topic", "Type", "Direction", "Hz"), [list(topic.values()) for topic in robot["topics"]])
    rows = [
        [
            joint["name"],
            " ".join(joint["interfaces"]) or (f"mimics {joint['mimics']}" if joint["mimics"] else "passive"),
            *(joint.get(key) for key in ("kp", "kv", "computed_kp", "computed_kv")),
        ]
        for joint in robot["joints"]
    ]
    show(("Joint", "Commands", "kp", "kv", "Computed kp", "Computed kv"), rows)
    _print_notes(robot, console)


def _print_notes(facts: dict[str, Any], console: Console) -> None:
    for key in filter(facts.get, _NOTE_KINDS.values()):
        console.print(Text(key.replace("_", " ").capitalize(), style="bold"))
        console.print(Text("".join(f"{note}\n" for note in facts[key])), soft_wrap=True)
