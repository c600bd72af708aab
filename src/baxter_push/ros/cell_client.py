"""A cell, from the outside. Every wait has a deadline on the wall clock."""

from __future__ import annotations

import contextlib
import json
import queue
import threading
import time
from typing import Any, Callable

import actionlib
import numpy as np
import rospy
from sensor_msgs.msg import Image, PointCloud2
from std_srvs.srv import Trigger

from baxter_push.errors import CellError, InputError
from baxter_push.motion.cell import Cloud, Truth
from baxter_push.motion.faults import Fault, MotionError
from baxter_push.msg import PushAction, PushGoal
from baxter_push.ros.messages import from_cloud, from_image
from baxter_push.ros.subscriptions import Newest, without_delay
from baxter_push.srv import GetScene, Home, Look, SetScene
from baxter_push.task.geometry import Task
from baxter_push.task.scene_files import scene_to_json, unchecked_scenes

_START_SECONDS = 180.0
_PICTURE_SECONDS = 2.0
_CALL_SECONDS = 4.0
_CLOUD_SECONDS = 10.0
_HOME_SECONDS = 60.0


class CellClient:
    """It implements motion.cell.SimulatedCell; on a real cell the scene methods fail."""

    def __init__(self, namespace: str, task: Task, alive: Callable[[], bool] = lambda: True) -> None:
        """Wait for the cell to start, for as long as ``alive`` says that it may."""
        self._space, self._task = namespace.rstrip("/"), task
        self._pictures = Newest(f"{self._space}/camera/image_raw", Image)
        self._clouds: Newest | None = None
        without_delay(f"{self._space}/push")
        self._pushes = actionlib.ActionClient(f"{self._space}/push", PushAction)
        self._proxies: dict[str, rospy.ServiceProxy] = {}
        self._fresh_after = rospy.Time(0)
        self._halted: MotionError | None = None
        deadline = time.monotonic() + _START_SECONDS
        while not (rospy.has_param(f"{self._space}/ready") and self._pushes.wait_for_server(rospy.Duration(0.2))):
            if time.monotonic() > deadline or rospy.is_shutdown() or not alive():
                raise CellError(f"the cell {self._space} did not start")
            time.sleep(0.1)
        self.facts: dict[str, Any] = rospy.get_param(f"{self._space}/ready")
        self.simulated = self.facts["cell"] != "baxter"
        self.refresh()

    def _call(self, name: str, kind: type, *arguments: Any, seconds: float = _CALL_SECONDS) -> Any:
        """Dropping the connection at the deadline also tells the cell to stop what it was doing."""
        answers: queue.SimpleQueue[Any] = queue.SimpleQueue()
        proxy = self._proxies.pop(name, None) or rospy.ServiceProxy(f"{self._space}/{name}", kind, persistent=True)

        def ask() -> None:
            try:
                answers.put(proxy(*arguments))
            except Exception as error:  # rospy lets socket, XML-RPC and its own errors through.
                answers.put(error)

        threading.Thread(target=ask, daemon=True).start()
        try:
            answer = answers.get(timeout=seconds)
        except queue.Empty:
            answer = TimeoutError(f"no answer in {seconds:g} s")
        if isinstance(answer, Exception):
            proxy.close()
            raise MotionError(Fault.LINK_LOST, f"{self._space}/{name} failed: {answer}")
        self._proxies[name] = proxy
        return answer

    def _moved(self, move: Any) -> np.ndarray:
        self._fresh_after = move.fresh_after
        if move.fault:
            self._unless_halted()
            raise MotionError(Fault(move.fault), move.message)
        return np.array([move.tool.x, move.tool.y])

    def push(self, action: int) -> np.ndarray:
        done = threading.Event()

        def notice(handle: Any) -> None:
            if handle.get_comm_state() == actionlib.CommState.DONE:
                done.set()

        self._unless_halted()
        # Not SimpleActionClient, which drops the news of a goal that is answered before send_goal returns.
        goal = self._pushes.send_goal(PushGoal(action), notice)
        if self._halted:  # It came between the check and the goal.
            goal.cancel()
        result = goal.get_result() if done.wait(_CALL_SECONDS) else None
        if result is None or not result.move.message:
            goal.cancel()
            self._unless_halted()
            raise MotionError(Fault.LINK_LOST, f"the push server {self._space}/push does not answer")
        return self._moved(result.move)

    def home(self, position: tuple[float, float] | None = None) -> np.ndarray:
        self._unless_halted()
        return self._moved(self._call("home", Home, position or (), seconds=_HOME_SECONDS).move)

    def halt(self, reason: MotionError) -> None:
        """From any thread: stop the arm now, and have every move raise ``reason`` until ``resume``."""
        self._halted = self._halted or reason
        self._pushes.cancel_all_goals()
        with contextlib.suppress(MotionError):
            self._call("stop", Trigger)

    def resume(self) -> None:
        self._halted = None

    def _unless_halted(self) -> None:
        if self._halted:
            raise self._halted

    def refresh(self) -> np.ndarray:
        answer = self._call("look", Look, False)
        self._fresh_after = answer.fresh_after
        return np.array([answer.tool.x, answer.tool.y])

    def picture(self) -> np.ndarray:
        self.last_picture = self._pictures.stamped_from(self._fresh_after, _PICTURE_SECONDS)
        if self.last_picture is None:
            raise MotionError(
                Fault.CAMERA_FROZEN, f"no fresh picture on {self._pictures.topic}; is the camera running?"
            )
        return from_image(self.last_picture)

    def cloud(self) -> Cloud:
        """The Kinect streams only while it has a subscriber, so only users of this method become one."""
        clouds = self._clouds = self._clouds or Newest(f"{self._space}/kinect/points", PointCloud2)
        self._fresh_after = self._call("look", Look, True, seconds=_CLOUD_SECONDS).fresh_after
        message = clouds.stamped_from(self._fresh_after, _CLOUD_SECONDS)
        if message is None:
            raise CellError(f"no fresh cloud on {clouds.topic}; is kinect2_bridge.launch running?")
        return from_cloud(message)

    def set_scene(self, scenes: np.ndarray | None = None) -> None:
        answer = self._call("set_scene", SetScene, "" if scenes is None else scene_to_json(scenes[0]))
        if not answer.success:
            raise InputError(answer.message)
        self._fresh_after = answer.fresh_after

    def truth(self) -> Truth:
        answer = self._call("get_scene", GetScene)
        return Truth(
            unchecked_scenes([("scene", json.loads(answer.scene))], self._task), answer.collided, answer.untouched
        )
