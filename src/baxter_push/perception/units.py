"""Noticing that a cloud is not in metres, when no cube can be found in it."""

from __future__ import annotations

import contextlib
from typing import Iterator

import numpy as np

from baxter_push.errors import BaxterPushError, InputError
from baxter_push.perception.clouds import Cloud
from baxter_push.perception.cubes import find_cubes
from baxter_push.perception.settings import Perception
from baxter_push.perception.table import find_table

# How many times too large everything is when such depths are taken for millimetres.
_UNITS = {4: "quarter millimetres", 8: "eighths of a millimetre", 10: "tenths of a millimetre"}


def check_units(cloud: Cloud, side: float, settings: Perception) -> None:
    """Look for cubes as if the depth were in other units.

    Args:
        cloud: One in which no cube was found, as the sensor gave it.
        side: Of a cube, in metres.
        settings: The cube finder's.

    Raises:
        InputError: If that shows cubes. It names the units.
    """
    for times, units in _UNITS.items():
        rescaled = Cloud(cloud.points / np.float32(times), cloud.colours)
        if _holds_cubes(rescaled, side, settings):
            raise InputError(
                f"everything is {times} times too large: the depth seems to be in {units}; "
                "set the camera's depth units to 1 mm"
            )


@contextlib.contextmanager
def units_checked(cloud: Cloud, side: float, settings: Perception) -> Iterator[None]:
    """If the block finds fault with a cloud, blame its units where ``check_units`` does.

    Args:
        cloud: As the sensor gave it.
        side: Of a cube, in metres.
        settings: The cube finder's.
    """
    try:
        yield
    except BaxterPushError:
        check_units(cloud, side, settings)
        raise


def _holds_cubes(cloud: Cloud, side: float, settings: Perception) -> bool:
    try:
        plane_T_sensor = find_table(cloud.points)
    except InputError:
        return False
    return bool(find_cubes(cloud, plane_T_sensor, side, settings))
