"""The policy node: runs one episode for each call."""

from __future__ import annotations

import contextlib
import functools
import threading
import time
from typing import Any

import numpy as np
import rospy
from sensor_msgs.msg import CameraInfo, Image, JointState
from std_msgs.msg import Float32MultiArray
from std_srvs.srv import Trigger, TriggerResponse
from tf2_msgs.msg import TFMessage

from baxter_push.agent.agent import Agent
from baxter_push.agent.moves import Move
from baxter_push.config import Config
from baxter_push.envs.cell_episodes import not_laid_out, run_in_simulator, run_on_robot
from baxter_push.envs.episode import Episode
from baxter_push.errors import BaxterPushError
from baxter_push.evaluation.drawing import annotate
from baxter_push.msg import EpisodeOutcome, PushActionGoal, PushActionResult
from baxter_push.robot.faults import Fault, MotionError
from baxter_push.ros.baxter.sdk import import_sdk
from baxter_push.ros.cell_client import CellClient
from baxter_push.ros.internals import AttendedService
from baxter_push.ros.messages import to_image
from baxter_push.ros.node import leave_with_master, node_config, path_param, policy_param, run_node, text_param
from baxter_push.ros.operator import ServiceOperator
from baxter_push.ros.recorder import Recorder
from baxter_push.srv import RunPolicy, RunPolicyResponse
from baxter_push.task.rules import at_goals

_ENDING_SECONDS = 3.0
_OPERATOR_SECONDS = 30.0  # To say that they are there.
_CAPTIONS = {"done": "arrived", "wait": "waiting", "give_up": "giving up"}


