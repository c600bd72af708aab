"""Agents as players of the episode loop. They are shown pictures and the tool's pose, and nothing else."""

from __future__ import annotations

from typing import Callable

import numpy as np

from baxter_push.agent.agent import Agent
from baxter_push.agent.base import BaseAgent
from baxter_push.agent.moves import Move
from baxter_push.envs.arenas import Arena
from baxter_push.envs.loop import Player
from baxter_push.envs.rollout import PICTURE_BATCH

# Is shown an episode's number, a picture and the move that was chosen, before that move is made.
# It may raise MotionError to end the episode.
MoveWatcher = Callable[[int, np.ndarray, Move], None]


class AgentPlayer(Player):
    """Any agent, in an arena of one episode.

    Args:
        agent: It is not reset.
        watch: Is shown each picture and move.
        referee: Whether a referee ends the episode even if the agent can tell arrival.
    """

    def __init__(self, agent: BaseAgent, watch: MoveWatcher | None = None, referee: bool = False) -> None:
        self._agent = agent
        self._watch = watch
        self._referee = referee

    @property
    def refereed(self) -> bool:
        return self._referee or not self._agent.tells_arrival

    def moves(self, arena: Arena) -> list[Move]:
        (picture,) = arena.pictures(slice(1))
        x, y, heading = arena.tool_poses()[0].tolist()
        move = self._agent.act(picture, (x, y, heading))
        if self._watch:
            self._watch(int(arena.episodes[0]), picture, move)
        return [move]


class BatchPlayer(Player):
    """An agent of ours for each episode, with their policy deciding on many pictures at once, which is quicker.

    Args:
        agent: The pattern for them.
        episodes: Their numbers.
        watch: Is shown each picture and move.
    """

    def __init__(self, agent: Agent, episodes: np.ndarray, watch: MoveWatcher | None = None) -> None:
        self._pattern = agent
        self._agents = {number: type(agent)(agent.policy, agent.empty_table) for number in episodes.tolist()}
        self._watch = watch

    @property
    def refereed(self) -> bool:
        return not self._pattern.tells_arrival

    def moves(self, arena: Arena) -> list[Move]:
        numbers = arena.episodes.tolist()
        tools = arena.tool_poses().tolist()
        moves = []
        for first in range(0, len(numbers), PICTURE_BATCH):
            rows = slice(first, first + PICTURE_BATCH)
            pictures = arena.pictures(rows)
            decisions = self._pattern.policy.decide_batch(pictures)
            for number, tool, picture, decision in zip(numbers[rows], tools[rows], pictures, decisions):
                move = self._agents[number].respond(picture, decision, tool)
                if self._watch:
                    self._watch(number, picture, move)
                moves.append(move)
        return moves
