"""The one episode loop, for every arena and every way of choosing moves."""

from __future__ import annotations

import itertools
from abc import ABC, abstractmethod
from typing import Sequence

import numpy as np

from baxter_push.agent.moves import Move
from baxter_push.envs.arenas import WAIT, Arena
from baxter_push.envs.episode import BOUNDS, SUCCESS, TIMEOUT, Episode
from baxter_push.errors import InputError
from baxter_push.robot.faults import Fault, MotionError
from baxter_push.task.rules import Rules, at_goals

MOST_WAITS = 1000  # In one episode, so that an agent that only ever waits cannot hold the loop.
_ARRIVED = "the cube is on the target"


class Player(ABC):
    """Chooses the moves of every running episode."""

    @property
    @abstractmethod
    def refereed(self) -> bool:
        """Whether a referee ends its episodes, as soon as the cube arrives or something is hit.

        Otherwise it plays as on a robot: it must say done itself, and is never told of a collision.
        """

    @abstractmethod
    def moves(self, arena: Arena) -> Sequence[Move]:
        """A move for each of the running episodes in ``arena``."""


def run_episodes(arena: Arena, player: Player, rules: Rules) -> list[Episode]:
    """Play every episode of ``arena`` to its end.

    Args:
        arena: With its scenes laid out.
        player: Chooses the moves. It may raise MotionError to end the episodes.
        rules: The success radius, and the most actions.

    Returns:
        The episodes in the arena's order. Where the arena knows what really happened, they are judged by that.
    """
    episodes = [Episode() for _ in arena.episodes]
    running = episodes
    while running:
        try:
            _take_turn(arena, player, running, rules)
        except MotionError as error:
            _end_all(running, error)
        try:
            _watch(arena, running, rules, player.refereed)
        except MotionError as error:
            _end_all(running, error)
        going_on = [not episode.outcome for episode in running]
        if not all(going_on):
            arena.keep(np.array(going_on))
            running = list(itertools.compress(running, going_on))
    return episodes


def _end_all(running: list[Episode], error: MotionError) -> None:
    """An earlier fault stands, but a success that cannot be checked does not."""
    outcome = BOUNDS if error.fault == Fault.BOUNDS else error.outcome
    for episode in running:
        if episode.success or not episode.outcome:
            episode.end(outcome, str(error))
            episode.said_done = False


def _take_turn(arena: Arena, player: Player, running: list[Episode], rules: Rules) -> None:
    moves = player.moves(arena)
    actions = [_action_for(move, episode, rules) for move, episode in zip(moves, running)]
    if all(episode.outcome for episode in running):
        return
    left_surface = arena.act(np.array(actions))
    for episode, action, left in zip(running, actions, left_surface.tolist()):
        if action != WAIT:
            episode.actions.append(action)
        if left:
            episode.end(BOUNDS, "the tool left the work-surface")


def _action_for(move: Move, episode: Episode, rules: Rules) -> int:
    """The push to make, or WAIT. A move that ends the episode is noted in it."""
    if move.kind == "push":
        if len(episode.actions) < rules.max_actions:
            assert move.action is not None
            return int(move.action)
        _time_out(episode)
    elif move.kind == "wait":
        episode.waits += 1
        if episode.waits > MOST_WAITS:
            episode.end(TIMEOUT, f"the agent waited for more than {MOST_WAITS} pictures")
    elif move.kind == "done":
        episode.said_done = True
        episode.end(SUCCESS, _ARRIVED)
    elif move.kind == "give_up":
        episode.end(move.outcome, move.reason)
    else:
        raise InputError(f"the agent answered '{move.kind}', but in this task the fork only pushes")
    return WAIT


def _time_out(episode: Episode) -> None:
    episode.end(TIMEOUT, f"not there after {len(episode.actions)} actions")


def _watch(arena: Arena, running: list[Episode], rules: Rules, refereed: bool) -> None:
    """Note what has really happened, and judge the episodes that have ended by it."""
    facts = arena.facts()
    if facts is None:
        return
    on_target = at_goals(facts.scenes, rules).tolist()
    collided = facts.collided.tolist()
    for row, episode in enumerate(running):
        if on_target[row] and not collided[row] and episode.reached_after is None:
            episode.reached_after = len(episode.actions)
        if refereed and not episode.outcome:
            _referee(episode, on_target[row], collided[row], rules)
        if episode.outcome:
            episode.check(on_target[row], collided[row])
            episode.final = facts.scenes[[row]]


def _referee(episode: Episode, on_target: bool, collided: bool, rules: Rules) -> None:
    if collided:
        episode.check(on_target, collided)
    elif on_target:
        episode.end(SUCCESS, _ARRIVED)
    elif len(episode.actions) == rules.max_actions:
        _time_out(episode)
