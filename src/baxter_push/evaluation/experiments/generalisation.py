"""Section 6.3 and Figures 6c, 6d, 7 and 10: actions used, more obstacles, and disturbances."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np

from baxter_push.config import Config
from baxter_push.evaluation.baselines import shortest_found, straight_line
from baxter_push.evaluation.episodes import scoring_scenes
from baxter_push.evaluation.experiments.jobs import Job
from baxter_push.evaluation.experiments.report import Findings, percent
from baxter_push.evaluation.experiments.study import Study, train
from baxter_push.evaluation.plots import panels, png, success_bars
from baxter_push.evaluation.scores import Score
from baxter_push.sim.rollout import play

_COUNTS = range(2, 7)
_PAPER_COUNTS = {2: "85%", 3: "under 80%", 4: "about 60%"}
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
        return Score.of(
            ["success" if count else "timeout" for count in found], [count or 0 for count in found]
        )._asdict()
    played = play(straight_line(config.task), scenes, config.world, np.random.default_rng(config.seed))
    return Score.of(played.outcomes, played.actions)._asdict()


def actions(study: Study) -> Findings:
    arguments = {"episodes": study.episodes or 300}
    jobs = [
        study.scoring("policy", 300),
        Job("search", _baseline, study.config(), {**arguments, "search": True}),
        Job("straight line", _baseline, study.config(), {**arguments, "search": False}),
    ]
    scores, papers = [done.data for done in study.runner.run(jobs)], ("85%, under 60 actions", "none", "6.67%")
    rows = [
        {
            "driver": job.name,
            "success": percent(score),
            "actions": f"{score['mean_actions']:.1f}" if score["mean_actions"] else "none",
            "in the paper": paper,
        }
        for job, score, paper in zip(jobs, scores, papers)
    ]
    figure, (axis,) = panels(1, width=5)
    axis.bar_label(axis.bar(["our policy", "search"], [score["mean_actions"] or 0 for score in scores[:2]]), fmt="%.1f")
    axis.axhline(60, color="k", linestyle=":", label="the paper's policy: just under")
    axis.set(ylabel="actions for each success", ylim=(0, 72), title="Figure 6c")
    axis.legend()
    method = (
        "The search and the straight line know the true state. Our first obstacle always stands on the straight line, "
        "so that baseline does worse than the paper's. No person was measured; baxter-push play lets you try."
    )
    return Findings("Actions used", method, rows, {"actions.png": png(figure)})


def obstacles(study: Study) -> Findings:
    only_two = Job("training with 2", train, study.config("fast", practice={"scenes": {"obstacles": (2, 2)}}))
    policies = {"policy": study.policy_file(), "trained with 2": study.runner.run([only_two])[0].files}
    curves = [(name, kind) for name in policies for kind in ("solvable", "all")]
    jobs = [
        study.scoring(
            f"{name}, {kind} scenes, {count}",
            300,
            policies[name],
            scenes={"obstacles": (count, count), "solvable_only": kind == "solvable"},
        )
        for name, kind in curves
        for count in _COUNTS
    ]
    scores = np.reshape([done.data for done in study.runner.run(jobs)], (len(curves), -1))
    labels, (figure, (axis,)) = [f"{name}, {kind} scenes" for name, kind in curves], panels(1, width=7.5, height=3.8)
    success_bars(axis, list(map(str, _COUNTS)), dict(zip(labels, scores)))
    axis.plot([0, 1, 2], [0.85, 0.78, 0.6], "k*", markersize=10, label="the paper, all scenes (read from its text)")
    axis.set(xlabel="obstacles", title="Figure 6d")
    axis.legend(fontsize=7, loc="center left", bbox_to_anchor=(1, 0.5))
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
    return Findings("More obstacles", method, rows, {"obstacles.png": png(figure)})


def disturbances(study: Study) -> Findings:
    results = study.runner.run([study.scoring(name, 500, film=True, **each) for name, each in _DISTURBANCES.items()])
    rows = [
        {
            "disturbance": name,
            "success": percent(done.data),
            "in the paper": "78%, on the robot" if "long" in name else "no rate",
        }
        for name, done in zip(_DISTURBANCES, results)
    ]
    figure, (axis,) = panels(1, width=9)
    success_bars(axis, list(_DISTURBANCES), {"": [done.data for done in results]})
    films = {f"{name.replace(' ', '_')}.gif": done.files["episode.gif"] for name, done in zip(_DISTURBANCES, results)}
    method = (
        "Things jump once, to a place that keeps the scene solvable. On the low-friction table the cube coasts "
        "6 mm after each push. A distractor that is pushed into an obstacle counts as a collision. Noisy moves are off "
        "by 2 mm, one sigma."
    )
    return Findings("Disturbances", method, rows, {"disturbances.png": png(figure), **films})
