"""The push action and the home, stop, reserve and look services: the same for every cell."""

from __future__ import annotations

import contextlib
import threading
import traceback
from typing import Any, Callable, Iterator, Protocol

import numpy as np
import rospy
from geometry_msgs.msg import Point
from std_srvs.srv import Trigger, TriggerResponse

from baxter_push.msg import MoveResult
from baxter_push.robot.faults import Fault, MotionError
from baxter_push.robot.mover import Arrival, Mover, Watch
from baxter_push.robot.stops import Gate, Request
from baxter_push.ros.internals import AttendedService, caller_of
from baxter_push.ros.push_action import PushActionServer
from baxter_push.srv import Home, HomeResponse, Look, LookResponse, Reserve, ReserveResponse

_HALTING_SECONDS = 4.0  # For a halted move to end.
_READING_SECONDS = 0.05  # A simulator holds the turn for a moment to read its scene.


class Sensors(Protocol):
    """A cell's camera and Kinect, as the push server needs them."""

    def check(self) -> None:
        """Raise MotionError if the arm must not move."""

    def look(self, cloud: bool) -> rospy.Time:
        """See that data which shows the present is published.

        Args:
            cloud: Whether a cloud is wanted, as well as a picture.

        Returns:
            The earliest stamp that such data can have.
        """


class PushServer:
    """One move at a time, for as long as the gate and the sensors allow it.

    Args:
        mover: Makes the moves.
        sensors: The cell's.

    Attributes:
        gate: Knows the stops and the reservations.
        moving: Is held by whatever moves the arm.
    """

    def __init__(self, mover: Mover, sensors: Sensors) -> None:
        self._mover = mover
        self._sensors = sensors
        self.gate = Gate()
        self.moving = threading.Lock()
        PushActionServer(self.gate, self._push)
        AttendedService("home", Home, self._home)
        AttendedService("reserve", Reserve, self._reserve)
        rospy.Service("stop", Trigger, self._stop)
        rospy.Service("look", Look, self._look)
        rospy.on_shutdown(lambda: self.halt(Fault.STOPPED, "the cell is shutting down"))

    def halt(self, fault: Fault, message: str) -> None:
        """End the move that is under way, and refuse all later ones, with this ``fault`` and ``message``."""
        self.gate.close(MotionError(fault, message))
        self._wait_for_rest()

    def serve(self, call: Any, go: Callable[[Watch], Arrival]) -> MoveResult:
        """Make a move from an AttendedService's handler. It starts afresh after a stop, and ends if its caller goes.

        Args:
            call: The service's request.
            go: Makes the move, under the watch that it is given.

        Returns:
            What became of it. A failure is told here, and never raised.
        """
        request = self.gate.request(caller_of(call))
        caller_left = threading.Event()

        def watch(_: float) -> None:
            if caller_left.is_set():
                raise MotionError(Fault.CLIENT_LOST, "the caller has gone")
            self.gate.accept(request)

        with AttendedService.if_caller_leaves(caller_left.set):
            return self._move(request, go, watch, afresh=True)

    @contextlib.contextmanager
    def turn(self, request: Request, afresh: bool) -> Iterator[None]:
        """Have the arm for as long as this block lasts.

        Args:
            request: Whom it is for.
            afresh: Whether that starts afresh, and so may follow a stop.

        Raises:
            MotionError: If the request has been stopped, or the arm is busy.
        """
        self.gate.check(request, afresh)
        if not self.moving.acquire(timeout=_READING_SECONDS):
            raise MotionError(Fault.BUSY, "another move is under way")
        try:
            self.gate.check(request, afresh)  # A stop may be what ended the move that it was waiting for.
            yield
        finally:
            self.moving.release()

    def _stop(self, _: Any) -> TriggerResponse:
        with self.gate.stopping():
            rested = self._wait_for_rest()
        if rested:
            return TriggerResponse(True, "stopped")
        return TriggerResponse(False, "nothing more is sent, but the move has not ended")

    def _wait_for_rest(self) -> bool:
        rested = self.moving.acquire(timeout=_HALTING_SECONDS)
        if rested:
            self.moving.release()
        return rested

    def _reserve(self, call: Any) -> ReserveResponse:
        caller = caller_of(call)
        if not call.hold:
            self.gate.release(caller)
            return ReserveResponse(Fault.NONE, "released")
        try:
            if not 0 <= call.age < np.inf:
                raise MotionError(Fault.BAD_GOAL, f"expected an age of 0 or more seconds, got {call.age}")
            reservation = self.gate.reserve(caller, call.age)
        except MotionError as error:
            return ReserveResponse(error.fault, str(error))
        AttendedService.when_connection_ends(lambda: self.gate.release(caller, reservation))
        return ReserveResponse(Fault.NONE, "reserved")

    def _look(self, call: Any) -> LookResponse:
        return LookResponse(self._sensors.look(call.cloud), Point(*self._mover.whereabouts()))

    def _push(self, action: int, request: Request, watch: Watch) -> MoveResult:
        return self._move(request, lambda guard: self._mover.push(action, guard), watch, afresh=False)

    def _home(self, call: Any) -> HomeResponse:
        def go(watch: Watch) -> Arrival:
            if len(call.position) not in (0, 2) or not np.isfinite(call.position).all():
                raise MotionError(Fault.BAD_GOAL, f"expected a position of [x, y] or [], got {list(call.position)}")
            return self._mover.home(call.position, watch)

        move = self.serve(call, go)
        return HomeResponse(move.fault == Fault.NONE, move)

    def _move(self, request: Request, go: Callable[[Watch], Arrival], watch: Watch, afresh: bool) -> MoveResult:
        def guard(progress: float) -> None:
            self.gate.check(request, afresh)
            self._sensors.check()
            watch(progress)

        try:
            with self.turn(request, afresh):
                target, tool = go(guard)
                miss = np.linalg.norm(tool - target)
                return MoveResult(Fault.NONE, "done", Point(*tool), miss, self._sensors.look(False))
        except MotionError as error:
            failure = error
        except Exception as error:  # A caller must be answered, and the next goal served, whatever went wrong.
            rospy.logerr(traceback.format_exc())
            failure = MotionError(Fault.LINK_LOST, f"the move failed: {error!r}")
        rospy.logwarn(f"{failure.outcome}: {failure}")
        return MoveResult(failure.fault, str(failure), Point(*self._mover.whereabouts()), np.nan, rospy.Time.now())
