"""Figures, drawn without a display."""

from __future__ import annotations

import csv
import io
from typing import Any, Mapping, Sequence

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from baxter_push.task.geometry import Geometry
from baxter_push.task.scene import object_of, obstacle_positions, xy

# With no date in them, the same figure gives the same bytes.
_VECTOR_METADATA = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
PLOT_SUFFIXES = ("png", "csv", *_VECTOR_METADATA)
_BAND_OPACITY = 0.2
_GROUP_WIDTH = 0.8  # Of the distance between two labels, what their bars fill.
_LINEAR_LOSS = 1e-3  # Below it the loss's axis is linear, so that it can show 0.
RATE_LIMITS = (0, 1.02)  # Of an axis of shares, with room for a line at 1.


def panels(columns: int, width: float = 4.2, height: float = 3.2) -> tuple[Figure, list[Any]]:
    """A figure with a row of gridded axes.

    Args:
        columns: How many axes.
        width: Of each, in inches.
        height: In inches.
    """
    figure = Figure(figsize=(width * columns, height), layout="constrained")
    axes = list(figure.subplots(1, columns, squeeze=False)[0])
    for axis in axes:
        axis.grid(alpha=0.3)
        axis.set_axisbelow(True)
    return figure, axes


def legend_beside(axis: Any) -> None:
    """Put the legend to the right of the axes, where it hides nothing."""
    axis.legend(fontsize=8, loc="center left", bbox_to_anchor=(1, 0.5))


def png(figure: Figure) -> bytes:
    """The content of a PNG file of the figure."""
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=100)
    return file.getvalue()


def plot_files(name: str, figure: Figure, data: Sequence[Mapping[str, Any]]) -> dict[str, bytes]:
    """A plot as PNG, SVG and PDF, with the numbers behind it as CSV.

    Args:
        name: The files' name, without a suffix.
        figure: The plot.
        data: One mapping for each row. A row may lack some columns.

    Returns:
        Each file's content, by its name.
    """
    files = {f"{name}.png": png(figure), f"{name}.csv": _as_csv(data)}
    for suffix, metadata in _VECTOR_METADATA.items():
        file = io.BytesIO()
        with matplotlib.rc_context({"svg.hashsalt": name, "svg.fonttype": "none"}):
            figure.savefig(file, format=suffix, metadata=metadata)
        files[f"{name}.{suffix}"] = file.getvalue()
    return files


def _as_csv(rows: Sequence[Mapping[str, Any]]) -> bytes:
    columns = list(dict.fromkeys(column for row in rows for column in row))
    text = io.StringIO()
    writer = csv.DictWriter(text, columns, lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


def mean_and_spread(axis: Any, steps: Sequence[float], runs: Sequence[Sequence[float]], label: str) -> None:
    """Draw the mean over seeds as a line, in a band from the lowest seed to the highest.

    Args:
        axis: Where to draw.
        steps: When the values were measured, shape (points,).
        runs: The values, shape (seeds, points).
        label: The line's name in the legend.
    """
    values = np.asarray(runs)
    (line,) = axis.plot(steps, values.mean(axis=0), label=label)
    axis.fill_between(
        steps, values.min(axis=0), values.max(axis=0), color=line.get_color(), alpha=_BAND_OPACITY, linewidth=0
    )


def score_rows(column: str, labels: Sequence[Any], groups: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The numbers that ``success_bars`` draws, one row for each bar.

    Args:
        column: What the labels are, such as "obstacles".
        labels: The places along the x axis.
        groups: For each series, a score for each label.
    """
    rows = []
    for name, scores in groups.items():
        for label, score in zip(labels, scores):
            low, high = score["interval"]
            measured = {"episodes": score["episodes"], "success_rate": round(score["success_rate"], 4)}
            rows.append({"series": name, column: label, **measured, "low": round(low, 4), "high": round(high, 4)})
    return rows


def success_bars(axis: Any, labels: Sequence[str], groups: Mapping[str, Any]) -> None:
    """Draw success rates as bars, each with its interval.

    Args:
        axis: Where to draw.
        labels: The places along the x axis.
        groups: For each series, a score for each label.
    """
    width = _GROUP_WIDTH / len(groups)
    for index, (name, scores) in enumerate(groups.items()):
        rates = np.array([score["success_rate"] for score in scores])
        intervals = np.array([score["interval"] for score in scores])
        places = np.arange(len(labels)) + (index + 0.5) * width - _GROUP_WIDTH / 2
        axis.bar(places, rates, width, yerr=np.abs(intervals.T - rates), label=name)
    axis.set(xticks=range(len(labels)), xticklabels=labels, ylabel="success rate", ylim=RATE_LIMITS)


def series(history: Sequence[Mapping[str, Any]], stage: str, x: str, y: str) -> tuple[list[float], list[float]]:
    """One curve of a training run.

    Args:
        history: The run's.
        stage: "dqn" or "distillation".
        x: The column to plot against, such as "done" or "seconds".
        y: The column to plot. Points that lack it are left out.

    Returns:
        The x values and the y values.
    """
    rows = [row for row in history if row["stage"] == stage and y in row]
    return [row[x] for row in rows], [row[y] for row in rows]


def training_curves(history: list[dict[str, Any]]) -> Figure:
    """A run's success, replay balance and loss, from its ``history``."""
    figure, (success, balance, loss) = panels(3)
    stages = dict.fromkeys(row["stage"] for row in history)
    for index, stage in enumerate(stages):
        colour = f"C{index}"
        success.plot(*series(history, stage, "seconds", "success"), colour, alpha=0.4, label=f"{stage}, practising")
        success.plot(*series(history, stage, "seconds", "validation"), f"{colour}o-", label=f"{stage}, greedy")
        loss.plot(*series(history, stage, "seconds", "loss"), colour, label=stage)
    balance.plot(*series(history, "dqn", "episodes", "balance"))
    success.set(xlabel="seconds", ylabel="success rate", ylim=RATE_LIMITS)
    balance.set(xlabel="episodes", ylabel="share of replay from successes", ylim=(0, 1))
    loss.set(xlabel="seconds", ylabel="loss")
    loss.set_yscale("symlog", linthresh=_LINEAR_LOSS)
    success.legend(fontsize=8)
    loss.legend(fontsize=8)
    return figure


def coverage(scenes: np.ndarray, geometry: Geometry) -> Figure:
    """Where the tool, the object and the obstacles have been, like the paper's Figure 8.

    Args:
        scenes: One for each pair, shape (n,).
        geometry: Gives the work-surface's edges.
    """
    figure, axes = panels(3, width=2.8, height=4.4)
    things = (
        ("tool", xy(scenes["tool"]), "black"),
        ("object", xy(object_of(scenes)), "blue"),
        ("obstacles", obstacle_positions(scenes), "red"),
    )
    for axis, (title, points, colour) in zip(axes, things):
        axis.plot(*points.T, ".", color=colour, markersize=3, alpha=0.6)
        axis.set(title=title, xlim=geometry.surface_x, ylim=geometry.surface_y, aspect="equal", xlabel="x (m)")
    axes[0].set_ylabel(f"y (m), {len(scenes)} pairs")
    return figure
