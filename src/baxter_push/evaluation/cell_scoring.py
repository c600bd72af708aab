"""Scoring a policy in a simulated cell, and comparing that cell with the built-in simulator."""

from __future__ import annotations

import time
from typing import Iterable

import numpy as np
from tqdm import tqdm

from baxter_push.cell.interface import GroundTruth, SimulatedCell
from baxter_push.errors import CellError
from baxter_push.evaluation.cell_episodes import Episode, run_episode
from baxter_push.evaluation.episodes import Recording
from baxter_push.evaluation.scores import Score
from baxter_push.policy.policy import Decision, Policy
from baxter_push.robot.faults import Fault
from baxter_push.sim.settings import WorldSettings
from baxter_push.sim.simulator import Simulator
from baxter_push.task.rules import Outcome
from baxter_push.task.scene import object_of, xy

_BROKEN = (Fault.LINK_LOST.name.lower(), Fault.CAMERA_FROZEN.name.lower())


class _Witness:
    """Keeps what one episode looked like, and where everything really was."""

    def __init__(self, cell: SimulatedCell) -> None:
        self._cell, self.film = cell, Recording([], [], "")
        self.truths: list[GroundTruth] = []

    def referee(self) -> GroundTruth:
        self.truths.append(self._cell.ground_truth())
        return self.truths[-1]

    def watch(self, picture: np.ndarray, decision: Decision) -> None:
        self.film.pictures.append(picture)
        self.film.q.append(decision.q)


def score_in_cell(
    cell: SimulatedCell, policy: Policy, scenes: np.ndarray, world: WorldSettings, failures: int = 0
) -> tuple[Score, dict[int, Recording], dict[str, float]]:
    """The score by the task's rules, films of the first failures, and other measurements.

    Each episode goes on until the policy stops by itself, which is measured too.
    """
    episodes, tool_errors, twins, started = [], [], [], time.monotonic()
    films: dict[int, Recording] = {}
    for index in tqdm(range(len(scenes)), "episodes", disable=None):
        scene, witness = scenes[index : index + 1], _Witness(cell)
        cell.set_scene(scene)
        episode = run_episode(cell, policy, world.rules, witness.referee, witness.watch)
        if episode.outcome in _BROKEN:
            raise CellError(f"episode {index}: {episode.message}")
        episodes.append(episode)
        commanded = xy(scene["tool"])[0] + world.task.moves[episode.actions].sum(axis=0)
        tool_errors.append(np.linalg.norm(xy(witness.truths[-1].scenes["tool"])[0] - commanded))
        twins.append(_replay(scene, episode, witness.truths[-1], world))
        if episode.outcome != Outcome.SUCCESS.label and len(films) < failures:
            pictures = list(policy.aligned(np.array(witness.film.pictures)))
            films[index] = Recording(pictures, witness.film.q, episode.outcome)
    reached = [episode for episode in episodes if episode.reached_after is not None]
    more = {
        "stops_on_target": _mean(episode.outcome == Outcome.SUCCESS.label for episode in reached),
        "worst_final_tool_error_mm": 1000 * float(max(tool_errors)),
        "same_outcome_as_builtin": _mean(same for same, _ in twins),
        "median_cube_gap_to_builtin_mm": 1000 * float(np.median([gap for _, gap in twins])),
        "steps_per_second": sum(len(episode.actions) for episode in episodes) / (time.monotonic() - started),
    }
    labels = [_by_the_rules(episode) for episode in episodes]
    return Score.of(labels, (episode.reached_after or 0 for episode in episodes)), films, more


def _by_the_rules(episode: Episode) -> str:
    return episode.outcome if episode.reached_after is None else Outcome.SUCCESS.label


def _mean(flags: Iterable[bool]) -> float:
    return float(np.mean(list(flags) or [False]))


def _replay(scene: np.ndarray, episode: Episode, truth: GroundTruth, world: WorldSettings) -> tuple[bool, float]:
    """Give the built-in simulator the same actions: is the outcome the same, and how far apart do the cubes end?"""
    simulator, first = Simulator(world, scene, np.random.default_rng(0)), Outcome.RUNNING
    for action in episode.actions:
        outcome = Outcome(simulator.step(np.array([action])).outcomes[0])
        first = first or outcome
    theirs = _by_the_rules(episode)
    same = first.label == theirs or (not first and theirs not in (Outcome.SUCCESS.label, Outcome.COLLISION.label))
    return same, float(np.linalg.norm(xy(object_of(simulator.scenes)) - xy(object_of(truth.scenes))))
