"""The routine that calibrates a cell's Kinect."""

from __future__ import annotations

import numpy as np

from baxter_push.cell.carry import carry
from baxter_push.cell.interface import Cell
from baxter_push.cell.operator import Operator
from baxter_push.perception.calibration import Calibration, Stop, solve_calibration
from baxter_push.perception.cubes import find_cubes
from baxter_push.perception.settings import Perception
from baxter_push.perception.table import apply, find_table
from baxter_push.perception.units import check_units, units_checked
from baxter_push.sim.settings import WorldSettings
from baxter_push.task.scene import object_of, xy

_MOVES_BETWEEN_STOPS = 6


def calibrate(
    cell: Cell, operator: Operator, world: WorldSettings, settings: Perception, table_origin: tuple[float, float, float]
) -> Calibration:
    stops, side = [], world.task.cube
    for count, (scenes, tool) in enumerate(carry(cell, operator, world)):
        if count % _MOVES_BETWEEN_STOPS == 0:
            cloud = cell.cloud()
            with units_checked(cloud, side, settings):
                plane_T_kinect = find_table(cloud.points)
            cubes = find_cubes(cloud, plane_T_kinect, side, settings)
            if not cubes:
                check_units(cloud, side, settings)
            held = [cube for cube in cubes if cube.role == "object"]
            if len(held) == 1:
                top = apply(np.linalg.inv(plane_T_kinect), np.array([[held[0].x, held[0].y, side]]))[0]
                stops.append(Stop(cloud, top, xy(object_of(scenes))[0].astype(float), tool))
    return solve_calibration(stops, world.task, table_origin)
