"""Settings of the cube finder and of calibration."""

from __future__ import annotations

import difflib
from typing import Dict, Optional

from pydantic import Field, PositiveFloat, field_validator

from baxter_push.settings import Colour, Settings
from baxter_push.task.palette import PALETTE
from baxter_push.task.palette_settings import PaletteSettings

NUMBER_SIGN = "#"  # Between a role's name and the number of its second or later colour.
_MISSPELLING = 0.8  # How alike, from 0 to 1, a name and one of our roles must be.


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
        description="Each role's RGB, from 0 to 1, where the Kinect sees another hue than the palette's",
    )
    hue_tolerance: float = Field(
        default=28.0,
        gt=0,
        le=180,
        description="Degrees from a role's hue; any other hue has the role 'other'",
    )
    calibration_days: PositiveFloat = Field(default=30.0, description="Days until a calibration is stale")

    @field_validator("colours")
    @classmethod
    def _roles_are_spelt_right(cls, colours: dict[str, Colour]) -> dict[str, Colour]:
        """A role of the user's own is fine, since ``locate`` reports it."""
        roles = cls.model_fields["colours"].default
        for name in colours.keys() - roles.keys():
            close = difflib.get_close_matches(name.lower(), roles, n=1, cutoff=_MISSPELLING)
            if close:
                raise ValueError(f"unknown role '{name}'; did you mean '{close[0]}'?")
        return colours

    def with_palette(self, palette: PaletteSettings) -> Perception:
        """A copy in which each role that has its usual colour has that of the ``palette``."""
        usual = Perception().colours
        colours = dict(self.colours)
        for role, colour in palette.by_role.items():
            if colours.get(role) == usual[role]:
                colours[role] = colour
        if palette.pushable is None and colours.get("distractor") == usual["distractor"]:
            del colours["distractor"]
        for number, colour in enumerate(palette.obstacles[1:], 2):
            colours[f"obstacle{NUMBER_SIGN}{number}"] = colour
        return self.model_copy(update={"colours": colours})
