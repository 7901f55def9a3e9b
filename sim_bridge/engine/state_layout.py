"""What each row of MuJoCo's state stands for, so that saved state finds its place in a model built otherwise."""

from collections import defaultdict
from typing import NamedTuple

import mujoco
import numpy as np
from pydantic import NonNegativeInt, model_validator

from sim_bridge.common.validation import Settings

FREE, BALL, SLIDE, HINGE = (int(mujoco.mjtJoint(index)) for index in range(4))
_POSITIONS, _VELOCITIES = np.array([7, 4, 1, 1]), np.array([6, 3, 1, 1])
"""By type of joint."""


class Layout(Settings):
    """In the order of MuJoCo's arrays. A name may be empty."""

    bodies: tuple[tuple[str, NonNegativeInt, bool], ...]
    """Name, parent, and whether it is a mocap body."""
    joints: tuple[tuple[str, NonNegativeInt, NonNegativeInt], ...]
    """Name, body and type."""

    @model_validator(mode="after")
    def _check(self) -> "Layout":
        is_tree = self.bodies and all(parent < max(index, 1) for index, (_, parent, _) in enumerate(self.bodies))
        if not is_tree or any(body >= len(self.bodies) or kind > HINGE for _, body, kind in self.joints):
            raise ValueError("it is damaged")
        return self

    @classmethod
    def of(cls, model: mujoco.MjModel) -> "Layout":
        bodies = zip(model.body_parentid.tolist(), (model.body_mocapid >= 0).tolist(), strict=True)
        joints = zip(model.jnt_bodyid.tolist(), model.jnt_type.tolist(), strict=True)
        return cls.model_construct(
            bodies=tuple((model.body(index).name, *facts) for index, facts in enumerate(bodies)),
            joints=tuple((model.joint(index).name, *facts) for index, facts in enumerate(joints)),
        )

    def shapes(self) -> dict[str, tuple[int, ...]]:
        """Of the arrays that `Translation` handles."""
        kinds, mocaps = [kind for *_, kind in self.joints], len(self._mocap_rows())
        return {
            "qpos": (int(_POSITIONS[kinds].sum()),),
            **dict.fromkeys(("qvel", "qacc_warmstart", "qfrc_applied"), (int(_VELOCITIES[kinds].sum()),)),
            "xfrc_applied": (len(self.bodies), 6),
            "mocap_pos": (mocaps, 3),
            "mocap_quat": (mocaps, 4),
        }

    def _mocap_rows(self) -> dict[int, int]:
        return {body: row for row, body in enumerate(index for index, each in enumerate(self.bodies) if each[2])}

    def _rows(self, widths: np.ndarray) -> list[range]:
        ends = np.cumsum(widths[[kind for *_, kind in self.joints]]).tolist()
        return list(map(range, [0, *ends], ends))


class _Pairs(NamedTuple):
    saved: list[int]
    present: list[int]


class Translation:
    """Bodies and joints are matched by name. Those that are left over are matched by their order on a matched body."""

    def __init__(self, saved: Layout, present: Layout) -> None:
        self._saved, self._present = saved, present
        ids = {name: index for index, (name, _, _) in enumerate(present.bodies) if name}
        self.bodies = {index: ids[name] for index, (name, _, _) in enumerate(saved.bodies) if name in ids} | {0: 0}
        """The present id of each saved body that has one."""
        self._joints = self._match_joints()
        self.is_same = saved.shapes() == present.shapes() and saved._mocap_rows() == present._mocap_rows()
        self.is_same &= self._joints == {index: index for index in range(len(present.joints))}

    def apply(self, arrays: dict[str, np.ndarray], data: mujoco.MjData) -> None:
        """What has no match keeps the value that it has. A root that was free may now be fixed, or the reverse."""
        saved, present = self._saved, self._present
        mocaps_before, mocaps = saved._mocap_rows(), present._mocap_rows()
        kept = [
            (mocaps_before[old], mocaps[new])
            for old, new in self.bodies.items()
            if old in mocaps_before and new in mocaps
        ]
        rows = {
            "qpos": self._joint_rows(_POSITIONS),
            **dict.fromkeys(("qvel", "qacc_warmstart", "qfrc_applied"), self._joint_rows(_VELOCITIES)),
            "xfrc_applied": _Pairs(list(self.bodies), list(self.bodies.values())),
            **dict.fromkeys(("mocap_pos", "mocap_quat"), _Pairs([old for old, _ in kept], [new for _, new in kept])),
        }
        for name, pairs in rows.items():
            getattr(data, name)[pairs.present] = arrays[name][pairs.saved]
        free_before, free = _free_rows(saved), _free_rows(present)
        for old, new in self.bodies.items():
            if old in free_before and new in mocaps:
                data.mocap_pos[mocaps[new]], data.mocap_quat[mocaps[new]] = np.split(
                    arrays["qpos"][free_before[old]], [3]
                )
            elif old in mocaps_before and new in free:
                data.qpos[free[new]] = [
                    *arrays["mocap_pos"][mocaps_before[old]],
                    *arrays["mocap_quat"][mocaps_before[old]],
                ]

    def _joint_rows(self, widths: np.ndarray) -> _Pairs:
        before, after = self._saved._rows(widths), self._present._rows(widths)
        return _Pairs(
            [row for old in self._joints for row in before[old]],
            [row for new in self._joints.values() for row in after[new]],
        )

    def _match_joints(self) -> dict[int, int]:
        ids = {(name, kind): index for index, (name, _, kind) in enumerate(self._present.joints) if name}
        matches = {
            index: ids[name, kind] for index, (name, _, kind) in enumerate(self._saved.joints) if (name, kind) in ids
        }
        before = _leftovers(self._saved, set(matches), self.bodies)
        after = _leftovers(self._present, set(matches.values()), {new: new for new in self.bodies.values()})
        for key, joints in before.items():
            if len(joints) == len(after[key]):
                matches |= dict(zip(joints, after[key], strict=True))
        return matches


def _free_rows(layout: Layout) -> dict[int, range]:
    """By body."""
    return {
        body: rows
        for (_, body, kind), rows in zip(layout.joints, layout._rows(_POSITIONS), strict=True)
        if kind == FREE
    }


def _leftovers(layout: Layout, matched: set[int], bodies: dict[int, int]) -> dict[tuple[int, int], list[int]]:
    """The other joints, by their type and the present id of the nearest matched body at or above them."""
    groups = defaultdict(list)
    for index, (_, carrier, kind) in enumerate(layout.joints):
        if index not in matched:
            body = carrier
            while body not in bodies:
                body = layout.bodies[body][1]
            groups[bodies[body], kind].append(index)
    return groups
