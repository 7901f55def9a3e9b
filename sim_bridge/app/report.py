"""What `sim_bridge check` tells about the robots of a world."""

import math
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from sim_bridge.common.topics import check_length
from sim_bridge.engine.instance import Instance

_NOTE_KINDS = {"repair": "repairs", "warning": "warnings", "not_simulated": "not_simulated", "info": "remarks"}


def describe(instance: Instance) -> dict[str, Any]:
    """Plain data, for JSON. A limit that there is not is None."""
    notes = instance.notes.all()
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
        **{key: [str(note) for note in notes if note.kind == kind] for kind, key in _NOTE_KINDS.items()},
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
    for key in filter(robot.get, _NOTE_KINDS.values()):
        console.print(Text(key.replace("_", " ").capitalize(), style="bold"))
        console.print(Text("".join(f"{note}\n" for note in robot[key])), soft_wrap=True)
