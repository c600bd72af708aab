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

_LINKS_SECONDS = 0.1  # Between two reports of the arm's pose.
_OVERLAP = 0.008  # Metres by which a scene's bodies may overlap, since a twin is given measured poses.


class Table(Driver, Protocol):
    """A simulator with an arm in it.

    Attributes:
        scenes: The ground truth now, shape (1,).
        collided: Whether an obstacle has been hit since the scene was set.
        untouched: Whether nothing has moved since then.
    """

    scenes: np.ndarray
    collided: bool
    untouched: bool

    def set_scene(self, scenes: np.ndarray, joints: np.ndarray) -> None:
        """Make everything jump to a new scene.

        Args:
            scenes: Shape (1,).
            joints: The arm's angles, in radians, shape (7,).
        """

    def picture(self) -> np.ndarray:
        """The camera's exact picture now: RGB uint8, shape (height, width, 3)."""

    def depth(self) -> tuple[np.ndarray, np.ndarray]:
        """The Kinect's exact pictures now: depth in metres, and RGB uint8."""


class SimulatedSensors:
    """The Sensors of a simulated cell, which also publish its frames.

    Pictures are rendered after each change and latched, so none can be stale. Stamps are on the wall clock.

    Args:
        table: Renders the pictures.
        arm: The arm's model.
        lab: Places the camera, and degrades its pictures.
        rng: Draws the sensors' noise.
    """

    def __init__(self, table: Table, arm: Arm, lab: Lab, rng: np.random.Generator) -> None:
        self._table = table
        self._lab = lab
        self._rng = rng
        self._lock = threading.Lock()
        self._pictures = rospy.Publisher("camera/image_raw", Image, queue_size=2, latch=True, tcp_nodelay=True)
        self._info = rospy.Publisher("camera/camera_info", CameraInfo, queue_size=1, latch=True)
        self._clouds = rospy.Publisher("kinect/points", PointCloud2, queue_size=1, latch=True)
        # Beside a real robot, or as a twin, the frames stay in this cell's namespace.
        beside_robot = "/robot/state" in dict(rosgraph.Master("/baxter_push").getTopicTypes())
        keep_apart = beside_robot or rospy.get_param("~twin", False)
        self._frames = Frames(arm, "" if keep_apart else "/")
        self._frames.add_sensor(CAMERA_FRAME, lab.camera.position, lab.optical_R_table)
        self._frames.add_sensor(KINECT_FRAME, KINECT.position, look_at(KINECT.position, KINECT.aim))
        self._stamp = rospy.Time(0)
        self._intrinsics = lab.intrinsics
        rospy.Timer(rospy.Duration(_LINKS_SECONDS), self._publish_arm)

    def check(self) -> None:
        """Nothing can go wrong with them."""

    def look(self, cloud: bool) -> rospy.Time:
        with self._lock:
            picture = self._lab.degrade(self._table.picture(), self._rng)
            stamp = max(rospy.Time.now(), self._stamp + rospy.Duration(nsecs=1))  # No two pictures share a stamp.
            self._stamp = stamp
            self._pictures.publish(to_image(picture, header(stamp, CAMERA_FRAME)))
            self._info.publish(to_camera_info(self._intrinsics, self._lab.size, header(stamp, CAMERA_FRAME)))
            if cloud:
                points, colours = kinect.measure(*self._table.depth(), self._rng)
                self._clouds.publish(to_cloud(points, colours, header(stamp, KINECT_FRAME)))
            return stamp

    def _publish_arm(self, _: Any) -> None:
        if not rospy.is_shutdown():
            joints = self._table.joints()
            now = rospy.Time.now()
            self._frames.publish_joints(joints, now)
            self._frames.publish_links(joints, now)


class SceneServices:
    """The ``set_scene`` and ``get_scene`` services. A random scene is laid out at once.

    Args:
        table: Holds the scene.
        mover: Is told where the arm has jumped to.
        arm: The arm's model.
        sensors: Look at each new scene.
        config: Gives the task, and the ranges of random scenes.
        rng: Draws those scenes.
    """

    def __init__(
        self, table: Table, mover: Mover, arm: Arm, sensors: SimulatedSensors, config: Config, rng: np.random.Generator
    ) -> None:
        self._table = table
        self._mover = mover
        self._arm = arm
        self._sensors = sensors
        self._config = config
        self._rng = rng
        self._lay_out("")

    def advertise(self, server: PushServer) -> None:
        """Offer the services, which take turns with the moves of ``server``."""
        self._server = server
        rospy.Service("set_scene", SetScene, self._set)
        rospy.Service("get_scene", GetScene, self._get)

    def _lay_out(self, line: str, accept: Callable[[], None] = lambda: None) -> rospy.Time:
        """Set the scene in ``line``, or a random one. ``accept`` is called after every check and before any change."""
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
