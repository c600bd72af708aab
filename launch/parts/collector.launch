<launch>
  <!-- A cell and the collector node, for one of its jobs. -->
  <arg name="job"/>
  <arg name="cell"/>
  <arg name="config" default=""/>
  <arg name="set" default=""/>
  <arg name="seed" default=""/>
  <arg name="policy" default=""/>
  <arg name="out" default=""/>
  <arg name="episodes" default=""/>
  <arg name="calibration" default=""/>
  <arg name="twin" default="builtin"/>
  <arg name="camera_topic" default=""/>
  <arg name="kinect_topic" default="/kinect2/sd/points"/>

  <remap from="/baxter_push/$(arg cell)/camera/image_raw" to="$(arg camera_topic)" if="$(eval camera_topic != '')"/>
  <remap from="/baxter_push/$(arg cell)/kinect/points" to="$(arg kinect_topic)"
         if="$(eval cell in ('baxter', 'rehearsal'))"/>
  <include file="$(dirname)/../cell.launch" pass_all_args="true">
    <arg name="default_lab" value="similar"/>
  </include>
  <include file="$(dirname)/../cell.launch" if="$(eval twin == 'gazebo')">
    <arg name="cell" value="gazebo"/>
    <arg name="name" value="twin"/>
    <arg name="config" value="$(arg config)"/>
    <arg name="set" value="$(arg set)"/>
    <arg name="planner" value="ik"/>
    <arg name="lab" value="plain"/>
  </include>

  <include file="$(dirname)/node.launch" ns="/baxter_push" pass_all_args="true">
    <arg name="node" value="collector"/>
  </include>
  <group ns="/baxter_push/collector">
    <param name="job" value="$(arg job)"/>
    <param name="out" type="str" value="$(arg out)"/>
    <param name="episodes" type="str" value="$(arg episodes)"/>
    <param name="calibration" type="str" value="$(arg calibration)"/>
    <param name="twin" type="str" value="$(arg twin)"/>
  </group>
</launch>
