"""How well cubes are located from the stand-in lab's Kinect. The paper gives no such figure."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Callable

import numpy as np

from baxter_push.cell.operator import StandInOperator
from baxter_push.config import Config
from baxter_push.evaluation.episodes import midway_scenes
from baxter_push.learning.run import POLICY_FILE
from baxter_push.perception.clouds import Cloud
from baxter_push.plots import panels, plot_files
from baxter_push.policy.policy import Policy
from baxter_push.research.experiments.jobs import Job
from baxter_push.research.experiments.report import Findings
from baxter_push.research.experiments.study import Study
from baxter_push.task.scene import Record, object_of, obstacles_of


def _hidden_share(cloud: Cloud, table_T_kinect: np.ndarray, body: Record) -> float:
    """Of the rays towards a cube's top, the share that something higher stops."""
    from baxter_push.perception.cubes import crossings
    from baxter_push.perception.squares import reach_of
    from baxter_push.perception.table import apply

    points, pose = apply(table_T_kinect, cloud.points), np.array([body["x"], body["y"], body["yaw"]])
    towards = reach_of(crossings(points, table_T_kinect[:3, 3], body["top"]), pose) < body["half_x"]
    return float(np.mean(points[towards, 2] > 1.25 * body["top"])) if towards.any() else 1.0


def _locate(config: Config, folder: Path, episodes: int, open_cell: Callable[..., Any]) -> dict[str, Any]:
    from baxter_push.cell.calibrating import calibrate
    from baxter_push.perception.scenes import SceneReader

    rng, errors, missed, false = np.random.default_rng(config.seed), [], [], 0
    with open_cell("gazebo", config) as cell:
        calibration = calibrate(
            cell, StandInOperator(cell, config.world, rng), config.world, config.perception, config.robot.table_origin
        )
        reader = SceneReader(calibration, config.task, config.perception)
        for scene in midway_scenes(Policy.load(folder / POLICY_FILE), episodes, config.world, config.seed)[:, None]:
            cell.set_scene(scene)
            cloud, truth = calibration.corrected(cell.cloud()), cell.ground_truth().scenes[0]
            cubes = reader.cubes(cloud)
            for role, body in [("object", object_of(truth)), *(("obstacle", each) for each in obstacles_of(truth))]:
                apart = {cube: np.hypot(cube.x - body["x"], cube.y - body["y"]) for cube in cubes if cube.role == role}
                match = next((cube for cube, gap in apart.items() if gap < config.task.cube / 2), None)
                if not match:
                    missed.append(_hidden_share(cloud, calibration.pose, body))
                else:
                    cubes.remove(match)
                    errors.append(
                        (
                            1000 * float(apart[match]),
                            abs(float(np.angle(np.exp(4j * (match.yaw - body["yaw"])), deg=True))) / 4,
                        )
                    )
            false += len(cubes)
    return {"errors": errors, "missed": missed, "false": false}


def run(study: Study) -> Findings:
    arguments = {"episodes": study.episodes or 200, "open_cell": study.open_cell}
    config = study.config(own={"scenes": {"obstacles": (2, 4)}, "cell": {"lab": "similar"}})
    ((data, _),) = study.runner.run([Job("locating", _locate, config, arguments, study.policy_file())])
    errors, (figure, axes) = np.array(data["errors"]), panels(2)
    for axis, values, label in zip(axes, errors.T, ("position error (mm)", "yaw error (degrees)")):
        axis.hist(values, 30)
        axis.set(xlabel=label, ylabel="cubes")
    millimetres, degrees = np.percentile(errors, 95, axis=0)
    row = {
        "cubes": len(errors) + len(data["missed"]),
        "found": f"{len(errors) / (len(errors) + len(data['missed'])):.1%}",
        "missed, mostly hidden by the arm": sum(share > 0.5 for share in data["missed"]),
        "missed, in view": sum(share <= 0.5 for share in data["missed"]),
        "false": data["false"],
        "95th percentile": f"{millimetres:.1f} mm, {degrees:.1f}°",
    }
    method = (
        "Sim-to-sim: one cloud each of scenes in mid-episode. The errors include the calibration's, and so the "
        "arm's bias."
    )
    each_cube = [{"position_error_mm": position, "yaw_error_degrees": yaw} for position, yaw in data["errors"]]
    return Findings("Locating cubes", method, [row], plot_files("errors", figure, each_cube))
