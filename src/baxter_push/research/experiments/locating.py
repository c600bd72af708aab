"""How well cubes are located from the stand-in lab's Kinect. The paper gives no such figure."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Callable

import numpy as np

from baxter_push.cell.operator import StandInOperator
from baxter_push.config import Config
from baxter_push.learning.run import POLICY_FILE
from baxter_push.perception.clouds import Cloud
from baxter_push.plots import panels, plot_files
from baxter_push.policy.policy import Policy
from baxter_push.research.experiments.jobs import Job
from baxter_push.research.experiments.report import Findings
from baxter_push.research.experiments.study import Study
from baxter_push.research.midway import midway_scenes
from baxter_push.task.scene import Record, object_of, obstacles_of

_EPISODES = 200
_ABOVE = 1.25  # A point this many times as high as a cube is on something else.
_MOSTLY = 0.5
_BINS = 30
_QUARTER_TURNS = 4  # A cube looks the same after each.


def _hidden_share(cloud: Cloud, table_T_kinect: np.ndarray, body: Record) -> float:
    """Of the rays towards a cube's top, the share that something higher stops."""
    from baxter_push.perception.cubes import crossings
    from baxter_push.perception.squares import reach_of
    from baxter_push.perception.table import apply

    points = apply(table_T_kinect, cloud.points)
    pose = np.array([body["x"], body["y"], body["yaw"]])
    towards = reach_of(crossings(points, table_T_kinect[:3, 3], body["top"]), pose) < body["half_x"]
    if not towards.any():
        return 1.0
    return float(np.mean(points[towards, 2] > _ABOVE * body["top"]))


def _yaw_error(found: float, true: float) -> float:
    """In degrees, from yaws in radians."""
    return abs(float(np.angle(np.exp(1j * _QUARTER_TURNS * (found - true)), deg=True))) / _QUARTER_TURNS


def _locate(config: Config, folder: Path, episodes: int, open_cell: Callable[..., Any]) -> dict[str, Any]:
    from baxter_push.cell.calibrating import calibrate
    from baxter_push.perception.scenes import SceneReader

    rng = np.random.default_rng(config.seed)
    scenes = midway_scenes(Policy.load(folder / POLICY_FILE), episodes, config.world, config.seed)
    errors = []
    missed = []
    false = 0
    with open_cell("gazebo", config) as cell:
        operator = StandInOperator(cell, config.world, rng)
        calibration = calibrate(cell, operator, config.world, config.finder, config.robot.table_origin)
        reader = SceneReader(calibration, config.task, config.finder)
        for scene in scenes[:, None]:
            cell.set_scene(scene)
            cloud = calibration.corrected(cell.cloud())
            truth = cell.ground_truth().scenes[0]
            cubes = reader.cubes(cloud)
            for role, body in [("object", object_of(truth)), *(("obstacle", each) for each in obstacles_of(truth))]:
                apart = {cube: np.hypot(cube.x - body["x"], cube.y - body["y"]) for cube in cubes if cube.role == role}
                match = next((cube for cube, gap in apart.items() if gap < config.task.cube / 2), None)
                if not match:
                    missed.append(_hidden_share(cloud, calibration.pose, body))
                else:
                    cubes.remove(match)
                    errors.append((1000 * float(apart[match]), _yaw_error(match.yaw, body["yaw"])))
            false += len(cubes)
    return {"errors": errors, "missed": missed, "false": false}


def run(study: Study) -> Findings:
    """Locate the cubes of scenes in mid-episode, and compare with where Gazebo has them."""
    arguments = {"episodes": study.episodes or _EPISODES, "open_cell": study.open_cell}
    config = study.config(own={"scenes": {"obstacles": (2, 4)}, "cell": {"lab": "similar"}})
    ((data, _),) = study.runner.run([Job("locating", _locate, config, arguments, study.policy_file())])
    errors = np.array(data["errors"])
    hidden = [share for share in data["missed"] if share > _MOSTLY]
    figure, axes = panels(2)
    for axis, values, label in zip(axes, errors.T, ("position error (mm)", "yaw error (degrees)")):
        axis.hist(values, _BINS)
        axis.set(xlabel=label, ylabel="cubes")
    millimetres, degrees = np.percentile(errors, 95, axis=0)
    row = {
        "cubes": len(errors) + len(data["missed"]),
        "found": f"{len(errors) / (len(errors) + len(data['missed'])):.1%}",
        "missed, mostly hidden by the arm": len(hidden),
        "missed, in view": len(data["missed"]) - len(hidden),
        "false": data["false"],
        "95th percentile": f"{millimetres:.1f} mm, {degrees:.1f}°",
    }
    method = (
        "Sim-to-sim: one cloud each of scenes in mid-episode. The errors include the calibration's, and so the "
        "arm's bias."
    )
    each_cube = [{"position_error_mm": position, "yaw_error_degrees": yaw} for position, yaw in data["errors"]]
    return Findings("Locating cubes", method, [row], plot_files("errors", figure, each_cube))
