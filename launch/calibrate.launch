<launch>
  <!-- Finds the Kinect's pose and the table's height, saves them and exits. -->
  <arg name="cell" default="gazebo" doc="builtin, gazebo, baxter or rehearsal"/>
  <arg name="calibration" default="" doc="The Kinect calibration; on the robot, ~/.ros/baxter_push/kinect.yaml"/>
  <arg name="lab" default="" doc="Gazebo's world: similar (the default here), distinct or plain"/>
  <arg name="planner" default="" doc="moveit or ik; MoveIt wherever it is installed"/>
  <arg name="config" default="" doc="YAML laid over the defaults"/>
  <arg name="set" default="" doc="Settings, as 'section.key=value section.key=value'"/>

  <!-- Also taken: seed, policy, gui, video_device, camera_topic and kinect_topic. -->
  <include file="$(dirname)/parts/collector.launch" pass_all_args="true">
    <arg name="job" value="calibrate"/>
  </include>
</launch>
