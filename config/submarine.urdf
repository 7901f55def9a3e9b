<?xml version="1.0"?>
<!-- It has no plugin: its collision shapes give it its buoyancy and its drag. It is 1% lighter than the water that it
     displaces, and its mass hangs low. -->
<robot name="submarine">
  <material name="yellow"><color rgba="0.95 0.75 0.1 1"/></material>
  <material name="black"><color rgba="0.12 0.12 0.14 1"/></material>

  <link name="base_link">
    <inertial>
      <origin xyz="-0.0123 0 -0.03"/><mass value="26.6"/>
      <inertia ixx="0.25" iyy="1.3" izz="1.3" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="0 1.570796 0"/><geometry><cylinder radius="0.11" length="0.67"/></geometry><material name="yellow"/>
    </visual>
    <collision><origin xyz="0 0 0" rpy="0 1.570796 0"/><geometry><cylinder radius="0.11" length="0.67"/></geometry></collision>
    <visual>
      <origin xyz="-0.42 0 0" rpy="0 0 0"/><geometry><box size="0.16 0.016 0.3"/></geometry><material name="black"/>
    </visual>
    <collision><origin xyz="-0.42 0 0" rpy="0 0 0"/><geometry><box size="0.16 0.016 0.3"/></geometry></collision>
  </link>

  <link name="port">
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0"/><geometry><cylinder radius="0.045" length="0.09"/></geometry><material name="black"/>
    </visual>
  </link>
  <joint name="port_joint" type="fixed">
    <parent link="base_link"/><child link="port"/><origin xyz="-0.15 0.17 -0.02" rpy="0 1.570796 0"/>
  </joint>
  <link name="starboard">
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0"/><geometry><cylinder radius="0.045" length="0.09"/></geometry><material name="black"/>
    </visual>
  </link>
  <joint name="starboard_joint" type="fixed">
    <parent link="base_link"/><child link="starboard"/><origin xyz="-0.15 -0.17 -0.02" rpy="0 1.570796 0"/>
  </joint>
  <link name="vertical">
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0"/><geometry><cylinder radius="0.045" length="0.09"/></geometry><material name="black"/>
    </visual>
  </link>
  <joint name="vertical_joint" type="fixed">
    <parent link="base_link"/><child link="vertical"/><origin xyz="-0.0123 0 0.13" rpy="0 0 0"/>
  </joint>
  <link name="nose"/>
  <joint name="nose_joint" type="fixed">
    <parent link="base_link"/><child link="nose"/><origin xyz="0.34 0 0" rpy="0 0 0"/>
  </joint>
  <link name="keel"/>
  <joint name="keel_joint" type="fixed">
    <parent link="base_link"/><child link="keel"/><origin xyz="0 0 -0.12" rpy="0 0 0"/>
  </joint>

  <isaac>
    <thruster name="port">
      <topic>/submarine/port</topic><min_force>-30</min_force><max_force>40</max_force><lag>0.1</lag>
    </thruster>
    <thruster name="starboard">
      <topic>/submarine/starboard</topic><min_force>-30</min_force><max_force>40</max_force><lag>0.1</lag>
    </thruster>
    <thruster name="vertical">
      <topic>/submarine/vertical</topic><min_force>-30</min_force><max_force>40</max_force><lag>0.1</lag>
    </thruster>
    <sensor name="base_link" type="imu"><topic>/submarine/imu</topic><update_rate>20</update_rate></sensor>
    <sensor name="base_link" type="pressure"><topic>/submarine/pressure</topic><noise>20</noise></sensor>
    <sensor name="keel" type="dvl"><topic>/submarine/dvl</topic><noise>0.005</noise></sensor>
    <sensor name="nose" type="range"><topic>/submarine/sonar</topic><max_range>30</max_range></sensor>
    <sensor name="nose" type="camera"><topic>/submarine/image_raw</topic><update_rate>10</update_rate></sensor>
  </isaac>
</robot>
