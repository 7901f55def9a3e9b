<?xml version="1.0"?>
<package format="3">
  <name>sim_bridge_control</name>
  <version>1.0.0</version>
  <description>Runs the stock ros2_control controller manager in lockstep with sim_bridge.</description>
  <maintainer email="maintainers@users.noreply.simbridge.example">Simbridge maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>

  <depend version_gte="4.44.0">controller_manager</depend>
  <depend>controller_manager_msgs</depend>
  <depend>hardware_interface</depend>
  <depend>lifecycle_msgs</depend>
  <depend>pluginlib</depend>
  <depend>rclcpp</depend>
  <depend>rcpputils</depend>
  <depend>rcutils</depend>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
