"""Scoring an agent, as ``baxter-push eval`` does."""

from __future__ import annotations

import contextlib
import numbers
import time
from pathlib import Path
from typing import Any, Iterator

import numpy as np

from baxter_push.agent.agent import Agent, GreedyAgent
from baxter_push.agent.base import BaseAgent
from baxter_push.agent.outside import OutsideAgent, as_agent
from baxter_push.cell.operator import Judge
from baxter_push.config import Config, as_config
from baxter_push.envs.episode import Episode
from baxter_push.envs.operators import operator_for
from baxter_push.envs.remote_cell import BUILTIN, RemoteCell, check_cell
from baxter_push.errors import InputError
from baxter_push.evaluation.builtin import play_builtin
from baxter_push.evaluation.recordings import Recorder, write_gif
from baxter_push.evaluation.results import Results
from baxter_push.evaluation.scenes import SceneSource, given_scenes, scoring_scenes
from baxter_push.evaluation.scores import Score
from baxter_push.evaluation.simulated import compare_with_builtin, play_simulated
from baxter_push.evaluation.trials import play_trials
from baxter_push.files import sole_writer
from baxter_push.robot.settings import stand_in_lab
from baxter_push.task.palette_settings import PaletteSettings
from baxter_push.task.scene_files import MAX_SCENES

MOST_FAILURES = 20
_USUAL_EPISODES = {BUILTIN: 1000, "gazebo": 100}
_USUAL_TRIALS = 10


def evaluate(
    agent: Any = None,
    config: Config | None = None,
    *,
    scenes: SceneSource | None = None,
    episodes: int | None = None,
    cell: str = BUILTIN,
    referee: bool = False,
    out: str | Path | None = None,
    failures: str | Path | None = None,
    operator: Judge | None = None,
) -> Score:
    """Score an agent as on a robot: it must end each episode itself, and is never told of a collision.

    An agent that cannot tell arrival is scored by a referee, and ``Score.scored_by`` says so.

    Args:
        agent: A policy file of ours, an ONNX file, "paper", an Agent, or any object with ``reset()`` and
            ``act(picture, tool)``. The shipped agent if not given.
        config: From ``load_config``; its ``seed`` draws the scenes. If not given, the defaults, with the geometry
            and the palette that the policy was made for.
        scenes: A scene file, a benchmark's name such as "obstacles-3", or a list of scene-file lines as mappings.
            Random scenes if not given.
        episodes: How many: every given scene, or else 1,000 in the built-in simulator, 100 in Gazebo and 10 elsewhere.
        cell: "builtin"; "gazebo" or "rehearsal", which are started and stopped; or "baxter" or the namespace of
            another cell that is running.
        referee: Have a referee end every episode as soon as the cube arrives, as the paper counted.
        out: A folder for ``episodes.csv``, ``score.json`` and ``config.yaml``, none of which may exist.
        failures: A folder for GIFs of the first 20 failures.
        operator: On a real arm, who lays out and judges each trial. The person at the terminal if not given.

    Raises:
        InputError: If an argument or a setting cannot be used. Nothing has moved.
        CellError: If the cell fails. The episodes so far are in ``out``.
    """
    player = as_agent(agent)
    config = _config_for(player, config)
    check_cell(cell, config)
    count = _checked_count(episodes)
    if scenes is None:
        chosen = scoring_scenes(count or _USUAL_EPISODES.get(cell, _USUAL_TRIALS), config.world, config.seed)
    else:
        chosen = given_scenes(scenes, count, config.world)
    with contextlib.ExitStack() as stack:
        results = None
        if out is not None:
            folder = Path(out).expanduser()
            stack.enter_context(sole_writer(folder))
            results = Results(folder, config, *_identity(player), cell)
        scoring = _Scoring(player, config, chosen, referee, MOST_FAILURES if failures else 0)
        if cell in ("rehearsal", "baxter") or operator is not None:
            _check_for_real_arm(cell, scenes, referee)
        if cell == BUILTIN:
            score = scoring.in_builtin(results)
        else:
            remote = stack.enter_context(contextlib.closing(RemoteCell(cell, _with_lab(config, player, cell))))
            if remote.simulated:
                score = scoring.in_simulated(remote, results)
            else:
                _check_for_real_arm(cell, scenes, referee)
                score = scoring.on_robot(remote, operator or operator_for(remote, config), results)
        if results:
            results.write_score(score)
    if failures:
        for number, recording in scoring.recorder.recordings.items():
            write_gif(Path(failures).expanduser() / f"episode_{number:04d}_{recording.outcome}.gif", [recording])
    return score


