"""Planners turn a straight move of the tool into a joint path; a Trajectory adds the times."""

from __future__ import annotations

import math
from typing import NamedTuple, Protocol

import numpy as np

from baxter_push.robot.kinematics import Arm
from baxter_push.robot.settings import Robot

PERIOD = 0.01  # Seconds between a trajectory's samples, and between commands to a robot.
WAYPOINT_SPACING = 0.0051  # Metres. Just over half a push, so that rounding never makes three parts of one.
_PEAK = math.pi / 2  # Peak speed over mean speed, for a half-cosine.
_LEAST_TURN = 1e-12  # Radians, added between waypoints so that a path that stands still can be interpolated.
_ROUNDING = 1e-3  # Of a period. A move that is longer than whole periods by less takes no further one.


class Planner(Protocol):
    """Makes joint paths. Whatever it gives is checked again before the arm moves.

    Attributes:
        name: As the ``cell.planner`` setting spells it.
    """

    name: str

    def line(self, start: np.ndarray, tool: np.ndarray, table_R_hand: np.ndarray) -> np.ndarray:
        """Plan a straight move of the tool.

        Args:
            start: The joints at its start, in radians, shape (7,).
            tool: The position at its end, in metres in the table frame, shape (3,).
            table_R_hand: The hand's rotation on the way, shape (3, 3).

        Returns:
            The joints along the way, shape (k, 7), beginning with ``start``.

        Raises:
            MotionError: If there is no whole plan.
        """

    def approve(self, path: np.ndarray) -> None:
        """Judge a path that this planner did not make.

        Args:
            path: Joints, shape (k, 7).

        Raises:
            MotionError: If the planner knows of a collision along it.
        """


class IkPlanner:
    """A Planner that solves the inverse kinematics at each waypoint, from the one before.

    Args:
        arm: The arm's model.
    """

    name = "ik"

    def __init__(self, arm: Arm) -> None:
        self._arm = arm

    def line(self, start: np.ndarray, tool: np.ndarray, table_R_hand: np.ndarray) -> np.ndarray:
        origin = self._arm.tool(start)
        count = max(1, math.ceil(np.linalg.norm(tool - origin) / WAYPOINT_SPACING))
        path = [start]
        for step in range(1, count + 1):
            waypoint = origin + (tool - origin) * step / count
            path.append(self._arm.solve(waypoint, table_R_hand, path[-1]))
        return np.array(path)

    def approve(self, path: np.ndarray) -> None:
        """It knows only the arm. Limits and collisions are checked for every planner."""


class Trajectory(NamedTuple):
    """Where the joints should be, and when."""

    times: np.ndarray  # Seconds, shape (k,), from 0, strictly increasing.
    joints: np.ndarray  # Radians, shape (k, 7).

    @classmethod
    def along(cls, path: np.ndarray, tool_distance: float, robot: Robot) -> Trajectory:
        """Time a path so that it starts and stops smoothly, with a sample every ``PERIOD``.

        Args:
            path: Joints, shape (k, 7).
            tool_distance: How far the tool goes along it, in metres.
            robot: Limits the speeds of the tool and of the joints.
        """
        turned = np.concatenate([[0.0], np.cumsum(largest_turns(path) + _LEAST_TURN)])
        seconds = max(tool_distance / robot.tool_speed, _PEAK * turned[-1] / robot.joint_speed)
        count = max(1, math.ceil(seconds / PERIOD - _ROUNDING))
        reached = turned[-1] * (1 - np.cos(np.linspace(0, math.pi, count + 1))) / 2
        joints = np.stack([np.interp(reached, turned, angles) for angles in path.T], axis=1)
        return cls(PERIOD * np.arange(count + 1), joints)


def largest_turns(path: np.ndarray) -> np.ndarray:
    """The most that any joint turns in each step of ``path`` (k, 7), in radians, shape (k - 1,)."""
    return np.abs(np.diff(path, axis=0)).max(axis=1)
