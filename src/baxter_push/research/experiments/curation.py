"""Figures 6a and 6b: what curation and field exploration do for learning, and what Table 1 does as printed."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple, Sequence

import numpy as np

from baxter_push.config import Config
from baxter_push.learning.recipe import Recipe
from baxter_push.learning.run import Run
from baxter_push.plots import RATE_LIMITS, mean_and_spread, panels, plot_files, series
from baxter_push.research.experiments.jobs import Job
from baxter_push.research.experiments.report import Findings
from baxter_push.research.experiments.study import Study, train

History = Sequence[dict]
_SEEDS = 3
_PAPERS_SUCCESS = 0.85
_HALFWAY = 0.5
_BALANCED = 0.29  # Curation holds the balance round 30%, so it can be slow to cross that mark itself.
_FROM_STATE = {
    "network": {"kind": "keypoint"},
    "dqn": {"observe": "state", "optimiser": {"matrix_rate": 0}},  # So small a network needs only Adam.
    "distillation": {"updates": 0},
}
_CURVES = {"balance": "share of replay from successes", "validation": "greedy success rate"}
_COLUMNS = ("episodes", "balance", "validation", "start_value")


class Arm(NamedTuple):
    """A recipe, changes to its learner, and the episodes that the paper reports for the like."""

    recipe: str
    dqn: dict[str, Any]
    to_balance: str
    to_halfway: str


def _additions(curation: bool, field: bool) -> dict[str, Any]:
    return {"curation": {"enabled": curation}, "exploration": {"field": field}}


ARMS = {
    "neither": Arm("paper", _additions(curation=False, field=False), "5,000", "5,000"),
    "curation": Arm("paper", _additions(curation=True, field=False), "1,500", "3,000 to 4,000"),
    "both": Arm("paper", _additions(curation=True, field=True), "quickly", "under 2,000"),
    "table1": Arm("table1", _additions(curation=True, field=True), "quickly", "under 2,000"),
}


def first_reached(history: History, name: str, level: float, clock: str) -> float:
    """When a curve first rose to a level, interpolated between its points; NaN if it never did.

    Args:
        history: A training run's.
        name: The curve, such as "validation".
        level: The value to reach.
        clock: "episodes", or "done" for steps.
    """
    last_time = 0.0
    last_value = 0.0
    for time, value in zip(*series(history, "dqn", clock, name)):
        if value >= level:
            return last_time + (time - last_time) * (level - last_value) / (value - last_value)
        last_time = time
        last_value = value
    return np.nan


def _learn_from_state(config: Config, folder: Path) -> dict[str, Any]:
    run = Run(Recipe(config), folder, "", {})
    run.work(lambda _: None)
    _, validations = series(run.history, "dqn", "done", "validation")
    return {
        "history": run.history,
        "seconds": run.seconds,
        "success_rate": validations[-1],
        "episodes": config.validation_episodes,
    }


def _over_seeds(values: list[float], shape: str) -> str:
    """The mean, and then each seed's own figure."""
    if missing := np.count_nonzero(np.isnan(values)):
        return f"not reached in {missing} of {len(values)} runs"
    each = "; ".join(f"{value:{shape}}" for value in values)
    return f"{np.mean(values):{shape}} (seeds: {each})"


def _row(name: str, runs: list[dict[str, Any]]) -> dict[str, str]:
    def reached(curve: str, level: float, clock: str) -> str:
        return _over_seeds([first_reached(run["history"], curve, level, clock) for run in runs], ",.0f")

    start_values = [series(run["history"], "dqn", "done", "start_value")[1][-1] for run in runs]
    return {
        "arm": name,
        "final success": _over_seeds([run["success_rate"] for run in runs], ".1%"),
        "final Q of a first state": _over_seeds(start_values, ".1f"),
        "episodes to 30% balance": reached("balance", _BALANCED, "episodes"),
        "episodes to 50% success": reached("validation", _HALFWAY, "episodes"),
        "steps to 50% success": reached("validation", _HALFWAY, "done"),
        "the paper's episodes to each": f"{ARMS[name].to_balance}; {ARMS[name].to_halfway}",
    }


def _curves(arms: dict[str, list[dict[str, Any]]]) -> dict[str, bytes]:
    figure, axes = panels(len(_CURVES), width=5.2, height=3.6)
    for axis, (curve, label) in zip(axes, _CURVES.items()):
        for name, runs in arms.items():
            lines = [series(run["history"], "dqn", "done", curve) for run in runs]
            steps = [done / 1000 for done in lines[0][0]]  # Every seed is measured at the same steps.
            mean_and_spread(axis, steps, [values for _, values in lines], name)
        axis.set(xlabel="thousands of steps", ylabel=label, ylim=RATE_LIMITS)
    axes[-1].axhline(_PAPERS_SUCCESS, color="k", linestyle=":", label="the paper's final rate")
    axes[0].legend(*axes[-1].get_legend_handles_labels(), fontsize=8)
    data = [
        {
            "arm": name,
            "seed": run["seed"],
            "steps": point["done"],
            **{column: round(point[column], 4) for column in _COLUMNS if column in point},
        }
        for name, runs in arms.items()
        for run in runs
        for point in run["history"]
        if point["stage"] == "dqn"
    ]
    return plot_files("curves", figure, data)


def _compare(study: Study, pixels: bool) -> Findings:
    own = {} if pixels else _FROM_STATE
    recipe = study.config("paper", own)
    seeds = range(recipe.seed, recipe.seed + (study.seeds or _SEEDS))
    names = study.chosen_arms(ARMS)
    learn = train if pixels else _learn_from_state
    jobs = [
        Job(f"{name}-{seed}", learn, study.config(ARMS[name].recipe, own, seed=seed, dqn=ARMS[name].dqn))
        for seed in seeds
        for name in names
    ]
    results = [done.data for done in study.runner.run(jobs)]
    arms = {name: results[index :: len(names)] for index, name in enumerate(names)}
    dqn = recipe.dqn
    method = (
        f"The paper recipe, with {len(seeds)} seeds for each arm and {dqn.steps:,} transitions from the {dqn.observe}, "
        f"at {dqn.updates_per_step} updates for each. The table1 arm is that recipe instead: Table 1 as printed. "
        f"Final success is on {results[0]['episodes']} scenes, and the curves on "
        f"{recipe.validation_episodes}. Lines are means, and bands run from the lowest seed to the highest. We use the "
        "built-in simulator where the paper used Gazebo, and our own tool, camera, spawn ranges and layer widths, "
        "which it does not give."
    )
    rows = [_row(name, runs) for name, runs in arms.items()]
    return Findings(f"Curation and field exploration, from the {dqn.observe}", method, rows, _curves(arms))


def from_pixels(study: Study) -> Findings:
    """The paper's comparison."""
    return _compare(study, pixels=True)


def from_state(study: Study) -> Findings:
    """The same learner on the simulator's state: a quick stand-in for trying settings."""
    return _compare(study, pixels=False)
