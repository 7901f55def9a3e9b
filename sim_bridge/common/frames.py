"""Rigid transforms, and the conversions between MuJoCo's, ROS's and URDF's ways to write a rotation."""

from dataclasses import dataclass, field

import mujoco
import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
"""A NumPy array of doubles."""
_XYZW = np.array([1, 2, 3, 0])


def rotation_from_rpy(rpy: ArrayLike) -> Array:
    """Roll, pitch and yaw in radians, about the fixed x, y and z axes in that order."""
    wxyz = np.empty(4)
    mujoco.mju_euler2Quat(wxyz, np.array(rpy, dtype=float), "XYZ")
    return rotation_from_wxyz(wxyz)


def rotation_from_wxyz(wxyz: ArrayLike) -> Array:
    rotation = np.empty(9)
    mujoco.mju_quat2Mat(rotation, np.array(wxyz, dtype=float))
    return rotation.reshape(3, 3)


def wxyz_from_rotation(rotation: Array) -> Array:
    wxyz = np.empty(4)
    mujoco.mju_mat2Quat(wxyz, np.ravel(rotation))
    return wxyz


def rpy_from_rotation(rotation: Array) -> tuple[float, float, float]:
    """The inverse of `rotation_from_rpy`. Roll is found last, so the result is exact at a pitch of 90° too."""
    yaw = float(np.arctan2(rotation[1, 0], rotation[0, 0]))
    rest = rotation_from_rpy((0, 0, -yaw)) @ rotation
    return float(np.arctan2(-rest[1, 2], rest[1, 1])), float(np.arctan2(-rest[2, 0], rest[0, 0])), yaw


def xyzw_from_wxyz(wxyz: Array) -> Array:
    """MuJoCo's order to ROS's, along the last axis."""
    return wxyz.take(_XYZW, axis=-1)


@dataclass(frozen=True, eq=False)
class Pose:
    """X_AB, frame B seen from frame A. `X_AB @ X_BC` is X_AC."""

    position: Array = field(default_factory=lambda: np.zeros(3))
    """B's origin in A, in metres."""
    rotation: Array = field(default_factory=lambda: np.eye(3))
    """3x3. Its columns are B's axes in A."""

    @classmethod
    def from_rpy(cls, xyz: ArrayLike, rpy: ArrayLike) -> "Pose":
        """Roll, pitch and yaw are radians about the fixed x, y and z axes, in that order."""
        return cls(np.array(xyz, dtype=float), rotation_from_rpy(rpy))

    @classmethod
    def from_wxyz(cls, xyz: ArrayLike, wxyz: ArrayLike) -> "Pose":
        """With a unit quaternion in MuJoCo's order."""
        return cls(np.array(xyz, dtype=float), rotation_from_wxyz(wxyz))

    @classmethod
    def of_body(cls, data: mujoco.MjData, body: int) -> "Pose":
        """X_WB, of a MuJoCo body in the world."""
        return cls(data.xpos[body].copy(), data.xmat[body].reshape(3, 3).copy())

    @property
    def wxyz(self) -> Array:
        """The rotation as a quaternion, in MuJoCo's order."""
        return wxyz_from_rotation(self.rotation)

    def __matmul__(self, other: "Pose") -> "Pose":
        return Pose(self.position + self.rotation @ other.position, self.rotation @ other.rotation)

    def inverse(self) -> "Pose":
        """X_BA."""
        return Pose(-self.rotation.T @ self.position, self.rotation.T)

    def toward(self, other: "Pose", share: float) -> "Pose":
        """That share of the way to another pose, along a straight line and about a steady axis."""
        turn, wxyz = np.empty(3), self.wxyz
        mujoco.mju_subQuat(turn, other.wxyz, wxyz)
        mujoco.mju_quatIntegrate(wxyz, turn, share)
        return Pose.from_wxyz(self.position + share * (other.position - self.position), wxyz)

    def apply(self, points_B: Array) -> Array:
        """Points (..., 3) of frame B, in frame A."""
        return points_B @ self.rotation.T + self.position

    def is_near(self, other: "Pose") -> bool:
        """Within a millimetre and half a degree, which lets a file write 1.57 for a right angle."""
        return np.allclose(self.position, other.position, atol=1e-3) and np.allclose(
            self.rotation, other.rotation, atol=0.01
        )


def seven(X_AB: Pose) -> Array:
    """A pose as ROS orders it: x, y, z, then a quaternion's x, y, z, w."""
    return np.concatenate([X_AB.position, xyzw_from_wxyz(X_AB.wxyz)])


def relative_poses(data: mujoco.MjData, parents: np.ndarray, children: np.ndarray) -> Array:
    """(n, 7): each child body's position and x, y, z, w quaternion in its parent's frame."""
    offsets = np.einsum("nij,ni->nj", data.xmat[parents].reshape(-1, 3, 3), data.xpos[children] - data.xpos[parents])
    products = data.xquat[parents, :, np.newaxis] * data.xquat[children, np.newaxis]
    return np.hstack([offsets, products.reshape(-1, 16) @ _RELATIVE_QUATERNION])


def _relative_quaternion(first: int, second: int) -> Array:
    conjugate, product = np.empty(4), np.empty(4)
    mujoco.mju_negQuat(conjugate, np.eye(4)[first])
    mujoco.mju_mulQuat(product, conjugate, np.eye(4)[second])
    return xyzw_from_wxyz(product)


_RELATIVE_QUATERNION = np.array([_relative_quaternion(first, second) for first in range(4) for second in range(4)])
"""One quaternion's conjugate times another is linear in the products of their components."""
