<robot name="mecanum">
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
  <gazebo reference="front_left">
    <collision><surface><friction><ode>
      <mu>1</mu><mu2>0</mu2><fdir1 gz:expressed_in="base" xmlns:gz="http://gazebosim.org/schema">1 -1 0</fdir1>
    </ode></friction></surface></collision>
  </gazebo>
  <link name="front_right">
    <inertial><mass value="0.5"/><inertia ixx="0.002" iyy="0.002" izz="0.002" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><geometry><cylinder radius="0.1" length="0.04"/></geometry></collision>
  </link>
  <joint name="front_right" type="continuous">
    <parent link="base"/><child link="front_right"/><origin xyz="0.2 -0.2 0" rpy="-1.5707963 0 0"/><axis xyz="0 0 1"/>
  </joint>
  <gazebo reference="front_right">
    <collision><surface><friction><ode>
      <mu>1</mu><mu2>0</mu2><fdir1 gz:expressed_in="base" xmlns:gz="http://gazebosim.org/schema">1 1 0</fdir1>
    </ode></friction></surface></collision>
  </gazebo>
  <link name="rear_left">
    <inertial><mass value="0.5"/><inertia ixx="0.002" iyy="0.002" izz="0.002" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><geometry><cylinder radius="0.1" length="0.04"/></geometry></collision>
  </link>
  <joint name="rear_left" type="continuous">
    <parent link="base"/><child link="rear_left"/><origin xyz="-0.2 0.2 0" rpy="-1.5707963 0 0"/><axis xyz="0 0 1"/>
  </joint>
  <gazebo reference="rear_left">
    <collision><surface><friction><ode>
      <mu>1</mu><mu2>0</mu2><fdir1 gz:expressed_in="base" xmlns:gz="http://gazebosim.org/schema">1 1 0</fdir1>
    </ode></friction></surface></collision>
  </gazebo>
  <link name="rear_right">
    <inertial><mass value="0.5"/><inertia ixx="0.002" iyy="0.002" izz="0.002" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><geometry><cylinder radius="0.1" length="0.04"/></geometry></collision>
  </link>
  <joint name="rear_right" type="continuous">
    <parent link="base"/><child link="rear_right"/><origin xyz="-0.2 -0.2 0" rpy="-1.5707963 0 0"/><axis xyz="0 0 1"/>
  </joint>
  <gazebo reference="rear_right">
    <collision><surface><friction><ode>
      <mu>1</mu><mu2>0</mu2><fdir1 gz:expressed_in="base" xmlns:gz="http://gazebosim.org/schema">1 -1 0</fdir1>
    </ode></friction></surface></collision>
  </gazebo>
</robot>
