"""Measuring a network while it trains, on scenes that are kept for the purpose."""

from __future__ import annotations

from functools import partial

import numpy as np
import torch
from torch import nn

from baxter_push.envs.cell_world import CellWorld
from baxter_push.envs.rollout import Controller, greedy, play
from baxter_push.learning.distillation import state_teacher
from baxter_push.learning.settings import TrainingSettings
from baxter_push.learning.stage import device_of
from baxter_push.learning.streams import Stream, generator
from baxter_push.policy.state_network import StateNetwork
from baxter_push.sim.viewer import Viewer
from baxter_push.task.generation import draw_scenes

_START_VALUE_SCENES = 64


@torch.no_grad()
def q_values(network: nn.Module, pictures: np.ndarray) -> np.ndarray:
    """A network's Q-values, float32 of shape (n, 5).

    Args:
        network: It takes pictures, on any device.
        pictures: RGB uint8, shape (n, 128, 128, 3).
    """
    values = network(torch.from_numpy(pictures).to(device_of(network)))
    return values.float().cpu().numpy()


class Validation:
    """Greedy play in the task as it is scored, not as it is practised. Every call meets the same scenes.

    Args:
        settings: The run's.
        cell_world: The cell that the run learns in, or None for the built-in simulator.
    """

    def __init__(self, settings: TrainingSettings, cell_world: CellWorld | None) -> None:
        self._seed = settings.seed
        self._world = settings.world
        self._cell_world = cell_world
        rng = generator(settings.seed, Stream.VALIDATION_SCENES)
        self._scenes = draw_scenes(settings.validation_episodes, settings.task, settings.scenes, rng)

    @torch.no_grad()
    def success_rate(self, network: nn.Module, precision: torch.autocast) -> float:
        """The share of the episodes that succeed.

        Args:
            network: A state network, or any that takes pictures.
            precision: The context to compute in. A cell's episodes, one picture at a time, go without it.
        """
        if self._cell_world:
            return self._cell_world.play(partial(q_values, network), self._scenes, self._world.rules).success_rate
        rng = generator(self._seed, Stream.VALIDATION_EPISODES)
        controller = self._controller(network, rng)
        with precision:
            return play(controller, self._scenes, self._world, rng).success_rate

    def _controller(self, network: nn.Module, rng: np.random.Generator) -> Controller:
        if isinstance(network, StateNetwork):
            teacher = state_teacher(network, self._world)
            return lambda scenes, _: teacher(scenes).argmax(1).cpu().numpy()
        viewer = Viewer(len(self._scenes), self._world, rng)
        return greedy(viewer, partial(q_values, network))

    @torch.no_grad()
    def start_value(self, network: nn.Module) -> float:
        """The mean Q of the best action in an episode's first state. Far above the true return, it has diverged.

        Args:
            network: A state network, or any that takes pictures.
        """
        scenes = self._scenes[:_START_VALUE_SCENES]
        if isinstance(network, StateNetwork):
            values = state_teacher(network, self._world)(scenes)
        else:
            values = torch.from_numpy(q_values(network, self._pictures_of(scenes)))
        return values.amax(1).mean().item()

    def _pictures_of(self, scenes: np.ndarray) -> np.ndarray:
        if self._cell_world:
            return self._cell_world.pictures_of(scenes)
        rng = generator(self._seed, Stream.START_VALUE_PICTURES)
        return Viewer(len(scenes), self._world, rng).pictures(scenes)
