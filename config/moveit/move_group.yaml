# Loaded into the cell's namespace. The SRDF is made from the robot's own URDF.
robot_description_kinematics:
  push_arm:
    kinematics_solver: kdl_kinematics_plugin/KDLKinematicsPlugin
    kinematics_solver_timeout: 0.05
move_group:
  allow_trajectory_execution: false  # The cell's own driver moves the arm.
  planning_scene_monitor: {publish_planning_scene: true}
  planning_plugin: ompl_interface/OMPLPlanner  # Only Cartesian paths are asked for, but move_group needs one to start.
