"""Somebody else's simulator, for other_arm.py. It shares no code with baxter_push, and its cubes never turn."""

import itertools

import cv2
import numpy as np

SIZE = 512  # Pixels.
CAMERA = np.array([0, 0.75, 0.75])
AIM = np.array([0, 0.25, 0])
FIELD_OF_VIEW = 36
# Boxes, as the low and the high corner, from each thing's position.
CUBE = [(-0.02, -0.02, 0), (0.02, 0.02, 0.04)]
MARK = [(-0.03, -0.03, 0), (0.03, 0.03, 0)]
STEM = [(-0.01, -0.045, 0.005), (0.01, -0.025, 0.14)]
FORK = [
    [(-0.035, -0.025, 0.005), (0.035, -0.02, 0.03)],
    [(-0.035, -0.02, 0.005), (-0.03, 0.015, 0.03)],
    [(0.03, -0.02, 0.005), (0.035, 0.015, 0.03)],
]
GREY = (158, 158, 158)
BLACK = (18, 18, 18)
BLUE = (20, 38, 217)
RED = (217, 20, 20)
GREEN = (25, 191, 38)


class ToyTable:
    """A fork, a cube, an obstacle and a target, each at an (x, y) in metres."""

    def __init__(self) -> None:
        self.tool = np.array([0.03, 0.03])
        self.cube = np.array([0.0, 0.1])
        self.obstacle = np.array([0.01, 0.25])
        self.target = np.array([0.0, 0.4])
        self.touched = False

    def move_tool(self, dx: float, dy: float) -> None:
        """Move the fork, and shove the cube out of its way."""
        self.tool += (dx, dy)
        for part in FORK:
            self.cube += _shove(self.tool, part, self.cube)
            self.touched |= _shove(self.tool, part, self.obstacle).any()
        self.touched |= _shove(self.cube, CUBE, self.obstacle).any()

    def picture(self) -> np.ndarray:
        """RGB uint8."""
        picture = np.full((SIZE, SIZE, 3), GREY, np.uint8)
        _draw(picture, self.target, MARK, GREEN)
        solids = [(self.tool, part, BLACK) for part in (STEM, *FORK)]
        solids += [(self.cube, CUBE, BLUE), (self.obstacle, CUBE, RED)]
        for position, box, colour in sorted(solids, key=lambda solid: solid[0][1] + solid[1][1][1]):
            _draw(picture, position, box, colour)
        return picture


def _shove(position: np.ndarray, box: list, cube: np.ndarray) -> np.ndarray:
    """The shortest move that takes a cube out of a box."""
    low, high = position + np.array(box)[:, :2]
    cube_low, cube_high = cube + np.array(CUBE)[:, :2]
    if (cube_low >= high).any() or (cube_high <= low).any():
        return np.zeros(2)
    return min([*np.diag(high - cube_low), *np.diag(low - cube_high)], key=np.linalg.norm)


def _draw(picture: np.ndarray, position: np.ndarray, box: list, colour: tuple) -> None:
    forward = (AIM - CAMERA) / np.linalg.norm(AIM - CAMERA)
    right = np.array([-1, 0, 0])
    down = np.cross(forward, right)
    corners = np.array(list(itertools.product(*zip(*box)))) + (*position, 0)
    seen = (corners - CAMERA) @ np.transpose([right, down, forward])
    pixels = SIZE / 2 * (1 + seen[:, :2] / seen[:, 2:] / np.tan(np.radians(FIELD_OF_VIEW / 2)))
    cv2.fillConvexPoly(picture, cv2.convexHull(pixels.round().astype(np.int32)), colour)
