"""What makes one fake robot differ from the next.

Robot 0 has the left arm of a real Baxter, fitted to 34 s of its commanded and measured angles (Kris Hauser's
Klampt-examples, ``Cpp/MotorCalibrateBaxter``, BSD-3-Clause). Every other seed draws an arm round that one.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from baxter_push.robot.table_top import Plane

# For s0, s1, e0, e1, w0, w1 and w2, in seconds and radians.
_DELAY = np.array([0.15, 0.13, 0.04, 0.04, 0.01, 0.02, 0.02])
_TIME_CONSTANT = np.array([0.05, 0.08, 0.2, 0.17, 0.04, 0.04, 0.03])
_FRICTION = np.array([1.8, 3.3, 1.9, 1.6, 5.7, 5.2, 3.3]) / 1000
_BIAS = np.array([-0.5, 5.1, 5.1, 2.5, -5.2, -7.5, -0.5]) / 1000
_WANDER = np.array([1.4, 3.1, 3.0, 2.0, 1.2, 4.4, 1.2]) / 1000

_LAGS = (0.05, 0.4)  # Seconds: the range, over robots, of the slowest joint's delay plus its time constant.
_SPREAD = 0.25  # How far each joint's numbers lie from the recorded arm's proportions, as a share.
_WAVE_NUMBER = 1.5  # Radians of the wandering error's phase for each radian of each joint, one sigma.
_BIAS_SPREAD = 1.5  # A drawn bias is within this many times the recorded joint's bias or wander, whichever is larger.
_TABLE_ERROR = (0.002, 0.007)  # Metres too high or too low.
_TABLE_SLOPE = 0.005  # The most, along each axis.
_STREAM = 4000  # With the seed, it names the random stream that draws a robot.


class Traits(NamedTuple):
    """One robot. Each array has a row for each joint, in seconds or radians."""

    delay: np.ndarray
    time_constant: np.ndarray
    friction: np.ndarray  # The gap between command and angle that it takes to move the joint.
    bias: np.ndarray  # The error at rest that is the same in every pose.
    wander: np.ndarray  # The root mean square of the part that varies with the pose.
    waves: np.ndarray  # (7, 7): how that part's phase depends on each joint.
    phases: np.ndarray
    table: Plane  # Where the table really is.

    @property
    def lag(self) -> float:
        """The slowest joint's delay plus its time constant."""
        return float((self.delay + self.time_constant).max())

    def error_at_rest(self, angles: np.ndarray) -> np.ndarray:
        """How far from its command each joint would settle in the pose ``angles``, friction apart."""
        return self.bias + np.sqrt(2) * self.wander * np.sin(self.waves @ angles + self.phases)


def draw_traits(seed: int) -> Traits:
    """The robot of that ``seed``."""
    rng = np.random.default_rng([seed, _STREAM])
    joints = len(_DELAY)
    height = rng.choice((-1, 1)) * rng.uniform(*_TABLE_ERROR)
    table = Plane(height, *rng.uniform(-_TABLE_SLOPE, _TABLE_SLOPE, 2))
    waves = rng.normal(0, _WAVE_NUMBER, (joints, joints))
    phases = rng.uniform(0, 2 * np.pi, joints)
    recorded = Traits(_DELAY, _TIME_CONSTANT, _FRICTION, _BIAS, _WANDER, waves, phases, table)
    if seed == 0:
        return recorded

    def near(values: np.ndarray) -> np.ndarray:
        return values * rng.uniform(1 - _SPREAD, 1 + _SPREAD, joints)

    drawn = recorded._replace(
        delay=near(_DELAY),
        time_constant=near(_TIME_CONSTANT),
        friction=near(_FRICTION),
        bias=rng.uniform(-_BIAS_SPREAD, _BIAS_SPREAD, joints) * np.maximum(np.abs(_BIAS), _WANDER),
        wander=near(_WANDER),
    )
    scale = rng.uniform(*_LAGS) / drawn.lag
    return drawn._replace(delay=scale * drawn.delay, time_constant=scale * drawn.time_constant)
