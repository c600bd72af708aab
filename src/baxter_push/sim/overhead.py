"""Hands and sheets, held over the table.

A pair of constants is the (low, high) of a uniform range. Lengths are in metres.
"""

from __future__ import annotations

import numpy as np

from baxter_push.sim.everyday_colours import everyday_colours, from_hsv
from baxter_push.sim.props import OVERHEAD, STROKE, Layer
from baxter_push.task.geometry import Geometry

_SKIN = ((8, 0.15, 0.18), (38, 0.65, 1.0))  # Hue in degrees, saturation and value.
_GLOVED_SHARE = 0.15
_SLEEVED_SHARE = 0.5
_FINGERLESS_SHARE = 0.4  # A fist or a mitten.
_FLAT_PALM_SHARE = 0.35
_RIM = (0.35, 0.9)
_HAND_HEIGHT = (0.03, 0.22)
_WRIST_HEIGHT = 0.17  # Anything higher is drawn over the robot's arm.
_SIZE = (0.7, 1.2)  # As a share of the lengths below.
_RISE = (-0.05, 0.6)  # Of the forearm, for each metre towards the elbow.
_BEND = (-0.5, 0.5)  # Radians, at the wrist.
_SPREAD = (0, 0.25)  # Radians between fingers.
_FOREARM_LENGTH = 0.5
_FOREARM_RADIUS = (0.022, 0.038)
_SLEEVE_FULLNESS = (1, 1.35)
_CUFF = (0, 0.12)  # From the wrist.
_PALM_LENGTH = 0.085
_PALM_RADIUS = (0.028, 0.045)
_FINGER_RADIUS = (0.007, 0.011)
_FINGER_LENGTHS = np.array([0.06, 0.075, 0.08, 0.072, 0.06])  # From the thumb.
_FINGER_ACROSS = np.array([-0.9, -0.72, -0.24, 0.24, 0.72])  # Of the palm's radius.
_FINGER_BACK = np.array([0.6, 0, 0, 0, 0])  # Of the palm's length.
_FINGER_FAN = np.array([-2, -1.5, -0.5, 0.5, 1.5])
_THUMB_ANGLE = np.array([-0.5, 0, 0, 0, 0])
_FINGER_CURL = (0.5, 1)

_SHEET_LENGTH = (0.14, 0.45)
_SHEET_RADIUS = (0.05, 0.16)
_SHEET_HEIGHT = (0.05, 0.3)
_SQUARE_SHEET_SHARE = 0.5
_PAPER_SHARE = 0.3
_PAPER = ((0, 0, 0.75), (60, 0.12, 1))


