"""Rigid transforms, and the conversions between MuJoCo's, ROS's and URDF's ways to write a rotation."""

from dataclasses import dataclass, field

import mujoco
import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]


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


def xyzw_from_wxyz(wxyz: Array) -> Array:
    """MuJoCo's order to ROS's, along the last axis."""
    return wxyz[..., [1, 2, 3, 0]]


@dataclass(frozen=True, eq=False)
class Pose:
    """X_AB, frame B seen from frame A. `X_AB @ X_BC` is X_AC."""

    position: Array = field(default_factory=lambda: np.zeros(3))
    rotation: Array = field(default_factory=lambda: np.eye(3))

    @classmethod
    def from_rpy(cls, xyz: ArrayLike, rpy: ArrayLike) -> "Pose":
        return cls(np.array(xyz, dtype=float), rotation_from_rpy(rpy))

    @classmethod
    def from_wxyz(cls, xyz: ArrayLike, wxyz: ArrayLike) -> "Pose":
        return cls(np.array(xyz, dtype=float), rotation_from_wxyz(wxyz))

    @classmethod
    def of_body(cls, data: mujoco.MjData, body: int) -> "Pose":
        return cls(data.xpos[body].copy(), data.xmat[body].reshape(3, 3).copy())

    @property
    def wxyz(self) -> Array:
        return wxyz_from_rotation(self.rotation)

    def __matmul__(self, other: "Pose") -> "Pose":
        return Pose(self.position + self.rotation @ other.position, self.rotation @ other.rotation)

    def inverse(self) -> "Pose":
        return Pose(-self.rotation.T @ self.position, self.rotation.T)

    def apply(self, points_B: Array) -> Array:
        """Points (..., 3) of frame B, in frame A."""
        return points_B @ self.rotation.T + self.position

    def is_near(self, other: "Pose") -> bool:
        """Within a millimetre and half a degree, which lets a file write 1.57 for a right angle."""
        return np.allclose(self.position, other.position, atol=1e-3) and np.allclose(
            self.rotation, other.rotation, atol=0.01
        )
