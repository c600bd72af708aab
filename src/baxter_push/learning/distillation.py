"""Teaching the pixel network from a teacher that knows the state (DAgger), and its keypoint encoder from labels."""

from __future__ import annotations

from typing import Any, Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from baxter_push.learning.encoder_labels import as_it_appears, blind, encoder_loss
from baxter_push.learning.map_lessons import MapLessons
from baxter_push.learning.optimiser import Optimiser
from baxter_push.learning.settings import Distillation
from baxter_push.learning.stage import Stage, device_of
from baxter_push.policy.description import describe
from baxter_push.policy.map_encoder import MapEncoder
from baxter_push.policy.networks import PixelNetwork
from baxter_push.sim.appearance import draw_appearances
from baxter_push.sim.renderer import Renderer
from baxter_push.sim.settings import WorldSettings
from baxter_push.sim.simulator import Simulator
from baxter_push.task.geometry import ACTION_COUNT

Teacher = Callable[[np.ndarray], Tensor]  # From scenes (n,) to Q-values (n, 5).

_UPDATES_PER_ROUND = 16
_BLIND_SHARE = 0.03  # Of the pictures are spoiled, to teach that nothing can be seen.
_RANDOM_SHARE = 0.04  # Of the actions.
_GUIDED_UNTIL = 0.15  # The share of the stage over which the teacher hands the actions over to the student.
_HARD_ROUNDS = 30  # The ring of hard scenes holds as many as this many rounds draw.
_STAGGER_STEPS = 50  # About an episode's length.
_VALUE_HUBER_WIDTH = 0.2  # In units of Q.


def state_teacher(network: nn.Module, world: WorldSettings) -> Teacher:
    """A teacher that reads the ground truth.

    Args:
        network: From scenes' descriptions to Q-values.
        world: It gives the geometry to describe the scenes in.
    """
    device = device_of(network)

    def teacher(scenes: np.ndarray) -> Tensor:
        descriptions = torch.from_numpy(describe(scenes, world.task))
        return network(descriptions.to(device))

    return teacher


class _HardScenes:
    """A ring of the scenes where the student's choice cost most."""

    def __init__(self, first: np.ndarray, size: int) -> None:
        self.scenes = np.resize(first, size)
        self._next = 0

    def add(self, scenes: np.ndarray) -> None:
        slots = (self._next + np.arange(len(scenes))) % len(self.scenes)
        self.scenes[slots] = scenes
        self._next = (self._next + len(scenes)) % len(self.scenes)

    def sample(self, count: int, rng: np.random.Generator) -> np.ndarray:
        return self.scenes.take(rng.integers(len(self.scenes), size=count))

    def state_dict(self) -> dict[str, Any]:
        return {"scenes": self.scenes.view(np.uint8), "next": self._next}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.scenes.view(np.uint8)[:] = state["scenes"]
        self._next = state["next"]


