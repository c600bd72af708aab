"""Curves for TensorBoard."""

from __future__ import annotations

import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import Callable, Iterator, Mapping

from torch.utils.tensorboard import SummaryWriter

Logger = Callable[[int, Mapping[str, float]], None]  # Takes a step, and the values there by name.
_ROOM_BYTES = 16_384  # Several times what one step's values take.


def _check_room(folder: Path) -> None:
    """Meet a full disk here: the writer's own thread would print a traceback before passing the error on."""
    with tempfile.TemporaryFile(dir=folder) as file:
        file.write(bytes(_ROOM_BYTES))


@contextmanager
def open_logger(folder: Path) -> Iterator[Logger]:
    """Start a new event file. Each call of the logger is on disk when it returns.

    Args:
        folder: It is made if need be. TensorBoard joins the files in it into one set of curves.

    Raises:
        OSError: If the disk is full, here or from the logger.
    """
    folder.mkdir(parents=True, exist_ok=True)
    _check_room(folder)
    with SummaryWriter(str(folder)) as writer:

        def log(step: int, values: Mapping[str, float]) -> None:
            _check_room(folder)
            for name, value in values.items():
                writer.add_scalar(name, value, step)
            writer.flush()

        yield log
