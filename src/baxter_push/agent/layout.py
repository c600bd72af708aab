"""Where the table and the arm are in the part of the picture that the agent looks at."""

from __future__ import annotations

from functools import lru_cache
from typing import Sequence

import cv2
import numpy as np

from baxter_push.policy.cropping import cube_plane_to_pixels, map_crop
from baxter_push.sim.appearance import plain_appearance
from baxter_push.task import camera
from baxter_push.task.geometry import Geometry
from baxter_push.task.scene import bodies_of

_WATCHED_HEIGHT = 0.1  # Metres. A pixel is watched if its ray passes lower than this over the work-surface.
_RIM = np.ones((9, 9), np.uint8)
_ARM_SLACK = 0.018  # Metres round each link of the arm.
_ROUND_FORK = 0.06  # Metres from the tool point, within which the fork and the cube move.
_ARM_PLACE_STEP = 0.01  # Metres. Nearer places of the tool share a mask.
_KEPT_MASKS = 2048


class Layout:
    """What follows from a geometry alone. Every agent with that geometry shares one, from ``layout_of``.

    Args:
        geometry: The task's.

    Attributes:
        crop: The part of each picture. Every array here has its rows and columns.
        places: Each pixel's (x, y) at the height of a cube's centre, float32, shape (rows, columns, 2).
        watched: 1 for the pixels that could show something over the work-surface, and 0 for the others.
        rim: Flags for the outermost few of those.
        fork: The tool's boxes, as an array of BODY in the fork's frame.
    """

    def __init__(self, geometry: Geometry) -> None:
        self.geometry = geometry
        self.crop = map_crop(geometry)
        self.fork = bodies_of(*geometry.tool_parts.values())
        places = camera.transform(np.linalg.inv(cube_plane_to_pixels(geometry)), self.crop.patch_centres(1))
        self.places = places.reshape(*self.crop.shape, 2).astype(np.float32)
        to_crop = np.array([[1, 0, -self.crop.left], [0, 1, -self.crop.top], [0, 0, 1]])
        self._projection = to_crop @ camera.projection_of(geometry.camera)

        corners = [(x, y, z) for x in geometry.surface_x for y in geometry.surface_y for z in (0, _WATCHED_HEIGHT)]
        self.watched = np.zeros(self.crop.shape, np.uint8)
        cv2.fillConvexPoly(self.watched, cv2.convexHull(self._pixels(np.array(corners))), (1,))

        inner = cv2.erode(self.watched, _RIM, borderType=cv2.BORDER_CONSTANT, borderValue=(0,))
        self.rim = self.watched > inner

        links = plain_appearance(geometry)["arm"][0]
        self._joints = np.vstack([(0, 0, geometry.cube / 2), geometry.hand_offset, geometry.hand_offset + links["end"]])
        self._radii = np.concatenate([[_ROUND_FORK], links["radius"][:1] + _ARM_SLACK, links["radius"] + _ARM_SLACK])
        self._clear_of_arm = lru_cache(_KEPT_MASKS)(self._draw_clear_of_arm)

    def __reduce__(self) -> tuple[object, ...]:
        return layout_of, (self.geometry,)

    def clear_of_arm(self, tool: Sequence[float] | np.ndarray) -> np.ndarray:
        """``watched``, but 0 wherever the arm, the fork or its cube could be with the ``tool`` at (x, y)."""
        return self._clear_of_arm(round(tool[0] / _ARM_PLACE_STEP), round(tool[1] / _ARM_PLACE_STEP))

    def _pixels(self, points: np.ndarray) -> np.ndarray:
        return camera.transform(self._projection, points).round().astype(np.int32)

    def _draw_clear_of_arm(self, across: int, along: int) -> np.ndarray:
        joints = self._joints + (across * _ARM_PLACE_STEP, along * _ARM_PLACE_STEP, 0)
        centres = self._pixels(joints)
        radii = np.linalg.norm(self._pixels(joints + self._radii[:, None] * (1, 0, 0)) - centres, axis=1)
        mask = self.watched.copy()
        for one, other, radius in zip(centres.tolist(), centres[1:].tolist(), np.maximum(radii[:-1], radii[1:])):
            cv2.line(mask, one, other, (0,), int(np.clip(2 * radius, 1, sum(mask.shape))))
        return mask


@lru_cache(maxsize=8)
def layout_of(geometry: Geometry) -> Layout:
    """The one layout of a ``geometry``."""
    return Layout(geometry)
