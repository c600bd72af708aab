"""A Kinect v2's faults laid over an exact depth picture, and exact depth pictures of built-in scenes."""

from __future__ import annotations

import cv2
import numpy as np

from baxter_push.compiled import kernel
from baxter_push.sim.appearance import plain_appearance
from baxter_push.sim.labs import KINECT, KINECT_SIZE, Lab
from baxter_push.task import camera
from baxter_push.task.geometry import Box, Geometry
from baxter_push.task.palette import PALETTE
from baxter_push.task.scene import Record, bodies_of, distractors_of, obstacles_of

DEPTH_BIAS = 0.024
_RANGE = (0.5, 4.5)
_EDGE = 0.012
_FLYING_SHARE, _DROPPED_SHARE = 0.4, 0.25  # Of the pixels on an edge.


def kinect_rays() -> np.ndarray:
    return camera.rays(camera.intrinsics(KINECT.field_of_view, *KINECT_SIZE), *KINECT_SIZE)


def measure(depth: np.ndarray, colour: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """An organised cloud, NaN where there is no reading, and its colours.

    Depth reads 24 mm too far, in whole millimetres, with noise that grows with range and on dark things. On edges
    some pixels fly between the near and the far surface, and some are lost. Colour is blurred and noisy.
    """
    depth = np.nan_to_num(depth, nan=10.0, posinf=10.0).astype(np.float32)
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    near, far = cv2.erode(depth, cross), cv2.dilate(depth, cross)
    lot, share = rng.random((2, *depth.shape), np.float32)
    edge = far - near > _EDGE
    depth = np.where(edge & (lot < _FLYING_SHARE), near + share * (far - near), depth)
    sigma = 0.0015 * np.maximum(depth, 1.0) * np.where(cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY) < 30, 2, 1)
    depth = (depth + DEPTH_BIAS + sigma * rng.standard_normal(depth.shape, np.float32)).round(3).astype(np.float32)
    depth[(edge & (lot > 1 - _DROPPED_SHARE)) | (depth < _RANGE[0]) | (depth > _RANGE[1])] = np.nan
    grain = rng.standard_normal(colour.shape, np.float32)
    seen = cv2.addWeighted(cv2.GaussianBlur(colour, (0, 0), 0.7), 1.0, grain, 4.0, 0.0, dtype=cv2.CV_8U)
    return kinect_rays() * depth[..., None], seen


def solids_of(scene: Record, geometry: Geometry, lab: Lab) -> tuple[np.ndarray, np.ndarray]:
    """Every body of a scene, the tool and wrist included, and their colours."""
    (x, y, z), link = geometry.hand_offset, plain_appearance(geometry)["arm"][0, 2]
    wrist = Box((x, y, z + link["end"][2] / 2), (2 * link["radius"], 2 * link["radius"], link["end"][2]))
    carried = bodies_of(*geometry.tool_parts.values(), wrist)
    carried["x"] += scene["tool"]["x"]
    carried["y"] += scene["tool"]["y"]
    carried["round"][-1] = 1
    groups = [
        (carried[:-1], PALETTE.tool),
        (carried[-1:], link["colour"]),
        (np.array([scene["object"]]), lab.object_colour),
        (obstacles_of(scene), lab.obstacle_colour),
        (distractors_of(scene), PALETTE.distractor),
        (
            bodies_of(Box((scene["target"]["x"], scene["target"]["y"], 0.0), (geometry.target, geometry.target, 4e-4))),
            lab.target_colour,
        ),
        *((bodies_of(box), colour) for box, colour in lab.clutter),
    ]
    colours = np.vstack([np.tile(colour, (len(bodies), 1)) for bodies, colour in groups])
    return np.concatenate([bodies for bodies, _ in groups]), colours


def trace(bodies: np.ndarray, colours: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The Kinect's exact depth and colour pictures of bodies on an endless table."""
    directions = kinect_rays() @ camera.look_at(KINECT.position, KINECT.aim)
    depth, hit, on_top = _trace(np.array(KINECT.position), directions.reshape(-1, 3), bodies)
    palette = 255 * np.vstack([colours, PALETTE.table])
    picture = (palette[hit] * np.where(on_top, 1.0, 0.7)[:, None]).astype(np.uint8)
    return depth.reshape(directions.shape[:2]), picture.reshape(directions.shape)


@kernel
def _trace(eye: np.ndarray, directions: np.ndarray, bodies: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    depth, hit = eye[2] / np.maximum(-directions[:, 2], 1e-3), np.full(len(directions), -1)
    on_top = np.ones(len(directions), np.bool_)
    for j in range(len(bodies)):
        body = bodies[j]
        cos, sin, dx, dy = np.cos(body.yaw), np.sin(body.yaw), eye[0] - body.x, eye[1] - body.y
        x, y = cos * dx + sin * dy, cos * dy - sin * dx
        for i in range(len(directions)):
            u, v = cos * directions[i, 0] + sin * directions[i, 1], cos * directions[i, 1] - sin * directions[i, 0]
            if body.round:
                enter, leave = _through_circle(x, y, u, v, body.half_x)
            else:
                (a, b), (c, d) = _through_slab(x, u, body.half_x), _through_slab(y, v, body.half_y)
                enter, leave = max(a, c), min(b, d)
            middle = (body.top + body.bottom) / 2
            down, out = _through_slab(eye[2] - middle, directions[i, 2], body.top - middle)
            if max(enter, down) < min(leave, out, depth[i]) and max(enter, down) > 0:
                depth[i], hit[i], on_top[i] = max(enter, down), j, down > enter
    return depth, hit, on_top


@kernel
def _through_slab(start: float, speed: float, half: float) -> tuple[float, float]:
    a, b = (-half - start) / (speed + 1e-12), (half - start) / (speed + 1e-12)
    return min(a, b), max(a, b)


@kernel
def _through_circle(x: float, y: float, u: float, v: float, radius: float) -> tuple[float, float]:
    speed = u * u + v * v + 1e-12
    nearest = -(x * u + y * v) / speed
    inside = (radius**2 - (x + nearest * u) ** 2 - (y + nearest * v) ** 2) / speed
    return (nearest - np.sqrt(inside), nearest + np.sqrt(inside)) if inside > 0 else (1.0, -1.0)
