"""Q-values drawn on a picture, and GIFs of episodes."""

from __future__ import annotations

import io
from pathlib import Path
from typing import Iterable

import cv2
import numpy as np
from PIL import Image

from baxter_push.evaluation.episodes import Recording
from baxter_push.files import write_atomically
from baxter_push.task.geometry import ACTION_DIRECTIONS

_SIDE, _PANEL = 320, 76
_CHOSEN, _OTHER, _INK = (255, 200, 40), (135, 145, 160), (240, 240, 240)
_FRAME_MS, _LAST_MS = 70, 900


def annotate(picture: np.ndarray, q: np.ndarray, caption: str = "") -> np.ndarray:
    """The picture, enlarged, over each action's arrow, Q-value and bar. The chosen action is yellow."""
    frame = np.full((_SIDE + _PANEL, _SIDE, 3), 28, np.uint8)
    frame[:_SIDE] = cv2.resize(picture, (_SIDE, _SIDE), interpolation=cv2.INTER_LINEAR)
    heights, column = (q - q.min()) / max(float(np.ptp(q)), 1e-6), _SIDE // len(q)
    # The camera faces the robot, so +x is to the picture's left and +y is down.
    for slot, action in enumerate(reversed(range(len(q)))):
        colour, x = _CHOSEN if action == q.argmax() else _OTHER, slot * column + column // 2
        dx, dy = np.round(11 * ACTION_DIRECTIONS[action] * (-1, 1)).astype(int).tolist()
        base = _SIDE + 52
        cv2.arrowedLine(frame, (x - 10 - dx, base - 22 - dy), (x - 10 + dx, base - 22 + dy), colour, 2, tipLength=0.4)
        cv2.rectangle(frame, (x + 8, base - 2 - int(42 * heights[action])), (x + 20, base), colour, -1)
        cv2.putText(frame, f"{q[action]:+.2f}", (x - 25, base + 17), cv2.FONT_HERSHEY_SIMPLEX, 0.45, _INK)
    if caption:
        (width, _), _ = cv2.getTextSize(caption, cv2.FONT_HERSHEY_SIMPLEX, 0.5, 1)
        frame[:22, : width + 12] = 28
        cv2.putText(frame, caption, (6, 16), cv2.FONT_HERSHEY_SIMPLEX, 0.5, _INK)
    return frame


def write_gif(path: Path, films: Iterable[Recording]) -> None:
    frames, durations = [], []
    for film in films:
        last = len(film.pictures) - 1
        drawn = [
            annotate(picture, q, f"{step}: {film.outcome}" if step == last else str(step))
            for step, (picture, q) in enumerate(zip(film.pictures, film.q))
        ]
        palette = Image.fromarray(np.vstack(drawn[:: max(1, last // 3)])).quantize(250, Image.Quantize.MEDIANCUT)
        frames += [Image.fromarray(frame).quantize(palette=palette, dither=Image.Dither.NONE) for frame in drawn]
        durations += [_FRAME_MS] * last + [_LAST_MS]
    file = io.BytesIO()
    frames[0].save(file, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0)
    write_atomically(path, file.getvalue())
