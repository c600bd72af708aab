"""The collector node. Its ``~job`` is to calibrate the Kinect, to collect pairs, or to align the camera without one."""

from __future__ import annotations

import time
from typing import Callable

from baxter_push.ros.collector.aligning import align_camera
from baxter_push.ros.collector.calibrating import calibrate_kinect
from baxter_push.ros.collector.collecting import collect_pairs
from baxter_push.ros.collector.station import Station
from baxter_push.ros.node import run_node, text_param

_JOBS: dict[str, Callable[[Station], None]] = {"calibrate": calibrate_kinect, "collect": collect_pairs}


def _run() -> None:
    job = text_param("job", "collect")
    launched_at = time.monotonic()
    station = Station()
    if job == "align":  # It reserves the cell for each call.
        align_camera(station)
        return
    with station.cell.reserved(launched_at):
        _JOBS[job](station)


def main() -> None:
    """Run the node until its job is done."""
    run_node("collector", _run)
