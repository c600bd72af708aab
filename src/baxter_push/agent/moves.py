"""What an agent is asked for, and what it answers."""

from __future__ import annotations

import numbers
from dataclasses import dataclass, field
from typing import NamedTuple, Tuple

import numpy as np

from baxter_push.errors import InputError
from baxter_push.task.geometry import ACTION_COUNT

KINDS = ("push", "place", "lift", "wait", "done", "give_up")
ToolPose = Tuple[float, float, float]


class Goal(NamedTuple):
    """Where one cube should end up.

    Args:
        colour: The cube's, as a name or as red, green and blue from 0 to 1.
        position: Its centre's (x, y), in metres in the table frame.
        yaw: In radians, or None for any.
    """

    colour: str | tuple[float, float, float]
    position: tuple[float, float]
    yaw: float | None = None


@dataclass(frozen=True)
class Move:
    """An agent's answer to one picture.

    Args:
        kind: "push"; "wait" for another picture; "done"; or "give_up". "place" and "lift" are for a fork that can be
            lifted, and the paper's task refuses them.
        action: For a push, from 0 to 4: a step at 180, 135, 90, 45 or 0 degrees from +x.
        pose: For place and lift, the tool's (x, y, heading) in metres and radians.
        reason: Why, in words.
        outcome: For give_up, the one word under which the episode is counted. A wait may give it too.
        q: The Q-values behind it, if there are any, shape (5,).
    """

    kind: str
    action: int | None = None
    pose: ToolPose | None = None
    reason: str = ""
    outcome: str = "gave_up"
    q: np.ndarray | None = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise InputError(f"a move's kind is one of {', '.join(KINDS)}; got {self.kind!r:.60}")
        if self.kind == "push" and not _is_action(self.action):
            raise InputError(f"a push needs an integer action from 0 to {ACTION_COUNT - 1}, got {self.action!r:.60}")


def _is_action(value: object) -> bool:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        return False
    return 0 <= int(value) < ACTION_COUNT
