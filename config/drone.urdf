<?xml version="1.0"?>
<!-- A quadrotor of four thrusters. Each turns the frame against its propeller, which is how it yaws. -->
<robot name="drone">
  <material name="red"><color rgba="0.85 0.15 0.1 1"/></material>
  <material name="grey"><color rgba="0.3 0.3 0.33 1"/></material>

  <link name="base_link">
    <inertial>
      <origin xyz="0 0 0"/><mass value="1.2"/>
      <inertia ixx="0.012" iyy="0.012" izz="0.022" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0"/><geometry><box size="0.2 0.16 0.08"/></geometry><material name="grey"/>
    </visual>
    <collision><origin xyz="0 0 0" rpy="0 0 0"/><geometry><box size="0.2 0.16 0.08"/></geometry></collision>
    <visual>
      <origin xyz="0 0 0.03" rpy="0 0 0.785398"/><geometry><box size="0.45 0.02 0.015"/></geometry><material name="grey"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.03" rpy="0 0 -0.785398"/><geometry><box size="0.45 0.02 0.015"/></geometry><material name="grey"/>
    </visual>
  </link>

  <link name="front_left">
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0"/><geometry><cylinder radius="0.11" length="0.004"/></geometry><material name="red"/>
    </visual>
  </link>
  <joint name="front_left_joint" type="fixed">
    <parent link="base_link"/><child link="front_left"/><origin xyz="0.16 0.16 0.045" rpy="0 0 0"/>
  </joint>
  <link name="front_right">
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0"/><geometry><cylinder radius="0.11" length="0.004"/></geometry><material name="red"/>
    </visual>
  </link>
  <joint name="front_right_joint" type="fixed">
    <parent link="base_link"/><child link="front_right"/><origin xyz="0.16 -0.16 0.045" rpy="0 0 0"/>
  </joint>
  <link name="rear_right">
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0"/><geometry><cylinder radius="0.11" length="0.004"/></geometry><material name="grey"/>
    </visual>
  </link>
  <joint name="rear_right_joint" type="fixed">
    <parent link="base_link"/><child link="rear_right"/><origin xyz="-0.16 -0.16 0.045" rpy="0 0 0"/>
  </joint>
  <link name="rear_left">
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0"/><geometry><cylinder radius="0.11" length="0.004"/></geometry><material name="grey"/>
    </visual>
  </link>
  <joint name="rear_left_joint" type="fixed">
    <parent link="base_link"/><child link="rear_left"/><origin xyz="-0.16 0.16 0.045" rpy="0 0 0"/>
  </joint>

  <isaac>
    <thruster name="front_left">
      <topic>/drone/front_left</topic><min_force>0</min_force><max_force>8</max_force><lag>0.02</lag>
      <reaction_torque>0.016</reaction_torque>
    </thruster>
    <thruster name="front_right">
      <topic>/drone/front_right</topic><min_force>0</min_force><max_force>8</max_force><lag>0.02</lag>
      <reaction_torque>-0.016</reaction_torque>
    </thruster>
    <thruster name="rear_right">
      <topic>/drone/rear_right</topic><min_force>0</min_force><max_force>8</max_force><lag>0.02</lag>
      <reaction_torque>0.016</reaction_torque>
    </thruster>
    <thruster name="rear_left">
      <topic>/drone/rear_left</topic><min_force>0</min_force><max_force>8</max_force><lag>0.02</lag>
      <reaction_torque>-0.016</reaction_torque>
    </thruster>
    <sensor name="base_link" type="imu">
      <topic>/drone/imu</topic><update_rate>100</update_rate><gyro_noise>0.002</gyro_noise>
    </sensor>
    <sensor name="base_link" type="gps">
      <topic>/drone/fix</topic><update_rate>20</update_rate>
      <position_noise>0.02</position_noise><velocity_noise>0.02</velocity_noise>
    </sensor>
    <sensor name="base_link" type="pressure"><topic>/drone/pressure</topic><noise>2</noise></sensor>
    <sensor name="base_link" type="magnetometer"><topic>/drone/magnetometer</topic></sensor>
  </isaac>
</robot>
