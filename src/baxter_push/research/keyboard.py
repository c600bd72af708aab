"""Letting a person drive, in a terminal, from the same picture that a policy gets."""

from __future__ import annotations

import contextlib
import shutil

import click
import cv2
import numpy as np

from baxter_push.envs.rollout import play
from baxter_push.evaluation.scores import Score
from baxter_push.sim.settings import WorldSettings
from baxter_push.sim.viewer import Viewer
from baxter_push.task.geometry import PICTURE_SIZE
from baxter_push.task.rules import Outcome

# The camera faces the robot: forward is down the picture, and +x is to its left.
_KEYS = {"a": 4, "\x1b[D": 4, "z": 3, "x": 2, "s": 2, "\x1b[B": 2, "c": 1, "d": 0, "\x1b[C": 0}
_HELP = "a or left, z, x or down, c, d or right move the fork; q quits"
_LEAST_SIDE = 16  # Pixels.
_TEXT_LINES = 2  # Under the picture.
_HALF_BLOCK = "\x1b[38;2;{};{};{};48;2;{};{};{}m▀"  # Its upper colour, then its lower one.
_PLAIN = "\x1b[0m"
_TO_TOP_LEFT = "\x1b[H"
_CLEAR_LINE = "\x1b[K"


def as_blocks(picture: np.ndarray, side: int) -> str:
    """Two pixels to a character, in 24-bit colour.

    Args:
        picture: RGB uint8.
        side: An even number of pixels to shrink it to.
    """
    small = cv2.resize(picture, (side, side), interpolation=cv2.INTER_AREA)
    lines = []
    for upper_row, lower_row in small.reshape(side // 2, 2, side, 3).tolist():
        blocks = [_HALF_BLOCK.format(*upper, *lower) for upper, lower in zip(upper_row, lower_row)]
        lines.append("".join(blocks) + _PLAIN)
    return "\n".join(lines)


def _show(picture: np.ndarray, caption: str) -> None:
    columns, lines = shutil.get_terminal_size()
    room = min(PICTURE_SIZE, columns, 2 * (lines - _TEXT_LINES))
    side = max(_LEAST_SIDE, room) // 2 * 2
    click.echo(f"{_TO_TOP_LEFT}{as_blocks(picture, side)}\n{caption}{_CLEAR_LINE}", nl=False)


def _read_action() -> int:
    while True:
        key = click.getchar()
        if key in _KEYS:
            return _KEYS[key]
        if key in ("q", ""):
            raise EOFError


def drive_by_hand(scenes: np.ndarray, world: WorldSettings, seed: int) -> Score | None:
    """Let the person at the terminal play, under the referee, until the scenes run out or they quit.

    Args:
        scenes: One for each episode.
        world: The task, its physics and its pictures.
        seed: For the pictures and any noise.

    Returns:
        The score of the episodes that they finished, or None if there are none.
    """
    rng = np.random.default_rng(seed)
    viewer = Viewer(1, world, rng)
    outcomes = []
    actions = []
    news = ""

    def ask(running: np.ndarray, _: np.ndarray) -> np.ndarray:
        _show(viewer.pictures(running)[0], news + _HELP)
        return np.array([_read_action()])

    click.clear()
    with contextlib.suppress(EOFError, KeyboardInterrupt):
        for scene in scenes[:, None]:
            played = play(ask, scene, world, rng)
            outcomes.append(played.outcomes[0])
            actions.append(played.actions[0])
            news = f"{Outcome(outcomes[-1]).label} in {actions[-1]}. "
    click.echo()
    return Score.of(outcomes, actions) if outcomes else None
