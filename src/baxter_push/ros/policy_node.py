"""The policy node: runs one episode for each call."""

from __future__ import annotations

import threading
from typing import Any

import numpy as np
import rospy
from sensor_msgs.msg import Image
from std_msgs.msg import Float32MultiArray
from std_srvs.srv import Trigger, TriggerResponse

from baxter_push.config import Config
from baxter_push.errors import BaxterPushError
from baxter_push.evaluation.cell_episodes import run_episode
from baxter_push.evaluation.drawing import annotate
from baxter_push.motion.faults import Fault, MotionError
from baxter_push.policy.policy import Decision, Policy
from baxter_push.ros.cell_client import CellClient
from baxter_push.ros.messages import to_image
from baxter_push.ros.node import AttendedService, leave_with_master, node_config, path_param, run_node, text_param
from baxter_push.srv import RunPolicy, RunPolicyResponse


class PolicyNode:
    def __init__(self, cell: CellClient, policy: Policy, config: Config) -> None:
        self._cell, self._policy, self._config = cell, policy, config
        self._busy = threading.Lock()
        self._drawn = rospy.Publisher("decision/image", Image, queue_size=1)
        self._values = rospy.Publisher("decision/q", Float32MultiArray, queue_size=10)
        rospy.Service("stop", Trigger, self._stop)
        AttendedService("run_policy", RunPolicy, self._run)
        leave_with_master(lambda: self._end(Fault.LINK_LOST, "the ROS master has gone"))

    def _end(self, fault: Fault, message: str) -> None:
        self._cell.halt(MotionError(fault, message))

    def _stop(self, _: Any) -> TriggerResponse:
        self._end(Fault.STOPPED, "stopped by the stop service")
        return TriggerResponse(True, "stopped" if self._busy.locked() else "no episode was running")

    def _run(self, _: Any) -> RunPolicyResponse:
        if not self._busy.acquire(blocking=False):
            return RunPolicyResponse(False, "busy", 0, "an episode is already running")
        try:
            self._cell.resume()
            with AttendedService.if_caller_leaves(lambda: self._end(Fault.CLIENT_LOST, "the caller has gone")):
                answer = self._episode()
        except BaxterPushError as error:
            outcome = error.fault.name.lower() if isinstance(error, MotionError) else "error"
            answer = RunPolicyResponse(False, outcome, 0, str(error))
        finally:
            self._busy.release()
        rospy.loginfo(f"{answer.outcome} after {answer.actions} actions: {answer.message}")
        return answer

    def _episode(self) -> RunPolicyResponse:
        """A simulator lays out a new scene unless one has just been set. The robot goes home."""
        cell = self._cell
        if not cell.simulated:
            cell.refresh()
            self._policy.decide(cell.picture())  # So that a wrong camera is refused before anything moves.
            cell.home()
        else:
            truth = cell.truth()
            cell.set_scene(truth.scenes if truth.untouched else None)
        episode = run_episode(
            cell, self._policy, self._config.rules, cell.truth if cell.simulated else None, self._show
        )
        return RunPolicyResponse(episode.outcome == "success", episode.outcome, len(episode.actions), episode.message)

    def _show(self, picture: np.ndarray, decision: Decision) -> None:
        self._values.publish(data=decision.q.tolist())
        if self._drawn.get_num_connections():
            caption = "arrived" if decision.arrived else "" if decision.visible else "cannot make out the scene"
            drawn = annotate(self._policy.aligned(picture[None])[0], decision.q, caption)
            self._drawn.publish(to_image(drawn, self._cell.last_picture.header))


def _run() -> None:
    config = node_config()
    policy = Policy.load(path_param("policy"), config.task)
    cell = CellClient(text_param("cell_namespace"), config.task)
    if cell.simulated:
        policy.decide(cell.picture())
    PolicyNode(cell, policy, config)
    rospy.loginfo(f"Ready: rosservice call {rospy.resolve_name('run_policy')}")
    rospy.spin()


def main() -> None:
    run_node("policy", _run)
