"""Teaching the pixel network from a teacher that knows the state (DAgger), and teaching its eye to see."""

from __future__ import annotations

from typing import Any, Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from baxter_push.learning.encoder_labels import as_it_appears, blind, encoder_loss
from baxter_push.learning.optimiser import Optimiser
from baxter_push.learning.settings import Distillation
from baxter_push.learning.stage import Stage
from baxter_push.policy.description import describe
from baxter_push.policy.networks import PixelNetwork
from baxter_push.sim.appearance import draw_appearances
from baxter_push.sim.renderer import Renderer
from baxter_push.sim.settings import WorldSettings
from baxter_push.sim.simulator import Simulator
from baxter_push.task.geometry import ACTION_COUNT

Teacher = Callable[[np.ndarray], Tensor]  # From scenes to Q-values.
_ROUND = 16
_BLIND_SHARE = 0.03
_RANDOM_SHARE = 0.04
_GUIDED_UNTIL = 0.15
_HARD_ROUNDS = 30


def state_teacher(network: nn.Module, world: WorldSettings) -> Teacher:
    device = next(network.parameters()).device
    return lambda scenes: network(torch.from_numpy(describe(scenes, world.task)).to(device))


class _HardScenes:
    """A ring of the scenes where the student's choice cost most."""

    def __init__(self, first: np.ndarray, size: int) -> None:
        self.scenes, self._next = np.resize(first, size), 0

    def add(self, scenes: np.ndarray) -> None:
        self.scenes[(self._next + np.arange(len(scenes))) % len(self.scenes)] = scenes
        self._next = (self._next + len(scenes)) % len(self.scenes)

    def state_dict(self) -> dict[str, Any]:
        return {"scenes": self.scenes.view(np.uint8), "next": self._next}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.scenes.view(np.uint8)[:], self._next = state["scenes"], state["next"]


class DistillationStage(Stage):
    """The student drives, so it is taught in the states that its own mistakes lead to. No picture is used twice.

    With an ``imitation_weight`` of 0 only the eye learns, and the teacher drives.
    """

    name = "distillation"

    def __init__(
        self,
        student: PixelNetwork,
        teacher: Teacher,
        world: WorldSettings,
        settings: Distillation,
        rng: np.random.Generator,
    ) -> None:
        super().__init__(next(student.parameters()).device, rng)
        self.total, self.student, self.renderer = settings.updates, student, Renderer(world.task)
        self._teacher, self._world, self._settings = teacher, world, settings
        self._optimiser = Optimiser([p for p in student.parameters() if p.requires_grad], settings.optimiser)
        size = _ROUND * settings.optimiser.batch
        self._revisits = int(size * settings.hard_share)
        self.simulator = Simulator(world, size - self._revisits, rng)
        self._hard = _HardScenes(self.simulator.scenes, _HARD_ROUNDS * size)
        self.parts = {"student": student, "descent": self._optimiser, "world": self.simulator, "hard": self._hard}

    def appearances(self, count: int) -> np.ndarray:
        return draw_appearances(count, self._world.task, self._world.look, self.rng)

    def advance(self) -> None:
        simulator, rng, geometry = self.simulator, self.rng, self._world.task
        if not self.done:
            self._stagger()
        revisited = self._hard.scenes.take(rng.integers(len(self._hard.scenes), size=self._revisits))
        scenes = np.concatenate([simulator.scenes, revisited])
        appearances, drawn = self.appearances(len(scenes)), scenes.copy()
        shown = blind(drawn, appearances, _BLIND_SHARE, rng)
        apparent = as_it_appears(scenes, appearances["projection"], geometry)
        with torch.no_grad():
            wanted = self._teacher(apparent)
        truth, shown_here, values = self.tensor(describe(apparent, geometry)), self.tensor(shown), wanted.clone()
        losses = []
        for first in range(min(_ROUND, self.total - self.done)):
            batch = slice(first, None, _ROUND)
            pictures = self.tensor(self.renderer.render(drawn[batch].copy(), appearances[batch].copy()))
            loss, values[batch] = self._assess(pictures, truth[batch], shown_here[batch], wanted[batch])
            self._optimiser.step(loss + self.extra_loss(), self.done / self.total)
            losses.append(loss.detach())
            self.done += 1
        self.loss = torch.stack(losses).mean().item()
        self._drive(scenes, wanted.cpu().numpy(), values.cpu().numpy(), np.asarray(shown.all(axis=1)))

    def extra_loss(self) -> Tensor | float:
        return 0.0

    def _assess(self, pictures: Tensor, truth: Tensor, shown: Tensor, wanted: Tensor) -> tuple[Tensor, Tensor]:
        """The loss on a batch, and the values to drive by."""
        settings = self._settings
        with self._optimiser.precision():
            sight = self.student.encoder(pictures)
            values = self.student(pictures, sight) if settings.imitation_weight else wanted
        loss = encoder_loss(self.student.encoder, sight, truth, shown)
        if settings.imitation_weight:
            ours, theirs = ((q / settings.temperature).log_softmax(1) for q in (values, wanted))
            choice = F.kl_div(ours, theirs, reduction="none", log_target=True).sum(1)
            size = F.smooth_l1_loss(values, wanted, reduction="none", beta=0.2).mean(1)
            loss = loss + settings.imitation_weight * ((choice + size) * shown.all(1)).mean()
        return loss, values.detach()

    def _drive(self, scenes: np.ndarray, wanted: np.ndarray, values: np.ndarray, seen: np.ndarray) -> None:
        rng, count = self.rng, len(self.simulator.scenes)
        chosen, best = np.where(seen, values.argmax(1), wanted.argmax(1)), wanted.argmax(1)
        regret = wanted.max(1) - wanted[np.arange(len(wanted)), chosen]
        costly = np.flatnonzero(regret[:count] > self._settings.temperature)
        self._hard.add(scenes[costly])
        guided = rng.random(count) > self.done / self.total / _GUIDED_UNTIL
        self._step(np.where(guided, best[:count], chosen[:count]))

    def _step(self, actions: np.ndarray) -> None:
        random = self.rng.random(len(actions)) < _RANDOM_SHARE
        actions[random] = self.rng.integers(ACTION_COUNT, size=int(random.sum()))
        self.simulator.reset(self.count_endings(self.simulator.step(actions).outcomes))

    def _stagger(self) -> None:
        """Spread the episodes over their course, so that a batch is not all beginnings."""
        scenes, steps = self.simulator.scenes, 50
        for step in range(steps):
            with torch.no_grad():
                self._step(self._teacher(scenes).argmax(1).cpu().numpy())
            self.simulator.reset(np.arange(len(scenes)) % steps == step)
        self._hard.scenes[:] = np.resize(scenes, len(self._hard.scenes))
