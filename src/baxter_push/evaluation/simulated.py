"""Playing an agent in a simulated cell, and comparing that cell with the built-in simulator."""

from __future__ import annotations

from typing import Iterator, Sequence

import numpy as np
from tqdm import tqdm

from baxter_push.agent.base import BaseAgent
from baxter_push.cell.interface import SimulatedCell
from baxter_push.envs.cell_episodes import run_in_simulator
from baxter_push.envs.episode import COLLISION, SUCCESS, Episode
from baxter_push.errors import CellError
from baxter_push.evaluation.recordings import Recorder
from baxter_push.robot.faults import Fault
from baxter_push.sim.settings import WorldSettings
from baxter_push.sim.simulator import Simulator
from baxter_push.task.rules import Outcome, distance
from baxter_push.task.scene import object_of, xy

# Outcomes that are the cell's or its user's doing, and not the agent's. They end the scoring.
_NOT_THE_AGENTS = (Fault.LINK_LOST, Fault.CAMERA_FROZEN, Fault.STOPPED, Fault.BUSY)
_MM = 1000


def play_simulated(
    cell: SimulatedCell,
    agent: BaseAgent,
    scenes: np.ndarray,
    world: WorldSettings,
    recorder: Recorder | None = None,
    referee: bool = False,
) -> Iterator[Episode]:
    """Lay out each scene in a cell, play it, and yield its episode.

    Args:
        cell: Such as Gazebo.
        agent: For that cell's camera.
        scenes: One for each episode.
        world: The task.
        recorder: Keeps the episodes that it wants.
        referee: Whether a referee ends the episodes even if the agent can tell arrival.

    Raises:
        CellError: If the cell breaks or is stopped.
    """
    recorder = recorder or Recorder(0)
    for number in tqdm(range(len(scenes)), "episodes", disable=None):
        cell.set_scene(scenes[number : number + 1])
        episode = run_in_simulator(cell, agent, world.rules, recorder.watcher(number), referee)
        if episode.final is None or episode.outcome in (fault.name.lower() for fault in _NOT_THE_AGENTS):
            raise CellError(f"episode {number}: {episode.message}")
        recorder.end(number, episode)
        yield episode


def compare_with_builtin(scenes: np.ndarray, episodes: Sequence[Episode], world: WorldSettings) -> dict[str, float]:
    """Give the built-in simulator a cell's actions, and measure how alike the two are.

    Args:
        scenes: As the episodes began.
        episodes: As the cell played them.
        world: The task and its physics.
    """
    tool_errors = []
    cube_gaps = []
    same_outcomes = []
    for scene, episode in zip(scenes[:, None], episodes):
        assert episode.final is not None
        outcome, final = _replay(scene, episode.actions, world)
        commanded = xy(scene["tool"]) + world.task.moves[episode.actions].sum(axis=0)
        tool_errors.append(np.linalg.norm(xy(episode.final["tool"]) - commanded))
        cube_gaps.append(distance(object_of(final), object_of(episode.final)))
        same_outcomes.append(_agrees(outcome, episode))
    reached = [episode for episode in episodes if episode.reached_after is not None]
    stopped_there = sum(episode.success for episode in reached)
    return {
        "stops_on_target": stopped_there / max(len(reached), 1),
        "worst_final_tool_error_mm": _MM * float(max(tool_errors)),
        "same_outcome_as_builtin": float(np.mean(same_outcomes)),
        "median_cube_gap_to_builtin_mm": _MM * float(np.median(cube_gaps)),
    }


def _replay(scene: np.ndarray, actions: list[int], world: WorldSettings) -> tuple[Outcome, np.ndarray]:
    """The referee's first verdict on these actions, and the scene after all of them."""
    simulator = Simulator(world, scene, np.random.default_rng(0))
    verdict = Outcome.RUNNING
    for action in actions:
        (outcome,) = simulator.move(np.array([action]))
        if verdict == Outcome.RUNNING:
            verdict = Outcome(outcome)
    return verdict, simulator.scenes


def _agrees(builtin: Outcome, episode: Episode) -> bool:
    refereed = episode.outcome if episode.reached_after is None else SUCCESS
    if builtin == Outcome.RUNNING:
        return refereed not in (SUCCESS, COLLISION)
    return builtin.label == refereed
