"""The collector node. Its ``~job`` is to calibrate the Kinect, to collect pairs, or to align the camera without one."""

from __future__ import annotations

import threading
import time
from pathlib import Path
from typing import Any

import numpy as np
import rospkg
import rospy
from sensor_msgs.msg import Image
from std_srvs.srv import Trigger, TriggerResponse

from baxter_push.errors import BaxterPushError, InputError
from baxter_push.evaluation.plots import coverage, png
from baxter_push.evaluation.transferring import in_words, simulation_policy, transfer
from baxter_push.files import claim_new_file, sole_writer, write_atomically
from baxter_push.motion.carry import Operator, StandInOperator
from baxter_push.motion.faults import Fault, MotionError
from baxter_push.perception.calibration import Calibration
from baxter_push.perception.scenes import calibrate
from baxter_push.ros.cell_client import CellClient
from baxter_push.ros.messages import header, to_image
from baxter_push.ros.node import AttendedService, leave_with_master, node_config, path_param, run_node, text_param
from baxter_push.ros.operator import ServiceOperator
from baxter_push.transfer.camera_only import carried_pairs
from baxter_push.transfer.collection import Collector, Rig
from baxter_push.transfer.overlay import overlay
from baxter_push.transfer.pairs import MAX_PAIRS, episode_folders, read_episode_scenes, read_manifest, write_manifest
from baxter_push.transfer.twin import CellTwin, Twin

CALIBRATION_FILE = "kinect.yaml"
_OVERLAY_SECONDS = 0.2


