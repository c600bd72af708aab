<launch>
  <!-- Shows the camera's view over the simulator's. /baxter_push/align_camera makes an aligned policy. -->
  <arg name="cell" default="gazebo" doc="builtin, gazebo, baxter or rehearsal"/>
  <arg name="out" default="aligned.safetensors" doc="The policy file to write"/>
  <arg name="lab" default="" doc="Gazebo's world: similar (the default here), distinct or plain"/>
  <arg name="planner" default="" doc="moveit or ik; MoveIt wherever it is installed"/>
  <arg name="config" default="" doc="YAML laid over the defaults"/>
  <arg name="set" default="" doc="Settings, as 'section.key=value section.key=value'"/>

  <!-- Also taken: seed, policy, gui, video_device, camera_topic and kinect_topic. -->
  <include file="$(dirname)/parts/collector.launch" pass_all_args="true">
    <arg name="job" value="align"/>
  </include>
</launch>
