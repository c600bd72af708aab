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

_MASTER_SECONDS = 1.0
_CLOCK_SECONDS = 2.0


def run_node(name: str, body: Callable[[], None]) -> None:
    """Run ``body`` as a node. A failure that is not a bug ends it with one clear line."""

    def fail(message: str) -> SystemExit:
        rospy.logfatal(message)
        return SystemExit(1)

    rospy.init_node(name)
    with explained(fail):
        if rospy.get_param("/use_sim_time", False) and first_message("/clock", Clock, _CLOCK_SECONDS) is None:
            raise CellError("/use_sim_time is true, but no clock is running: rosparam set /use_sim_time false")
        body()


def text_param(name: str, default: str = "") -> str:
    """A private parameter. Launch files pass an empty one for 'not given'."""
    return str(rospy.get_param(f"~{name}", "")) or default


def path_param(name: str) -> Path | None:
    """A relative path is taken from where roslaunch was started, not from the node's own folder."""
    text = text_param(name)
    return Path(text_param("started_in", os.getcwd()), Path(text).expanduser()) if text else None


def node_config(recipe: str | None = None, in_cell: bool = False, **keys: str) -> Config:
    """``~config`` and ``~set``, then each given ``parameter="section.key"`` whose parameter is set."""
    named = [f"{key}={text_param(parameter)}" for parameter, key in keys.items() if text_param(parameter)]
    return load_config(path_param("config"), [*shlex.split(text_param("set")), *named], recipe, in_cell)


class _Hurried(xmlrpc.client.Transport):
    def make_connection(self, host: Any) -> http.client.HTTPConnection:
        connection = super().make_connection(host)
        connection.timeout = 2 * _MASTER_SECONDS
        return connection


def master_answers() -> bool:
    try:
        with xmlrpc.client.ServerProxy(rosgraph.get_master_uri(), _Hurried()) as master:
            return bool(master.getPid("/baxter_push"))
    except (OSError, xmlrpc.client.Error, http.client.HTTPException):
        return False


def leave_with_master(halt: Callable[[], object]) -> None:
    """If the master or the launch dies, call ``halt``, let callers be answered, and end the node."""
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent and master_answers():
            time.sleep(_MASTER_SECONDS / 2)
        if not rospy.is_shutdown():
            halt()
            print(f"{rospy.get_name()}: the ROS master or the launch has gone", file=sys.stderr)
            time.sleep(_MASTER_SECONDS / 2)
            rospy.signal_shutdown("the master has gone")

    threading.Thread(target=watch, daemon=True).start()
