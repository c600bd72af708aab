"""What the two simulated cells share: sensors on demand, and the scene services."""

from __future__ import annotations

import threading
from typing import Any, Callable, Protocol

import numpy as np
import rosgraph
import rospy
from sensor_msgs.msg import CameraInfo, Image, PointCloud2

from baxter_push.config import Config
from baxter_push.errors import BaxterPushError, InputError
from baxter_push.robot.faults import Fault, MotionError
from baxter_push.robot.kinematics import Arm
from baxter_push.robot.mover import Driver, Mover
from baxter_push.ros.frames import CAMERA_FRAME, KINECT_FRAME, Frames
from baxter_push.ros.internals import caller_of
from baxter_push.ros.messages import header, to_camera_info, to_cloud, to_image
from baxter_push.ros.push_server import PushServer
from baxter_push.sim import kinect
from baxter_push.sim.labs import KINECT, Lab
from baxter_push.srv import GetScene, GetSceneResponse, SetScene, SetSceneResponse
from baxter_push.task.camera import look_at
from baxter_push.task.generation import draw_scenes
from baxter_push.task.scene import xy
from baxter_push.task.scene_files import parse_json, parse_scenes, scene_to_json

_LINKS_SECONDS = 0.1
_OVERLAP = 0.008  # A twin is given measured poses.


class Table(Driver, Protocol):
    """A simulator with an arm in it."""

    scenes: np.ndarray
    collided: bool
    untouched: bool

    def set_scene(self, scenes: np.ndarray, joints: np.ndarray) -> None: ...
    def picture(self) -> np.ndarray: ...

    def depth(self) -> tuple[np.ndarray, np.ndarray]:
        """The Kinect's exact depth and colour pictures."""


class SimulatedSensors:
    """Pictures are rendered after each change and latched, so none can be stale. Stamps are on the wall clock."""

    def __init__(self, table: Table, arm: Arm, lab: Lab, rng: np.random.Generator) -> None:
        self._table, self._lab, self._rng, self._lock = table, lab, rng, threading.Lock()
        self._pictures = rospy.Publisher("camera/image_raw", Image, queue_size=2, latch=True, tcp_nodelay=True)
        self._info = rospy.Publisher("camera/camera_info", CameraInfo, queue_size=1, latch=True)
        self._clouds = rospy.Publisher("kinect/points", PointCloud2, queue_size=1, latch=True)
        # Beside a real robot, or as a twin, the frames stay in this cell's namespace.
        beside_robot = any(name == "/robot/state" for name, _ in rosgraph.Master("/baxter_push").getTopicTypes())
        self._frames = Frames(arm, "" if beside_robot or rospy.get_param("~twin", False) else "/")
        self._frames.add_sensor(CAMERA_FRAME, lab.camera.position, lab.optical_R_table)
        self._frames.add_sensor(KINECT_FRAME, KINECT.position, look_at(KINECT.position, KINECT.aim))
        self._stamp, self._intrinsics = rospy.Time(0), lab.intrinsics
        rospy.Timer(rospy.Duration(_LINKS_SECONDS), self._publish_arm)

    def check(self) -> None:
        """Nothing can go wrong with them."""

    def look(self, cloud: bool) -> rospy.Time:
        with self._lock:
            picture = self._lab.degrade(self._table.picture(), self._rng)
            self._stamp = stamp = max(rospy.Time.now(), self._stamp + rospy.Duration(0, 1))
            self._pictures.publish(to_image(picture, header(stamp, CAMERA_FRAME)))
            self._info.publish(to_camera_info(self._intrinsics, self._lab.size, header(stamp, CAMERA_FRAME)))
            if cloud:
                self._clouds.publish(
                    to_cloud(*kinect.measure(*self._table.depth(), self._rng), header(stamp, KINECT_FRAME))
                )
            return stamp

    def _publish_arm(self, _: Any) -> None:
        if not rospy.is_shutdown():
            joints, now = self._table.joints(), rospy.Time.now()
            self._frames.publish_joints(joints, now)
            self._frames.publish_links(joints, now)


class SceneServices:
    def __init__(
        self, table: Table, mover: Mover, arm: Arm, sensors: SimulatedSensors, config: Config, rng: np.random.Generator
    ) -> None:
        self._table, self._mover, self._arm, self._sensors = table, mover, arm, sensors
        self._config, self._rng = config, rng
        self._lay_out("")

    def advertise(self, server: PushServer) -> None:
        self._server = server
        rospy.Service("set_scene", SetScene, self._set)
        rospy.Service("get_scene", GetScene, self._get)

    def _lay_out(self, line: str, accept: Callable[[], None] = lambda: None) -> rospy.Time:
        """``accept`` is called once the scene has passed every check, and before anything changes."""
        geometry = self._config.task
        if line.strip():
            scenes = parse_scenes([("scene", parse_json(line, "scene"))], geometry, _OVERLAP)
        else:
            scenes = draw_scenes(1, geometry, self._config.scenes, self._rng)
        tool = xy(scenes["tool"])[0].astype(float)
        if not geometry.on_surface(tool, self._config.robot.tolerance):
            raise InputError(f"scene: the tool, at {tool.round(3).tolist()}, is off the work-surface")
        joints = self._arm.working_joints(np.append(tool, 0.0))
        accept()
        self._table.set_scene(scenes, joints)
        self._mover.placed(joints)
        return self._sensors.look(False)

    def _set(self, call: Any) -> SetSceneResponse:
        gate = self._server.gate
        request = gate.request(caller_of(call))
        try:
            with self._server.turn(request, afresh=True):
                fresh_after = self._lay_out(call.scene, lambda: gate.accept(request))
        except MotionError as error:
            return SetSceneResponse(False, f"{error.outcome}: {error}", rospy.Time.now(), error.fault)
        except BaxterPushError as error:
            return SetSceneResponse(False, str(error), rospy.Time.now(), Fault.BAD_GOAL)
        return SetSceneResponse(True, "set", fresh_after, Fault.NONE)

    def _get(self, _: Any) -> GetSceneResponse:
        with self._server.moving:
            return GetSceneResponse(scene_to_json(self._table.scenes[0]), self._table.collided, self._table.untouched)
