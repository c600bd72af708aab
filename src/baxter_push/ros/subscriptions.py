"""Getting messages promptly, and knowing why when they cannot be used."""

from __future__ import annotations

import collections
import threading
import time
from typing import Any

import rosgraph
import rospy

from baxter_push.robot.faults import Fault, MotionError
from baxter_push.ros.internals import type_name

BIG_BUFFER = 1 << 27  # Bytes. With a buffer smaller than a message, queue_size=1 delivers ever older ones.
_FULL_FRAME_RATE = 30  # A webcam's, in hertz.


def first_message(topic: str, kind: type, seconds: float) -> Any:
    """Wait for a topic's next message.

    Args:
        topic: Its name.
        kind: Its message class.
        seconds: How long to wait, on the wall clock.

    Returns:
        The message, or None if none came.
    """
    try:
        return rospy.wait_for_message(topic, kind, seconds)
    except rospy.ROSException:
        return None


def check_type(topic: str, kind: Any) -> None:
    """Check a topic's type. Rospy lets a wrong one pass in silence.

    Args:
        topic: Its full name. If nobody publishes it, it passes.
        kind: The message class that is wanted.

    Raises:
        MotionError: If it is published as another.
    """
    wanted = type_name(kind)
    published = dict(rosgraph.Master("/baxter_push").getPublishedTopics("")).get(topic, wanted)
    if published != wanted:
        raise MotionError(
            Fault.CAMERA_WRONG, f"{topic} carries {published}, not {wanted}; give the driver's uncompressed topic"
        )


def check_stamp(topic: str, message: Any, limit: float) -> None:
    """Check that a message's stamp is on this computer's clock.

    Args:
        topic: Where it came from.
        message: It has just arrived.
        limit: The most that its stamp may differ from now, in seconds.

    Raises:
        MotionError: If it differs by more.
    """
    stamp = message.header.stamp.to_sec()
    age = time.time() - stamp
    if abs(age) > limit:
        raise MotionError(
            Fault.CLOCK_SKEW,
            f"the stamps on {topic} are {_stamp_in_words(stamp, age)}, so a new frame cannot be told from an old one; "
            "have its driver stamp them with this computer's time",
        )


def _stamp_in_words(stamp: float, age: float) -> str:
    if stamp == 0:
        return "zero"
    if age > 0:
        return f"{age:.1f} s old"
    return f"{-age:.1f} s ahead"


class Newest:
    """Keeps only the newest message of a topic.

    Args:
        topic: Its name.
        kind: Its message class, which has a header.
        clock_skew: For a sensor that streams: the most seconds that a stamp may differ from the time of arrival.
        latency: For a webcam: how many seconds older than its stamp a frame can be, at the full frame rate.
    """

    def __init__(self, topic: str, kind: type, clock_skew: float = float("inf"), latency: float = 0.0) -> None:
        self._arrival = threading.Condition()
        self._kind = kind
        self._clock_skew = clock_skew
        self._latency = rospy.Duration(latency)
        buffered_frames = round(latency * _FULL_FRAME_RATE)
        self._stamps: collections.deque[rospy.Time] = collections.deque(maxlen=buffered_frames + 1)
        self._message: Any = None
        self._trouble: MotionError | None = None
        self.topic = rospy.resolve_name(topic)
        rospy.Subscriber(topic, kind, self._keep, queue_size=1, buff_size=BIG_BUFFER, tcp_nodelay=True)

    def stamped_from(self, stamp: rospy.Time, seconds: float) -> Any:
        """Wait for a message that is new enough.

        Args:
            stamp: The earliest that it may have.
            seconds: How long to wait.

        Returns:
            The message, or None if none came.

        Raises:
            MotionError: If none came because the topic's type or its stamps are wrong.
        """
        with self._arrival:
            if self._arrival.wait_for(lambda: self._is_fresh(stamp), seconds):
                return self._message
        if self._trouble:
            raise self._trouble
        check_type(self.topic, self._kind)
        return None

    def _is_fresh(self, stamp: rospy.Time) -> bool:
        """A driver that falls behind, or a camera that slows down, still has as many old frames to give."""
        if len(self._stamps) != self._stamps.maxlen:
            return False
        return bool(self._stamps[-1] >= stamp and self._stamps[0] + self._latency >= stamp)

    def _keep(self, message: Any) -> None:
        try:
            check_stamp(self.topic, message, self._clock_skew)
        except MotionError as error:
            self._trouble = error
            return
        with self._arrival:
            self._trouble = None
            self._message = message
            self._stamps.append(message.header.stamp)
            self._arrival.notify_all()
