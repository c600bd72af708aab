"""One episode on a real cell, where nothing but the camera tells what is on the table, and the camera may be wrong."""

from __future__ import annotations

import collections
from typing import Callable

import numpy as np

from baxter_push.cell.interface import Cell
from baxter_push.evaluation.cell_episodes import NOT_LAID_OUT, Episode, run_episode
from baxter_push.policy.policy import Decision, Policy
from baxter_push.robot.faults import Fault, MotionError
from baxter_push.sim.settings import WorldSettings
from baxter_push.task.geometry import LEFT, RIGHT

_MISPLACED = 0.08  # From where the fork is seen to where the arm measures it.
_DRIFT = 0.012  # How much that may change within a few moves.
_REMEMBERED_MOVES = 2
_LAYOUT_SLACK = 0.04


def run_on_robot(
    cell: Cell, policy: Policy, world: WorldSettings, watch: Callable[[np.ndarray, Decision], None] = lambda *_: None
) -> Episode:
    """Home, check the camera against the arm, and run the policy.

    Args:
        cell: A real or rehearsed one.
        policy: For that cell's camera.
        world: Gives the rules, and where a scene is laid out.
        watch: As for ``run_episode``.

    Raises:
        MotionError: If it fails before the policy's first move.
    """
    cell.refresh()
    picture = cell.picture()
    if policy.decide(picture).arrived:
        return NOT_LAID_OUT
    if not policy.info.judges:  # It was never taught to locate anything through this camera.
        cell.home()
        return run_episode(cell, policy, world.rules, None, watch)
    cell.home()
    fork = _ForkWatch(cell, policy)
    picture = cell.picture()
    _check_colours(policy, picture, world)
    if fork.see(picture):
        for action in (LEFT, RIGHT):  # Going straight on would not show that the picture is mirrored.
            cell.push(action)
            fork.see(cell.picture())

    def watch_fork(picture: np.ndarray, decision: Decision) -> None:
        watch(picture, decision)
        fork.see(picture)

    return run_episode(cell, policy, world.rules, None, watch_fork)


class _ForkWatch:
    """Compares the fork that the policy sees with the fork that the arm measures."""

    def __init__(self, cell: Cell, policy: Policy) -> None:
        self._cell = cell
        self._policy = policy
        self._offsets: collections.deque[np.ndarray] = collections.deque(maxlen=_REMEMBERED_MOVES)

    def see(self, picture: np.ndarray) -> bool:
        """Whether the scene can be made out. Raises MotionError if the two disagree."""
        (tool, _, _), sure = self._policy.keypoints(picture)
        if not sure:
            return False
        offset = tool - self._cell.tool
        drift = max((np.linalg.norm(offset - earlier) for earlier in self._offsets), default=0.0)
        if np.linalg.norm(offset) > _MISPLACED or drift > _DRIFT:
            raise MotionError(
                Fault.CAMERA_WRONG,
                f"the camera shows the fork {1000 * np.linalg.norm(offset):.0f} mm from where the arm has put it; "
                "is its picture mirrored or upside down, or has it been moved?",
            )
        self._offsets.append(offset)
        return True


def _check_colours(policy: Policy, picture: np.ndarray, world: WorldSettings) -> None:
    """Refuse a picture that shows a cube laid out before the fork only once its red and blue are swapped."""

    def laid_out(seen: np.ndarray) -> bool:
        (_, cube, _), sure = policy.keypoints(seen)
        return sure and cube[1] < world.scenes.object_y[1] + _LAYOUT_SLACK

    if not laid_out(picture) and laid_out(np.ascontiguousarray(picture[..., ::-1])):
        raise MotionError(
            Fault.CAMERA_WRONG,
            "the cube before the fork has the obstacles' colour; does the camera's driver swap red and blue?",
        )
