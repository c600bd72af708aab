"""Every way that a move can fail. The names are also the push action's result codes."""

from __future__ import annotations

from enum import IntEnum

from baxter_push.errors import CellError


class Fault(IntEnum):
    """Why a move was refused, or ended early."""

    NONE = 0
    BAD_GOAL = 1
    BUSY = 2
    NOT_HOMED = 3
    BOUNDS = 4
    NO_PLAN = 5
    PARTIAL_PLAN = 6
    UNSAFE_PLAN = 7
    BLOCKED = 8
    DISABLED = 9
    ESTOP = 10
    CUFF = 11
    STALE_STATE = 12
    CLOCK_SKEW = 13
    CAMERA_FROZEN = 14
    CAMERA_COVERED = 15
    STOPPED = 16
    PREEMPTED = 17
    CLIENT_LOST = 18
    LINK_LOST = 19
    TABLE_UNKNOWN = 20
    CAMERA_WRONG = 21


class MotionError(CellError):
    """A move was refused, or ended early.

    Args:
        fault: Why, for a program.
        message: Why, for a person, and what to do about it.
    """

    def __init__(self, fault: Fault, message: str) -> None:
        super().__init__(message)
        self.fault = fault

    def __reduce__(self) -> tuple[type, tuple[Fault, str]]:
        return type(self), (self.fault, str(self))  # So that it can cross to another process.

    @property
    def outcome(self) -> str:
        """The fault's name, as an episode reports it."""
        return self.fault.name.lower()
