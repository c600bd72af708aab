"""The colour of each thing on the table."""

from __future__ import annotations

from typing import NamedTuple, Tuple

Rgb = Tuple[float, float, float]


class Palette(NamedTuple):
    """Red, green and blue, each from 0 to 1. Both simulators and the cube finder read it."""

    object: Rgb = (0.08, 0.15, 0.85)
    obstacle: Rgb = (0.85, 0.08, 0.08)
    distractor: Rgb = (0.9, 0.8, 0.1)
    target: Rgb = (0.1, 0.75, 0.15)
    tool: Rgb = (0.07, 0.07, 0.07)
    table: Rgb = (0.62, 0.62, 0.62)


PALETTE = Palette()
