"""The benchmark's problems with closed forms, and its skid-steered bases."""

import shutil
import subprocess

import pytest

from benchmarks.contact import engines, skid
from benchmarks.contact.arms import RIGS, Arm
from benchmarks.contact.grasps import trial
from benchmarks.contact.problems import problems

STEPS_S = (0.001, 0.002, 0.004)
BASES = list(zip(skid.BASES, (0.77, 0.71, 0.67, 0.70), strict=True))
"""With its share of 1 rad/s in Gazebo Harmonic."""


@pytest.mark.parametrize("step_s", STEPS_S)
def test_each_problem_is_within_5_percent(tmp_path, step_s):
    errors = {each.name: each.error(engines.in_sim_bridge(each, step_s, tmp_path)) for each in problems(tmp_path)}
    assert {name: error for name, error in errors.items() if not error < 0.05} == {}


@pytest.mark.parametrize(("rate_rad_s", "step_s"), [(0.1, 0.001), (1, 0.002), (8, 0.004), (2, 0.01)])
@pytest.mark.parametrize(("base", "in_gazebo"), BASES)
def test_a_skid_steered_base_turns_as_in_gazebo_without_hopping(tmp_path, base, in_gazebo, rate_rad_s, step_s):
    turning = skid.turning(base, rate_rad_s)
    track = engines.in_sim_bridge(turning, step_s, tmp_path)
    assert turning.error(track) == pytest.approx(in_gazebo, rel=0.15)
    assert skid.hop_m(track) < 2e-4


@pytest.mark.gazebo
@pytest.mark.parametrize(("base", "recorded"), BASES)
def test_gazebo_turns_as_recorded(gazebo, tmp_path, base, recorded):
    if not shutil.which("ip") or subprocess.run(["unshare", "-rn", "true"], check=False).returncode:
        pytest.skip("needs ip, and the right to make a network namespace")
    turning = skid.turning(base, 1.0)
    assert turning.error(engines.in_gazebo(gazebo, turning, 0.001, tmp_path)) == pytest.approx(recorded, abs=0.01)


@pytest.mark.parametrize(("step_s", "seeds"), [(0.001, [0]), (0.002, [3, 5]), (0.004, [1, 2, 4])])
@pytest.mark.parametrize("rig", RIGS, ids=lambda rig: rig.name)
def test_a_sample_gripper_picks_swings_and_places_20_g_and_its_payload(shared, tmp_path, rig, step_s, seeds):
    arm = Arm(rig, shared / "robots", tmp_path, step_s)
    assert [outcome for seed in seeds if not (outcome := trial(arm, seed, tmp_path)).is_success] == []
