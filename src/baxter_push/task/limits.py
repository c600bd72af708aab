"""Refusing scenes that go beyond the paper's task, for code that could only get them wrong."""

from __future__ import annotations

import numpy as np

from baxter_push.compiled import kernel
from baxter_push.errors import InputError
from baxter_push.task.scene import Role, target_in

_TURNED_FORK = "a turned fork (its heading must be 0)"
_EXTRAS = (_TURNED_FORK, "a second object", "a goal with a yaw", "a goal that is not marked on the table")
_NO_EXTRA = -1


def require_unturned_fork(scenes: np.ndarray, user: str) -> None:
    """Check that every tool's heading is 0.

    Args:
        scenes: Shape (n,).
        user: What needs that, for the message.

    Raises:
        InputError: If one is not.
    """
    if scenes["tool"]["heading"].any():
        raise InputError(f"{user} cannot take {_TURNED_FORK}")


def require_paper_task(scenes: np.ndarray, user: str) -> None:
    """Check that ``object_of``, ``target_of`` and the tool's position tell all that there is to do.

    Args:
        scenes: Shape (n,).
        user: What needs that, for the message.

    Raises:
        InputError: Naming the first thing that the paper's task does not have.
    """
    extra = _first_extra(scenes)
    if extra != _NO_EXTRA:
        raise InputError(f"{user} cannot take {_EXTRAS[extra]}")


@kernel
def _first_extra(scenes: np.ndarray) -> int:
    """An index into ``_EXTRAS``. It is a kernel because it runs at every step of training."""
    for scene in scenes:
        target = target_in(scene)
        found = (
            scene.tool.heading != 0,
            scene.bodies[1].role == Role.OBJECT,
            target.has_yaw,
            target.in_use and not target.marked,
        )
        for extra, is_there in enumerate(found):
            if is_there:
                return extra
    return _NO_EXTRA
