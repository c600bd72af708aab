"""Which requests a stop has ended, and whose turn it is."""

from __future__ import annotations

import contextlib
import math
import threading
import time
from typing import Iterator, NamedTuple

from baxter_push.robot.faults import Fault, MotionError

# Requests travel by different connections and threads, so one that was made just before a stop can arrive after it.
OVERTAKING_SECONDS = 0.25


class Request(NamedTuple):
    """Who asked for something, and when."""

    caller: str  # A node's name.
    made: float  # Seconds, by time.monotonic.


class Gate:
    """A stop ends every request made before it is answered, and everything that is done on such a request's behalf.

    Nothing here is ever cleared, so no order of arrival can undo a stop: it only compares times. Pushes stay refused
    until a later request that starts afresh, such as homing, has been accepted.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._stopping = 0
        self._stopped_at = -math.inf
        self._started_afresh_at = 0.0
        self._reservations: dict[str, float] = {}
        self._closed: MotionError | None = None

    def request(self, caller: str) -> Request:
        """A request that has just arrived from ``caller``. During their reservation, it is as old as that."""
        return Request(caller, self._reservations.get(caller, time.monotonic()))

    def check(self, request: Request, afresh: bool) -> None:
        """Check that a request may start, or go on.

        Args:
            request: From ``request`` or ``reserve``.
            afresh: Whether it starts afresh, as homing does, and so may follow a stop.

        Raises:
            MotionError: If it has been stopped, or someone else has reserved the cell.
        """
        with self._lock:
            self._check(request, afresh)

    def check_unstopped(self, request: Request) -> None:
        """As ``check``, for a ``request`` that moves nothing and so needs no turn."""
        with self._lock:
            self._check_unstopped(request)

    def accept(self, request: Request) -> None:
        """Note that ``request``, which starts afresh, has passed every other check. Raises as ``check`` does."""
        with self._lock:
            self._check(request, afresh=True)
            self._started_afresh_at = max(self._started_afresh_at, request.made)

    def reserve(self, caller: str, age: float) -> Request:
        """Keep the cell for one caller's episode.

        Args:
            caller: Who may use it.
            age: How many seconds ago the episode was asked for.

        Returns:
            The reservation.

        Raises:
            MotionError: If there has been a stop since then, or someone else has the cell.
        """
        request = Request(caller, time.monotonic() - age)
        with self._lock:
            self._check(request, afresh=True)
            self._reservations[caller] = request.made
        return request

    def release(self, caller: str, only: Request | None = None) -> None:
        """End a reservation, if there is one.

        Args:
            caller: Whose it is.
            only: If given, a later reservation than this one is left standing.
        """
        with self._lock:
            if only is None or self._reservations.get(caller) == only.made:
                self._reservations.pop(caller, None)

    @contextlib.contextmanager
    def stopping(self) -> Iterator[None]:
        """Refuse everything from now on, until the block has ended and any overtaken request has arrived."""
        end = time.monotonic() + OVERTAKING_SECONDS
        with self._lock:
            self._stopping += 1
        try:
            yield
        finally:
            time.sleep(max(0.0, end - time.monotonic()))
            with self._lock:
                self._stopped_at = time.monotonic()
                self._stopping -= 1

    def close(self, reason: MotionError) -> None:
        """Refuse everything for good, with ``reason``."""
        self._closed = self._closed or reason

    def _check_unstopped(self, request: Request) -> None:
        if self._closed:
            raise MotionError(self._closed.fault, str(self._closed))
        if self._stopping or request.made <= self._stopped_at:
            raise MotionError(Fault.STOPPED, "stopped by the stop service")

    def _check(self, request: Request, afresh: bool) -> None:
        self._check_unstopped(request)
        for holder, made in self._reservations.items():
            if holder != request.caller and made > self._stopped_at:
                raise MotionError(Fault.BUSY, f"{holder} is using the cell")
        if not afresh and self._started_afresh_at <= self._stopped_at:
            raise MotionError(Fault.STOPPED, "stopped by the stop service; call home to go on")
