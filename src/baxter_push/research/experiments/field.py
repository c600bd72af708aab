"""Figure 4: the potential field, and the paths that it leads to."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.patches import Rectangle

from baxter_push.config import Config
from baxter_push.envs.rollout import play
from baxter_push.evaluation.scenes import scoring_scenes
from baxter_push.evaluation.scores import wilson_interval
from baxter_push.learning.exploration import explore, potential
from baxter_push.plots import panels, plot_files
from baxter_push.research.experiments.jobs import Job
from baxter_push.research.experiments.report import Findings, percent
from baxter_push.research.experiments.study import Study
from baxter_push.task.rules import Outcome
from baxter_push.task.scene import obstacles_of, xy

_EPISODES = 5000
_PATHS = 20  # Drawn, all from the first scene.
_GRID = (60, 100)  # Points across and along the work-surface, at which the field is drawn.
_CONTOURS = 12
_COLOURS = {"uniform": "tab:red", "informed": "tab:blue"}  # As in the paper.
_REPORTED = (Outcome.COLLISION, Outcome.BOUNDS, Outcome.SUCCESS)


def _wander(config: Config, folder: Path, episodes: int) -> dict[str, Any]:
    rng = np.random.default_rng(config.seed)
    scenes = scoring_scenes(episodes, config.world, config.seed)
    paths: list[list[list[float]]] = [[] for _ in range(_PATHS)]

    def drive(running: np.ndarray, _: np.ndarray) -> np.ndarray:
        return explore(running, config.dqn.exploration, rng)

    def trace(running: np.ndarray, numbers: np.ndarray) -> np.ndarray:
        for number, tool in zip(numbers, xy(running["tool"]).tolist()):
            paths[number].append(tool)
        return drive(running, numbers)

    outcomes = play(drive, scenes, config.world, rng).outcomes
    play(trace, np.repeat(scenes[:1], _PATHS), config.world, rng)
    return {"counts": np.bincount(outcomes, minlength=len(Outcome)).tolist(), "paths": paths}


def _draw_field(axis: Any, scene: np.ndarray, config: Config) -> None:
    """The field and the obstacles of a scene of shape (1,)."""
    geometry = config.task
    x, y = np.meshgrid(np.linspace(*geometry.surface_x, _GRID[0]), np.linspace(*geometry.surface_y, _GRID[1]))
    points = np.column_stack([x.ravel(), y.ravel()])
    heights, _ = potential(np.repeat(scene, len(points)), points, config.dqn.exploration)
    axis.contourf(x, y, heights.reshape(x.shape), _CONTOURS, cmap="Greys", alpha=0.6)
    for body in obstacles_of(scene[0]):
        half = np.array([body["half_x"], body["half_y"]])
        angle = np.degrees(body["yaw"])
        axis.add_patch(Rectangle(xy(body) - half, *2 * half, angle=angle, rotation_point="center", color="darkred"))
    axis.set(aspect="equal", xlim=geometry.surface_x, ylim=geometry.surface_y)


def _share(count: int, episodes: int) -> str:
    interval = wilson_interval(count, episodes)
    return percent({"success_rate": count / episodes, "interval": interval, "episodes": episodes})


def run(study: Study) -> Findings:
    """Let exploration alone drive, with the field and without, and count how the episodes end."""
    episodes = study.episodes or _EPISODES
    config = study.config("paper")
    jobs = []
    for name in _COLOURS:
        sampling = study.config("paper", dqn={"exploration": {"field": name == "informed"}})
        jobs.append(Job(name, _wander, sampling, {"episodes": episodes}))
    scene = scoring_scenes(episodes, config.world, config.seed)[:1]
    figure, axes = panels(len(jobs), width=3.2, height=5)
    rows = []
    points = []
    for axis, (name, colour), done in zip(axes, _COLOURS.items(), study.runner.run(jobs)):
        _draw_field(axis, scene, config)
        axis.set(title=name)
        for number, path in enumerate(done.data["paths"]):
            axis.plot(*np.transpose(path), color=colour, linewidth=0.8)
            points += [{"sampling": name, "path": number, "x": round(x, 4), "y": round(y, 4)} for x, y in path]
        shares = {outcome.label: _share(done.data["counts"][outcome], episodes) for outcome in _REPORTED}
        rows.append({"sampling": name, **shares})
    method = (
        "Exploration alone drives each episode, with the paper recipe's field. The paper shows fewer collisions with "
        "the field, and gives no rates."
    )
    return Findings("The potential field", method, rows, plot_files("field", figure, points))
