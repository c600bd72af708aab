"""Figures 6a and 6b: what curation and field exploration do for learning."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
from scipy import stats

from baxter_push.config import Config
from baxter_push.evaluation.experiments.jobs import Job
from baxter_push.evaluation.experiments.report import Findings
from baxter_push.evaluation.experiments.study import Study
from baxter_push.evaluation.plots import panels, png, series
from baxter_push.learning.recipe import Recipe
from baxter_push.learning.run import Run

# Curation, field exploration, and the paper's episodes to a balance of 30% and to 50% success.
_REGIMES = {
    "baseline": (False, False, "5,000", "5,000"),
    "curation": (True, False, "1,500", "3,000 to 4,000"),
    "curation and field": (True, True, "quickly", "under 2,000"),
}


def _learn(config: Config, folder: Path) -> dict[str, Any]:
    run = Run(Recipe(config), folder, "", {})
    run.work(lambda _: None)
    return {"history": run.history, "seconds": run.seconds}


def _mean(values: list[float], shape: str) -> str:
    if np.isnan(values).any():
        return f"not reached in {np.isnan(values).sum()} of {len(values)} runs"
    half = stats.t.ppf(0.975, len(values) - 1) * stats.sem(values) if len(values) > 2 else None
    spread = f"± {half:{shape}}" if half is not None else "runs: " + ", ".join(f"{value:{shape}}" for value in values)
    return f"{np.mean(values):{shape}} ({spread})"


def _first(history: list[dict[str, Any]], name: str, level: float) -> float:
    return next(
        (episodes for episodes, value in zip(*series(history, "dqn", "episodes", name)) if value >= level), np.nan
    )


def _compare(study: Study, pixels: bool) -> Findings:
    seeds, first_seed = study.seeds or (2 if pixels else 5), study.config().seed
    own = {"distillation": {"updates": 0}, **({} if pixels else _FROM_STATE)}
    jobs = [
        Job(
            f"{name.replace(' ', '-')}-{seed}",
            _learn,
            study.config(
                "paper", own, seed=seed, dqn={"curation": {"enabled": curated}, "exploration": {"field": field}}
            ),
        )
        for seed in range(first_seed, first_seed + seeds)
        for name, (curated, field, _, _) in _REGIMES.items()
    ]
    results, (figure, (balance, success)), rows = study.runner.run(jobs), panels(2, width=5.2, height=3.6), []
    for index, (name, (_, _, balanced, halfway)) in enumerate(_REGIMES.items()):
        runs = [done.data["history"] for done in results[index :: len(_REGIMES)]]
        for number, history in enumerate(runs):
            style = {"color": f"C{index}", "alpha": 0.7, "label": None if number else name}
            balance.plot(*series(history, "dqn", "episodes", "balance"), **style)
            success.plot(*series(history, "dqn", "episodes", "validation"), marker=".", **style)
        rows.append(
            {
                "regime": name,
                "final success": _mean([series(run, "dqn", "done", "validation")[1][-1] for run in runs], ".1%"),
                "episodes to 30% balance": _mean([_first(run, "balance", 0.29) for run in runs], ",.0f"),
                "in the paper": balanced,
                "episodes to 50% success": _mean([_first(run, "validation", 0.5) for run in runs], ",.0f"),
                "in the paper ": halfway,
            }
        )
    success.axhline(0.85, color="k", linestyle=":", label="the paper's final 85%")
    balance.set(xlabel="episodes", ylabel="share of replay from successes", ylim=(0, 1), title="Figure 6a")
    success.set(xlabel="episodes", ylabel="greedy success rate", ylim=(0, 1.02), title="Figure 6b")
    success.legend(fontsize=8)
    dqn = jobs[0].config.dqn
    method = (
        f"{seeds} seeds for each regime, {dqn.steps:,} transitions from the {dqn.observe}, {dqn.updates_per_step} "
        f"updates of {dqn.optimiser.batch} for each, {dqn.return_steps}-step returns and the paper's reward. "
        f"The target network follows after each {dqn.target_follows}. Success is measured on "
        f"{jobs[0].config.validation_episodes} scenes. We use the built-in simulator where the paper used Gazebo, and "
        "our own tool, camera, spawn ranges and layer widths, which it does not give."
    )
    return Findings(
        f"Curation and field exploration, from the {dqn.observe}", method, rows, {"curves.png": png(figure)}
    )


_FROM_STATE = {
    "network": {"kind": "keypoint", "hidden": 128},
    "validations": 15,
    "dqn": {
        "observe": "state",
        "environments": 128,
        "updates_per_step": 0.01,
        "return_steps": 8,
        "target_rate": 0.02,
        "optimiser": {"rate": 0.0015, "anneal": True, "batch": 256},
    },
}


def from_pixels(study: Study) -> Findings:
    return _compare(study, pixels=True)


def from_state(study: Study) -> Findings:
    return _compare(study, pixels=False)
