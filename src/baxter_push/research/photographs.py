"""How many of the things in a real photograph the encoder marks. A depth picture says what really stands there."""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np

from baxter_push.agent.layout import layout_of
from baxter_push.agent.table_map import OCCUPIED
from baxter_push.errors import InputError
from baxter_push.perception.clouds import Cloud
from baxter_push.perception.table import apply, find_table, flattened
from baxter_push.policy.cropping import cube_plane_to_pixels
from baxter_push.policy.policy import Policy
from baxter_push.policy.sight import CUBE
from baxter_push.task import camera
from baxter_push.task.geometry import PICTURE_SIZE

# Lengths are in metres.
_SQUARE = 0.004  # Of the map of what is raised.
_RAISED = 0.015
_FLAT = 0.006
_AREAS = (3e-4, 60e-4)  # Square metres. Anything larger, such as a robot, is no block.
_MARK_RADIUS = 0.02  # From a block's middle.
_BARE_RADIUS = 0.06  # A bare place has only flat table within this.
_BARE_SPACING = 12  # Squares.
_OVERSAMPLING = 4


class Marks(NamedTuple):
    """Of the blocks, and of places on the bare table, how many there are and how many were marked."""

    blocks: int
    marked_blocks: int
    bare_places: int
    marked_bare_places: int


def count_marks(
    policy: Policy, cloud: Cloud, picture: np.ndarray, intrinsics: tuple[float, ...], region: tuple[int, ...]
) -> Marks:
    """Show the encoder each block, and some bare places, warped to the middle of the task's view.

    Args:
        policy: One that maps the table.
        cloud: From the depth picture.
        picture: The photograph, RGB uint8, in register with that.
        intrinsics: The camera's fx, fy, cx and cy.
        region: The left, top, right and bottom of the part of the picture that is table, in pixels.

    Raises:
        InputError: If the policy draws no maps, or the region shows nothing.
    """
    if not policy.maps_table:
        raise InputError(f"{policy.path} does not map the table")
    fx, fy, cx, cy = intrinsics
    matrix = np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])
    plane_T_sensor = find_table(cloud.points)
    pixels = camera.transform(matrix @ np.eye(3, 4), cloud.points)
    inside = ((pixels >= region[:2]) & (pixels < region[2:])).all(axis=1)
    if not inside.any():
        raise InputError(f"the region {list(region)} has no depth")
    blocks, bare = _places(flattened(apply(plane_T_sensor, cloud.points[inside])))
    plane_to_pixels = camera.plane_to_pixels(matrix @ np.linalg.inv(plane_T_sensor)[:3], policy.geometry.cube / 2)

    def marked(places: np.ndarray) -> int:
        return sum(_is_marked(policy, picture, plane_to_pixels, place) for place in places)

    return Marks(len(blocks), marked(blocks), len(bare), marked(bare))


def _places(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The middles of the blocks, where touching ones count as one; and a grid of bare places."""
    low = points[:, :2].min(axis=0)
    squares = ((points[:, :2] - low) / _SQUARE).astype(int)
    raised = np.zeros(squares.max(axis=0)[::-1] + 1, np.uint8)
    flat = raised.copy()
    raised[tuple(squares[points[:, 2] > _RAISED].T[::-1])] = 1
    flat[tuple(squares[np.abs(points[:, 2]) < _FLAT].T[::-1])] = 1
    _, _, statistics, middles = cv2.connectedComponentsWithStats(raised)
    areas = statistics[:, cv2.CC_STAT_AREA] * _SQUARE**2
    blocks = middles[(areas > _AREAS[0]) & (areas < _AREAS[1])]
    room = cv2.distanceTransform(np.pad(flat > raised, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    bare = _BARE_SPACING * np.argwhere(room[::_BARE_SPACING, ::_BARE_SPACING] * _SQUARE > _BARE_RADIUS)[:, ::-1]
    return low + _SQUARE * (blocks + 0.5), low + _SQUARE * (bare + 0.5)


def _is_marked(policy: Policy, picture: np.ndarray, plane_to_pixels: np.ndarray, place: np.ndarray) -> bool:
    """The work-surface is laid round ``place`` with its far edge towards the camera, as the task has it."""
    geometry = policy.geometry
    middle = np.mean([geometry.surface_x, geometry.surface_y], axis=1)
    x, y = -place / np.linalg.norm(place)
    turn = np.array([[y, x], [-x, y]])
    table_to_plane = np.vstack([np.column_stack([turn, place - turn @ middle]), (0, 0, 1)])
    offset = (1 / _OVERSAMPLING - 1) / 2
    shrinking = np.array([[1 / _OVERSAMPLING, 0, offset], [0, 1 / _OVERSAMPLING, offset], [0, 0, 1]])
    homography = plane_to_pixels @ table_to_plane @ np.linalg.inv(cube_plane_to_pixels(geometry)) @ shrinking
    side = _OVERSAMPLING * PICTURE_SIZE
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    large = cv2.warpPerspective(picture, homography, (side, side), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    sight = policy.decide(cv2.resize(large, (PICTURE_SIZE, PICTURE_SIZE), interpolation=cv2.INTER_AREA)).sight
    assert sight is not None
    near = np.linalg.norm(layout_of(geometry).places - middle, axis=2) < _MARK_RADIUS
    cube = sight.find(CUBE, middle)
    is_the_cube = cube.probability > OCCUPIED and np.linalg.norm(cube.position - middle) < _MARK_RADIUS
    return bool(is_the_cube or sight.standing[near].max() > OCCUPIED)
