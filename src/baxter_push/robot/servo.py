"""A model of how a real arm's joints follow their commands, and fitting it to a short movement.

Each joint hears a command after a delay. It then closes the gap at a rate set by its time constant, except for the
last part, which friction leaves:

    time_constant * d(angle)/dt = gap - clip(gap, -friction, friction),    gap = command(t - delay) - angle
"""

from __future__ import annotations

import itertools
from typing import NamedTuple

import numpy as np

from baxter_push.robot.planning import PERIOD

LONGEST_DELAY = 0.5  # Seconds.
_TIME_CONSTANTS = np.geomspace(0.006, 0.5, 96)  # Seconds: those that a fit tries.
_FRICTIONS = np.linspace(0.0, 0.012, 25)  # Radians: those that a fit tries.
_WORST_GAIN_ERROR = 0.15  # The share by which a joint's steady error may stretch or shrink its movement.
_UNKNOWN_DELAY = 0.3  # Seconds.
_UNKNOWN_TIME_CONSTANT = 0.08  # Seconds.
_TINY = 1e-12  # Keeps a model that does not move from dividing by zero.
_HISTORY = 256  # Commands. At the quickest that they are sent, that is more than the longest delay.


class Servo(NamedTuple):
    """How the joints follow their commands, with one number for each joint."""

    delay: np.ndarray  # Seconds.
    time_constant: np.ndarray  # Seconds.
    friction: np.ndarray  # Radians.

    @classmethod
    def unknown(cls, joints: int) -> Servo:
        """What is assumed of an arm of so many ``joints`` until it has been measured: that it is slow."""
        return cls(np.full(joints, _UNKNOWN_DELAY), np.full(joints, _UNKNOWN_TIME_CONSTANT), np.zeros(joints))

    def advanced(self, angles: np.ndarray, command: np.ndarray, seconds: float) -> np.ndarray:
        """Where the joints are a little later, in radians.

        Args:
            angles: Where they are now.
            command: What they are hearing; its delay has already passed.
            seconds: For how long they hear it.
        """
        gap = command - angles
        slack = np.minimum(np.maximum(gap, -self.friction), self.friction)
        closed_share = -np.expm1(-seconds / self.time_constant)
        return angles + (gap - slack) * closed_share


class FreeArm:
    """Where the joints would be, after the commands that were sent, if nothing were in their way.

    Args:
        servo: How they follow.
        angles: Where they rest, in radians, shape (7,).
        now: The time, in seconds.

    Attributes:
        command: The last that was sent.
        bound_for: Where each joint will be once its delay has passed.
    """

    def __init__(self, servo: Servo, angles: np.ndarray, now: float) -> None:
        self.servo = servo
        self.command = angles
        self._times = now - PERIOD * np.arange(_HISTORY)[::-1]
        self.rest_at(angles)

    def rest_at(self, angles: np.ndarray) -> None:
        """Take the joints to be at ``angles``, and to have been there for long."""
        self.bound_for = angles
        self._history = np.tile(angles[:, None], _HISTORY)

    def sent(self, command: np.ndarray, now: float) -> None:
        """Note that ``command`` went out at the time ``now``."""
        self.bound_for = self.servo.advanced(self.bound_for, self.command, now - self._times[-1])
        self.command = command
        self._times[:-1] = self._times[1:]
        self._times[-1] = now
        self._history[:, :-1] = self._history[:, 1:]
        self._history[:, -1] = self.bound_for

    def at(self, moment: float) -> np.ndarray:
        """The angles at a ``moment`` of the last second."""
        joints = zip(self.servo.delay, self._history)
        return np.array([np.interp(moment - delay, self._times, angles) for delay, angles in joints])


def fit_servo(times: np.ndarray, commands: np.ndarray, angles: np.ndarray, skip: float) -> tuple[Servo, np.ndarray]:
    """The model that best explains a recording, by trying every one on a grid.

    Each joint may have a steady error, which may change a little with the pose. To tell that from friction, the
    recording needs movements of two sizes.

    Args:
        times: When each command was sent, in seconds, shape (n,).
        commands: Radians, shape (n, 7). The last must stand for longer than the longest delay.
        angles: What was measured at the same moments.
        skip: The share to leave out at the start, where nobody knows which way friction leans.

    Returns:
        The model, and each joint's root mean square error under it.
    """
    grid = np.arange(times[0], times[-1], PERIOD)
    commands = commands[np.searchsorted(times, grid + PERIOD / 2) - 1]
    angles = np.transpose([np.interp(grid, times, column) for column in angles.T])
    time_constants, frictions = np.array(list(itertools.product(_TIME_CONSTANTS, _FRICTIONS))).T
    delays = round(LONGEST_DELAY / PERIOD)
    end = len(commands) - delays
    start = round(skip * end)
    responses = _responses(Servo(np.zeros(1), time_constants, frictions), commands[:end])
    fits = []
    for joint in range(commands.shape[1]):
        by_delay = np.array([angles[start + delay : end + delay, joint] for delay in range(delays + 1)])
        squares = _squared_errors(by_delay, responses[start:, joint].T)
        delay, best = np.unravel_index(squares.argmin(), squares.shape)
        error = np.sqrt(max(squares.min(), 0.0) / (end - start))
        fits.append((delay * PERIOD, time_constants[best], frictions[best], error))
    *fitted, errors = np.array(fits).T
    return Servo(*fitted), errors


def _responses(candidates: Servo, commands: np.ndarray) -> np.ndarray:
    """How each candidate would follow ``commands`` with no delay, shape (periods, joints, candidates)."""
    responses = np.empty((*commands.shape, len(candidates.friction)))
    responses[0] = commands[0, :, None]
    for tick in range(1, len(commands)):
        responses[tick] = candidates.advanced(responses[tick - 1], commands[tick - 1, :, None], PERIOD)
    return responses


def _squared_errors(measured: np.ndarray, modelled: np.ndarray) -> np.ndarray:
    """For each row of ``measured`` and each of ``modelled``, the sum of squares left by the best offset and gain."""
    measured = _centred(measured)
    modelled = _centred(modelled)
    products = measured @ modelled.T
    sizes = (modelled**2).sum(axis=1)
    gains = np.clip(products / (sizes + _TINY), 1 - _WORST_GAIN_ERROR, 1 + _WORST_GAIN_ERROR)
    return (measured**2).sum(axis=1)[:, None] - 2 * gains * products + gains**2 * sizes


def _centred(rows: np.ndarray) -> np.ndarray:
    return rows - rows.mean(axis=1, keepdims=True)