class CollectorNode:
    def __init__(self) -> None:
        self._config = config = node_config(seed="seed")
        self._policy = simulation_policy(path_param("policy"), config)
        self._person, self._cell = ServiceOperator(), CellClient(text_param("cell_namespace"), config.task)
        self._lab = self._cell.facts["lab"] if self._cell.facts["cell"] == "gazebo" else ""
        self._found = rospy.Publisher("found/image", Image, queue_size=1, latch=True)
        self._overlay = rospy.Publisher("overlay/image", Image, queue_size=1, latch=True)
        rospy.Service("stop", Trigger, self._stop)
        leave_with_master(lambda: self._cell.halt(MotionError(Fault.LINK_LOST, "the ROS master has gone")))
        rospy.on_shutdown(lambda: self._cell.halt(MotionError(Fault.STOPPED, "interrupted; finished work is kept")))

    def _stop(self, _: Any) -> TriggerResponse:
        self._cell.halt(MotionError(Fault.STOPPED, "stopped by the stop service; finished work is kept"))
        return TriggerResponse(True, "stopped")

    def _operator(self, stream: int) -> Operator:
        rng = np.random.default_rng([self._config.seed, 3000, stream])
        return StandInOperator(self._cell, self._config.world, rng) if self._cell.simulated else self._person

    def _usual_calibration(self) -> Path:
        name = CALIBRATION_FILE if not self._cell.simulated else f"{self._cell.facts['cell']}_{CALIBRATION_FILE}"
        return Path(rospkg.get_ros_home(), "baxter_push", name)

    def calibrate(self, path: Path | None = None) -> None:
        config, path = self._config, path or path_param("calibration") or self._usual_calibration()
        self._await_go("calibrate the Kinect")
        found = calibrate(self._cell, self._operator(0), config.world, config.perception, config.robot.table_origin)
        write_atomically(path, found.to_yaml())
        self._person.say(f"{found.report()}\nSaved in {path}")

    def _await_go(self, purpose: str) -> None:
        """A launch alone never moves a real arm."""
        if not self._cell.simulated and not self._person.approves(
            f"The arm will go home to {purpose}. Clear the near edge"
        ):
            raise InputError("the operator declined")

    def collect(self) -> None:
        config, cell, folder = self._config, self._cell, path_param("out")
        most, count = MAX_PAIRS // config.collection.pairs_per_episode, text_param("episodes")
        if not folder or not count.isdecimal() or not 0 < int(count) <= most:
            raise InputError(f"expected out:=DIR and episodes:= from 1 to {most}, got episodes:={count}")
        with sole_writer(folder):
            manifest = read_manifest(folder, config.task)
            if manifest and manifest.lab != self._lab:
                raise InputError(f"{folder} holds pairs from another lab; choose another folder")
            rig = Rig(
                cell,
                self._operator(1 + len(episode_folders(folder))),
                self._twin(),
                self._calibration(folder),
                self._person.say,
                self._show,
            )
            write_manifest(folder, config.task, self._lab)
            self._await_go("collect pairs")
            rng = np.random.default_rng([config.seed, 3001, len(episode_folders(folder))])
            try:
                Collector(rig, self._policy, config.world, config.perception, config.collection).collect(
                    folder, int(count), rng
                )
            finally:
                if scenes := read_episode_scenes(folder, config.task):
                    write_atomically(folder / "coverage.png", png(coverage(np.concatenate(scenes), config.task)))
        self._person.say(f"Done: {sum(map(len, scenes))} pairs in {folder}")

    def _calibration(self, folder: Path) -> Calibration:
        """The stand-in operator calibrates a simulated cell first, unless a calibration is named."""
        path = path_param("calibration") or (
            folder / CALIBRATION_FILE if self._cell.simulated else self._usual_calibration()
        )
        if self._cell.simulated and not path_param("calibration") and not path.exists():
            self.calibrate(path)
        calibration = Calibration.load(path)
        calibration.check_current(self._config.robot.table_origin, self._config.perception.calibration_days)
        return calibration

    def _twin(self) -> Twin:
        world, clearance, kind = self._config.world, self._config.collection.clearance, text_param("twin", "builtin")
        if kind not in ("builtin", "gazebo"):
            raise InputError(f"twin is builtin or gazebo, not '{kind}'")
        return (
            Twin(world, clearance)
            if kind == "builtin"
            else CellTwin(CellClient("/baxter_push/twin", world.task), world, clearance)
        )

    def _show(self, picture: np.ndarray) -> None:
        self._found.publish(to_image(picture, header(rospy.Time.now(), "table")))

    def align(self) -> None:
        self._busy, self._shown = threading.Lock(), self._policy
        AttendedService("align_camera", Trigger, self._align)
        self._person.say(
            f"Watch {self._overlay.resolved_name}, then: rosservice call {rospy.resolve_name('align_camera')}"
        )
        while not rospy.is_shutdown():
            time.sleep(_OVERLAY_SECONDS)
            if self._overlay.get_num_connections() and not self._busy.locked():
                try:
                    tool = self._cell.refresh()
                    self._draw_overlay(self._cell.picture(), tool)
                except BaxterPushError as error:
                    rospy.logwarn_throttle(5, str(error))

    def _draw_overlay(self, picture: np.ndarray, tool: np.ndarray) -> None:
        if self._overlay.get_num_connections():
            self._overlay.publish(to_image(overlay(self._shown, picture, tool)[0], header(rospy.Time.now(), "")))

    def _align(self, _: Any) -> TriggerResponse:
        if not self._busy.acquire(blocking=False):
            return TriggerResponse(False, "an alignment is already under way")
        config, cell, out = self._config, self._cell, path_param("out") or Path("aligned.safetensors").resolve()
        try:
            claim_new_file(out)
            cell.resume()
            with AttendedService.if_caller_leaves(
                lambda: cell.halt(MotionError(Fault.CLIENT_LOST, "the caller has gone"))
            ):
                pairs, fitted = carried_pairs(
                    cell, self._operator(0), config.world, config.perception, self._draw_overlay
                )
            self._person.say("The arm is done. Adapting the policy, which takes a few minutes")
            command = "rosservice call /baxter_push/align_camera"
            done = transfer("align", self._policy, pairs._replace(lab=self._lab), config, command, fitted)
            done.policy.save(out)
            self._shown = done.policy
            return TriggerResponse(True, f"{in_words(done.summary)}\nSaved in {out}")
        except (BaxterPushError, OSError) as error:
            return TriggerResponse(False, str(error))
        finally:
            self._busy.release()


def main() -> None:
    run_node("collector", lambda: getattr(CollectorNode(), text_param("job", "collect"))())
