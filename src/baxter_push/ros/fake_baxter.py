"""A fake Baxter that speaks the SDK's topics, with a camera and a Kinect, for tests and for rehearsing a lab session.

Its arm lags its commands and stops a few millimetres off them. Its camera's frames are older than their stamps.
"""

from __future__ import annotations

import collections
import threading
import time
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
import rospy
from sensor_msgs.msg import Image, JointState, PointCloud2
from std_msgs.msg import Bool, Empty
from std_srvs.srv import Trigger, TriggerResponse

from baxter_push.config import Config
from baxter_push.errors import CellError
from baxter_push.motion.builtin_table import BuiltinTable
from baxter_push.motion.carry import loaded_scene
from baxter_push.motion.kinematics import Arm
from baxter_push.motion.robot_model import baxter_urdf
from baxter_push.ros.cells.baxter import import_sdk
from baxter_push.ros.frames import CAMERA_FRAME, KINECT_FRAME
from baxter_push.ros.messages import header, to_cloud, to_image
from baxter_push.ros.node import node_config, run_node
from baxter_push.sim import kinect
from baxter_push.sim.labs import lab_named
from baxter_push.task.generation import draw_scenes

UNTUCKED = (-0.08, -1.0, -1.19, 1.94, 0.67, 1.03, -0.5)
_PERIOD = 0.01
_LAG = 0.02  # The joints' time constant, after one period of delay.
_SAG = np.array([0.002, 0.0015, -0.001, 0.001, 0.002, -0.002, 0.003])
_COMMAND_TIMEOUT = 0.2
_FRAME_SECONDS, _BUFFERED_FRAMES = 1 / 30, 4


@dataclass
class Troubles:
    enabled: bool = True
    estop: bool = False
    cuff: bool = False
    blocked: bool = False
    silent: bool = False  # No joint states.
    skew: float = 0.0
    deaf: bool = False  # It does not hear the enable topic.
    camera: str = "live"  # Or frozen, off or covered.


