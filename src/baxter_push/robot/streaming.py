"""Driving a real arm: streaming positions, checking the robot before each one, and holding the pose afterwards."""

from __future__ import annotations

import collections
import contextlib
import itertools
import math
import threading
from typing import Iterator

import numpy as np

from baxter_push.robot.blocking import BlockWatch, Stalled, StallWatch
from baxter_push.robot.faults import Fault, MotionError
from baxter_push.robot.kinematics import Arm
from baxter_push.robot.leading import lead
from baxter_push.robot.link import LET_GO, Clock, Link, RobotState
from baxter_push.robot.mover import Watch
from baxter_push.robot.planning import PERIOD, Trajectory
from baxter_push.robot.servo import LONGEST_DELAY, FreeArm, Servo, fit_servo

CREEP_SPEED = 0.018  # m/s at the peak: towards the table, and for as long as the arm's lag is unknown.
_ACCURACY = 0.0013  # Metres. A tool that rests farther from its target is corrected.
_CORRECTIONS = 3  # The most in one move.
_AT_REST = 0.0003  # Metres: the most that the tool's mean position differs between two windows of time.
_SHORTEST_WINDOW = 0.08  # Seconds.
_WINDOW_SHARE = 0.4  # Of the longest time constant, so that a slow joint's last creep is seen too.
_COASTING = 2  # Time constants. A halt is not commanded ahead, so the joints close in on it at their own pace.
_SETTLE_SECONDS = 3.0  # An arm that is not at rest this long after it should be is blocked.
_NOISE = 0.0025  # Radians. Encoders that read within this of where the arm came to rest say that it has not moved.
_OTHERS_MOVED = 0.05  # Radians. A joint that is not driven and turns farther makes the collision check stale.
_TOUCH_STALL = 0.005  # Metres. A creeping tool that is this far behind a free one has met the table.
_TOUCH_SAMPLES = 8  # Periods over which the angles at the table are averaged.
_LEAST_TURN = 0.7  # Of a stroke. An arm none of whose joints turns this much is blocked; friction takes 0.1 to 0.25.
_WORST_FIT = 0.2  # Of each joint's swing: the largest error of a model that explains it.
_RECORDED = 1500  # Periods.


