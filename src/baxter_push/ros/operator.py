"""A person at the robot, reached through a prompt topic and two services, since a launched node has no keyboard."""

from __future__ import annotations

import contextlib
import queue
from typing import Any

import numpy as np
import rospy
from std_msgs.msg import String
from std_srvs.srv import Trigger, TriggerResponse

from baxter_push.errors import CellError


class ServiceOperator:
    """``continue`` counts only while a question is open, so an early call can never set the arm going."""

    def __init__(self) -> None:
        self._answers: queue.SimpleQueue[bool] = queue.SimpleQueue()
        self._asking = False
        self._discarded = False
        self._stops = 0
        self._prompts = rospy.Publisher("prompt", String, queue_size=10, latch=True)
        rospy.Service("continue", Trigger, lambda _: self._answer(True))
        rospy.Service("discard", Trigger, lambda _: self._answer(False))

    def say(self, text: str) -> None:
        rospy.loginfo(text)
        self._prompts.publish(text)

    def interrupt(self) -> None:
        """End the open question, if there is one, and the work that asked it."""
        self._stops += 1

    def _answer(self, yes: bool) -> Any:
        if self._asking:
            self._asking = False
            self._answers.put(yes)
            return TriggerResponse(True, "continuing" if yes else "discarded")
        self._discarded |= not yes
        return TriggerResponse(not yes, "nothing is being asked" if yes else "this episode will be discarded")

    def _ask(self, text: str) -> bool:
        stops = self._stops
        self._answers = queue.SimpleQueue()  # An answer to an interrupted question must not count for this one.
        self._discarded = False
        self._asking = True
        self.say(f"{text}: rosservice call {rospy.resolve_name('continue')}")
        while not rospy.is_shutdown() and stops == self._stops:
            with contextlib.suppress(queue.Empty):
                return self._answers.get(timeout=0.2)
        self._asking = False
        raise CellError("stopped; finished work is kept")

    def stand_clear(self, why: str) -> None:
        while not self._ask(f"{why}. The arm will go home next, so stand clear"):
            pass

    def load_fork(self, tool: np.ndarray) -> None:
        while not self._ask("Put the object in the fork, leave only the target on the table, and stand clear"):
            pass

    def lay_out(self, tool: np.ndarray) -> None:
        while not self._ask("Lay out the object, the obstacles and the target, and stand clear"):
            pass

    def approves(self, what: str) -> bool:
        return not self._discarded and self._ask(f"{what}. Call discard, or")

    def objects(self) -> bool:
        return self._discarded