class FakeBaxter:
    def __init__(self, config: Config, joints: tuple[float, ...] = UNTUCKED) -> None:
        if rospy.has_param("/robot_description") and not rospy.has_param("/fake_baxter"):
            raise CellError("this master already has a robot; the fake needs a master of its own")
        _, self._msg = import_sdk()
        urdf = baxter_urdf().replace("left_hand_link", "left_hand")
        rospy.set_param("/robot_description", urdf)
        rospy.set_param("/fake_baxter", True)
        self._config = config
        self._rng = np.random.default_rng(config.seed)
        self.arm = Arm(urdf, config.task, config.robot)
        self.table = BuiltinTable(self.arm, lab_named("plain", config.task), config.world, self._rng)
        self.table.set_scene(draw_scenes(1, config.task, config.scenes, self._rng), np.array(joints))
        self.troubles, self.resets, self._running, self._lock = Troubles(), 0, True, threading.Lock()
        self.commands: collections.deque[tuple[float, np.ndarray]] = collections.deque(maxlen=100_000)
        self._listeners = [
            rospy.Subscriber("/robot/limb/left/joint_command", self._msg.JointCommand, self._command, tcp_nodelay=True),
            rospy.Subscriber("/robot/set_super_enable", Bool, self._enable),
            rospy.Subscriber("/robot/set_super_reset", Empty, self._reset),
        ]
        self._threads = [
            threading.Thread(target=loop, daemon=True) for loop in (self._run_arm, self._run_camera, self._run_kinect)
        ]
        for thread in self._threads:
            thread.start()

    def close(self) -> None:
        self._running = False
        for listener in self._listeners:
            listener.unregister()
        for thread in self._threads:
            thread.join()

    def lay_out(self, loaded: bool = False) -> None:
        """As an operator would: a new scene or, if ``loaded``, just the target and the cube in the fork."""
        with self._lock:
            scenes, task = draw_scenes(1, self._config.task, self._config.scenes, self._rng), self._config.task
            if loaded:
                held = loaded_scene(self.arm.tool(self.table.joints())[:2], task)
                scenes["object"], scenes["obstacle_count"] = held["object"], 0
            scenes["tool"] = self.table.scenes["tool"]
            self.table.set_scene(scenes, self.table.joints())

    def _command(self, message: Any) -> None:
        by_name = dict(zip(message.names, message.command))
        self.commands.append((time.monotonic(), np.array([by_name[name] for name in self.arm.names])))

    def _enable(self, message: Bool) -> None:
        if not self.troubles.deaf and not self.troubles.estop:
            self.troubles.enabled = message.data

    def _reset(self, _: Empty) -> None:
        self.resets += 1

    def _run_arm(self) -> None:
        msg = self._msg
        topics = {
            "/robot/joint_states": JointState,
            "/robot/state": msg.AssemblyState,
            "/robot/limb/left/endpoint_state": msg.EndpointState,
            "/robot/digital_io/left_lower_cuff/state": msg.DigitalIOState,
        }
        states, status, endpoint, cuff = (
            rospy.Publisher(*topic, queue_size=5, tcp_nodelay=True) for topic in topics.items()
        )
        goal = self.table.joints()
        while self._running and not rospy.is_shutdown():
            time.sleep(_PERIOD - time.monotonic() % _PERIOD)
            troubles, joints = self.troubles, self.table.joints()
            with self._lock:
                if troubles.enabled and not (troubles.estop or troubles.blocked or troubles.cuff):
                    self.table.move_to(joints + (goal - joints) * (1 - np.exp(-_PERIOD / _LAG)))
            fresh = self.commands and time.monotonic() - self.commands[-1][0] < _COMMAND_TIMEOUT
            goal = self.commands[-1][1] + _SAG if fresh else self.table.joints()
            if not troubles.silent:
                angles = dict(sorted({**self.arm.others, **dict(zip(self.arm.names, self.table.joints()))}.items()))
                head, still = header(rospy.Time.now() - rospy.Duration(troubles.skew), ""), [0.0] * len(angles)
                states.publish(head, list(angles), list(angles.values()), still, still)
                states.publish(head, ["r_gripper_l_finger_joint"], [0.0], [0.0], [0.0])
            status.publish(
                enabled=troubles.enabled and not troubles.estop,
                stopped=troubles.estop,
                estop_button=int(troubles.estop),
            )
            endpoint.publish(msg.EndpointState())
            cuff.publish(state=int(troubles.cuff))

    def _run_camera(self) -> None:
        publisher = rospy.Publisher("/baxter_push/baxter/camera/image_raw", Image, queue_size=1)
        frames: collections.deque[np.ndarray] = collections.deque(maxlen=_BUFFERED_FRAMES)
        grain = self._rng.integers(0, 5, (480 + 64, 640, 3), np.uint8)
        while self._running and not rospy.is_shutdown():
            time.sleep(_FRAME_SECONDS - time.monotonic() % _FRAME_SECONDS)
            if self.troubles.camera != "frozen" or not frames:
                square = cv2.resize(self.table.picture(), (480, 480)) * (self.troubles.camera != "covered")
                row = time.monotonic_ns() // 1000 % 61
                frames.append(
                    cv2.add(cv2.copyMakeBorder(square, 0, 0, 80, 80, cv2.BORDER_REPLICATE), grain[row : row + 480])
                )
            if self.troubles.camera != "off":
                publisher.publish(to_image(frames[0], header(rospy.Time.now(), CAMERA_FRAME)))

    def _run_kinect(self) -> None:
        publisher, rng = rospy.Publisher("/kinect2/sd/points", PointCloud2, queue_size=1), np.random.default_rng(0)
        while self._running and not rospy.is_shutdown():
            time.sleep(0.1)
            if publisher.get_num_connections():
                head = header(rospy.Time.now(), KINECT_FRAME)
                publisher.publish(to_cloud(*kinect.measure(*self.table.depth(), rng), head))


def _run() -> None:
    fake = FakeBaxter(node_config())

    def lay_out(loaded: bool) -> TriggerResponse:
        fake.lay_out(loaded)
        return TriggerResponse(True, "done")

    rospy.Service("~lay_out", Trigger, lambda _: lay_out(False))
    rospy.Service("~load_fork", Trigger, lambda _: lay_out(True))
    rospy.spin()


def main() -> None:
    run_node("fake_baxter", _run)
