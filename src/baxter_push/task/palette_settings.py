"""The user's own colours for the object, the target and the obstacles."""

from __future__ import annotations

import colorsys
from typing import Any, Mapping, Optional, Tuple

from PIL import ImageColor
from pydantic import BeforeValidator, Field, field_validator, model_validator
from typing_extensions import Annotated

from baxter_push.settings import Colour, Settings
from baxter_push.task.palette import PALETTE, Palette, Rgb

# Our own shades of these. Any other name is CSS's.
_NAMED = {
    "blue": PALETTE.object,
    "red": PALETTE.obstacle,
    "green": PALETTE.target,
    "yellow": PALETTE.distractor,
    "purple": PALETTE.purple_object,
    "orange": PALETTE.orange_object,
    "black": (0.05, 0.05, 0.05),
    "white": (0.95, 0.95, 0.95),
}
LEAST_SATURATION = 0.5  # Of a colour that names something. Paler ones look like the table under a tinted lamp.
LEAST_VALUE = 0.35  # Darker ones look like the fork.
LEAST_HUE_GAP = 40.0  # Degrees between two colours that name things.
_LEAST_OBSTACLE_HUE_GAP = 25.0
_GREY_SATURATION = 0.25  # Less has no hue to be confused.


def rgb_of(given: Any) -> Any:
    """Red, green and blue from 0 to 1 for a colour's name or ``#rrggbb``. Anything else is returned as it is.

    Args:
        given: A colour as a user wrote it.

    Raises:
        ValueError: If it is text that names no colour.
    """
    if not isinstance(given, str):
        return given
    name = given.strip().lower()
    if name in _NAMED:
        return _NAMED[name]
    try:
        levels = ImageColor.getrgb(name)
    except ValueError:
        raise ValueError(f"'{given:.40}' is not a colour's name, '#rrggbb' or [red, green, blue]") from None
    return tuple(level / 255 for level in levels[:3])


NamedColour = Annotated[Colour, BeforeValidator(rgb_of)]


def hue_gap(one: Rgb, other: Rgb) -> float:
    """Degrees round the colour wheel between two colours, or 180 if either is nearly grey.

    Args:
        one: Red, green and blue, from 0 to 1.
        other: Likewise.
    """
    hue, saturation, _ = colorsys.rgb_to_hsv(*one)
    other_hue, other_saturation, _ = colorsys.rgb_to_hsv(*other)
    if min(saturation, other_saturation) < _GREY_SATURATION:
        return 180.0
    turns = abs(hue - other_hue)
    return 360 * min(turns, 1 - turns)


class PaletteSettings(Settings):
    """Which colour is what: a name, '#rrggbb', or red, green and blue from 0 to 1."""

    object: NamedColour = Field(default=PALETTE.object, description="The cube that is pushed")
    target: NamedColour = Field(default=PALETTE.target, description="The flat square that it is pushed to")
    obstacles: Tuple[NamedColour, ...] = Field(
        default=(PALETTE.obstacle,),
        min_length=1,
        max_length=8,
        description="The simulators' obstacles take these in turn. The agent avoids things of any colour",
    )
    distractor: Optional[NamedColour] = Field(
        default=None,
        description="Cubes that may be pushed when there is no way round. If not set: yellow, unless that is taken",
    )

    @field_validator("obstacles", mode="before")
    @classmethod
    def _one_colour_will_do(cls, given: Any) -> Any:
        is_one_rgb = isinstance(given, (list, tuple)) and any(isinstance(item, (int, float)) for item in given)
        return [given] if isinstance(given, str) or is_one_rgb else given

    @model_validator(mode="after")
    def _can_be_told_apart(self) -> PaletteSettings:
        named = {"object": self.object, "target": self.target}
        if self.distractor is not None:
            named["distractor"] = self.distractor
        for role, colour in named.items():
            _, saturation, value = colorsys.rgb_to_hsv(*colour)
            if saturation < LEAST_SATURATION or value < LEAST_VALUE:
                raise ValueError(f"the {role}'s colour is too pale or too dark to be told from the table and the fork")
            for other_role, other in named.items():
                if other_role != role and hue_gap(colour, other) < LEAST_HUE_GAP:
                    raise ValueError(_too_alike(role, f"the {other_role}'s", LEAST_HUE_GAP))
            if role != "target" and self._is_like_an_obstacle(colour):  # The target is told from them by being flat.
                raise ValueError(_too_alike(role, "an obstacle's", _LEAST_OBSTACLE_HUE_GAP))
        return self

    def _is_like_an_obstacle(self, colour: Rgb) -> bool:
        return any(hue_gap(colour, obstacle) < _LEAST_OBSTACLE_HUE_GAP for obstacle in self.obstacles)

    @property
    def pushable(self) -> Rgb | None:
        """The distractors' colour, or None if there is none to spare for them."""
        if self.distractor is not None:
            return self.distractor
        yellow = PALETTE.distractor
        is_taken = min(hue_gap(yellow, self.object), hue_gap(yellow, self.target)) < LEAST_HUE_GAP
        if is_taken or self._is_like_an_obstacle(yellow):
            return None
        return yellow

    @property
    def by_role(self) -> Mapping[str, Rgb]:
        """The colours that differ from the usual ones, by their names in a ``Palette``."""
        colours = {
            "object": self.object,
            "target": self.target,
            "obstacle": self.obstacles[0],
            "distractor": self.pushable or PALETTE.distractor,
        }
        return {role: colour for role, colour in colours.items() if colour != getattr(PALETTE, role)}

    def laid_over(self, palette: Palette) -> Palette:
        """A copy of a simulated lab's ``palette``, with the colours that the user has changed."""
        return palette._replace(**self.by_role)


def _too_alike(role: str, other: str, least: float) -> str:
    return f"the {role}'s colour cannot be told from {other}: their hues must be {least:g} degrees apart"
