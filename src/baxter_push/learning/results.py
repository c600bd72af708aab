"""Scoring a run that has trained to its end, and leaving its results in its folder."""

from __future__ import annotations

import json
import os
import platform
import re
from functools import partial
from pathlib import Path

import torch

from baxter_push.agent.agent import Agent
from baxter_push.envs.rollout import greedy, play
from baxter_push.errors import InputError
from baxter_push.evaluation.builtin import play_builtin, record_builtin
from baxter_push.evaluation.recordings import Recorder, Recording, write_gif
from baxter_push.evaluation.results import CONFIG_FILE, SCORE_FILE
from baxter_push.evaluation.scenes import scoring_scenes
from baxter_push.evaluation.scores import Score
from baxter_push.evaluation.simulated import play_simulated
from baxter_push.files import write_atomically
from baxter_push.learning import own_network
from baxter_push.learning.determinism import seeded
from baxter_push.learning.recipe import Recipe
from baxter_push.learning.run import CHECKPOINT_FILE, HISTORY_FILE, POLICY_FILE, Run
from baxter_push.learning.streams import Stream, generator
from baxter_push.learning.validation import q_values
from baxter_push.plots import PLOT_SUFFIXES, plot_files, training_curves
from baxter_push.policy.policy import Policy
from baxter_push.sim.viewer import Viewer

_RECORDINGS = 3  # Episodes in the GIF.
_GIF_FILE = "demo.gif"
_CURVES = "curves"  # With a suffix for each format.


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


def claim_results(run: Run) -> None:
    """Fail now if a file of the user's has the name of one of a run's results.

    Args:
        run: Before its work starts or resumes.

    Raises:
        InputError: It names the file.
    """
    if run.recipe.stage is None:  # It was cut off while writing them, so they are its own.
        return
    names = [CONFIG_FILE, SCORE_FILE, _GIF_FILE, own_network.WEIGHTS_FILE]
    names += [f"{_CURVES}.{suffix}" for suffix in PLOT_SUFFIXES]
    if not run.resumed:
        names.append(HISTORY_FILE)
    for name in names:
        if (run.folder / name).exists():
            raise InputError(f"the run would replace {run.folder / name}; move that file, or choose another folder")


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
        if policy is None:
            score = _score_own_network(recipe)
            recordings: list[Recording] = []
        else:
            score, recordings = _score_policy(recipe, policy)
    facts = {"training_seconds": round(run.seconds), "hardware": hardware(device.type), "cell": run.inputs["cell"]}

    notes: dict[str, object] = {"hardware": facts["hardware"]}
    if recipe.starts_from_shipped_encoder:
        facts["encoder_from"] = notes["encoder_from"] = "the shipped policy"

    if recordings:
        write_gif(folder / _GIF_FILE, recordings)
    for name, content in plot_files(_CURVES, training_curves(run.history), run.history).items():
        write_atomically(folder / name, content)
    write_atomically(folder / CONFIG_FILE, recipe.settings.to_yaml())
    write_atomically(folder / SCORE_FILE, json.dumps({**score.to_dict(), **facts}, indent=2))
    if policy is None:
        own_network.save(recipe.acting_network(None), folder, run.command)
    else:
        policy.info = policy.info.model_copy(update={"notes": notes})
        policy.save(folder / POLICY_FILE)
    (folder / CHECKPOINT_FILE).unlink()
    return score


def _score_policy(recipe: Recipe, policy: Policy) -> tuple[Score, list[Recording]]:
    """Score as on a robot, in the simulator that the run learned in, and record the first few episodes."""
    settings = recipe.settings
    world = settings.world
    scenes = scoring_scenes(settings.score_episodes, world, settings.seed)
    if recipe.cell_world:
        agent = Agent(policy)
        recorder = Recorder(_RECORDINGS, align=policy.aligned)
        episodes = list(play_simulated(recipe.cell_world.cell, agent, scenes, world, recorder))
        recordings = list(recorder.recordings.values())
    else:
        agent = Agent(Policy(policy.network, policy.info.model_copy(update={"view": None})))
        episodes = list(play_builtin(agent, scenes, world, settings.seed))
        recordings = record_builtin(agent, scenes[:_RECORDINGS], world, settings.seed)
    scored_by = "agent" if agent.tells_arrival else "referee"
    return Score.from_episodes(episodes, scored_by), recordings


def _score_own_network(recipe: Recipe) -> Score:
    """It gives nothing but Q-values, so the referee ends its episodes."""
    settings = recipe.settings
    scenes = scoring_scenes(settings.score_episodes, settings.world, settings.seed)
    own_q_values = partial(q_values, recipe.acting_network(None))
    if recipe.cell_world:
        played = recipe.cell_world.play(own_q_values, scenes, settings.rules)
    else:
        rng = generator(settings.seed, Stream.SCORING_EPISODES)
        controller = greedy(Viewer(len(scenes), settings.world, rng), own_q_values)
        played = play(controller, scenes, settings.world, rng)
    return Score.of(played.outcomes, played.actions)
