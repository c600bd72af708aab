"""Vectors of three numbers, for kernels. NumPy's functions allocate, and take far longer to compile."""

from __future__ import annotations

import math
from typing import Any, Tuple

import numpy as np

from baxter_push.compiled import kernel

Vector = Tuple[float, float, float]
# Casts inside kernels, where the types that stubs give them do not hold.
f64: Any = np.float64
i64: Any = np.int64
_TINY = 1e-12


@kernel
def difference(one: Any, other: Any) -> Vector:
    """``one`` minus ``other``, each a vector or an array."""
    return one[0] - other[0], one[1] - other[1], one[2] - other[2]


@kernel
def dot(one: Vector, other: Vector) -> float:
    """The dot product of ``one`` and ``other``."""
    return one[0] * other[0] + one[1] * other[1] + one[2] * other[2]


@kernel
def cross(one: Vector, other: Vector) -> Vector:
    """The cross product of ``one`` and ``other``."""
    x = one[1] * other[2] - one[2] * other[1]
    y = one[2] * other[0] - one[0] * other[2]
    z = one[0] * other[1] - one[1] * other[0]
    return x, y, z


@kernel
def unit(vector: Vector) -> Vector:
    """The direction of ``vector``, or 0 if it has none."""
    length = math.sqrt(dot(vector, vector)) + _TINY
    return vector[0] / length, vector[1] / length, vector[2] / length
