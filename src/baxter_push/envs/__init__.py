"""Worlds to act in, Gymnasium over them, and the episode loop."""
