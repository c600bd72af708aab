"""The trainer node: a training run with progress topics and services to save and to stop."""

from __future__ import annotations

import contextlib
import shlex
import signal
import time
from pathlib import Path
from typing import Any

import rospy
from sensor_msgs.msg import Image
from std_srvs.srv import Trigger, TriggerResponse

from baxter_push.errors import InputError
from baxter_push.learning.progress import Progress
from baxter_push.learning.run import POLICY_FILE, Run
from baxter_push.learning.training import train
from baxter_push.memory import keep_freed_memory
from baxter_push.msg import TrainingProgress
from baxter_push.ros.cell_client import CellClient
from baxter_push.ros.messages import header, to_image
from baxter_push.ros.node import leave_with_master, node_config, path_param, policy_param, run_node, text_param

SNAPSHOT_FILE = "snapshot.safetensors"
_PUBLISH_SECONDS = 0.5  # Between messages, at least.


class TrainerNode:
    """Publishes a run's ``~progress`` and ``~preview``, and offers ``~save`` and ``~stop``."""

    _run: Run

    def __init__(self) -> None:
        self._last_published = 0.0
        self._progress = rospy.Publisher("~progress", TrainingProgress, queue_size=1, latch=True)
        self._preview = rospy.Publisher("~preview", Image, queue_size=1)

    def serve(self, run: Run) -> None:
        """Offer the services, and stop the run on a signal or when the master goes.

        Args:
            run: It is about to start work.
        """
        self._run = run
        rospy.Service("~save", Trigger, self._save)
        rospy.Service("~stop", Trigger, self._stop)
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: run.stop())
        leave_with_master(run.stop)

    def report(self, progress: Progress) -> None:
        """Publish the progress and, if anyone is looking, a picture.

        Args:
            progress: Of the run that is being served.
        """
        now = time.monotonic()
        if now < self._last_published + _PUBLISH_SECONDS or rospy.is_shutdown():
            return
        self._last_published = now
        stamped = header(rospy.Time.now(), "")
        self._progress.publish(stamped, *progress)
        if self._preview.get_num_connections():
            self._preview.publish(to_image(self._run.recipe.preview(), stamped))

    def _save(self, _: Any) -> TriggerResponse:
        try:
            written = self._run.snapshot(SNAPSHOT_FILE)
        except OSError as error:
            return TriggerResponse(False, str(error))
        return TriggerResponse(True, ", ".join(map(str, written)))

    def _stop(self, _: Any) -> TriggerResponse:
        self._run.stop()
        return TriggerResponse(True, "stopping; the same command resumes")


def _launch_command(cell_name: str, recipe: str, seed: int) -> str:
    """The command that repeats this run, with its files' names but not their folders."""
    words = ["roslaunch", "baxter_push", "train_sim.launch", f"cell:={cell_name}", f"recipe:={recipe}", f"seed:={seed}"]
    changes = text_param("set")
    if changes:
        words.append(f"set:={changes}")
    for name in ("policy", "config"):
        path = path_param(name)
        if path is not None:
            words.append(f"{name}:={path.name}")
    return shlex.join(words)


def _run() -> None:
    cell_name = text_param("cell", "builtin")
    if cell_name not in ("builtin", "gazebo"):
        raise InputError(f"training needs a simulator: cell is builtin or gazebo, not '{cell_name}'")
    in_cell = cell_name != "builtin"
    recipe = text_param("recipe", "fast")
    config = node_config(recipe, in_cell, seed="seed")
    default_folder = Path(text_param("started_in", "."), "runs", f"{cell_name}-{recipe}-{config.seed}")
    folder = path_param("out") or default_folder

    node = TrainerNode()
    with contextlib.ExitStack() as stack:
        cell = None
        if in_cell:
            cell = CellClient(text_param("cell_namespace"), config.task)
            stack.enter_context(cell.reserved())
        score = train(
            folder,
            config,
            policy=policy_param(),
            progress=node.report,
            cell=cell,
            cell_name=cell_name,
            command=_launch_command(cell_name, recipe, config.seed),
            on_start=node.serve,
        )
    if score is None:
        print("Stopped and saved. The same command resumes.", flush=True)
    else:
        print(f"{score}\npolicy   {folder / POLICY_FILE}", flush=True)


def main() -> None:
    """Run the node until its run has finished or is stopped."""
    keep_freed_memory()
    run_node("trainer", _run)