class DistillationStage(Stage):
    """The student acts, so it is taught in the states that its own mistakes lead to. No picture is used twice.

    With an ``imitation_weight`` of 0 only the encoder learns, and the teacher acts. A map encoder always learns that
    way, from ``MapLessons``. ``done`` counts updates.

    Args:
        student: Those of its parameters that require gradients are trained.
        teacher: It gives the Q-values to imitate.
        world: The episodes to learn in, and how much their appearance varies.
        settings: The stage's.
        rng: For scenes, appearances and actions.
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
        super().__init__(device_of(student), rng)
        self.total = settings.updates
        self.student = student
        self.renderer = Renderer(world.task)
        self._teacher = teacher
        self._world = world
        self._settings = settings
        trained = [parameter for parameter in student.parameters() if parameter.requires_grad]
        self._optimiser = Optimiser(trained, settings.optimiser)
        scenes_per_round = _UPDATES_PER_ROUND * settings.optimiser.batch
        self._lessons = MapLessons(world, rng) if isinstance(student.encoder, MapEncoder) else None
        self._revisits = 0 if self._lessons else int(scenes_per_round * settings.hard_share)
        self.simulator = Simulator(world, scenes_per_round - self._revisits, rng)
        self._hard = _HardScenes(self.simulator.scenes, _HARD_ROUNDS * scenes_per_round)
        self.parts = {"student": student, "descent": self._optimiser, "world": self.simulator, "hard": self._hard}

    def appearances(self, count: int) -> np.ndarray:
        """Draw the appearances of one round's pictures. A subclass may make them more like its camera's.

        Args:
            count: How many.
        """
        return draw_appearances(count, self._world.task, self._world.look, self.rng, self._world.palette)

    def extra_loss(self) -> Tensor | float:
        """What a subclass adds to the loss of each update."""
        return 0.0

    def advance(self) -> None:
        if self.done == 0:
            self._stagger()
        if self._lessons:
            self._teach_maps(self._lessons)
        else:
            self._teach_keypoints()

    def _batches(self) -> list[slice]:
        """The rows of a round's scenes that each of its updates takes."""
        updates = min(_UPDATES_PER_ROUND, self.total - self.done)
        return [slice(first, None, _UPDATES_PER_ROUND) for first in range(updates)]

    def _update(self, loss: Tensor) -> Tensor:
        self._optimiser.step(loss + self.extra_loss(), self.done / self.total)
        self.done += 1
        return loss.detach()

    def _teach_maps(self, lessons: MapLessons) -> None:
        scenes = self.simulator.scenes
        staged = lessons.stage(scenes, self.appearances(len(scenes)))
        losses = []
        for batch in self._batches():
            loss = lessons.loss(self.student.encoder, staged.take(batch), self._optimiser.precision())
            losses.append(self._update(loss))
        self.loss = torch.stack(losses).mean().item()
        with torch.no_grad():
            self._step(self._teacher(scenes).argmax(1).cpu().numpy())

    def _teach_keypoints(self) -> None:
        geometry = self._world.task
        scenes = np.concatenate([self.simulator.scenes, self._hard.sample(self._revisits, self.rng)])
        appearances = self.appearances(len(scenes))
        drawn_scenes = scenes.copy()
        shown = blind(drawn_scenes, appearances, _BLIND_SHARE, self.rng)

        apparent_scenes = as_it_appears(scenes, appearances["projection"], geometry)
        ground_truth = self.tensor(describe(apparent_scenes, geometry))
        shown_on_device = self.tensor(shown)
        with torch.no_grad():
            teacher_values = self._teacher(apparent_scenes)
        student_values = teacher_values.clone()

        losses = []
        for batch in self._batches():
            pictures = self.tensor(self.renderer.render(drawn_scenes[batch].copy(), appearances[batch].copy()))
            loss, values = self._assess(pictures, ground_truth[batch], shown_on_device[batch], teacher_values[batch])
            student_values[batch] = values
            losses.append(self._update(loss))
        self.loss = torch.stack(losses).mean().item()

        running = slice(len(self.simulator.scenes))
        visible = np.asarray(shown[running].all(axis=1))
        self._act(teacher_values[running].cpu().numpy(), student_values[running].cpu().numpy(), visible)

    def _assess(
        self, pictures: Tensor, ground_truth: Tensor, shown: Tensor, teacher_values: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The loss on a batch, and the Q-values to act by."""
        imitation_weight = self._settings.imitation_weight
        with self._optimiser.precision():
            encoding = self.student.encoder(pictures)
            values = self.student(pictures, encoding) if imitation_weight else teacher_values
        loss = encoder_loss(self.student.encoder, encoding, ground_truth, shown)
        if imitation_weight:
            imitation_losses = self._imitation_losses(values, teacher_values)
            loss = loss + imitation_weight * (imitation_losses * shown.all(1)).mean()
        return loss, values.detach()

    def _imitation_losses(self, values: Tensor, teacher_values: Tensor) -> Tensor:
        """For each picture: the divergence between the two softened choices, plus the error in the values."""
        log_choice = (values / self._settings.temperature).log_softmax(1)
        teacher_log_choice = (teacher_values / self._settings.temperature).log_softmax(1)
        divergence = F.kl_div(log_choice, teacher_log_choice, reduction="none", log_target=True).sum(1)
        value_error = F.smooth_l1_loss(values, teacher_values, reduction="none", beta=_VALUE_HUBER_WIDTH).mean(1)
        return divergence + value_error

    def _act(self, teacher_values: np.ndarray, student_values: np.ndarray, visible: np.ndarray) -> None:
        """Step the running episodes, and keep the scenes in which the student chose badly."""
        count = len(teacher_values)
        best = teacher_values.argmax(1)
        chosen = np.where(visible, student_values.argmax(1), best)
        regret = teacher_values.max(1) - teacher_values[np.arange(count), chosen]
        self._hard.add(self.simulator.scenes[regret > self._settings.temperature])
        guided = self.rng.random(count) > self.done / self.total / _GUIDED_UNTIL
        self._step(np.where(guided, best, chosen))

    def _step(self, actions: np.ndarray) -> None:
        at_random = self.rng.random(len(actions)) < _RANDOM_SHARE
        actions[at_random] = self.rng.integers(ACTION_COUNT, size=np.count_nonzero(at_random))
        outcomes = self.simulator.step(actions).outcomes
        self.simulator.reset(self.count_endings(outcomes))

    def _stagger(self) -> None:
        """Spread the episodes over their course, so that a batch is not all beginnings."""
        scenes = self.simulator.scenes
        restart_steps = np.arange(len(scenes)) % _STAGGER_STEPS
        for step in range(_STAGGER_STEPS):
            with torch.no_grad():
                values = self._teacher(scenes)
            self._step(values.argmax(1).cpu().numpy())
            self.simulator.reset(restart_steps == step)
        self._hard.scenes[:] = np.resize(scenes, len(self._hard.scenes))
