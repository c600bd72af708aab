"""Nodes, and the MoveIt, Baxter and Gazebo adapters."""
