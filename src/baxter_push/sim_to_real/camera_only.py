"""Pairs with no Kinect: the arm carries the cube through known places while only the camera watches."""

from __future__ import annotations

from pathlib import Path
from typing import Callable

import numpy as np

from baxter_push.cell.carry import carry
from baxter_push.cell.interface import Cell
from baxter_push.cell.operator import Operator
from baxter_push.errors import CellError
from baxter_push.perception.settings import Perception
from baxter_push.policy.view import Warp, warped
from baxter_push.sim.settings import WorldSettings
from baxter_push.sim_to_real.blobs import blob_centres
from baxter_push.sim_to_real.pairs import shrunk, write_episode
from baxter_push.sim_to_real.view_fitting import aligned_projection, fit_view
from baxter_push.task import camera
from baxter_push.task.geometry import PICTURE_SIZE, Geometry
from baxter_push.task.scene import place, target_of

_EPISODE_LENGTH = 8  # Pictures that count as one episode, so that some can be held out.
_EARLY_SHARE = 0.25  # Of the pictures: the first ones, in which the arm is still far from the target.


def carried_pairs(
    cell: Cell,
    operator: Operator,
    world: WorldSettings,
    perception: Perception,
    watch: Callable[[np.ndarray, np.ndarray], None] = lambda picture, tool: None,
) -> tuple[list[np.ndarray], np.ndarray]:
    """Carry the cube over the work-surface, and take a picture after each move.

    Args:
        cell: Its arm moves.
        operator: Puts the cube in the fork, and leaves only the target on the table.
        world: The geometry and the physics, from which the cube's place is known.
        perception: The colours of the cube and the target.
        watch: Is shown each picture, and the tool's (x, y) in it.

    Returns:
        The camera's n pictures, and the scene in each, shape (n,). The target is wherever the pictures show it.

    Raises:
        CellError: If the target is not in view, or a move fails.
        InputError: If the pictures cannot fix the view.
    """
    pictures = []
    carried = []
    for scene, tool in carry(cell, operator, world):
        picture = cell.picture()
        watch(picture, tool)
        pictures.append(picture)
        carried.append(scene)
    scenes = np.concatenate(carried)
    small_pictures = np.array([shrunk(picture) for picture in pictures])
    place(target_of(scenes), _find_target(small_pictures, scenes, world.task, perception))
    return pictures, scenes


def write_carried_pairs(folder: Path, pictures: list[np.ndarray], scenes: np.ndarray) -> None:
    """Write one carry to a pairs folder, as many short episodes.

    Args:
        folder: The pairs folder.
        pictures: From ``carried_pairs``.
        scenes: Likewise.
    """
    for first in range(0, len(pictures), _EPISODE_LENGTH):
        episode = slice(first, first + _EPISODE_LENGTH)
        write_episode(folder, pictures[episode], [], scenes[episode])


def _find_target(pictures: np.ndarray, scenes: np.ndarray, geometry: Geometry, perception: Perception) -> np.ndarray:
    """The target's (x, y), through the view that the cube's places fix."""
    fitted = fit_view(pictures, scenes, geometry, perception)
    early = warped(Warp(fitted.view()), pictures[: int(_EARLY_SHARE * len(pictures))])
    pixels_to_table = np.linalg.inv(camera.plane_to_pixels(aligned_projection(fitted.position, geometry), 0.0))
    steps = np.arange(PICTURE_SIZE, dtype=float)
    pixel_places = camera.transform(pixels_to_table, np.stack(np.meshgrid(steps, steps), axis=-1))
    early[:, ~geometry.on_surface(pixel_places)] = 0
    centres = blob_centres(early, perception.colours["target"], perception.hue_tolerance, moving=False)
    if np.isnan(centres).any():
        raise CellError("the target is not in view on the work-surface; leave it there, and check the palette")
    return np.median(camera.transform(pixels_to_table, centres), axis=0)
