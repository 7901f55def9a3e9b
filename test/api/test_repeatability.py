import pytest
from support.machines import cube, pendulum, run_for
from support.rover import CONFIG, SENSORS, carry_the_red_box, drive, fingerprint, noisy_rover

from sim_bridge import SimBridgeError, Simulation


def start(folder, seed=3):
    sim = Simulation(CONFIG / "workshop.xml", seed=seed)
    return sim, sim.spawn(noisy_rover(folder))


def test_result_depends_on_the_seed_and_not_on_who_reads_or_how_steps_are_grouped(tmp_path):
    def result(*, seed=3, watched=False):
        sim, rover = start(tmp_path, seed)
        carry_the_red_box(sim, rover)
        for _ in range(150 if watched else 0):
            sim.step()
            assert all(rover.sensor(link).read() and rover.sensor(link).read_ground_truth() for link in SENSORS)
            assert sim.data.ncon
        sim.step(0 if watched else 150)
        return fingerprint(sim, rover)

    plain, reseeded = result(), result(seed=4)
    assert result(watched=True) == plain
    assert reseeded[:2] == plain[:2]
    assert sum(one != other for one, other in zip(plain, reseeded, strict=True)) >= 6


def test_reset_repeats_the_first_run_twenty_times(tmp_path):
    sim, rover = start(tmp_path)
    results = set()
    for _ in range(20):
        carry_the_red_box(sim, rover)
        assert rover.gripper("gripper_link").holding == "red_box"
        results.add(tuple(fingerprint(sim, rover)))
        rover.thruster("thruster_link").force = 50
        sim.reset()
    assert len(results) == 1
    assert (sim.time, rover.gripper("gripper_link").holding, rover.sensor("imu_link").read()) == (0, None, None)
    run_for(sim, 1)
    assert rover.link("base_link").position == pytest.approx((0, 0, 0), abs=1e-3)


def test_reset_can_let_time_run_on(tmp_path):
    sim, rover = start(tmp_path)
    drive(rover, 5, 5)
    run_for(sim, 1)
    sim.reset(keep_time=True)
    run_for(sim, 0.1)
    assert (sim.time, rover.sensor("lidar_link").read().stamp) == pytest.approx((1.1, 1.0))
    assert rover.link("base_link").position == pytest.approx((0, 0, 0), abs=1e-3)


def test_divergence_names_the_joint_and_keeps_the_last_good_state(tmp_path):
    sim = Simulation()
    falling = sim.spawn(cube(tmp_path), xyz=(3, 0, 100)).link("body")
    hinge = sim.spawn(pendulum(tmp_path, "effort", lower=0, upper=0, effort=0)).joint("hinge")
    run_for(sim, 1)
    hinge.command(effort=1e9)
    height = falling.position[2]
    with pytest.raises(SimBridgeError, match=r"diverged at 1\.000 s, at joint 'pendulum/hinge'.*effort of 1e\+09"):
        sim.step(10)
    assert (sim.time, falling.position[2], hinge.velocity) == (1, height, pytest.approx(0))
    hinge.command()
    run_for(sim, 1)
    assert falling.position[2] == pytest.approx(100 - 9.81 * 2, abs=0.05)
