"""Pairs with no Kinect: the arm carries the cube through known places while only the camera watches."""

from __future__ import annotations

from typing import Callable

import numpy as np

from baxter_push.cell.carry import carry
from baxter_push.cell.interface import Cell
from baxter_push.cell.operator import Operator
from baxter_push.errors import CellError
from baxter_push.perception.settings import Perception
from baxter_push.policy.view import Warp, warped
from baxter_push.sim.settings import WorldSettings
from baxter_push.sim_to_real.pairs import Pairs, shrunk
from baxter_push.sim_to_real.view_fitting import FittedView, aligned_projection, blob_centres, fit_view
from baxter_push.task import camera
from baxter_push.task.scene import place, target_of

_STRETCH = 8  # Pictures that count as one episode when some are held out.


def carried_pairs(
    cell: Cell,
    operator: Operator,
    world: WorldSettings,
    perception: Perception,
    watch: Callable[[np.ndarray, np.ndarray], None] = lambda *_: None,
) -> tuple[Pairs, FittedView]:
    """``watch`` is shown each picture and tool position. The target stays on the table, and is found afterwards."""
    pictures, carried, geometry = [], [], world.task
    for scene, tool in carry(cell, operator, world):
        picture = cell.picture()
        watch(picture, tool)
        pictures.append(shrunk(picture))
        carried.append(scene)
    real, scenes = np.array(pictures), np.concatenate(carried)
    fitted = fit_view(real, scenes, geometry, perception)
    flat = np.linalg.inv(camera.plane_to_pixels(aligned_projection(fitted.position, geometry), 0.0))
    early = warped(Warp(fitted.view((real.shape[2], real.shape[1]))), real[: len(real) // 4])
    pixels = camera.transform(flat, np.stack(np.meshgrid(*[np.arange(early.shape[1])] * 2), axis=-1).astype(float))
    early[:, ~geometry.on_surface(pixels)] = 0
    marks = blob_centres(early, perception.colours["target"], perception.hue_tolerance, moving=False)
    if np.isnan(marks).any():
        raise CellError("the target is not in view on the work-surface; leave it there, and check perception.colours")
    place(target_of(scenes), np.median(camera.transform(flat, marks), axis=0))
    return Pairs(real, scenes, np.arange(len(real)) // _STRETCH, (picture.shape[1], picture.shape[0])), fitted
