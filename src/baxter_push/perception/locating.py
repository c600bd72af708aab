"""Locating the cubes in one cloud, from a sensor that may never have been calibrated."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from baxter_push.perception.calibration import Calibration
from baxter_push.perception.clouds import Cloud
from baxter_push.perception.cubes import Cube, find_cubes
from baxter_push.perception.settings import Perception
from baxter_push.perception.table import find_table
from baxter_push.perception.units import check_units, units_checked


class Located(NamedTuple):
    """The cubes in a cloud, and the frame that they are given in."""

    cubes: list[Cube]
    table_T_sensor: np.ndarray  # 4x4
    cloud: Cloud  # As it was searched: without the depth offset, if there was a calibration.


def locate_cubes(cloud: Cloud, side: float, settings: Perception, calibration: Calibration | None = None) -> Located:
    """Find the table, and the cubes that stand on it.

    Args:
        cloud: As the sensor gave it.
        side: Of a cube, in metres.
        settings: The colours that give cubes their roles.
        calibration: With one, the cubes are in the table frame. Without, they are measured from the point of the
            table below the sensor.

    Raises:
        InputError: If the cloud shows no table, or its depth is in the wrong units.
    """
    if calibration is None:
        corrected = cloud
        with units_checked(cloud, side, settings):
            table_T_sensor = find_table(cloud.points)
    else:
        corrected = calibration.corrected(cloud)
        table_T_sensor = calibration.pose
    cubes = find_cubes(corrected, table_T_sensor, side, settings)
    if not cubes:
        check_units(cloud, side, settings)
        find_table(cloud.points)  # With a calibration, nothing else has looked at whether it shows a table, in metres.
    return Located(cubes, table_T_sensor, corrected)
