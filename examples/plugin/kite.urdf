<!-- A ball that hangs from a rope in the wind, and waves a flag. It has each device of this package. -->
<robot name="kite">
  <link name="ball">
    <inertial><mass value="2"/><inertia ixx="0.5" iyy="0.5" izz="0.5" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><geometry><sphere radius="0.1"/></geometry></visual>
    <collision><geometry><sphere radius="0.1"/></geometry></collision>
  </link>
  <link name="flag">
    <inertial><mass value="0.1"/><inertia ixx="1e-3" iyy="1e-3" izz="1e-3" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0.2 0 0"/><geometry><box size="0.2 0.01 0.1"/></geometry></visual>
  </link>
  <joint name="mast" type="continuous"><parent link="ball"/><child link="flag"/><axis xyz="0 0 1"/></joint>

  <isaac>
    <sensor name="ball" type="beacon"><anchor>3 0 0</anchor><stddev>0.02</stddev></sensor>
    <tether name="ball"><anchor>0 0 3</anchor><stiffness>200</stiffness><damping>20</damping></tether>
    <gusts name="ball"/>
    <wiper name="flag"><joint>mast</joint></wiper>
  </isaac>
</robot>
