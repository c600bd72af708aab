"""Settings of training. The learner's defaults are the paper's Table 1; a recipe is laid over them."""

from __future__ import annotations

from typing import Literal, Tuple

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from baxter_push.policy.architecture import Architecture
from baxter_push.settings import CountSpan, Length, Settings, Share
from baxter_push.sim.settings import WorldSettings


class Curation(Settings):
    """Algorithm 2."""

    enabled: bool = True
    balance: Tuple[Share, Share] = Field(
        default=(0.3, 0.7), description="The wanted share of experience from successes"
    )
    keep: Share = Field(default=0.1, description="P_store for the kind of episode that there is too much of")


class Exploration(Settings):
    """Section 4.2.2 and Eq. 13-16."""

    field: bool = Field(default=True, description="Sample by the potential field; otherwise uniformly")
    sigma: Length = 0.04
    skew: float = 0.75
    gain: NonNegativeFloat = Field(
        default=0.001, description="In cubic metres, as the slope of a density is per cubic metre"
    )
    episodes: CountSpan = Field(default=(200, 5000), description="K1 and K2: exploitation rises linearly between them")
    floor: Share = Field(default=0.0, description="The share of exploration that is left after K2")


class OptimiserSettings(Settings):
    rate: PositiveFloat = 1e-4
    anneal: bool = Field(default=False, description="Warm the rate up, then let it fall to nothing")
    matrix_rate: NonNegativeFloat = Field(
        default=0.0, description="If set, hidden layers take orthogonalised steps this big"
    )
    batch: int = Field(default=32, gt=0, le=8192)
    bfloat16: bool = Field(default=True, description="Compute in it where the hardware can; otherwise in float32")


class QLearning(Settings):
    observe: Literal["pixels", "state"] = "pixels"
    steps: PositiveInt = 600_000
    environments: int = Field(default=16, gt=0, le=4096)
    updates_per_step: PositiveFloat = Field(default=0.25, description="Gradient steps for each transition")
    replay: PositiveInt = 200_000
    discount: float = Field(default=0.99, gt=0, le=1)
    return_steps: int = Field(default=1, gt=0, le=64)
    cut_returns: bool = Field(default=False, description="End each return before an exploring action")
    double: bool = Field(
        default=False, description="The primary network picks the action that the target network values"
    )
    target_rate: float = Field(default=1e-3, gt=0, le=1)
    target_follows: Literal["update", "episode"] = Field(default="update", description="When Eq. 12 is applied")
    sight_weight: NonNegativeFloat = Field(default=0.0, description="From pixels: the weight of the eye's own loss")
    optimiser: OptimiserSettings = OptimiserSettings()
    curation: Curation = Curation()
    exploration: Exploration = Exploration()


class Distillation(Settings):
    updates: NonNegativeInt = 1500
    temperature: PositiveFloat = 0.05
    imitation_weight: NonNegativeFloat = 1.0
    hard_share: float = Field(
        default=0.25, ge=0, le=0.9, description="Of each batch, from scenes that went wrong before"
    )
    optimiser: OptimiserSettings = OptimiserSettings(rate=3e-3, anneal=True, matrix_rate=0.01, batch=64)


class Practice(Settings):
    """Sections laid over the task's own while training, and never while scoring."""

    scenes: dict = {}
    rules: dict = {}
    physics: dict = {}
    disturbances: dict = {}
    look: dict = {}


class TrainingSettings(WorldSettings):
    seed: int = Field(default=0, ge=0, lt=2**32)
    device: Literal["auto", "cpu", "cuda"] = "auto"
    network: Architecture = Architecture()
    practice: Practice = Practice()
    dqn: QLearning = QLearning()
    distillation: Distillation = Distillation()
    validation_episodes: int = Field(default=300, gt=0, le=100_000, description="For each point of the curves")
    validations: int = Field(default=6, gt=0, le=1000, description="Points on each stage's curve")
    score_episodes: int = Field(default=1000, gt=0, le=100_000)

    @property
    def world(self) -> WorldSettings:
        """What policies are scored in."""
        return WorldSettings(**{name: getattr(self, name) for name in WorldSettings.model_fields})

    @property
    def practice_world(self) -> WorldSettings:
        return self.world.overlaid(self.practice.model_dump(), "practice")

    @model_validator(mode="after")
    def _practice_is_valid(self) -> TrainingSettings:
        if self.practice_world.rules.max_actions > self.dqn.replay:
            raise ValueError("dqn.replay is too small to hold one episode")
        return self
