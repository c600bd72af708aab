"""The routine that calibrates a cell's Kinect."""

from __future__ import annotations

import numpy as np

from baxter_push.cell.carry import carry
from baxter_push.cell.interface import Cell
from baxter_push.cell.operator import Operator
from baxter_push.perception.calibration import Calibration
from baxter_push.perception.calibration_fit import Stop, solve_calibration
from baxter_push.perception.clouds import Cloud
from baxter_push.perception.locating import locate_cubes
from baxter_push.perception.settings import Perception
from baxter_push.perception.table import apply
from baxter_push.sim.settings import WorldSettings
from baxter_push.task.scene import object_of, xy

_MOVES_BETWEEN_STOPS = 6


def calibrate(
    cell: Cell, operator: Operator, world: WorldSettings, settings: Perception, table_origin: tuple[float, float, float]
) -> Calibration:
    """Carry the cube over the work-surface, and find the Kinect from where it sees the cube.

    Args:
        cell: Its arm moves.
        operator: Puts the cube in the fork.
        world: The geometry and the physics, from which the cube's place is known.
        settings: The cube finder's.
        table_origin: The table frame's origin in the robot's base, in metres.

    Raises:
        CellError: If a move fails, or the cube is seen too seldom or in the wrong places.
        InputError: If the clouds show no table, or their depth is in the wrong units.
    """
    stops = []
    for count, (scenes, tool) in enumerate(carry(cell, operator, world)):
        if count % _MOVES_BETWEEN_STOPS != 0:
            continue
        cloud = cell.cloud()
        seen = _top_of_object(cloud, world.task.cube, settings)
        if seen is not None:
            known = xy(object_of(scenes))[0].astype(float)
            stops.append(Stop(cloud, seen, known, tool))
    return solve_calibration(stops, world.task, table_origin)


def _top_of_object(cloud: Cloud, side: float, settings: Perception) -> np.ndarray | None:
    """The middle of the object's top in the Kinect's frame, or None unless exactly one object is found."""
    located = locate_cubes(cloud, side, settings)
    objects = [cube for cube in located.cubes if cube.role == "object"]
    if len(objects) != 1:
        return None
    top = np.array([[objects[0].x, objects[0].y, side]])
    return apply(np.linalg.inv(located.table_T_sensor), top)[0]
