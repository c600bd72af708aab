"""A whole training run as users start it: train, score, and leave the policy, curves and a GIF in a folder."""

from __future__ import annotations

import sys
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Callable, Iterator

import numpy as np

from baxter_push.cell.interface import SimulatedCell
from baxter_push.config import Config, is_users_choice, load_config
from baxter_push.envs.cell_world import CellWorld
from baxter_push.errors import InputError
from baxter_push.evaluation.scores import Score
from baxter_push.files import sole_writer
from baxter_push.learning.checkpoints import saved_settings
from baxter_push.learning.determinism import seeded
from baxter_push.learning.own_network import NetworkMaker
from baxter_push.learning.progress import Listener, Progress, progress_bar
from baxter_push.learning.recipe import Recipe, WorldMaker
from baxter_push.learning.results import claim_results, finish, is_finished
from baxter_push.learning.run import CHECKPOINT_FILE, Run
from baxter_push.learning.run_inputs import as_when_begun, name_inputs
from baxter_push.learning.settings import TrainingSettings
from baxter_push.pictures import write_picture
from baxter_push.policy.policy import Policy
from baxter_push.policy.view import View, Warp, warped
from baxter_push.shipped import policy_file
from baxter_push.sim.settings import WorldSettings
from baxter_push.sim.visibility import check_view, draw_view
from baxter_push.task.pushing import RewardFunction

VIEW_FILE = "view.png"


def train(
    out: str | Path,
    config: Config | None = None,
    *,
    policy: str | Path | None = None,
    network: NetworkMaker | None = None,
    reward: RewardFunction | None = None,
    progress: Listener | None = None,
    cell: SimulatedCell | None = None,
    cell_name: str = "gazebo",
    command: str = "baxter_push.train()",
    on_start: Callable[[Run], object] | None = None,
) -> Score | None:
    """Train a policy and score it, as ``baxter-push train`` does.

    The folder gets ``policy.safetensors``, ``score.json``, ``config.yaml``, a GIF and the curves. Until then it holds
    the camera's ``view.png`` and a checkpoint, from which the same call resumes. Ctrl-C ends a round, saves, and raises
    ``KeyboardInterrupt``. For that the rounds, and so ``network`` and ``reward``, run in a worker thread.

    Args:
        out: The run's folder. A finished run there is never overwritten.
        config: From ``load_config``. By default the ``fast`` recipe or, with ``network``, the ``paper`` recipe.
        policy: A policy file to start from, or "paper" for the paper recipe's. By default the Q-head's weights
            are random, and ``distillation.from_shipped`` says whether the encoder's are.
        network: A class or function that takes no arguments and makes your own ``torch.nn.Module``, from RGB uint8
            pictures (n, 128, 128, 3) to float32 Q-values (n, 5). The configured DQN trains it from pixels with no
            labels, so the ``distillation`` section and a recipe's ``network`` section do not apply. In place of
            ``policy.safetensors`` the run leaves ``policy.onnx`` and the state dict as ``weights.safetensors``.
        reward: Your own ``reward(before, after, outcome)``, as the environment takes it, in place of the ``reward``
            section. Like ``network``, it is recorded by its qualified name, and the run resumes under no other.
        progress: Is called with a ``Progress`` after each round of work, about once a second.
        cell: A simulated cell to learn and be scored in, through its camera. By default, the built-in simulator.
        cell_name: What the checkpoint and ``score.json`` call ``cell``, if one is given.
        command: How the run was started, which the policy records.
        on_start: Is handed the ``Run`` before any work. Its ``stop`` and ``snapshot`` serve other threads.

    Returns:
        The score, or None if ``Run.stop`` was called first.

    Raises:
        InputError: Before any work, if the folder holds a finished run or a different one, or an argument is unusable.
    """
    if config is None:
        config = load_config(recipe="fast" if network is None else "paper", in_cell=cell is not None)
    if not isinstance(config, TrainingSettings):
        raise InputError(f"config must come from load_config, got a {type(config).__name__}")
    start = None if policy is None else policy_file(Path(policy))
    make_world = None
    simulator = "builtin"
    if cell is not None:
        make_world = _world_maker(cell, _load(start, config), reward)
        simulator = cell_name
    with open_run(config, Path(out), command, start, simulator, make_world, network=network, reward=reward) as run:
        if on_start is not None:
            on_start(run)
        return complete(run, progress)


