"""Playing a policy in the built-in simulator, and filming it."""

from __future__ import annotations

from typing import Collection, NamedTuple

import numpy as np

from baxter_push.envs.rollout import Played, greedy, play
from baxter_push.errors import InputError
from baxter_push.evaluation.scores import Score
from baxter_push.memory import keep_freed_memory
from baxter_push.policy.policy import Policy
from baxter_push.sim.settings import WorldSettings
from baxter_push.sim.simulator import Simulator
from baxter_push.sim.viewer import Viewer
from baxter_push.task.generation import draw_scenes
from baxter_push.task.rules import Outcome

_SCORING_STREAM = 1000  # Apart from every stream that training draws from.


class Recording(NamedTuple):
    pictures: list[np.ndarray]
    q: list[np.ndarray]
    outcome: str


def scoring_scenes(count: int, world: WorldSettings, seed: int) -> np.ndarray:
    return draw_scenes(count, world.task, world.scenes, np.random.default_rng([seed, _SCORING_STREAM]))


def play_policy(
    policy: Policy, scenes: np.ndarray, world: WorldSettings, seed: int, filmed: Collection[int] = ()
) -> tuple[Played, list[Recording]]:
    """Play every scene, and keep the pictures of the episodes in ``filmed``. The same seed plays the same."""
    if policy.info.view:
        raise InputError("this policy takes its own camera's pictures, which the built-in simulator does not draw")
    keep_freed_memory()
    rng = np.random.default_rng([seed, _SCORING_STREAM + 1])
    viewer = Viewer(len(scenes), world, rng)
    reels: dict[int, tuple[list[np.ndarray], list[np.ndarray]]] = {episode: ([], []) for episode in filmed}

    def watch(episodes: np.ndarray, pictures: np.ndarray, q: np.ndarray) -> None:
        for i, episode in enumerate(episodes if reels else ()):
            if episode in reels:
                reels[episode][0].append(pictures[i].copy())
                reels[episode][1].append(q[i])

    played = play(greedy(viewer, policy.q_values, watch), scenes, world, rng)
    for episode in reels:
        last = viewer.pictures(played.final[[episode]], np.array([episode]))
        watch(np.array([episode]), last, policy.q_values(last))
    return played, [Recording(*reel, Outcome(played.outcomes[episode]).label) for episode, reel in reels.items()]


def score_policy(
    policy: Policy, scenes: np.ndarray, world: WorldSettings, seed: int, failures: int = 0
) -> tuple[Score, dict[int, Recording]]:
    """The score, and films of the first few failures, which are found first and then played again."""
    played, _ = play_policy(policy, scenes, world, seed)
    failed = np.flatnonzero(played.outcomes != Outcome.SUCCESS)[:failures].tolist()
    films = play_policy(policy, scenes, world, seed, failed)[1] if failed else []
    return Score.of(played.outcomes, played.actions), dict(zip(failed, films))


def midway_scenes(policy: Policy, count: int, world: WorldSettings, seed: int) -> np.ndarray:
    """Scenes from random moments of the policy's episodes."""
    rng = np.random.default_rng(seed)
    simulator = Simulator(world, scoring_scenes(count, world, seed), rng)
    drive, moments = greedy(Viewer(count, world, rng), policy.q_values), rng.integers(45, size=count)
    scenes, running = simulator.scenes.copy(), np.ones(count, bool)
    for step in range(moments.max()):
        running &= (simulator.step(drive(simulator.scenes, np.arange(count))).outcomes == 0) & (step < moments)
        scenes[running] = simulator.scenes[running]
    return scenes
