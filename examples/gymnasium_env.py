"""A Gymnasium vector environment on a `Batch`: the demo rover must push a crate over a line.

Each episode draws the crate's mass, friction and place, and the rover's heading. To score a scripted policy:

    python examples/gymnasium_env.py 64
"""

import sys
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from sim_bridge import Batch

ROVER = Path(__file__).resolve().parents[1] / "config/rover.urdf"
ACTION_HZ, EPISODE_ACTIONS = 10, 100
TOP_RAD_S, LINE_M = 8.0, 2.0
RAYS, REACH_M = 16, 5.0
FEELERS = {
    "type": "lidar",
    "link": "base_link",
    "xyz": [0.3, 0, 0.2],
    "motion_distortion": False,
    "profile": {"rate_hz": ACTION_HZ, "columns": RAYS, "horizontal_deg": [-75, 75], "range_m": [0.01, REACH_M]},
}
CRATE = {"shape": "box", "name": "crate", "size": (0.5, 0.5, 0.4), "mass": 1.0, "xyz": (1, 0, 0.2)}

Info = dict[str, Any]


class PushVectorEnv(VectorEnv):
    """An action is the two wheels' speeds. The reward is the metres by which the crate nears the line at x = 2.

    An observation has the lidar's ranges, the crate's place as the rover sees it, and the cosine and sine of the
    rover's heading. A copy that has ended is reset in the next step, which ignores its action.
    """

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(self, num_envs: int = 1, max_episode_steps: int = EPISODE_ACTIONS) -> None:
        self.num_envs = num_envs
        self.single_action_space = Box(-1, 1, (2,), np.float32)
        self.single_observation_space = Box(-1, 1, (RAYS + 4,), np.float32)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.batch = Batch(ROVER, copies=num_envs, sensors=[FEELERS], objects=[CRATE])
        self.generators = [seeding.np_random()[0] for _ in range(num_envs)]
        """Each copy draws from its own, so that its episodes do not depend on the others'."""
        self._crate = self.batch.robot("crate")
        self._longest = max_episode_steps
        self._ages = np.zeros(num_envs, int)
        self._has_ended = np.zeros(num_envs, bool)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[np.ndarray, Info]:
        super().reset(seed=seed)
        if seed is not None:
            self.generators = [seeding.np_random(seed + copy)[0] for copy in range(self.num_envs)]
        self.batch.reset()
        self._has_ended[:] = True
        return self.step(np.zeros((self.num_envs, 2)))[0], {}

    def step(self, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, Info]:
        is_new = self._has_ended
        self._draw_episodes(np.flatnonzero(is_new))
        speeds = np.where(is_new[:, np.newaxis], 0, TOP_RAD_S * np.clip(actions, -1, 1))
        self.batch.joint("left_wheel_joint").command(velocity=speeds[:, 0])
        self.batch.joint("right_wheel_joint").command(velocity=speeds[:, 1])
        before = self._crate.link().position[:, 0]
        self.batch.step(round(1 / ACTION_HZ / self.batch.timestep))  # a new episode's first scan comes in this time too
        after = self._crate.link().position[:, 0]
        self._ages = np.where(is_new, 0, self._ages + 1)
        terminated, truncated = after > LINE_M, self._ages >= self._longest
        self._has_ended = terminated | truncated
        return self._observe(), np.where(is_new, 0.0, after - before), terminated, truncated, {}

    def _draw_episodes(self, copies: np.ndarray) -> None:
        lowest, highest = (0.5, 0.2, 0.9, -0.3, -0.6), (4.0, 0.8, 1.3, 0.3, 0.6)
        drawn = np.reshape([self.generators[copy].uniform(lowest, highest) for copy in copies], (-1, 5))
        mass, friction, x, y, heading = drawn.T
        self._crate.link().set_mass(mass, envs_idx=copies)
        self._crate.link().set_friction(friction, envs_idx=copies)
        self._crate.set_start(xyz=np.column_stack([x, y, np.full_like(x, 0.2)]), envs_idx=copies)
        self.batch.set_start(rpy=np.outer(heading, (0, 0, 1)), envs_idx=copies)

    def _observe(self) -> np.ndarray:
        rover = self.batch.link()
        ranges = self.batch.sensor("base_link").read().ranges
        crate_R = np.einsum("nij,ni->nj", rover.rotation, self._crate.link().position - rover.position)
        observed = np.hstack([ranges / REACH_M, crate_R[:, :2] / REACH_M, rover.rotation[:, :2, 0]])
        return observed.clip(-1, 1).astype(np.float32)


class PushEnv(gymnasium.Env):
    """One copy, for what takes no vector environment, such as Gymnasium's `check_env`."""

    def __init__(self) -> None:
        self._one = PushVectorEnv(1, max_episode_steps=sys.maxsize)  # `gymnasium.make` adds the time limit
        self.action_space, self.observation_space = self._one.single_action_space, self._one.single_observation_space

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[np.ndarray, Info]:
        super().reset(seed=seed)
        self._one.generators = [self.np_random]
        return self._one.reset()[0][0], {}

    def step(self, action: np.ndarray) -> tuple[np.ndarray, float, bool, bool, Info]:
        observations, rewards, terminated, _, _ = self._one.step(np.asarray(action)[np.newaxis])
        return observations[0], float(rewards[0]), bool(terminated[0]), False, {}


gymnasium.register("Push-v0", PushEnv, vector_entry_point=PushVectorEnv, max_episode_steps=EPISODE_ACTIONS)


def head_for_the_crate(observations: np.ndarray) -> np.ndarray:
    """A policy to beat."""
    turn = np.arctan2(observations[:, RAYS + 1], observations[:, RAYS])
    return np.column_stack([0.7 - turn, 0.7 + turn]).clip(-1, 1)


def main(copies: int) -> None:
    envs = gymnasium.make_vec("Push-v0", num_envs=copies)
    observations, _ = envs.reset(seed=0)
    won = lost = 0
    for _ in range(EPISODE_ACTIONS):
        observations, _, terminated, truncated, _ = envs.step(head_for_the_crate(observations))
        won += terminated.sum()
        lost += (truncated & ~terminated).sum()
    print(f"{won} of {won + lost} episodes ended with the crate over the line.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 16)