@contextmanager
def open_run(
    settings: TrainingSettings,
    folder: Path,
    command: str,
    start: Path | None = None,
    cell: str = "builtin",
    make_world: WorldMaker | None = None,
    *,
    network: NetworkMaker | None = None,
    reward: RewardFunction | None = None,
) -> Iterator[Run]:
    """Hold a folder against other processes, and give a new run there or the unfinished one that it holds.

    Args:
        settings: The run's.
        folder: It is made if need be.
        command: How the run was started.
        start: The policy file to start from, if any.
        cell: The simulator's name.
        make_world: Makes the cell's world to learn in, or None for the built-in simulator.
        network: Makes the user's own network, as in ``train``.
        reward: The user's own reward, as in ``train``.
    """
    if network is not None and start is not None:
        raise InputError("policy holds the weights of one of our networks, so it cannot start your own: leave it out")
    with sole_writer(folder):
        if is_finished(folder):
            raise InputError(f"{folder} holds a finished run, which is never overwritten; choose another folder")
        check_view(settings.world)
        if (folder / CHECKPOINT_FILE).exists():
            settings = as_when_begun(settings, saved_settings(folder / CHECKPOINT_FILE))
        policy = _load(start, settings)
        if policy is not None and not (folder / CHECKPOINT_FILE).exists():
            _check_same_network(settings, policy)
        recipe = Recipe(settings, policy, make_world, make_network=network, reward=reward)
        run = Run(recipe, folder, command, name_inputs(cell, start, network, reward))
        claim_results(run)
        if not (folder / VIEW_FILE).exists():
            write_picture(folder / VIEW_FILE, draw_view(settings.world))
        yield run


def complete(run: Run, listener: Listener | None = None) -> Score | None:
    """Train under a progress bar, then score.

    Args:
        run: From ``open_run``.
        listener: Is called after each round of work.

    Returns:
        The score, or None if the run was stopped first.
    """
    if run.resumed:
        print(f"Resuming the run in {run.folder}", file=sys.stderr)
    if run.recipe.starts_from_shipped_encoder:
        print(
            "The encoder starts from the shipped one; distillation.from_shipped=false trains it anew", file=sys.stderr
        )
    with progress_bar() as show:

        def report(progress: Progress) -> None:
            show(progress)
            if listener is not None:
                listener(progress)

        finished = run.work(report)
    return finish(run) if finished else None


def _load(start: Path | None, settings: TrainingSettings) -> Policy | None:
    if start is None:
        return None
    with seeded(settings.seed):  # Making the network draws weights, which the file's then replace.
        return Policy.load(start, settings.task)


def _check_same_network(settings: TrainingSettings, start: Policy) -> None:
    differences = settings.network.differences(start.info.network)
    if differences and is_users_choice(settings.network):
        raise InputError(f"network.{differences[0]} as in the policy to start from; leave the network section out")


def _world_maker(cell: SimulatedCell, start: Policy | None, reward: RewardFunction | None) -> WorldMaker:
    """The cell is seen through the starting policy's fitted view, or else through its camera's middle square."""
    height, width, _ = cell.picture().shape
    view = View.centred(width, height)
    if start is not None and start.info.view is not None:
        view = start.info.view
    align = partial(warped, Warp(view))

    def make_world(settings: WorldSettings, rng: np.random.Generator) -> CellWorld:
        return CellWorld(cell, align, settings, rng, reward=reward)

    return make_world
