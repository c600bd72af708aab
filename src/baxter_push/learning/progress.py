"""How far a run has got, and its progress bar."""

from __future__ import annotations

import sys
from contextlib import contextmanager
from typing import Callable, Iterator, NamedTuple

from tqdm import tqdm

_TERMINAL_SECONDS = 0.5  # Between redraws.
_LOG_FILE_SECONDS = 15


class Progress(NamedTuple):
    """A run's state after a round of work.

    Attributes:
        stage: "dqn" or "distillation".
        done: The stage's transitions so far or, in distillation, its updates.
        total: How many the stage has in all.
        episodes: How many of the stage's episodes have ended.
        success: The share of the latest of them that succeeded, exploration and all.
        balance: The share of the replay that comes from successful episodes.
        loss: The mean over the last round.
        seconds_left: An estimate for the whole run.
    """

    stage: str
    done: int
    total: int
    episodes: int
    success: float
    balance: float
    loss: float
    seconds_left: float


Listener = Callable[[Progress], object]


@contextmanager
def progress_bar() -> Iterator[Listener]:
    """A listener that draws a bar on standard error."""
    interval = _TERMINAL_SECONDS if sys.stderr.isatty() else _LOG_FILE_SECONDS
    with tqdm(
        total=1, bar_format="{desc} {percentage:3.0f}%|{bar}| {postfix}", mininterval=interval, miniters=0
    ) as bar:

        def show(progress: Progress) -> None:
            bar.set_description_str(progress.stage, refresh=False)
            bar.set_postfix_str(
                f"{progress.episodes} episodes, success {progress.success:.0%}, loss {progress.loss:.3f}, "
                f"{tqdm.format_interval(progress.seconds_left)} left",
                refresh=False,
            )
            bar.n = progress.done / progress.total
            bar.last_print_n = bar.n  # Or tqdm would not redraw once a new stage has set the bar back.
            bar.update(0)

        yield show
