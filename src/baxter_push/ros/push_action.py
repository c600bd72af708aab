"""The push action's goals: each gets a result that says what became of it."""

from __future__ import annotations

import queue
import threading
from typing import Any, Callable, NamedTuple

import actionlib

from baxter_push.msg import MoveResult, PushAction, PushFeedback, PushResult
from baxter_push.robot.faults import Fault, MotionError
from baxter_push.robot.mover import Watch
from baxter_push.robot.stops import Gate, Request
from baxter_push.ros import internals

_FEEDBACK_STEP = 0.25  # Of a push, between two feedback messages.
_REMEMBERED_SECONDS = 0.2  # How long an ended goal stays in the status, which every push lengthens.
_PREEMPTED = "cancelled, or replaced by another goal"


class _Goal(NamedTuple):
    handle: Any
    request: Request
    ended: threading.Event  # It has been cancelled or replaced.


class PushActionServer:
    """Goals run in turn. A new one pre-empts the running one, as actionlib's clients expect, unless it is refused.

    Args:
        gate: Says which goals may run.
        push: Makes an action for a request, under a watch.
    """

    def __init__(self, gate: Gate, push: Callable[[int, Request, Watch], MoveResult]) -> None:
        self._gate = gate
        self._push = push
        self._waiting: queue.SimpleQueue[_Goal] = queue.SimpleQueue()
        self._newest: _Goal | None = None
        internals.without_delay("push")
        self._server = actionlib.ActionServer("push", PushAction, self._on_goal, self._on_cancel, auto_start=False)
        internals.set_default_result(self._server, _preempted_result)  # All zeros would read as a success.
        self._server.start()
        internals.forget_goals_after(self._server, _REMEMBERED_SECONDS)
        threading.Thread(target=self._work, daemon=True).start()

    def _on_goal(self, handle: Any) -> None:
        goal = _Goal(handle, self._gate.request(internals.sender_of_goal(handle)), threading.Event())
        handle.set_accepted()
        try:
            self._gate.check(goal.request, afresh=False)
        except MotionError:
            threading.Thread(target=self._run, args=(goal,), daemon=True).start()  # To be refused, out of turn.
            return
        if self._newest is not None:
            self._newest.ended.set()
        self._newest = goal
        self._waiting.put(goal)

    def _on_cancel(self, handle: Any) -> None:
        if self._newest is not None and self._newest.handle == handle:
            self._newest.ended.set()

    def _work(self) -> None:
        while True:
            self._run(self._waiting.get())

    def _run(self, goal: _Goal) -> None:
        reported = 0.0

        def watch(progress: float) -> None:
            nonlocal reported
            if goal.ended.is_set():
                raise MotionError(Fault.PREEMPTED, _PREEMPTED)
            if goal.request.caller not in internals.connected_clients(self._server):
                raise MotionError(Fault.CLIENT_LOST, f"the client {goal.request.caller} has gone")
            next_report = min(1.0, reported + _FEEDBACK_STEP)
            if progress > reported and progress >= next_report:
                reported = progress
                goal.handle.publish_feedback(PushFeedback(progress))

        move = self._push(goal.handle.get_goal().action, goal.request, watch)
        if move.fault == Fault.NONE:
            goal.handle.set_succeeded(PushResult(move), move.message)
        elif move.fault == Fault.PREEMPTED:
            goal.handle.set_canceled(PushResult(move), move.message)
        else:
            goal.handle.set_aborted(PushResult(move), move.message)


def _preempted_result() -> PushResult:
    return PushResult(MoveResult(fault=Fault.PREEMPTED, message=_PREEMPTED))
