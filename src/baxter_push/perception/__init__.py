"""Clouds in, bodies out: the cube finder, and the calibration of the depth camera that feeds it."""
