"""The stages that the settings call for, and the policy that they are working on."""

from __future__ import annotations

from typing import Callable

import numpy as np
import torch
from torch import nn

from baxter_push.envs.cell_world import CellWorld
from baxter_push.envs.rollout import Controller, greedy, play
from baxter_push.errors import InputError
from baxter_push.learning.distillation import DistillationStage, state_teacher
from baxter_push.learning.dqn import DqnStage
from baxter_push.learning.observers import CameraObserver, RenderingObserver, StateObserver
from baxter_push.learning.optimiser import choose_device
from baxter_push.learning.settings import TrainingSettings
from baxter_push.learning.stage import Stage
from baxter_push.policy.networks import PixelNetwork, StateNetwork
from baxter_push.policy.policy import ARRIVAL_SHARE, Policy, PolicyInfo
from baxter_push.sim.settings import WorldSettings
from baxter_push.sim.simulator import Simulator
from baxter_push.sim.viewer import Viewer
from baxter_push.task.generation import draw_scenes

# Makes the world that the learner acts in, when that is a cell and not the built-in simulator.
WorldMaker = Callable[[WorldSettings, np.random.Generator], CellWorld]
_START_SCENES = 64
# Of the success radius. The eye's episodes run on past a success, or it would never see a cube that has arrived.
_EYE_RADIUS_SHARE = 0.5


class Recipe:
    """Deep Q-learning, then distillation.

    From the state, Q-learning makes a teacher, and distillation makes the pixel network. From pixels, Q-learning
    makes the Q-values itself. What is left is then to teach the eye to report arrival and blindness.
    """

    def __init__(
        self, settings: TrainingSettings, start: Policy | None = None, make_world: WorldMaker | None = None
    ) -> None:
        self.settings, self._practice, self._start = settings, settings.practice_world, start
        self._from_state = settings.dqn.observe == "state"
        if self._from_state and make_world:
            raise InputError("a cell teaches through its camera: set dqn.observe to pixels")
        torch.manual_seed(settings.seed)
        device = choose_device(settings.device)
        self.network = PixelNetwork(settings.task, start.info.network if start else settings.network).to(device)
        if start:
            self.network.load_state_dict(start.network.state_dict())
        self._dqn = self._q_learning(make_world, device)
        self.stages: list[Stage] = [self._dqn]
        self._distillation = self._distilling() if settings.distillation.updates else None
        self.stages += filter(None, [self._distillation])
        self._validation = draw_scenes(settings.validation_episodes, settings.task, settings.scenes, self._rng(2))

    def _rng(self, purpose: int) -> np.random.Generator:
        return np.random.default_rng([self.settings.seed, purpose])

    def _q_learning(self, make_world: WorldMaker | None, device: torch.device) -> DqnStage:
        settings, rng = self.settings, self._rng(0)
        network: nn.Module = self.network
        observer: StateObserver = CameraObserver(settings.task) if make_world else RenderingObserver(self._practice)
        if self._from_state:
            network = StateNetwork(settings.task, self.network.architecture.hidden).to(device)
            observer = StateObserver(settings.task)
            if self._start and isinstance(self.network.head, StateNetwork):
                network.load_state_dict(self.network.head.state_dict())
        self.cell_world = make_world(self._practice, rng) if make_world else None
        world = self.cell_world or Simulator(self._practice, settings.dqn.environments, rng)
        return DqnStage(network, world, observer, self._practice, settings.dqn, rng)

    def _distilling(self) -> DistillationStage:
        learned, settings = self._dqn.learner.target, self.settings.distillation
        world = self._practice
        if self._from_state:
            teacher = state_teacher(learned, self._practice)
        else:
            if self.network.convolutions is None:
                raise InputError("a keypoint network that learns from pixels needs distillation.updates set to 0")
            settings, viewer = settings.overlaid({"imitation_weight": 0}), Viewer(1, self.settings.world, self._rng(3))
            world = world.overlaid({"rules": {"success_radius": _EYE_RADIUS_SHARE * world.rules.success_radius}})

            def teacher(scenes: np.ndarray) -> torch.Tensor:
                return learned(self._dqn.tensor(viewer.pictures(scenes)))

        return DistillationStage(self.network, teacher, world, settings, self._rng(1))

    @property
    def stage(self) -> Stage | None:
        """The stage that has work left."""
        return next((stage for stage in self.stages if stage.done < stage.total), None)

    def advance(self, stage: Stage) -> None:
        stage.advance()
        if stage is self._dqn and stage.done >= stage.total:
            heir = self.network.head if self._from_state else self.network
            if type(heir) is type(self._dqn.learner.target):
                heir.load_state_dict(self._dqn.learner.target.state_dict())

    def policy(self, command: str) -> Policy | None:
        """The pixel policy so far, or None while there is only a teacher."""
        learning = self.stage is self._dqn
        if learning and self._from_state:
            return None
        network = self._dqn.learner.target if learning else self.network
        assert isinstance(network, PixelNetwork)
        info = PolicyInfo(
            task=self.settings.task,
            network=network.architecture,
            arrival_radius=ARRIVAL_SHARE * self.settings.rules.success_radius,
            command=command,
            view=self._start.info.view if self._start else None,
        )
        return Policy(network, info)

    def validate(self, stage: Stage) -> float:
        """The stage's greedy success rate in the simulator that Q-learning acts in, on scenes kept for the purpose."""
        rng, world = self._rng(4), self.settings.world
        network = self._dqn.learner.target if stage is self._dqn else self.network

        def q_values(pictures: np.ndarray) -> np.ndarray:
            return network(stage.tensor(pictures)).cpu().numpy()

        if self.cell_world:
            with torch.no_grad():
                return self.cell_world.play(q_values, self._validation, world.rules).success_rate
        driver: Controller
        if isinstance(network, PixelNetwork):
            driver = greedy(Viewer(len(self._validation), world, rng), q_values)
        else:
            teacher = state_teacher(network, world)
            driver = lambda scenes, _: teacher(scenes).argmax(1).cpu().numpy()  # noqa: E731
        with torch.no_grad(), self._dqn.learner.optimiser.precision():
            return play(driver, self._validation, world, rng).success_rate

    def start_value(self) -> float:
        """The mean Q of the best action in an episode's first state. Far above the true return, it has diverged."""
        learner = self._dqn.learner
        scenes = self._validation[:_START_SCENES]
        with torch.no_grad():
            if self._from_state:
                values = state_teacher(learner.target, self._practice)(scenes)
            elif self.cell_world:
                values = learner.target(self._dqn.tensor(self.cell_world.pictures_of(scenes)))
            else:
                pictures = Viewer(len(scenes), self.settings.world, self._rng(5)).pictures(scenes)
                values = learner.target(self._dqn.tensor(pictures))
        return values.amax(1).mean().item()

    def preview(self) -> np.ndarray:
        """A picture of one running episode."""
        world = self._dqn.world if self.stage is self._dqn or not self._distillation else self._distillation.simulator
        if hasattr(world, "pictures"):
            return world.pictures[0]
        return Viewer(1, self._practice, np.random.default_rng()).pictures(world.scenes[:1])[0]
