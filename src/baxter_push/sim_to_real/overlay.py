"""A picture of how well the camera's view matches the simulator's."""

from __future__ import annotations

import cv2
import numpy as np

from baxter_push.policy.policy import Policy
from baxter_push.task import camera
from baxter_push.task.geometry import PICTURE_SIZE

_ZOOM = 4
_EXPECTED, _SEEN = (255, 230, 0), (0, 255, 255)


def overlay(policy: Policy, picture: np.ndarray, tool: np.ndarray) -> tuple[np.ndarray, float]:
    """What the policy sees, with the work-surface and the fork drawn where the simulator has them.

    Also the distance, in metres, from where the arm measures the tool to where the policy sees it.
    """
    geometry, aligned = policy.info.task, policy.aligned(picture[None])
    seen = policy.keypoints(picture)[0][0]
    drawn = cv2.resize(aligned[0], (_ZOOM * PICTURE_SIZE,) * 2, interpolation=cv2.INTER_LINEAR)
    projection = camera.projection_of(geometry.camera, *drawn.shape[:2])

    def outline(xs: np.ndarray, ys: np.ndarray, z: float, colour: tuple[int, int, int]) -> None:
        corners = camera.transform(
            projection, np.array([(xs[i], ys[j], z) for i, j in ((0, 0), (1, 0), (1, 1), (0, 1))])
        )
        cv2.polylines(drawn, [corners.round().astype(np.int32)], True, colour, 1, cv2.LINE_AA)

    outline(np.array(geometry.surface_x), np.array(geometry.surface_y), 0.0, _EXPECTED)
    for position, colour in ((tool, _EXPECTED), (seen, _SEEN)) if np.isfinite(tool).all() else ():
        for box in geometry.tool_parts.values():
            xs, ys = (position + box.centre[:2])[:, None] + np.outer(box.size[:2], (-0.5, 0.5))
            outline(xs, ys, geometry.fork.height[1], colour)
    error = float(np.linalg.norm(seen - tool))
    cv2.putText(drawn, f"the tool is seen {1000 * error:.0f} mm off", (8, 500), cv2.FONT_HERSHEY_SIMPLEX, 0.7, _SEEN, 2)
    return drawn, error
