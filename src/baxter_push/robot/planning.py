"""Planners turn a straight move of the tool into a joint path; a Trajectory adds the times."""

from __future__ import annotations

import math
from typing import NamedTuple, Protocol

import numpy as np

from baxter_push.robot.kinematics import Arm
from baxter_push.robot.settings import Robot

PERIOD = 0.01
WAYPOINT_SPACING = 0.0051
_PEAK = math.pi / 2  # Peak speed over mean speed, for a half-cosine.


class Planner(Protocol):
    name: str

    def line(self, start: np.ndarray, tool: np.ndarray, table_R_hand: np.ndarray) -> np.ndarray:
        """Joints (k, 7), from ``start``, that take the tool straight to ``tool``. Raises MotionError."""

    def approve(self, path: np.ndarray) -> None:
        """Raise MotionError if the planner knows of a collision along a path that it did not make."""


class IkPlanner:
    name = "ik"

    def __init__(self, arm: Arm) -> None:
        self._arm = arm

    def line(self, start: np.ndarray, tool: np.ndarray, table_R_hand: np.ndarray) -> np.ndarray:
        origin, path = self._arm.tool(start), [start]
        count = max(1, math.ceil(np.linalg.norm(tool - origin) / WAYPOINT_SPACING))
        for step in range(1, count + 1):
            path.append(self._arm.solve(origin + (tool - origin) * step / count, table_R_hand, path[-1]))
        return np.array(path)

    def approve(self, path: np.ndarray) -> None:
        """It knows only the arm. Limits and collisions are checked for every planner."""


class Trajectory(NamedTuple):
    times: np.ndarray  # (k,), from 0, strictly increasing.
    joints: np.ndarray  # (k, 7)

    @classmethod
    def along(cls, path: np.ndarray, tool_distance: float, robot: Robot) -> Trajectory:
        """Start and stop smoothly, within both speed limits, with a sample every 10 ms."""
        turned = np.concatenate([[0.0], np.cumsum(np.abs(np.diff(path, axis=0)).max(axis=1) + 1e-12)])
        seconds = max(tool_distance / robot.tool_speed, _PEAK * turned[-1] / robot.joint_speed)
        count = max(1, math.ceil(seconds / PERIOD - 1e-3))
        reached = turned[-1] * (1 - np.cos(np.linspace(0, math.pi, count + 1))) / 2
        return cls(PERIOD * np.arange(count + 1), np.stack([np.interp(reached, turned, q) for q in path.T], axis=1))
