"""Aligning the camera with no Kinect: the overlay, and the service that makes an aligned policy."""

from __future__ import annotations

import tempfile
import threading
import time
from pathlib import Path
from typing import Any

import numpy as np
import rospy
from sensor_msgs.msg import Image
from std_srvs.srv import Trigger, TriggerResponse

from baxter_push.errors import BaxterPushError
from baxter_push.files import claim_new_file
from baxter_push.policy.policy import Policy
from baxter_push.robot.faults import Fault, MotionError
from baxter_push.ros.collector.station import Station
from baxter_push.ros.internals import AttendedService
from baxter_push.ros.messages import header, to_image
from baxter_push.ros.node import path_param
from baxter_push.sim_to_real.camera_only import carried_pairs, write_carried_pairs
from baxter_push.sim_to_real.overlay import overlay
from baxter_push.sim_to_real.pairs import write_manifest
from baxter_push.sim_to_real.transferring import in_words, transfer

_OVERLAY_PERIOD = 0.2  # Seconds.
_WARNING_PERIOD = 5  # Seconds.
_COMMAND = "rosservice call /baxter_push/align_camera"


class _Aligner:
    """Publishes the overlay, and answers the service."""

    def __init__(self, station: Station) -> None:
        self._station = station
        self._busy = threading.Lock()
        self._shown_policy = station.policy
        self._overlay = rospy.Publisher("overlay/image", Image, queue_size=1, latch=True)
        service = AttendedService("align_camera", Trigger, self._answer)
        station.person.say(f"Watch {self._overlay.resolved_name}, then: rosservice call {service.resolved_name}")

    def refresh_overlay(self) -> None:
        """Publish a new overlay, if anyone is watching and no alignment is under way."""
        if self._overlay.get_num_connections() and not self._busy.locked():
            tool = self._station.cell.refresh()
            self._draw(self._station.cell.picture(), tool)

    def _draw(self, picture: np.ndarray, tool: np.ndarray) -> None:
        if self._overlay.get_num_connections():
            drawing, _ = overlay(self._shown_policy, picture, tool)
            self._overlay.publish(to_image(drawing, header(rospy.Time.now(), "")))

    def _answer(self, _: Any) -> TriggerResponse:
        asked_at = time.monotonic()
        if not self._busy.acquire(blocking=False):
            return TriggerResponse(False, "an alignment is already under way")
        try:
            out = path_param("out") or Path("aligned.safetensors").resolve()
            return TriggerResponse(True, self._align(out, asked_at))
        except (BaxterPushError, OSError) as error:
            return TriggerResponse(False, str(error))
        finally:
            self._busy.release()

    def _align(self, out: Path, asked_at: float) -> str:
        station = self._station
        claim_new_file(out)
        pictures, scenes = self._carry(asked_at)
        station.person.say("The arm is done. Adapting the policy, which takes a few minutes")
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            write_manifest(folder, station.config.task, station.lab)
            write_carried_pairs(folder, pictures, scenes)
            summary = transfer(folder, out, station.config, policy=station.policy_path)

        # The pairs are gone, so the way to make this policy again is the service, not the command.
        policy = Policy.load(out)
        policy.info = policy.info.model_copy(update={"command": _COMMAND})
        policy.save(out)
        self._shown_policy = policy
        return f"{in_words(summary)}\nSaved in {out}"

    def _carry(self, asked_at: float) -> tuple[list[np.ndarray], np.ndarray]:
        """Reserve the cell and carry the cube. The arm stops if the caller leaves."""
        station = self._station
        config = station.config
        cell = station.cell

        def caller_left() -> None:
            station.person.interrupt()
            cell.halt(MotionError(Fault.CLIENT_LOST, "the caller has gone"))

        with cell.reserved(asked_at), AttendedService.if_caller_leaves(caller_left):
            cell.prepare_rehearsal(station.person.say)
            return carried_pairs(cell, station.operator(0), config.world, config.finder, self._draw)


def align_camera(station: Station) -> None:
    """The job that shows the overlay, and aligns the camera whenever its service is called, until shutdown.

    Args:
        station: The cell and its operator.
    """
    aligner = _Aligner(station)
    while not rospy.is_shutdown():
        time.sleep(_OVERLAY_PERIOD)
        try:
            aligner.refresh_overlay()
        except BaxterPushError as error:
            rospy.logwarn_throttle(_WARNING_PERIOD, str(error))
