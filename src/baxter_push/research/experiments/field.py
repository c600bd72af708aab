"""Figure 4: the potential field, and the paths that it leads to."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.patches import Rectangle

from baxter_push.config import Config
from baxter_push.envs.rollout import play
from baxter_push.evaluation.episodes import scoring_scenes
from baxter_push.evaluation.scores import wilson_interval
from baxter_push.learning.exploration import explore, potential
from baxter_push.plots import panels, plot_files
from baxter_push.research.experiments.jobs import Job
from baxter_push.research.experiments.report import Findings, percent
from baxter_push.research.experiments.study import Study
from baxter_push.task.scene import obstacles_of, xy

_PATHS = 20


def _wander(config: Config, folder: Path, episodes: int) -> dict[str, Any]:
    rng, scenes = np.random.default_rng(config.seed), scoring_scenes(episodes, config.world, config.seed)
    paths: list[list[list[float]]] = [[] for _ in range(_PATHS)]

    def drive(running: np.ndarray, _: np.ndarray) -> np.ndarray:
        return explore(running, config.dqn.exploration, rng)

    def trace(running: np.ndarray, numbers: np.ndarray) -> np.ndarray:
        for number, tool in zip(numbers, xy(running["tool"]).tolist()):
            paths[number].append(tool)
        return drive(running, numbers)

    counts = np.bincount(play(drive, scenes, config.world, rng).outcomes, minlength=5).tolist()
    play(trace, np.repeat(scenes[:1], _PATHS), config.world, rng)
    return {"counts": counts, "paths": paths}


def run(study: Study) -> Findings:
    episodes, kinds, config = study.episodes or 5000, {"uniform": False, "informed": True}, study.config()
    jobs = [
        Job(name, _wander, study.config(dqn={"exploration": {"field": on}}), {"episodes": episodes})
        for name, on in kinds.items()
    ]
    scene, task, rows = scoring_scenes(episodes, config.world, config.seed)[:1], config.task, []
    grid = np.stack(np.meshgrid(np.linspace(*task.surface_x, 60), np.linspace(*task.surface_y, 100)), axis=-1)
    heights = potential(np.repeat(scene, 6000), grid.reshape(-1, 2), config.dqn.exploration)[0].reshape(100, 60)
    figure, axes = panels(2, width=3.2, height=5)
    points = []
    for axis, name, colour, done in zip(axes, kinds, ("tab:red", "tab:blue"), study.runner.run(jobs)):
        axis.contourf(grid[..., 0], grid[..., 1], heights, 12, cmap="Greys", alpha=0.6)
        for body in obstacles_of(scene[0]):
            half = np.array([body["half_x"], body["half_y"]])
            axis.add_patch(
                Rectangle(
                    xy(body) - half, *2 * half, angle=np.degrees(body["yaw"]), rotation_point="center", color="darkred"
                )
            )
        for number, path in enumerate(done.data["paths"]):
            axis.plot(*np.transpose(path), color=colour, linewidth=0.8)
            points += [{"sampling": name, "path": number, "x": round(x, 4), "y": round(y, 4)} for x, y in path]
        axis.set(title=name, aspect="equal", xlim=task.surface_x, ylim=task.surface_y)
        shares = [
            percent(
                {"success_rate": count / episodes, "interval": wilson_interval(count, episodes), "episodes": episodes}
            )
            for count in done.data["counts"][1:4]
        ]
        rows.append({"sampling": name, **dict(zip(("collision", "bounds", "success"), shares))})
    method = (
        "Exploration alone drives each episode. The paper shows fewer collisions with the field, and gives no rates."
    )
    return Findings("The potential field", method, rows, plot_files("field", figure, points))
