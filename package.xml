<?xml version="1.0"?>
<package format="3">
  <name>baxter_push</name>
  <version>0.2.0</version>
  <description>Pushes a cube round obstacles with a Baxter arm, by a policy learned from pictures in simulation.</description>
  <maintainer email="maintainers@baxter-push.example">The baxter_push contributors</maintainer>
  <license>BSD-3-Clause</license>

  <buildtool_depend>catkin</buildtool_depend>
  <buildtool_depend>python3-setuptools</buildtool_depend>
  <build_depend>message_generation</build_depend>

  <depend>actionlib_msgs</depend>
  <depend>geometry_msgs</depend>
  <depend>roscpp</depend>
  <depend>sensor_msgs</depend>
  <depend>std_msgs</depend>
  <depend>trajectory_msgs</depend>

  <!-- Python libraries are in pyproject.toml. baxter_interface and kinect2_bridge are in no distribution, and each is
       named when it is needed. -->
  <exec_depend>actionlib</exec_depend>
  <exec_depend>cv_bridge</exec_depend>
  <exec_depend>message_runtime</exec_depend>
  <exec_depend>rosbag</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>roslaunch</exec_depend>
  <exec_depend>rospy</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>xvfb</exec_depend>

  <!-- Debian has none of these, and the package works without them. -->
  <exec_depend condition="$ROS_DISTRO == noetic">gazebo_ros</exec_depend>
  <exec_depend condition="$ROS_DISTRO == noetic">moveit_commander</exec_depend>
  <exec_depend condition="$ROS_DISTRO == noetic">moveit_kinematics</exec_depend>
  <exec_depend condition="$ROS_DISTRO == noetic">moveit_planners_ompl</exec_depend>
  <exec_depend condition="$ROS_DISTRO == noetic">moveit_ros_move_group</exec_depend>
  <exec_depend condition="$ROS_DISTRO == noetic">usb_cam</exec_depend>

  <test_depend>rostest</test_depend>
</package>
