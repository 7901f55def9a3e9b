<?xml version="1.0"?>
<!-- An arm as its maker would ship it: links, joints and limits, with no controller and no sensor. -->
<robot name="arm">
  <material name="white"><color rgba="0.92 0.92 0.9 1"/></material>
  <material name="dark"><color rgba="0.2 0.22 0.25 1"/></material>
  <material name="blue"><color rgba="0.15 0.45 0.8 1"/></material>

  <link name="base_link">
    <inertial>
      <origin xyz="0 0 0.03"/><mass value="3"/>
      <inertia ixx="0.0073" ixy="0" ixz="0" iyy="0.0073" iyz="0" izz="0.0128"/>
    </inertial>
    <visual><origin xyz="0 0 0.03"/><geometry><cylinder radius="0.08" length="0.06"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0.03"/><geometry><cylinder radius="0.08" length="0.06"/></geometry></collision>
  </link>

  <joint name="waist" type="revolute">
    <parent link="base_link"/><child link="turret"/><origin xyz="0 0 0.06"/><axis xyz="0 0 1"/>
    <limit lower="-3.1" upper="3.1" effort="40" velocity="0.5"/>
  </joint>
  <link name="turret">
    <inertial>
      <origin xyz="0 0 0.045"/><mass value="1"/>
      <inertia ixx="0.00135" ixy="0" ixz="0" iyy="0.00135" iyz="0" izz="0.00135"/>
    </inertial>
    <visual><origin xyz="0 0 0.045"/><geometry><cylinder radius="0.045" length="0.09"/></geometry><material name="white"/></visual>
    <collision><origin xyz="0 0 0.045"/><geometry><cylinder radius="0.045" length="0.09"/></geometry></collision>
  </link>

  <joint name="shoulder" type="revolute">
    <parent link="turret"/><child link="upper_arm"/><origin xyz="0 0 0.09"/><axis xyz="0 1 0"/>
    <limit lower="-1.9" upper="1.9" effort="60" velocity="0.5"/>
  </joint>
  <link name="upper_arm">
    <inertial>
      <origin xyz="0 0 0.15"/><mass value="1.2"/>
      <inertia ixx="0.0093" ixy="0" ixz="0" iyy="0.0093" iyz="0" izz="0.000605"/>
    </inertial>
    <visual><origin xyz="0 0 0.15"/><geometry><cylinder radius="0.0275" length="0.3"/></geometry><material name="white"/></visual>
    <visual>
      <origin rpy="1.5708 0 0"/><geometry><cylinder radius="0.048" length="0.106"/></geometry><material name="blue"/>
    </visual>
    <collision><origin xyz="0 0 0.15"/><geometry><cylinder radius="0.0275" length="0.3"/></geometry></collision>
  </link>

  <joint name="elbow" type="revolute">
    <parent link="upper_arm"/><child link="forearm"/><origin xyz="0 0 0.3"/><axis xyz="0 1 0"/>
    <limit lower="-2.5" upper="2.5" effort="40" velocity="0.5"/>
  </joint>
  <link name="forearm">
    <inertial>
      <origin xyz="0 0 0.15"/><mass value="0.8"/>
      <inertia ixx="0.00614" ixy="0" ixz="0" iyy="0.00614" iyz="0" izz="0.00027"/>
    </inertial>
    <visual><origin xyz="0 0 0.15"/><geometry><cylinder radius="0.0225" length="0.3"/></geometry><material name="white"/></visual>
    <visual>
      <origin rpy="1.5708 0 0"/><geometry><cylinder radius="0.04" length="0.088"/></geometry><material name="blue"/>
    </visual>
    <collision><origin xyz="0 0 0.15"/><geometry><cylinder radius="0.0225" length="0.3"/></geometry></collision>
  </link>

  <joint name="wrist" type="revolute">
    <parent link="forearm"/><child link="hand"/><origin xyz="0 0 0.3"/><axis xyz="0 1 0"/>
    <limit lower="-2" upper="2" effort="15" velocity="0.5"/>
  </joint>
  <link name="hand">
    <inertial>
      <origin xyz="0 0 0.04"/><mass value="0.4"/>
      <inertia ixx="0.000617" ixy="0" ixz="0" iyy="0.000267" iyz="0" izz="0.000457"/>
    </inertial>
    <visual><origin xyz="0 0 0.04"/><geometry><box size="0.04 0.11 0.08"/></geometry><material name="dark"/></visual>
    <visual>
      <origin rpy="1.5708 0 0"/><geometry><cylinder radius="0.032" length="0.0704"/></geometry><material name="blue"/>
    </visual>
    <collision><origin xyz="0 0 0.04"/><geometry><box size="0.04 0.11 0.08"/></geometry></collision>
  </link>

  <joint name="finger" type="prismatic">
    <parent link="hand"/><child link="left_finger"/><origin xyz="0 0.005 0.08"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="0.045" effort="10" velocity="0.1"/>
  </joint>
  <link name="left_finger">
    <inertial>
      <origin xyz="0 0 0.035"/><mass value="0.04"/>
      <inertia ixx="1.67e-05" ixy="0" ixz="0" iyy="1.84e-05" iyz="0" izz="2.42e-06"/>
    </inertial>
    <visual><origin xyz="0 0 0.035"/><geometry><box size="0.025 0.01 0.07"/></geometry><material name="blue"/></visual>
    <collision><origin xyz="0 0 0.035"/><geometry><box size="0.025 0.01 0.07"/></geometry></collision>
  </link>

  <joint name="other_finger" type="prismatic">
    <parent link="hand"/><child link="right_finger"/><origin xyz="0 -0.005 0.08"/><axis xyz="0 -1 0"/>
    <limit lower="0" upper="0.045" effort="10" velocity="0.1"/><mimic joint="finger"/>
  </joint>
  <link name="right_finger">
    <inertial>
      <origin xyz="0 0 0.035"/><mass value="0.04"/>
      <inertia ixx="1.67e-05" ixy="0" ixz="0" iyy="1.84e-05" iyz="0" izz="2.42e-06"/>
    </inertial>
    <visual><origin xyz="0 0 0.035"/><geometry><box size="0.025 0.01 0.07"/></geometry><material name="blue"/></visual>
    <collision><origin xyz="0 0 0.035"/><geometry><box size="0.025 0.01 0.07"/></geometry></collision>
  </link>
</robot>
