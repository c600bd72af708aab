cmake_minimum_required(VERSION 3.13)
project(baxter_push)

# The files in scripts/ set up a checkout, and are of no use once installed.
#catkin_lint: ignore uninstalled_script

find_package(catkin REQUIRED COMPONENTS
  actionlib_msgs
  geometry_msgs
  message_generation
  roscpp
  sensor_msgs
  std_msgs
  trajectory_msgs
)

catkin_python_setup()

add_message_files(FILES Body.msg EpisodeOutcome.msg MoveResult.msg TrainingProgress.msg)
add_service_files(FILES GetScene.srv Home.srv Look.srv MeasureTable.srv Reserve.srv RunPolicy.srv SetScene.srv StepWorld.srv)
add_action_files(FILES Push.action)
generate_messages(DEPENDENCIES actionlib_msgs geometry_msgs sensor_msgs std_msgs trajectory_msgs)

catkin_package(CATKIN_DEPENDS actionlib_msgs geometry_msgs message_runtime sensor_msgs std_msgs trajectory_msgs)

add_subdirectory(src/gazebo_plugin)

# Not catkin_install_python, which would tie the nodes to the interpreter of the build and miss a virtual environment.
install(PROGRAMS nodes/cell nodes/collector nodes/fake_baxter nodes/policy nodes/trainer
  DESTINATION ${CATKIN_PACKAGE_BIN_DESTINATION})
install(DIRECTORY config launch models worlds DESTINATION ${CATKIN_PACKAGE_SHARE_DESTINATION})

if(CATKIN_ENABLE_TESTING)
  find_package(rostest REQUIRED)
  add_rostest(test/ros/baxter.test)
  add_rostest(test/ros/baxter_launches.test)
  add_rostest(test/ros/contract.test)
  add_rostest(test/ros/gazebo.test)
  add_rostest(test/ros/lab_guide.test)
  add_rostest(test/ros/python.test)
  add_rostest(test/ros/stops.test)
  add_rostest(test/ros/training.test)
  add_rostest(test/ros/transfer.test)
  add_rostest(test/ros/workspace.test)
endif()
