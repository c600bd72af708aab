"""The push action and the home and stop services: the same for every cell."""

from __future__ import annotations

import threading
import time
from typing import Any, Callable, Protocol

import actionlib
import numpy as np
import rospy
from geometry_msgs.msg import Point
from std_srvs.srv import Trigger, TriggerResponse

from baxter_push.motion.faults import Fault, MotionError
from baxter_push.motion.mover import Mover, Watch
from baxter_push.msg import MoveResult, PushAction, PushFeedback, PushResult
from baxter_push.ros.node import AttendedService
from baxter_push.ros.subscriptions import without_delay
from baxter_push.srv import Home, HomeResponse, Look, LookResponse

_FEEDBACK_STEP = 0.25
_STOP_SECONDS = 3.0


class Sensors(Protocol):
    def check(self) -> None:
        """Raise MotionError if the arm must not move."""

    def look(self, cloud: bool) -> rospy.Time:
        """The earliest stamp of data that shows the present."""


class PushServer:
    """One move at a time. A new push pre-empts a running one, as actionlib's clients expect."""

    def __init__(self, mover: Mover, sensors: Sensors) -> None:
        self._mover, self._sensors = mover, sensors
        self.moving, self._no_pushes_until = threading.Lock(), 0.0
        self._halts, self._halt_reason = 0, MotionError(Fault.STOPPED, "")
        without_delay("push")
        self._server = actionlib.SimpleActionServer("push", PushAction, self._push, auto_start=False)
        self._server.action_server.status_list_timeout = rospy.Duration(0.2)
        self._server.start()
        AttendedService("home", Home, self._home)
        rospy.Service("stop", Trigger, self._stop)
        rospy.Service("look", Look, self._look)
        rospy.on_shutdown(lambda: self.halt(Fault.STOPPED, "the cell is shutting down"))

    def halt(self, fault: Fault, message: str) -> None:
        """End the move that is under way. Every fault but a stop also refuses later ones."""
        self._halt_reason = MotionError(fault, message)
        self._halts += 1

    def _stop(self, _: Any) -> TriggerResponse:
        """Pushes are refused for a moment afterwards, so that it also ends an episode that is between two of them."""
        self._no_pushes_until = time.monotonic() + _STOP_SECONDS
        if self._halt_reason.fault == Fault.STOPPED:
            self.halt(Fault.STOPPED, "stopped by the stop service")
        return TriggerResponse(True, "stopped")

    def release(self) -> None:
        """Homing, or setting a scene, starts afresh after a stop."""
        self._no_pushes_until = 0.0

    def _look(self, request: Any) -> LookResponse:
        return LookResponse(self._sensors.look(request.cloud), Point(*self._mover.whereabouts()))

    def _push(self, goal: Any) -> None:
        server, reported = self._server, 0.0
        caller = server.current_goal.goal._connection_header["callerid"]

        def watch(progress: float) -> None:
            nonlocal reported
            if time.monotonic() < self._no_pushes_until:
                raise self._halt_reason
            if server.is_preempt_requested():
                raise MotionError(Fault.PREEMPTED, "cancelled, or replaced by another goal")
            if caller not in self._clients():
                raise MotionError(Fault.CLIENT_LOST, f"the client {caller} has gone")
            if reported < progress >= min(1.0, reported + _FEEDBACK_STEP):
                reported = progress
                server.publish_feedback(PushFeedback(progress))

        move = self._move(lambda guard: self._mover.push(goal.action, guard), watch)
        end = {Fault.NONE: server.set_succeeded, Fault.PREEMPTED: server.set_preempted}.get(
            move.fault, server.set_aborted
        )
        end(PushResult(move), move.message)

    def _clients(self) -> list[str]:
        connections = self._server.action_server.goal_sub.impl.connections
        return [connection.callerid_pub for connection in connections]

    def _home(self, request: Any) -> HomeResponse:
        self.release()
        left = threading.Event()

        def watch(_: float) -> None:
            if left.is_set():
                raise MotionError(Fault.CLIENT_LOST, "the caller has gone")

        def go(guard: Watch) -> tuple[np.ndarray, np.ndarray]:
            if len(request.position) not in (0, 2) or not np.isfinite(request.position).all():
                raise MotionError(Fault.BAD_GOAL, f"expected a position of [x, y] or [], got {list(request.position)}")
            return self._mover.home(request.position, guard)

        with AttendedService.if_caller_leaves(left.set):
            move = self._move(go, watch)
        return HomeResponse(move.fault == Fault.NONE, move)

    def _move(self, go: Callable[[Watch], tuple[np.ndarray, np.ndarray]], watch: Watch) -> MoveResult:
        halts = self._halts

        def guard(progress: float) -> None:
            if self._halts != halts or self._halt_reason.fault != Fault.STOPPED:
                raise self._halt_reason
            self._sensors.check()
            watch(progress)

        if not self.moving.acquire(blocking=False):
            return MoveResult(fault=Fault.BUSY, message="another move is under way")
        try:
            target, tool = go(guard)
            return MoveResult(
                Fault.NONE, "done", Point(*tool), np.linalg.norm(tool - target), self._sensors.look(False)
            )
        except MotionError as error:
            rospy.logwarn(f"{error.fault.name.lower()}: {error}")
            return MoveResult(error.fault, str(error), Point(*self._mover.whereabouts()), np.nan, rospy.Time.now())
        finally:
            self.moving.release()
