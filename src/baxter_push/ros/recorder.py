"""Keeping episodes, and nothing in between, in a compressed rosbag."""

from __future__ import annotations

import contextlib
import functools
import queue
import threading
import time
from pathlib import Path
from typing import Any, Callable, Iterator

import rosbag
import rospy

from baxter_push.files import claim_new_file
from baxter_push.ros.internals import caller_of


class Recorder:
    """Writes in a thread of its own, so that it never delays a move. The bag is closed and whole between episodes.

    Args:
        prefix: The bag's path, to which the date and time are added.
        topics: The message class of each topic that is kept while an episode runs.
        latched: The same for those whose newest messages are kept at its start.

    Attributes:
        path: The bag's.
    """

    def __init__(self, prefix: Path, topics: dict[str, type], latched: dict[str, type]) -> None:
        self.path = Path(f"{prefix}_{time.strftime('%Y-%m-%d-%H-%M-%S')}.bag")
        claim_new_file(self.path)
        self._bag: rosbag.Bag | None = None
        self._recording = False
        self._latched: dict[tuple[str, str], Any] = {}
        self._jobs: queue.Queue[Callable[[], None]] = queue.Queue()
        threading.Thread(target=self._work, daemon=True).start()
        for topic, kind in topics.items():
            rospy.Subscriber(topic, kind, functools.partial(self.add, topic))
        for topic, kind in latched.items():
            rospy.Subscriber(topic, kind, functools.partial(self._keep_latched, topic))
        rospy.on_shutdown(self._finish)

    @contextlib.contextmanager
    def episode(self) -> Iterator[None]:
        """Record for as long as this block lasts."""
        self._jobs.put(self._open)
        self._recording = True
        for (topic, _), message in list(self._latched.items()):
            self.add(topic, message)
        try:
            yield
        finally:
            self._recording = False
            self._jobs.put(self._close)

    def add(self, topic: str, message: Any) -> None:
        """Keep ``message`` under ``topic``, if an episode is being recorded."""
        stamp = rospy.Time.now()
        if self._recording:
            self._jobs.put(lambda: self._write(topic, message, stamp))

    def _keep_latched(self, topic: str, message: Any) -> None:
        self._latched[topic, caller_of(message)] = message

    def _work(self) -> None:
        while True:
            job = self._jobs.get()
            try:
                job()
            except (OSError, rosbag.ROSBagException) as error:
                self._bag = None
                rospy.logerr(f"{self.path} cannot be written, so this episode is not kept: {error}")
            finally:
                self._jobs.task_done()

    def _open(self) -> None:
        mode = "a" if self.path.exists() else "w"
        self._bag = rosbag.Bag(str(self.path), mode, rosbag.Compression.BZ2)

    def _write(self, topic: str, message: Any, stamp: rospy.Time) -> None:
        if self._bag is not None:
            self._bag.write(topic, message, stamp)

    def _close(self) -> None:
        if self._bag is not None:
            self._bag.close()
            self._bag = None

    def _finish(self) -> None:
        self._jobs.put(self._close)
        self._jobs.join()
