"""Finding the real camera from where the cube shows in its pictures."""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np

from baxter_push.errors import InputError
from baxter_push.perception.settings import Perception
from baxter_push.policy.view import View
from baxter_push.sim.appearance import plain_appearance, set_projection
from baxter_push.sim.renderer import Renderer
from baxter_push.sim_to_real.blobs import blob_centres
from baxter_push.task import camera
from baxter_push.task.geometry import Geometry
from baxter_push.task.palette import PALETTE
from baxter_push.task.scene import object_of, xy

_MOST_PICTURES = 500  # More do not improve the fit.
_FEWEST_PICTURES = 12
_HUE_SLACK = 1.4  # Times the usual tolerance. Nothing else on the table is near the object's hue, and cameras shift it.
_LEAST_FOUND_SHARE = 1 / 3  # Of the pictures, those in which the cube must be found.
_LEAST_INLIER_SHARE = 0.6  # Of those, the ones that must agree with the fit.
_NARROWEST_SPREAD = 0.012  # Of the cube's places: metres, one sigma, in any direction.
_INLIER = 0.008  # Metres on the table.
_RANSAC_TRIALS = 5000
_REFITS = 3
_FIELDS_OF_VIEW = np.geomspace(15, 100, 60)  # Degrees: the lenses that are tried.


class FittedView(NamedTuple):
    """Where a camera is, and how its pictures map to the simulator's."""

    homography: np.ndarray  # From the network's pixels to those of the pictures that were fitted.
    size: tuple[int, int]  # Those pictures' width and height.
    position: np.ndarray  # Of the camera, in the table frame.
    error: float  # Metres on the table, root mean square.

    def view(self, size: tuple[int, int] | None = None) -> View:
        """The view that a policy keeps.

        Args:
            size: A width and height of the same camera's pictures. By default, those that were fitted.
        """
        width, height = size or self.size
        x_scale = width / self.size[0]
        y_scale = height / self.size[1]
        resizing = np.array([[x_scale, 0, (x_scale - 1) / 2], [0, y_scale, (y_scale - 1) / 2], [0, 0, 1]])
        homography = resizing @ self.homography
        return View(width=width, height=height, homography=(homography / homography[2, 2]).tolist())


class _PlaneFit(NamedTuple):
    table_to_pixels: np.ndarray  # A homography.
    inliers: np.ndarray  # A mask of the pictures that agree with it.
    error: float  # Theirs, in metres, root mean square.


def aligned_projection(positions: np.ndarray, geometry: Geometry) -> np.ndarray:
    """What cameras see once their pictures are warped to the task's view, which is exact at a cube's mid-height.

    Args:
        positions: Of the cameras in the table frame, shape (..., 3).
        geometry: The task's own camera, and the cube's size.

    Returns:
        Projections from the table frame to the network's pixels, shape (..., 3, 4).
    """
    real = camera.compose(np.eye(3), camera.look_at(positions, geometry.camera.aim), positions)
    return camera.aligning_homography(real, camera.projection_of(geometry.camera), geometry.cube / 2) @ real


def fit_view(pictures: np.ndarray, scenes: np.ndarray, geometry: Geometry, settings: Perception) -> FittedView:
    """Find the camera that took some pictures.

    The first fit is to the cube's known centre. The second is to the same scenes rendered from that camera, so that
    what the fork hides of the cube is hidden in both.

    Args:
        pictures: RGB uint8, shape (n, height, width, 3).
        scenes: The scene in each, shape (n,).
        geometry: The task's own camera, and the sizes of things.
        settings: The cube's colour.

    Raises:
        InputError: If the cube is not found, stays on one line, or is not where the scenes put it.
    """
    stride = 1 + len(scenes) // _MOST_PICTURES
    pictures = pictures[::stride]
    scenes = scenes[::stride].copy()
    height, width = pictures.shape[1:3]
    mid_height = geometry.cube / 2
    tolerance = _HUE_SLACK * settings.hue_tolerance
    seen = blob_centres(pictures, settings.colours["object"], tolerance, moving=True)

    places = xy(object_of(scenes)).astype(float)
    try:
        rough = _fit_plane(seen, places)
    except InputError:
        swapped = blob_centres(pictures[..., ::-1].copy(), settings.colours["object"], tolerance, moving=True)
        if _can_be_fitted(swapped, places):
            raise InputError("the pictures have red and blue swapped; save them as RGB, not BGR") from None
        raise
    position = _camera_position(rough.table_to_pixels, places[rough.inliers], width, height) + (0, 0, mid_height)

    appearance = plain_appearance(geometry)
    set_projection(appearance, aligned_projection(position, geometry))
    rendered = Renderer(geometry, textured=False).render(scenes, appearance)
    drawn = blob_centres(rendered, PALETTE.object, tolerance, moving=False)
    network_to_table = np.linalg.inv(camera.plane_to_pixels(camera.projection_of(geometry.camera), mid_height))
    fine = _fit_plane(seen, camera.transform(network_to_table, drawn))
    return FittedView(fine.table_to_pixels @ network_to_table, (width, height), position, fine.error)


