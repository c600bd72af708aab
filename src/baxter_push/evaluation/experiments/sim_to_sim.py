"""Table 2 and Figures 9 and 11: transfer, on the stand-in lab."""

from __future__ import annotations

import shutil
from pathlib import Path
from typing import Any, Callable

import numpy as np
import torch
from matplotlib.figure import Figure

from baxter_push.config import Config
from baxter_push.evaluation.cell_scoring import score_in_cell
from baxter_push.evaluation.episodes import scoring_scenes
from baxter_push.evaluation.experiments.jobs import Done, Job
from baxter_push.evaluation.experiments.report import Findings, percent
from baxter_push.evaluation.experiments.study import Study, train
from baxter_push.evaluation.plots import panels, png, success_bars
from baxter_push.evaluation.transferring import transfer
from baxter_push.files import write_atomically
from baxter_push.learning.run import POLICY_FILE
from baxter_push.motion.carry import StandInOperator
from baxter_push.policy.policy import Policy
from baxter_push.transfer.pairs import Pairs, read_episode_scenes, read_pairs

_CAMERAS = ("similar", "distinct")
_PAPER = {
    "no transfer": (0, 0),
    "afe": (81, 72),
    "aaf": (65, 66),
    "ldn": (60, 31),
    "finetune": (65, None),
    "randomisation": (43, 0),
}
_PAIRS = (50, 100, 400, 1000, 4000)
# The paper's six convolutions, taught on the plain table alone.
_UNRANDOMISED = {
    "network": {"kind": "paper"},
    "practice": {"look": {"variety": 0, "camera_shift": 0, "camera_roll": 0, "camera_zoom": 0, "parallax": 0}},
}


def _collect(config: Config, folder: Path, pairs: int, open_cell: Callable[..., Any]) -> dict[str, Any]:
    from baxter_push.perception.scenes import calibrate
    from baxter_push.transfer.collection import Collector, Rig
    from baxter_push.transfer.twin import Twin

    out, world = folder / "keep" / "pairs", config.world
    rng = np.random.default_rng([config.seed, len(read_episode_scenes(out, config.task))])
    with open_cell("gazebo", config) as cell:
        operator = StandInOperator(cell, world, rng)
        calibration = calibrate(cell, operator, world, config.perception, config.robot.table_origin)
        rig = Rig(cell, operator, Twin(world, config.collection.clearance), calibration, lambda _: None, lambda _: None)
        collector = Collector(rig, Policy.load(folder / POLICY_FILE), world, config.perception, config.collection)
        while sum(map(len, episodes := read_episode_scenes(out, config.task))) < pairs:
            collector.collect(out, len(episodes) + 1, rng)
    return {}


def _first(pairs: Pairs, count: int) -> Pairs:
    """``count`` pairs from the first episodes. For a few, every other picture, so that one episode can be held out."""
    stride = 1 if pairs.episodes[count - 1] >= 3 else 2
    return pairs.where(np.arange(len(pairs.scenes))[::stride][:count])


def _transfer(config: Config, folder: Path, method: str, pairs: int) -> dict[str, Any]:
    done = transfer(
        method, Policy.load(folder / POLICY_FILE), _first(read_pairs(folder / "pairs", config.task), pairs), config, ""
    )
    done.policy.save(folder / "keep" / POLICY_FILE)
    return {**done.summary, "curve": done.curve}


def _score(config: Config, folder: Path, episodes: int, open_cell: Callable[..., Any]) -> dict[str, Any]:
    """By the task's rules alone, as in the paper: no episode ends because the policy says that it cannot see."""
    policy, scenes = Policy.load(folder / POLICY_FILE), scoring_scenes(episodes, config.world, config.seed)
    policy.info = policy.info.model_copy(update={"judges": False})
    with open_cell("gazebo", config) as cell:
        return score_in_cell(cell, policy, scenes, config.world)[0]._asdict()


class _Lab:
    def __init__(self, study: Study, pairs: int) -> None:
        self._study, self.ours = study, study.policy_file()
        arguments = {"pairs": pairs, "open_cell": study.open_cell}
        jobs = [
            Job(f"collection, {camera}", _collect, self._config(camera), arguments, self.ours) for camera in _CAMERAS
        ]
        plain, *collected = study.runner.run(
            [Job("unrandomised policy", train, study.config("fast", _UNRANDOMISED)), *jobs]
        )
        self.plain, self.pairs = plain, dict(zip(_CAMERAS, collected))

    def _config(self, camera: str) -> Config:
        return self._study.config(cell={"lab": camera})

    def transferred(self, wanted: list[tuple[str, str, int]]) -> list[Done]:
        """For each (camera, method, pairs). Ours starts from the randomised policy, the paper's from the plain one."""
        return self._study.runner.run(
            [
                Job(
                    f"{method}, {camera}, {pairs} pairs",
                    _transfer,
                    self._config(camera),
                    {"method": method, "pairs": pairs},
                    {**(self.ours if method == "align" else self.plain.files), **self.pairs[camera].files},
                )
                for camera, method, pairs in wanted
            ]
        )

    def scores(self, wanted: list[tuple[str, str, dict[str, bytes]]]) -> np.ndarray:
        arguments = {"episodes": self._study.episodes or 100, "open_cell": self._study.open_cell}
        jobs = [
            Job(f"score of {name}, {camera}", _score, self._config(camera), arguments, files)
            for camera, name, files in wanted
        ]
        return np.array([done.data for done in self._study.runner.run(jobs)])


