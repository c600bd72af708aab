"""Outcome counts and their interval."""

from __future__ import annotations

import math
from collections import Counter
from typing import Any, Iterable, NamedTuple

from baxter_push.task.rules import Outcome

_Z = 1.959964


def wilson_interval(successes: int, trials: int) -> tuple[float, float]:
    """The 95% score interval of a proportion."""
    rate, spread = successes / trials, _Z**2 / trials
    half = _Z * math.sqrt(rate * (1 - rate) / trials + spread / (4 * trials))
    return max(0.0, (rate + spread / 2 - half) / (1 + spread)), min(1.0, (rate + spread / 2 + half) / (1 + spread))


class Score(NamedTuple):
    episodes: int
    success_rate: float
    interval: tuple[float, float]
    mean_actions: float | None  # Over the successes.
    outcomes: dict[str, int]

    @classmethod
    def of(cls, outcomes: Iterable[Any], actions: Iterable[int]) -> Score:
        """``outcomes`` are Outcome codes, or labels."""
        labels = [outcome if isinstance(outcome, str) else Outcome(outcome).label for outcome in outcomes]
        used = [int(count) for label, count in zip(labels, actions) if label == "success"]
        counts = {**{outcome.label: 0 for outcome in Outcome if outcome}, **Counter(labels)}
        mean = sum(used) / len(used) if used else None
        return cls(len(labels), len(used) / len(labels), wilson_interval(len(used), len(labels)), mean, counts)

    def __str__(self) -> str:
        low, high = self.interval
        lines = [
            f"success  {self.success_rate:.1%} of {self.episodes} episodes (95% interval {low:.1%} to {high:.1%})",
            "outcomes " + ", ".join(f"{count} {label}" for label, count in self.outcomes.items()),
        ]
        return "\n".join(lines + ([f"actions  {self.mean_actions:.1f} for each success"] if self.mean_actions else []))
