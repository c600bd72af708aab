"""Playing an agent in the built-in simulator."""

from __future__ import annotations

from typing import Iterator

import numpy as np

from baxter_push.agent.agent import Agent
from baxter_push.agent.base import BaseAgent
from baxter_push.agent.moves import Move
from baxter_push.envs.arenas import BuiltinArena
from baxter_push.envs.episode import Episode
from baxter_push.envs.loop import run_episodes
from baxter_push.envs.players import AgentPlayer, BatchPlayer, MoveWatcher
from baxter_push.errors import InputError
from baxter_push.evaluation.recordings import Recorder, Recording
from baxter_push.evaluation.scenes import SCORING_STREAM
from baxter_push.sim.room_viewer import viewer_for
from baxter_push.sim.settings import WorldSettings

_MOST_AT_ONCE = 250  # Episodes. Each one's agent remembers a few maps and pictures.


def play_builtin(
    agent: BaseAgent,
    scenes: np.ndarray,
    world: WorldSettings,
    seed: int,
    recorder: Recorder | None = None,
    referee: bool = False,
) -> Iterator[Episode]:
    """Play each scene, and yield the episodes in order.

    Args:
        agent: Ours plays all the scenes at once, and any other one at a time.
        scenes: One for each episode.
        world: The task, its physics and its pictures.
        seed: The same one gives the same pictures, noise and disturbances.
        recorder: Keeps the episodes that it wants.
        referee: Whether a referee ends the episodes of someone else's agent, even if it can tell arrival.
    """
    if not isinstance(agent, Agent):
        yield from _one_at_a_time(agent, scenes, world, seed, recorder or Recorder(0), referee)
        return
    episodes = _all_at_once(agent, scenes, world, seed)
    if recorder:
        _record_again(agent, scenes, world, seed, recorder, episodes)
    yield from episodes


def record_builtin(agent: Agent, scenes: np.ndarray, world: WorldSettings, seed: int) -> list[Recording]:
    """A recording of ``agent`` on each of a few ``scenes``. The other arguments are as for ``play_builtin``."""
    recorder = Recorder(len(scenes))
    for number, episode in enumerate(_all_at_once(agent, scenes, world, seed, recorder.see)):
        recorder.end(number, episode)
    return list(recorder.recordings.values())


def _generator(seed: int) -> np.random.Generator:
    return np.random.default_rng([seed, SCORING_STREAM + 1])


def _one_at_a_time(
    agent: BaseAgent, scenes: np.ndarray, world: WorldSettings, seed: int, recorder: Recorder, referee: bool
) -> Iterator[Episode]:
    rng = _generator(seed)
    viewer = viewer_for(len(scenes), world, rng)
    player = AgentPlayer(agent, recorder.see, referee)
    for number, scene in enumerate(scenes[:, None]):
        agent.reset()
        (episode,) = run_episodes(BuiltinArena(scene, world, rng, viewer, number), player, world.rules)
        recorder.end(number, episode)
        yield episode


def _all_at_once(
    agent: Agent, scenes: np.ndarray, world: WorldSettings, seed: int, watch: MoveWatcher | None = None
) -> list[Episode]:
    if agent.policy.fitted:
        raise InputError("this policy takes its own camera's pictures, which the built-in simulator does not draw")
    rng = _generator(seed)
    viewer = viewer_for(len(scenes), world, rng)
    episodes = []
    for first in range(0, len(scenes), _MOST_AT_ONCE):
        arena = BuiltinArena(scenes[first : first + _MOST_AT_ONCE], world, rng, viewer, first)
        episodes += run_episodes(arena, BatchPlayer(agent, arena.episodes, watch), world.rules)
    return episodes


def _record_again(
    agent: Agent, scenes: np.ndarray, world: WorldSettings, seed: int, recorder: Recorder, episodes: list[Episode]
) -> None:
    """The pictures of a whole batch would not fit in memory, so it is played again once the outcomes are known."""
    wanted = recorder.wanted(episodes)
    if not wanted:
        return

    def watch(number: int, picture: np.ndarray, move: Move) -> None:
        if number in wanted:
            recorder.see(number, picture, move)

    _all_at_once(agent, scenes, world, seed, watch)
    for number in wanted:
        recorder.end(number, episodes[number])
