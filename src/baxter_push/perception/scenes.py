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
from baxter_push.perception.squares import filled_sides, reach_of
from baxter_push.perception.table import apply
from baxter_push.task.geometry import Geometry
from baxter_push.task.scene import MAX_OBSTACLES, cube_body, new_scene, object_of, obstacles_of, xy

_MARGIN = 0.04  # Metres round the work-surface that count as part of the scene.

_TARGET_STRENGTH = 0.5  # Of the strongest chroma of its hue.
_TARGET_FLATNESS = 0.01  # Metres from the table.
_FEWEST_TARGET_POINTS = 30
_TARGET_SIZE_TOLERANCE = 0.2  # Of its side.

_LOWEST_STRANGER = 0.3  # Cube sides. Lower points may be the table's noise.
_HIGHEST_STRANGER = 0.8  # Of the hand's height. Higher points may be the arm.
_CUBE_REACH = 0.75  # Cube sides from a cube's centre, within which points are its own.
_STRANGER_BIN = 0.01  # Metres.
_MOST_STRAY_POINTS = 5  # In a bin, on average over two by two.


class LayoutError(CellError):
    """What is on the table is not a scene."""


class SceneReader:
    """Reads scenes from clouds that ``Calibration.corrected`` has been through.

    Args:
        calibration: Where the Kinect is.
        geometry: The work-surface, and the sizes of what stands on it.
        settings: The colours that give things their roles.
    """

    def __init__(self, calibration: Calibration, geometry: Geometry, settings: Perception) -> None:
        self._table_T_kinect = calibration.pose
        self._geometry = geometry
        self._settings = settings
        self._region = np.add([geometry.surface_x, geometry.surface_y], (-_MARGIN, _MARGIN))

    def cubes(self, cloud: Cloud) -> list[Cube]:
        """Find the cubes on the work-surface and near it, in the table frame.

        Args:
            cloud: A corrected cloud.
        """
        searched = np.add(self._region, (-_MARGIN, _MARGIN))  # A cube on the region's edge is seen whole.
        return find_cubes(cloud, self._table_T_kinect, self._geometry.cube, self._settings, searched)

    def first(self, cloud: Cloud, cubes: list[Cube], tool: np.ndarray) -> np.ndarray:
        """Read a newly laid-out scene. Everything on the work-surface must be accounted for.

        Args:
            cloud: A corrected cloud.
            cubes: What ``cubes`` found in it.
            tool: The tool's (x, y), as the arm measures it.

        Returns:
            The scene, shape (1,).

        Raises:
            LayoutError: Unless there is one object, a whole target, and nothing else but obstacles.
        """
        objects = [cube for cube in cubes if cube.role == "object"]
        others = [cube for cube in cubes if cube.role != "object"]
        if len(objects) != 1 or len(others) > MAX_OBSTACLES:
            raise LayoutError(
                f"expected one object and at most {MAX_OBSTACLES} obstacles, found {len(objects)} and {len(others)}"
            )
        if any(cube.role != "obstacle" for cube in others):
            raise LayoutError("a cube is neither the object's colour nor the obstacles'; see the palette")
        points = apply(self._table_T_kinect, cloud.points)
        low, high = self._region.T
        inside = np.flatnonzero(((points[:, :2] > low) & (points[:, :2] < high)).all(axis=1))
        self._refuse_strangers(points[inside], cubes, tool)
        target = self._find_target(points[inside], cloud.colours[inside])
        return new_scene(tool, self._body(objects[0]), target, [self._body(cube) for cube in others])

    def update(self, predicted: np.ndarray, cubes: list[Cube]) -> tuple[np.ndarray, bool]:
        """Correct a predicted scene by the cubes that were seen. Those that were not stay as predicted.

        Args:
            predicted: A scene, shape (1,).
            cubes: What ``cubes`` found.

        Returns:
            The corrected copy, and whether the object was seen.

        Raises:
            LayoutError: If a cube stands where the scene has none.
        """
        scenes = predicted.copy()
        object_seen = False
        for cube in cubes:
            obstacles = obstacles_of(scenes[0])
            distances = np.linalg.norm(xy(obstacles) - (cube.x, cube.y), axis=1)
            if cube.role == "object":
                object_of(scenes)[:] = self._body(cube)
                object_seen = True
            elif len(distances) and distances.min() < self._geometry.cube / 2:
                obstacles[distances.argmin()] = self._body(cube)
            else:
                raise LayoutError(f"a cube has appeared at ({cube.x:.2f}, {cube.y:.2f})")
        return scenes, object_seen

    def _body(self, cube: Cube) -> tuple[float, ...]:
        return cube_body(cube.x, cube.y, cube.yaw, self._geometry.cube)

    def _find_target(self, points: np.ndarray, colours: np.ndarray) -> np.ndarray:
        """The (x, y) of the middle of the flat square that has the target's colour."""
        side = self._geometry.target
        strength = likeness(colours, self._settings.colours["target"], self._settings.hue_tolerance)
        coloured = strength > _TARGET_STRENGTH * strength.max()
        flat = np.abs(points[:, 2]) < _TARGET_FLATNESS
        marks = points[coloured & flat, :2]
        if len(marks) >= _FEWEST_TARGET_POINTS:
            marks = marks[np.linalg.norm(marks - np.median(marks, axis=0), axis=1) < side]
        if len(marks) < _FEWEST_TARGET_POINTS or np.abs(filled_sides(marks) / side - 1).max() > _TARGET_SIZE_TOLERANCE:
            raise LayoutError("the whole target is not in view; check that nothing hides it, and the palette")
        return marks.mean(axis=0)

    def _refuse_strangers(self, points: np.ndarray, cubes: list[Cube], tool: np.ndarray) -> None:
        """The twin knows only cubes, so it could not keep the arm clear of anything else."""
        geometry = self._geometry
        lowest = _LOWEST_STRANGER * geometry.cube
        highest = _HIGHEST_STRANGER * geometry.fork.hand_height
        points = points[(points[:, 2] > lowest) & (points[:, 2] < highest)]
        points = points[reach_of(points, np.array([*tool, 0.0])) > geometry.fork.pocket]
        for cube in cubes:
            points = points[reach_of(points, np.array([cube.x, cube.y, cube.yaw])) > _CUBE_REACH * geometry.cube]

        x_edges, y_edges = (np.arange(low, high + _STRANGER_BIN, _STRANGER_BIN) for low, high in self._region)
        counts, _, _ = np.histogram2d(points[:, 0], points[:, 1], [x_edges, y_edges])
        crowding = cv2.blur(counts, (2, 2))
        if crowding.max() > _MOST_STRAY_POINTS:
            i, j = np.unravel_index(crowding.argmax(), crowding.shape)
            raise LayoutError(f"something at ({x_edges[i]:.2f}, {y_edges[j]:.2f}) is not a cube; take it off the table")
