"""Everyday things, a hand and a sheet, as pieces for Gazebo. Our own renderer draws none of them.

Lengths are in metres. A thing's origin is on the table, in the middle of its footprint.
"""

from __future__ import annotations

from typing import NamedTuple, Sequence, Union

import numpy as np
import pinocchio as pin

from baxter_push.task.palette import Rgb

Finish = Union[Rgb, str]  # A colour, or the name of one of Gazebo's textures.
_UPRIGHT = np.eye(3)


class Piece(NamedTuple):
    """A box, cylinder or sphere, as the content of an SDF ``<geometry>``, and its pose."""

    shape: dict[str, dict[str, object]]
    centre: Sequence[float]
    rotation: np.ndarray = _UPRIGHT
    is_trim: bool = False  # Whether it has its thing's second finish.


class Thing(NamedTuple):
    """Something that stands on the table, and the box or the cylinder that holds it."""

    pieces: list[Piece]
    length: float
    width: float
    height: float
    round: bool = False


def box(size: Sequence[float], centre: Sequence[float], pitch: float = 0.0, is_trim: bool = False) -> Piece:
    """A box of this ``size`` at this ``centre``, turned by ``pitch`` radians about y; ``is_trim`` is a Piece's."""
    return Piece({"box": {"size": size}}, centre, pin.rpy.rpyToMatrix(0, pitch, 0), is_trim)


def _ball(radius: float, centre: Sequence[float], is_trim: bool = False) -> Piece:
    return Piece({"sphere": {"radius": radius}}, centre, is_trim=is_trim)


def _rod(radius: float, start: Sequence[float], end: Sequence[float], is_trim: bool = False) -> Piece:
    along = np.subtract(end, start, dtype=float)
    rotation = pin.Quaternion.FromTwoVectors(np.array([0.0, 0.0, 1.0]), along).matrix()
    shape: dict[str, object] = {"radius": radius, "length": float(np.linalg.norm(along))}
    return Piece({"cylinder": shape}, np.add(start, end) / 2, rotation, is_trim)


def _post(radius: float, bottom: float, top: float, x: float = 0.0, is_trim: bool = False) -> Piece:
    return _rod(radius, (x, 0, bottom), (x, 0, top), is_trim)


def _ring(radius: float, wall: float, height: float, x: float = 0.0) -> list[Piece]:
    """An open tube, out of staves."""
    staves = 12
    size = (wall, 2 * radius * np.tan(np.pi / staves), height)
    pieces = []
    for angle in np.arange(staves) * 2 * np.pi / staves:
        centre = (x + (radius - wall / 2) * np.cos(angle), (radius - wall / 2) * np.sin(angle), height / 2)
        pieces.append(Piece({"box": {"size": size}}, centre, pin.rpy.rpyToMatrix(0, 0, angle)))
    return pieces


def _mug() -> Thing:
    handle = [(0.018, 0, 0.02), (0.039, 0, 0.028), (0.039, 0, 0.055), (0.018, 0, 0.063)]
    rods = [_rod(0.004, one, other) for one, other in zip(handle, handle[1:])]
    return Thing([*_ring(0.032, 0.004, 0.08, -0.011), _post(0.03, 0, 0.006, -0.011), *rods], 0.087, 0.066, 0.08)


def _spool() -> Thing:
    pieces = [_post(0.024, 0, 0.006), _post(0.016, 0.006, 0.05, is_trim=True), _post(0.024, 0.05, 0.056)]
    return Thing(pieces, 0.048, 0.048, 0.056, round=True)


def _bottle() -> Thing:
    pieces = [_post(0.021, 0, 0.06), _ball(0.021, (0, 0, 0.06)), _post(0.009, 0.075, 0.1, is_trim=True)]
    return Thing(pieces, 0.042, 0.042, 0.1, round=True)


def _arch() -> Thing:
    legs = [box((0.018, 0.03, 0.03), (x, 0, 0.015)) for x in (-0.026, 0.026)]
    return Thing([*legs, box((0.07, 0.03, 0.015), (0, 0, 0.0375))], 0.07, 0.03, 0.045)


def _stapler() -> Thing:
    lever = box((0.075, 0.022, 0.012), (0.002, 0, 0.027), pitch=-0.2, is_trim=True)
    pieces = [box((0.085, 0.026, 0.01), (0, 0, 0.005)), box((0.02, 0.024, 0.016), (-0.03, 0, 0.016)), lever]
    return Thing(pieces, 0.085, 0.026, 0.041)


