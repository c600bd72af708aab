"""The real driver on the fake robot, with no ROS and on a simulated clock, so that a lab day takes seconds."""

from __future__ import annotations

import collections
from typing import Callable

import numpy as np

from baxter_push.cell.camera_watch import check_light
from baxter_push.errors import InputError
from baxter_push.perception.clouds import Cloud, valid_cloud
from baxter_push.rehearsal import depth_camera
from baxter_push.rehearsal.joints import TICK
from baxter_push.rehearsal.robot import FakeRobot
from baxter_push.rehearsal.webcam import BUFFERED_FRAMES, FRAME_SECONDS, Webcam
from baxter_push.robot.kinematics import Arm
from baxter_push.robot.link import SPEED_RATIO, Clock, RobotState
from baxter_push.robot.planning import IkPlanner
from baxter_push.robot.robot_mover import RobotMover
from baxter_push.robot.settings import Robot
from baxter_push.robot.streaming import StreamingDriver
from baxter_push.robot.table_top import Plane
from baxter_push.sim.settings import WorldSettings

_REMEMBERED_TICKS = 100  # More than either sensor's latency.
_REMEMBERED_COMMANDS = 10_000
_ROUNDING = 1e-9  # Seconds.
_KINECT_STREAM = 4003  # With the seed, it names the random stream of the Kinect's noise.


class OfflineRobot(Clock):
    """The fake robot as the driver's link and clock: it moves while the driver sleeps.

    Args:
        robot: The fake.

    Attributes:
        commands: The last few thousand that it was sent.
        on_tick: Is called after each of the robot's ticks.
    """

    def __init__(self, robot: FakeRobot) -> None:
        self.robot = robot
        self.commands: collections.deque[np.ndarray] = collections.deque(maxlen=_REMEMBERED_COMMANDS)
        self.on_tick: Callable[[], None] = lambda: None
        self._ticks = 0
        self._now = 0.0
        self._readings = robot.read()
        self._scenes = collections.deque([robot.table.scenes.copy()], maxlen=_REMEMBERED_TICKS)

    def now(self) -> float:
        return self._now

    def sleep(self, seconds: float) -> None:
        self._now += seconds
        while (self._ticks + 1) * TICK <= self._now + _ROUNDING:
            self._ticks += 1
            self.robot.tick()
            self._readings = self.robot.read()
            self._scenes.append(self.robot.table.scenes.copy())
            self.on_tick()

    def state(self) -> RobotState:
        robot = self.robot
        angles, efforts, others = self._readings
        return RobotState(
            joints=angles,
            efforts=efforts if efforts.any() else None,
            others=others,
            joints_age=np.inf if robot.troubles.silent else self._now - self._ticks * TICK,
            skew=robot.troubles.skew,
            status_age=0.0,
            enabled=robot.enabled,
            stopped=robot.stopped,
            cuff=robot.troubles.cuff,
        )

    def command(self, joints: np.ndarray) -> None:
        self.robot.joints.speed_ratio = SPEED_RATIO
        self.robot.command(joints)
        self.commands.append(joints)

    def scenes_before(self, seconds: float) -> np.ndarray:
        """What was on the table that many ``seconds`` ago."""
        newest = len(self._scenes) - 1
        return self._scenes[max(0, newest - round(seconds / TICK))]


class OfflineCell:
    """A cell.interface.Cell. Its driver knows the robot only by what it reports.

    Args:
        world: The task, its physics and its scenes.
        settings: The driver's.
        seed: Draws the robot, its room and its scenes.
        urdf: In place of the fake's own.
        table: As an earlier launch measured it or, if none did, the reason.

    Attributes:
        robot: The fake, which knows the ground truth.
        link: The driver's way to it, and the clock.
        arm: The driver's model of it.
        driver: The real one.
        mover: The real one.
        watch: Is called before every motion command, and can halt the move.
    """

    def __init__(
        self,
        world: WorldSettings,
        settings: Robot,
        seed: int,
        urdf: str | None = None,
        table: Plane | str = "the table's height has not been measured",
    ) -> None:
        if world.room.condition != "none":
            raise InputError("room.condition is staged only in the builtin and gazebo cells, not in a rehearsal")
        self._geometry = world.task
        self._palette = world.palette
        self._settings = settings
        self._rng = np.random.default_rng([seed, _KINECT_STREAM])
        self._seed = seed
        self._webcam: Webcam | None = None
        self._last_frame = -np.inf
        self._fresh_after = 0.0
        self.robot = FakeRobot(world, settings, seed, urdf)
        self.link = OfflineRobot(self.robot)
        self.arm = Arm(self.robot.urdf, world.task, settings)
        self.driver = StreamingDriver(self.link, self.arm, self.link)
        self.mover = RobotMover(self.arm, IkPlanner(self.arm), self.driver, world.task, table)
        self.tool = np.full(2, np.nan)
        self.watch: Callable[[float], None] = lambda _: None

    def wait(self, seconds: float) -> None:
        """Let ``seconds`` pass, while the driver holds the arm."""
        for _ in range(int(np.ceil(seconds / TICK))):
            self.driver.hold()
            self.link.sleep(TICK)

    def measure_table(self) -> Plane:
        """Touch the table near each corner, and return the plane that is used from now on."""
        return self.mover.measure_table(self.watch)

    def home(self, position: tuple[float, float] | None = None) -> np.ndarray:
        self.mover.home(position, self.watch)
        return self.refresh()

    def push(self, action: int) -> np.ndarray:
        self.mover.push(action, self.watch)
        return self.refresh()

    def refresh(self) -> np.ndarray:
        self._fresh_after = self.link.now() + self._settings.camera_latency
        self.tool = self.mover.whereabouts()[:2]
        return self.tool

    def picture(self) -> np.ndarray:
        self._webcam = self._webcam or Webcam(self._geometry, self._seed, self._palette)
        earliest = max(self._fresh_after, self.link.now())
        stamp = np.ceil(earliest / FRAME_SECONDS) * FRAME_SECONDS
        self.wait(stamp - self.link.now())
        since_last_frame = self.link.now() - self._last_frame
        self._last_frame = self.link.now()
        scenes = self.link.scenes_before(BUFFERED_FRAMES * FRAME_SECONDS)
        picture = self._webcam.take(scenes, self.robot.troubles, since_last_frame)
        check_light(picture)
        return picture

    def cloud(self) -> Cloud:
        self.wait(self._settings.kinect_latency)
        scenes = self.link.scenes_before(depth_camera.LATENCY)
        return valid_cloud(*depth_camera.take_cloud(scenes, self._geometry, self._rng, self._palette))
