"""OpenCV finds an ArUco marker at 1 m, and places it with the image and its calibration alone."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from benchmarks.fidelity.results import Result
from benchmarks.fidelity.rigs import R_LINK_OPTICAL, cameras, shoot, spawn
from sim_bridge import Simulation

SIDE_M, VIEWS = 0.2, 40
LENSES = {"pinhole": (0, 0, 0, 0, 0), "distorted": (-0.2, 0.05, 0.002, -0.001, 0)}
_DICTIONARY = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
_ID = 7
_CORNERS_M = SIDE_M / 2 * np.array([(-1, 1, 0), (1, 1, 0), (1, -1, 0), (-1, -1, 0)])
_HALF_BOARD_M = SIDE_M / 2 * 8 / 6
_WORLD = f"""
<mujoco>
  <asset><texture name="marker" type="2d" file="marker.png"/><material name="marker" texture="marker"/></asset>
  <worldbody>
    <light directional="true" dir="1 0.3 -1"/>
    <geom type="box" size="{_HALF_BOARD_M} {_HALF_BOARD_M} 0.005" material="marker"
          pos="0.005 0 0" xyaxes="0 -1 0 0 0 1"/>
    <geom type="box" size="0.1 5 5" pos="0.5 0 0"/>
  </worldbody>
</mujoco>
"""
"""The marker's centre is the origin, and it faces -x."""


def locate(image: Any) -> tuple[np.ndarray, np.ndarray] | None:
    """The marker's centre in the optical frame, and its pixel."""
    parameters = cv2.aruco.DetectorParameters()
    parameters.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
    corners, ids, _ = cv2.aruco.ArucoDetector(_DICTIONARY, parameters).detectMarkers(image.pixels)
    if ids is None or ids.ravel().tolist() != [_ID]:
        return None
    calibration = np.asarray(image.intrinsics), np.array(image.distortion, float)
    _, turn, centre_C = cv2.solvePnP(_CORNERS_M, corners[0].reshape(4, 2), *calibration, flags=cv2.SOLVEPNP_IPPE_SQUARE)
    return centre_C.ravel(), cv2.projectPoints(np.zeros((1, 3)), turn, centre_C, *calibration)[0].ravel()


def check(plots: Path) -> Iterator[Result]:
    """From random places up to 35° off the marker's axis, with the marker anywhere in the middle of the image."""
    with tempfile.TemporaryDirectory() as folder:
        picture = np.pad(cv2.aruco.generateImageMarker(_DICTIONARY, _ID, 384), 64, constant_values=255)
        cv2.imwrite(f"{folder}/marker.png", picture)
        Path(folder, "world.xml").write_text(_WORLD)
        for name, distortion in LENSES.items():
            sim, random = Simulation(Path(folder, "world.xml")), np.random.default_rng(0)
            robot = spawn(sim, cameras(distortion=distortion), fixed=True)
            errors: list[tuple[Any, ...]] = []
            for _ in range(VIEWS):
                facing = Rotation.from_euler("xyz", random.uniform(-1, 1, 3) * (180, 25, 25), degrees=True)
                R_WL = facing * Rotation.from_euler("yz", random.uniform(-1, 1, 2) * (15, 25), degrees=True)
                position_W = facing.apply((-1, 0, 0))
                colour, depth = shoot(sim, robot, position_W, R_WL.as_euler("xyz"))
                if found := locate(colour):
                    centre_C, (u, v) = found
                    true_C = -position_W @ R_WL.as_matrix() @ R_LINK_OPTICAL
                    measured = cv2.getRectSubPix(depth.pixels, (1, 1), (u, v)).item()
                    errors.append(
                        (np.linalg.norm(centre_C - true_C), abs(measured - centre_C[2]), abs(measured - true_C[2]))
                    )
            position, agreement, exactness = 1e3 * np.array(errors or [(np.nan,) * 3]).T
            yield Result(f"{name}: views of {VIEWS} in which it is found", len(errors), "", above=VIEWS - 1)
            yield Result(f"{name}: error of its position, median", float(np.median(position)), "mm")
            yield Result(f"{name}: error of its position, worst", position.max(), "mm", below=10)
            yield Result(f"{name}: the depth image against OpenCV's depth, worst", agreement.max(), "mm", below=10)
            yield Result(f"{name}: the depth image against the truth, worst", exactness.max(), "mm")
