"""The fake robot in real time, on the topics of a Baxter, of usb_cam and of kinect2_bridge."""

from __future__ import annotations

import collections
import contextlib
import threading
import time
from typing import Any, Callable, Iterator, NamedTuple

import numpy as np
import rospy
from sensor_msgs.msg import Image, JointState, PointCloud2
from std_msgs.msg import Bool, Empty, Float64
from std_srvs.srv import Trigger, TriggerResponse

from baxter_push.config import Config
from baxter_push.errors import CellError
from baxter_push.memory import shorten_collection_pauses
from baxter_push.rehearsal import depth_camera
from baxter_push.rehearsal.joints import TICK
from baxter_push.rehearsal.robot import FakeRobot, Troubles
from baxter_push.rehearsal.webcam import BUFFERED_FRAMES, FRAME_SECONDS, Webcam
from baxter_push.ros.baxter.identity import FAKE_PARAMETER, JOINT_STATES, Fake, robot_nodes
from baxter_push.ros.baxter.sdk import import_sdk
from baxter_push.ros.frames import CAMERA_FRAME, KINECT_FRAME
from baxter_push.ros.messages import header, to_cloud, to_image
from baxter_push.ros.node import leave_with_master, node_config, path_param, run_node, text_param

_LIMB = "/robot/limb/left"
_STATUS_TICKS = 2  # Between two messages of the robot's state.
_GRIPPER_TICKS = 5  # Between two of a gripper's joint states.
_SLOW_FRAMES = 4  # A slow camera gives one frame in this many.
_CLOUD_SECONDS = 0.2  # Between two clouds.
_MOST_CAUGHT_UP = 50  # Ticks. After a longer pause of this process, the rest of the time is lost.
_REMEMBERED_COMMANDS = 100_000
_KINECT_STREAM = 4005  # With the seed, it names the random stream of the Kinect's noise.
_JOINTS_NOT_IN_URDF = {"head_nod": 0.0, "torso_t0": -12.566}  # As a real Baxter reports them.


class Command(NamedTuple):
    """A position command that the fake has been sent."""

    arrival: float  # Seconds, by time.monotonic.
    angles: np.ndarray  # Radians, shape (7,).


