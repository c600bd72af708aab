<launch>
  <!-- One cell, in /baxter_push/NAME. The other launch files include it. -->
  <arg name="cell" default="builtin" doc="builtin, gazebo, baxter or rehearsal"/>
  <arg name="name" default="$(arg cell)"/>
  <arg name="planner" default="" doc="moveit or ik; MoveIt wherever it is installed"/>
  <arg name="lab" default="" doc="Gazebo's world: plain, similar or distinct"/>
  <arg name="gui" default="false" doc="Show Gazebo's window"/>
  <arg name="config" default="" doc="YAML laid over the defaults"/>
  <arg name="set" default="" doc="Settings, as 'section.key=value section.key=value'"/>
  <arg name="seed" default=""/>
  <arg name="policy" default="" doc="A policy file"/>
  <arg name="default_lab" default="plain" doc="If neither lab nor the policy names one"/>
  <arg name="video_device" default="/dev/video0" doc="For baxter: the camera; none if you start its driver yourself"/>
  <arg name="urdf" default="" doc="For rehearsal: a URDF in place of the fake robot's own"/>

  <remap from="robot/joint_states" to="/robot/joint_states"/>
  <include file="$(dirname)/parts/node.launch" ns="/baxter_push/$(arg name)" pass_all_args="true">
    <arg name="node" value="cell"/>
  </include>
  <group ns="/baxter_push/$(arg name)/cell">
    <param name="planner" type="str" value="$(arg planner)"/>
    <param name="lab" type="str" value="$(arg lab)"/>
    <param name="default_lab" type="str" value="$(arg default_lab)"/>
    <param name="gui" type="bool" value="$(arg gui)"/>
    <param name="twin" type="bool" value="$(eval name == 'twin')"/>
    <param name="video_device" type="str" value="$(arg video_device)"/>
  </group>

  <include file="$(dirname)/parts/node.launch" ns="/" pass_all_args="true" if="$(eval cell == 'rehearsal')">
    <arg name="node" value="fake_baxter"/>
  </include>
  <param name="/fake_baxter/urdf" type="str" value="$(arg urdf)" if="$(eval cell == 'rehearsal')"/>

  <node pkg="usb_cam" type="usb_cam_node" name="camera" ns="/baxter_push/$(arg name)" output="screen"
        if="$(eval cell == 'baxter' and video_device != 'none')">
    <rosparam file="$(dirname)/../config/usb_cam.yaml"/>
    <param name="video_device" value="$(arg video_device)"/>
  </node>
</launch>
