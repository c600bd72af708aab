"""Telling marks from things by a picture of the table with nothing on it."""

from __future__ import annotations

import cv2
import numpy as np

from baxter_push.agent.belief import SURE
from baxter_push.agent.changes import changes, smoothed
from baxter_push.agent.layout import Layout
from baxter_push.agent.table_map import SUSPECT
from baxter_push.errors import InputError
from baxter_push.policy.decision import Decision
from baxter_push.policy.sight import CUBE, Sight

_ROUND_MARK = np.ones((7, 7), np.uint8)  # Pixels. What the encoder makes of a mark varies with what is near it.
_ROUND_CHANGE = np.ones((9, 9), np.uint8)  # A thing in a mark's own colour may differ from it only at its edges.


class EmptyTable:
    """It overrules the encoder only where that saw something on the empty table, and the picture is as it was then.

    So if the camera or the light changes, marks count as obstacles again, and nothing else happens.

    Args:
        decision: A policy's, on a picture of the table with nothing standing on it.
        layout: Of that policy's geometry.

    Attributes:
        marks: Flags for the pixels of the layout's crop in which the encoder is doubted.

    Raises:
        InputError: If the policy does not map the table, or the picture shows the cube.
    """

    def __init__(self, decision: Decision, layout: Layout) -> None:
        if decision.sight is None or decision.picture is None:
            raise InputError("this policy does not map the table, so it has no use for a picture of the empty one")
        if decision.sight.find(CUBE).probability > SURE:
            raise InputError("the table is not empty: the picture shows the cube")
        self._layout = layout
        self._picture = smoothed(decision.picture, layout)
        self.marks = cv2.dilate((decision.sight.standing > SUSPECT).view(np.uint8), _ROUND_MARK).view(bool)

    def without_marks(self, sight: Sight, picture: np.ndarray) -> Sight:
        """The ``sight`` of a later ``picture``, as the network saw it, with nothing standing on unchanged marks."""
        changed = cv2.dilate(changes(self._picture, smoothed(picture, self._layout)), _ROUND_CHANGE)
        return sight._replace(standing=np.where(self.marks & (changed == 0), np.float32(0), sight.standing))