def _fit_plane(pixels: np.ndarray, places: np.ndarray) -> _PlaneFit:
    """Fit a homography to where the cube was seen and where it was. Either may be NaN."""
    found = np.isfinite(pixels + places).all(axis=1)
    if found.sum() < max(_FEWEST_PICTURES, _LEAST_FOUND_SHARE * len(found)):
        raise InputError(
            f"the object's colour was found in only {found.sum()} of {len(found)} pictures; "
            "they must be RGB, and palette.object must be its colour"
        )
    least_variance = np.linalg.eigvalsh(np.cov(places[found].T))[0]
    if least_variance < _NARROWEST_SPREAD**2:
        raise InputError(
            "the cube's places lie along one line, which cannot fix the view; collect more varied episodes"
        )

    pixels_to_table, _ = cv2.findHomography(pixels[found], places[found], cv2.RANSAC, _INLIER, maxIters=_RANSAC_TRIALS)
    inliers = np.zeros_like(found)
    errors = np.zeros(len(found))
    if pixels_to_table is not None:
        for _ in range(_REFITS):
            mapped = camera.transform(pixels_to_table, np.nan_to_num(pixels))
            errors = np.linalg.norm(mapped - np.nan_to_num(places), axis=1)
            inliers = found & (errors < _INLIER)
            if inliers.sum() >= _FEWEST_PICTURES:
                pixels_to_table, _ = cv2.findHomography(pixels[inliers], places[inliers])
    if inliers.sum() < max(_FEWEST_PICTURES, _LEAST_INLIER_SHARE * found.sum()):
        raise InputError(
            f"only {inliers.sum()} of {found.sum()} pictures show the cube where their scenes put it; "
            "line i must be the scene in picture i, and the camera must not move"
        )
    return _PlaneFit(np.linalg.inv(pixels_to_table), inliers, float(np.sqrt(np.mean(errors[inliers] ** 2))))


def _can_be_fitted(pixels: np.ndarray, places: np.ndarray) -> bool:
    try:
        _fit_plane(pixels, places)
    except InputError:
        return False
    return True


def _camera_position(table_to_pixels: np.ndarray, places: np.ndarray, width: int, height: int) -> np.ndarray:
    """The position, above a homography's plane, of the pinhole that best explains it."""
    points = np.column_stack([places, np.zeros(len(places))])
    pixels = camera.transform(table_to_pixels, places)
    projections = []
    for field_of_view in _FIELDS_OF_VIEW:
        intrinsics = camera.intrinsics(field_of_view, width, height)
        _, rotation_vector, translation = cv2.solvePnP(points, pixels, intrinsics, None, flags=cv2.SOLVEPNP_ITERATIVE)
        rotation, _ = cv2.Rodrigues(rotation_vector)
        projections.append(intrinsics @ np.column_stack([rotation, translation]))

    def reprojection_error(projection: np.ndarray) -> float:
        return np.square(camera.transform(projection, points) - pixels).sum()

    position = camera.position_of(min(projections, key=reprojection_error))
    if position[2] <= 0:
        raise InputError("the pictures are mirrored, or the scenes' x axis is reversed")
    return position
