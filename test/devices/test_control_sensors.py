"""Which device stands behind a `<ros2_control>` `<sensor>`."""

import pytest
from numpy.testing import assert_allclose
from support.rigs import RPY, G, rotation
from support.urdf import joint, link, mount, sensor, write_robot

from sim_bridge import Simulation


def behind(folder, state, *parts, frame=None):
    """Its reading, on an arm whose last moving link `hand` carries a 1 kg `tool` on a skewed mount."""
    parameter = f'<param name="frame_id">{frame}</param>' if frame else ""
    block = f'<sensor name="cell"><state_interface name="{state}"/>{parameter}</sensor>'
    path = write_robot(
        folder,
        link("world"),
        link("hand", mass=2) + joint("wrist", "continuous", "world", "hand"),
        link("tool", mass=1) + joint("flange", "fixed", "hand", "tool", rpy=RPY),
        f'<ros2_control name="s" type="sensor"><hardware><plugin>a/B</plugin></hardware>{block}</ros2_control>',
        *parts,
    )
    (folder / "controllers.yaml").write_text("controller_manager: {ros__parameters: {update_rate: 100}}")
    sim = Simulation()
    robot = sim.spawn(path, controllers=folder / "controllers.yaml")
    sim.step()
    return sim._engine.instance(robot.name).control_sensors["cell"].read(ideal=False)


def test_a_frame_id_chooses_the_link(tmp_path):
    assert_allclose(behind(tmp_path, "force.z", frame="tool").force, rotation(RPY).T @ (0, 0, -G), atol=1e-9)


def test_with_no_link_named_a_force_sensor_is_at_the_last_joint(tmp_path, caplog):
    assert_allclose(behind(tmp_path, "force.z").force, (0, 0, -3 * G), atol=1e-9)
    assert "names no link, so it is on 'hand'" in caplog.text


def test_a_declared_device_is_reused_with_its_imperfections(tmp_path):
    reading = behind(tmp_path, "orientation.w", mount("chip", "hand"), sensor("imu", "chip", acc_bias=0.5))
    assert reading.lin_acc[2] == pytest.approx(G + 0.5)
