"""A person at the robot, reached through the terminal."""

from __future__ import annotations

import select
import sys
import termios

import click
import numpy as np

from baxter_push.cell.operator import LAY_OUT, LOAD_FORK, STAND_CLEAR
from baxter_push.errors import InputError


class TerminalOperator:
    """An ``operator.Judge``. Only what is typed after a question counts, so an early Enter never sets the arm going."""

    def __init__(self) -> None:
        if not sys.stdin.isatty():
            raise InputError("a real arm moves only with an operator there: run this in a terminal, or pass operator=")

    def load_fork(self, tool: np.ndarray) -> None:
        self._wait(LOAD_FORK)

    def lay_out(self, tool: np.ndarray) -> None:
        self._wait(LAY_OUT)

    def stand_clear(self, why: str) -> None:
        self._wait(f"{why}. {STAND_CLEAR}")

    def approves(self, what: str) -> bool:
        return self._ask(f"{what}. Enter then ends the episode, and Ctrl-C halts the arm at once. Go on?")

    def objects(self) -> bool:
        typed, _, _ = select.select([sys.stdin], [], [], 0)
        return bool(typed)

    def on_target(self) -> bool:
        return self._ask("Is the cube on the target?")

    def collided(self) -> bool:
        return self._ask("Was an obstacle moved?")

    def _wait(self, request: str) -> None:
        termios.tcflush(sys.stdin, termios.TCIFLUSH)
        click.prompt(f"{request}, then press Enter", default="", show_default=False, err=True)

    def _ask(self, question: str) -> bool:
        termios.tcflush(sys.stdin, termios.TCIFLUSH)
        return click.confirm(question, default=None, err=True)
