"""The fake's seven joints and their controller, in free air.

It shares no code with the driver's own model of an arm, so that a slip in one cannot hide behind the other.
"""

from __future__ import annotations

import numpy as np

from baxter_push.rehearsal.traits import Traits
from baxter_push.robot.link import USUAL_SPEED_RATIO

TICK = 0.01  # Seconds.
ENCODER_STEP = 2 * np.pi / 2**14  # Radians.
_USUAL_COMMAND_TIMEOUT = 0.2  # Seconds.
_ENCODER_NOISE = 0.0004  # Radians, one sigma.
_TOP_SPEEDS = np.array([1.5, 1.5, 1.5, 1.5, 4.0, 4.0, 4.0])  # rad/s
_REMEMBERED_TICKS = 64  # More than the longest delay.


class Joints:
    """A set point follows each command at a limited speed. The joint hears it late, lags it, sags and sticks.

    Once commands stop, the set point jumps to where the arm is, so that it sags again, as the recorded arm does.

    Args:
        traits: This robot's.
        angles: Where it starts, in radians, shape (7,).

    Attributes:
        angles: The true ones.
        speed_ratio: The share of each joint's top speed at which its set point moves.
        command_timeout: Seconds for which a command stands.
    """

    def __init__(self, traits: Traits, angles: np.ndarray) -> None:
        self._traits = traits
        self.speed_ratio = USUAL_SPEED_RATIO
        self.command_timeout = _USUAL_COMMAND_TIMEOUT
        whole_ticks, part_tick = np.divmod(traits.delay / TICK, 1)
        self._whole_ticks = whole_ticks.astype(int)
        self._part_tick = part_tick
        self._closing = 1 - np.exp(-TICK / traits.time_constant)
        self._columns = np.arange(len(angles))
        self.let_go(angles)

    def let_go(self, angles: np.ndarray) -> None:
        """Put the joints at ``angles``, and forget every command."""
        self.angles = angles
        self._goal = angles
        self._commanded_ticks_ago: int | None = None
        self._set_points = np.tile(angles, (_REMEMBERED_TICKS, 1))  # The newest first.

    def command(self, goal: np.ndarray) -> None:
        """Take a position command: ``goal``, in radians, shape (7,)."""
        self._goal = goal
        self._commanded_ticks_ago = 0

    def tick(self, measured: np.ndarray) -> None:
        """Let one tick pass.

        Args:
            measured: Where the arm is, which differs from ``angles`` if something holds it.
        """
        if self._commanded_ticks_ago is not None:
            self._commanded_ticks_ago += 1
            if self._commanded_ticks_ago * TICK > self.command_timeout:
                self._commanded_ticks_ago = None
                self._goal = measured
        self._advance_set_point()
        gap = self._heard_set_point() + self._traits.error_at_rest(self.angles) - self.angles
        past_friction = np.maximum(np.abs(gap) - self._traits.friction, 0)
        self.angles = self.angles + self._closing * np.sign(gap) * past_friction

    def _advance_set_point(self) -> None:
        points = self._set_points
        most = self.speed_ratio * TICK * _TOP_SPEEDS
        newest = points[0] + np.minimum(np.maximum(self._goal - points[0], -most), most)
        points[1:] = points[:-1]
        points[0] = newest

    def _heard_set_point(self) -> np.ndarray:
        """Each joint's set point as it was that joint's delay ago."""
        newer = self._set_points[self._whole_ticks, self._columns]
        older = self._set_points[self._whole_ticks + 1, self._columns]
        return newer + self._part_tick * (older - newer)


def encoder_readings(angles: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """What the encoders read, in radians: whole steps, that flicker.

    Args:
        angles: The true ones.
        rng: Draws the flicker.
    """
    noisy = angles + rng.normal(0, _ENCODER_NOISE, len(angles))
    return np.round(noisy / ENCODER_STEP) * ENCODER_STEP
