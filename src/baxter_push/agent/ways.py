"""From where the loaded fork can still reach the target, never moving backwards."""

from __future__ import annotations

import math

import numpy as np

from baxter_push.compiled import kernel
from baxter_push.task.geometry import Geometry

_SQUARE = 0.0025  # The side of the map's squares, in metres.


class Ways:
    """A map of the tool's places on the work-surface that lead to the target.

    Args:
        obstacles: Points that outline them, as an array of BODY.
        target: Its (x, y).
        radius: Metres from the target within which the tool must end.
        growth: Metres added to each side of the loaded fork's outline. It may be negative.
        geometry: The task's.
        widening: Metres added to each side of the work-surface.
    """

    def __init__(
        self,
        obstacles: np.ndarray,
        target: np.ndarray,
        radius: float,
        growth: float,
        geometry: Geometry,
        widening: float = 0.0,
    ) -> None:
        left, right = np.add(geometry.surface_x, (-widening, widening)).tolist()
        near, far = geometry.surface_y
        (_, ahead, _), (width, length, _) = geometry.loaded_outline
        self._left = left
        self._near = near
        self._leads = np.ones((round((far - near) / _SQUARE) + 1, round((right - left) / _SQUARE) + 1), np.bool_)
        _block(self._leads, obstacles, left, near + ahead, width / 2 + growth, length / 2 + growth)
        _sweep(self._leads, (float(target[0]) - left) / _SQUARE, (float(target[1]) - near) / _SQUARE, radius / _SQUARE)

    def lead_from(self, x: float, y: float, slack: float = 0.0) -> bool:
        """Whether there is a way from the place (``x``, ``y``), or from any within ``slack`` metres along each axis."""
        row = round((y - self._near) / _SQUARE)
        column = round((x - self._left) / _SQUARE)
        reach = round(slack / _SQUARE)
        rows = slice(max(row - reach, 0), max(row + reach + 1, 0))
        columns = slice(max(column - reach, 0), max(column + reach + 1, 0))
        return bool(self._leads[rows, columns].any())


@kernel
def _block(free: np.ndarray, points: np.ndarray, left: float, near: float, half_x: float, half_y: float) -> None:
    """Clear the places at which the outline would cover a point."""
    rows, columns = free.shape
    for point in points:
        first_row = max(math.ceil((point.y - near - half_y) / _SQUARE), 0)
        last_row = min(math.floor((point.y - near + half_y) / _SQUARE), rows - 1)
        first = max(math.ceil((point.x - left - half_x) / _SQUARE), 0)
        last = min(math.floor((point.x - left + half_x) / _SQUARE), columns - 1)
        for row in range(first_row, last_row + 1):
            free[row, first : max(last + 1, 0)] = False


@kernel
def _sweep(leads: np.ndarray, target_column: float, target_row: float, radius: float) -> None:
    """Turn a map of the free places into one of those that lead to the target, from the far edge back."""
    rows, columns = leads.shape
    free = np.empty(columns, np.bool_)
    for row in range(rows - 1, -1, -1):
        here = leads[row]
        for column in range(columns):
            free[column] = here[column]
            is_goal = (column - target_column) ** 2 + (row - target_row) ** 2 < radius**2
            leads_on = (row + 1 < rows and leads[row + 1, column]) or (column > 0 and here[column - 1])
            here[column] = free[column] and (is_goal or leads_on)
        for column in range(columns - 2, -1, -1):
            here[column] |= free[column] and here[column + 1]
