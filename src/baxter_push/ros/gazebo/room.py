"""Staging the conditions of a real room in Gazebo. Only the models that the chosen condition needs are in the world.

Gazebo's own shadows take a third of a second a picture without a GPU, so a shadow is a dark, see-through film.
A pair of constants is the (low, high) of a uniform range. Lengths are in metres.
"""

from __future__ import annotations

from typing import Any, NamedTuple, Sequence
from xml.etree.ElementTree import Element

import numpy as np

from baxter_push.ros.gazebo import everyday
from baxter_push.ros.gazebo.everyday import FINISHES, SKINS, SLEEVES, THINGS, Finish, Piece, Thing
from baxter_push.ros.gazebo.models import FLOOR
from baxter_push.ros.gazebo.sdf import add, inertial, matte, pose, surface, textured
from baxter_push.sim.labs import Lab
from baxter_push.sim.room import Room
from baxter_push.task.geometry import Geometry
from baxter_push.task.scene import bodies_of, obstacles_of
from baxter_push.task.shapes import tightest_gaps
from baxter_push.task.solvability import solvable

_FINISHES_PER_THING = 3
_MASS = 0.08  # Kilograms.
_FRICTION = 2.0
_STRANGER_TRIES = 60
_STRANGER_ROOM = 0.002  # From everything else.
_PARKING_START = (-2.5, 3.4)
_PARKING_SPACING = 0.15
_PARKING_ROW = 30
_OUT_OF_SIGHT = (0.0, 0.0, -5.0)  # For what physics does not move.

_HAND_HEIGHT = (0.06, 0.18)
_SHEET_HEIGHT = (0.11, 0.13)  # Over any obstacle, and under the robot's hand.
_SHEET_SIZE = (0.36, 0.17, 0.001)
_SHEET_YAW = (-0.15, 0.15)
_SHEET_FINISHES: tuple[Finish, ...] = ((0.95, 0.95, 0.95), (0.7, 0.55, 0.35), (0.55, 0.55, 0.55), (0.1, 0.1, 0.1))

_FILM = 0.0001  # The thickness of a mark. Each kind lies that much higher than the last, and all under the target.
_GRID_SPACING = 0.05
_GRID_LINE = 0.002
_GRID_LINES = 21  # Each way.
_GRID_COLOUR = (0.15, 0.15, 0.15)
_GRID_SHARE = 0.6
_TAPES = (  # Each one's length, width and colour.
    (0.3, 0.019, (0.05, 0.05, 0.05)),
    (0.12, 0.019, (0.9, 0.85, 0.65)),
    (0.45, 0.025, (0.15, 0.35, 0.8)),
    (0.2, 0.015, (0.8, 0.1, 0.1)),
    (0.35, 0.048, (0.65, 0.65, 0.68)),
    (0.1, 0.012, (0.95, 0.95, 0.95)),
    (0.25, 0.025, (0.9, 0.8, 0.1)),
)
_TAPES_AT_ONCE = 3
_SHADOWS = ((0.5, 0.05), (0.3, 0.2), (0.16, 0.09))  # Each one's length and width.
_SHADOW_HEIGHT = 0.0008  # Over the target.
_SHADOW_TRANSPARENCY = 0.65
_BLACK = (0.0, 0.0, 0.0)


class Placing(NamedTuple):
    """Where a model is to jump to."""

    name: str
    position: Sequence[float]
    yaw: float = 0.0


