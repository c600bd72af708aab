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
from baxter_push.task.rules import Outcome

# The camera faces the robot: forward is down the picture, and +x is to its left.
_KEYS = {"a": 4, "\x1b[D": 4, "z": 3, "x": 2, "s": 2, "\x1b[B": 2, "c": 1, "d": 0, "\x1b[C": 0}
_HELP = "a or left, z, x or down, c, d or right move the fork; q quits"


def as_blocks(picture: np.ndarray, side: int) -> str:
    """Two pixels to a character, in 24-bit colour."""
    small = cv2.resize(picture, (side, side), interpolation=cv2.INTER_AREA)
    return "\n".join(
        "".join("\x1b[38;2;{};{};{};48;2;{};{};{}m▀".format(*upper, *lower) for upper, lower in zip(*rows)) + "\x1b[0m"
        for rows in small.reshape(side // 2, 2, side, 3).tolist()
    )


def drive_by_hand(scenes: np.ndarray, world: WorldSettings, seed: int) -> Score | None:
    rng, outcomes, actions, news = np.random.default_rng(seed), [], [], ""
    viewer = Viewer(1, world, rng)

    def ask(running: np.ndarray, _: np.ndarray) -> np.ndarray:
        columns, lines = shutil.get_terminal_size()
        side = max(16, min(128, columns, 2 * (lines - 2))) // 2 * 2
        click.echo(f"\x1b[H{as_blocks(viewer.pictures(running)[0], side)}\n{news}{_HELP}\x1b[K", nl=False)
        while (key := click.getchar()) not in _KEYS:
            if key in ("q", ""):
                raise EOFError
        return np.array([_KEYS[key]])

    click.clear()
    with contextlib.suppress(EOFError, KeyboardInterrupt):
        for scene in scenes[:, None]:
            played = play(ask, scene, world, rng)
            outcomes.append(played.outcomes[0])
            actions.append(played.actions[0])
            news = f"{Outcome(outcomes[-1]).label} in {actions[-1]}. "
    click.echo()
    return Score.of(outcomes, actions) if outcomes else None
