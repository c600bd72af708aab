"""Turning the Q-head's best push into the best one that the belief calls safe."""

from __future__ import annotations

import collections
from typing import Sequence

import numpy as np

from baxter_push.agent.belief import Belief
from baxter_push.agent.layout import Layout
from baxter_push.agent.ways import FINE, Ways
from baxter_push.compiled import kernel
from baxter_push.task.geometry import ACTION_COUNT, Geometry
from baxter_push.task.scene import EMPTY, object_in, object_of, target_of, xy
from baxter_push.task.shapes import FAR, gap, tool_gap

_MARGIN = 0.002  # Metres. No push may bring anything nearer than this to an obstacle.
_COMFORT = 0.0045  # Metres. A push that comes nearer than this loses value,
_SQUEEZE_COST = 0.4  # up to this much, in units of Q, since a map blunts the corners of things.
_CLIP_COST = 0.2  # The same for a prong that comes as near to the cube, and might turn it so that it cannot be held.
_NO_NEARER = 0.0002  # Metres. What is within the margin already may move, if it comes no nearer than this.
_SUB_STEPS = 3  # Places along a push at which the gaps are measured.
_IN_REACH = 0.1  # Metres from the tool point, or a body's centre, along each axis.
_CAUTIOUS_GROWTH = 0.001  # Metres round the loaded fork, when telling a dead end,
_HOPEFUL_GROWTH = -0.001  # and when telling that there is no way at all.
_HOPEFUL_WIDENING = 0.02  # Of the work-surface then, since a camera that is a little off misplaces its edges.
_ROOMY_GROWTH = 0.004  # When telling whether there is room to go round.
_ARRIVAL_ROOM = 0.085  # Metres from the target to a cube's centre, for the fork and its stem to come in beside it.
_AIM = 0.6  # Of the arrival radius. A cube that is pushed farther past the target may never be seen to be on it.
_MOST_VISITS = 3  # To one place. After more the fork is stuck, whatever room the map shows.
_REVISIT_COST = 0.04  # In units of Q, for each time that the fork has been where a push would take it.
_DETOUR_COST = 0.05  # In units of Q, for each push by which a way is dearer than the cheapest,
_FREE_DETOUR = 3.0  # beyond this many,
_DITHERING_VISITS = 2  # or beyond none once the fork has been in one place more often than this.
_SAME_PLACE = 0.003  # Metres.


def on_surface(tool: Sequence[float] | np.ndarray, geometry: Geometry) -> np.ndarray:
    """Which pushes leave the tool on the work-surface.

    Args:
        tool: Its (x, y).
        geometry: The task's.

    Returns:
        Flags, shape (5,).
    """
    return geometry.on_surface(np.add(tool, geometry.moves))


