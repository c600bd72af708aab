"""Scoring a run that has trained to its end, and leaving its results in its folder."""

from __future__ import annotations

import json
import os
import platform
import re
from functools import partial
from pathlib import Path
from typing import Callable

import numpy as np
import torch

from baxter_push.envs.cell_world import CellWorld
from baxter_push.envs.rollout import Played, greedy, play
from baxter_push.evaluation.drawing import write_gif
from baxter_push.evaluation.episodes import Recording, play_policy, scoring_scenes
from baxter_push.evaluation.scores import Score
from baxter_push.files import write_atomically
from baxter_push.learning import own_network
from baxter_push.learning.determinism import seeded
from baxter_push.learning.recipe import Recipe
from baxter_push.learning.run import CHECKPOINT_FILE, POLICY_FILE, Run
from baxter_push.learning.streams import Stream, generator
from baxter_push.learning.validation import q_values
from baxter_push.plots import plot_files, training_curves
from baxter_push.policy.policy import Policy
from baxter_push.sim.viewer import Viewer
from baxter_push.task.rules import Outcome, Rules

SCORE_FILE = "score.json"
_RECORDINGS = 3  # Episodes in the GIF.


def hardware(device: str = "cpu") -> str:
    """This machine in words, to go with a time.

    Args:
        device: "cuda" names the GPU as well.
    """
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    name = model[1] if model else platform.machine()
    cores = len(os.sched_getaffinity(0))
    unit = "core" if cores == 1 else "cores"
    processor = f"{cores} {unit} of {name}"
    if device == "cuda":
        return f"{torch.cuda.get_device_name()}, {processor}"
    return processor


def is_finished(folder: Path) -> bool:
    """Whether a folder holds a finished run.

    Args:
        folder: It need not exist.
    """
    return (folder / POLICY_FILE).exists() or (folder / own_network.ONNX_FILE).exists()


def finish(run: Run) -> Score:
    """Score a run and write its results. The policy is written last: its presence marks the run as finished.

    Args:
        run: It has no work left.
    """
    recipe = run.recipe
    folder = run.folder
    device = recipe.stages[0].device
    policy = recipe.policy(run.command)
    with seeded(recipe.settings.seed, device):
        played, recordings = _play(recipe, policy)
    score = Score.of(played.outcomes, played.actions)
    facts = {"training_seconds": round(run.seconds), "hardware": hardware(device.type), "cell": run.inputs["cell"]}

    if recordings:
        write_gif(folder / "demo.gif", recordings)
    for name, content in plot_files("curves", training_curves(run.history), run.history).items():
        write_atomically(folder / name, content)
    write_atomically(folder / "config.yaml", recipe.settings.to_yaml())
    write_atomically(folder / SCORE_FILE, json.dumps({**score._asdict(), **facts}, indent=2))
    if policy is None:
        own_network.save(recipe.acting_network(None), folder, run.command)
    else:
        policy.info = policy.info.model_copy(update={"notes": {"hardware": facts["hardware"]}})
        policy.save(folder / POLICY_FILE)
    (folder / CHECKPOINT_FILE).unlink()
    return score


def _play(recipe: Recipe, policy: Policy | None) -> tuple[Played, list[Recording]]:
    """Play the scoring scenes where the run learned. With no policy, the user's own network plays."""
    settings = recipe.settings
    scenes = scoring_scenes(settings.score_episodes, settings.world, settings.seed)
    if policy is None:
        own_q_values = partial(q_values, recipe.acting_network(None))
        if recipe.cell_world:
            return _play_in_cell(recipe.cell_world, own_q_values, scenes, settings.rules)
        rng = generator(settings.seed, Stream.SCORING_EPISODES)
        controller = greedy(Viewer(len(scenes), settings.world, rng), own_q_values)
        return play(controller, scenes, settings.world, rng), []

    unwarped = Policy(policy.network, policy.info.model_copy(update={"view": None}))
    if recipe.cell_world:
        return _play_in_cell(recipe.cell_world, unwarped.q_values, scenes, settings.rules)
    recorded = range(min(_RECORDINGS, len(scenes)))
    return play_policy(unwarped, scenes, settings.world, settings.seed, recorded)


def _play_in_cell(
    world: CellWorld, values_of: Callable[[np.ndarray], np.ndarray], scenes: np.ndarray, rules: Rules
) -> tuple[Played, list[Recording]]:
    recordings = [Recording([], [], "") for _ in scenes[:_RECORDINGS]]

    def record(episodes: np.ndarray, pictures: np.ndarray, q: np.ndarray) -> None:
        episode = episodes[0]
        if episode < len(recordings):
            recordings[episode].pictures.append(pictures[0])
            recordings[episode].q.append(q[0])

    played = world.play(values_of, scenes, rules, record)
    labels = [Outcome(outcome).label for outcome in played.outcomes]
    return played, [recording._replace(outcome=label) for recording, label in zip(recordings, labels)]
