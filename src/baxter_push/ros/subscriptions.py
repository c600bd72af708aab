"""Getting messages promptly: fresh sensor data, and actions without delay."""

from __future__ import annotations

import threading
from typing import Any

import rospy
from rospy.impl.tcpros import get_tcpros_handler

BIG_BUFFER = 1 << 27  # With a buffer smaller than a message, queue_size=1 delivers ever older ones.


def without_delay(action: str) -> None:
    """Send an action's small messages at once. Otherwise TCP holds each one back for up to 40 ms."""
    for topic in ("goal", "cancel", "status", "feedback", "result"):
        get_tcpros_handler().set_tcp_nodelay(rospy.resolve_name(f"{action}/{topic}"), True)


class Newest:
    """Keeps only the newest message of a topic."""

    def __init__(self, topic: str, kind: type) -> None:
        self._arrival, self._message = threading.Condition(), None
        subscriber = rospy.Subscriber(topic, kind, self._keep, queue_size=1, buff_size=BIG_BUFFER, tcp_nodelay=True)
        self.topic = subscriber.resolved_name

    def _keep(self, message: Any) -> None:
        with self._arrival:
            self._message = message
            self._arrival.notify_all()

    def stamped_from(self, stamp: rospy.Time, seconds: float) -> Any:
        """A message with that stamp or a later one, or None if none comes in time."""
        with self._arrival:
            came = self._arrival.wait_for(lambda: self._message and self._message.header.stamp >= stamp, seconds)
            return self._message if came else None
