"""The record of one episode, and how it is judged."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from baxter_push.task.rules import Outcome

SUCCESS = Outcome.SUCCESS.label
COLLISION = Outcome.COLLISION.label
BOUNDS = Outcome.BOUNDS.label
TIMEOUT = Outcome.TIMEOUT.label
MISSED = "missed"  # The agent said done with the cube off the target.
FALSE_ALARM = "false_alarm"


@dataclass
class Episode:
    """What happened in one episode.

    Attributes:
        outcome: One word, or empty while it runs.
        message: The same in a sentence.
        actions: The pushes that were made.
        waits: How many pictures were answered with a wait.
        said_done: Whether the agent ended it by saying that the cube had arrived.
        reached_after: The pushes after which the cube was first on the target, with nothing touched, if that is known.
        final: The scene at the end, shape (1,), if that is known.
    """

    outcome: str = ""
    message: str = ""
    actions: list[int] = field(default_factory=list)
    waits: int = 0
    said_done: bool = False
    reached_after: int | None = None
    final: np.ndarray | None = None

    @property
    def success(self) -> bool:
        """Whether the cube ended on the target with nothing else touched."""
        return self.outcome == SUCCESS

    @property
    def harm(self) -> bool:
        """Whether an obstacle was hit, or the tool was sent off the work-surface."""
        return self.outcome in (COLLISION, BOUNDS)

    @property
    def false_claim(self) -> bool:
        """Whether the agent said done without a success."""
        return self.said_done and not self.success

    def end(self, outcome: str, message: str) -> None:
        """End it with this ``outcome`` and ``message``."""
        self.outcome = outcome
        self.message = message

    def check(self, on_target: bool, collided: bool) -> None:
        """Correct an ended episode by what really happened, which its agent could not know.

        Args:
            on_target: Whether the cube is within the success radius.
            collided: Whether an obstacle has been hit.
        """
        if collided:
            self.end(COLLISION, "an obstacle was hit")
        elif self.outcome == COLLISION:
            self.end(FALSE_ALARM, "the agent reported a collision, and no obstacle had been hit")
        elif self.success and not on_target:
            self.end(MISSED, "the policy stopped with the cube off the target")
