"""From a painted canvas to a picture's bytes, with a camera's faults: blur, uneven gain, haze and noise."""

from __future__ import annotations

import numpy as np

from baxter_push.compiled import f32, inline_kernel, kernel
from baxter_push.sim.raster import PLANE, index
from baxter_push.task.geometry import PICTURE_SIZE
from baxter_push.task.scene import Record

_WHITE = 255


@kernel
def blur(canvas: np.ndarray, side: np.float32) -> None:
    """Apply a three-tap filter each way, through the canvas's working space.

    Args:
        canvas: From ``new_canvas``.
        side: The weight of each neighbour.
    """
    half = len(canvas) // 2
    middle = f32(1) - side - side
    for reach, source, result in ((1, canvas[:half], canvas[half:]), (PICTURE_SIZE, canvas[half:], canvas[:half])):
        step = index(reach)
        for i in range(index(half - 2 * reach)):
            result[i + step] = middle * source[i + step] + side * (source[i] + source[i + step + step])
        for i in range(reach):
            result[i] = source[i]
            result[half - 1 - i] = source[half - 1 - i]


@kernel
def expose(canvas: np.ndarray, appearance: Record, grain: np.ndarray, words: np.ndarray) -> None:
    """Apply gain, haze and noise, and write the picture.

    Args:
        canvas: From ``new_canvas``.
        appearance: Gives the faults.
        grain: From ``sensor_grain``.
        words: The RGB picture's bytes, viewed as uint32: four pixels fill three words.
    """
    noise = f32(_WHITE * appearance.noise)
    haze = f32(_WHITE * appearance.haze + 0.5)  # With half a level more, conversion to bytes rounds.
    red = f32(_WHITE * appearance.gain[0])
    green = f32(_WHITE * appearance.gain[1])
    blue = f32(_WHITE * appearance.gain[2])
    per_column = f32(2 * appearance.gain_slope[0] / PICTURE_SIZE)
    per_row = f32(2 * appearance.gain_slope[1] / PICTURE_SIZE)
    at_corner = f32(1 - appearance.gain_slope[0] - appearance.gain_slope[1])
    specks = grain[appearance.grain_offset :] if noise else canvas  # With no noise, read what is in the cache anyway.
    pixels = canvas[3 * PLANE :].view(np.uint32)
    for i in range(index(PLANE)):
        column = f32(np.int32(i % index(PICTURE_SIZE)))
        row = f32(np.int32(i // index(PICTURE_SIZE)))
        gain = at_corner + per_column * column + per_row * row
        j = i + index(PLANE)
        k = j + index(PLANE)
        pixels[i] = (
            _byte(canvas[i] * red * gain + noise * specks[i] + haze)
            | _byte(canvas[j] * green * gain + noise * specks[j] + haze) << 8
            | _byte(canvas[k] * blue * gain + noise * specks[k] + haze) << 16
        )
    for i in range(PLANE // 4):
        first = pixels[index(4 * i)]
        second = pixels[index(4 * i + 1)]
        third = pixels[index(4 * i + 2)]
        fourth = pixels[index(4 * i + 3)]
        words[index(3 * i)] = first | second << 24
        words[index(3 * i + 1)] = second >> 8 | third << 16
        words[index(3 * i + 2)] = third >> 16 | fourth << 8


@inline_kernel
def _byte(value: float) -> np.int32:
    return np.int32(min(max(value, f32(0)), f32(_WHITE)))
