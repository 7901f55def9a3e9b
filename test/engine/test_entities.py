import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support.machines import cube
from support.rover import CONFIG

from sim_bridge import SimBridgeError, Simulation
from sim_bridge.common.frames import Pose, rpy_from_rotation
from sim_bridge.engine.entities import find_entity, frame_pose, list_entities


@pytest.fixture
def engine(tmp_path):
    sim = Simulation.from_config(CONFIG / "rover.yaml")
    sim.spawn(cube(tmp_path, side=0.2), xyz=(-2, 0, 1), rpy=(0, 0, np.pi / 4), fixed=True)
    return sim._engine


def test_entities_are_robots_objects_and_the_worlds_loose_bodies(engine):
    kinds = {name: entity.kind for name, entity in list_entities(engine).items()}
    assert kinds == {
        "red_box": "dynamic",
        "green_box": "dynamic",
        "ball": "dynamic",
        "rover": "robot",
        "cube": "static",
    }
    with pytest.raises(SimBridgeError, match="Did you mean 'ball'"):
        find_entity(engine, "bell")


def test_bounds_in_its_own_frame_and_in_the_world(engine):
    entity, reach = find_entity(engine, "cube"), 0.1 * np.sqrt(2)
    np.testing.assert_allclose(entity.bounds(entity.pose), [[-0.1] * 3, [0.1] * 3])
    np.testing.assert_allclose(entity.bounds(Pose()), [(-2 - reach, -reach, 0.9), (-2 + reach, reach, 1.1)])
    above = np.array([-2, 0, 2.0])
    assert [entity.is_within(above, above, radius) for radius in (0.89, 0.91)] == [False, True]


def test_frames_are_entities_or_links(engine):
    assert (
        frame_pose(engine, "cube").position.tolist() == frame_pose(engine, "cube/body").position.tolist() == [-2, 0, 1]
    )
    assert frame_pose(engine, "laser_link").position == pytest.approx((0, 0, 0.33), abs=1e-5)


@pytest.mark.parametrize("rpy", [(0.3, -1.1, 2.9), (0.4, np.pi / 2, 1.0), (-2.0, -np.pi / 2, 0.2)])
def test_rpy_survives_gimbal_lock(rpy):
    rotation = Rotation.from_euler("xyz", rpy).as_matrix()
    np.testing.assert_allclose(
        Rotation.from_euler("xyz", rpy_from_rotation(rotation)).as_matrix(), rotation, atol=1e-12
    )
