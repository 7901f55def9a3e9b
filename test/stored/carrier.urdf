<robot name="carrier">
  <link name="base">
    <inertial><mass value="10"/><inertia ixx="0.2" iyy="0.2" izz="0.2" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><geometry><box size="0.5 0.3 0.1"/></geometry></collision>
  </link>
  <link name="left">
    <inertial><mass value="0.5"/><inertia ixx="0.002" iyy="0.002" izz="0.002" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><geometry><cylinder radius="0.1" length="0.04"/></geometry></collision>
  </link>
  <joint name="left" type="continuous">
    <parent link="base"/><child link="left"/><origin xyz="0.2 0.2 0" rpy="-1.5707963 0 0"/><axis xyz="0 0 1"/>
  </joint>
  <link name="right">
    <inertial><mass value="0.5"/><inertia ixx="0.002" iyy="0.002" izz="0.002" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><geometry><cylinder radius="0.1" length="0.04"/></geometry></collision>
  </link>
  <joint name="right" type="continuous">
    <parent link="base"/><child link="right"/><origin xyz="0.2 -0.2 0" rpy="-1.5707963 0 0"/><axis xyz="0 0 1"/>
  </joint>
  <link name="skid">
    <inertial><mass value="0.1"/><inertia ixx="0.0001" iyy="0.0001" izz="0.0001" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><geometry><sphere radius="0.05"/></geometry></collision>
  </link>
  <joint name="skid" type="fixed"><parent link="base"/><child link="skid"/><origin xyz="-0.2 0 -0.05"/></joint>
  <isaac><surface_gripper name="base"><axis>1 0 0</axis><grip_threshold>0.3</grip_threshold></surface_gripper></isaac>
  <gazebo>
    <plugin name="gz::sim::systems::DiffDrive" filename="gz-sim-diff-drive-system">
      <left_joint>left</left_joint><right_joint>right</right_joint>
      <wheel_separation>0.4</wheel_separation><wheel_radius>0.1</wheel_radius>
    </plugin>
  </gazebo>
</robot>
