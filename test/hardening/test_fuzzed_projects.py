"""A Gazebo project with one damaged file runs, or is refused with that file's name. See `support.damage`."""

import json
import random

import pytest
from lxml import etree
from ruamel.yaml import YAML
from support.damage import SEEDS, damage_text, damage_xml, damaged_bytes, damaged_values, exercise

from sim_bridge import PhysicsError, SimBridgeError, Simulation

SCRIPT = "boat/materials/scripts/boat.material"


def refusal(config):
    """Physics may give up on absurd values, and then names a body and no file."""
    try:
        exercise(Simulation.from_config(config))
    except PhysicsError:
        return None
    except SimBridgeError as error:
        return str(error)
    return None


def damaged(name, clean, rng):
    if rng.random() < 0.15 or name.endswith(".png"):
        return damaged_bytes(clean, rng)
    if name.endswith(".yaml"):
        return json.dumps(damaged_values(YAML(typ="safe").load(clean), rng), indent=1).encode()
    if name == SCRIPT:
        lines = clean.decode().splitlines()
        index = rng.randrange(len(lines))
        lines[index] = rng.choice([damage_text(lines[index], rng), rng.choice(lines)])
        return "\n".join(lines).encode()
    root = etree.fromstring(clean)
    for _ in range(rng.randint(1, 3)):
        damage_xml(root, rng)
    return etree.tostring(root)


def test_the_project_to_be_damaged_is_whole(project, caplog):
    sim = Simulation.from_config(project / "run.yaml")
    exercise(sim)
    assert ["in tesla" in record.message for record in caplog.records if record.levelname == "WARNING"] == [True]
    assert len(sim.robot("ferry")._instance.sensors) == 10  # the lidar gives a scan and a cloud
    assert refusal(project / "indoors.yaml") is None


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "name", ["harbour.sdf", "boat/boat.sdf", "boat/model.config", SCRIPT, "bridge.yaml", "map.yaml", "map.png"]
)
def test_a_damaged_file(project, name, seed):
    rng, clean = random.Random(f"{name}{seed}"), (project / name).read_bytes()
    for _ in range(12 if name.endswith(".sdf") else 4):
        (project / name).write_bytes(damaged(name, clean, rng))
        message = refusal(project / ("indoors.yaml" if name.startswith("map") else "run.yaml"))
        assert message is None or str(project) in message, message


def test_air_speed_is_zero_where_there_is_no_air(project):
    world = project / "harbour.sdf"
    world.write_text(world.read_text().replace("<elevation>2<", "<elevation>1e9<"))
    sim = Simulation(world)
    sim.step(12)
    (pitot,) = (each for each in sim.robot("ferry")._instance.sensors if each.kind == "air_speed")
    assert pitot.read(ideal=False).speed == 0
