"""Table 2 and Figures 9 and 11: transfer, on the stand-in lab."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
import torch
from matplotlib.figure import Figure

from baxter_push.config import Config
from baxter_push.files import write_atomically
from baxter_push.learning.run import POLICY_FILE
from baxter_push.plots import legend_beside, panels, plot_files, png, score_rows, success_bars
from baxter_push.policy.policy import Policy
from baxter_push.research.experiments.jobs import Done, Job
from baxter_push.research.experiments.report import Findings, percent
from baxter_push.research.experiments.stand_in import CAMERAS, TARGETS, StandIn, Trial, first_pairs
from baxter_push.research.experiments.study import Study

_PAPER = {
    "none": "0% / 0%",
    "randomisation": "43% / 0%",
    "afe": "81% / 72%",
    "aaf": "65% / 66%",
    "ldn": "60% / 31%",
    "finetune": "65% / none",
    "align": "none",
}
_PAIRS = (50, 400, 4000)
_MAPS = 8
_SHOWN_AT = 0.25  # How far through the held-out pairs the one that is drawn lies.


def _learning_curves(name: str, adapted: dict[Trial, Done]) -> dict[str, bytes]:
    """The held-out loss and agreement of the paper's methods, epoch by epoch."""
    curves = {trial: done.data["curve"] for trial, done in adapted.items() if trial.method != "align"}
    if not curves:
        return {}
    figure, axes = panels(2 * len(CAMERAS), width=3.2)
    data = []
    for (method, camera, _), curve in curves.items():
        data += [{"method": method, "camera": camera, **point} for point in curve]
        for axis, key in zip(axes[2 * CAMERAS.index(camera) :], ("loss", "agreement")):
            axis.plot([point["epoch"] for point in curve], [point[key] for point in curve], label=method)
            axis.set(title=f"held-out {key}, {camera}", xlabel="epoch", yscale="log" if key == "loss" else "linear")
    axes[0].legend()
    return plot_files(name, figure, data)


def _try_methods(lab: StandIn, names: list[str], pairs: int) -> tuple[np.ndarray, dict[Trial, Done]]:
    """The scores, shape (methods, cameras), and the transfers that they are of."""
    untouched = {"none": lab.plain, "randomisation": lab.ours}
    trials = [Trial(name, camera, 0 if name in untouched else pairs) for name in names for camera in CAMERAS]
    adapted = lab.transferred([trial for trial in trials if trial.method not in untouched])
    policies = {trial: adapted[trial].files if trial in adapted else untouched[trial.method] for trial in trials}
    return lab.scores(policies).reshape(len(names), len(CAMERAS)), adapted


def methods(study: Study) -> Findings:
    """Table 2 and Figure 9, with the task's varied targets and with one fixed target, as the paper had."""
    count = study.pairs or _PAIRS[-1]
    names = study.chosen_arms(_PAPER, others=TARGETS)
    groups = {}
    files = {}
    for target in study.chosen_arms(TARGETS, others=_PAPER):
        scores, adapted = _try_methods(StandIn(study, count, target), names, count)
        groups.update({f"{camera}, {target} target": column for camera, column in zip(CAMERAS, scores.T)})
        files.update(_learning_curves(f"curves-{target}", adapted))
    rows = []
    for row, name in enumerate(names):
        cells = {label: percent(column[row]) for label, column in groups.items()}
        rows.append({"method": name, **cells, "in the paper": _PAPER[name]})
    figure, (axis,) = panels(1, width=9)
    success_bars(axis, names, groups)
    legend_beside(axis)
    method = (
        f"Sim-to-sim, with {count} pairs. The paper's methods run for {study.config().transfer.epochs} epochs, from "
        "the paper recipe's policy. Randomisation and align start from the given policy. The referee ends each "
        "episode. The paper's figures are for a fixed target. Its Figure 9 is on training pairs; ours is on held-out "
        "episodes."
    )
    bars = plot_files("methods", figure, score_rows("method", names, groups))
    return Findings("Transfer methods", method, rows, {**bars, **files})


def pair_counts(study: Study) -> Findings:
    """How many pairs AFE and align need."""
    most = study.pairs or _PAIRS[-1]
    counts = [*(count for count in _PAIRS if count < most), most]
    lab = StandIn(study, most)
    lines = [(method, camera) for method in ("align", "afe") for camera in CAMERAS]
    adapted = lab.transferred([Trial(*line, count) for line in lines for count in counts])
    scores = lab.scores({trial: done.files for trial, done in adapted.items()}).reshape(len(lines), -1)
    labels = [", ".join(line) for line in lines]
    groups = dict(zip(labels, scores))
    figure, (axis,) = panels(1, width=7)
    success_bars(axis, list(map(str, counts)), groups)
    axis.set(xlabel="pairs")
    legend_beside(axis)
    rows = [{"pairs": count, **dict(zip(labels, map(percent, column)))} for count, column in zip(counts, scores.T)]
    method = "Sim-to-sim. The paper has one point for each camera: AFE with 4,000 pairs scores 81% and 72%."
    files = plot_files("pairs", figure, score_rows("pairs", counts, groups))
    return Findings("Success against the number of pairs", method, rows, files)


def _compare_maps(config: Config, folder: Path, pairs: int) -> dict[str, Any]:
    _, held = first_pairs(folder, pairs, config).split(config.transfer.held_out)
    assert held.sim is not None
    plain = Policy.load(folder / "plain")
    adapted = Policy.load(folder / POLICY_FILE)
    pictures = (held.sim, adapted.aligned(held.real))
    maps = [each.network.feature_maps(torch.from_numpy(seen)).numpy() for each, seen in zip((plain, adapted), pictures)]
    shown = int(_SHOWN_AT * len(held.scenes))
    strongest = np.argsort(-maps[0].std(axis=0).mean(axis=(1, 2)))[:_MAPS]
    figure = Figure((10, 2.5), layout="constrained")
    for row, name, seen, each in zip(figure.subplots(2, 1 + _MAPS), ("simulated", config.cell.lab), pictures, maps):
        for axis, image in zip(row, [seen[shown], *each[shown, strongest]]):
            axis.imshow(image)
            axis.set(xticks=[], yticks=[])
        row[0].set_ylabel(name)
    write_atomically(folder / "keep" / "maps.png", png(figure))
    return {"correlation": np.corrcoef(maps[0].ravel(), maps[1].ravel())[0, 1]}


def features(study: Study) -> Findings:
    """Figure 11: the last feature maps of a pair, in simulation and after AFE. The target is fixed, as in the paper."""
    count = study.pairs or _PAIRS[-1]
    lab = StandIn(study, count, "fixed")
    jobs = [
        Job(
            f"maps, {camera}",
            _compare_maps,
            lab.config(camera),
            {"pairs": count},
            {"plain": lab.plain[POLICY_FILE], **done.files, **lab.pairs[camera]},
        )
        for (_, camera, _), done in lab.transferred([Trial("afe", camera, count) for camera in CAMERAS]).items()
    ]
    results = dict(zip(CAMERAS, study.runner.run(jobs)))
    rows = [
        {"camera": camera, "correlation of held-out feature maps": f"{done.data['correlation']:.2f}"}
        for camera, done in results.items()
    ]
    method = (
        f"Sim-to-sim: of the last maps before the dense layers, those that vary most, after AFE on {count} pairs. "
        "The paper finds the distinct camera's less alike."
    )
    files = {f"{camera}.png": done.files["maps.png"] for camera, done in results.items()}
    return Findings("Feature maps", method, rows, files)
