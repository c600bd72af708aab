"""Trials on a real or rehearsed arm, where an operator lays out each scene and says how it ended."""

from __future__ import annotations

from typing import Iterator

import numpy as np

from baxter_push.agent.base import BaseAgent
from baxter_push.agent.moves import Move
from baxter_push.cell.interface import Cell
from baxter_push.cell.operator import Judge
from baxter_push.envs.cell_episodes import NO_OPERATOR, run_on_robot
from baxter_push.envs.episode import SUCCESS, Episode
from baxter_push.envs.players import MoveWatcher
from baxter_push.envs.remote_cell import RemoteCell
from baxter_push.errors import CellError
from baxter_push.evaluation.recordings import Recorder
from baxter_push.robot.faults import Fault, MotionError
from baxter_push.sim.settings import WorldSettings


def run_trial(
    cell: Cell, agent: BaseAgent, world: WorldSettings, judge: Judge, watch: MoveWatcher | None = None
) -> Episode:
    """Play the scene that is on a real table, as the policy node does, and then ask what really happened.

    Args:
        cell: A real or rehearsed one.
        agent: For that cell's camera.
        world: The task.
        judge: Stands by. They must end the episodes of an agent that cannot tell arrival.
        watch: Is shown each picture and move.
    """

    def attend(number: int, picture: np.ndarray, move: Move) -> None:
        if watch:
            watch(number, picture, move)
        if not agent.tells_arrival and judge.objects():
            raise MotionError(Fault.STOPPED, "the operator ended the episode")

    try:
        episode = run_on_robot(cell, agent, world, judge.approves, attend)
    except MotionError as error:
        return Episode(error.outcome, str(error))
    if not episode.actions:
        return episode
    on_target = judge.on_target()
    if on_target and not agent.tells_arrival and not episode.harm:
        episode.end(SUCCESS, "the cube is on the target")
    episode.check(on_target, judge.collided())
    return episode


def play_trials(
    cell: RemoteCell, agent: BaseAgent, count: int, world: WorldSettings, judge: Judge, recorder: Recorder
) -> Iterator[Episode]:
    """Have ``judge`` lay out and judge ``count`` scenes, and yield their episodes.

    Args:
        cell: A real or rehearsed one.
        agent: For that cell's camera.
        count: How many trials.
        world: The task.
        judge: The operator.
        recorder: Keeps the episodes that it wants.

    Raises:
        CellError: If the arm cannot go home, or the operator declines.
    """
    for number in range(count):
        judge.stand_clear(f"Trial {number + 1} of {count}")
        with cell.reserved():
            judge.lay_out(cell.home())
            episode = run_trial(cell, agent, world, judge, recorder.watcher(number))
        if episode.outcome == NO_OPERATOR:
            raise CellError(episode.message)
        recorder.end(number, episode)
        yield episode
