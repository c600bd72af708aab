"""A person at the robot, reached through a prompt topic and two services, since a launched node has no keyboard."""

from __future__ import annotations

import contextlib
import math
import queue
import time

import numpy as np
import rospy
from std_msgs.msg import String
from std_srvs.srv import Trigger, TriggerResponse

from baxter_push.cell.operator import LAY_OUT, LOAD_FORK, STAND_CLEAR
from baxter_push.robot.faults import Fault, MotionError

_POLL_SECONDS = 0.2


class ServiceOperator:
    """A ``cell.operator.Operator``.

    ``continue`` counts only while a question is open, so an early call can never set the arm going.
    """

    def __init__(self) -> None:
        self._answers: queue.SimpleQueue[bool] = queue.SimpleQueue()
        self._asking = False
        self._discarded = False
        self._stops = 0
        self._prompts = rospy.Publisher("prompt", String, queue_size=10, latch=True)
        rospy.Service("continue", Trigger, lambda _: self._answer(True))
        rospy.Service("discard", Trigger, lambda _: self._answer(False))

    def say(self, text: str) -> None:
        """Print ``text``, and publish it."""
        rospy.loginfo(text)
        self._prompts.publish(text)

    def interrupt(self) -> None:
        """End the open question, if there is one, and the work that asked it."""
        self._stops += 1

    def confirms(self, what: str, seconds: float) -> bool:
        """Whether they answer ``continue`` to ``what`` within that many ``seconds``."""
        return self._ask(what, seconds)

    def stand_clear(self, why: str) -> None:
        self._wait(f"{why}. {STAND_CLEAR}")

    def load_fork(self, tool: np.ndarray) -> None:
        self._wait(LOAD_FORK)

    def lay_out(self, tool: np.ndarray) -> None:
        self._wait(LAY_OUT)

    def approves(self, what: str) -> bool:
        return not self._discarded and self._ask(f"{what}. Call discard, or")

    def objects(self) -> bool:
        return self._discarded

    def _answer(self, yes: bool) -> TriggerResponse:
        if self._asking:
            self._asking = False
            self._answers.put(yes)
            return TriggerResponse(True, "continuing" if yes else "discarded")
        if yes:
            return TriggerResponse(False, "nothing is being asked")
        self._discarded = True
        return TriggerResponse(True, "this episode will be discarded")

    def _wait(self, request: str) -> None:
        while not self._ask(request):
            pass

    def _ask(self, text: str, seconds: float = math.inf) -> bool:
        stops = self._stops
        deadline = time.monotonic() + seconds
        self._answers = queue.SimpleQueue()  # An answer to an interrupted question must not count for this one.
        self._discarded = False
        self._asking = True
        self.say(f"{text}: rosservice call {rospy.resolve_name('continue')}")
        while not rospy.is_shutdown() and stops == self._stops:
            with contextlib.suppress(queue.Empty):
                return self._answers.get(timeout=_POLL_SECONDS)
            if time.monotonic() > deadline:
                self._asking = False
                return False
        self._asking = False
        raise MotionError(Fault.STOPPED, "stopped; finished work is kept")