def methods(study: Study) -> Findings:
    count, names = study.pairs or _PAIRS[-1], ("afe", "aaf", "ldn", "finetune", "align")
    lab, cells = _Lab(study, count), [(camera, method, count) for method in names for camera in _CAMERAS]
    adapted = dict(zip(cells, lab.transferred(cells)))
    untouched = {"no transfer": lab.plain.files, "randomisation": lab.ours}
    wanted = [(camera, name, files) for name, files in untouched.items() for camera in _CAMERAS]
    wanted += [(camera, method, done.files) for (camera, method, _), done in adapted.items()]
    scores, labels = np.reshape(lab.scores(wanted), (-1, len(_CAMERAS))), [*untouched, *names]
    rows = [
        {
            "method": name,
            **dict(zip(_CAMERAS, map(percent, pair))),
            "in the paper": " / ".join("none" if v is None else f"{v}%" for v in _PAPER.get(name, (None,))),
        }
        for name, pair in zip(labels, scores)
    ]
    table, (axis,) = panels(1, width=8)
    success_bars(axis, labels, dict(zip(_CAMERAS, scores.T)))
    axis.legend()
    curves, axes = panels(4, width=3.2)
    for (camera, method, _), done in adapted.items():
        for axis, key in zip(axes[2 * _CAMERAS.index(camera) :], ("loss", "agreement") * (method != "align")):
            axis.plot(*np.transpose([(row["epoch"], row[key]) for row in done.data["curve"]]), label=method)
            axis.set(title=f"held-out {key}, {camera}", xlabel="epoch", yscale="log" if key == "loss" else "linear")
    axes[0].legend()
    method = (
        f"Sim-to-sim, with {count} pairs. The paper's methods start from its network, taught by our default "
        "recipe on the plain "
        f"table, where it scores {percent(lab.plain.data)}. Randomisation and align start from the given policy. "
        "The paper's "
        "Figure 9 is on training pairs; ours is on held-out episodes."
    )
    return Findings("Transfer methods", method, rows, {"table_2.png": png(table), "figure_9.png": png(curves)})


def pair_counts(study: Study) -> Findings:
    most = study.pairs or _PAIRS[-1]
    counts, lines = (
        [count for count in _PAIRS if count <= most],
        [(camera, method) for camera in _CAMERAS for method in ("align", "afe")],
    )
    lab, cells = _Lab(study, max(most, 100)), [(*line, count) for line in lines for count in counts]
    wanted = [
        (camera, f"{method}, {count} pairs", done.files)
        for (camera, method, count), done in zip(cells, lab.transferred(cells))
    ]
    scores, labels = np.reshape(lab.scores(wanted), (len(lines), -1)), [", ".join(line) for line in lines]
    figure, (axis,) = panels(1, width=7)
    success_bars(axis, list(map(str, counts)), dict(zip(labels, scores)))
    axis.set(xlabel="pairs")
    axis.legend(fontsize=8)
    rows = [{"pairs": count, **dict(zip(labels, map(percent, column)))} for count, column in zip(counts, scores.T)]
    method = "Sim-to-sim. The paper has one point for each camera: AFE with 4,000 pairs scores 81% and 72%."
    return Findings("Success against the number of pairs", method, rows, {"pairs.png": png(figure)})


def features(study: Study) -> Findings:
    count, shown = study.pairs or _PAIRS[-1], 8
    lab, folder = _Lab(study, count), study.runner.folder / "unfinished" / "features"
    adapted = lab.transferred([(camera, "afe", count) for camera in _CAMERAS])
    figure, rows = Figure((10, 5), layout="constrained"), []
    axes = figure.subplots(2 * len(_CAMERAS), 1 + shown)
    for (upper, lower), camera, done in zip(axes.reshape(len(_CAMERAS), 2, -1), _CAMERAS, adapted):
        for name, content in {"plain": lab.plain.files[POLICY_FILE], **done.files, **lab.pairs[camera].files}.items():
            write_atomically(folder / camera / name, content)
        held = _first(read_pairs(folder / camera / "pairs", study.config().task), count).split(
            study.config().transfer.held_out
        )[1]
        plain, real = (Policy.load(folder / camera / name) for name in ("plain", POLICY_FILE))
        assert held.sim is not None
        pictures = held.sim, real.aligned(held.real)
        maps = [
            policy.network.feature_maps(torch.from_numpy(each)).numpy() for policy, each in zip((plain, real), pictures)
        ]
        strongest, middle = np.argsort(-maps[0].std(axis=0).mean(axis=(1, 2)))[:shown], len(held.scenes) // 4
        for row, name, picture, each in zip((upper, lower), ("simulated", camera), pictures, maps):
            for axis, image in zip(row, [picture[middle], *each[middle, strongest]]):
                axis.imshow(image)
                axis.set(xticks=[], yticks=[])
            row[0].set_ylabel(name)
        rows.append(
            {
                "camera": camera,
                "correlation of held-out feature maps": f"{np.corrcoef(maps[0].ravel(), maps[1].ravel())[0, 1]:.2f}",
            }
        )
    shutil.rmtree(folder)
    method = (
        f"Sim-to-sim: the last maps before the dense layers, after AFE on {count} pairs. The paper finds the "
        "distinct camera's less alike."
    )
    return Findings("Feature maps", method, rows, {"features.png": png(figure)})
