"""A fake Baxter, with its table and sensors, that is as awkward as the real one. It needs no ROS."""
