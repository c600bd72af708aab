"""The stages that the settings call for, and the network that they are working on."""

from __future__ import annotations

from typing import Callable, ContextManager

import numpy as np
import torch
from torch import nn

from baxter_push.envs.cell_world import CellWorld
from baxter_push.errors import InputError
from baxter_push.learning import own_network
from baxter_push.learning.determinism import seeded
from baxter_push.learning.distillation import DistillationStage, state_teacher
from baxter_push.learning.dqn import DqnStage
from baxter_push.learning.observers import CameraObserver, Observer, RenderingObserver, StateObserver, World
from baxter_push.learning.optimiser import choose_device
from baxter_push.learning.settings import TrainingSettings
from baxter_push.learning.stage import Stage
from baxter_push.learning.streams import Stream, generator, torch_seed
from baxter_push.learning.validation import Validation
from baxter_push.policy.networks import PixelNetwork
from baxter_push.policy.policy import ARRIVAL_SHARE, Policy, PolicyInfo
from baxter_push.policy.state_network import StateNetwork
from baxter_push.sim.settings import WorldSettings
from baxter_push.sim.simulator import Simulator
from baxter_push.sim.viewer import Viewer
from baxter_push.task.pushing import RewardFunction

# Makes the world that the learner acts in, when that is a cell and not the built-in simulator.
WorldMaker = Callable[[WorldSettings, np.random.Generator], CellWorld]
# Of the success radius. The encoder's episodes run on past a success, or it would never see a cube that has arrived.
_ENCODER_RADIUS_SHARE = 0.5


