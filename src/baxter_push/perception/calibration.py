"""The record of where the Kinect is, and the checks that it still holds."""

from __future__ import annotations

import datetime
from pathlib import Path
from typing import Optional, Tuple

import numpy as np
from pydantic import AwareDatetime, Field, field_validator

from baxter_push.errors import CellError, InputError
from baxter_push.perception.clouds import Cloud, without_depth_offset
from baxter_push.perception.fork import stem_offset
from baxter_push.perception.table import apply, find_table
from baxter_push.settings import Metres, Point, Stored, read_mapping
from baxter_push.task.geometry import Geometry

REDO = "run: roslaunch baxter_push calibrate.launch"
_MOST_SHIFT = 0.008  # Metres that the table or the fork may seem to have moved.
_MOST_TILT = np.radians(1.0)
_ROTATION_TOLERANCE = 2e-3  # Allows a matrix that was typed with three decimals.
_ORIGIN_TOLERANCE = 1e-4  # Metres.

_Row = Tuple[Metres, Metres, Metres, Metres]


class Calibration(Stored):
    """Where the Kinect is and how it errs, as its calibration file holds them."""

    made: AwareDatetime = Field(description="When it was measured")
    table_T_kinect: Tuple[_Row, _Row, _Row] = Field(description="The top three rows of the Kinect's pose, in metres")
    depth_offset: float = Field(ge=-0.1, le=0.1, description="How much too far the Kinect reads, in metres")
    error: Metres = Field(description="The root mean square over the stops, in metres")
    table_origin: Point = Field(description="The table frame's origin at the time, in metres in the robot's base")
    table_height: Optional[Metres] = Field(
        description="As measured, in metres in the robot's base; none if the fork was not seen"
    )
    stem_offset: Optional[Tuple[Metres, Metres]] = Field(
        description="Where the fork's stem was seen, in metres from where it was"
    )

    @field_validator("table_T_kinect")
    @classmethod
    def _rigid(cls, rows: tuple[_Row, _Row, _Row]) -> tuple[_Row, _Row, _Row]:
        rotation = np.array(rows)[:, :3]
        orthonormal = np.allclose(rotation @ rotation.T, np.eye(3), atol=_ROTATION_TOLERANCE)
        if not orthonormal or np.linalg.det(rotation) < 0:
            raise ValueError("its first three columns are not a rotation")
        return rows

    @classmethod
    def load(cls, path: Path) -> Calibration:
        """Read a calibration.

        Args:
            path: Its YAML file.

        Raises:
            InputError: If the file is missing, or is not a calibration.
        """
        if not path.exists():
            raise InputError(f"there is no Kinect calibration at {path}; {REDO}")
        return cls.parse(read_mapping(path), str(path))

    @property
    def pose(self) -> np.ndarray:
        """The 4x4 matrix ``table_T_kinect``."""
        return np.vstack([self.table_T_kinect, (0, 0, 0, 1)])

    def corrected(self, cloud: Cloud) -> Cloud:
        """Take the depth offset out of a cloud, which stays in the Kinect's frame.

        Args:
            cloud: As the Kinect gave it.
        """
        return Cloud(without_depth_offset(cloud.points, self.depth_offset), cloud.colours)

    def report(self) -> str:
        """Say what was measured, in a few lines for the operator."""
        x, y, z = self.pose[:3, 3]
        offset_mm = 1000 * self.depth_offset
        lines = [
            f"The Kinect is at ({x:.3f}, {y:.3f}, {z:.3f}) in the table frame, to within {1000 * self.error:.1f} mm.",
            f"Its depth reads {offset_mm:+.0f} mm off, which puts the table "
            f"{offset_mm * self.pose[2, 2]:+.0f} mm from its true height; that is corrected.",
        ]
        if self.table_height is None:
            lines.append("The fork was not seen well enough to measure the table's height.")
        else:
            mismatch_mm = 1000 * (self.table_height - self.table_origin[2])
            lines.append(
                f"By the fork's prongs, the table is at z = {self.table_height:.4f} in base, {mismatch_mm:+.1f} mm "
                "from the height in use. A Kinect reads black some millimetres too far, so only touching the table "
                "changes that."
            )
        return "\n".join(lines)

    def check_current(self, table_origin: tuple[float, float, float], days: float) -> None:
        """Check that the calibration is recent, and was made for this table.

        Args:
            table_origin: The table frame's origin now, in the robot's base. Its height may have changed.
            days: The greatest age to accept.

        Raises:
            InputError: If it is stale.
        """
        age = datetime.datetime.now(datetime.timezone.utc) - self.made
        if age > datetime.timedelta(days=days):
            raise InputError(f"the Kinect calibration is stale: it is {age.days} days old; {REDO}")
        if not np.allclose(table_origin[:2], self.table_origin[:2], atol=_ORIGIN_TOLERANCE):
            raise InputError(f"the Kinect calibration is stale: robot.table_origin has changed; {REDO}")

    def check_unmoved(self, cloud: Cloud, tool: np.ndarray, geometry: Geometry) -> None:
        """Check the calibration against a new cloud. The table shows a tilt or a lift; the stem, a slide or a turn.

        Args:
            cloud: A corrected cloud.
            tool: The tool's (x, y) when the cloud was taken.
            geometry: The fork's shape.

        Raises:
            CellError: If the Kinect, the table or the robot has moved.
        """
        plane_now = find_table(cloud.points)[2]
        plane_then = self.pose[2]
        tilt = np.arccos(min(1.0, plane_now[:3] @ plane_then[:3]))
        lift = abs(plane_now[3] - plane_then[3])
        if tilt > _MOST_TILT or lift > _MOST_SHIFT or self._stem_has_moved(cloud, tool, geometry):
            raise CellError(f"the Kinect calibration is stale: the Kinect, the table or the robot has moved; {REDO}")

    def _stem_has_moved(self, cloud: Cloud, tool: np.ndarray, geometry: Geometry) -> bool:
        if self.stem_offset is None:
            return False
        offset_now = stem_offset(apply(self.pose, cloud.points), tool, geometry)
        return offset_now is None or bool(np.linalg.norm(offset_now - self.stem_offset) > _MOST_SHIFT)
