<robot name="surveyor">
  <link name="base">
    <inertial><mass value="10"/><inertia ixx="0.2" iyy="0.2" izz="0.2" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><geometry><box size="0.5 0.3 0.1"/></geometry></collision>
  </link>
  <link name="front_left">
    <inertial><mass value="0.5"/><inertia ixx="0.002" iyy="0.002" izz="0.002" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><geometry><cylinder radius="0.1" length="0.04"/></geometry></collision>
  </link>
  <joint name="front_left" type="continuous">
    <parent link="base"/><child link="front_left"/><origin xyz="0.2 0.2 0" rpy="-1.5707963 0 0"/><axis xyz="0 0 1"/>
  </joint>
  <link name="front_right">
    <inertial><mass value="0.5"/><inertia ixx="0.002" iyy="0.002" izz="0.002" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><geometry><cylinder radius="0.1" length="0.04"/></geometry></collision>
  </link>
  <joint name="front_right" type="continuous">
    <parent link="base"/><child link="front_right"/><origin xyz="0.2 -0.2 0" rpy="-1.5707963 0 0"/><axis xyz="0 0 1"/>
  </joint>
  <link name="rear_left">
    <inertial><mass value="0.5"/><inertia ixx="0.002" iyy="0.002" izz="0.002" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><geometry><cylinder radius="0.1" length="0.04"/></geometry></collision>
  </link>
  <joint name="rear_left" type="continuous">
    <parent link="base"/><child link="rear_left"/><origin xyz="-0.2 0.2 0" rpy="-1.5707963 0 0"/><axis xyz="0 0 1"/>
  </joint>
  <link name="rear_right">
    <inertial><mass value="0.5"/><inertia ixx="0.002" iyy="0.002" izz="0.002" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><geometry><cylinder radius="0.1" length="0.04"/></geometry></collision>
  </link>
  <joint name="rear_right" type="continuous">
    <parent link="base"/><child link="rear_right"/><origin xyz="-0.2 -0.2 0" rpy="-1.5707963 0 0"/><axis xyz="0 0 1"/>
  </joint>
  <link name="mast">
    <inertial><mass value="0.3"/><inertia ixx="0.003" iyy="0.003" izz="0.003" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><geometry><box size="0.02 0.02 0.2"/></geometry></collision>
  </link>
  <joint name="pan" type="revolute">
    <parent link="base"/><child link="mast"/><origin xyz="0 0 0.2"/><axis xyz="0 0 1"/>
    <limit lower="-2" upper="2" effort="5" velocity="3"/>
  </joint>
  <gazebo reference="mast">
    <sensor name="gps" type="gps">
      <update_rate>5</update_rate>
      <plugin name="gps" filename="libgazebo_ros_gps_sensor.so"><ros><remapping>~/out:=fix</remapping></ros></plugin>
    </sensor>
    <sensor name="imu" type="imu">
      <update_rate>100</update_rate><topic>imu</topic>
      <imu><angular_velocity><z><noise type="gaussian"><stddev>0.01</stddev></noise></z></angular_velocity></imu>
    </sensor>
  </gazebo>
  <gazebo>
    <plugin name="mover" filename="libgazebo_ros_planar_move.so">
      <update_rate>100</update_rate><robot_base_frame>base</robot_base_frame>
    </plugin>
  </gazebo>
</robot>
