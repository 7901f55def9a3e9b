import numpy as np
import pytest
from support.rover import CONFIG

from sim_bridge import SimBridgeError, Simulation

BALL = """<robot name="ball"><link name="ball">
<visual><geometry><sphere radius="0.2"/></geometry><material name="m"><color rgba="1 0 1 1"/></material></visual>
<collision><geometry><sphere radius="0.2"/></geometry></collision>
<inertial><mass value="1"/><inertia ixx="0.1" iyy="0.1" izz="0.1" ixy="0" ixz="0" iyz="0"/></inertial>
</link></robot>"""


def with_ball(tmp_path, xyz, walls=""):
    (tmp_path / "ball.urdf").write_text(BALL)
    (tmp_path / "world.xml").write_text(f"<mujoco><worldbody>{walls}</worldbody></mujoco>")
    sim = Simulation(tmp_path / "world.xml")
    sim.spawn(tmp_path / "ball.urdf", xyz=xyz)
    return sim


def ball_pixels(image):
    red, green, blue = image.astype(int).transpose(2, 0, 1)
    return np.argwhere((red > green + 15) & (blue > green + 15) & (abs(red - blue) < 10))


def test_ball_is_where_a_pinhole_puts_it(tmp_path):
    sim = with_ball(tmp_path, (1, 2.5, 1.25))
    image = sim.render(eye=(-3, 2, 1), target=(0, 2, 1), size=(320, 200))
    assert (image.shape, image.dtype) == ((200, 320, 3), np.uint8)
    focal = 100 / np.tan(np.radians(22.5))
    pixels = ball_pixels(image)
    assert pixels.mean(axis=0) == pytest.approx([99.5 - focal * 0.25 / 4, 159.5 - focal * 0.5 / 4], abs=0.7)
    assert len(pixels) == pytest.approx(np.pi * (focal * 0.2 / 4) ** 2, rel=0.15)


def test_looking_straight_down_has_y_upward(tmp_path):
    row, column = ball_pixels(with_ball(tmp_path, (0, 1, 0)).render(eye=(0, 0, 5), target=(0, 0, 0))).mean(axis=0)
    assert (row < 150, column) == (True, pytest.approx(319.5, abs=1))


@pytest.mark.parametrize("given", [{}, {"eye": (33, -4, 9)}, {"target": (30, -7, 2)}])
def test_robot_is_found_far_from_the_origin(tmp_path, given):
    pixels = ball_pixels(with_ball(tmp_path, (30, -7, 2)).render(**given))
    assert pixels.mean(axis=0) == pytest.approx([239.5, 319.5], abs=2)


def test_with_no_eye_it_looks_past_walls_and_a_ceiling(tmp_path):
    boxes = [("0.5 0 0", "0.05 5 5"), ("0 -0.5 0", "5 0.05 5"), ("0 0 0.5", "5 5 0.05")]
    walls = "".join(f'<geom type="box" pos="{pos}" size="{size}"/>' for pos, size in boxes)
    in_the_open = len(ball_pixels(with_ball(tmp_path, (0, 0, 0)).render()))
    assert in_the_open > 0.05 * 640 * 480
    assert len(ball_pixels(with_ball(tmp_path, (0, 0, 0), walls).render())) > 0.9 * in_the_open


def test_a_picture_changes_no_result_and_an_empty_world_has_one():
    one, other = (Simulation.from_config(CONFIG / "rover.yaml") for _ in range(2))
    for _ in range(3):
        one.step(20)
        one.render(size=(32, 24))
    other.step(60)
    assert one.data.qpos.tobytes() == other.data.qpos.tobytes()
    assert Simulation().render(size=(33, 21)).std() > 0


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ({"size": (0, 10)}, "size"),
        ({"size": (10,)}, "size"),
        ({"eye": (0, np.nan, 1)}, "eye"),
        ({"eye": (1, 1, 1), "target": (1, 1, 1)}, "no direction"),
    ],
)
def test_bad_arguments_are_named(given, named):
    with pytest.raises(SimBridgeError, match=f"render.*{named}"):
        Simulation().render(**given)
