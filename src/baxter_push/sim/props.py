"""The records of what an appearance adds to a scene: marks, strangers, and things held over the table.

None of them touches anything. A stranger is a costume, which one of the scene's obstacles wears.
"""

from __future__ import annotations

from enum import IntEnum

import numpy as np

RGB = ("f4", (3,))
MARKS = 14  # The most strokes on the table, shadows included.
OVERHEAD = 9  # The most strokes over it.
RINGS = 6  # In a part.
PARTS = 3  # The most in a shape.
COSTUME_COLOURS = 3


class Layer(IntEnum):
    """When a stroke is painted."""

    UNUSED = 0
    UNDER_THINGS = 1
    OVER_THINGS = 2
    OVER_ARM = 3


# A capsule or, if `flat`, a rectangle, between two points in the table frame.
STROKE = np.dtype(
    [
        ("layer", "i4"),
        ("start", "f4", (3,)),
        ("end", "f4", (3,)),
        ("radius", "f4"),  # Half its width.
        ("flat", "i4"),
        ("colour", *RGB),
        ("opacity", "f4"),
        ("softness", "f4"),  # Pixels, added to those of every edge.
        ("rim", "f4"),  # The share of its brightness that a capsule has at its edge.
    ]
)
# Two sets of lines at right angles, all over the table. Lengths are in metres.
GRID = np.dtype([("spacing", "f4"), ("width", "f4"), ("yaw", "f4"), ("shift", "f4"), ("colour", *RGB)])
# A stack of level rings, each the same polygon at its own size, with a band of facets between each two.
# Its lengths are shares of the obstacle's half length, half width and height.
PART = np.dtype(
    [
        ("sides", "i4"),  # 0 if the part is not in use.
        ("centre", "f4", (2,)),
        ("heights", "f4", (RINGS,)),
        ("radii", "f4", (RINGS, 2)),  # Along x and along y.
        ("colours", "i4", (RINGS,)),  # Of each band and then the top: which of the costume's.
        ("inset", "f4"),  # The size of an opening or a label on the top, as a share of it.
        ("inset_colour", "i4"),  # Which of the costume's; or -1 for the shaded inside of a hollow.
    ]
)
SHAPE = np.dtype([("parts", PART, (PARTS,)), ("reach", "f4")])  # `reach` is its farthest point from the axis.
COSTUME = np.dtype(
    [
        ("worn", "i4"),
        ("model", "i4"),  # An index into the bank of shapes.
        ("height", "f4"),  # Metres.
        ("colours", "f4", (COSTUME_COLOURS, 3)),
        ("gloss", "f4"),  # The brightness of its highlight.
    ]
)
