"""Settings of the cube finder and of calibration."""

from __future__ import annotations

from typing import Dict, Optional

from pydantic import Field, PositiveFloat

from baxter_push.settings import Colour, Settings
from baxter_push.task.palette import PALETTE


class Perception(Settings):
    """How cubes are found in the depth camera's clouds."""

    cube: Optional[float] = Field(
        default=None, ge=0.01, le=0.2, description="The side that `locate` looks for, in metres; task.cube if not set"
    )
    colours: Dict[str, Colour] = Field(
        default={
            "object": PALETTE.object,
            "obstacle": PALETTE.obstacle,
            "target": PALETTE.target,
            "distractor": PALETTE.distractor,
        },
        description="Each role's RGB, from 0 to 1. Only the hue matters",
    )
    hue_tolerance: float = Field(
        default=28.0,
        gt=0,
        le=180,
        description="Degrees from a role's hue; any other hue has the role 'other'",
    )
    calibration_days: PositiveFloat = Field(default=30.0, description="Days until a calibration is stale")