class Recipe:
    """Deep Q-learning, then distillation.

    From the state, Q-learning makes a teacher, and distillation makes the pixel network. From pixels, Q-learning
    makes the Q-values itself. What is left is then to teach the keypoint encoder to report arrival and blindness.
    A user's own network has no such encoder, so it has only the first stage.

    Args:
        settings: The run's.
        start: The policy to start from, or None for random weights.
        make_world: Makes the cell's world to learn in, or None for the built-in simulator.
        make_network: Makes the user's own network, or None for the one that the settings describe.
        reward: The user's own reward in the built-in simulator. A cell's world comes with its own.

    Attributes:
        network: The network that takes pictures. It has all that was learned once every stage has finished.
        stages: In the order that they are worked through.
        cell_world: What ``make_world`` made, or None.
        starts_from_shipped_encoder: Whether the encoder's first weights are the shipped policy's.

    Raises:
        InputError: If the arguments and settings do not go together.
    """

    def __init__(
        self,
        settings: TrainingSettings,
        start: Policy | None = None,
        make_world: WorldMaker | None = None,
        *,
        make_network: own_network.NetworkMaker | None = None,
        reward: RewardFunction | None = None,
    ) -> None:
        self.settings = settings
        self.has_own_network = make_network is not None
        self._practice = settings.practice_world
        self._start = start
        self.starts_from_shipped_encoder = False
        self._encoder_is_ready = False
        self._from_state = settings.dqn.observe == "state"
        if self._from_state and make_world:
            raise InputError("a cell teaches through its camera: set dqn.observe to pixels")

        device = choose_device(settings.device)
        with seeded(settings.seed, device):
            self.network = self._make_network(make_network).to(device)
            primary = self._make_state_network().to(device) if self._from_state else self.network

        rng = generator(settings.seed, Stream.Q_LEARNING)
        self.cell_world = make_world(self._practice, rng) if make_world else None
        world: World = self.cell_world or Simulator(self._practice, settings.dqn.environments, rng, reward)
        self._dqn = DqnStage(primary, world, self._make_observer(), self._practice, settings.dqn, rng)
        self.stages: list[Stage] = [self._dqn]

        self._distillation = None
        if self._distillation_updates:
            self._distillation = self._make_distillation()
            self.stages.append(self._distillation)
        self._validation = Validation(settings, self.cell_world)

    @property
    def _pixel_network(self) -> PixelNetwork:
        """``network``, where it is known to be one of ours."""
        assert isinstance(self.network, PixelNetwork)
        return self.network

    def _make_network(self, make_network: own_network.NetworkMaker | None) -> nn.Module:
        if make_network is not None:
            own_network.check_settings(self.settings)
            return own_network.build(make_network)
        architecture = self.settings.network if self._start is None else self._start.info.network
        network = PixelNetwork(self.settings.task, architecture)
        network.look_for(self.settings.palette)
        if self._start is not None:
            network.load_state_dict(self._start.network.state_dict())
            self._encoder_is_ready = self._start.maps_table
        elif self.settings.distillation.from_shipped:
            shipped = Policy.load()
            if (architecture.kind, architecture.channels) == ("map", shipped.info.network.channels):
                network.encoder.load_state_dict(shipped.network.encoder.state_dict())
                self.starts_from_shipped_encoder = True
                self._encoder_is_ready = shipped.geometry.looks_like(self.settings.task)
        if architecture.kind == "map" and not self._from_state and not self._encoder_is_ready:
            raise InputError("Q-learning from pixels cannot teach a map encoder: set network.kind to keypoint")
        return network

    @property
    def _distillation_updates(self) -> int:
        settings = self.settings.distillation
        if self.has_own_network:
            return 0
        if settings.updates or self._encoder_is_ready or not self._from_state:
            return settings.updates
        return settings.updates_if_new

    def _make_state_network(self) -> StateNetwork:
        network = StateNetwork(self.settings.task, self._pixel_network.architecture.hidden)
        head = self._pixel_network.head
        if self._start and isinstance(head, StateNetwork):
            network.load_state_dict(head.state_dict())
        return network

    def _make_observer(self) -> Observer:
        if self._from_state:
            return StateObserver(self.settings.task)
        if self.cell_world:
            return CameraObserver()
        return RenderingObserver(self._practice)

    def _make_distillation(self) -> DistillationStage:
        student = self._pixel_network
        learned = self._dqn.learner.target
        settings = self.settings.distillation.overlaid({"updates": self._distillation_updates})
        rng = generator(self.settings.seed, Stream.DISTILLATION)
        if self._from_state:
            return DistillationStage(student, state_teacher(learned, self._practice), self._practice, settings, rng)
        if student.convolutions is None:
            raise InputError("a map or keypoint network that learns from pixels needs distillation.updates set to 0")

        viewer = Viewer(1, self.settings.world, generator(self.settings.seed, Stream.TEACHER_PICTURES))

        def teacher(scenes: np.ndarray) -> torch.Tensor:
            return learned(self._dqn.tensor(viewer.pictures(scenes)))

        radius = _ENCODER_RADIUS_SHARE * self._practice.rules.success_radius
        world = self._practice.overlaid({"rules": {"success_radius": radius}})
        encoder_only = settings.overlaid({"imitation_weight": 0})
        return DistillationStage(student, teacher, world, encoder_only, rng)

    @property
    def stage(self) -> Stage | None:
        """The first stage that has work left, or None."""
        for stage in self.stages:
            if not stage.finished:
                return stage
        return None

    def advance(self, stage: Stage) -> None:
        """Do one round of work.

        Args:
            stage: The one that ``stage`` gives.
        """
        with self._seeded(stage):
            stage.advance()
        if stage is self._dqn and stage.finished:
            self._keep_what_was_learned()

    def _seeded(self, stage: Stage) -> ContextManager[None]:
        return seeded(torch_seed(self.settings.seed, stage.done), stage.device)

    def _keep_what_was_learned(self) -> None:
        """Copy Q-learning's target network into ``network``, or into its head if that reads descriptions."""
        learned = self._dqn.learner.target.state_dict()
        if not self._from_state:
            self.network.load_state_dict(learned)
        elif isinstance(self._pixel_network.head, StateNetwork):
            self._pixel_network.head.load_state_dict(learned)

    def acting_network(self, stage: Stage | None) -> nn.Module:
        """The network that chooses a stage's greedy actions.

        Args:
            stage: One of ``stages``, or None for the finished run.
        """
        if stage is self._dqn or self.has_own_network:
            return self._dqn.learner.target
        return self.network

    def policy(self, command: str) -> Policy | None:
        """The pixel policy so far. It is None while there is only a teacher, and for a user's own network.

        Args:
            command: How the run was started, which the policy records.
        """
        network = self.acting_network(self.stage)
        if self.has_own_network or not isinstance(network, PixelNetwork):
            return None
        info = PolicyInfo(
            task=self.settings.task,
            network=network.architecture,
            arrival_radius=ARRIVAL_SHARE * self.settings.rules.success_radius,
            command=command,
            palette=self.settings.palette,
            view=self._start.info.view if self._start else None,
        )
        return Policy(network, info)

    def validate(self, stage: Stage) -> float:
        """A stage's greedy success rate in the simulator that Q-learning acts in, on scenes kept for the purpose.

        Args:
            stage: One of ``stages``.
        """
        with self._seeded(stage):
            return self._validation.success_rate(self.acting_network(stage), self._dqn.learner.optimiser.precision())

    def start_value(self) -> float:
        """Q-learning's mean value of an episode's first state."""
        with self._seeded(self._dqn):
            return self._validation.start_value(self._dqn.learner.target)

    def preview(self) -> np.ndarray:
        """A picture of one running episode: RGB uint8, shape (128, 128, 3)."""
        if self._distillation and self._dqn.finished:
            scenes = self._distillation.simulator.scenes
        elif self.cell_world:
            return self.cell_world.pictures[0]
        else:
            scenes = self._dqn.world.scenes
        return Viewer(1, self._practice, np.random.default_rng()).pictures(scenes[:1])[0]
