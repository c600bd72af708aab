"""Kinematics, push primitives and the checks round every move."""