class FakeBaxter:
    """Runs a FakeRobot in threads of this node, until it is closed.

    Whatever pauses the process pauses the robot, so this calls ``shorten_collection_pauses``.

    Args:
        config: Its seed draws the robot.
        cell: The name of the cell that will use its camera.
        urdf: In place of its own.
        endpoint_delay: Seconds until ``endpoint_state`` starts.

    Attributes:
        robot: Hold ``lock`` while changing anything of it but its troubles.
        commands: Those that have come, the newest last.
        last_change: When the last came that was not a repeat.
        resets: How often it has been told to reset.

    Raises:
        CellError: If the master already has a robot.
    """

    def __init__(
        self, config: Config, cell: str = "baxter", urdf: str | None = None, endpoint_delay: float = 0.0
    ) -> None:
        _check_master_is_free()
        self._msg = import_sdk(rehearsing=True).msg
        self._geometry = config.task
        self._endpoint_from = time.monotonic() + endpoint_delay
        self._running = True
        self._unheard: collections.deque[Command] = collections.deque()
        self._palette = config.palette
        self._webcam = Webcam(config.task, config.seed, config.palette)
        self._kinect_rng = np.random.default_rng([config.seed, _KINECT_STREAM])
        self.robot = FakeRobot(config.world, config.robot, config.seed, urdf)
        self.lock = threading.Lock()
        self.commands: collections.deque[Command] = collections.deque(maxlen=_REMEMBERED_COMMANDS)
        self.last_change = -np.inf
        self.resets = 0
        self._webcam.take(self.robot.table.scenes, Troubles(), FRAME_SECONDS)  # Compiles now, and not in mid-move.
        rospy.set_param(FAKE_PARAMETER, Fake(rospy.get_name(), config.seed, cell)._asdict())
        rospy.set_param("/robot_description", self.robot.urdf)
        self._topics: list[Any] = []
        self._open_topics(cell)
        shorten_collection_pauses()
        loops = (self._run_arm, self._run_camera, self._run_kinect)
        self._threads = [threading.Thread(target=loop, daemon=True) for loop in loops]
        for thread in self._threads:
            thread.start()

    def _open_topics(self, cell: str) -> None:
        self._listen(f"{_LIMB}/joint_command", self._msg.JointCommand, self._on_command)
        self._listen(f"{_LIMB}/set_speed_ratio", Float64, self._on_speed_ratio)
        self._listen(f"{_LIMB}/joint_command_timeout", Float64, self._on_timeout)
        self._listen("/robot/set_super_enable", Bool, lambda message: self.robot.set_enabled(message.data))
        self._listen("/robot/set_super_stop", Empty, lambda _: self.robot.stop())
        self._listen("/robot/set_super_reset", Empty, self._on_reset)
        self._joint_states = self._advertise(JOINT_STATES, JointState, 10)
        self._status = self._advertise("/robot/state", self._msg.AssemblyState, 10)
        self._endpoint = self._advertise(f"{_LIMB}/endpoint_state", self._msg.EndpointState, 10)
        self._cuff = self._advertise("/robot/digital_io/left_lower_cuff/state", self._msg.DigitalIOState, 10)
        self._pictures = self._advertise(f"/baxter_push/{cell}/camera/image_raw", Image, 1)
        self._clouds = self._advertise("/kinect2/sd/points", PointCloud2, 1)

    def close(self) -> None:
        """Stop, and leave the master as it was."""
        self._running = False
        for thread in self._threads:
            thread.join()
        for topic in self._topics:
            topic.unregister()
        with contextlib.suppress(OSError, KeyError):  # The master may have gone first.
            rospy.delete_param("/robot_description")
            rospy.delete_param(FAKE_PARAMETER)

    def lay_out(self, loaded: bool = False) -> None:
        """As an operator would: a new scene or, if ``loaded``, just the target and the cube in the fork."""
        with self.lock:
            self.robot.lay_out(loaded)

    def _listen(self, topic: str, kind: type, react: Callable[[Any], None]) -> None:
        self._topics.append(rospy.Subscriber(topic, kind, react, tcp_nodelay=True))

    def _advertise(self, topic: str, kind: type, queue: int) -> rospy.Publisher:
        publisher = rospy.Publisher(topic, kind, queue_size=queue, tcp_nodelay=True)
        self._topics.append(publisher)
        return publisher

    def _on_command(self, message: Any) -> None:
        by_name = dict(zip(message.names, message.command))
        if message.mode == message.POSITION_MODE and by_name.keys() >= set(self.robot.arm.names):
            angles = np.array([by_name[name] for name in self.robot.arm.names])
            if not self.commands or (angles != self.commands[-1].angles).any():
                self.last_change = time.monotonic()
            self.commands.append(Command(time.monotonic(), angles))
            self._unheard.append(self.commands[-1])

    def _on_speed_ratio(self, message: Float64) -> None:
        self.robot.joints.speed_ratio = float(np.clip(message.data, 0, 1))

    def _on_timeout(self, message: Float64) -> None:
        self.robot.joints.command_timeout = message.data

    def _on_reset(self, _: Empty) -> None:
        self.resets += 1
        self.robot.reset()

    def _every(self, period: float) -> Iterator[None]:
        """Yield at each multiple of ``period`` seconds, until the fake is closed."""
        while self._running:
            time.sleep(period - time.monotonic() % period)
            yield

    def _run_arm(self) -> None:
        """A real arm does not wait for a busy computer, so ticks that this thread missed are caught up."""
        done = int(time.monotonic() / TICK)
        for count, _ in enumerate(self._every(TICK)):
            due = int(time.monotonic() / TICK)
            with self.lock:
                for tick in range(max(done, due - _MOST_CAUGHT_UP) + 1, due + 1):
                    self._hear_commands(until=tick * TICK)
                    self.robot.tick()
                readings = self.robot.read()
            done = due
            if not self.robot.troubles.silent:
                self._publish_joints(*readings, with_gripper=count % _GRIPPER_TICKS == 0)
            if count % _STATUS_TICKS == 0:
                self._publish_status()

    def _hear_commands(self, until: float) -> None:
        """Give the robot the commands that had arrived by then."""
        while self._unheard and self._unheard[0].arrival <= until:
            self.robot.command(self._unheard.popleft().angles)

    def _publish_joints(
        self, angles: np.ndarray, efforts: np.ndarray, others: dict[str, float], with_gripper: bool
    ) -> None:
        """In alphabetical order, with two joints that are not in the URDF, and a gripper's messages in between."""
        names = self.robot.arm.names
        positions = {**_JOINTS_NOT_IN_URDF, **others, **dict(zip(names, angles.tolist()))}
        torques = dict(zip(names, efforts.tolist()))
        order = sorted(positions)
        head = header(rospy.Time.now() - rospy.Duration(self.robot.troubles.skew), "")
        self._joint_states.publish(
            head,
            order,
            [positions[name] for name in order],
            [0.0] * len(order),
            [torques.get(name, 0.0) for name in order],
        )
        if with_gripper:
            self._joint_states.publish(head, ["r_gripper_l_finger_joint"], [0.0], [0.0], [0.0])

    def _publish_status(self) -> None:
        robot = self.robot
        state = self._msg.AssemblyState(ready=robot.enabled, enabled=robot.enabled, stopped=robot.stopped)
        if robot.stopped:
            state.estop_button = state.ESTOP_BUTTON_PRESSED if robot.troubles.estop else state.ESTOP_BUTTON_RELEASED
            state.estop_source = state.ESTOP_SOURCE_USER
        self._status.publish(state)
        self._cuff.publish(state=int(robot.troubles.cuff), isInputOnly=True)
        if time.monotonic() >= self._endpoint_from:
            self._endpoint.publish(self._msg.EndpointState())

    def _scenes(self) -> np.ndarray:
        with self.lock:
            return self.robot.table.scenes.copy()

    def _run_camera(self) -> None:
        frames: collections.deque[np.ndarray] = collections.deque(maxlen=BUFFERED_FRAMES)
        for count, _ in enumerate(self._every(FRAME_SECONDS)):
            troubles = self.robot.troubles
            if troubles.camera == "slow" and count % _SLOW_FRAMES != 0:
                continue
            if troubles.camera != "frozen" or not frames:
                frames.append(self._webcam.take(self._scenes(), troubles, FRAME_SECONDS))
            if troubles.camera != "off":
                stamp = rospy.Time.from_sec(max(0.0, time.time() - troubles.camera_skew))
                self._pictures.publish(to_image(frames[0], header(stamp, CAMERA_FRAME)))

    def _run_kinect(self) -> None:
        wanted_since = np.inf
        for _ in self._every(_CLOUD_SECONDS):
            taken = time.monotonic()
            wanted_since = min(wanted_since, taken) if self._clouds.get_num_connections() else np.inf
            if taken - wanted_since > depth_camera.WARM_UP:
                points, colours = depth_camera.take_cloud(
                    self._scenes(), self._geometry, self._kinect_rng, self._palette
                )
                time.sleep(max(0.0, taken + depth_camera.LATENCY - time.monotonic()))
                self._clouds.publish(to_cloud(points, colours, header(rospy.Time.now(), KINECT_FRAME)))


def _check_master_is_free() -> None:
    """What an earlier fake left behind does not count as a robot."""
    earlier_fake = rospy.get_param(FAKE_PARAMETER, {}).get("node")
    if robot_nodes() - {earlier_fake} or (rospy.has_param("/robot_description") and not earlier_fake):
        raise CellError("this master already has a robot; a rehearsal needs its own, so unset ROS_MASTER_URI")


def _run() -> None:
    config = node_config(seed="seed")
    urdf_path = path_param("urdf")
    urdf = urdf_path.read_text() if urdf_path else None
    fake = FakeBaxter(config, text_param("cell", "baxter"), urdf)

    def lay_out(loaded: bool) -> TriggerResponse:
        fake.lay_out(loaded)
        return TriggerResponse(True, "done")

    rospy.Service("~lay_out", Trigger, lambda _: lay_out(False))
    rospy.Service("~load_fork", Trigger, lambda _: lay_out(True))
    rospy.on_shutdown(fake.close)
    leave_with_master(lambda: None)
    rospy.spin()


def main() -> None:
    """Run the fake robot as a node."""
    run_node("fake_baxter", _run)
