"""Outcome counts and their interval."""

from __future__ import annotations

from collections import Counter
from typing import Any, Iterable, Mapping, NamedTuple, Sequence

import numpy as np

from baxter_push.envs.episode import Episode
from baxter_push.task.rules import Outcome

_WHO_ENDED = {
    "agent": "as on a robot: the agent ended each episode itself",
    "referee": "by a referee, who ended each episode; on a robot this agent would need an operator to stop it",
    "operator": "by the operator, who judged each episode",
}


def wilson_interval(successes: int, trials: int) -> tuple[float, float]:
    """The 95% score interval of a proportion of ``successes`` in ``trials``."""
    from scipy.stats import binomtest  # It takes a while to import.

    low, high = binomtest(successes, trials).proportion_ci(method="wilson")
    return float(low), float(high)


class Score(NamedTuple):
    """How an agent did.

    Attributes:
        episodes: How many were played.
        success_rate: The share that ended with the cube on the target and nothing else touched.
        interval: Wilson's 95% interval of that share.
        mean_actions: Over the successes; None if there were none.
        outcomes: How many episodes ended in each way.
        false_claims: How many times the agent said done without a success.
        harm_rate: The share in which an obstacle was hit, or the tool was sent off the work-surface.
        scored_by: "agent" if it ended its own episodes, as on a robot; otherwise "referee" or "operator".
        measurements: Whatever else a simulated cell measured.
    """

    episodes: int
    success_rate: float
    interval: tuple[float, float]
    mean_actions: float | None
    outcomes: dict[str, int]
    false_claims: int
    harm_rate: float
    scored_by: str
    measurements: Mapping[str, float] = {}

    @classmethod
    def from_episodes(cls, episodes: Sequence[Episode], scored_by: str) -> Score:
        """Count ``episodes``, which were ended by ``scored_by``."""
        actions = [len(episode.actions) for episode in episodes if episode.success]
        outcomes = {outcome.label: 0 for outcome in Outcome if outcome != Outcome.RUNNING}
        outcomes.update(Counter(episode.outcome for episode in episodes))
        return cls(
            episodes=len(episodes),
            success_rate=len(actions) / len(episodes),
            interval=wilson_interval(len(actions), len(episodes)),
            mean_actions=float(np.mean(actions)) if actions else None,
            outcomes=outcomes,
            false_claims=sum(episode.false_claim for episode in episodes),
            harm_rate=float(np.mean([episode.harm for episode in episodes])),
            scored_by=scored_by,
        )

    @classmethod
    def of(cls, outcomes: Iterable[Any], actions: Iterable[int]) -> Score:
        """Count refereed episodes, from each one's Outcome or its name, and its number of ``actions``."""
        episodes = []
        for outcome, count in zip(outcomes, actions):
            name = outcome if isinstance(outcome, str) else Outcome(outcome).label
            episodes.append(Episode(name, actions=[0] * count))
        return cls.from_episodes(episodes, "referee")

    def to_dict(self) -> dict[str, Any]:
        """Every figure by name, as ``eval --json`` prints them."""
        figures = self._asdict()
        del figures["measurements"]
        return {**figures, **self.measurements}

    def __str__(self) -> str:
        low, high = self.interval
        counts = ", ".join(f"{count} {outcome}" for outcome, count in self.outcomes.items())
        lines = [
            f"success  {self.success_rate:.1%} of {self.episodes} episodes (95% interval {low:.1%} to {high:.1%})",
            f"outcomes {counts}",
            f"harm     {self.harm_rate:.1%}; false claims: {self.false_claims}",
        ]
        if self.mean_actions is not None:
            lines.append(f"actions  {self.mean_actions:.1f} for each success")
        lines.append(f"scored   {_WHO_ENDED[self.scored_by]}")
        for name, value in self.measurements.items():
            lines.append(f"{name.replace('_', ' ')}: {value:.4g}")
        return "\n".join(lines)
