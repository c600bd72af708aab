"""Curves for TensorBoard. Its own writer works in a thread, from which a full disk would never reach the caller."""

from __future__ import annotations

import time
from contextlib import contextmanager
from pathlib import Path
from typing import Callable, Iterator, Mapping

from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.summary.writer.record_writer import RecordWriter

Logger = Callable[[int, Mapping[str, float]], None]  # Takes a step, and the values there by name.


@contextmanager
def open_logger(folder: Path) -> Iterator[Logger]:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / f"events.out.tfevents.{time.time_ns()}").open("wb") as file:
        records = RecordWriter(file)

        def log(step: int, values: Mapping[str, float]) -> None:
            summary = {"value": [{"tag": tag, "simple_value": value} for tag, value in values.items()]}
            records.write(Event(wall_time=time.time(), step=step, summary=summary).SerializeToString())
            file.flush()

        yield log