class Guard:
    """Tries each push on the belief, with the built-in physics.

    Args:
        layout: Of the policy's geometry.
    """

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        geometry = layout.geometry
        self._moves = geometry.moves
        self._slack = (geometry.fork.pocket - geometry.cube) / 2
        self._visits: collections.Counter[tuple[int, ...]] = collections.Counter()

    def why_unreachable(self, belief: Belief, radius: float) -> str:
        """Why, by the ``belief``, the cube cannot come within ``radius`` of the target; or nothing, if it may."""
        assert belief.scene is not None
        geometry = self._layout.geometry
        x, y = xy(object_of(belief.scene))[0].tolist()
        if y < belief.scene["tool"]["y"][0] - geometry.cube:
            return "the cube is behind the fork, which never moves backwards"
        if y > target_of(belief.scene)["y"][0] + radius + self._slack:
            return "the target is behind the cube, which is never pushed backwards"
        ways = self._ways(belief, belief.certain_obstacles(), radius, _HOPEFUL_GROWTH, _HOPEFUL_WIDENING)
        if not ways.lead_from(x, y, 2 * self._slack):
            return "no gap between the obstacles is wide enough for the fork"
        return ""

    def has_room(self, belief: Belief, points: np.ndarray, radius: float) -> bool:
        """Whether the cube has a comfortable way to the target.

        Args:
            belief: Up to date.
            points: The outlines of what it is to go round.
            radius: Metres from the target at which the cube has arrived.
        """
        assert belief.scene is not None
        if max(self._visits.values(), default=0) > _MOST_VISITS:
            return False
        ways = self._ways(belief, points, radius, _ROOMY_GROWTH)
        x, y = xy(object_of(belief.scene))[0].tolist()
        return ways.lead_from(x, y, self._slack)

    def must_shove(self, belief: Belief, radius: float) -> bool:
        """Whether, by the ``belief``, a distractor leaves no comfortable way to within ``radius`` of the target."""
        assert belief.scene is not None
        distractors = belief.table.distractors
        if not len(distractors):
            return False
        target = belief.as_pictured(xy(target_of(belief.scene))[0])
        is_beside_target = np.linalg.norm(xy(distractors) - target, axis=1).min() < _ARRIVAL_ROOM
        return bool(is_beside_target or not self.has_room(belief, belief.obstacles, radius))

    def choose(self, belief: Belief, values: np.ndarray, radius: float, may_be_mirrored: bool) -> int | None:
        """The best safe push, or None if there is none.

        Args:
            belief: Up to date.
            values: The Q-head's, shape (5,).
            radius: Metres from the target at which the cube has arrived.
            may_be_mirrored: Whether the picture's left could still turn out to be the arm's right.
        """
        assert belief.scene is not None
        (tool,) = xy(belief.scene["tool"])
        allowed, gaps = self._try_pushes(belief)
        if may_be_mirrored:
            allowed = allowed & allowed[::-1]
        allowed &= on_surface(tool, self._layout.geometry)
        if not allowed.any():
            return None

        ends = tool + self._moves
        self._visits[_place(tool)] += 1
        revisits = np.array([self._visits[_place(end)] for end in ends])
        costs = _REVISIT_COST * revisits + _SQUEEZE_COST * _tightness(gaps)
        is_held = np.abs(xy(object_of(belief.scene))[0] - tool).max() < 2 * self._slack
        if is_held:
            costs += _DETOUR_COST * self._detours(belief, allowed, radius)
        else:
            cube_gaps = _gaps_to_loose_cube(belief.scene, self._moves, self._layout.fork)
            costs += _CLIP_COST * _tightness(cube_gaps)
        return int(np.where(allowed, values - costs, -np.inf).argmax())

    def _detours(self, belief: Belief, allowed: np.ndarray, radius: float) -> np.ndarray:
        """How many pushes' worth dearer each is than the cheapest way, beyond what the Q-head is free to spend."""
        assert belief.scene is not None
        (tool,) = xy(belief.scene["tool"])
        goal = xy(target_of(belief.scene))[0] - xy(object_of(belief.scene))[0] + tool
        geometry = self._layout.geometry
        ways = Ways(belief.obstacles, goal, _AIM * radius, _CAUTIOUS_GROWTH, geometry, start=tool[1], square=FINE)
        costs = ways.costs_after_pushes(tool)
        cheapest = costs[allowed].min()
        if np.isinf(cheapest):
            return np.zeros(ACTION_COUNT)
        is_dithering = self._visits.most_common(1)[0][1] > _DITHERING_VISITS
        return (costs - cheapest - (0 if is_dithering else _FREE_DETOUR)).clip(min=0)

    def _ways(self, belief: Belief, points: np.ndarray, radius: float, growth: float, widening: float = 0.0) -> Ways:
        assert belief.scene is not None
        (target,) = xy(target_of(belief.scene))
        start = float(min(belief.scene["tool"]["y"][0], object_of(belief.scene)["y"][0]))
        return Ways(points, target, radius + self._slack, growth, self._layout.geometry, widening, start)

    def clear_pushes(self, belief: Belief) -> np.ndarray:
        """Which pushes keep the fork and the cubes off all that the ``belief`` calls occupied: flags, shape (5,)."""
        clear, _ = self._try_pushes(belief)
        return clear

    def _try_pushes(self, belief: Belief) -> tuple[np.ndarray, np.ndarray]:
        """Whether each is clear, and the least gap on its way."""
        assert belief.scene is not None
        points = np.concatenate([belief.obstacles, belief.unseen])
        fork = self._layout.fork
        least = np.minimum(_MARGIN, gaps_to(points, belief.scene, fork) - _NO_NEARER)
        scenes = np.repeat(belief.scene, ACTION_COUNT)
        gaps = np.full((ACTION_COUNT, 2), FAR)
        for _ in range(_SUB_STEPS):
            belief.pusher.push(scenes, self._moves / _SUB_STEPS, coast=False)
            gaps = np.minimum(gaps, gaps_to(points, scenes, fork))
        return np.asarray((gaps > least).all(axis=1)), gaps.min(axis=1)


def _tightness(gaps: np.ndarray) -> np.ndarray:
    return (1 - gaps / _COMFORT).clip(0, 1)


def _place(position: np.ndarray) -> tuple[int, ...]:
    return tuple(round(value / _SAME_PLACE) for value in position.tolist())


@kernel
def _gaps_to_loose_cube(scenes: np.ndarray, moves: np.ndarray, fork: np.ndarray) -> np.ndarray:
    """For each move, the least gap on its way between the fork and the cube of ``scenes``, whose shape is (1,)."""
    gaps = np.full(len(moves), FAR)
    cube = object_in(scenes[0])
    tool = scenes.copy()[0].tool
    for i, (dx, dy) in enumerate(moves):
        for step in range(1, _SUB_STEPS + 1):
            tool.x = scenes[0].tool.x + dx * step / _SUB_STEPS
            tool.y = scenes[0].tool.y + dy * step / _SUB_STEPS
            gaps[i] = min(gaps[i], tool_gap(fork, tool, cube))
    return gaps


@kernel
def gaps_to(points: np.ndarray, scenes: np.ndarray, fork: np.ndarray) -> np.ndarray:
    """How far the things that move are from the nearest of some points.

    Args:
        points: An array of BODY.
        scenes: With no obstacles, shape (n,).
        fork: The tool's boxes, the stem among them, as an array of BODY in the fork's frame.

    Returns:
        Metres, shape (n, 2): for the fork, and for the nearest of the bodies.
    """
    gaps = np.full((len(scenes), 2), FAR)
    for i, scene in enumerate(scenes):
        for point in points:
            if max(abs(point.x - scene.tool.x), abs(point.y - scene.tool.y)) < _IN_REACH:
                gaps[i, 0] = min(gaps[i, 0], tool_gap(fork, scene.tool, point))
            for body in scene.bodies:
                if body.role == EMPTY:
                    break
                if max(abs(point.x - body.solid.x), abs(point.y - body.solid.y)) < _IN_REACH:
                    gaps[i, 1] = min(gaps[i, 1], gap(body.solid, point))
    return gaps
