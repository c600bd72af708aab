"""Settings of training. The learner's defaults are the paper's Table 1; a recipe is laid over them."""

from __future__ import annotations

from typing import Literal, Tuple

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from baxter_push.policy.architecture import Architecture
from baxter_push.settings import CountSpan, Length, Settings, Share
from baxter_push.sim.settings import WorldSettings


class Curation(Settings):
    """Which episodes the replay keeps, so that it holds both successes and failures (the paper's Algorithm 2)."""

    enabled: bool = Field(default=True, description="Curate; otherwise every episode is kept")
    balance: Tuple[Share, Share] = Field(
        default=(0.3, 0.7), description="The wanted share of experience from successes, as [low, high]"
    )
    keep: Share = Field(
        default=0.1, description="P_store: the chance of keeping the kind of episode that there is too much of"
    )


class Exploration(Settings):
    """When the learner explores, and how it keeps clear of obstacles then (the paper's Section 4.2.2, Eq. 13-16)."""

    field: bool = Field(default=True, description="Sample by the potential field; otherwise uniformly")
    sigma: Length = Field(default=0.04, description="The width of each obstacle's potential, in metres")
    skew: float = Field(default=0.75, description="The skew of each obstacle's potential along y; 0 is symmetric")
    gain: NonNegativeFloat = Field(
        default=0.001, description="How strongly the field's slope sways the choice of action, in cubic metres"
    )
    episodes: CountSpan = Field(
        default=(200, 5000), description="K1 and K2, in episodes: exploitation rises linearly between them"
    )
    floor: Share = Field(default=0.0, description="The share of exploration that is left after K2")


class OptimiserSettings(Settings):
    """Gradient descent."""

    rate: PositiveFloat = Field(default=1e-4, description="Adam's learning rate")
    anneal: bool = Field(default=False, description="Warm the rate up, then let it fall to nothing")
    matrix_rate: NonNegativeFloat = Field(
        default=0.0, description="If set, hidden layers take orthogonalised steps (Muon) this big, and not Adam's"
    )
    batch: int = Field(default=32, gt=0, le=8192, description="Samples in each update")
    bfloat16: bool = Field(default=True, description="Compute in it where the hardware can; otherwise in float32")


class QLearning(Settings):
    """Deep Q-learning, the first stage of training."""

    observe: Literal["pixels", "state"] = Field(
        default="pixels", description="Learn from pictures, or from the ground truth to make a teacher"
    )
    steps: PositiveInt = Field(default=600_000, description="Transitions to learn from, over all environments")
    environments: int = Field(
        default=16, gt=0, le=4096, description="Episodes that run at once in the built-in simulator"
    )
    updates_per_step: PositiveFloat = Field(default=0.25, description="Gradient steps for each transition")
    replay: PositiveInt = Field(default=200_000, description="The replay's size, in transitions")
    discount: float = Field(default=0.99, gt=0, le=1, description="The weight of a reward that comes one step later")
    return_steps: int = Field(default=1, gt=0, le=64, description="Steps of reward in each n-step return")
    cut_returns: bool = Field(default=False, description="End each return before an exploring action")
    double: bool = Field(
        default=False, description="The primary network picks the action that the target network values"
    )
    target_rate: float = Field(
        default=1e-3, gt=0, le=1, description="The share of the way that the target network moves to the primary"
    )
    target_follows: Literal["update", "episode"] = Field(
        default="update", description="After which the target network moves (Eq. 12)"
    )
    sight_weight: NonNegativeFloat = Field(
        default=0.0, description="From pixels: the weight of the keypoint encoder's loss against the ground truth"
    )
    optimiser: OptimiserSettings = OptimiserSettings()
    curation: Curation = Curation()
    exploration: Exploration = Exploration()


class Distillation(Settings):
    """Teaching the pixel network from a teacher, and its keypoint encoder from the ground truth."""

    updates: NonNegativeInt = Field(default=1500, description="Gradient steps; 0 leaves the stage out")
    from_shipped: bool = Field(
        default=False, description="A map encoder of the usual width starts from the shipped one, not from nothing"
    )
    updates_if_new: NonNegativeInt = Field(
        default=0,
        description="In place of updates of 0, unless the run starts with a map encoder made for its geometry",
    )
    temperature: PositiveFloat = Field(
        default=0.05, description="In units of Q: it softens the teacher's choice, and a larger regret is a mistake"
    )
    imitation_weight: NonNegativeFloat = Field(
        default=1.0,
        description="The weight of matching the teacher; at 0, and with a map encoder, only the encoder learns",
    )
    hard_share: float = Field(
        default=0.25, ge=0, le=0.9, description="The share of each batch from scenes that went wrong before"
    )
    optimiser: OptimiserSettings = OptimiserSettings(rate=3e-3, anneal=True, matrix_rate=0.01, batch=64)


class Practice(Settings):
    """Sections laid over the task's own while training, and never while scoring."""

    scenes: dict = Field(default={}, description="Keys of the scenes section")
    rules: dict = Field(default={}, description="Keys of the rules section")
    physics: dict = Field(default={}, description="Keys of the physics section")
    disturbances: dict = Field(default={}, description="Keys of the disturbances section")
    look: dict = Field(default={}, description="Keys of the look section")


class TrainingSettings(WorldSettings):
    """All that a training run depends on."""

    seed: int = Field(default=0, ge=0, lt=2**32, description="Of every random choice")
    device: Literal["auto", "cpu", "cuda"] = Field(
        default="auto", description="Where networks are trained; auto is a GPU if torch sees one"
    )
    network: Architecture = Architecture()
    practice: Practice = Practice()
    dqn: QLearning = QLearning()
    distillation: Distillation = Distillation()
    validation_episodes: int = Field(
        default=300, gt=0, le=100_000, description="Episodes for each point of the validation curve"
    )
    validations: int = Field(default=6, gt=0, le=1000, description="Points on each stage's validation curve")
    score_episodes: int = Field(default=1000, gt=0, le=100_000, description="Episodes in a finished run's score")

    @property
    def world(self) -> WorldSettings:
        """What policies are scored in."""
        sections = {name: getattr(self, name) for name in WorldSettings.model_fields}
        return WorldSettings(**sections)

    @property
    def practice_world(self) -> WorldSettings:
        """What policies are trained in."""
        return self.world.overlaid(self.practice.model_dump(), "practice")

    @model_validator(mode="after")
    def _practice_is_valid(self) -> TrainingSettings:
        if self.practice_world.rules.max_actions > self.dqn.replay:
            raise ValueError("dqn.replay is too small to hold one episode")
        return self
