<?xml version="1.0" encoding="UTF-8"?>
<!--
  Lets Fast DDS carry HD frames between the processes of one computer. With its default shared-memory segment of
  half a megabyte, most best-effort frames of 1280x720 and above vanish. It is the publisher that needs this:

    export FASTRTPS_DEFAULT_PROFILES_FILE=<this file>   # Humble and Jazzy
    export FASTDDS_DEFAULT_PROFILES_FILE=<this file>    # later distributions

  On Humble, the UDP transport below undoes ROS_LOCALHOST_ONLY.
-->
<dds xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <profiles>
    <transport_descriptors>
      <transport_descriptor>
        <transport_id>large_frames</transport_id>
        <type>SHM</type>
        <maxMessageSize>8388608</maxMessageSize>
        <segment_size>33554432</segment_size>
      </transport_descriptor>
      <transport_descriptor>
        <transport_id>network</transport_id>
        <type>UDPv4</type>
      </transport_descriptor>
    </transport_descriptors>
    <participant profile_name="visual_tracker" is_default_profile="true">
      <rtps>
        <userTransports>
          <transport_id>large_frames</transport_id>
          <transport_id>network</transport_id>
        </userTransports>
        <useBuiltinTransports>false</useBuiltinTransports>
      </rtps>
    </participant>
  </profiles>
</dds>