class StreamingDriver:
    """The Driver of a real arm. It sends nothing before the first move, and every deadline is on its clock.

    It keeps a model of the free arm, and the steady error between that model and the encoders. Moves are commanded
    with that error taken out, and it is measured again whenever the arm comes to rest.

    Args:
        link: The way to the robot.
        arm: Its model and settings.
        clock: The wall clock, if not given.

    Attributes:
        servo: How the joints follow their commands; None until ``learn`` has measured it.
    """

    def __init__(self, link: Link, arm: Arm, clock: Clock | None = None) -> None:
        self._link = link
        self._arm = arm
        self._clock = clock or Clock()
        self.servo: Servo | None = None
        self._free: FreeArm | None = None  # None while the robot holds the arm by itself.
        self._steady_error = np.zeros(len(arm.names))
        self._rest = np.full(len(arm.names), np.inf)
        self._turn = threading.Lock()
        self._stalls = StallWatch()
        self._due = 0.0
        self._halt_command: np.ndarray | None = None
        self._recording: collections.deque[tuple[float, np.ndarray, np.ndarray]] = collections.deque(maxlen=_RECORDED)

    def state(self) -> RobotState:
        """The robot's state. Raises MotionError if it forbids a move."""
        state = self._link.state()
        state.check(self._arm.robot)
        return state

    def joints(self) -> np.ndarray:
        """The measured angles; at rest, their mean, which is free of the encoders' noise."""
        joints = self.state().joints
        return self._rest if np.abs(joints - self._rest).max() < _NOISE else joints

    def hold(self) -> None:
        """Repeat the last command, or the robot would let the arm sag. Call it every few periods, from any thread."""
        if not self._turn.acquire(blocking=False):
            return
        try:
            if self._free is not None:
                self.state()
                self._send(self._free, self._free.command)
        except MotionError:
            self._free = None
        finally:
            self._turn.release()

    def follow(self, trajectory: Trajectory, watch: Watch) -> None:
        """Return once the arm rests at the end of ``trajectory``. ``watch`` is called before every command."""
        target = self._arm.tool(trajectory.joints[-1])
        staying = Trajectory(np.array([0.0, PERIOD]), trajectory.joints[[-1, -1]])
        with self._moving() as free:
            blocks = self._block_watch()
            error = self._steady_error
            for correction in range(_CORRECTIONS + 1):
                if correction == 0:
                    self._stream(free, trajectory, error, watch, blocks)
                else:
                    self._stream(free, staying, error, lambda _: watch(1.0), blocks)
                error = self._rest - free.bound_for
                self._check_sag(error)
                if self.servo is None or np.linalg.norm(self._arm.tool(self._rest) - target) < _ACCURACY:
                    break
            self._steady_error = error

    def touch(self, descent: Trajectory, watch: Watch) -> np.ndarray | None:
        """Creep down until the tool stalls, and ease off.

        Args:
            descent: Straight down, to below any table.
            watch: Is called before every command.

        Returns:
            The joints where it stalled, shape (7,), or None if it met nothing.

        Raises:
            MotionError: If the move ends in any other way.
        """
        try:
            with self._moving() as free:
                blocks = BlockWatch(self._arm, self._steady_error, StallWatch(_TOUCH_STALL, axes=(0, 0, 1)))
                try:
                    self._stream(free, descent, self._steady_error, watch, blocks, CREEP_SPEED)
                finally:
                    touched = self._mean_angles(_TOUCH_SAMPLES)
        except Stalled:
            return touched
        self._stalls = StallWatch()
        return None

    def learn(self, swing: list[Trajectory], watch: Watch) -> None:
        """Measure ``servo``, or measure it better.

        Args:
            swing: Strokes that turn every joint to and fro.
            watch: Is called before every command.

        Raises:
            MotionError: If the move is halted, or a joint does not follow its commands.
        """
        with self._moving() as free:
            for stroke in swing:
                before = self.joints()
                self._stream(free, stroke, self._steady_error, watch, self._block_watch())
                stuck = np.abs(self._rest - before) < _LEAST_TURN * np.ptp(stroke.joints, axis=0)
                if stuck.all():
                    raise MotionError(Fault.BLOCKED, "the joints do not follow their commands; is the arm blocked?")
            self._settle(free, LONGEST_DELAY, watch, self._block_watch())
            times, commands, angles = (np.array(column) for column in zip(*self._recording))
        servo, errors = fit_servo(times, commands, angles, skip=1 / len(swing))
        unexplained = errors > _WORST_FIT * np.ptp(angles, axis=0)
        if self.servo is not None and unexplained.any():
            name = self._arm.names[unexplained.argmax()]
            raise MotionError(Fault.BLOCKED, f"{name} does not follow its commands; is the arm blocked?")
        with self._moving() as free:
            self.servo = Servo(*np.where(unexplained, free.servo, servo))
            free.servo = self.servo
            last_turn = swing[-1].joints[-1] - swing[-1].joints[0]
            free.rest_at(free.command - self.servo.friction * np.sign(last_turn))
            self._stalls = StallWatch()

    @contextlib.contextmanager
    def _moving(self) -> Iterator[FreeArm]:
        """Hold the arm for one move. If that fails, leave the arm at rest or in the robot's hands."""
        with self._turn:
            try:
                joints = self.joints()
                servo = self.servo or Servo.unknown(len(joints))
                if self._free is None:
                    self._free = FreeArm(servo, joints - self._steady_error, self._clock.now())
                    self._stalls = StallWatch()
                self._free.servo = servo
                self._steady_error = joints - self._free.bound_for  # Something may have let go of the arm.
                self._recording.clear()
                self._halt_command = None
                self._due = self._clock.now()
                yield self._free
            except MotionError as error:
                self._halt(error.fault)
                raise

    def _block_watch(self) -> BlockWatch:
        return BlockWatch(self._arm, self._steady_error, self._stalls)

    def _halt(self, fault: Fault) -> None:
        """Bring the arm to rest and go on holding it, unless ``fault`` forbids any further command."""
        free = self._free
        self._free = None
        self._stalls = StallWatch()
        if free is None or fault in LET_GO:
            return
        with contextlib.suppress(MotionError):
            if fault == Fault.BLOCKED:  # It must not go on pressing.
                self._send(free, self.state().joints - self._steady_error)
            elif self._halt_command is not None:
                self._send(free, self._halt_command)
            coasting = free.servo.delay + _COASTING * free.servo.time_constant
            self._settle(free, coasting.max(), lambda _: None, None)
            self._free = free

    def _stream(
        self,
        free: FreeArm,
        trajectory: Trajectory,
        error: np.ndarray,
        watch: Watch,
        blocks: BlockWatch,
        speed: float = math.inf,
    ) -> None:
        """Send a trajectory with a steady ``error`` taken out, and wait for the arm to rest."""
        robot = self._arm.robot
        tools = np.array([self._arm.tool(joints) for joints in trajectory.joints])
        peak = (np.linalg.norm(np.diff(tools, axis=0), axis=1) / np.diff(trajectory.times)).max()
        speed = min(speed, robot.tool_speed)
        if self.servo is None:
            speed = min(speed, CREEP_SPEED)
        seconds = trajectory.times[-1] * max(1.0, peak / speed)
        corrected = trajectory._replace(joints=trajectory.joints - error)
        stream = lead(corrected, free, seconds, robot.joint_speed)
        for tick, command in enumerate(stream.commands):
            watch((tick + 1) / len(stream.commands))
            self._tick(free, command, blocks)
            self._halt_command = stream.halts[min(tick, len(stream.halts) - 1)]
        self._settle(free, stream.seconds - PERIOD * len(stream.commands), watch, blocks)

    def _settle(self, free: FreeArm, seconds: float, watch: Watch, blocks: BlockWatch | None) -> None:
        """Repeat the last command for ``seconds``, and then until the arm has stopped."""
        window = round(max(_SHORTEST_WINDOW, free.servo.time_constant.max() * _WINDOW_SHARE) / PERIOD)
        earliest = round(max(seconds, 0.0) / PERIOD) + window
        for tick in range(1, earliest + round(_SETTLE_SECONDS / PERIOD)):
            watch(1.0)
            self._tick(free, free.command, blocks)
            if tick >= earliest and len(self._recording) >= 2 * window:
                rest = self._mean_angles(window)
                before = 2 * self._mean_angles(2 * window) - rest  # The mean of the window before that one.
                if np.linalg.norm(self._arm.tool(rest) - self._arm.tool(before)) < _AT_REST:
                    self._rest = rest
                    return
        raise MotionError(Fault.BLOCKED, "the arm does not come to rest; is something pushing it?")

    def _tick(self, free: FreeArm, command: np.ndarray, blocks: BlockWatch | None) -> None:
        """A late tick is never caught up by skipping commands, so a busy computer slows the arm and cannot jerk it."""
        state = self.state()
        now = self._clock.now()
        if blocks is not None:
            self._check_others(state.others)
            measured_at = now - state.joints_age
            blocks.see(measured_at, state.joints, free.at(measured_at), state.efforts)
        self._send(free, command)
        self._recording.append((now, command, state.joints))
        self._due = max(self._due + PERIOD, now + PERIOD / 2)
        self._clock.sleep(max(0.0, self._due - self._clock.now()))

    def _send(self, free: FreeArm, command: np.ndarray) -> None:
        command = np.clip(command, self._arm.lower, self._arm.upper)
        self._link.command(command)
        free.sent(command, self._clock.now())

    def _mean_angles(self, periods: int) -> np.ndarray:
        """Over the last ``periods`` of this move or, before its first, where the arm rested."""
        newest = itertools.islice(reversed(self._recording), periods)
        return np.mean([angles for _, _, angles in newest] or [self._rest], axis=0)

    def _check_others(self, others: dict[str, float]) -> None:
        for name, angle in others.items():
            if abs(angle - self._arm.others[name]) > _OTHERS_MOVED:
                raise MotionError(Fault.BLOCKED, f"{name} has moved since the way was checked for collisions")

    def _check_sag(self, error: np.ndarray) -> None:
        """So that corrections cannot add up, move after move, against something that is in the way."""
        sag = np.linalg.norm(self._arm.tool_jacobian(self._rest) @ error)
        if sag > self._arm.robot.lag_limit:
            raise MotionError(
                Fault.BLOCKED, f"the tool rests {1000 * sag:.0f} mm from its command; is the arm blocked?"
            )