def _duck() -> Thing:
    head = [_ball(0.014, (0.014, 0, 0.05)), box((0.014, 0.012, 0.005), (0.028, 0, 0.048), is_trim=True)]
    body = [_ball(0.023, (0, 0, 0.023)), _post(0.016, 0, 0.01), _rod(0.008, (-0.01, 0, 0.025), (-0.03, 0, 0.038))]
    return Thing([*body, *head], 0.07, 0.046, 0.064)


def _dumbbell() -> Thing:
    weights = [box((0.02, 0.036, 0.036), (x, 0, 0.018)) for x in (-0.03, 0.03)]
    return Thing([*weights, _rod(0.008, (-0.02, 0, 0.018), (0.02, 0, 0.018), is_trim=True)], 0.08, 0.036, 0.036)


def _steps() -> Thing:
    heights = (0.02, 0.04, 0.06)
    pieces = [box((0.02, 0.04, top), (top - 0.04, 0, top / 2), is_trim=top == heights[1]) for top in heights]
    return Thing(pieces, 0.06, 0.04, 0.06)


THINGS = {
    "mug": _mug(),
    "tape_roll": Thing(_ring(0.033, 0.011, 0.022), 0.068, 0.068, 0.022, round=True),
    "spool": _spool(),
    "bottle": _bottle(),
    "ball": Thing([_ball(0.027, (0, 0, 0.027)), _post(0.006, 0, 0.002)], 0.054, 0.054, 0.054, round=True),
    "lying_can": Thing([_rod(0.019, (-0.035, 0, 0.019), (0.035, 0, 0.019))], 0.07, 0.038, 0.038),
    "arch": _arch(),
    "stapler": _stapler(),
    "duck": _duck(),
    "dumbbell": _dumbbell(),
    "steps": _steps(),
    "matchbox": Thing([box((0.053, 0.036, 0.02), (0, 0, 0.01))], 0.053, 0.036, 0.02),
    "carton": Thing([box((0.045, 0.035, 0.1), (0, 0, 0.05))], 0.045, 0.035, 0.1),
}
FINISHES: tuple[Finish, ...] = (
    (0.95, 0.95, 0.93),
    (0.04, 0.04, 0.04),
    "Gazebo/Wood",
    (0.5, 0.5, 0.52),
    (0.9, 0.45, 0.1),
    "Gazebo/WoodPallet",
    (0.1, 0.6, 0.65),
    (0.85, 0.8, 0.15),
    "Gazebo/Bricks",
    (0.15, 0.25, 0.75),
    (0.9, 0.5, 0.65),
    (0.25, 0.25, 0.27),
    (0.2, 0.6, 0.2),
    "Gazebo/PaintedWall",
)

SKINS: tuple[Rgb, ...] = ((0.96, 0.8, 0.69), (0.8, 0.6, 0.42), (0.55, 0.36, 0.22), (0.26, 0.16, 0.1))
SLEEVES: tuple[Finish | None, ...] = (
    None,
    None,
    (0.1, 0.15, 0.35),
    (0.93, 0.93, 0.93),
    (0.6, 0.1, 0.1),
    (0.5, 0.5, 0.5),
)
_KNUCKLES = ((-0.03, 0.058), (-0.01, 0.074), (0.01, 0.08), (0.03, 0.072))  # Each finger's y and length.


def hand(has_sleeve: bool) -> list[Piece]:
    """A hand whose palm is at the origin and whose elbow is along +x. With ``has_sleeve``, that is its trim."""
    pieces = [_rod(0.014, (-0.04, y, 0), (0.04, 0.6 * y, 0.004)) for y in (-0.028, -0.014, 0, 0.014, 0.028)]
    joints = [[(0.025, 0.02, 0), (-0.005, 0.058, -0.008), (-0.035, 0.07, -0.015)]]
    for y, length in _KNUCKLES:
        joints.append([(-0.04, y, 0), (-0.04 - length / 2, 1.15 * y, -0.004), (-0.04 - length, 1.25 * y, -0.02)])
    for finger in joints:
        pieces += [_rod(0.0085, one, other) for one, other in zip(finger, finger[1:])]
        pieces += [_ball(0.009, joint) for joint in finger]
    pieces += [_ball(0.027, (0.05, 0, 0.004)), _rod(0.026, (0.05, 0, 0.004), (0.16, 0, 0.03))]
    radius = 0.042 if has_sleeve else 0.033
    pieces.append(_rod(radius, (0.1, 0, 0.016), (0.5, 0, 0.11), is_trim=has_sleeve))
    return pieces
