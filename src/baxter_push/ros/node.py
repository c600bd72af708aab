"""What every node needs: starting, its configuration, its paths, and noticing that the master has gone."""

from __future__ import annotations

import http.client
import os
import shlex
import sys
import threading
import time
import xmlrpc.client
from pathlib import Path
from typing import Any, Callable

import rosgraph
import rospy
from rosgraph_msgs.msg import Clock

from baxter_push.config import Config, load_config
from baxter_push.errors import CellError, explained
from baxter_push.ros.subscriptions import first_message
from baxter_push.shipped import NAMED_POLICIES

_MASTER_TIMEOUT_SECONDS = 2.0  # A master that takes longer to answer has gone.
_MASTER_POLL_SECONDS = 0.5
_ANSWERING_SECONDS = 0.5  # For callers to be answered before the node ends.
_CLOCK_SECONDS = 2.0  # For the first tick of a simulated clock.
_failed = threading.Event()


def run_node(name: str, body: Callable[[], None]) -> None:
    """Run as a node. A failure that is not a bug ends it with one clear line.

    Args:
        name: The node's, unless a launch file gives another.
        body: Does the node's work, once rospy has started.
    """

    def fail(message: str) -> SystemExit:
        rospy.logfatal(message)
        return SystemExit(1)

    rospy.init_node(name)
    with explained(fail):
        if rospy.get_param("/use_sim_time", False) and first_message("/clock", Clock, _CLOCK_SECONDS) is None:
            raise CellError("/use_sim_time is true, but no clock is running: rosparam set /use_sim_time false")
        body()
    if _failed.is_set():
        raise SystemExit(1)


def shut_down_as_failed(reason: str) -> None:
    """End the node from any thread, with a status of 1.

    Args:
        reason: For rospy's log.
    """
    _failed.set()
    rospy.signal_shutdown(reason)


def text_param(name: str, default: str = "") -> str:
    """A private parameter, as text.

    Args:
        name: Without the ``~``.
        default: For one that is missing or empty, since launch files pass an empty one for 'not given'.
    """
    return str(rospy.get_param(f"~{name}", "")) or default


def path_param(name: str) -> Path | None:
    """The private parameter ``name`` as a path, or None if it is not given.

    A relative path is taken from where roslaunch was started, not from the node's own folder.
    """
    text = text_param(name)
    if not text:
        return None
    return Path(text_param("started_in", os.getcwd()), Path(text).expanduser())


def policy_param() -> Path | None:
    """The policy file that ``~policy`` names, by its path or as "paper", or None for the shipped one."""
    path = path_param("policy")
    if path is None or path.is_file():
        return path
    return NAMED_POLICIES.get(text_param("policy"), path)


def node_config(recipe: str | None = None, in_cell: bool = False, **keys: str) -> Config:
    """The node's settings: the file ``~config``, then ``~set``, then the parameters in ``keys``.

    Args:
        recipe: As for ``load_config``.
        in_cell: As for ``load_config``.
        **keys: Each ``parameter="section.key"`` puts that private parameter, if it is given, into that setting.
    """
    overrides = shlex.split(text_param("set"))
    for parameter, key in keys.items():
        value = text_param(parameter)
        if value:
            overrides.append(f"{key}={value}")
    return load_config(path_param("config"), overrides, recipe, in_cell)


class _TimedTransport(xmlrpc.client.Transport):
    """The usual one waits for ever."""

    def make_connection(self, host: Any) -> http.client.HTTPConnection:
        connection = super().make_connection(host)
        connection.timeout = _MASTER_TIMEOUT_SECONDS
        return connection


def master_answers() -> bool:
    """Whether the ROS master answers promptly. It needs no node."""
    try:
        with xmlrpc.client.ServerProxy(rosgraph.get_master_uri(), _TimedTransport()) as master:
            return bool(master.getPid("/baxter_push"))
    except (OSError, xmlrpc.client.Error, http.client.HTTPException):
        return False


def leave_with_master(halt: Callable[[], object]) -> None:
    """If the master or the launch dies, call ``halt``, let callers be answered, and end the node."""
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent and master_answers():
            time.sleep(_MASTER_POLL_SECONDS)
        if not rospy.is_shutdown():
            halt()
            print(f"{rospy.get_name()}: the ROS master or the launch has gone", file=sys.stderr)
            time.sleep(_ANSWERING_SECONDS)
            shut_down_as_failed("the master has gone")

    threading.Thread(target=watch, daemon=True).start()
