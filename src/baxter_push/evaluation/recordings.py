"""Recordings of episodes, and GIFs of them."""

from __future__ import annotations

import io
from pathlib import Path
from typing import Callable, Collection, Iterable, NamedTuple

import numpy as np
from PIL import Image

from baxter_push.agent.moves import Move
from baxter_push.envs.episode import Episode
from baxter_push.envs.players import MoveWatcher
from baxter_push.files import write_atomically

_FRAME_MS = 70
_LAST_FRAME_MS = 900
_GIF_COLOURS = 250
_PALETTE_FRAMES = 3


class Recording(NamedTuple):
    """Each picture that an agent acted on, its Q-values if it has any, and how the episode ended."""

    pictures: list[np.ndarray]
    q: list[np.ndarray | None]
    outcome: str


class Recorder:
    """Keeps recordings of the first few episodes, or of the first few failures.

    Args:
        most: How many.
        failures_only: Whether to pass over successes.
        align: Turns a batch of the camera's pictures into those that are kept.

    Attributes:
        recordings: By episode number.
    """

    def __init__(
        self, most: int, failures_only: bool = False, align: Callable[[np.ndarray], np.ndarray] = np.copy
    ) -> None:
        self.recordings: dict[int, Recording] = {}
        self._most = most
        self._failures_only = failures_only
        self._align = align
        self._running: dict[int, Recording] = {}

    def wanted(self, episodes: Iterable[Episode]) -> Collection[int]:
        """The numbers of those ``episodes`` that it would keep."""
        numbers = [number for number, episode in enumerate(episodes) if self._is_of_interest(episode)]
        return numbers[: self._most]

    def see(self, number: int, picture: np.ndarray, move: Move) -> None:
        """Note a ``picture`` of episode ``number``, and the ``move`` chosen on it. Of a long wait, one is kept."""
        if len(self.recordings) >= self._most:
            return
        recording = self._running.setdefault(number, Recording([], [], ""))
        if move.kind != "wait" or not recording.pictures:
            recording.pictures.append(self._align(picture[None])[0])
            recording.q.append(move.q)

    def watcher(self, number: int) -> MoveWatcher:
        """``see`` for episode ``number`` in a cell, where each episode is played as number 0."""
        return lambda _, picture, move: self.see(number, picture, move)

    def end(self, number: int, episode: Episode) -> None:
        """Keep or drop the recording of ``episode``, which has that ``number``."""
        recording = self._running.pop(number, None)
        if recording and self._is_of_interest(episode):
            self.recordings[number] = recording._replace(outcome=episode.outcome)

    def _is_of_interest(self, episode: Episode) -> bool:
        return not (self._failures_only and episode.success)


def write_gif(path: Path, recordings: Iterable[Recording]) -> None:
    """Write ``recordings`` to ``path``, one after another, with their Q-values."""
    from baxter_push.evaluation.drawing import annotate  # Scoring alone needs no OpenCV.

    frames = []
    durations = []
    for recording in recordings:
        last = len(recording.pictures) - 1
        drawn = []
        for step, (picture, q) in enumerate(zip(recording.pictures, recording.q)):
            caption = f"{step}: {recording.outcome}" if step == last else str(step)
            drawn.append(annotate(picture, q, caption))
        sample = np.vstack(drawn[:: max(1, last // _PALETTE_FRAMES)])
        palette = Image.fromarray(sample).quantize(_GIF_COLOURS, Image.Quantize.MEDIANCUT)
        frames += [Image.fromarray(frame).quantize(palette=palette, dither=Image.Dither.NONE) for frame in drawn]
        durations += [_FRAME_MS] * last + [_LAST_FRAME_MS]
    file = io.BytesIO()
    frames[0].save(file, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0)
    write_atomically(path, file.getvalue())
