<launch>
  <!-- A cell and the policy node. Nothing moves until /baxter_push/run_policy is called. -->
  <arg name="cell" default="builtin" doc="builtin, gazebo, baxter or rehearsal"/>
  <arg name="planner" default="" doc="moveit or ik; MoveIt wherever it is installed"/>
  <arg name="lab" default="" doc="Gazebo's world: plain, similar or distinct"/>
  <arg name="gui" default="false" doc="Show Gazebo's window"/>
  <arg name="config" default="" doc="YAML laid over the defaults"/>
  <arg name="set" default="" doc="Settings, as 'section.key=value section.key=value'"/>
  <arg name="seed" default=""/>
  <arg name="policy" default="" doc="A policy file, an ONNX file or paper; the shipped one"/>
  <arg name="video_device" default="/dev/video0" doc="For baxter: the camera; none if you start its driver yourself"/>
  <arg name="record" default="false" doc="Keep each episode in a rosbag"/>
  <arg name="bag" default="baxter_push" doc="The start of the bag's path"/>
  <arg name="rviz" default="false"/>
  <arg name="camera_topic" default="/baxter_push/$(arg cell)/camera/image_raw" doc="If your own driver publishes elsewhere"/>

  <remap from="/baxter_push/$(arg cell)/camera/image_raw" to="$(arg camera_topic)"/>
  <include file="$(dirname)/cell.launch" pass_all_args="true"/>

  <include file="$(dirname)/parts/node.launch" ns="/baxter_push" pass_all_args="true">
    <arg name="node" value="policy"/>
  </include>
  <param name="/baxter_push/policy/bag" type="str" value="$(arg bag)" if="$(arg record)"/>

  <node pkg="rviz" type="rviz" name="rviz" ns="/baxter_push/$(arg cell)" if="$(arg rviz)"
        args="-d $(find baxter_push)/config/push.rviz"/>
</launch>
