"""The real Baxter over ROS, and the fake one that speaks its topics."""