class _Scoring:
    """One agent on one set of scenes, wherever they are played."""

    def __init__(self, agent: BaseAgent, config: Config, scenes: np.ndarray, referee: bool, failures: int) -> None:
        if isinstance(agent, Agent):
            kind = GreedyAgent if referee else type(agent)
            agent = kind(agent.policy.for_rules(config.rules).for_palette(config.palette), agent.empty_table)
        self._agent = agent
        self._config = config
        self._scenes = scenes
        self._referee = referee
        self._episodes: list[Episode] = []
        self.recorder = Recorder(failures, failures_only=True, align=self._aligned)

    def in_builtin(self, results: Results | None) -> Score:
        config = self._config
        played = play_builtin(self._agent, self._scenes, config.world, config.seed, self.recorder, self._referee)
        return self._count(played, results)

    def in_simulated(self, cell: RemoteCell, results: Results | None) -> Score:
        world = self._config.world
        started = time.monotonic()
        with cell.reserved():
            played = play_simulated(cell, self._agent, self._scenes, world, self.recorder, self._referee)
            score = self._count(played, results)
        steps = sum(len(episode.actions) for episode in self._episodes)
        rate = steps / (time.monotonic() - started)
        measurements = compare_with_builtin(self._scenes, self._episodes, world)
        return score._replace(measurements={**measurements, "steps_per_second": rate})

    def on_robot(self, cell: RemoteCell, judge: Judge, results: Results | None) -> Score:
        if isinstance(self._agent, Agent):
            policy = self._agent.policy.for_camera(self._config.robot.camera_field_of_view)
            self._agent = Agent(policy, self._agent.empty_table)
        played = play_trials(cell, self._agent, len(self._scenes), self._config.world, judge, self.recorder)
        return self._count(played, results, stand_in="operator")

    def _count(self, played: Iterator[Episode], results: Results | None, stand_in: str = "referee") -> Score:
        """``stand_in`` is who ends the episodes of an agent that does not."""
        try:
            for episode in played:
                self._episodes.append(episode)
        finally:
            scored_by = "agent" if self._agent.tells_arrival and not self._referee else stand_in
            if results and self._episodes:
                results.write_episodes(self._episodes, scored_by)
        return Score.from_episodes(self._episodes, scored_by)

    def _aligned(self, pictures: np.ndarray) -> np.ndarray:
        if isinstance(self._agent, Agent):
            pictures = self._agent.policy.aligned(pictures)
        return pictures.copy()


def _config_for(agent: BaseAgent, config: Config | None) -> Config:
    if config is None and isinstance(agent, Agent) and agent.policy.geometry is not None:
        return Config(task=agent.policy.geometry, palette=agent.policy.palette or PaletteSettings())
    config = as_config(config)
    if isinstance(agent, Agent):
        agent.policy.check_geometry(config.task, _identity(agent)[0])
    return config


def _checked_count(episodes: int | None) -> int | None:
    if episodes is None:
        return None
    if not isinstance(episodes, numbers.Integral) or not 0 < episodes <= MAX_SCENES:
        raise InputError(f"episodes is a whole number from 1 to {MAX_SCENES:,}, got {episodes!r:.60}")
    return int(episodes)


def _identity(agent: BaseAgent) -> tuple[str, Path | None]:
    """An agent's name, and its policy's file."""
    if isinstance(agent, Agent) and agent.policy.path:
        return str(agent.policy.path), agent.policy.path
    kind = type(agent.theirs if isinstance(agent, OutsideAgent) else agent)
    return f"{kind.__module__}.{kind.__qualname__}", None


def _with_lab(config: Config, agent: BaseAgent, cell: str) -> Config:
    """Gazebo is set up as the lab that the policy was transferred to, unless the user has chosen one."""
    if cell != "gazebo" or config.cell.lab != "auto":
        return config
    lab = stand_in_lab(agent.policy.lab) if isinstance(agent, Agent) else ""
    return config.overlaid({"cell": {"lab": lab or "plain"}})


def _check_for_real_arm(cell: str, scenes: SceneSource | None, referee: bool) -> None:
    if cell in _USUAL_EPISODES:
        raise InputError(f"an operator is for a real arm, and the cell {cell} is simulated")
    if scenes is not None:
        raise InputError(f"in the cell {cell} the operator lays out the scenes, so none can be given")
    if referee:
        raise InputError(f"the cell {cell} has no referee")
