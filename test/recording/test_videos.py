"""`Simulation.record` into MP4 files."""

import av
import numpy as np
import pytest
from support.urdf import write_robot, write_world

from sim_bridge import Simulation

BALL = """<link name="ball">
<visual><geometry><sphere radius="0.2"/></geometry><material name="m"><color rgba="1 0 1 1"/></material></visual>
<inertial><mass value="1"/><inertia ixx="0.1" iyy="0.1" izz="0.1" ixy="0" ixz="0" iyz="0"/></inertial></link>"""


def falling_ball(folder, **settings):
    sim = Simulation(write_world(folder), **settings)
    sim.spawn(write_robot(folder, BALL), xyz=(0, 0, 2))
    return sim


def ball_rows(path):
    """Each frame's time, and the row of the ball's middle."""
    with av.open(path) as video:
        frames = [(each.time, each.to_ndarray(format="rgb24").astype(int)) for each in video.decode(video=0)]
    return np.array([(at, np.argwhere(rgb[..., 0] > rgb[..., 1] + 20)[:, 0].mean()) for at, rgb in frames]).T


def test_ball_falls_in_the_video_as_newton_says(tmp_path):
    sim = falling_ball(tmp_path)
    with sim.record(tmp_path / "run.mp4", eye=(-6, 0, 0), target=(0, 0, 0), size=(240, 320)):
        sim.step(450)
    times, rows = ball_rows(tmp_path / "run.mp4")
    assert times == pytest.approx(np.arange(27) / 30)
    focal = 120 / np.tan(np.radians(22.5))
    assert rows == pytest.approx(159.5 - focal * (2 - 9.81 * times**2 / 2) / 6, abs=1.5)


def test_with_no_eye_the_picture_follows_and_a_reset_does_not_stop_the_film(tmp_path):
    sim = falling_ball(tmp_path, timestep=0.05)
    with sim.record(tmp_path / "run.mp4", size=(160, 120)):
        sim.step(20)
        sim.reset()
        sim.step(10)
    assert ball_rows(tmp_path / "run.mp4")[1] == pytest.approx([59.5] * 45, abs=2)


def test_video_of_no_steps_has_one_frame(tmp_path):
    falling_ball(tmp_path).record(tmp_path / "run.mp4").close()
    assert ball_rows(tmp_path / "run.mp4")[1] == pytest.approx([239.5], abs=2)
