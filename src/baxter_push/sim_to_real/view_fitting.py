"""Finding the real camera from where the cube shows in its pictures."""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np

from baxter_push.errors import InputError
from baxter_push.perception.colours import likeness
from baxter_push.perception.settings import Perception
from baxter_push.policy.view import View
from baxter_push.sim.appearance import plain_appearance, set_projection
from baxter_push.sim.renderer import Renderer
from baxter_push.task import camera
from baxter_push.task.geometry import Geometry
from baxter_push.task.palette import PALETTE
from baxter_push.task.scene import object_of, xy

_MOST_PICTURES = 500
_FEWEST = 12
_NARROWEST = 0.012  # The least spread of the cube's places, one sigma, in any direction.
_INLIER = 0.008
_HUE_SLACK = 1.4  # Nothing else on the table is near the object's hue, and cameras shift it.


class FittedView(NamedTuple):
    homography: np.ndarray  # From the network's pixels to those of the pictures that were given.
    position: np.ndarray  # Of the camera, in the table frame.
    error: float  # Metres on the table, root mean square.

    def view(self, given: tuple[int, int], size: tuple[int, int] | None = None) -> View:
        """For the same camera at another ``size``."""
        size = size or given
        x, y = np.divide(size, given)
        homography = np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]]) @ self.homography
        return View(width=size[0], height=size[1], homography=(homography / homography[2, 2]).tolist())


def aligned_projection(positions: np.ndarray, geometry: Geometry) -> np.ndarray:
    """What cameras at ``positions`` (..., 3) see once their pictures are warped to the task's view."""
    real = camera.compose(np.eye(3), camera.look_at(positions, geometry.camera.aim), positions)
    return camera.aligning_homography(real, camera.projection_of(geometry.camera), geometry.cube / 2) @ real


def blob_centres(pictures: np.ndarray, colour: tuple[float, ...], tolerance: float, moving: bool) -> np.ndarray:
    """The middle (n, 2) of the strongest patch of a colour in each picture, or NaN.

    With ``moving``, whatever has that colour in nearly every picture is background.
    """
    maps = np.stack([likeness(picture, colour, tolerance).astype(np.float16) for picture in pictures])
    still = cv2.dilate(((maps > 0).mean(axis=0) > 0.7).astype(np.uint8), None, iterations=2) > 0
    centres = np.full((len(pictures), 2), np.nan)
    for centre, found in zip(centres, maps):
        found = cv2.blur(np.where(still & moving, 0, found).astype(np.float32), (3, 3))
        if found.max() > 0.2:
            _, labels, _, middles = cv2.connectedComponentsWithStats((found > 0.55 * found.max()).astype(np.uint8))
            centre[:] = middles[1 + np.bincount(labels.ravel(), found.ravel())[1:].argmax()]
    return centres


def fit_view(pictures: np.ndarray, scenes: np.ndarray, geometry: Geometry, settings: Perception) -> FittedView:
    """First from the cube's known centre. Then from the same scenes rendered from that camera, so that what the fork
    hides of the cube is hidden in both."""
    some = slice(None, None, 1 + len(scenes) // _MOST_PICTURES)
    pictures, scenes, tolerance = pictures[some], scenes[some].copy(), _HUE_SLACK * settings.hue_tolerance
    seen = blob_centres(pictures, settings.colours["object"], tolerance, True)
    places = xy(object_of(scenes)).astype(float)
    table_to_real, good, _ = _homography(seen, places)
    position = _position(table_to_real, places[good], pictures.shape[2], pictures.shape[1]) + (0, 0, geometry.cube / 2)
    appearance, plane = (
        plain_appearance(geometry),
        camera.plane_to_pixels(camera.projection_of(geometry.camera), geometry.cube / 2),
    )
    set_projection(appearance, aligned_projection(position, geometry))
    drawn = blob_centres(
        Renderer(geometry, textured=False).render(scenes, appearance), PALETTE.object, tolerance, False
    )
    table_to_real, _, error = _homography(seen, camera.transform(np.linalg.inv(plane), drawn))
    return FittedView(table_to_real @ np.linalg.inv(plane), position, error)


def _homography(pixels: np.ndarray, places: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """From places on the table to pixels; which pairs agree with it; and their error in metres."""
    found = np.isfinite(pixels + places).all(axis=1)
    if found.sum() < max(_FEWEST, len(found) / 3):
        raise InputError(
            f"the object's colour was found in only {found.sum()} of {len(found)} pictures; "
            "they must be RGB, and perception.colours.object must be its colour"
        )
    if np.linalg.eigvalsh(np.cov(places[found].T))[0] < _NARROWEST**2:
        raise InputError(
            "the cube's places lie along one line, which cannot fix the view; collect more varied episodes"
        )
    back, _ = cv2.findHomography(pixels[found], places[found], cv2.RANSAC, _INLIER, maxIters=5000)
    good, errors = np.zeros_like(found), np.zeros(len(found))
    for _ in range(3 * (back is not None)):
        errors = np.linalg.norm(camera.transform(back, np.nan_to_num(pixels)) - np.nan_to_num(places), axis=1)
        good = found & (errors < _INLIER)
        back = cv2.findHomography(pixels[good], places[good])[0] if good.sum() >= _FEWEST else back
    if good.sum() < max(_FEWEST, 0.6 * found.sum()):
        raise InputError(
            f"only {good.sum()} of {found.sum()} pictures show the cube where their scenes put it; "
            "line i must be the scene in picture i, and the camera must not move"
        )
    return np.linalg.inv(back), good, float(np.sqrt(np.mean(errors[good] ** 2)))


def _position(table_to_real: np.ndarray, places: np.ndarray, width: int, height: int) -> np.ndarray:
    """The pinhole that best explains a homography, over a range of fields of view; above the homography's plane."""
    points, pixels = np.column_stack([places, np.zeros(len(places))]), camera.transform(table_to_real, places)
    fits = []
    for field in np.geomspace(15, 100, 60):
        matrix = camera.intrinsics(field, width, height)
        _, turn, shift = cv2.solvePnP(points, pixels, matrix, None, flags=cv2.SOLVEPNP_ITERATIVE)
        projection = matrix @ np.column_stack([cv2.Rodrigues(turn)[0], shift])
        fits.append((np.square(camera.transform(projection, points) - pixels).sum(), camera.position_of(projection)))
    position = min(fits, key=lambda fit: fit[0])[1]
    if position[2] <= 0:
        raise InputError("the pictures are mirrored, or the scenes' x axis is reversed")
    return position
