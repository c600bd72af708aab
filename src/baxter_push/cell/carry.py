"""Carrying the cube over the work-surface in the fork, so that its place is known without seeing it."""

from __future__ import annotations

import math
from typing import Iterator

import numpy as np

from baxter_push.cell.interface import Cell
from baxter_push.cell.operator import Operator
from baxter_push.sim.physics import Pusher
from baxter_push.sim.settings import WorldSettings
from baxter_push.task.geometry import FORWARD, LEFT, RIGHT, Geometry
from baxter_push.task.scene import loaded_scene, xy

_SEATING_STEPS = 3  # Forward, to bring the cube against the back plate.
_LEG_WIDTH = 0.73  # Of the work-surface, for each leg across it.
_LEG_LENGTH = 0.24  # Of the work-surface, for each leg along it.


def zigzag(geometry: Geometry) -> list[int]:
    """The actions of a path over the whole work-surface, from the middle of its near edge.

    Args:
        geometry: The work-surface and the step. On the default table there are 100 actions.
    """
    half_across = round(_LEG_WIDTH * np.ptp(geometry.surface_x) / geometry.step / 2)
    along = round(_LEG_LENGTH * np.ptp(geometry.surface_y) / geometry.step)
    legs = [
        (FORWARD, _SEATING_STEPS),
        (LEFT, half_across),
        (FORWARD, along),
        (RIGHT, 2 * half_across),
        (FORWARD, along),
        (LEFT, 2 * half_across),
        (FORWARD, along),
        (RIGHT, half_across // 2 + 1),
    ]
    actions = []
    for action, steps in legs:
        actions += [action] * steps
    return actions


def carry(cell: Cell, operator: Operator, world: WorldSettings) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Go home, have the fork loaded, and follow the zigzag.

    Nothing is yielded until the back plate and a prong have both pushed the cube, which fixes its place in the fork.

    Args:
        cell: Its arm moves.
        operator: Puts the cube in the fork.
        world: The geometry and the physics, from which the cube's place is known.

    Yields:
        After each move, the scene, shape (1,), whose target means nothing, and the tool's measured (x, y).
    """
    geometry = world.task
    pusher = Pusher(geometry, world.physics)
    tool = cell.home((float(np.mean(geometry.surface_x)), world.scenes.tool_y))
    operator.load_fork(tool)
    scenes = loaded_scene(tool, geometry)
    sideways_play = geometry.fork.pocket - geometry.cube
    steps_until_seated = _SEATING_STEPS + math.ceil(sideways_play / geometry.step)
    for steps, action in enumerate(zigzag(geometry), 1):
        tool = cell.push(action)
        pusher.push(scenes, tool - xy(scenes["tool"]))
        if steps > steps_until_seated:
            yield scenes.copy(), tool
