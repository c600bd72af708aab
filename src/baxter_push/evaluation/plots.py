"""Figures, drawn without a display."""

from __future__ import annotations

import io
from typing import Any, Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from baxter_push.task.geometry import Task
from baxter_push.task.scene import obstacle_mask, xy


def panels(columns: int, width: float = 4.2, height: float = 3.2) -> tuple[Figure, list[Any]]:
    figure = Figure(figsize=(width * columns, height), layout="constrained")
    axes = list(figure.subplots(1, columns, squeeze=False)[0])
    for axis in axes:
        axis.grid(alpha=0.3)
        axis.set_axisbelow(True)
    return figure, axes


def png(figure: Figure) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=100)
    return file.getvalue()


def success_bars(axis: Any, labels: Sequence[str], groups: Mapping[str, Any]) -> None:
    """For each group, a score for each label, with its interval."""
    width = 0.8 / len(groups)
    for index, (name, scores) in enumerate(groups.items()):
        rates, intervals = (np.array([score[key] for score in scores]) for key in ("success_rate", "interval"))
        places = np.arange(len(labels)) + (index + 0.5) * width - 0.4
        axis.bar(places, rates, width, yerr=np.abs(intervals.T - rates), label=name)
    axis.set(xticks=range(len(labels)), xticklabels=labels, ylabel="success rate", ylim=(0, 1.02))


def series(history: list[dict[str, Any]], stage: str, x: str, y: str) -> tuple[list[float], list[float]]:
    rows = [row for row in history if row["stage"] == stage and y in row]
    return [row[x] for row in rows], [row[y] for row in rows]


def training_curves(history: list[dict[str, Any]]) -> Figure:
    figure, (success, balance, loss) = panels(3)
    for colour, stage in zip(("C0", "C1"), dict.fromkeys(row["stage"] for row in history)):
        success.plot(*series(history, stage, "seconds", "success"), colour, alpha=0.4, label=f"{stage}, practising")
        success.plot(*series(history, stage, "seconds", "validation"), f"{colour}o-", label=f"{stage}, greedy")
        loss.plot(*series(history, stage, "seconds", "loss"), colour, label=stage)
    balance.plot(*series(history, "dqn", "episodes", "balance"))
    success.set(xlabel="seconds", ylabel="success rate", ylim=(0, 1.02))
    balance.set(xlabel="episodes", ylabel="share of replay from successes", ylim=(0, 1))
    loss.set(xlabel="seconds", ylabel="loss")
    loss.set_yscale("symlog", linthresh=1e-3)
    success.legend(fontsize=8)
    loss.legend(fontsize=8)
    return figure


def coverage(scenes: np.ndarray, task: Task) -> Figure:
    """Where the tool, the object and the obstacles have been, like the paper's Figure 8."""
    figure, axes = panels(3, width=2.8, height=4.4)
    places = xy(scenes["tool"]), xy(scenes["object"]), xy(scenes["obstacles"])[obstacle_mask(scenes)]
    for axis, points, title, colour in zip(axes, places, ("tool", "object", "obstacles"), "kbr"):
        axis.plot(*points.T, ".", color=colour, markersize=3, alpha=0.6)
        axis.set(title=title, xlim=task.surface_x, ylim=task.surface_y, aspect="equal", xlabel="x (m)")
    axes[0].set_ylabel(f"y (m), {len(scenes)} pairs")
    return figure
