"""A cell, from the outside. Every wait has a deadline on the wall clock."""

from __future__ import annotations

import contextlib
import json
import math
import queue
import threading
import time
from typing import Any, Callable, Iterator

import actionlib
import numpy as np
import rospy
from sensor_msgs.msg import Image, PointCloud2
from std_srvs.srv import Trigger, TriggerResponse

from baxter_push.cell.interface import GroundTruth
from baxter_push.errors import CellError, InputError
from baxter_push.msg import PushAction, PushGoal
from baxter_push.perception.clouds import Cloud
from baxter_push.robot.faults import Fault, MotionError
from baxter_push.ros.internals import newest_status, without_delay
from baxter_push.ros.messages import from_cloud, from_image
from baxter_push.ros.subscriptions import Newest
from baxter_push.srv import GetScene, Home, Look, MeasureTable, Reserve, SetScene
from baxter_push.task.geometry import Geometry
from baxter_push.task.scene_files import scene_to_json, unchecked_scenes

# How long each thing is waited for.
_START_SECONDS = 180.0
_PICTURE_SECONDS = 2.0
_CALL_SECONDS = 4.0
_STOP_SECONDS = 6.0  # Longer than the cell itself waits for the arm to rest.
_PUSH_SECONDS = 20.0  # A slow arm may need to correct itself three times.
_SILENT_SECONDS = 3.0  # An action server gives its status five times a second.
_CLOUD_SECONDS = 10.0
_HOME_SECONDS = 120.0
_TABLE_SECONDS = 600.0
_CONNECT_SECONDS = 0.2  # For the action server, in each try.

_RETRY_SECONDS = 0.1  # Between those tries.
_USUAL_CLOCK_SKEW = 1.0  # Seconds that are allowed to a real cell that names no limit.


