"""Carrying the cube over the work-surface in the fork, so that its place is known without seeing it."""

from __future__ import annotations

from typing import Iterator

import numpy as np

from baxter_push.cell.interface import Cell
from baxter_push.cell.operator import Operator
from baxter_push.sim.physics import Pusher
from baxter_push.sim.settings import WorldSettings
from baxter_push.task.geometry import FORWARD, LEFT, RIGHT, Geometry
from baxter_push.task.scene import loaded_scene, xy

_SEATING = 3  # Steps forward that bring the cube against the back plate.
_WIDTH, _LENGTH = 0.73, 0.24  # Of the work-surface, for each leg.


def zigzag(geometry: Geometry) -> list[int]:
    """Actions, from the middle of the near edge. On the default table there are 100."""
    across = 2 * round(_WIDTH * np.ptp(geometry.surface_x) / geometry.step / 2)
    along = [FORWARD] * round(_LENGTH * np.ptp(geometry.surface_y) / geometry.step)
    legs = [[FORWARD] * _SEATING, [LEFT] * (across // 2), along, [RIGHT] * across, along, [LEFT] * across, along]
    return [action for leg in [*legs, [RIGHT] * (across // 4 + 1)] for action in leg]


def carry(cell: Cell, operator: Operator, world: WorldSettings) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """After each move, yield the scene (without its target) and the measured tool position.

    Nothing is yielded until the back plate and a prong have both pushed the cube, which fixes its place in the fork.
    """
    geometry, pusher = world.task, Pusher(world.task, world.physics)
    tool = cell.home((float(np.mean(geometry.surface_x)), world.scenes.tool_y))
    operator.load_fork(tool)
    scenes, seated = (
        loaded_scene(tool, geometry),
        _SEATING + int(np.ceil((geometry.fork.pocket - geometry.cube) / geometry.step)),
    )
    for count, action in enumerate(zigzag(geometry), 1):
        tool = cell.push(action)
        pusher.push(scenes, tool - xy(scenes["tool"]))
        if count > seated:
            yield scenes.copy(), tool
