"""Algorithm 1: act, curate, learn. The same loop serves the state, rendered pictures and a cell's camera."""

from __future__ import annotations

import math

import numpy as np
import torch
from torch import Tensor, nn

from baxter_push.learning.encoder_labels import encoder_loss
from baxter_push.learning.episode_buffer import EpisodeBuffer
from baxter_push.learning.exploration import exploit_probability, explore
from baxter_push.learning.map_lessons import MapLessons
from baxter_push.learning.observers import Observation, Observer, World
from baxter_push.learning.q_learning import QLearner
from baxter_push.learning.replay import Replay
from baxter_push.learning.settings import QLearning
from baxter_push.learning.stage import Stage, device_of
from baxter_push.policy.description import KEYPOINTS, describe
from baxter_push.policy.encoder import BaseEncoder, Encoding
from baxter_push.policy.map_encoder import MapEncoder
from baxter_push.policy.networks import PixelNetwork
from baxter_push.sim.appearance import draw_appearances
from baxter_push.sim.settings import FULL_RANDOMISATION, MAP_PRACTICE, WorldSettings
from baxter_push.task.rules import Outcome

_STEPS_PER_ROUND = 16  # Of every environment.
# A map encoder that learns from pixels goes on with its own lessons too, or it would forget strangers and hands.
_LESSON_BATCH = 16
_LESSON_WEIGHT = 0.05
_LESSON_LOOK = FULL_RANDOMISATION.overlaid(MAP_PRACTICE)


class DqnStage(Stage):
    """Deep Q-learning, with curated replay and exploration by the potential field. ``done`` counts transitions.

    Args:
        network: From the observer's inputs to Q-values, shape (n, 5). It becomes the primary network.
        world: The episodes to act in.
        observer: What is stored of the world, and how the network reads it.
        world_settings: Those that ``world`` was made with.
        settings: The learner's.
        rng: For exploration, curation and sampling.
    """

    name = "dqn"

    def __init__(
        self,
        network: nn.Module,
        world: World,
        observer: Observer,
        world_settings: WorldSettings,
        settings: QLearning,
        rng: np.random.Generator,
    ) -> None:
        super().__init__(device_of(network), rng)
        self.total = settings.steps
        self.world = world
        self.learner = QLearner(network, settings)
        self.replay = Replay(observer.frame, settings)
        self._observer = observer
        self._settings = settings
        self._geometry = world_settings.task
        self._palette = world_settings.palette
        has_maps = isinstance(network, PixelNetwork) and isinstance(network.encoder, MapEncoder)
        self._lessons = MapLessons(world_settings, rng) if has_maps else None
        self._running = EpisodeBuffer(len(world.scenes), world_settings.rules.max_actions, observer.frame)
        self.parts = {"learner": self.learner, "replay": self.replay, "world": world, "running": self._running}

    def metrics(self) -> dict[str, float]:
        return {**super().metrics(), "balance": self.replay.balance}

    def advance(self) -> None:
        self._observer.start_round(self.rng)
        losses = []
        for _ in range(_STEPS_PER_ROUND):
            if self.finished:
                break
            updates_before = self._updates_due()
            self._act()
            if len(self.replay) < self._settings.optimiser.batch:
                continue
            for _ in range(self._updates_due() - updates_before):
                losses.append(self._learn())
        if losses:
            self.loss = torch.stack(losses).mean().item()

    def _updates_due(self) -> int:
        return math.floor(self.done * self._settings.updates_per_step)

    def _act(self) -> None:
        """Take one step in every environment, and offer the episodes that end to the replay."""
        frames = self._observer.frames(self.world)
        greedy = self._greedy_actions(frames)
        actions = self._with_exploration(greedy)
        strayed = (actions != greedy) & self._settings.cut_returns
        self._running.begin_step(frames, actions, strayed)
        rewards, outcomes = self.world.step(actions)
        self._running.end_step(rewards)

        ended = self.count_endings(outcomes)
        for environment in np.flatnonzero(ended).tolist():
            episode = self._running.take(environment)
            success = bool(outcomes[environment] == Outcome.SUCCESS)
            self.replay.add(*episode, success, self.rng)
            self.learner.passed("episode")
        self.world.reset(ended)
        self.done += len(frames)

    def _greedy_actions(self, frames: np.ndarray) -> np.ndarray:
        inputs = self.tensor(self._observer.observe(frames, self.rng).inputs)
        with torch.no_grad(), self.learner.optimiser.precision():
            values = self.learner.target(inputs)
        return values.argmax(1).cpu().numpy()

    def _with_exploration(self, greedy: np.ndarray) -> np.ndarray:
        exploration = self._settings.exploration
        exploiting = self.rng.random(len(greedy)) < exploit_probability(self.episodes, exploration)
        exploring_actions = explore(self.world.scenes, exploration, self.rng)
        return np.where(exploiting, greedy, exploring_actions)

    def _learn(self) -> Tensor:
        """Update the network on one batch from the replay, and return its Q-learning loss."""
        learner = self.learner
        network = learner.primary
        batch = self.replay.sample(self._settings.optimiser.batch, self.rng)
        now = self._observer.observe(batch.frames, self.rng)
        later = self._observer.observe(batch.next_frames, self.rng)
        inputs = self.tensor(now.inputs)
        encoder = self._labelled_encoder()

        with learner.optimiser.precision():
            targets = learner.targets(
                self.tensor(batch.returns), self.tensor(batch.discounts), self.tensor(later.inputs)
            )
            if encoder is None:
                values = network(inputs)
            else:
                encoding = encoder(inputs)
                values = network(inputs, encoding)
        q_loss = learner.loss(values, self.tensor(batch.actions), targets)
        loss = q_loss
        if encoder is not None:
            loss = q_loss + self._settings.sight_weight * self._encoder_loss(encoder, encoding, now)
        if self._lessons is not None:
            loss = loss + _LESSON_WEIGHT * self._lesson_loss(self._lessons, now.scenes[:_LESSON_BATCH])
        learner.update(loss, self.done / self.total)
        return q_loss.detach()

    def _lesson_loss(self, lessons: MapLessons, scenes: np.ndarray) -> Tensor:
        network = self.learner.primary
        assert isinstance(network, PixelNetwork)
        appearances = draw_appearances(len(scenes), self._geometry, _LESSON_LOOK, self.rng, self._palette)
        return lessons.loss(network.encoder, lessons.stage(scenes, appearances), self.learner.optimiser.precision())

    def _labelled_encoder(self) -> BaseEncoder | None:
        """The encoder that learns from the ground truth as well, if there is one."""
        network = self.learner.primary
        if isinstance(network, PixelNetwork) and self._settings.sight_weight:
            return network.encoder
        return None

    def _encoder_loss(self, encoder: BaseEncoder, encoding: Encoding, observation: Observation) -> Tensor:
        scenes = observation.apparent_scenes(self._geometry)
        ground_truth = self.tensor(describe(scenes, self._geometry))
        shown = torch.ones((len(scenes), len(KEYPOINTS)), dtype=torch.bool, device=self.device)
        return encoder_loss(encoder, encoding, ground_truth, shown)
