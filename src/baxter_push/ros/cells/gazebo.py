"""Gazebo as a cell's table, through the lock-step plugin."""

from __future__ import annotations

import math
import threading
import time
from typing import Any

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
from baxter_push.ros.gazebo import world
from baxter_push.ros.gazebo.robot import ROBOT, last_link
from baxter_push.ros.gazebo.server import STEP_SERVICE, Server, start_gazebo
from baxter_push.sim.labs import Lab
from baxter_push.sim.settings import WorldSettings
from baxter_push.srv import StepWorld, StepWorldRequest
from baxter_push.task.rules import obstacles_moved
from baxter_push.task.scene import Record, distractors_of, obstacles_of

_START_SECONDS = 60
_SAMPLES = 20  # Of a trajectory in one call. Between calls it can be halted.
_SETTLE_STEPS = 4


def _body(name: str, x: float, y: float, z: float, yaw: float = 0.0, size: tuple[float, ...] = (0, 0, 0)) -> Body:
    return Body(name, Pose(Point(x, y, z), Quaternion(0, 0, math.sin(yaw / 2), math.cos(yaw / 2))), Vector3(*size))


class GazeboTable:
    """Joint motors drive the arm and contact moves the cubes. Things jump only when a scene is set."""

    scenes: np.ndarray

    def __init__(self, arm: Arm, lab: Lab, settings: WorldSettings, rng: np.random.Generator, gui: bool) -> None:
        self._names, self._lab, self._rules, self._rng = arm.names, lab, settings.rules, rng
        self._cube, self._lock = settings.task.cube, threading.Lock()
        link, self._link_T_tool = last_link(arm)
        self._tool_link, self._bias = f"{ROBOT}::{link}", np.array(lab.joint_bias)
        self._joints = np.array(arm.robot.posture)
        self._miss: np.ndarray = np.zeros(len(arm.names))
        self._in_use: list[str] = []
        self._picture: np.ndarray | None = None
        self._connect(start_gazebo(arm, lab, settings, gui))

    def _connect(self, server: Server) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while True:
            try:
                self._step = rospy.ServiceProxy(STEP_SERVICE, StepWorld, persistent=True)
                self._step(settle_steps=60, report=[self._tool_link], render=[world.CAMERA])
                return
            except (rospy.ServiceException, rospy.ROSException) as error:
                if server.process.poll() is not None or rospy.is_shutdown() or time.monotonic() > deadline:
                    raise CellError(f"Gazebo did not start ({error}). {server.errors()}") from None
                time.sleep(0.2)

    def _call(self, request: StepWorldRequest) -> Any:
        try:
            with self._lock:
                return self._step(request)
        except (rospy.ServiceException, rospy.ROSException, OSError) as error:
            raise MotionError(Fault.LINK_LOST, f"Gazebo does not answer: {error}") from None

    def _move(self, times: np.ndarray, joints: np.ndarray, render: bool, **more: Any) -> None:
        points = [
            JointTrajectoryPoint(positions=q, time_from_start=rospy.Duration(t))
            for t, q in zip(times, (joints + self._bias).tolist())
        ]
        request = StepWorldRequest(trajectory=JointTrajectory(joint_names=self._names, points=points), **more)
        request.report, request.render = [self._tool_link, *self._in_use], [world.CAMERA] * render
        answer = self._call(request)
        self._joints, self._picture = np.array(answer.joints) - self._bias, _array(answer.images[0]) if render else None
        scenes, (link, *poses) = self.scenes.copy(), answer.poses
        p, q = link.position, link.orientation
        scenes["tool"] = tuple(
            pin.XYZQUATToSE3(np.array([p.x, p.y, p.z, q.x, q.y, q.z, q.w])).act(self._link_T_tool.translation)[:2]
        )
        for body, pose in zip(_bodies(scenes[0]), poses):
            body["x"], body["y"] = pose.position.x, pose.position.y
            body["yaw"] = 2 * math.atan2(pose.orientation.z, pose.orientation.w)
        self.scenes = scenes

    def set_scene(self, scenes: np.ndarray, joints: np.ndarray) -> None:
        scene = scenes[0]
        shapes = [(world.CYLINDERS if body["round"] else world.BOXES)[i] for i, body in enumerate(obstacles_of(scene))]
        names = ["object", *shapes, *world.DISTRACTORS[: scene["distractor_count"]]]
        bodies = [_body("target", scene["target"]["x"], scene["target"]["y"], 0.0)]
        for name, (x, y, yaw, half_x, half_y, _, top, _) in zip(names, (body.item() for body in _bodies(scene))):
            bodies.append(_body(name, x, y, top / 2, yaw, (2 * half_x, 2 * half_y, top)))
        for name in sorted(set(self._in_use) - set(names)):
            x, y, z = world.parking_place(name)
            bodies.append(_body(name, x, y, z + self._cube / 2, 0.0, (self._cube,) * 3))
        self.scenes, self._in_use, self._miss = scenes.copy(), names, 0 * self._miss
        self._move(np.zeros(1), joints[None], True, set_bodies=bodies, set_joints=True, settle_steps=3 * _SETTLE_STEPS)
        self._start, self.collided, self.untouched = self.scenes, False, True

    def joints(self) -> np.ndarray:
        return self._joints

    def follow(self, trajectory: Trajectory, watch: Watch) -> None:
        last, miss = len(trajectory.times) - 1, self._rng.normal(0, self._lab.joint_noise, len(self._miss))
        joints = trajectory.joints + np.linspace(self._miss, miss, last + 1)
        self._miss, self.untouched = miss, False
        for first in range(0, last, _SAMPLES):
            watch(first / last)
            part, ending = slice(first, first + _SAMPLES + 1), first + _SAMPLES >= last
            self._move(
                trajectory.times[part] - trajectory.times[first],
                joints[part],
                ending,
                settle_steps=_SETTLE_STEPS * ending,
            )
            self.collided |= bool(obstacles_moved(self._start, self.scenes, self._rules)[0])
        watch(1.0)

    def picture(self) -> np.ndarray:
        """The one that came with the last move, once; after that, a new one."""
        picture, self._picture = self._picture, None
        return _array(self._call(StepWorldRequest(render=[world.CAMERA])).images[0]) if picture is None else picture

    def depth(self) -> tuple[np.ndarray, np.ndarray]:
        colour, depth = self._call(StepWorldRequest(render=[world.DEPTH_CAMERA])).images
        return np.frombuffer(depth.data, np.float32).reshape(depth.height, depth.width), _array(colour)


def _bodies(scene: Record) -> list[Record]:
    return [scene["object"], *obstacles_of(scene), *distractors_of(scene)]


def _array(image: Any) -> np.ndarray:
    return np.frombuffer(image.data, np.uint8).reshape(image.height, image.width, 3)
