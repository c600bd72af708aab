"""Commands that make lagging joints follow a trajectory together.

Baxter's wrist answers some 150 ms before its shoulder, so a straight command gives a crooked path, which can dip
into the table. Here the quick joints wait for the slowest, and each is commanded ahead by what it will lag.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline

from baxter_push.robot.planning import PERIOD, Trajectory, largest_turns
from baxter_push.robot.servo import FreeArm

_SHORTEST = 0.2  # Seconds. Anything brisker would show in the efforts as a collision does.
_TIME_CONSTANTS = 1.4  # A move lasts this many of its slowest joint's, so that no command runs far past its end.
_NOTICEABLE = 0.004  # Radians. A joint that turns less does not slow the move.
_TURNING = 0.002  # rad/s. A joint that is slower keeps leaning on its friction the way that it did.
_ROUNDING = 1e-9  # Radians.


class Stream(NamedTuple):
    """What is sent for one move. Each array has a row of joint angles for each period."""

    commands: np.ndarray
    halts: np.ndarray  # The command that would instead end the move on its path, as soon as the delays allow.
    seconds: float  # From the first command until the arm has arrived.


def lead(trajectory: Trajectory, free: FreeArm, least_seconds: float, joint_speed: float) -> Stream:
    """The commands for a trajectory, slowed where the arm needs it.

    Args:
        trajectory: The angles that a free arm should go through. Its difference from ``free`` fades on the way.
        free: The arm's model, at rest.
        least_seconds: The move takes no less than this.
        joint_speed: No command changes faster, in rad/s.
    """
    delay, time_constant, _ = free.servo
    shares = np.linspace(0.0, 1.0, max(len(trajectory.times), round(_SHORTEST / PERIOD)))  # Of the move's time.
    planned = CubicSpline(trajectory.times / trajectory.times[-1], trajectory.joints, bc_type="clamped")(shares)
    fading = (1 + np.cos(math.pi * shares)) / 2
    planned += np.outer(fading, free.bound_for - trajectory.joints[0])
    path = CubicSpline(shares, planned, bc_type="clamped")

    moving = np.ptp(planned, axis=0) > _NOTICEABLE
    slowest = time_constant[moving].max(initial=0.0)
    seconds = max(least_seconds, _SHORTEST, _TIME_CONSTANTS * slowest)
    ahead = planned + time_constant * path(shares, 1) / seconds
    seconds = max(seconds, largest_turns(ahead).max() / shares[1] / joint_speed)

    waits = delay.max() - delay
    periods = math.ceil((seconds + waits.max()) / PERIOD) + 1
    times = PERIOD * (np.arange(periods) + 0.5)  # The middle of each period.
    progress = np.minimum(times / seconds, 1.0)
    speeds = path(progress, 1) / seconds
    halts = path(progress) + _against_friction(speeds, free)
    unaligned = halts + time_constant * speeds
    waited = [
        np.interp(times - wait, times, column, left=before)
        for wait, column, before in zip(waits, unaligned.T, free.command)
    ]
    commands = _within_speed(np.transpose(waited), free.command, joint_speed * PERIOD)
    return Stream(commands, halts, seconds + delay.max())


def _against_friction(speeds: np.ndarray, free: FreeArm) -> np.ndarray:
    """What each period's command must add, in radians, to overcome each joint's friction at these ``speeds``."""
    friction = free.servo.friction
    leaning = np.empty_like(speeds)
    lean = np.clip(free.command - free.bound_for, -friction, friction)
    for tick, speed in enumerate(speeds):
        lean = np.where(np.abs(speed) > _TURNING, np.sign(speed) * friction, lean)
        leaning[tick] = lean
    return leaning


def _within_speed(commands: np.ndarray, last: np.ndarray, most: float) -> np.ndarray:
    """A joint that turns round must cross its friction, which is spread over as many periods as that takes."""
    limited: list[np.ndarray] = []
    while len(limited) < len(commands) or np.abs(commands[-1] - last).max() > _ROUNDING:
        wanted = commands[min(len(limited), len(commands) - 1)]
        last = last + np.clip(wanted - last, -most, most)
        limited.append(last)
    return np.array(limited)
