"""From clouds to scenes, with a calibrated Kinect."""

from __future__ import annotations

import cv2
import numpy as np

from baxter_push.errors import CellError
from baxter_push.perception.calibration import Calibration
from baxter_push.perception.clouds import Cloud
from baxter_push.perception.colours import likeness
from baxter_push.perception.cubes import Cube, find_cubes
from baxter_push.perception.settings import Perception
from baxter_push.perception.squares import reach_of
from baxter_push.perception.table import apply
from baxter_push.task.geometry import Geometry
from baxter_push.task.scene import MAX_OBSTACLES, cube_body, new_scene, object_of, obstacles_of, xy

_MARGIN = 0.04
_STRANGER_CELL = 0.01


class LayoutError(CellError):
    """What is on the table is not a scene."""


class SceneReader:
    """Takes corrected clouds."""

    def __init__(self, calibration: Calibration, geometry: Geometry, settings: Perception) -> None:
        self._pose, self._geometry, self._settings = calibration.pose, geometry, settings
        self._region = np.add([geometry.surface_x, geometry.surface_y], (-_MARGIN, _MARGIN))

    def cubes(self, cloud: Cloud) -> list[Cube]:
        return find_cubes(
            cloud, self._pose, self._geometry.cube, self._settings, self._region + np.array([-_MARGIN, _MARGIN])
        )

    def first(self, cloud: Cloud, cubes: list[Cube], tool: np.ndarray) -> np.ndarray:
        """A newly laid-out scene. Everything on the work-surface must be accounted for."""
        objects, others = ([cube for cube in cubes if (cube.role == "object") == wanted] for wanted in (True, False))
        if len(objects) != 1 or len(others) > MAX_OBSTACLES:
            raise LayoutError(
                f"expected one object and at most {MAX_OBSTACLES} obstacles, found {len(objects)} and {len(others)}"
            )
        if any(cube.role != "obstacle" for cube in others):
            raise LayoutError("a cube is neither the object's colour nor the obstacles'; see perception.colours")
        points = apply(self._pose, cloud.points)
        inside = np.flatnonzero(
            ((points[:, :2] > self._region[:, 0]) & (points[:, :2] < self._region[:, 1])).all(axis=1)
        )
        self._refuse_strangers(points[inside], cubes, tool)
        target = self._target(points[inside], cloud.colours[inside])
        return new_scene(tool, self._body(objects[0]), target, [self._body(cube) for cube in others])

    def update(self, predicted: np.ndarray, cubes: list[Cube]) -> tuple[np.ndarray, bool]:
        """The predicted scene with every cube that was seen put right, and whether the object was among them."""
        scenes, seen = predicted.copy(), False
        for cube in cubes:
            obstacles = obstacles_of(scenes[0])
            apart = np.linalg.norm(xy(obstacles) - cube[:2], axis=1)
            if cube.role == "object":
                object_of(scenes)[:] = self._body(cube)
                seen = True
            elif len(apart) and apart.min() < self._geometry.cube / 2:
                obstacles[apart.argmin()] = self._body(cube)
            else:
                raise LayoutError(f"a cube has appeared at ({cube.x:.2f}, {cube.y:.2f})")
        return scenes, seen

    def _body(self, cube: Cube) -> tuple[float, ...]:
        return cube_body(cube.x, cube.y, cube.yaw, self._geometry.cube)

    def _target(self, points: np.ndarray, colours: np.ndarray) -> np.ndarray:
        strength = likeness(colours, self._settings.colours["target"], self._settings.hue_tolerance)
        flat = (strength > strength.max() / 2) & (np.abs(points[:, 2]) < 0.01)
        marks = points[flat, :2]
        if len(marks) >= 30:
            marks = marks[np.linalg.norm(marks - np.median(marks, axis=0), axis=1) < self._geometry.target]
        if len(marks) < 30 or np.abs(np.sqrt(12 * marks.var(axis=0)) / self._geometry.target - 1).max() > 0.2:
            raise LayoutError("the whole target is not in view; check that nothing hides it, and perception.colours")
        return marks.mean(axis=0)

    def _refuse_strangers(self, points: np.ndarray, cubes: list[Cube], tool: np.ndarray) -> None:
        """The twin knows only cubes, so it could not keep the arm clear of anything else."""
        geometry = self._geometry
        points = points[(points[:, 2] > 0.3 * geometry.cube) & (points[:, 2] < 0.8 * geometry.fork.hand_height)]
        for pose, reach in [
            (np.array([*tool, 0.0]), geometry.fork.pocket),
            *((np.array(c[:3]), 0.75 * geometry.cube) for c in cubes),
        ]:
            points = points[reach_of(points, pose) > reach]
        edges = [np.arange(low, high + _STRANGER_CELL, _STRANGER_CELL) for low, high in self._region]
        crowd = cv2.blur(np.histogram2d(points[:, 0], points[:, 1], edges)[0], (2, 2))
        if crowd.max() > 5:
            x, y = (edge[i] for edge, i in zip(edges, np.unravel_index(crowd.argmax(), crowd.shape)))
            raise LayoutError(f"something at ({x:.2f}, {y:.2f}) is not a cube; take it off the table")
