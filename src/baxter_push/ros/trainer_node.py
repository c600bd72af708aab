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

from baxter_push.envs.cell_world import CellWorld
from baxter_push.errors import InputError
from baxter_push.learning.recipe import WorldMaker
from baxter_push.learning.run import POLICY_FILE, Progress, Run
from baxter_push.learning.training import complete, open_run
from baxter_push.msg import TrainingProgress
from baxter_push.policy.policy import Policy
from baxter_push.policy.view import View, Warp, warped
from baxter_push.ros.cell_client import CellClient
from baxter_push.ros.messages import header, to_image
from baxter_push.ros.node import leave_with_master, node_config, path_param, run_node, text_param

SNAPSHOT_FILE = "snapshot.safetensors"
_PUBLISH_SECONDS = 0.5


class TrainerNode:
    def __init__(self, run: Run) -> None:
        self._run, self._published = run, 0.0
        self._progress = rospy.Publisher("~progress", TrainingProgress, queue_size=1, latch=True)
        self._preview = rospy.Publisher("~preview", Image, queue_size=1)
        rospy.Service("~save", Trigger, self._save)
        rospy.Service("~stop", Trigger, self._stop)
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: run.stop())
        leave_with_master(run.stop)

    def _save(self, _: Any) -> TriggerResponse:
        try:
            return TriggerResponse(True, ", ".join(map(str, self._run.snapshot(SNAPSHOT_FILE))))
        except OSError as error:
            return TriggerResponse(False, str(error))

    def _stop(self, _: Any) -> TriggerResponse:
        self._run.stop()
        return TriggerResponse(True, "stopping; the same command resumes")

    def report(self, progress: Progress) -> None:
        if time.monotonic() > self._published + _PUBLISH_SECONDS and not rospy.is_shutdown():
            self._published, head = time.monotonic(), header(rospy.Time.now(), "")
            self._progress.publish(head, *progress)
            if self._preview.get_num_connections():
                self._preview.publish(to_image(self._run.recipe.preview(), head))


def _cell_world(cell: CellClient, start: Path | None) -> WorldMaker:
    view = Policy.load(start).info.view if start else None
    height, width, _ = cell.picture().shape
    warp = Warp(view or View.centred(width, height))
    return lambda world, rng: CellWorld(cell, lambda pictures: warped(warp, pictures), world, rng)


def _run() -> None:
    cell, start = text_param("cell", "builtin"), path_param("policy")
    recipe = text_param("recipe", "fast")
    if cell not in ("builtin", "gazebo"):
        raise InputError(f"training needs a simulator: cell is builtin or gazebo, not '{cell}'")
    config = node_config(recipe, cell != "builtin", seed="seed")
    folder = path_param("out") or Path(text_param("started_in", "."), "runs", f"{cell}-{recipe}-{config.seed}")
    given = {"cell": cell, "recipe": recipe, "seed": config.seed, "set": text_param("set")}
    given.update({name: path.name for name in ("policy", "config") if (path := path_param(name))})
    command = shlex.join(
        ["roslaunch", "baxter_push", "train_sim.launch", *(f"{k}:={v}" for k, v in given.items() if v != "")]
    )
    with contextlib.ExitStack() as stack:
        make_world = None
        if cell != "builtin":
            client = CellClient(text_param("cell_namespace"), config.task)
            stack.enter_context(client.reserved())
            make_world = _cell_world(client, start)
        run = stack.enter_context(open_run(config, folder, command, start, cell, make_world))
        score = complete(run, TrainerNode(run).report)
    print(
        f"{score}\npolicy   {folder / POLICY_FILE}" if score else "Stopped and saved. The same command resumes.",
        flush=True,
    )


def main() -> None:
    run_node("trainer", _run)
