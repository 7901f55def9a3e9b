"""Three sample grippers, each on an arm that can point it down at a place."""

from pathlib import Path
from typing import NamedTuple

import mujoco
import numpy as np
from scipy.optimize import least_squares

from sim_bridge import Simulation

_LIMIT = '<limit lower="-4" upper="4" effort="2000" velocity="3"/>'
_MASS = '<inertial><mass value="2"/><inertia ixx="0.02" iyy="0.02" izz="0.02" ixy="0" ixz="0" iyz="0"/></inertial>'
_CRANE = (
    ("swing", "revolute", "0 0 1"),
    ("reach", "prismatic", "1 0 0"),
    ("lift", "prismatic", "0 0 1"),
    ("twist", "revolute", "0 0 1"),
)


class Rig(NamedTuple):
    """`grasp`, and the axes `ahead` and `across`, are in the frame of the link `hand`. Ranges are (least, most)."""

    name: str
    home: dict[str, float]
    hand: str
    grasp: tuple[float, float, float]
    ahead: int
    across: int
    finger: str
    open_and_closed: tuple[float, float]
    payload_kg: float
    reach_m: tuple[float, float]
    width_m: tuple[float, float]
    can_twist: bool = True


_PANDA = {f"panda_joint{n}": angle for n, angle in enumerate((0, 0, 0, -2.0, 0, 2.0, 0.8), start=1)}
_MANIPULATOR = {"joint1": 0, "joint2": 0, "joint3": 0, "joint4": 1.5}
_ROBOTIQ = {"swing": 0, "reach": 0.4, "lift": 0.3, "twist": 1.57}
RIGS = (
    Rig(
        "open_manipulator_x",
        _MANIPULATOR,
        "link5",
        (0.126, 0, 0),
        0,
        1,
        "gripper_left_joint",
        (0.019, -0.01),
        0.5,
        (0.13, 0.19),
        (0.025, 0.045),
        can_twist=False,
    ),
    Rig(
        "robotiq_2f85",
        _ROBOTIQ,
        "robotiq_85_base_link",
        (0, 0, 0.14),
        2,
        0,
        "robotiq_85_left_knuckle_joint",
        (0, 0.8),
        5,
        (0.3, 0.5),
        (0.02, 0.06),
    ),
    Rig(
        "isaac_panda",
        _PANDA,
        "panda_hand",
        (0, 0, 0.1034),
        2,
        1,
        "panda_finger_joint1",
        (0.04, 0),
        3,
        (0.35, 0.55),
        (0.02, 0.055),
    ),
)


def _on_a_crane(description: Path, scratch: Path) -> Path:
    """A copy of the lone gripper's URDF, in which it hangs from four joints."""
    parts, parent = [], "world"
    for name, kind, axis in _CRANE:
        parts.append(f'<link name="{name}">{_MASS}</link><joint name="{name}" type="{kind}">{_LIMIT}')
        parts.append(f'<parent link="{parent}"/><child link="{name}"/><axis xyz="{axis}"/></joint>')
        parent = name
    parts.append(f'<link name="flange"/><joint name="flange" type="fixed"><origin rpy="{np.pi} 0 0"/>')
    parts.append(f'<parent link="{parent}"/><child link="flange"/></joint></robot>')
    text = description.read_text().replace('<parent link="world"', '<parent link="flange"')
    (scratch / "crane.urdf").write_text(text.replace("</robot>", "".join(parts)))
    return scratch / "crane.urdf"


class Arm:
    """A rig in a simulation of its own. `folder` has `NAME/robot.urdf` and `NAME/packages`."""

    def __init__(self, rig: Rig, folder: Path, scratch: Path, step_s: float) -> None:
        self.rig, self.sim = rig, Simulation(timestep=step_s)
        description, added = folder / rig.name / "robot.urdf", {}
        if rig.home is _ROBOTIQ:
            description, added = _on_a_crane(description, scratch), dict.fromkeys(rig.home, "position")
        packages = [folder / rig.name / "packages"]
        self.robot = self.sim.spawn(description, name="arm", fixed=True, actuate=added, package_paths=packages)
        self._joints = [self.robot.joint(name) for name in rig.home]
        self._goal = np.array([*rig.home.values()], float)

    def solve(self, grasp_W: np.ndarray, yaw: float) -> np.ndarray:
        """Joint positions at which the hand points down there, and its fingers close across that heading."""
        model, rig = self.sim.model, self.rig
        data = mujoco.MjData(model)
        addresses, hand = [model.joint(f"arm/{name}").qposadr[0] for name in rig.home], data.body(f"arm/{rig.hand}")

        def miss(positions: np.ndarray) -> np.ndarray:
            data.qpos[addresses] = positions
            mujoco.mj_kinematics(model, data)
            R_WH = hand.xmat.reshape(3, 3)
            askew = R_WH[:, rig.across] @ (np.cos(yaw), np.sin(yaw), 0)
            return np.array([*(hand.xpos + R_WH @ rig.grasp - grasp_W), *(R_WH[:, rig.ahead] - (0, 0, -1)), askew])

        start = np.array([*rig.home.values()], float)
        start[0] = np.arctan2(grasp_W[1], grasp_W[0])
        return np.asarray(least_squares(lambda q: np.append(miss(q), 1e-3 * (q - start)), start).x)

    def start_at(self, positions: np.ndarray) -> None:
        """At rest there, with open fingers."""
        self.sim.reset()
        for name, position in zip(self.rig.home, positions, strict=True):
            self.sim.data.joint(f"arm/{name}").qpos = position
        self._goal = positions
        self.move([positions], 0.01)
        self.grip(closed=False)

    def move(self, path: list[np.ndarray], seconds: float) -> None:
        """Through those joint positions, with the least jerk."""
        corners, steps = np.array([self._goal, *path]), round(seconds / self.sim.timestep)
        shares = len(path) * np.polyval((6, -15, 10, 0, 0, 0), np.linspace(0, 1, steps))
        for goals in np.transpose([np.interp(shares, range(len(corners)), each) for each in corners.T]).tolist():
            for joint, goal in zip(self._joints, goals, strict=True):
                joint.command(position=goal)
            self.sim.step()
        self._goal = corners[-1]

    def grip(self, *, closed: bool) -> None:
        """Commands the end of the fingers' stroke, and waits."""
        self.robot.joint(self.rig.finger).command(position=self.rig.open_and_closed[closed])
        self.sim.step(round(1.7 / self.sim.timestep))
