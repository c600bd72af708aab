"""A whole training run as users start it: train, score, and leave the policy, curves and a GIF in a folder."""

from __future__ import annotations

import hashlib
import json
import os
import platform
import re
import sys
from contextlib import contextmanager
from pathlib import Path
from typing import Callable, Iterator

import numpy as np
import torch
from tqdm import tqdm

from baxter_push.envs.cell_world import CellWorld
from baxter_push.envs.rollout import Played
from baxter_push.errors import InputError
from baxter_push.evaluation.drawing import write_gif
from baxter_push.evaluation.episodes import Recording, play_policy, scoring_scenes
from baxter_push.evaluation.scores import Score
from baxter_push.files import sole_writer, write_atomically
from baxter_push.learning.recipe import Recipe, WorldMaker
from baxter_push.learning.run import CHECKPOINT_FILE, POLICY_FILE, Progress, Run
from baxter_push.learning.settings import TrainingSettings
from baxter_push.plots import plot_files, training_curves
from baxter_push.policy.policy import Policy
from baxter_push.task.rules import Outcome, Rules

SCORE_FILE = "score.json"
_FILMS = 3


def hardware(device: str = "cpu") -> str:
    name = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    cores = len(os.sched_getaffinity(0))
    processor = f"{cores} core{'s' * (cores > 1)} of {name[1] if name else platform.machine()}"
    return f"{torch.cuda.get_device_name()}, {processor}" if device == "cuda" else processor


@contextmanager
def open_run(
    settings: TrainingSettings,
    folder: Path,
    command: str,
    start: Path | None = None,
    cell: str = "builtin",
    make_world: WorldMaker | None = None,
) -> Iterator[Run]:
    """A new run in ``folder``, or the unfinished one that is there."""
    with sole_writer(folder):
        if (folder / POLICY_FILE).exists():
            raise InputError(f"{folder} holds a finished run, which is never overwritten; choose another folder")
        policy = Policy.load(start, settings.task) if start else None
        digest = hashlib.sha256(start.read_bytes()).hexdigest()[:12] if start else "none"
        yield Run(Recipe(settings, policy, make_world), folder, command, {"cell": cell, "starting policy": digest})


def complete(run: Run, listener: Callable[[Progress], None] | None = None) -> Score | None:
    """Train under a progress bar, then score. Return None if the run was stopped first."""
    if run.resumed:
        print(f"Resuming the run in {run.folder}", file=sys.stderr)
    shape = "{desc} {percentage:3.0f}%|{bar}| {postfix}"
    with tqdm(total=1, bar_format=shape, mininterval=0.5 if sys.stderr.isatty() else 15, miniters=0) as bar:

        def report(progress: Progress) -> None:
            bar.set_description_str(progress.stage, refresh=False)
            bar.set_postfix_str(
                f"{progress.episodes} episodes, success {progress.success:.0%}, loss {progress.loss:.3f}, "
                f"{tqdm.format_interval(progress.seconds_left)} left",
                refresh=False,
            )
            bar.n = bar.last_print_n = progress.done / progress.total
            bar.update(0)
            if listener:
                listener(progress)

        finished = run.work(report)
    return _finish(run) if finished else None


def _play_in_cell(world: CellWorld, policy: Policy, scenes: np.ndarray, rules: Rules) -> tuple[Played, list[Recording]]:
    films = [Recording([], [], "") for _ in scenes[:_FILMS]]

    def record(episodes: np.ndarray, pictures: np.ndarray, q: np.ndarray) -> None:
        if episodes[0] < len(films):
            films[episodes[0]].pictures.append(pictures[0])
            films[episodes[0]].q.append(q[0])

    played = world.play(policy.q_values, scenes, rules, record)
    return played, [film._replace(outcome=Outcome(outcome).label) for film, outcome in zip(films, played.outcomes)]


def _finish(run: Run) -> Score:
    """The policy is written last: its presence is what marks a run as finished."""
    settings, folder = run.recipe.settings, run.folder
    policy = run.recipe.policy(run.command)
    assert policy
    unwarped = Policy(policy.network, policy.info.model_copy(update={"view": None}))
    scenes = scoring_scenes(settings.score_episodes, settings.world, settings.seed)
    if run.recipe.cell_world:
        played, films = _play_in_cell(run.recipe.cell_world, unwarped, scenes, settings.rules)
    else:
        played, films = play_policy(unwarped, scenes, settings.world, settings.seed, range(min(_FILMS, len(scenes))))
    score = Score.of(played.outcomes, played.actions)
    facts = {"training_seconds": round(run.seconds), "hardware": hardware(run.recipe.stages[0].device.type)}
    facts["cell"] = run.inputs["cell"]
    write_gif(folder / "demo.gif", films)
    for name, content in plot_files("curves", training_curves(run.history), run.history).items():
        write_atomically(folder / name, content)
    write_atomically(folder / "config.yaml", settings.to_yaml())
    write_atomically(folder / SCORE_FILE, json.dumps({**score._asdict(), **facts}, indent=2))
    policy.info = policy.info.model_copy(update={"notes": {"hardware": facts["hardware"]}})
    policy.save(folder / POLICY_FILE)
    (folder / CHECKPOINT_FILE).unlink()
    return score
