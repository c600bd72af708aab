"""Settings of collection and of transfer."""

from __future__ import annotations

from typing import Any

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from baxter_push.learning.settings import Distillation, OptimiserSettings
from baxter_push.settings import Margin, Settings, Share

# A map encoder has seen far more than a keypoint encoder, so it needs fewer and gentler steps.
_FOR_MAP_ENCODER = {
    "adaptation": {"updates": 400, "optimiser": {"rate": 3e-4, "matrix_rate": 0.001, "batch": 24}},
    "optimiser": {"rate": 5e-5, "matrix_rate": 0.0002},
}


class Collection(Settings):
    """How pairs are collected on a cell."""

    pairs_per_episode: int = Field(default=50, gt=0, le=1000, description="The most pairs that one episode gives")
    random_share: Share = Field(default=0.15, description="The share of random actions; the rest are greedy")
    clearance: Margin = Field(default=0.004, description="The least gap to an obstacle that the twin allows, in metres")


class Transfer(Settings):
    """How a policy is carried over to a real camera."""

    held_out: float = Field(default=0.25, gt=0, lt=1, description="The share of episodes kept out of training")
    adaptation: Distillation = Field(
        default=Distillation(
            updates=2400, optimiser=OptimiserSettings(rate=1e-3, anneal=True, matrix_rate=0.003, batch=48)
        ),
        description="align: simulated batches from the fitted camera. For a map encoder the defaults are 400 "
        "updates, rates of 0.0003 and 0.001, and batches of 24",
    )
    real_batch: NonNegativeInt = Field(default=16, description="align: real pictures added to each of those batches")
    epochs: PositiveInt = Field(default=200, description="The paper's methods")
    optimiser: OptimiserSettings = Field(
        default=OptimiserSettings(rate=1e-3, anneal=True, matrix_rate=0.004, batch=32, bfloat16=False),
        description="The paper's methods. For a map encoder the default rates are a twentieth of these, except in ldn",
    )
    shift: int = Field(
        default=3, ge=0, le=32, description="The paper's methods: the most pixels that a picture is moved by"
    )
    mixed_share: Share = Field(
        default=0.75, description="The paper's methods: the share of pictures that are made from two pairs"
    )
    advantage_weight: PositiveFloat = Field(
        default=10.0, description="The paper's methods: of the errors between actions; 1 gives Eq. 17 as printed"
    )
    weight_decay: NonNegativeFloat = Field(default=1e-5, description="The paper's methods")

    def for_map_encoder(self) -> Transfer:
        """A copy in which each value that is still the default is a map encoder's default."""
        return self.overlaid(_unless_changed(_FOR_MAP_ENCODER, self.model_dump(), Transfer().model_dump()))


def _unless_changed(wanted: dict[str, Any], given: dict[str, Any], usual: dict[str, Any]) -> dict[str, Any]:
    changes = {}
    for key, value in wanted.items():
        if isinstance(value, dict):
            changes[key] = _unless_changed(value, given[key], usual[key])
        elif given[key] == usual[key]:
            changes[key] = value
    return changes
