"""Where the Kinect is: found from the cube at known places, stored, and checked before use."""

from __future__ import annotations

import datetime
from pathlib import Path
from typing import Literal, NamedTuple, Optional, Tuple

import numpy as np
from pydantic import AwareDatetime, Field, field_validator
from scipy.optimize import minimize_scalar

from baxter_push.errors import CellError, InputError
from baxter_push.perception.clouds import Cloud
from baxter_push.perception.table import apply, find_table, sample
from baxter_push.settings import Metres, Point, Settings, read_mapping
from baxter_push.task.geometry import Geometry

_Row = Tuple[Metres, Metres, Metres, Metres]
_FEWEST_STOPS = 6
_WORST_ERROR = 0.005
_MOVED = 0.008
_TILTED = np.radians(1.0)
REDO = "run: roslaunch baxter_push calibrate.launch"


class Calibration(Settings):
    format_version: Literal[1]
    made: AwareDatetime
    table_T_kinect: Tuple[_Row, _Row, _Row]
    depth_offset: float = Field(ge=-0.1, le=0.1, description="How much too far the Kinect reads")
    error: Metres = Field(description="The root mean square, over the stops")
    table_origin: Point = Field(description="The table frame's origin at the time, in the robot's base")
    table_height: Optional[Metres] = Field(description="Measured, in the robot's base; none if the fork was not seen")
    stem_offset: Optional[Tuple[Metres, Metres]] = Field(description="Where the stem was seen, from where it was")

    @field_validator("table_T_kinect")
    @classmethod
    def _rigid(cls, rows: tuple[_Row, _Row, _Row]) -> tuple[_Row, _Row, _Row]:
        rotation = np.array(rows)[:, :3]
        if not np.allclose(rotation @ rotation.T, np.eye(3), atol=2e-3) or np.linalg.det(rotation) < 0:
            raise ValueError("its first three columns are not a rotation")
        return rows

    @classmethod
    def load(cls, path: Path) -> Calibration:
        if not path.exists():
            raise InputError(f"there is no Kinect calibration at {path}; {REDO}")
        return cls.parse(read_mapping(path), str(path))

    @property
    def pose(self) -> np.ndarray:
        return np.vstack([self.table_T_kinect, (0, 0, 0, 1)])

    def corrected(self, cloud: Cloud) -> Cloud:
        return Cloud(_nearer(cloud.points, self.depth_offset), cloud.colours)

    def report(self) -> str:
        x, y, z = self.pose[:3, 3]
        lines = [
            f"The Kinect is at ({x:.3f}, {y:.3f}, {z:.3f}) in the table frame, to within {1000 * self.error:.1f} mm.",
            f"Its depth reads {1000 * self.depth_offset:+.0f} mm off, which puts the table "
            f"{1000 * self.depth_offset * self.pose[2, 2]:+.0f} mm from its true height; that is corrected.",
        ]
        if self.table_height is None:
            return "\n".join([*lines, "The fork was not seen well enough to measure the table's height."])
        mismatch = 1000 * (self.table_height - self.table_origin[2])
        height = (
            f"By the fork's prongs, the table is at z = {self.table_height:.4f} in base, {mismatch:+.1f} mm from the "
            "height in use. A Kinect reads black some millimetres too far, so only touching the table changes that."
        )
        return "\n".join([*lines, height])

    def check_current(self, table_origin: tuple[float, float, float], days: float) -> None:
        age = datetime.datetime.now(datetime.timezone.utc) - self.made
        if age > datetime.timedelta(days=days):
            raise InputError(f"the Kinect calibration is stale: it is {age.days} days old; {REDO}")
        if not np.allclose(table_origin[:2], self.table_origin[:2], atol=1e-4):
            raise InputError(f"the Kinect calibration is stale: robot.table_origin has changed; {REDO}")

    def check_unmoved(self, cloud: Cloud, tool: np.ndarray, geometry: Geometry) -> None:
        """Against a corrected cloud. The table shows a tilt or a lift; the fork's stem shows a slide or a turn."""
        plane, ours = find_table(cloud.points)[2], self.pose[2]
        tilt, lift = np.arccos(min(1.0, plane[:3] @ ours[:3])), abs(plane[3] - ours[3])
        stem = _stem_offset(apply(self.pose, cloud.points), tool, geometry)
        slid = self.stem_offset is not None and (stem is None or np.linalg.norm(stem - self.stem_offset) > _MOVED)
        if tilt > _TILTED or lift > _MOVED or slid:
            raise CellError(f"the Kinect calibration is stale: the Kinect, the table or the robot has moved; {REDO}")


