"""The simulated Kinect v2: what it is shown of a built-in scene, its exact pictures, and its faults."""

from __future__ import annotations

import cv2
import numpy as np

from baxter_push.sim.appearance import WRIST_LINK, plain_appearance
from baxter_push.sim.labs import KINECT, KINECT_SIZE, Lab, blurred_and_noisy
from baxter_push.sim.rays import cast_rays
from baxter_push.task import camera
from baxter_push.task.geometry import Box, Geometry
from baxter_push.task.palette import PALETTE
from baxter_push.task.scene import EMPTY, Record, bodies_of
from baxter_push.task.shapes import place_fork

DEPTH_BIAS = 0.024  # Metres too far.
_NEAREST = 0.5  # Metres. Outside its range it reads nothing.
_FARTHEST = 4.5
_NOTHING_THERE = 10.0  # Metres: out of range.
_DEPTH_DECIMALS = 3  # It reads whole millimetres.
_DEPTH_NOISE = 0.0015  # One sigma in metres, up to a range of 1 m. Beyond that it grows in proportion.
_DARK_LEVEL = 30  # Of 255.
_DARK_NOISE_FACTOR = 2
_EDGE = 0.012  # Metres between neighbouring pixels' depths.
_FLYING_SHARE = 0.4  # Of the pixels on an edge.
_DROPPED_SHARE = 0.25  # Likewise.
_COLOUR_BLUR = 0.7  # One sigma in pixels.
_COLOUR_NOISE = 4.0  # One sigma in levels.
_MARK_THICKNESS = 4e-4  # Metres.
_SIDE_SHADE = 0.7  # Of the brightness of a level face.


def kinect_rays() -> np.ndarray:
    """Each pixel's direction in the Kinect's optical frame, with z = 1, shape (height, width, 3)."""
    return camera.rays(camera.intrinsics(KINECT.field_of_view, *KINECT_SIZE), *KINECT_SIZE)


def measure(depth: np.ndarray, colour: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Lay the Kinect's faults over exact pictures.

    Depth reads 24 mm too far, in whole millimetres, with noise that grows with range and on dark things. On edges
    some pixels fly between the near and the far surface, and some are lost. Colour is blurred and noisy.

    Args:
        depth: In metres, shape (height, width).
        colour: RGB, uint8, shape (height, width, 3).
        rng: Draws the faults.

    Returns:
        An organised cloud in the optical frame, NaN where there is no reading, and its colours. Both have the shape
        (height, width, 3).
    """
    depth = np.nan_to_num(depth, nan=_NOTHING_THERE, posinf=_NOTHING_THERE).astype(np.float32)
    neighbours = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    near = cv2.erode(depth, neighbours)
    far = cv2.dilate(depth, neighbours)
    on_edge = far - near > _EDGE
    lot, share_of_the_way = rng.random((2, *depth.shape), np.float32)
    flying = on_edge & (lot < _FLYING_SHARE)
    dropped = on_edge & (lot > 1 - _DROPPED_SHARE)
    depth = np.where(flying, near + share_of_the_way * (far - near), depth)

    is_dark = cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY) < _DARK_LEVEL
    sigma = _DEPTH_NOISE * np.maximum(depth, 1.0) * np.where(is_dark, _DARK_NOISE_FACTOR, 1)
    depth = depth + DEPTH_BIAS + sigma * rng.standard_normal(depth.shape, np.float32)
    depth = depth.round(_DEPTH_DECIMALS).astype(np.float32)
    depth[dropped | (depth < _NEAREST) | (depth > _FARTHEST)] = np.nan

    return kinect_rays() * depth[..., None], blurred_and_noisy(colour, _COLOUR_BLUR, _COLOUR_NOISE, rng)


def solids_of(scene: Record, geometry: Geometry, lab: Lab) -> tuple[np.ndarray, np.ndarray]:
    """Everything that the Kinect sees: the fork and wrist, the scene's bodies, the marks of its goals, and clutter.

    Args:
        scene: One scene, not a batch.
        geometry: Gives the sizes of the tool and the marks.
        lab: Gives the colours and the clutter.

    Returns:
        An array of BODY, shape (m,), and their colours, shape (m, 3).
    """
    x, y, z = geometry.hand_offset
    link = plain_appearance(geometry)["arm"][0, WRIST_LINK]
    length = link["end"][2]
    wrist = Box((x, y, z + length / 2), (2 * link["radius"], 2 * link["radius"], length))
    parts = bodies_of(*geometry.tool_parts.values(), wrist)
    parts["round"][-1] = True
    carried = np.empty_like(parts)
    place_fork(parts, scene["tool"], carried)
    colours = [lab.palette.tool for _ in geometry.tool_parts]
    colours.append(link["colour"])

    bodies = scene["bodies"][scene["bodies"]["role"] != EMPTY]
    colours.extend(lab.palette[colour] for colour in bodies["colour"])

    goals = scene["goals"][scene["goals"]["marked"]]
    mark_size = (geometry.target, geometry.target, _MARK_THICKNESS)
    marks = bodies_of(*(Box((goal["x"], goal["y"], 0.0), mark_size) for goal in goals))
    marks["yaw"] = goals["yaw"]
    colours.extend(lab.palette.target for _ in goals)

    clutter = bodies_of(*(box for box, _ in lab.clutter))
    colours.extend(colour for _, colour in lab.clutter)
    return np.concatenate([carried, bodies["solid"], marks, clutter]), np.array(colours)


def trace(bodies: np.ndarray, colours: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The Kinect's exact pictures of bodies on an endless table.

    Args:
        bodies: An array of BODY, shape (m,).
        colours: Theirs, each from 0 to 1, shape (m, 3).

    Returns:
        Depth in metres, shape (height, width), and RGB, uint8, shape (height, width, 3).
    """
    directions = kinect_rays() @ camera.look_at(KINECT.position, KINECT.aim)
    depth, met, on_top = cast_rays(np.array(KINECT.position), directions.reshape(-1, 3), bodies)
    levels = 255 * np.vstack([colours, PALETTE.table])  # The table's index is -1.
    shade = np.where(on_top, 1.0, _SIDE_SHADE)
    picture = (levels[met] * shade[:, None]).astype(np.uint8)
    return depth.reshape(directions.shape[:2]), picture.reshape(directions.shape)
