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

  <remap from="/baxter_push/baxter/camera/image_raw" to="$(arg camera_topic)" if="$(eval camera_topic != '')"/>
  <remap from="/baxter_push/baxter/kinect/points" to="$(arg kinect_topic)"/>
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

  <node pkg="baxter_push" type="collector" name="collector" ns="/baxter_push" output="screen" required="true" clear_params="true">
    <param name="config" type="str" value="$(arg config)"/>
    <param name="set" type="str" value="$(arg set)"/>
    <param name="seed" type="str" value="$(arg seed)"/>
    <param name="policy" type="str" value="$(arg policy)"/>
    <param name="started_in" type="str" value="$(optenv PWD)"/>
    <param name="cell_namespace" value="/baxter_push/$(arg cell)"/>
    <param name="job" value="$(arg job)"/>
    <param name="out" type="str" value="$(arg out)"/>
    <param name="episodes" type="str" value="$(arg episodes)"/>
    <param name="calibration" type="str" value="$(arg calibration)"/>
    <param name="twin" type="str" value="$(arg twin)"/>
  </node>
</launch>
