<?xml version="1.0"?>
<!-- The demo arm. At zero it points straight up; its vacuum cup is 0.12 m beyond the wrist. -->
<robot name="arm">
  <material name="orange"><color rgba="0.95 0.45 0.1 1"/></material>
  <material name="dark"><color rgba="0.16 0.17 0.2 1"/></material>
  <material name="steel"><color rgba="0.72 0.75 0.78 1"/></material>
  <material name="blue"><color rgba="0.15 0.45 0.85 1"/></material>

  <link name="world"/>
  <link name="base_link">
    <inertial>
      <origin xyz="0 0 0"/><mass value="4"/>
      <inertia ixx="0.012" iyy="0.012" izz="0.02" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.03"/><geometry><cylinder radius="0.1" length="0.06"/></geometry><material name="dark"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.03"/><geometry><cylinder radius="0.1" length="0.06"/></geometry>
    </collision>
  </link>
  <joint name="base_joint" type="fixed">
    <parent link="world"/><child link="base_link"/><origin xyz="0 0 0"/>
  </joint>

  <link name="turret_link">
    <inertial>
      <origin xyz="0 0 0.07"/><mass value="2"/>
      <inertia ixx="0.006" iyy="0.006" izz="0.005" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.07"/><geometry><cylinder radius="0.07" length="0.14"/></geometry><material name="orange"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.07"/><geometry><cylinder radius="0.07" length="0.14"/></geometry>
    </collision>
    <visual>
      <origin xyz="0 0 0.14" rpy="1.5707963 0 0"/><geometry><cylinder radius="0.06" length="0.17"/></geometry><material name="dark"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.14" rpy="1.5707963 0 0"/><geometry><cylinder radius="0.06" length="0.17"/></geometry>
    </collision>
  </link>
  <joint name="pan_joint" type="revolute">
    <parent link="base_link"/><child link="turret_link"/><origin xyz="0 0 0.06"/>
    <axis xyz="0 0 1"/><limit lower="-3" upper="3" effort="60" velocity="2.5"/>
  </joint>

  <link name="upper_arm_link">
    <inertial>
      <origin xyz="0 0 0.2"/><mass value="1.5"/>
      <inertia ixx="0.021" iyy="0.021" izz="0.001" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.2"/><geometry><cylinder radius="0.04" length="0.4"/></geometry><material name="orange"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.2"/><geometry><cylinder radius="0.04" length="0.4"/></geometry>
    </collision>
    <visual>
      <origin xyz="0 0 0.4" rpy="1.5707963 0 0"/><geometry><cylinder radius="0.05" length="0.12"/></geometry><material name="dark"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.4" rpy="1.5707963 0 0"/><geometry><cylinder radius="0.05" length="0.12"/></geometry>
    </collision>
  </link>
  <joint name="shoulder_joint" type="revolute">
    <parent link="turret_link"/><child link="upper_arm_link"/><origin xyz="0 0 0.14"/>
    <axis xyz="0 1 0"/><limit lower="-1.8" upper="1.8" effort="80" velocity="2.5"/>
  </joint>

  <link name="forearm_link">
    <inertial>
      <origin xyz="0 0 0.175"/><mass value="1"/>
      <inertia ixx="0.011" iyy="0.011" izz="0.0005" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.175"/><geometry><cylinder radius="0.03" length="0.35"/></geometry><material name="orange"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.175"/><geometry><cylinder radius="0.03" length="0.35"/></geometry>
    </collision>
    <visual>
      <origin xyz="0 0 0.35" rpy="1.5707963 0 0"/><geometry><cylinder radius="0.038" length="0.09"/></geometry><material name="dark"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.35" rpy="1.5707963 0 0"/><geometry><cylinder radius="0.038" length="0.09"/></geometry>
    </collision>
  </link>
  <joint name="elbow_joint" type="revolute">
    <parent link="upper_arm_link"/><child link="forearm_link"/><origin xyz="0 0 0.4"/>
    <axis xyz="0 1 0"/><limit lower="-2.7" upper="2.7" effort="50" velocity="2.5"/>
  </joint>

  <link name="hand_link">
    <inertial>
      <origin xyz="0 0 0.05"/><mass value="0.3"/>
      <inertia ixx="0.0003" iyy="0.0003" izz="5e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.05"/><geometry><cylinder radius="0.016" length="0.1"/></geometry><material name="steel"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.05"/><geometry><cylinder radius="0.016" length="0.1"/></geometry>
    </collision>
  </link>
  <joint name="wrist_joint" type="revolute">
    <parent link="forearm_link"/><child link="hand_link"/><origin xyz="0 0 0.35"/>
    <axis xyz="0 1 0"/><limit lower="-2.4" upper="2.4" effort="15" velocity="2.5"/>
  </joint>

  <link name="cup_link">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.03"/>
      <inertia ixx="6e-06" iyy="6e-06" izz="6e-06" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 -0.01"/><geometry><cylinder radius="0.028" length="0.02"/></geometry><material name="blue"/>
    </visual>
    <collision>
      <origin xyz="0 0 -0.01"/><geometry><cylinder radius="0.028" length="0.02"/></geometry>
    </collision>
  </link>
  <joint name="cup_joint" type="fixed">
    <parent link="hand_link"/><child link="cup_link"/><origin xyz="0 0 0.12"/>
  </joint>

  <link name="camera_link">
    <visual>
      <geometry><box size="0.04 0.09 0.04"/></geometry><material name="dark"/>
    </visual>
  </link>
  <joint name="camera_joint" type="fixed">
    <parent link="world"/><child link="camera_link"/><origin xyz="1.25 0 0.75" rpy="0 0.6 3.1415927"/>
  </joint>

  <ros2_control name="arm" type="system">
    <hardware><plugin>mock_components/GenericSystem</plugin></hardware>
    <joint name="pan_joint">
      <command_interface name="position"/>
      <state_interface name="position"><param name="initial_value">0</param></state_interface>
      <state_interface name="velocity"/><state_interface name="effort"/>
    </joint>
    <joint name="shoulder_joint">
      <command_interface name="position"/>
      <state_interface name="position"><param name="initial_value">0.2</param></state_interface>
      <state_interface name="velocity"/><state_interface name="effort"/>
    </joint>
    <joint name="elbow_joint">
      <command_interface name="position"/>
      <state_interface name="position"><param name="initial_value">1.5</param></state_interface>
      <state_interface name="velocity"/><state_interface name="effort"/>
    </joint>
    <joint name="wrist_joint">
      <command_interface name="position"/>
      <state_interface name="position"><param name="initial_value">1.44</param></state_interface>
      <state_interface name="velocity"/><state_interface name="effort"/>
    </joint>
  </ros2_control>

  <isaac>
    <sensor name="camera_link" type="camera">
      <topic>/arm/color/image_raw</topic><update_rate>15</update_rate>
    </sensor>
    <sensor name="camera_link" type="depth_camera">
      <topic>/arm/depth/image_raw</topic><update_rate>15</update_rate>
    </sensor>
    <sensor name="cup_link" type="force_torque">
      <topic>/arm/wrench</topic><update_rate>100</update_rate>
    </sensor>
    <surface_gripper name="cup_link">
      <topic>/arm/vacuum</topic><axis>0 0 1</axis><grip_threshold>0.02</grip_threshold>
      <force_limit>60</force_limit><torque_limit>5</torque_limit>
    </surface_gripper>
  </isaac>
</robot>
