"""Gazebo: its world, its models and its processes."""
