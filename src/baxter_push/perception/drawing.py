"""Drawing what the cube finder saw."""

from __future__ import annotations

import cv2
import numpy as np

from baxter_push.perception.clouds import Cloud
from baxter_push.perception.cubes import Cube
from baxter_push.perception.table import apply

_SIZE = 1000


def top_view(cloud: Cloud, table_T_sensor: np.ndarray, cubes: list[Cube], side: float) -> np.ndarray:
    """The cloud from above, with x to the right, y up, and each cube outlined and numbered."""
    points = apply(table_T_sensor, cloud.points)
    shown = np.flatnonzero((points[:, 2] > -side) & (points[:, 2] < 3 * side))
    shown = shown[np.argsort(points[shown, 2])]
    if cubes:
        centres = np.array([cube[:2] for cube in cubes])
        low, high = centres.min(axis=0) - 5 * side, centres.max(axis=0) + 5 * side
    else:
        low, high = np.percentile(points[shown if len(shown) else slice(None), :2], (2, 98), axis=0)
    scale = _SIZE / (high - low).max()

    def pixels(xy: np.ndarray) -> np.ndarray:
        return ((xy - (low[0], high[1])) * (scale, -scale)).round().astype(np.int32)

    width, height = pixels(np.array([high[0], low[1]])) + 1
    picture, (columns, rows) = np.zeros((height, width, 3), np.uint8), pixels(points[shown, :2]).T
    inside = (columns >= 0) & (columns < width) & (rows >= 0) & (rows < height)
    picture[rows[inside], columns[inside]] = cloud.colours[shown[inside]]
    for _ in range(3):
        picture = np.where(picture.any(axis=2, keepdims=True), picture, cv2.dilate(picture, None))
    for number, cube in enumerate(cubes):
        angles = cube.yaw + np.pi / 4 + np.arange(4) * np.pi / 2
        corners = pixels(np.array(cube[:2]) + side / np.sqrt(2) * np.column_stack([np.cos(angles), np.sin(angles)]))
        cv2.polylines(picture, [corners], True, (255, 255, 255), 2, cv2.LINE_AA)
        at = (int(corners[:, 0].min()), int(corners[:, 1].min()) - 5)
        cv2.putText(picture, f"{number} {cube.role}", at, cv2.FONT_HERSHEY_SIMPLEX, 0.45, (255, 255, 0), 1, cv2.LINE_AA)
    return picture
