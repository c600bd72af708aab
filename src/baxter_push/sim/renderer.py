"""Pictures of scenes: the table, shadows, solids from far to near, the arm, then the sensor's faults."""

from __future__ import annotations

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from baxter_push.compiled import f32, inline_kernel, kernel
from baxter_push.sim.appearance import CLUTTER
from baxter_push.sim.raster import MAX_CORNERS, fill_polygon, index, new_canvas, planes
from baxter_push.sim.solids import paint_arm, paint_shadow, paint_solid, project, put, scaled
from baxter_push.sim.textures import TEXTURE_SIZE, sensor_grain, texture_bank
from baxter_push.task.geometry import PICTURE_SIZE, Geometry
from baxter_push.task.scene import BODY, MAX_DISTRACTORS, MAX_OBSTACLES, Record, bodies_of

SIZE = PICTURE_SIZE
_PER_THREAD = 16
_OTHER_SOLIDS = 1 + MAX_OBSTACLES + MAX_DISTRACTORS + CLUTTER


class Renderer:
    """Large batches are split over threads. One renderer serves one caller at a time."""

    def __init__(self, geometry: Geometry, textured: bool = True) -> None:
        """Without ``textured``, patterns are not built and appearances must have none."""
        self._textured = textured
        textures = texture_bank().ravel() if textured else np.zeros(0, np.float32)
        self._fixed = (
            bodies_of(*geometry.tool_parts.values()),
            geometry.hand_offset,
            geometry.target,
            textures,
            sensor_grain(),
        )
        self._canvases = [new_canvas() for _ in range(min(8, len(os.sched_getaffinity(0))))]
        self._pool = ThreadPoolExecutor(len(self._canvases))

    def render(self, scenes: np.ndarray, appearances: np.ndarray) -> np.ndarray:
        """RGB pictures, uint8 (n, 128, 128, 3). Give one appearance for each scene, or one for all."""
        if len(appearances) not in (1, len(scenes)):
            raise ValueError(f"expected 1 or {len(scenes)} appearances, got {len(appearances)}")
        if not self._textured and appearances["patterns"]["colour"].any():
            raise ValueError("these appearances have patterns, but the renderer has no textures")
        pictures = np.empty((len(scenes), SIZE, SIZE, 3), np.uint8)
        threads = max(1, min(len(self._canvases), len(scenes) // _PER_THREAD))
        jobs = [(scenes, appearances, i, threads, pictures, self._canvases[i], *self._fixed) for i in range(threads)]
        others = [self._pool.submit(_render_share, *job) for job in jobs[1:]]
        _render_share(*jobs[0])
        for other in others:
            other.result()
        return pictures


@kernel
def _render_share(
    scenes: np.ndarray,
    looks: np.ndarray,
    first: int,
    stride: int,
    pictures: np.ndarray,
    canvas: np.ndarray,
    parts: np.ndarray,
    hand: np.ndarray,
    target_side: float,
    textures: np.ndarray,
    grain: np.ndarray,
) -> None:
    ring, corners = np.empty((MAX_CORNERS, 2)), np.empty((MAX_CORNERS, 2))
    solids, colours = np.empty(len(parts) + _OTHER_SOLIDS, BODY), np.empty((len(parts) + _OTHER_SOLIDS, 3), f32)
    for i in range(first, len(scenes), stride):
        scene, look = scenes[i], looks[i % len(looks)]
        hand_x, hand_y = scene.tool.x + hand[0], scene.tool.y + hand[1]
        _paint_table(canvas, look, textures)
        _paint_target(canvas, look, scene.target, target_side / 2, corners)
        count = _gather(scene, look, parts, solids, colours)
        if look.shadow > 0.02:
            paint_arm(canvas, look, hand_x, hand_y, hand[2], True)
            for j in range(count):
                paint_shadow(canvas, look, solids[j], ring, corners)
        for j in _far_to_near(solids[:count], look):
            paint_solid(canvas, look, solids[j], colours[j], ring, corners)
        paint_arm(canvas, look, hand_x, hand_y, hand[2], False)
        if look.blur > 0:
            _blur(canvas, f32(look.blur))
        _expose(canvas, look, grain, pictures[i].reshape(-1).view(np.uint32))


@kernel
def _gather(scene: Record, look: Record, parts: np.ndarray, solids: np.ndarray, colours: np.ndarray) -> int:
    for i in range(len(parts)):
        solids[i], colours[i] = parts[i], look.tool_colour
        solids[i].x, solids[i].y = parts[i].x + scene.tool.x, parts[i].y + scene.tool.y
    count = len(parts)
    solids[count], colours[count] = scene.object, look.object_colour
    count = _append(solids, colours, count + 1, scene.obstacles[: scene.obstacle_count], look.obstacle_colours)
    count = _append(solids, colours, count, scene.distractors[: scene.distractor_count], look.distractor_colours)
    return _append(solids, colours, count, look.clutter[: look.clutter_count], look.clutter_colours)


@kernel
def _append(solids: np.ndarray, colours: np.ndarray, count: int, bodies: np.ndarray, theirs: np.ndarray) -> int:
    for i in range(len(bodies)):
        solids[count + i] = bodies[i]
        for channel in range(3):
            colours[count + i, channel] = theirs[i, channel]
    return count + len(bodies)


@kernel
def _far_to_near(solids: np.ndarray, look: Record) -> np.ndarray:
    nearness = np.empty(len(solids))
    for i in range(len(solids)):
        nearness[i] = -((solids[i].x - look.eye[0]) ** 2 + (solids[i].y - look.eye[1]) ** 2)
    return np.argsort(nearness)


@kernel
def _paint_table(canvas: np.ndarray, look: Record, textures: np.ndarray) -> None:
    one, two, picture = look.patterns[0], look.patterns[1], planes(canvas)
    for channel in range(3):
        a, b, base = one.colour[channel], two.colour[channel], look.table_colour[channel]
        if a == 0 and b == 0:
            for i in range(index(channel * SIZE * SIZE), index((channel + 1) * SIZE * SIZE)):
                canvas[i] = base
            continue
        base -= f32(0.5) * (a + b)
        for row in range(SIZE):
            first, second = _texel(one, row), _texel(two, row)
            line = index((channel * SIZE + row) * SIZE)
            for i in range(index(SIZE)):
                canvas[line + i] = base + a * textures[first + i] + b * textures[second + i]
    (left, right), (near, far) = look.table_x, look.table_y
    corners = ((left, near), (right, near), (right, far), (left, far))
    for side in range(4):
        (x0, y0), (x1, y1) = corners[side], corners[(side + 1) % 4]
        _paint_beyond(picture, project(look, x0, y0, 0.0), project(look, x1, y1, 0.0), look.floor_colour)


@inline_kernel
def _texel(pattern: Record, row: int) -> np.uint64:
    return index((pattern.index * TEXTURE_SIZE + pattern.row + row) * TEXTURE_SIZE + pattern.column)


@kernel
def _paint_beyond(
    picture: np.ndarray, one: tuple[float, float, float], other: tuple[float, float, float], colour: np.ndarray
) -> None:
    """The floor, past the table's edge from ``one`` to ``other``."""
    dx, dy = other[0] - one[0], other[1] - one[1] + 1e-9
    slope = dx / dy
    for row in range(SIZE):
        crossing = int(min(max(one[0] + slope * (row - one[1]) + 1, 0.0), SIZE))
        start, stop = (0, crossing) if dy > 0 else (crossing, SIZE)
        for channel in range(3 * (stop > start)):
            for i in range(index(start), index(stop)):
                picture[channel, row, i] = colour[channel]


@kernel
def _paint_target(canvas: np.ndarray, look: Record, target: Record, half: float, corners: np.ndarray) -> None:
    for i, (x, y) in enumerate(((1, 1), (-1, 1), (-1, -1), (1, -1))):
        put(corners, i, look, target.x + x * half, target.y + y * half, 0.0)
    fill_polygon(canvas, corners, 4, scaled(look.target_colour, 1.0), 1.0, look.edge_softness)


@kernel
def _blur(canvas: np.ndarray, side: np.float32) -> None:
    """A three-tap filter each way, through the canvas's working space."""
    half, middle = len(canvas) // 2, f32(1) - side - side
    for reach, source, result in ((1, canvas[:half], canvas[half:]), (SIZE, canvas[half:], canvas[:half])):
        step = index(reach)
        for i in range(index(half - 2 * reach)):
            result[i + step] = middle * source[i + step] + side * (source[i] + source[i + step + step])
        for i in range(reach):
            result[i], result[half - 1 - i] = source[i], source[half - 1 - i]


@kernel
def _expose(canvas: np.ndarray, look: Record, grain: np.ndarray, out: np.ndarray) -> None:
    """Gain, haze and noise, then bytes. ``out`` is the picture as 32-bit words: four pixels fill three of them."""
    noise, haze, area = f32(255 * look.noise), f32(255 * look.haze + 0.5), index(SIZE * SIZE)
    red, green, blue = f32(255 * look.gain[0]), f32(255 * look.gain[1]), f32(255 * look.gain[2])
    across, down = f32(2 * look.gain_slope[0] / SIZE), f32(2 * look.gain_slope[1] / SIZE)
    level = f32(1 - look.gain_slope[0] - look.gain_slope[1])
    specks = grain[look.grain_offset :] if noise else canvas  # With no noise, read what is in the cache anyway.
    packed = canvas[3 * SIZE * SIZE :].view(np.uint32)
    for i in range(area):
        gain = level + across * f32(np.int32(i % index(SIZE))) + down * f32(np.int32(i // index(SIZE)))
        j, k = i + area, i + area + area
        packed[i] = (
            _byte(canvas[i] * red * gain + noise * specks[i] + haze)
            | _byte(canvas[j] * green * gain + noise * specks[j] + haze) << 8
            | _byte(canvas[k] * blue * gain + noise * specks[k] + haze) << 16
        )
    for i in range(SIZE * SIZE // 4):
        a, b, c, d = packed[index(4 * i)], packed[index(4 * i + 1)], packed[index(4 * i + 2)], packed[index(4 * i + 3)]
        out[index(3 * i)], out[index(3 * i + 1)], out[index(3 * i + 2)] = (
            a | b << 24,
            b >> 8 | c << 16,
            c >> 16 | d << 8,
        )


@inline_kernel
def _byte(value: float) -> np.int32:
    return np.int32(min(max(value, f32(0)), f32(255)))