class Stop(NamedTuple):
    cloud: Cloud
    seen: np.ndarray  # The middle of the cube's top, in the Kinect's frame.
    known: np.ndarray  # Its (x, y) in the table frame.
    tool: np.ndarray


def _nearer(points: np.ndarray, offset: float) -> np.ndarray:
    return points * (1 - points.dtype.type(offset) / points[:, 2:])


def solve_calibration(stops: list[Stop], geometry: Geometry, table_origin: tuple[float, float, float]) -> Calibration:
    """The table's plane gives three of the pose's numbers and the cube's places the rest.

    A depth offset makes everything look larger, so it is whatever makes the distances between the stops come out right.
    """
    if len(stops) < _FEWEST_STOPS:
        raise CellError(f"the cube was found at {len(stops)} stops, and {_FEWEST_STOPS} are needed; check its colour")
    seen, known = np.array([stop.seen for stop in stops]), np.array([stop.known for stop in stops])
    table = np.vstack([sample(stop.cloud.points) for stop in stops])
    table = table[np.abs(apply(find_table(table), table)[:, 2]) < 0.01]

    def fit(offset: float) -> tuple[float, np.ndarray]:
        plane_T_kinect = find_table(_nearer(table, offset))
        ours, theirs = apply(plane_T_kinect, _nearer(seen, offset))[:, :2] @ (1, 1j), known @ (1, 1j)
        turn = np.exp(1j * np.angle(np.vdot(ours - ours.mean(), theirs - theirs.mean())))
        shift = theirs.mean() - turn * ours.mean()
        table_T_plane = np.eye(4)
        table_T_plane[:2] = [[turn.real, -turn.imag, 0, shift.real], [turn.imag, turn.real, 0, shift.imag]]
        return float(np.sqrt(np.mean(np.abs(turn * ours + shift - theirs) ** 2))), table_T_plane @ plane_T_kinect

    offset = float(
        minimize_scalar(lambda b: fit(b)[0], bounds=(-0.06, 0.06), method="bounded", options={"xatol": 2e-4}).x
    )
    error, pose = fit(offset)
    if error > _WORST_ERROR:
        raise CellError(f"calibration failed: its error is {1000 * error:.1f} mm; did the cube stay in the fork?")
    clouds = [apply(pose, _nearer(stop.cloud.points, offset)) for stop in stops]
    stems = [s for points, stop in zip(clouds, stops) if (s := _stem_offset(points, stop.tool, geometry)) is not None]
    tops = np.concatenate([_prong_heights(points, stop, geometry) for points, stop in zip(clouds, stops)])
    return Calibration(
        format_version=1,
        made=datetime.datetime.now(datetime.timezone.utc).replace(microsecond=0),
        table_T_kinect=pose[:3].round(6).tolist(),
        depth_offset=round(offset, 5),
        error=round(error, 5),
        table_origin=table_origin,
        table_height=round(table_origin[2] + geometry.fork.height[1] - _peak(tops), 4) if len(tops) > 50 else None,
        stem_offset=np.mean(stems, axis=0).round(5).tolist() if len(stems) == len(stops) else None,
    )


def _stem_offset(points: np.ndarray, tool: np.ndarray, geometry: Geometry) -> np.ndarray | None:
    height = geometry.fork.hand_height
    offsets = (
        points[(points[:, 2] > 0.45 * height) & (points[:, 2] < 0.75 * height), :2] - tool - geometry.hand_offset[:2]
    )
    near = offsets[np.linalg.norm(offsets, axis=1) < 2 * geometry.fork.stem]
    return np.median(near, axis=0) if len(near) >= 20 else None


def _prong_heights(points: np.ndarray, stop: Stop, geometry: Geometry) -> np.ndarray:
    """The heights seen over the prong that is clear of the cube."""
    prong = geometry.tool_parts["left_prong" if stop.known[0] > stop.tool[0] else "right_prong"]
    over = (np.abs(points[:, :2] - stop.tool - prong.centre[:2]) < np.add(prong.size[:2], (0.006, 0)) / 2).all(axis=1)
    return points[over & (np.abs(points[:, 2] - geometry.fork.height[1]) < 0.02), 2]


def _peak(heights: np.ndarray) -> float:
    """The commonest height; flying pixels and the prong's sides only trail away below it."""
    levels = np.arange(heights.min(), heights.max() + 1e-4, 1e-4)
    return float(levels[np.exp(-(((heights - levels[:, None]) / 0.003) ** 2)).sum(axis=1).argmax()])
