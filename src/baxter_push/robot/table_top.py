"""Where the table top really is: the plane through the places that the fork touched, and its file."""

from __future__ import annotations

import datetime
from pathlib import Path
from typing import NamedTuple, Tuple

import numpy as np
from pydantic import AwareDatetime, Field

from baxter_push.errors import InputError
from baxter_push.robot.faults import Fault, MotionError
from baxter_push.robot.settings import Robot
from baxter_push.settings import Length, Metres, Point, Stored, read_mapping
from baxter_push.task.geometry import Geometry

_WORST_UNEVENNESS = 0.0015  # Metres off the plane. A corner four times as far out of line with the others gives this.
_STEEPEST = 0.05  # Metres of rise for each metre.
_DECIMALS = 5  # Of what is stored.
_UNCHANGED = 1e-4  # Metres. A setting that differs by less is the one under which the table was measured.


class Plane(NamedTuple):
    """The table top's height above ``robot.table_origin``, as a function of the table frame's x and y."""

    height: float = 0.0
    slope_x: float = 0.0
    slope_y: float = 0.0

    def at(self, point: np.ndarray) -> float:
        """The height under ``point``, whose z is ignored."""
        return self.height + self.slope_x * point[0] + self.slope_y * point[1]


def plane_through(points: np.ndarray) -> Plane:
    """The plane that best fits the places that the fork touched.

    Args:
        points: In metres, shape (n, 3), with their heights above ``robot.table_origin``.

    Raises:
        MotionError: If they are not on one plane, or it is too steep for a table.
    """
    terms = np.column_stack([np.ones(len(points)), points[:, :2]])
    weights = np.linalg.lstsq(terms, points[:, 2], rcond=None)[0]
    unevenness = np.abs(terms @ weights - points[:, 2]).max()
    steepness = np.abs(weights[1:]).max()
    if unevenness > _WORST_UNEVENNESS or steepness > _STEEPEST:
        heights = ", ".join(f"{1000 * z:+.0f} mm at ({x:.2f}, {y:.2f})" for x, y, z in points)
        raise MotionError(Fault.TABLE_UNKNOWN, f"the table is not flat, or something lies on a corner: {heights}")
    return Plane(*weights.tolist())


class TableRecord(Stored):
    """A measurement of the table top, as it is stored."""

    made: AwareDatetime = Field(description="When the table was measured")
    origin: Point = Field(description="The table frame's origin in the robot's base, at its measured height, in metres")
    slope: Tuple[Metres, Metres] = Field(description="How much the top rises for each metre along x and along y")
    fork_length: Length = Field(description="From the hand to the fork's underside, as it was configured, in metres")

    @classmethod
    def of(cls, plane: Plane, robot: Robot, geometry: Geometry) -> TableRecord:
        """The record of a new measurement.

        Args:
            plane: What has just been measured.
            robot: Gives the origin that it was measured from.
            geometry: Gives the fork that it was measured with.
        """
        x, y, z = robot.table_origin
        return cls(
            format_version=1,
            made=datetime.datetime.now(datetime.timezone.utc).replace(microsecond=0),
            origin=(x, y, round(z + plane.height, _DECIMALS)),
            slope=(round(plane.slope_x, _DECIMALS), round(plane.slope_y, _DECIMALS)),
            fork_length=_fork_length(geometry),
        )

    @classmethod
    def load(cls, path: Path) -> TableRecord:
        """The record at ``path``. Raises InputError if there is none."""
        if not path.exists():
            raise InputError("the table's height has not been measured")
        return cls.parse(read_mapping(path), str(path))

    def plane(self, robot: Robot, geometry: Geometry, days: float) -> Plane:
        """The measured plane, if it can still be trusted.

        Args:
            robot: Gives the table's origin now.
            geometry: Gives the fork now.
            days: The oldest that the measurement may be.

        Raises:
            InputError: If it is older, or was made under other settings.
        """
        age = datetime.datetime.now(datetime.timezone.utc) - self.made
        x, y, height = np.subtract(self.origin, robot.table_origin)
        if age > datetime.timedelta(days=days):
            raise InputError(f"the table's height was measured {age.days} days ago")
        if np.hypot(x, y) > _UNCHANGED or abs(height) > robot.table_uncertainty:
            raise InputError("robot.table_origin has changed since the table's height was measured")
        if abs(self.fork_length - _fork_length(geometry)) > _UNCHANGED:
            raise InputError("task.fork has changed since the table's height was measured")
        return Plane(float(height), *self.slope)


def _fork_length(geometry: Geometry) -> float:
    return round(geometry.fork.hand_height - geometry.fork.height[0], _DECIMALS)
