"""Drawing what the cube finder saw."""

from __future__ import annotations

import cv2
import numpy as np

from baxter_push.perception.clouds import Cloud
from baxter_push.perception.cubes import Cube
from baxter_push.perception.table import apply

_LONGER_SIDE = 1000  # Pixels.
_HIGHEST_SHOWN = 3  # Cube sides above the table.
_MARGIN = 5  # Cube sides round the cubes.
_BULK_PERCENTILES = (2, 98)  # The part of a cloud that is shown when it holds no cubes.
_GAP_FILLS = 3  # Each fills a pixel more between the points.
_OUTLINE_COLOUR = (255, 255, 255)
_OUTLINE_WIDTH = 2  # Pixels.
_LABEL_COLOUR = (255, 255, 0)
_LABEL_SCALE = 0.45
_LABEL_GAP = 5  # Pixels above the outline.


def top_view(cloud: Cloud, table_T_sensor: np.ndarray, cubes: list[Cube], side: float) -> np.ndarray:
    """Draw a cloud from above, with x to the right, y up, and each cube outlined and numbered.

    Args:
        cloud: In the sensor's frame.
        table_T_sensor: The sensor's 4x4 pose in the frame that the cubes are in.
        cubes: What was found.
        side: Of a cube, in metres.

    Returns:
        An RGB uint8 picture.
    """
    points = apply(table_T_sensor, cloud.points)
    shown = np.flatnonzero((points[:, 2] > -side) & (points[:, 2] < _HIGHEST_SHOWN * side))
    shown = shown[np.argsort(points[shown, 2])]  # Higher points are drawn over lower ones.
    low, high = _extent(points[shown] if len(shown) else points, cubes, side)
    scale = _LONGER_SIDE / (high - low).max()

    def to_pixels(positions: np.ndarray) -> np.ndarray:
        from_top_left = positions - (low[0], high[1])
        return (from_top_left * (scale, -scale)).round().astype(np.int32)

    width, height = to_pixels(np.array([high[0], low[1]])) + 1
    picture = _scatter(to_pixels(points[shown, :2]), cloud.colours[shown], width, height)
    for number, cube in enumerate(cubes):
        corners = to_pixels(cv2.boxPoints(((cube.x, cube.y), (side, side), np.degrees(cube.yaw))))
        cv2.polylines(picture, [corners], True, _OUTLINE_COLOUR, _OUTLINE_WIDTH, cv2.LINE_AA)
        left, top = corners.min(axis=0).tolist()
        label = f"{number} {cube.role}"
        origin = (left, top - _LABEL_GAP)
        cv2.putText(picture, label, origin, cv2.FONT_HERSHEY_SIMPLEX, _LABEL_SCALE, _LABEL_COLOUR, 1, cv2.LINE_AA)
    return picture


def _extent(points: np.ndarray, cubes: list[Cube], side: float) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and highest (x, y) to show."""
    if not cubes:
        low, high = np.percentile(points[:, :2], _BULK_PERCENTILES, axis=0)
        return low, high
    centres = np.array([(cube.x, cube.y) for cube in cubes])
    return centres.min(axis=0) - _MARGIN * side, centres.max(axis=0) + _MARGIN * side


def _scatter(pixels: np.ndarray, colours: np.ndarray, width: int, height: int) -> np.ndarray:
    """A picture of coloured points, each grown into the gaps beside it."""
    picture = np.zeros((height, width, 3), np.uint8)
    columns, rows = pixels.T
    inside = (columns >= 0) & (columns < width) & (rows >= 0) & (rows < height)
    picture[rows[inside], columns[inside]] = colours[inside]
    for _ in range(_GAP_FILLS):
        drawn = picture.any(axis=2, keepdims=True)
        picture = np.where(drawn, picture, cv2.dilate(picture, None))
    return picture
