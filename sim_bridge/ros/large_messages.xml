<?xml version="1.0" encoding="UTF-8"?>
<!--
  Fast DDS's shared-memory segment holds 512 kB. One image or cloud overruns it, and a best-effort subscriber loses the
  message. This adds a larger segment, which is then the one that is written to.

  There must be no UDP setting here: rmw_fastrtps builds the network transports from ROS_AUTOMATIC_DISCOVERY_RANGE, on
  top of this profile.
-->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>sim_bridge_shared_memory</transport_id>
      <type>SHM</type>
      <segment_size>67108864</segment_size>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="sim_bridge" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>sim_bridge_shared_memory</transport_id>
      </userTransports>
    </rtps>
  </participant>
  <!--
    A reliable subscriber that has missed a message holds back all later ones until the writer's next heartbeat. By
    default that takes up to 3 s, and Nav2 gives up its goal when TF stands for so long.
  -->
  <data_writer profile_name="sim_bridge_writer" is_default_profile="true">
    <times>
      <heartbeatPeriod>
        <sec>0</sec>
        <nanosec>100000000</nanosec>
      </heartbeatPeriod>
    </times>
  </data_writer>
</profiles>
