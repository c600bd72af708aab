"""A picture of how well the camera's view matches the simulator's."""

from __future__ import annotations

import cv2
import numpy as np

from baxter_push.policy.policy import Policy
from baxter_push.task import camera
from baxter_push.task.geometry import PICTURE_SIZE, Geometry

_SIZE = 4 * PICTURE_SIZE  # Pixels.
_EXPECTED_COLOUR = (255, 230, 0)
_SEEN_COLOUR = (0, 255, 255)
_CAPTION_ORIGIN = (8, _SIZE - 12)  # Pixels.
_CAPTION_SCALE = 0.7
_CAPTION_WEIGHT = 2  # Pixels.


def overlay(policy: Policy, picture: np.ndarray, tool: np.ndarray) -> tuple[np.ndarray, float]:
    """Draw what a policy sees, with the work-surface and the fork where the simulator has them.

    Args:
        policy: Its view warps the picture, and its keypoint encoder finds the tool.
        picture: The camera's, RGB uint8.
        tool: The tool's (x, y) as the arm measures it. The fork is not drawn if that is NaN.

    Returns:
        The RGB drawing, and the distance in metres from the measured tool to where the policy sees it.
    """
    geometry = policy.info.task
    seen_tool = policy.keypoints(picture)[0]
    drawing = cv2.resize(policy.aligned(picture[None])[0], (_SIZE, _SIZE), interpolation=cv2.INTER_LINEAR)

    low, high = np.transpose([geometry.surface_x, geometry.surface_y])
    _draw_rectangle(drawing, geometry, low, high, 0.0, _EXPECTED_COLOUR)
    if np.isfinite(tool).all():
        _draw_fork(drawing, geometry, tool, _EXPECTED_COLOUR)
        _draw_fork(drawing, geometry, seen_tool, _SEEN_COLOUR)
    error = float(np.linalg.norm(seen_tool - tool))
    caption = f"the tool is seen {1000 * error:.0f} mm off"
    cv2.putText(
        drawing, caption, _CAPTION_ORIGIN, cv2.FONT_HERSHEY_SIMPLEX, _CAPTION_SCALE, _SEEN_COLOUR, _CAPTION_WEIGHT
    )
    return drawing, error


def _draw_fork(drawing: np.ndarray, geometry: Geometry, tool: np.ndarray, colour: tuple[int, int, int]) -> None:
    for box in geometry.tool_parts.values():
        centre = tool + box.centre[:2]
        half_size = np.divide(box.size[:2], 2)
        _draw_rectangle(drawing, geometry, centre - half_size, centre + half_size, geometry.fork.height[1], colour)


def _draw_rectangle(
    drawing: np.ndarray, geometry: Geometry, low: np.ndarray, high: np.ndarray, z: float, colour: tuple[int, int, int]
) -> None:
    """Outline a level rectangle, from its lowest and highest (x, y), as the task's own camera would see it."""
    left, near = low
    right, far = high
    corners = np.array([(left, near, z), (right, near, z), (right, far, z), (left, far, z)])
    pixels = camera.transform(camera.projection_of(geometry.camera, _SIZE, _SIZE), corners)
    cv2.polylines(drawing, [pixels.round().astype(np.int32)], True, colour, 1, cv2.LINE_AA)
