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
    """Raise InputError if ``cloud`` holds cubes of that ``side`` only once its depth is read in other units."""
    for times, units in _UNITS.items():
        if _holds_cubes(cloud._replace(points=cloud.points / np.float32(times)), side, settings):
            raise InputError(
                f"everything is {times} times too large: the depth seems to be in {units}; "
                "set the camera's depth units to 1 mm"
            )


@contextlib.contextmanager
def units_checked(cloud: Cloud, side: float, settings: Perception) -> Iterator[None]:
    """If the block finds fault with ``cloud``, blame its units where ``check_units`` does."""
    try:
        yield
    except BaxterPushError:
        check_units(cloud, side, settings)
        raise


def _holds_cubes(cloud: Cloud, side: float, settings: Perception) -> bool:
    with contextlib.suppress(InputError):
        return bool(find_cubes(cloud, find_table(cloud.points), side, settings))
    return False
