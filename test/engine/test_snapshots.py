import numpy as np
import pytest
from support.machines import cube
from support.rover import CONFIG, carry_the_red_box, fingerprint, noisy_rover

from sim_bridge import SimBridgeError, Simulation

WORKSHOP = CONFIG / "workshop.xml"


@pytest.fixture
def saved(tmp_path):
    """A rover in mid-turn and mid-scan, with a box in its grip and its thruster on."""
    sim = Simulation(WORKSHOP, seed=9)
    sim.spawn(cube(tmp_path), xyz=(-1, 0, 0.05))
    rover = sim.spawn(noisy_rover(tmp_path), joints={"lift_joint": {"kp": 900, "damping": 3}})
    carry_the_red_box(sim, rover)
    rover.thruster("thruster_link").force = 5
    sim.save(tmp_path / "state")
    return sim, rover, tmp_path / "state"


def future(sim):
    now = fingerprint(sim, sim.robot("rover"))
    sim.step(60)
    return sim.time, now, fingerprint(sim, sim.robot("rover"))


def test_restored_run_goes_on_bit_for_bit_and_handles_stay_valid(saved, tmp_path):
    sim, rover, path = saved
    expected = future(sim)
    rover.gripper("gripper_link").open()
    sim.delete("cube")
    sim.spawn(cube(tmp_path), name="intruder", xyz=(-2, 0, 0.05))
    sim.step(77)
    sim.restore(path)
    assert (sim.robots, rover.gripper("gripper_link").holding) == (["cube", "rover"], "red_box")
    assert future(sim) == expected


def test_snapshot_brings_its_robots_and_seed_to_a_new_simulation(saved, tmp_path):
    sim, _, path = saved
    (tmp_path / "rover.urdf").unlink()
    other = Simulation(WORKSHOP)
    other.restore(path)
    assert future(other) == future(sim)
    assert other.robot("rover").joint("lift_joint").gains.kp == 900
    other.reset()
    assert other.robot("cube").link("body").position == pytest.approx((-1, 0, 0.05))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [({}, "workshop.xml, which differs"), ({"world": WORKSHOP, "timestep": 0.001}, "timestep of 0.002, not 0.001")],
)
def test_snapshot_of_another_world_is_refused(saved, arguments, cause):
    with pytest.raises(SimBridgeError, match=cause):
        Simulation(**arguments).restore(saved[2])


def rewritten(path, change):
    with np.load(path) as file:
        arrays = dict(file)
    change(arrays)
    np.savez(path.with_suffix(".npz"), **arrays)
    return path.with_suffix(".npz")


def from_the_future(arrays):
    arrays["header"] = np.frombuffer(arrays["header"].tobytes().replace(b'"version":1', b'"version":2'), np.uint8)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (from_the_future, "version 2, and this sim_bridge reads 1"),
        (lambda arrays: arrays.pop("physics/qvel"), "'physics/qvel' does not fit"),
        (lambda arrays: arrays["physics/qpos"].fill(np.nan), "not finite"),
        (lambda arrays: arrays.pop("header"), "not a snapshot"),
    ],
)
def test_bad_snapshot_leaves_the_run_unchanged(saved, change, cause):
    sim, rover, path = saved
    sim.step(10)
    before = fingerprint(sim, rover)
    with pytest.raises(SimBridgeError, match=cause):
        sim.restore(rewritten(path, change))
    assert fingerprint(sim, rover) == before


def test_failed_save_names_the_file_and_leaves_nothing(saved, tmp_path):
    (tmp_path / "taken/inside").mkdir(parents=True)
    before = set(tmp_path.iterdir())
    with pytest.raises(SimBridgeError, match="taken: cannot be written"):
        saved[0].save(tmp_path / "taken")
    assert set(tmp_path.iterdir()) == before