class CellClient:
    """A cell node as a cell.interface.SimulatedCell, which states each method's contract.

    On a real cell the scene methods fail.

    Args:
        namespace: The cell's.
        geometry: Its task.
        alive: The cell is waited for as long as this says that it may yet start.

    Attributes:
        facts: What the cell says of itself.
        simulated: False unless the cell says that it is.
        last_picture: The message that ``picture`` last read.

    Raises:
        CellError: If the cell does not start.
    """

    def __init__(self, namespace: str, geometry: Geometry, alive: Callable[[], bool] = lambda: True) -> None:
        self._space = namespace.rstrip("/")
        self._geometry = geometry
        self._clouds: Newest | None = None
        without_delay(f"{self._space}/push")
        self._pushes = actionlib.ActionClient(f"{self._space}/push", PushAction)
        self._proxies: dict[str, rospy.ServiceProxy] = {}
        self._halted: MotionError | None = None
        self._prepared = False
        self._wait_for_start(alive)
        self.facts: dict[str, Any] = rospy.get_param(f"{self._space}/ready")
        self.simulated = self.facts.get("simulated") is True
        self._clock_skew = math.inf if self.simulated else self.facts.get("clock_skew", _USUAL_CLOCK_SKEW)
        latency = self.facts.get("camera_latency", 0.0)
        self._pictures = Newest(f"{self._space}/camera/image_raw", Image, self._clock_skew, latency)
        self.refresh()

    @property
    def camera_topic(self) -> str:
        """Where its pictures come from."""
        return self._pictures.topic

    @property
    def table(self) -> dict[str, Any]:
        """Of a real cell: whether its table has been ``measured``, and the table frame's ``origin``."""
        return dict(rospy.get_param(f"{self._space}/table", {}))

    @contextlib.contextmanager
    def reserved(self, asked_at: float | None = None) -> Iterator[None]:
        """Keep the cell for one piece of work. A stop at any time since it was asked for ends all the rest of it.

        Args:
            asked_at: When that was, by ``time.monotonic``; now if not given.

        Raises:
            MotionError: If there has been a stop since then, or someone else has the cell.
        """
        asked_at = asked_at or time.monotonic()
        self._halted = None
        self._call("reserve", Reserve, False, 0.0)  # Connects first, so that the age is not out by that long.
        answer = self._call("reserve", Reserve, True, time.monotonic() - asked_at)
        if answer.fault:
            raise MotionError(Fault(answer.fault), answer.message)
        try:
            yield
        finally:
            with contextlib.suppress(MotionError):
                self._call("reserve", Reserve, False, 0.0)

    def prepare_rehearsal(self, say: Callable[[str], None]) -> None:
        """Each launch of a rehearsal has a new robot. Once, do for it what the lab guide has had done by now.

        Args:
            say: Is told each step. On any other cell nothing is done.
        """
        if self.facts["cell"] != "rehearsal" or self._prepared:
            return
        say(f"Rehearsal: calling {self._space}/enable, which on the real robot you must do")
        self._call("enable", Trigger)  # If that fails, the next move says why.
        if not self.table["measured"]:
            say(f"Rehearsal: calling {self._space}/measure_table too, which takes a minute")
            say(self.measure_table())
        self._prepared = True

    def push(self, action: int) -> np.ndarray:
        done = threading.Event()

        def notice(handle: Any) -> None:
            if handle.get_comm_state() == actionlib.CommState.DONE:
                done.set()

        self._unless_halted()
        # Not SimpleActionClient, which drops the news of a goal that is answered before send_goal returns.
        goal = self._pushes.send_goal(PushGoal(action), notice)
        self._wait_while_served(done)
        result = goal.get_result() if done.is_set() else None
        if result is None or not result.move.message:
            goal.cancel()
            self._unless_halted()
            raise MotionError(Fault.LINK_LOST, f"the push server {self._space}/push does not answer")
        return self._moved(result.move)

    def home(self, position: tuple[float, float] | None = None) -> np.ndarray:
        self._unless_halted()
        return self._moved(self._call("home", Home, position or (), seconds=_HOME_SECONDS).move)

    def measure_table(self) -> str:
        """Have a real cell touch the table's corners, and return what it found, in words."""
        self._unless_halted()
        move = self._call("measure_table", MeasureTable, seconds=_TABLE_SECONDS).move
        self._moved(move)
        return str(move.message)

    def halt(self, reason: MotionError) -> bool:
        """Stop the arm now. It may be called from any thread.

        Args:
            reason: What every move will raise, until the next reservation.

        Returns:
            Whether the cell says that the arm has stopped.
        """
        self._halted = self._halted or reason
        self._pushes.cancel_all_goals()
        try:
            return bool(self._call("stop", Trigger, seconds=_STOP_SECONDS).success)
        except MotionError:
            return False

    def answer_stop(self, reason: str) -> TriggerResponse:
        """Halt the arm on behalf of a node's own stop service.

        Args:
            reason: The message of the ``Fault.STOPPED`` error with which the node's work will end.

        Returns:
            That service's answer, which is a success only if the cell says that the arm has stopped.
        """
        if self.halt(MotionError(Fault.STOPPED, reason)):
            return TriggerResponse(True, "stopped")
        return TriggerResponse(False, "the cell has not confirmed the stop; press the e-stop if the arm moves")

    def refresh(self) -> np.ndarray:
        return self._note(self._call("look", Look, False))

    def picture(self) -> np.ndarray:
        self.last_picture = self._pictures.stamped_from(self._fresh_after, _PICTURE_SECONDS)
        if self.last_picture is None:
            raise MotionError(
                Fault.CAMERA_FROZEN, f"no fresh picture on {self._pictures.topic}; is the camera running?"
            )
        return from_image(self.last_picture)

    def cloud(self) -> Cloud:
        """The Kinect streams only while it has a subscriber, so only users of this method become one."""
        if self._clouds is None:
            self._clouds = Newest(f"{self._space}/kinect/points", PointCloud2, self._clock_skew)
        self._note(self._call("look", Look, True, seconds=_CLOUD_SECONDS))
        message = self._clouds.stamped_from(self._fresh_after, _CLOUD_SECONDS)
        if message is None:
            raise CellError(f"no fresh cloud on {self._clouds.topic}; is kinect2_bridge.launch running?")
        return from_cloud(message)

    def set_scene(self, scenes: np.ndarray | None = None) -> None:
        self._unless_halted()
        line = "" if scenes is None else scene_to_json(scenes[0])
        answer = self._call("set_scene", SetScene, line)
        if answer.fault == Fault.BAD_GOAL:
            raise InputError(answer.message)
        if not answer.success:
            self._unless_halted()
            raise MotionError(Fault(answer.fault), answer.message)
        self._fresh_after = answer.fresh_after

    def ground_truth(self) -> GroundTruth:
        answer = self._call("get_scene", GetScene)
        scenes = unchecked_scenes([("scene", json.loads(answer.scene))], self._geometry)
        return GroundTruth(scenes, answer.collided, answer.untouched)

    def _wait_for_start(self, alive: Callable[[], bool]) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while not self._has_started():
            if time.monotonic() > deadline or rospy.is_shutdown() or not alive():
                raise CellError(f"the cell {self._space} did not start")
            time.sleep(_RETRY_SECONDS)

    def _has_started(self) -> bool:
        if not rospy.has_param(f"{self._space}/ready"):
            return False
        return bool(self._pushes.wait_for_server(rospy.Duration(_CONNECT_SECONDS)))

    def _wait_while_served(self, done: threading.Event) -> None:
        """Until a push is ``done``, or takes too long, or its server falls silent."""
        deadline = time.monotonic() + _PUSH_SECONDS
        status = newest_status(self._pushes)
        while not done.wait(_SILENT_SECONDS) and time.monotonic() < deadline:
            if newest_status(self._pushes) is status:
                return
            status = newest_status(self._pushes)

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
            self._unless_halted()
            raise MotionError(Fault.LINK_LOST, f"{self._space}/{name} failed: {answer}")
        self._proxies[name] = proxy
        return answer

    def _note(self, answer: Any) -> np.ndarray:
        """Keep what an ``answer`` says of the tool and of fresh data, and return the tool's position."""
        self._fresh_after = answer.fresh_after
        self.tool = np.array([answer.tool.x, answer.tool.y])
        return self.tool

    def _moved(self, move: Any) -> np.ndarray:
        tool = self._note(move)
        if move.fault:
            self._unless_halted()
            raise MotionError(Fault(move.fault), move.message)
        return tool

    def _unless_halted(self) -> None:
        if self._halted:
            raise self._halted
