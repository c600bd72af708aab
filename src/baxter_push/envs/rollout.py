"""Playing under the referee with a bare function for a policy, as learners and baselines do."""

from __future__ import annotations

from typing import Callable, NamedTuple, Sequence

import numpy as np

from baxter_push.agent.moves import Move
from baxter_push.envs.arenas import Arena, BuiltinArena
from baxter_push.envs.episode import Episode
from baxter_push.envs.loop import Player, run_episodes
from baxter_push.errors import CellError
from baxter_push.sim.settings import WorldSettings
from baxter_push.sim.viewer import Viewer
from baxter_push.task.geometry import ACTION_COUNT
from baxter_push.task.rules import Outcome

# From the running scenes, and which episodes they are, to actions.
Controller = Callable[[np.ndarray, np.ndarray], np.ndarray]
PICTURE_BATCH = 64  # More would only take more memory.
_PUSHES = [Move("push", action) for action in range(ACTION_COUNT)]
_CODES = {outcome.label: outcome for outcome in Outcome}


class Played(NamedTuple):
    """Each episode's Outcome, its number of actions and its last scene."""

    outcomes: np.ndarray
    actions: np.ndarray
    final: np.ndarray

    @classmethod
    def of(cls, episodes: Sequence[Episode]) -> Played:
        """Gather refereed ``episodes``. Raises CellError if a fault of the cell ended one."""
        for episode in episodes:
            if episode.outcome not in _CODES:
                raise CellError(episode.message)
        outcomes = np.array([_CODES[episode.outcome] for episode in episodes], np.int8)
        actions = np.array([len(episode.actions) for episode in episodes])
        final = np.concatenate([episode.final for episode in episodes])  # type: ignore[misc]
        return cls(outcomes, actions, final)

    @property
    def success_rate(self) -> float:
        """The share of episodes that succeeded."""
        return float(np.mean(self.outcomes == Outcome.SUCCESS))


class ControllerPlayer(Player):
    """Lets a ``controller``, which is given the true scenes, choose every push."""

    refereed = True

    def __init__(self, controller: Controller) -> None:
        self._controller = controller

    def moves(self, arena: Arena) -> list[Move]:
        facts = arena.facts()
        assert facts is not None
        actions = self._controller(facts.scenes, arena.episodes)
        return [_PUSHES[action] for action in actions.tolist()]


def play(controller: Controller, scenes: np.ndarray, settings: WorldSettings, rng: np.random.Generator) -> Played:
    """Play scenes to their end in the built-in simulator, under the referee.

    Args:
        controller: Chooses the pushes.
        scenes: One for each episode.
        settings: The task and its physics.
        rng: Draws move noise and disturbances.
    """
    arena = BuiltinArena(scenes, settings, rng)
    return Played.of(run_episodes(arena, ControllerPlayer(controller), settings.rules))


def greedy(viewer: Viewer, q_values: Callable[[np.ndarray], np.ndarray]) -> Controller:
    """A controller that takes the best action of a function that is shown nothing but pictures.

    Args:
        viewer: Draws them.
        q_values: From pictures (n, 128, 128, 3) to Q-values (n, 5).
    """

    def choose(scenes: np.ndarray, episodes: np.ndarray) -> np.ndarray:
        actions = []
        for first in range(0, len(scenes), PICTURE_BATCH):
            rows = slice(first, first + PICTURE_BATCH)
            pictures = viewer.pictures(scenes[rows], episodes[rows])
            actions.append(q_values(pictures).argmax(axis=1))
        return np.concatenate(actions)

    return choose
