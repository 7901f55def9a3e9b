<?xml version="1.0"?>
<robot name="rover">
  <link name="base_link"/>
  <link name="body_link">
    <inertial>
      <origin xyz="0 0 0"/><mass value="10"/>
      <inertia ixx="0.099" iyy="0.22" izz="0.29" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision>
      <geometry><box size="0.5 0.32 0.11"/></geometry>
    </collision>
  </link>
  <joint name="body_joint" type="fixed">
    <parent link="base_link"/><child link="body_link"/><origin xyz="-0.11 0 0.125"/>
  </joint>
  <link name="left_wheel_link">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.8"/>
      <inertia ixx="0.0021" iyy="0.004" izz="0.0021" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision>
      <origin xyz="0 0 0" rpy="1.5707963 0 0"/><geometry><cylinder radius="0.1" length="0.05"/></geometry>
    </collision>
  </link>
  <joint name="left_wheel_joint" type="continuous">
    <parent link="base_link"/><child link="left_wheel_link"/><origin xyz="0 0.19 0.1"/>
    <axis xyz="0 1 0"/><limit effort="6" velocity="20"/>
  </joint>
  <link name="right_wheel_link">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.8"/>
      <inertia ixx="0.0021" iyy="0.004" izz="0.0021" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision>
      <origin xyz="0 0 0" rpy="1.5707963 0 0"/><geometry><cylinder radius="0.1" length="0.05"/></geometry>
    </collision>
  </link>
  <joint name="right_wheel_joint" type="continuous">
    <parent link="base_link"/><child link="right_wheel_link"/><origin xyz="0 -0.19 0.1"/>
    <axis xyz="0 1 0"/><limit effort="6" velocity="20"/>
  </joint>
  <link name="caster_link">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.2"/>
      <inertia ixx="0.00013" iyy="0.00013" izz="0.00013" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision>
      <geometry><sphere radius="0.04"/></geometry>
    </collision>
  </link>
  <joint name="caster_joint" type="fixed">
    <parent link="base_link"/><child link="caster_link"/><origin xyz="-0.3 0 0.04"/>
  </joint>
  <gazebo reference="caster_link"><mu1>0</mu1></gazebo>
  <link name="bumper_link">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.2"/>
      <inertia ixx="0.0033" iyy="0.00013" izz="0.0033" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision>
      <geometry><box size="0.08 0.44 0.04"/></geometry>
    </collision>
  </link>
  <joint name="bumper_joint" type="fixed">
    <parent link="base_link"/><child link="bumper_link"/><origin xyz="0.17 0 0.06"/>
  </joint>
  <link name="rail_link">
  </link>
  <joint name="rail_joint" type="fixed">
    <parent link="base_link"/><child link="rail_link"/><origin xyz="0.148 0 0.08"/>
  </joint>
  <link name="lift_link">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.2"/>
      <inertia ixx="0.00017" iyy="6.7e-05" izz="0.00011" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <joint name="lift_joint" type="prismatic">
    <parent link="base_link"/><child link="lift_link"/><origin xyz="0.165 0 0.12"/>
    <axis xyz="0 0 1"/><limit lower="0" upper="0.13" effort="80" velocity="0.25"/>
  </joint>
  <link name="gripper_link">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.05"/>
      <inertia ixx="1e-05" iyy="1e-05" izz="1e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision>
      <origin xyz="-0.01 0 0" rpy="0 1.5707963 0"/><geometry><cylinder radius="0.026" length="0.02"/></geometry>
    </collision>
  </link>
  <joint name="gripper_joint" type="fixed">
    <parent link="lift_link"/><child link="gripper_link"/><origin xyz="0.03 0 0"/>
  </joint>
  <link name="thruster_link">
  </link>
  <joint name="thruster_joint" type="fixed">
    <parent link="base_link"/><child link="thruster_link"/><origin xyz="-0.39 0 0.12" rpy="0 1.5707963 0"/>
  </joint>
  <link name="lidar_link">
  </link>
  <joint name="lidar_joint" type="fixed">
    <parent link="base_link"/><child link="lidar_link"/><origin xyz="-0.21 0 0.52"/>
  </joint>
  <link name="laser_link">
  </link>
  <joint name="laser_joint" type="fixed">
    <parent link="base_link"/><child link="laser_link"/><origin xyz="0 0 0.33"/>
  </joint>
  <link name="camera_link">
  </link>
  <joint name="camera_joint" type="fixed">
    <parent link="base_link"/><child link="camera_link"/><origin xyz="0.12 0.028 0.295" rpy="0 0.12 0"/>
  </joint>
  <link name="depth_link">
  </link>
  <joint name="depth_joint" type="fixed">
    <parent link="base_link"/><child link="depth_link"/><origin xyz="0.12 -0.028 0.295" rpy="0 0.12 0"/>
  </joint>
  <link name="stand_link">
  </link>
  <joint name="stand_joint" type="fixed">
    <parent link="base_link"/><child link="stand_link"/><origin xyz="0.12 0 0.18"/>
  </joint>
  <link name="imu_link"/>
  <joint name="imu_joint" type="fixed">
    <parent link="base_link"/><child link="imu_link"/><origin xyz="0 0 0.15"/>
  </joint>
  <ros2_control name="rover" type="system">
    <hardware><plugin>mock_components/GenericSystem</plugin></hardware>
    <joint name="left_wheel_joint">
      <command_interface name="velocity"/>
      <state_interface name="position"/><state_interface name="velocity"/><state_interface name="effort"/>
    </joint>
    <joint name="right_wheel_joint">
      <command_interface name="velocity"/>
      <state_interface name="position"/><state_interface name="velocity"/><state_interface name="effort"/>
    </joint>
    <joint name="lift_joint">
      <command_interface name="position"/>
      <state_interface name="position"/><state_interface name="velocity"/><state_interface name="effort"/>
    </joint>
  </ros2_control>
  <isaac>
    <sensor name="lidar_link" type="lidar">
      <topic>points</topic><noise>0.01</noise><sensor_dimension_num>3</sensor_dimension_num><config>HESAI_XT32_SD10</config>
    </sensor>
    <sensor name="laser_link" type="lidar">
      <topic>scan</topic><noise>0.01</noise><sensor_dimension_num>2</sensor_dimension_num><config>profile_v1.yaml</config>
    </sensor>
    <sensor name="camera_link" type="camera">
      <topic>image_raw</topic><noise>0.01</noise><update_rate>15</update_rate>
      <image><width>64</width><height>48</height></image>
      <clip><near>0.05</near><far>50</far></clip>
    </sensor>
    <sensor name="depth_link" type="depth_camera">
      <topic>image_raw</topic><noise>0.01</noise><update_rate>15</update_rate>
      <image><width>64</width><height>48</height></image>
      <clip><near>0.05</near><far>20</far></clip>
    </sensor>
    <sensor name="bumper_link" type="contact">
      <topic>contact</topic><update_rate>100</update_rate>
    </sensor>
    <sensor name="imu_link" type="imu">
      <topic>imu</topic><acc_noise>0.1</acc_noise><gyro_random_walk>0.01</gyro_random_walk><delay>0.008</delay><jitter>0.004</jitter><update_rate>250</update_rate>
      <!-- Earth's at mid-northern latitudes, with x east and y north. -->
      <magnetic_field>0 2.1e-5 -4.3e-5</magnetic_field>
    </sensor>
    <sensor name="gripper_link" type="force_torque">
      <topic>wrench</topic><update_rate>100</update_rate>
    </sensor>
    <surface_gripper name="gripper_link">
      <axis>1 0 0</axis><grip_threshold>0.15</grip_threshold>
      <force_limit>100</force_limit><torque_limit>20</torque_limit><retry_close>true</retry_close>
    </surface_gripper>
    <thruster name="thruster_link"/>
  </isaac>
</robot>
