"""Gazebo as a cell's table, through the lock-step plugin."""

from __future__ import annotations

import math
import threading
import time
from typing import Any, Sequence

import numpy as np
import pinocchio as pin
import rospy
from geometry_msgs.msg import Point, Pose, Quaternion, Vector3
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from baxter_push.errors import CellError
from baxter_push.msg import Body
from baxter_push.robot.faults import Fault, MotionError
from baxter_push.robot.kinematics import Arm
from baxter_push.robot.mover import Watch
from baxter_push.robot.planning import Trajectory
from baxter_push.ros.gazebo.models import MARK_MODELS, models_for, parking_place
from baxter_push.ros.gazebo.robot import ROBOT, last_link
from baxter_push.ros.gazebo.room import GazeboRoom, Placing
from baxter_push.ros.gazebo.server import START_SECONDS, STEP_SERVICE, Server, start_gazebo
from baxter_push.ros.gazebo.world import CAMERA, DEPTH_CAMERA
from baxter_push.sim.labs import Lab
from baxter_push.sim.settings import WorldSettings
from baxter_push.srv import StepWorld, StepWorldRequest
from baxter_push.task.limits import require_unturned_fork
from baxter_push.task.rules import obstacles_moved
from baxter_push.task.scene import Record, Role, has_role, place

_RETRY_SECONDS = 0.2
_SAMPLES = 20  # Of a trajectory in one call. Between calls it can be halted.
# Physics steps for things to come to rest.
_STEPS_AFTER_START = 60
_STEPS_AFTER_LAYOUT = 12
_STEPS_AFTER_MOVE = 4
_SAME_SIZE = (0, 0, 0)  # The plugin then leaves a model's size alone.


