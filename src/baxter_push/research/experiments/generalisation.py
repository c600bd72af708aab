"""Section 6.3 and Figures 6c, 6d, 7 and 10: actions used, more obstacles, and disturbances."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np

from baxter_push.config import Config
from baxter_push.envs.rollout import play
from baxter_push.evaluation.scenes import scoring_scenes
from baxter_push.evaluation.scores import Score
from baxter_push.plots import legend_beside, panels, plot_files, score_rows, success_bars
from baxter_push.research.baselines import shortest_found, straight_line
from baxter_push.research.experiments.jobs import Job
from baxter_push.research.experiments.report import Findings, percent
from baxter_push.research.experiments.study import Study, train

_EPISODES = 300
_DISTURBED_EPISODES = 500
_PAPER_ACTIONS = 60
_PAPER_DRIVERS = {"policy": "85%, under 60 actions", "search": "none", "straight line": "6.67%"}
_COUNTS = range(2, 7)
_PAPER_RATES = (0.85, 0.78, 0.6)  # For the first counts, as near as its text tells.
_PAPER_COUNTS = {2: "85%", 3: "under 80%", 4: "about 60%"}
# The shipped encoder has seen more obstacles than two, so this run trains a small one of its own.
_ONLY_TWO: dict[str, Any] = {
    "network": {"kind": "keypoint"},
    "practice": {"scenes": {"obstacles": (2, 2)}, "look": {"marks": 0, "strangers": 0}},
    "distillation": {"optimiser": {"batch": 64}},
}
_DISTURBANCES: dict[str, dict[str, Any]] = {
    "object moved": {"disturbances": {"object": 1}},
    "obstacle moved": {"disturbances": {"obstacle": 1}},
    "target moved": {"disturbances": {"target": 1}},
    "low friction": {"physics": {"table_friction": 0.02}},
    "distractor": {"scenes": {"distractors": 1}},
    "long and round": {"scenes": {"long_share": 0.5, "round_share": 0.5}},
    "noisy moves": {"physics": {"move_noise": 0.002}},
}


def _baseline(config: Config, folder: Path, episodes: int, search: bool) -> dict[str, Any]:
    scenes = scoring_scenes(episodes, config.world, config.seed)
    if search:
        found = [shortest_found(scene, config.world) for scene in scenes[:, None]]
        outcomes = ["success" if count else "timeout" for count in found]
        return Score.of(outcomes, [count or 0 for count in found])._asdict()
    played = play(straight_line(config.task), scenes, config.world, np.random.default_rng(config.seed))
    return Score.of(played.outcomes, played.actions)._asdict()


def actions(study: Study) -> Findings:
    """Figure 6c: how many actions the policy takes, beside a search and the straight line."""
    arguments = {"episodes": study.episodes or _EPISODES}
    jobs = [
        study.scoring("policy", _EPISODES),
        Job("search", _baseline, study.config(), {**arguments, "search": True}),
        Job("straight line", _baseline, study.config(), {**arguments, "search": False}),
    ]
    scores = [done.data for done in study.runner.run(jobs)]
    rows = [
        {
            "driver": job.name,
            "success": percent(score),
            "actions": f"{score['mean_actions']:.1f}" if score["mean_actions"] else "none",
            "in the paper": _PAPER_DRIVERS[job.name],
        }
        for job, score in zip(jobs, scores)
    ]
    figure, (axis,) = panels(1, width=5)
    bars = axis.bar(["our policy", "search"], [score["mean_actions"] or 0 for score in scores[:2]])
    axis.bar_label(bars, fmt="%.1f")
    axis.axhline(_PAPER_ACTIONS, color="k", linestyle=":", label="the paper's policy: just under")
    axis.set(ylabel="actions for each success", ylim=(0, 1.2 * _PAPER_ACTIONS))
    axis.legend()
    method = (
        "The search and the straight line know the true state. Our first obstacle always stands on the straight line, "
        "so that baseline does worse than the paper's. No person was measured; baxter-push play lets you try."
    )
    data = [
        {"driver": job.name, **{key: score[key] for key in ("episodes", "success_rate", "mean_actions")}}
        for job, score in zip(jobs, scores)
    ]
    return Findings("Actions used", method, rows, plot_files("actions", figure, data))


def _obstacles_plot(groups: dict[str, Any]) -> dict[str, bytes]:
    figure, (axis,) = panels(1, width=8.5, height=3.8)
    success_bars(axis, list(map(str, _COUNTS)), groups)
    axis.plot(_PAPER_RATES, "k*", markersize=10, label="the paper, all scenes (read from its text)")
    axis.set(xlabel="obstacles")
    legend_beside(axis)
    return plot_files("obstacles", figure, score_rows("obstacles", _COUNTS, groups))


def obstacles(study: Study) -> Findings:
    """Figure 6d: success with more obstacles than were trained with."""
    only_two = Job("training with 2", train, study.config("fast", **_ONLY_TWO))
    (fast,) = study.runner.run([only_two])
    policies = {"policy": study.policy_file(), "trained with 2": fast.files, "paper recipe": study.paper_policy_file()}
    curves = [(name, kind) for name in policies for kind in ("solvable", "all")]
    jobs = [
        study.scoring(
            f"{name}, {kind} scenes, {count}",
            _EPISODES,
            policies[name],
            scenes={"obstacles": (count, count), "solvable_only": kind == "solvable"},
        )
        for name, kind in curves
        for count in _COUNTS
    ]
    scores = np.reshape([done.data for done in study.runner.run(jobs)], (len(curves), -1))
    labels = [f"{name}, {kind} scenes" for name, kind in curves]
    rows = [
        {
            "obstacles": count,
            **{label: percent(score) for label, score in zip(labels, column)},
            "paper, all scenes": _PAPER_COUNTS.get(count, "none"),
        }
        for count, column in zip(_COUNTS, scores.T)
    ]
    method = (
        "All scenes include those that fail the solvability test, as the paper's did. Some of them can still be "
        "squeezed through."
    )
    return Findings("More obstacles", method, rows, _obstacles_plot(dict(zip(labels, scores))))


def disturbances(study: Study) -> Findings:
    """Figures 7 and 10: success when things move or change, with a recording of each."""
    jobs = [study.scoring(name, _DISTURBED_EPISODES, record=True, **each) for name, each in _DISTURBANCES.items()]
    results = study.runner.run(jobs)
    rows = [
        {
            "disturbance": name,
            "success": percent(done.data),
            "in the paper": "78%, on the robot" if "long" in name else "no rate",
        }
        for name, done in zip(_DISTURBANCES, results)
    ]
    figure, (axis,) = panels(1, width=9)
    groups = {"policy": [done.data for done in results]}
    success_bars(axis, list(_DISTURBANCES), groups)
    plot = plot_files("disturbances", figure, score_rows("disturbance", list(_DISTURBANCES), groups))
    gifs = {f"{name.replace(' ', '_')}.gif": done.files["episode.gif"] for name, done in zip(_DISTURBANCES, results)}
    method = (
        "Things jump once, to a place that keeps the scene solvable. On the low-friction table the cube coasts "
        "6 mm after each push. A distractor that is pushed into an obstacle counts as a collision. Noisy moves are off "
        "by 2 mm, one sigma."
    )
    return Findings("Disturbances", method, rows, {**plot, **gifs})
