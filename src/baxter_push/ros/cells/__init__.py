"""What stands behind a cell node: the built-in simulator, Gazebo or Baxter."""