def draw_hands(points: np.ndarray, bearings: np.ndarray, geometry: Geometry, rng: np.random.Generator) -> np.ndarray:
    """Draw hands with their forearms.

    Args:
        points: The spot on the table that each palm hides from the task's camera, shape (n, 2).
        bearings: From there towards the elbow, in radians from +x, shape (n,).
        geometry: Gives the camera.
        rng: The source of every random number.

    Returns:
        Strokes, shape (n, OVERHEAD).
    """
    count = len(points)

    def uniform(span: tuple[float, float]) -> np.ndarray:
        return rng.uniform(*span, (count, 1))

    def chance(share: float) -> np.ndarray:
        return rng.random((count, 1)) < share

    palms = _on_line_of_sight(points, rng.uniform(*_HAND_HEIGHT, count), geometry)[:, None]
    strokes = _blank(palms[:, 0, 2], rng)
    forearm, sleeve, palm, fingers = strokes[:, :1], strokes[:, 1:2], strokes[:, 2:3], strokes[:, 3:8]
    strokes["layer"][:, 8:] = int(Layer.UNUSED)
    size = uniform(_SIZE)
    skin = from_hsv(rng.uniform(*_SKIN, (count, 1, 3)))
    strokes["colour"] = np.where(chance(_GLOVED_SHARE)[..., None], everyday_colours((count, 1), rng), skin)

    pointing = bearings[:, None] + np.pi + uniform(_BEND)
    half_palm = _level(pointing, size * _PALM_LENGTH / 2)
    palm["flat"] = chance(_FLAT_PALM_SHARE)
    palm["radius"] = size * uniform(_PALM_RADIUS)
    straight_share = np.where(palm["flat"], 1, 0.5)[..., None]  # A capsule's round ends make up the rest.
    palm["start"] = palms - straight_share * half_palm
    palm["end"] = palms + straight_share * half_palm

    to_elbow = _level(bearings[:, None], np.ones((count, 1)))
    to_elbow[..., 2] = uniform(_RISE)
    forearm["start"] = palms - half_palm
    forearm["end"] = forearm["start"] + _FOREARM_LENGTH * to_elbow
    forearm["radius"] = size * uniform(_FOREARM_RADIUS)
    sleeve["start"] = forearm["start"] + uniform(_CUFF)[..., None] * to_elbow
    sleeve["end"] = forearm["end"]
    sleeve["radius"] = forearm["radius"] * uniform(_SLEEVE_FULLNESS)
    sleeve["colour"] = everyday_colours((count, 1), rng)
    sleeve["layer"][~chance(_SLEEVED_SHARE)] = int(Layer.UNUSED)

    side = rng.choice((-1, 1), (count, 1))
    across = _level(pointing + side * np.pi / 2, palm["radius"] * _FINGER_ACROSS)
    fingers["start"] = palms + half_palm * (1 - 2 * _FINGER_BACK[:, None]) + across
    angles = pointing + side * (uniform(_SPREAD) * _FINGER_FAN + _THUMB_ANGLE)
    fingers["end"] = fingers["start"] + _level(angles, size * uniform(_FINGER_CURL) * _FINGER_LENGTHS)
    fingers["radius"] = size * uniform(_FINGER_RADIUS)
    fingers["layer"][chance(_FINGERLESS_SHARE)[:, 0]] = int(Layer.UNUSED)
    return strokes


def draw_sheets(points: np.ndarray, geometry: Geometry, rng: np.random.Generator) -> np.ndarray:
    """Draw sheets of paper or card.

    Args:
        points: The spot on the table that each one's middle hides from the task's camera, shape (n, 2).
        geometry: Gives the camera.
        rng: The source of every random number.

    Returns:
        Strokes, shape (n, OVERHEAD). The first of each row is the sheet.
    """
    count = len(points)
    middles = _on_line_of_sight(points, rng.uniform(*_SHEET_HEIGHT, count), geometry)
    strokes = _blank(middles[:, 2], rng)
    strokes["layer"][:, 1:] = int(Layer.UNUSED)
    sheets = strokes[:, 0]
    yaws = np.where(rng.random(count) < _SQUARE_SHEET_SHARE, 0, rng.uniform(0, np.pi, count))
    halves = _level(yaws, rng.uniform(*_SHEET_LENGTH, count) / 2)
    sheets["start"] = middles - halves
    sheets["end"] = middles + halves
    sheets["radius"] = rng.uniform(*_SHEET_RADIUS, count)
    sheets["flat"] = True
    paper = from_hsv(rng.uniform(*_PAPER, (count, 3)))
    sheets["colour"] = np.where(rng.random((count, 1)) < _PAPER_SHARE, paper, everyday_colours((count,), rng))
    return strokes


def _on_line_of_sight(points: np.ndarray, heights: np.ndarray, geometry: Geometry) -> np.ndarray:
    camera = np.array(geometry.camera.position)
    on_table = np.column_stack([points, np.zeros(len(points))])
    return on_table + (camera - on_table) * heights[:, None] / camera[2]


def _blank(heights: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    strokes = np.zeros((len(heights), OVERHEAD), STROKE)
    strokes["layer"] = np.where(heights > _WRIST_HEIGHT, int(Layer.OVER_ARM), int(Layer.OVER_THINGS))[:, None]
    strokes["opacity"] = 1
    strokes["rim"] = rng.uniform(*_RIM, (len(heights), 1))
    return strokes


def _level(angles: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Level vectors, shape (..., 3)."""
    x = lengths * np.cos(angles)
    y = lengths * np.sin(angles)
    return np.stack([x, y, np.zeros_like(x)], axis=-1)
