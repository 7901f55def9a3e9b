"""What a ros2_control plugin says of its manager, as far as that needs no ROS."""

import pytest
from support.machines import pendulum

from sim_bridge import Simulation


def spawned(folder, inside, **settings):
    plugin = f'<gazebo><plugin name="c" filename="gz_ros2_control-system">{inside}</plugin></gazebo>'
    return Simulation().spawn(pendulum(folder, extra=plugin), **settings)._owner


@pytest.mark.parametrize(("own", "expected"), [("", "lab"), ("lab", "lab"), ("a", "a/lab")])
def test_its_namespace_is_inside_the_robots(tmp_path, own, expected):
    assert spawned(tmp_path, "<ros><namespace>/lab</namespace></ros>", namespace=own).manager_namespace == expected


def test_the_users_file_replaces_its_own(tmp_path):
    (file := tmp_path / "own.yaml").touch()
    tag = "<parameters>own.yaml</parameters>"
    assert spawned(tmp_path, tag).description.manager.files == (file,)
    assert spawned(tmp_path, tag, controllers=file).description.manager.files == ()


def test_a_file_in_a_package_needs_no_xacro(tmp_path):
    (tmp_path / "own_package").mkdir()
    (file := tmp_path / "own_package/own.yaml").touch()
    tag = "<parameters>$(find own_package)/own.yaml</parameters>"
    assert spawned(tmp_path, tag).description.manager.files == (file,)


@pytest.mark.parametrize(("name", "expected"), [("arms", "/a/arms"), ("2 arms", "/a/controller_manager")])
def test_its_manager_may_have_another_name(tmp_path, caplog, name, expected):
    tag = f"<controller_manager_name>{name}</controller_manager_name>"
    assert spawned(tmp_path, tag, namespace="a").manager_node == expected
    assert ("the manager is not named" in caplog.text) == (name != "arms")


def test_a_missing_file_and_an_unknown_tag_are_listed(tmp_path, caplog):
    spawned(tmp_path, "<parameters>gone.yaml</parameters><hold_joints>false</hold_joints>")
    assert "the plugin's controllers do not run: 'gone.yaml' was not found" in caplog.text
    assert "<hold_joints> of the ros2_control plugin is not simulated" in caplog.text
