"""Every use of a private attribute or an undocumented hook of rospy, genpy, actionlib or roslaunch.

Each wrapper says why the public interface will not do. If another release of ROS breaks one, it is mended here alone.
"""

from __future__ import annotations

import select
import threading
from contextlib import contextmanager
from typing import Any, Callable, Iterator

import rospy
from rospy.impl.tcpros import get_tcpros_handler

_ACTION_TOPICS = ("goal", "cancel", "status", "feedback", "result")
_POLL_MILLISECONDS = 100  # How long the thread that watches a caller may outlive the call.


def node_started() -> bool:
    """Whether this process has called ``rospy.init_node``. No public function of rospy's says so."""
    return bool(rospy.core.is_initialized())


def type_name(kind: Any) -> str:
    """The ROS name of the message class ``kind``, such as ``sensor_msgs/Image``. Genpy has no accessor for it."""
    return str(kind._type)


def field_lines(kind: Any) -> list[str]:
    """A ``type name`` line for each field of the message class ``kind``.

    The public way is to read its .msg file, which a package with only the Python classes does not install.
    """
    return [f"{field_type} {field}" for field_type, field in zip(kind._slot_types, kind.__slots__)]


def caller_of(message: Any) -> str:
    """The name of the node that sent a service's request, or any other ``message``.

    Rospy gives a callback nothing but the message, and hides the sender's name on that.
    """
    return str(message._connection_header["callerid"])


class AttendedService(rospy.Service):
    """A service whose handler can notice that its caller has gone.

    Rospy tells a handler nothing of its connection, so an arm would go on moving for a dead caller. This overrides
    ``handle``, which serves one connection in one thread, to get at the socket.
    """

    _serving = threading.local()

    def handle(self, transport: Any, header: Any) -> None:
        self._serving.socket = transport.socket
        self._serving.at_end = lambda: None
        try:
            super().handle(transport, header)
        finally:
            self._serving.at_end()

    @classmethod
    def when_connection_ends(cls, react: Callable[[], None]) -> None:
        """Within a handler, ask to be told when its connection closes.

        Args:
            react: Is called then. A persistent connection closes long after the handler has returned.
        """
        cls._serving.at_end = react

    @classmethod
    @contextmanager
    def if_caller_leaves(cls, react: Callable[[], None]) -> Iterator[None]:
        """Within a handler, watch the caller for as long as this block lasts.

        Args:
            react: Is called, from another thread, as soon as the caller's connection closes.
        """
        poller = select.poll()
        poller.register(cls._serving.socket, select.POLLRDHUP)
        block_ended = threading.Event()

        def watch() -> None:
            while not block_ended.is_set():
                if poller.poll(_POLL_MILLISECONDS) and not block_ended.is_set():
                    react()
                    return

        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            block_ended.set()


def without_delay(action: str) -> None:
    """Send an action's small messages at once. Otherwise TCP holds each one back for up to 40 ms.

    Actionlib makes its own publishers, and has no ``tcp_nodelay`` argument to pass on to them.

    Args:
        action: The action's name. Its client or server must not have been made yet.
    """
    for topic in _ACTION_TOPICS:
        get_tcpros_handler().set_tcp_nodelay(rospy.resolve_name(f"{action}/{topic}"), True)


def newest_status(client: Any) -> Any:
    """The last status message that an ``actionlib.ActionClient`` has had, which is a new object each time.

    Actionlib never tells a client that its server has died. That the status stops changing is the only sign.
    """
    return client.last_status_msg


def sender_of_goal(handle: Any) -> str:
    """The node that sent the goal of an action server's ``handle``. ``get_goal`` drops the envelope that names it."""
    return caller_of(handle.goal)


def connected_clients(server: Any) -> list[str]:
    """The nodes that are connected to an ``actionlib.ActionServer`` now.

    The master goes on listing a node that was killed, and a subscriber offers only the number of its connections.
    """
    return [connection.callerid_pub for connection in server.goal_sub.impl.connections]


def set_default_result(server: Any, make_result: Callable[[], Any]) -> None:
    """Choose the result that actionlib itself sends for a goal whose cancel came first.

    No callback is told of such a goal, and actionlib's own choice is a result of all zeros.

    Args:
        server: An ``actionlib.ActionServer`` that has not been started.
        make_result: Makes that result.
    """
    server.ActionResultType = make_result


def forget_goals_after(server: Any, seconds: float) -> None:
    """Shorten the time for which an ended goal stays in every status message.

    The server takes no argument for it. It reads a parameter, which users could change and would outlive the node.

    Args:
        server: An ``actionlib.ActionServer`` that has been started, since starting it sets this time.
        seconds: The time.
    """
    server.status_list_timeout = rospy.Duration(seconds)


def record_failed_nodes() -> list[int]:
    """A list that gains the exit status of each required node that fails, once a launch in this process has ended.

    Roslaunch's ``main`` returns nothing, and gives no way to reach its processes.
    """
    from roslaunch import pmon  # Slow to import, and no node needs it.

    statuses: list[int] = []

    class Monitor(pmon.ProcessMonitor):
        def _post_run(self) -> None:
            """This stops the other processes, so those that have a status by now ended by themselves."""
            statuses.extend(process.exit_code for process in self.procs if process.required and process.exit_code)
            super()._post_run()

    pmon.ProcessMonitor = Monitor
    return statuses


def silence_launch_errors(containing: str) -> None:
    """Drop those errors of roslaunch's process monitor that hold the text ``containing``. It has no option for that."""
    from roslaunch import pmon

    print_error = pmon.printerrlog

    def print_others(message: str) -> None:
        if containing not in message:
            print_error(message)

    pmon.printerrlog = print_others