def _strangers() -> dict[str, tuple[Thing, Finish, Finish]]:
    """Each model's thing, and its two finishes."""
    strangers = {}
    for turn in range(_FINISHES_PER_THING * len(THINGS)):
        name, thing = list(THINGS.items())[turn // _FINISHES_PER_THING]
        strangers[f"{name}_{turn}"] = (thing, FINISHES[turn % len(FINISHES)], FINISHES[(3 * turn + 1) % len(FINISHES)])
    return strangers


_STRANGERS = _strangers()
_HANDS = {f"hand_{i}": (SKINS[i % len(SKINS)], SLEEVES[i % len(SLEEVES)]) for i in range(2 * len(SLEEVES))}
_SHEETS = {f"sheet_{i}": finish for i, finish in enumerate(_SHEET_FINISHES)}


def add_room(world: Element, condition: str) -> None:
    """Add the models of a ``condition`` to the ``world``, out of sight."""
    if condition == "strangers":
        for name, (thing, finish, trim) in _STRANGERS.items():
            _add_stranger(world, name, thing, finish, trim)
    elif condition == "hand":
        for name, (skin, sleeve) in _HANDS.items():
            _add_prop(world, name, everyday.hand(sleeve is not None), skin, sleeve)
    elif condition == "hidden":
        for name, finish in _SHEETS.items():
            _add_prop(world, name, [everyday.box(_SHEET_SIZE, (0, 0, 0))], finish)
        _add_prop(world, "sheet_shadow", [_film(*_SHEET_SIZE[:2])], _BLACK, transparency=_SHADOW_TRANSPARENCY)
    elif condition == "marked":
        _add_marks(world)


class GazeboRoom:
    """Chooses and places a condition's models for each scene.

    Args:
        condition: The setting ``room.condition``.
        lab: Gives the camera and the light.
        geometry: The task's.

    Attributes:
        room: Of the scene that was last laid out.
        stranger: The model that plays that scene's first obstacle, or None if a red one does.
    """

    room: Room

    def __init__(self, condition: str, lab: Lab, geometry: Geometry) -> None:
        self._condition = condition
        self._camera = np.array(lab.camera.position)
        self._light = np.array(lab.light)
        self._geometry = geometry
        self.stranger: str | None = None
        self._visitor: list[Placing] = []
        self._in_sight: list[str] = []

    def lay_out(self, scenes: np.ndarray) -> list[Placing]:
        """Begin a scene, and return what must move for it, but for the stranger.

        Args:
            scenes: Shape (1,). If a stranger comes, its first obstacle is given that one's size and yaw.
        """
        self.room = Room(self._condition, scenes, self._geometry)
        leaving = self._leaving()
        if self.stranger is not None:
            leaving.append(Placing(self.stranger, _parking_place(self.stranger)))
        self.stranger = self._choose_stranger(scenes) if self._condition == "strangers" else None
        self._visitor = self._choose_visitor()
        marks = self._choose_marks() if self._condition == "marked" else []
        self._in_sight = [placing.name for placing in marks]
        return leaving + marks

    def before_picture(self) -> list[Placing]:
        """What must move before the next picture is taken."""
        self.room.advance()
        if not self._visitor:
            return []
        if self.room.shift is None:
            return self._leaving()
        self._in_sight = [placing.name for placing in self._visitor]
        shift = np.append(self.room.shift, 0)
        return [placing._replace(position=np.add(placing.position, shift).tolist()) for placing in self._visitor]

    def _leaving(self) -> list[Placing]:
        leaving = [Placing(name, _OUT_OF_SIGHT) for name in self._in_sight]
        self._in_sight = []
        return leaving

    def _choose_stranger(self, scenes: np.ndarray) -> str | None:
        """One that has room, and leaves a way through if the cube in its place did."""
        if not len(obstacles_of(scenes[0])):
            return None
        rng = self.room.rng
        fork = bodies_of(*self._geometry.tool_parts.values())
        least_gap = min(_STRANGER_ROOM, tightest_gaps(scenes, fork)[0])
        was_solvable = solvable(scenes, self._geometry)[0]
        for name in rng.choice(list(_STRANGERS), _STRANGER_TRIES).tolist():
            thing, _, _ = _STRANGERS[name]
            changed = scenes.copy()
            blocker = obstacles_of(changed[0])[:1]
            yaw = rng.uniform(-np.pi, np.pi)
            blocker[0] = (
                *blocker[["x", "y"]].item(),
                yaw,
                thing.length / 2,
                thing.width / 2,
                0,
                thing.height,
                thing.round,
            )
            if tightest_gaps(changed, fork)[0] >= least_gap and solvable(changed, self._geometry)[0] >= was_solvable:
                scenes[:] = changed
                return str(name)
        return None

    def _choose_visitor(self) -> list[Placing]:
        room = self.room
        if self._condition == "hand":
            name = str(room.rng.choice(list(_HANDS)))
            return [Placing(name, self._over_spot(room.rng.uniform(*_HAND_HEIGHT)).tolist(), room.bearing)]
        if self._condition != "hidden":
            return []
        middle = self._over_spot(room.rng.uniform(*_SHEET_HEIGHT))
        shadow = middle - self._light * (middle[2] - _SHADOW_HEIGHT) / self._light[2]
        yaw = room.rng.uniform(*_SHEET_YAW)
        name = str(room.rng.choice(list(_SHEETS)))
        return [Placing(name, middle.tolist(), yaw), Placing("sheet_shadow", shadow.tolist(), yaw)]

    def _over_spot(self, height: float) -> np.ndarray:
        spot = np.append(self.room.spot, 0)
        return spot + (self._camera - spot) * height / self._camera[2]

    def _choose_marks(self) -> list[Placing]:
        rng = self.room.rng
        low, high = np.transpose([self._geometry.surface_x, self._geometry.surface_y])

        def anywhere(name: str, height: float) -> Placing:
            return Placing(name, (*rng.uniform(low, high), height), rng.uniform(0, np.pi))

        tapes = rng.choice(len(_TAPES), _TAPES_AT_ONCE, replace=False)
        marks = [anywhere(f"tape_{number}", 2 * _FILM) for number in tapes]
        marks.append(anywhere(f"shadow_{rng.integers(len(_SHADOWS))}", _SHADOW_HEIGHT))
        if rng.random() < _GRID_SHARE:
            marks.append(Placing("grid", (*(low + high) / 2, _FILM)))
        return marks


def _parking_place(stranger: str) -> tuple[float, float, float]:
    row, column = divmod(list(_STRANGERS).index(stranger), _PARKING_ROW)
    x, y = _PARKING_START
    return x + _PARKING_SPACING * column, y + _PARKING_SPACING * row, FLOOR


def _film(length: float, width: float, x: float = 0.0, y: float = 0.0) -> Piece:
    return everyday.box((length, width, _FILM), (x, y, 0))


def _add_marks(world: Element) -> None:
    offsets = _GRID_SPACING * (np.arange(_GRID_LINES) - _GRID_LINES // 2)
    length = offsets[-1] - offsets[0]
    lines = [_film(length, _GRID_LINE, y=offset) for offset in offsets]
    lines += [_film(_GRID_LINE, length, x=offset) for offset in offsets]
    _add_prop(world, "grid", lines, _GRID_COLOUR)
    for number, (length, width, colour) in enumerate(_TAPES):
        _add_prop(world, f"tape_{number}", [_film(length, width)], colour)
    for number, size in enumerate(_SHADOWS):
        _add_prop(world, f"shadow_{number}", [_film(*size)], _BLACK, transparency=_SHADOW_TRANSPARENCY)


def _add_visuals(link: Element, pieces: list[Piece], finish: Finish, trim: Finish | None, **more: Any) -> None:
    for number, piece in enumerate(pieces):
        chosen = trim if piece.is_trim and trim is not None else finish
        material = textured(chosen) if isinstance(chosen, str) else matte(chosen)
        visual = {"pose": pose(piece.centre, piece.rotation), "geometry": piece.shape, "material": material}
        add(link, "visual", {**visual, **more}, name=f"visual_{number}")


def _add_prop(
    world: Element, name: str, pieces: list[Piece], finish: Finish, trim: Finish | None = None, **more: Any
) -> None:
    """A model that is only seen."""
    model = add(world, "model", {"static": True, "pose": pose(_OUT_OF_SIGHT)}, name=name)
    _add_visuals(add(model, "link", name="link"), pieces, finish, trim, **more)


def _add_stranger(world: Element, name: str, thing: Thing, finish: Finish, trim: Finish) -> None:
    inertia = np.eye(3) * _MASS * thing.length**2 / 6
    model = add(world, "model", {"pose": pose(_parking_place(name))}, name=name)
    link = add(model, "link", {"inertial": inertial(_MASS, (0, 0, thing.height / 3), inertia)}, name="link")
    _add_visuals(link, thing.pieces, finish, trim)
    for number, piece in enumerate(thing.pieces):
        collision = {"pose": pose(piece.centre, piece.rotation), "geometry": piece.shape, "surface": surface(_FRICTION)}
        add(link, "collision", collision, name=f"collision_{number}")