class PolicyNode:
    """Offers ``run_policy``, ``show_empty_table`` and ``stop``.

    Args:
        cell: Where episodes run.
        agent: For that cell's camera.
        config: The settings.
        recorder: Keeps each episode, if given.
    """

    def __init__(self, cell: CellClient, agent: Agent, config: Config, recorder: Recorder | None = None) -> None:
        self._cell = cell
        self._agent = agent
        self._operator = None if cell.simulated or agent.tells_arrival else ServiceOperator()
        self._config = config
        self._recorder = recorder
        self._busy = threading.Lock()
        self._drawn = rospy.Publisher("decision/image", Image, queue_size=1)
        self._values = rospy.Publisher("decision/q", Float32MultiArray, queue_size=10)
        self._outcomes = rospy.Publisher("outcome", EpisodeOutcome, queue_size=10)
        rospy.Service("stop", Trigger, self._stop)
        rospy.Service("show_empty_table", Trigger, self._show_empty_table)
        AttendedService("run_policy", RunPolicy, self._run)
        leave_with_master(lambda: self._end(Fault.LINK_LOST, "the ROS master has gone"))

    def _end(self, fault: Fault, message: str) -> None:
        self._interrupt_operator()
        self._cell.halt(MotionError(fault, message))

    def _interrupt_operator(self) -> None:
        if self._operator:
            self._operator.interrupt()

    def _stop(self, _: Any) -> TriggerResponse:
        """The cell keeps the stop, so it also ends an episode that was asked for and has not yet begun."""
        running = self._busy.locked()
        self._interrupt_operator()
        answer = self._cell.answer_stop("stopped by the stop service")
        if not answer.success:
            return answer
        if running and self._busy.acquire(timeout=_ENDING_SECONDS):  # So that the next call is not told `busy`.
            self._busy.release()
        return TriggerResponse(True, "stopped" if running else "no episode was running")

    def _show_empty_table(self, _: Any) -> TriggerResponse:
        if not self._busy.acquire(blocking=False):
            return TriggerResponse(False, "an episode is running")
        try:
            self._cell.refresh()
            self._agent.show_empty_table(self._cell.picture())
        except BaxterPushError as error:
            return TriggerResponse(False, str(error))
        finally:
            self._busy.release()
        return TriggerResponse(True, "until this node ends, whatever is on the table now counts as a flat mark")

    def _run(self, _: Any) -> RunPolicyResponse:
        asked_at = time.monotonic()
        if not self._busy.acquire(blocking=False):
            return RunPolicyResponse(False, "busy", 0, "an episode is already running")
        try:
            with self._recorder.episode() if self._recorder else contextlib.nullcontext():
                episode = self._attended_episode(asked_at)
                answer = (episode.success, episode.outcome, len(episode.actions), episode.message)
                self._publish(self._outcomes, EpisodeOutcome(*answer))
        finally:
            self._busy.release()
        rospy.loginfo(f"{episode.outcome} after {len(episode.actions)} actions: {episode.message}")
        return RunPolicyResponse(*answer)

    def _attended_episode(self, asked_at: float) -> Episode:
        caller_left = functools.partial(self._end, Fault.CLIENT_LOST, "the caller has gone")
        try:
            with self._cell.reserved(asked_at), AttendedService.if_caller_leaves(caller_left):
                return self._episode()
        except MotionError as error:
            return Episode(error.outcome, str(error))
        except BaxterPushError as error:
            return Episode("error", str(error))

    def _episode(self) -> Episode:
        """A simulator lays out a new scene unless one has just been set. The robot goes home."""
        cell = self._cell
        if not cell.simulated:
            cell.prepare_rehearsal(rospy.loginfo)
            return run_on_robot(cell, self._agent, self._config.world, self._operator_agrees, self._show)
        ground_truth = cell.ground_truth()
        cell.set_scene(ground_truth.scenes if ground_truth.untouched else None)
        if at_goals(cell.ground_truth().scenes, self._config.rules)[0]:
            return not_laid_out()
        return run_in_simulator(cell, self._agent, self._config.rules, self._show)

    def _operator_agrees(self, reason: str) -> bool:
        assert self._operator
        request = f"{reason} with {rospy.resolve_name('stop')}. If you are at the e-stop"
        return self._operator.confirms(request, _OPERATOR_SECONDS)

    def _show(self, _: int, picture: np.ndarray, move: Move) -> None:
        assert move.q is not None
        self._publish(self._values, Float32MultiArray(data=move.q.tolist()))
        if self._recorder:
            self._recorder.add(self._cell.camera_topic, self._cell.last_picture)
        if self._drawn.get_num_connections():
            (seen,) = self._agent.policy.aligned(picture[None])
            drawn = annotate(seen, move.q, _CAPTIONS.get(move.kind, ""))
            self._drawn.publish(to_image(drawn, self._cell.last_picture.header))

    def _publish(self, publisher: rospy.Publisher, message: Any) -> None:
        if self._recorder:
            self._recorder.add(publisher.resolved_name, message)
        if not rospy.is_shutdown():
            publisher.publish(message)


def _recorder(cell: CellClient, space: str) -> Recorder | None:
    prefix = path_param("bag")
    if prefix is None:
        return None
    topics = {
        f"{space}/push/goal": PushActionGoal,
        f"{space}/push/result": PushActionResult,
        f"{space}/joint_states": JointState,
        "/tf": TFMessage,
    }
    if not cell.simulated:
        messages = import_sdk(cell.facts.get("rehearsal", False)).msg
        topics["/robot/state"] = messages.AssemblyState
        topics["/robot/limb/left/joint_command"] = messages.JointCommand
    return Recorder(prefix, topics, {"/tf_static": TFMessage, f"{space}/camera/camera_info": CameraInfo})


def _run() -> None:
    config = node_config()
    space = text_param("cell_namespace")
    policy = Agent.load(policy_param()).policy
    policy.check_geometry(config.task, str(policy.path))
    policy = policy.for_rules(config.rules).for_palette(config.palette)
    cell = CellClient(space, config.task)
    if cell.simulated:
        x, y = cell.refresh().tolist()
        Agent(policy).act(cell.picture(), (x, y, 0.0))  # The first decision is slow.
    else:
        policy = policy.for_camera(config.robot.camera_field_of_view)
    PolicyNode(cell, Agent(policy), config, _recorder(cell, space))
    rospy.loginfo(f"Ready: rosservice call {rospy.resolve_name('run_policy')}")
    rospy.spin()


def main() -> None:
    """Run the node until it is shut down."""
    run_node("policy", _run)
