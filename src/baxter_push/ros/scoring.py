"""Using a simulated cell from the command line: start a private master and the cell, and stop them afterwards."""

from __future__ import annotations

import os
import subprocess
import tempfile
import time
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Iterator

import numpy as np
import rospy

from baxter_push.config import Config
from baxter_push.errors import CellError
from baxter_push.evaluation.cell_scoring import score_in_cell
from baxter_push.evaluation.episodes import Recording
from baxter_push.evaluation.scores import Score
from baxter_push.policy.policy import Policy
from baxter_push.ros import processes
from baxter_push.ros.cell_client import CellClient
from baxter_push.ros.node import master_answers

_GRACE = 10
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
    private_master()
    space = f"/baxter_push/{kind}"
    rospy.set_param(space, {})
    with tempfile.TemporaryDirectory(prefix="baxter_push_") as folder, Path(folder, "log").open("w+") as log:
        Path(folder, "config.yaml").write_text(config.to_yaml())
        command = [
            "rosrun",
            "baxter_push",
            "cell",
            f"__ns:={space}",
            f"_cell:={kind}",
            f"_config:={folder}/config.yaml",
        ]
        node = processes.start([*command, "robot/joint_states:=/robot/joint_states"], _GRACE, stdout=log, stderr=log)
        try:
            try:
                client = CellClient(space, config.task, lambda: node.poll() is None)
            except CellError as error:
                raise CellError(f"{error}: {Path(log.name).read_text()[-1500:].strip()}") from None
            yield client
        finally:
            processes.stop(node, _GRACE)


def score_in_gazebo(
    policy: Policy, scenes: np.ndarray, config: Config, failures: int = 0
) -> tuple[Score, dict[int, Recording], dict[str, float]]:
    if config.cell.lab == "auto":
        config = config.overlaid({"cell": {"lab": policy.info.notes.get("lab") or "plain"}})
    with private_cell("gazebo", config) as cell:
        return score_in_cell(cell, policy, scenes, config.world, failures)
