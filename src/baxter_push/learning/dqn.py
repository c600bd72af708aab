"""Algorithm 1: act, curate, learn. The same loop serves the state, rendered pictures and a cell's camera."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import torch
from torch import nn

from baxter_push.learning.encoder_labels import encoder_loss
from baxter_push.learning.exploration import exploit_probability, explore
from baxter_push.learning.observers import StateObserver, World
from baxter_push.learning.q_learning import QLearner
from baxter_push.learning.replay import Replay
from baxter_push.learning.settings import QLearning
from baxter_push.learning.stage import Stage
from baxter_push.policy.description import KEYPOINTS, describe
from baxter_push.policy.networks import PixelNetwork
from baxter_push.sim.settings import WorldSettings
from baxter_push.task.rules import Outcome

_ROUND = 16


class _Unfinished:
    """The running episodes, held until their outcome says whether to keep them."""

    def __init__(self, count: int, longest: int, frame: np.dtype) -> None:
        self._frame = frame
        self._frames = np.zeros((count, longest, frame.itemsize), np.uint8)
        self._actions, self._lengths = np.zeros((count, longest), int), np.zeros(count, int)
        self._rewards, self._strayed = np.zeros((count, longest), np.float32), np.zeros((count, longest), bool)

    def begin_step(self, frames: np.ndarray, actions: np.ndarray, strayed: np.ndarray) -> None:
        at = np.arange(len(frames)), self._lengths
        self._frames[at] = frames.view(np.uint8).reshape(len(frames), -1)
        self._actions[at], self._strayed[at] = actions, strayed

    def end_step(self, rewards: np.ndarray) -> None:
        self._rewards[np.arange(len(rewards)), self._lengths] = rewards
        self._lengths += 1

    def take(self, index: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        at = index, slice(self._lengths[index])
        self._lengths[index] = 0
        return self._frames[at].view(self._frame)[:, 0], self._actions[at], self._rewards[at], self._strayed[at]

    def state_dict(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            getattr(self, name)[:] = value


class DqnStage(Stage):
    name = "dqn"

    def __init__(
        self,
        network: nn.Module,
        world: World,
        observer: StateObserver,
        rules: WorldSettings,
        settings: QLearning,
        rng: np.random.Generator,
    ) -> None:
        super().__init__(next(network.parameters()).device, rng)
        self.total, self.world, self.learner = settings.steps, world, QLearner(network, settings)
        self.replay = Replay(observer.frame, settings)
        self._observer, self._settings, self._geometry = observer, settings, rules.task
        self._unfinished = _Unfinished(len(world.scenes), rules.rules.max_actions, observer.frame)
        self.parts = {"learner": self.learner, "replay": self.replay, "world": world, "running": self._unfinished}

    def metrics(self) -> dict[str, float]:
        return {**super().metrics(), "balance": self.replay.balance}

    def advance(self) -> None:
        self._observer.shuffle(self.rng)
        rate, losses = self._settings.updates_per_step, []
        for _ in range(_ROUND):
            if self.done < self.total:
                owed = math.floor((self.done + len(self.world.scenes)) * rate) - math.floor(self.done * rate)
                self._act()
                if len(self.replay) >= self._settings.optimiser.batch:
                    losses += [self._learn() for _ in range(owed)]
        if losses:
            self.loss = torch.stack(losses).mean().item()

    def _act(self) -> None:
        world, exploration = self.world, self._settings.exploration
        frames = self._observer.frames(world)
        with torch.no_grad(), self.learner.optimiser.precision():
            values = self.learner.target(self.tensor(self._observer.observe(frames, self.rng).inputs))
        greedy = values.argmax(1).cpu().numpy()
        exploiting = self.rng.random(len(frames)) < exploit_probability(self.episodes, exploration)
        actions = np.where(exploiting, greedy, explore(world.scenes, exploration, self.rng))
        self._unfinished.begin_step(frames, actions, (actions != greedy) & self._settings.cut_returns)
        rewards, outcomes = world.step(actions)
        self._unfinished.end_step(rewards)
        ended = self.count_endings(outcomes)
        for index in np.flatnonzero(ended).tolist():
            self.replay.add(*self._unfinished.take(index), bool(outcomes[index] == Outcome.SUCCESS), self.rng)
            self.learner.passed("episode")
        world.reset(ended)
        self.done += len(frames)

    def _learn(self) -> torch.Tensor:
        learner, network, settings = self.learner, self.learner.primary, self._settings
        batch = self.replay.sample(settings.optimiser.batch, self.rng)
        now, later = (self._observer.observe(frames, self.rng) for frames in (batch.frames, batch.next_frames))
        inputs = self.tensor(now.inputs)
        with learner.optimiser.precision():
            targets = learner.targets(
                self.tensor(batch.returns), self.tensor(batch.discounts), self.tensor(later.inputs)
            )
            sight = network.encoder(inputs) if isinstance(network, PixelNetwork) and settings.sight_weight else None
            values = network(inputs) if sight is None else network(inputs, sight)
        loss = total = learner.loss(values, self.tensor(batch.actions), targets)
        if isinstance(network, PixelNetwork) and sight is not None:
            shown = inputs.new_ones((len(inputs), len(KEYPOINTS)), dtype=torch.bool)
            truth = self.tensor(describe(now.apparent_scenes(self._geometry), self._geometry))
            total = loss + settings.sight_weight * encoder_loss(network.encoder, sight, truth, shown)
        learner.update(total, self.done / self.total)
        return loss.detach()
