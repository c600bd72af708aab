"""Aligning the camera with no Kinect: the overlay, and the service that makes an aligned policy."""

from __future__ import annotations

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
from baxter_push.robot.faults import Fault, MotionError
from baxter_push.ros.collector.station import Station
from baxter_push.ros.internals import AttendedService
from baxter_push.ros.messages import header, to_image
from baxter_push.ros.node import path_param
from baxter_push.sim_to_real.camera_only import carried_pairs
from baxter_push.sim_to_real.overlay import overlay
from baxter_push.sim_to_real.transferring import adapt, in_words

_OVERLAY_SECONDS = 0.2


class _Aligner:
    def __init__(self, station: Station) -> None:
        self._station, self._busy, self._shown = station, threading.Lock(), station.policy
        self._overlay = rospy.Publisher("overlay/image", Image, queue_size=1, latch=True)
        service = AttendedService("align_camera", Trigger, self._answer)
        station.person.say(f"Watch {self._overlay.resolved_name}, then: rosservice call {service.resolved_name}")

    def refresh_overlay(self) -> None:
        if self._overlay.get_num_connections() and not self._busy.locked():
            tool = self._station.cell.refresh()
            self._draw(self._station.cell.picture(), tool)

    def _draw(self, picture: np.ndarray, tool: np.ndarray) -> None:
        if self._overlay.get_num_connections():
            self._overlay.publish(to_image(overlay(self._shown, picture, tool)[0], header(rospy.Time.now(), "")))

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
        station, config, cell = self._station, self._station.config, self._station.cell
        claim_new_file(out)

        def caller_left() -> None:
            station.person.interrupt()
            cell.halt(MotionError(Fault.CLIENT_LOST, "the caller has gone"))

        with cell.reserved(asked_at), AttendedService.if_caller_leaves(caller_left):
            cell.prepare_rehearsal(station.person.say)
            pairs, fitted = carried_pairs(cell, station.operator(0), config.world, config.perception, self._draw)
        station.person.say("The arm is done. Adapting the policy, which takes a few minutes")
        command = "rosservice call /baxter_push/align_camera"
        done = adapt("align", station.policy, pairs._replace(lab=station.lab), config, command, fitted)
        done.policy.save(out)
        self._shown = done.policy
        return f"{in_words(done.summary)}\nSaved in {out}"


def align_camera(station: Station) -> None:
    aligner = _Aligner(station)
    while not rospy.is_shutdown():
        time.sleep(_OVERLAY_SECONDS)
        try:
            aligner.refresh_overlay()
        except BaxterPushError as error:
            rospy.logwarn_throttle(5, str(error))
