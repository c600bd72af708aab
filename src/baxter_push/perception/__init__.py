"""From point clouds to cubes, and sensor calibration."""
