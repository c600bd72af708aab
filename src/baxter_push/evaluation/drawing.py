"""Q-values drawn under a picture."""

from __future__ import annotations

import cv2
import numpy as np

from baxter_push.task.geometry import ACTION_COUNT, ACTION_DIRECTIONS

# In pixels.
_SIDE = 320
_PANEL = 76
_COLUMN = _SIDE // ACTION_COUNT
_BASELINE = _SIDE + 52
_TALLEST_BAR = 42
_HALF_ARROW = 11
_CAPTION_HEIGHT = 22

_BACKGROUND = 28
_CHOSEN = (255, 200, 40)
_OTHER = (135, 145, 160)
_INK = (240, 240, 240)
_FONT = cv2.FONT_HERSHEY_SIMPLEX


def annotate(picture: np.ndarray, q: np.ndarray | None, caption: str = "") -> np.ndarray:
    """The picture, enlarged, over each action's arrow, Q-value and bar. The best action is yellow.

    Args:
        picture: RGB uint8.
        q: Shape (5,). With None the panel stays empty.
        caption: For the top left corner.
    """
    frame = np.full((_SIDE + _PANEL, _SIDE, 3), _BACKGROUND, np.uint8)
    frame[:_SIDE] = cv2.resize(picture, (_SIDE, _SIDE), interpolation=cv2.INTER_LINEAR)
    if q is not None:
        for action in range(ACTION_COUNT):
            _draw_action(frame, action, np.nan_to_num(q))
    if caption:
        (width, _), _ = cv2.getTextSize(caption, _FONT, 0.5, 1)
        frame[:_CAPTION_HEIGHT, : width + 12] = _BACKGROUND
        cv2.putText(frame, caption, (6, 16), _FONT, 0.5, _INK)
    return frame


def _draw_action(frame: np.ndarray, action: int, q: np.ndarray) -> None:
    """The camera faces the robot, so +x is to the picture's left and +y is down."""
    colour = _CHOSEN if action == q.argmax() else _OTHER
    middle = (ACTION_COUNT - 1 - action) * _COLUMN + _COLUMN // 2

    arrow_middle = np.array([middle - 10, _BASELINE - 22])
    half_arrow = np.round(_HALF_ARROW * ACTION_DIRECTIONS[action] * (-1, 1)).astype(int)
    tail = (arrow_middle - half_arrow).tolist()
    tip = (arrow_middle + half_arrow).tolist()
    cv2.arrowedLine(frame, tail, tip, colour, 2, tipLength=0.4)

    share = (float(q[action]) - float(q.min())) / max(float(q.max()) - float(q.min()), 1e-6)
    bar_top = _BASELINE - 2 - int(_TALLEST_BAR * share)
    cv2.rectangle(frame, (middle + 8, bar_top), (middle + 20, _BASELINE), colour, -1)
    cv2.putText(frame, f"{q[action]:+.2f}", (middle - 25, _BASELINE + 17), _FONT, 0.45, _INK)