class GazeboTable:
    """A table in Gazebo, and the Driver of its arm.

    Joint motors drive the arm and contact moves the cubes. Things jump only when a scene is set.

    Args:
        arm: Its kinematics.
        lab: The camera, light, colours and clutter, and the arm's errors.
        settings: The task and its physics.
        rng: Draws the arm's errors.
        gui: Whether to open Gazebo's window.

    Attributes:
        scenes: The ground truth, shape (1,).
        collided: Whether an obstacle has moved since the scene was set, or the arm has while a hand showed.
        untouched: Whether the arm has stood still since then.
    """

    scenes: np.ndarray

    def __init__(self, arm: Arm, lab: Lab, settings: WorldSettings, rng: np.random.Generator, gui: bool) -> None:
        self._joint_names = arm.names
        self._lab = lab
        self._rules = settings.rules
        self._cube = settings.task.cube
        self._rng = rng
        self._lock = threading.Lock()
        link, self._link_T_tool = last_link(arm)
        self._tool_link = f"{ROBOT}::{link}"
        self._bias = np.array(lab.joint_bias)
        self._joints = np.array(arm.robot.posture)
        self._miss: np.ndarray = np.zeros(len(arm.names))  # How far the last move ended from its target.
        self._models: list[str] = []  # The one that plays each of the scene's bodies.
        self._room = GazeboRoom(settings.room.condition, lab, settings.task)
        self._picture: np.ndarray | None = None
        self._connect(start_gazebo(arm, lab, settings, gui))

    def set_scene(self, scenes: np.ndarray, joints: np.ndarray) -> None:
        """Lay out a scene, and let it settle.

        Args:
            scenes: Shape (1,).
            joints: The angles that the arm jumps to, in radians.

        Raises:
            InputError: If the fork is turned, or the world has no model for a body. Nothing has changed then.
        """
        require_unturned_fork(scenes, "Gazebo's arm")
        models = models_for(scenes[0])
        leaving = set(self._models) - {self._room.stranger}
        scenes = scenes.copy()
        scene = scenes[0]
        placements = _mark_placements(scene) + _room_placements(self._room.lay_out(scenes))
        if self._room.stranger:
            models[has_role(scene, Role.OBSTACLE).argmax()] = self._room.stranger
        for name, solid in zip(models, scene["bodies"]["solid"]):
            x, y, yaw, half_x, half_y, _, top, _ = solid.item()
            if name == self._room.stranger:
                placements.append(_placement(name, (x, y, 0.0), yaw, _SAME_SIZE))
            else:
                placements.append(_placement(name, (x, y, top / 2), yaw, (2 * half_x, 2 * half_y, top)))
        for name in sorted(leaving - set(models)):
            x, y, z = parking_place(name)
            placements.append(_placement(name, (x, y, z + self._cube / 2), 0.0, (self._cube, self._cube, self._cube)))

        self.scenes = scenes
        self._models = models
        self._miss = np.zeros_like(self._miss)
        request = StepWorldRequest(
            set_bodies=placements, set_joints=True, settle_steps=_STEPS_AFTER_LAYOUT, render=[CAMERA]
        )
        self._move(np.zeros(1), joints[None], request)
        self._start = self.scenes
        self.collided = False
        self.untouched = True

    def joints(self) -> np.ndarray:
        """The arm's angles as its encoders read them, in radians."""
        return self._joints

    def follow(self, trajectory: Trajectory, watch: Watch) -> None:
        """Drive the arm along a trajectory, as fast as Gazebo can step.

        Args:
            trajectory: It starts where the arm is.
            watch: Is told the share done before each stretch, and may raise to halt the move.
        """
        last = len(trajectory.times) - 1
        miss = self._rng.normal(0, self._lab.joint_noise, len(self._miss))
        joints = trajectory.joints + np.linspace(self._miss, miss, last + 1)
        self._miss = miss
        self.untouched = False
        self.collided |= self._room.room.shows_hand
        for first in range(0, last, _SAMPLES):
            watch(first / last)
            request = StepWorldRequest()
            if first + _SAMPLES >= last:
                request.settle_steps = _STEPS_AFTER_MOVE
                request.render = [CAMERA]
            stretch = slice(first, first + _SAMPLES + 1)
            self._move(trajectory.times[stretch] - trajectory.times[first], joints[stretch], request)
            self.collided |= bool(obstacles_moved(self._start, self.scenes, self._rules)[0])
        watch(1.0)

    def picture(self) -> np.ndarray:
        """The camera's RGB picture: the one that came with the last move, once, and after that a new one."""
        picture = self._picture
        self._picture = None
        placements = _room_placements(self._room.before_picture())
        if picture is None or placements:
            steps = 1 if placements else 0  # The plugin moves models only in a step.
            request = StepWorldRequest(set_bodies=placements, settle_steps=steps, render=[CAMERA])
            picture = _rgb(self._call(request).images[0])
        return self._room.room.spoiled(picture)

    def depth(self) -> tuple[np.ndarray, np.ndarray]:
        """The Kinect's exact depth and colour pictures."""
        colour, depth = self._call(StepWorldRequest(render=[DEPTH_CAMERA])).images
        return np.frombuffer(depth.data, np.float32).reshape(depth.height, depth.width), _rgb(colour)

    def _connect(self, server: Server) -> None:
        deadline = time.monotonic() + START_SECONDS
        while True:
            try:
                self._step = rospy.ServiceProxy(STEP_SERVICE, StepWorld, persistent=True)
                self._step(settle_steps=_STEPS_AFTER_START, report=[self._tool_link], render=[CAMERA])
                return
            except (rospy.ServiceException, rospy.ROSException) as error:
                if server.process.poll() is not None or rospy.is_shutdown() or time.monotonic() > deadline:
                    raise CellError(f"Gazebo did not start ({error}). {server.errors()}") from None
                time.sleep(_RETRY_SECONDS)

    def _call(self, request: StepWorldRequest) -> Any:
        try:
            with self._lock:
                return self._step(request)
        except (rospy.ServiceException, rospy.ROSException, OSError) as error:
            raise MotionError(Fault.LINK_LOST, f"Gazebo does not answer: {error}") from None

    def _move(self, times: np.ndarray, joints: np.ndarray, request: StepWorldRequest) -> None:
        """Send ``request`` with this trajectory, and take in where everything then is."""
        points = [
            JointTrajectoryPoint(positions=angles, time_from_start=rospy.Duration(seconds))
            for seconds, angles in zip(times, (joints + self._bias).tolist())
        ]
        request.trajectory = JointTrajectory(joint_names=self._joint_names, points=points)
        request.report = [self._tool_link, *self._models]
        answer = self._call(request)
        self._joints = np.array(answer.joints) - self._bias
        self._picture = _rgb(answer.images[0]) if request.render else None

        link_pose, *body_poses = answer.poses
        scenes = self.scenes.copy()  # Other threads read `scenes`, so it is replaced whole.
        place(scenes["tool"], _transform(link_pose).act(self._link_T_tool.translation)[:2])
        for solid, pose in zip(scenes[0]["bodies"]["solid"], body_poses):
            solid["x"] = pose.position.x
            solid["y"] = pose.position.y
            solid["yaw"] = 2 * math.atan2(pose.orientation.z, pose.orientation.w)
        self.scenes = scenes


def _mark_placements(scene: Record) -> list[Body]:
    """Each mark at its goal, or parked if it has none."""
    placements = []
    for name, goal in zip(MARK_MODELS, scene["goals"]):
        position = (goal["x"], goal["y"], 0.0) if goal["marked"] else parking_place(name)
        placements.append(_placement(name, position, goal["yaw"], _SAME_SIZE))
    return placements


def _room_placements(placings: list[Placing]) -> list[Body]:
    return [_placement(*placing, _SAME_SIZE) for placing in placings]


def _placement(name: str, position: Sequence[float], yaw: float, size: Sequence[float]) -> Body:
    orientation = Quaternion(0, 0, math.sin(yaw / 2), math.cos(yaw / 2))
    return Body(name, Pose(Point(*position), orientation), Vector3(*size))


def _transform(pose: Pose) -> pin.SE3:
    point = pose.position
    turn = pose.orientation
    return pin.XYZQUATToSE3(np.array([point.x, point.y, point.z, turn.x, turn.y, turn.z, turn.w]))


def _rgb(image: Any) -> np.ndarray:
    return np.frombuffer(image.data, np.uint8).reshape(image.height, image.width, 3)
