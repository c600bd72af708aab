"""A cell on a master of its own, for commands and other programs that own their process."""

from __future__ import annotations

import os
import subprocess
import tempfile
import time
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Iterator

import rospy

from baxter_push.config import Config
from baxter_push.errors import CellError
from baxter_push.ros import processes
from baxter_push.ros.cell_client import CellClient
from baxter_push.ros.node import master_answers

_GRACE_SECONDS = 10
_LOG_CHARACTERS = 1500  # Of the cell's own words, if it does not start.
_ROBOT_JOINTS = "robot/joint_states:=/robot/joint_states"
_MASTER_SECONDS = 30


@lru_cache(maxsize=None)
def private_master() -> None:
    """Whatever ROS_MASTER_URI said, this process and its children now use a new master on loopback."""
    port = processes.free_port()
    for name in ("ROS_HOSTNAME", "ROS_NAMESPACE"):
        os.environ.pop(name, None)
    os.environ.update(processes.loopback_only(), ROS_MASTER_URI=f"http://127.0.0.1:{port}", ROS_IP="127.0.0.1")
    quiet = subprocess.DEVNULL
    master = processes.start(["rosmaster", "--core", "-p", str(port)], stdout=quiet, stderr=quiet)
    deadline = time.monotonic() + _MASTER_SECONDS
    while not master_answers():
        if master.poll() is not None or time.monotonic() > deadline:
            raise CellError("the ROS master did not start")
        time.sleep(0.05)
    rospy.init_node("baxter_push", argv=[], disable_signals=True, disable_rosout=True)


@contextmanager
def private_cell(kind: str, config: Config) -> Iterator[CellClient]:
    """Start a cell on the private master, and stop it afterwards.

    Args:
        kind: builtin, gazebo or rehearsal.
        config: Its settings.
    """
    private_master()
    namespace = f"/baxter_push/{kind}"
    rospy.set_param(namespace, {})
    with tempfile.TemporaryDirectory(prefix="baxter_push_") as folder, Path(folder, "log").open("w+") as log:
        config_file = Path(folder, "config.yaml")
        config_file.write_text(config.to_yaml())
        arguments = [f"__ns:={namespace}", f"_cell:={kind}", f"_config:={config_file}", _ROBOT_JOINTS]
        node = processes.start(["rosrun", "baxter_push", "cell", *arguments], _GRACE_SECONDS, stdout=log, stderr=log)
        try:
            try:
                client = CellClient(namespace, config.task, lambda: node.poll() is None)
            except CellError as error:
                said = Path(log.name).read_text()[-_LOG_CHARACTERS:].strip()
                raise CellError(f"{error}: {said}") from None
            yield client
        finally:
            processes.stop(node, _GRACE_SECONDS)
