<library path="sim_bridge_control">
  <class name="sim_bridge_control/SimSystem" type="sim_bridge_control::SimSystem"
         base_class_type="hardware_interface::SystemInterface">
    <description>Maps a ros2_control block's interfaces onto sim_bridge's shared arrays.</description>
  </class>
</library>
