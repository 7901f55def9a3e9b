"""examples/gymnasium_env.py, judged by Gymnasium."""

import runpy
import warnings
from pathlib import Path

import numpy as np
import pytest

gymnasium = pytest.importorskip("gymnasium", reason="needs the extra 'gym'")


@pytest.fixture(scope="module")
def example():
    yield runpy.run_path(str(Path(__file__).parents[2] / "examples/gymnasium_env.py"))
    del gymnasium.registry["Push-v0"]


@pytest.mark.usefixtures("example")
def test_one_copy_passes_gymnasiums_checker_with_no_warning():
    from gymnasium.utils.env_checker import check_env

    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        check_env(gymnasium.make("Push-v0").unwrapped)


def test_vector_environment_is_what_gymnasium_makes_of_single_ones(example):
    """Through episodes that are won at different times, and that run out."""
    from gymnasium.utils.env_checker import data_equivalence

    made = [
        gymnasium.make_vec("Push-v0", 3, vectorization_mode=mode, max_episode_steps=45)
        for mode in ("vector_entry_point", "sync")
    ]
    assert isinstance(made[0], example["PushVectorEnv"])
    assert made[0].metadata["autoreset_mode"] == made[1].metadata["autoreset_mode"]
    assert (made[0].action_space, made[0].observation_space) == (made[1].action_space, made[1].observation_space)
    ours, theirs = map(gymnasium.wrappers.vector.RecordEpisodeStatistics, made)
    observations, _ = ours.reset(seed=3)
    assert data_equivalence(observations, theirs.reset(seed=3)[0], exact=True)
    assert (observations[:, : example["RAYS"]].min(axis=1) < 0.25).all(), "the lidar sees the crate"
    ends = np.zeros((2, 3), int)
    for _ in range(90):
        actions = (example["head_for_the_crate"](observations) * [[1], [1.3], [0.2]]).clip(-1, 1).astype(np.float32)
        result = ours.step(actions)
        assert data_equivalence(result[:4], theirs.step(actions)[:4], exact=True)
        observations = result[0]
        assert observations in ours.observation_space
        ends += result[2:4]
    assert (ends[0, :2].min() > 0, ends[:, 2].tolist()) == (True, [0, 1])
    assert list(ours.return_queue) == list(theirs.return_queue)
