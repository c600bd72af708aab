"""The fake robot: its motors and e-stop, both arms, and the table that the fork can touch."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from baxter_push.cell.builtin_table import BuiltinTable
from baxter_push.rehearsal.description import rethink_urdf
from baxter_push.rehearsal.joints import TICK, Joints, encoder_readings
from baxter_push.rehearsal.traits import draw_traits
from baxter_push.robot.kinematics import Arm
from baxter_push.robot.settings import Robot
from baxter_push.sim.labs import lab_named
from baxter_push.sim.settings import WorldSettings
from baxter_push.task.generation import draw_scenes
from baxter_push.task.scene import loaded_scene, new_scene, object_of, place, target_of, xy

# The left arm's angles, in radians, as Baxter's tuck_arms script leaves them.
UNTUCKED = np.array([-0.08, -1.0, -1.19, 1.94, 0.67, 1.03, -0.5])
TUCKED = np.array([-1.0, -2.07, 3.0, 2.55, 0.0, 0.01, 0.0])
MIRRORED = np.array([-1, 1, -1, 1, -1, 1, -1])  # From one arm's angles to the other's.

# No recording shows these. They are of the size that the arm's masses and springs suggest.
_STIFFNESS = np.array([600.0, 600.0, 500.0, 500.0, 100.0, 100.0, 100.0])  # N m/rad
_EFFORT_NOISE = np.array([0.2, 0.2, 0.2, 0.2, 0.05, 0.05, 0.05])  # N m, one sigma.
_WEIGHT_BORNE = np.array([1.05, 0.7, 1.05, 1.05, 1.1, 1.1, 1.1])  # Of the model's; a spring helps s1.
_SINKING = np.array([0.0, 0.08, 0.0, 0.0, 0.0, 0.0, 0.0])  # Radians with the motors off, until that spring holds it.
_SINKING_SECONDS = 3.0  # Its time constant.

# With the seed, these name the random streams.
_SCENE_STREAM = (4001, 0)
_NOISE_STREAM = (4001, 1)


@dataclass
class Troubles:
    """What is going wrong just now."""

    estop: bool = False  # The button is down.
    cuff: bool = False  # Someone is holding it.
    blocked: bool = False  # Something holds the arm still.
    load: tuple[float, float, float] = (0.0, 0.0, 0.0)  # Newtons on the tool, which it gives way to.
    efforts: bool = True  # Whether they are reported.
    silent: bool = False  # No joint states.
    skew: float = 0.0  # Seconds by which joint states' stamps are old.
    deaf: bool = False  # It does not hear the enable topic.
    camera: str = "live"  # Or frozen, off, slow, covered, mirrored, upside_down or bgr.
    camera_gain: tuple[float, float, float] = (1.0, 1.0, 1.0)  # Of red, green and blue, beyond what exposure can mend.
    camera_skew: float = 0.0  # As skew, for pictures.


class Readings(NamedTuple):
    """What the robot reports of its joints."""

    angles: np.ndarray  # Of the left arm, in radians.
    efforts: np.ndarray  # N m; all zero if they are not reported.
    others: dict[str, float]  # The other joints' angles.


class FakeRobot:
    """It starts disabled, with both arms untucked and a scene laid out. It is not safe for several threads.

    Args:
        world: The task, its physics and its scenes.
        robot: Where the lab believes the table to be.
        seed: Draws the robot and its scenes. 0 is the recorded arm.
        urdf: In place of its own.

    Attributes:
        angles: Where the left arm truly is.
        joints: Where it would be with nothing in its way.
        table: What is on the table.
        touches: For how many ticks the fork has been on the table with the motors on.
    """

    def __init__(self, world: WorldSettings, robot: Robot, seed: int, urdf: str | None = None) -> None:
        self._world = world
        self._scene_rng = np.random.default_rng([seed, *_SCENE_STREAM])
        self._rng = np.random.default_rng([seed, *_NOISE_STREAM])
        self.traits = draw_traits(seed)
        self.urdf = urdf or rethink_urdf()
        self.arm = Arm(self.urdf, world.task, robot)
        self.arm.table = self.traits.table
        self._right_names = [name.replace("left", "right") for name in self.arm.names]
        self.table = BuiltinTable(self.arm, lab_named("plain", world.task), world, self._rng)
        self.troubles = Troubles()
        self.enabled = False
        self.stopped = False
        self.touches = 0
        self.joints = Joints(self.traits, UNTUCKED)
        self.place_arms(UNTUCKED, MIRRORED * UNTUCKED)
        self.table.set_scene(self._drawn_scene(), self.angles)

    def place_arms(self, left: np.ndarray | None = None, right: np.ndarray | None = None) -> None:
        """Move either arm or both, as a hand on the cuff would.

        Args:
            left: That arm's new angles, in radians, shape (7,). If not given, it stays.
            right: The same for the other.
        """
        if left is not None:
            self.angles = left
            self.joints.let_go(left)
            self._velocity = np.zeros(len(left))
            self._acceleration = np.zeros(len(left))
            self._left_to_sink = _SINKING
        if right is not None:
            self._right = right

    def lay_out(self, loaded: bool = False) -> None:
        """As an operator would: a new scene or, if ``loaded``, just the target and the cube in the fork."""
        scenes = self._drawn_scene()
        if loaded:
            held = loaded_scene(self.arm.tool(self.angles), self._world.task)
            scenes = new_scene(xy(scenes["tool"]), object_of(held), xy(target_of(scenes)))
        self.table.set_scene(scenes, self.angles)

    def command(self, goal: np.ndarray) -> None:
        """A position command for the left arm: ``goal``, in radians. It is lost unless the motors are on."""
        if self.enabled and not self.troubles.cuff:
            self.joints.command(goal)

    def set_enabled(self, on: bool) -> None:
        """Turn the motors ``on`` or off. A stopped robot stays off."""
        if not self.troubles.deaf:
            self.enabled = on and not self.stopped

    def stop(self) -> None:
        """As the e-stop does. It lasts until ``reset``."""
        self.stopped = True
        self.enabled = False

    def reset(self) -> None:
        """Clear a stop, if the button is up. The motors are then off."""
        self.stopped = self.troubles.estop
        self.enabled = False

    def tick(self) -> None:
        """Let one tick pass."""
        if self.troubles.estop:
            self.stop()
        before = self.angles
        if not self.enabled:
            self._sink()
        elif self.troubles.cuff:
            self.joints.let_go(self.angles)
        else:
            self._left_to_sink = _SINKING
            self.joints.tick(self.angles)
            if not self.troubles.blocked:
                self.angles = self._borne_by_table(self._given_way(self.joints.angles))
        velocity = (self.angles - before) / TICK
        self._acceleration = (velocity - self._velocity) / TICK
        self._velocity = velocity
        if velocity.any():
            self.table.move_to(self.angles)

    def read(self) -> Readings:
        """The encoders and the torque sensors, now."""
        efforts = np.zeros(len(self.angles))
        if self.troubles.efforts:
            acceleration = np.zeros(len(efforts)) if self.troubles.blocked else self._acceleration
            efforts += _WEIGHT_BORNE * self.arm.torques(self.angles, acceleration)
            deflection = self.joints.angles - self.angles + self.traits.friction * np.sign(self._velocity)
            efforts += _STIFFNESS * deflection
            efforts += self._rng.normal(0, _EFFORT_NOISE)
        others = {name: 0.0 for name in self.arm.others if "gripper" not in name}
        others.update(zip(self._right_names, encoder_readings(self._right, self._rng).tolist()))
        return Readings(encoder_readings(self.angles, self._rng), efforts, others)

    def _drawn_scene(self) -> np.ndarray:
        scenes = draw_scenes(1, self._world.task, self._world.scenes, self._scene_rng)
        place(scenes["tool"], self.arm.tool(self.angles)[:2])
        return scenes

    def _sink(self) -> None:
        drop = self._left_to_sink * TICK / _SINKING_SECONDS
        self._left_to_sink = self._left_to_sink - drop
        self._right = self._right + drop
        if self.arm.clearance(self.angles + drop) >= 0 and not self.troubles.blocked:
            self.angles = self.angles + drop
        self.joints.let_go(self.angles)

    def _given_way(self, angles: np.ndarray) -> np.ndarray:
        """The joints' springs give to the load on the tool."""
        if not any(self.troubles.load):
            return angles
        return angles + self.arm.tool_jacobian(angles).T @ self.troubles.load / _STIFFNESS

    def _borne_by_table(self, angles: np.ndarray) -> np.ndarray:
        """The joints' springs give until the fork is no longer in the table."""
        depth = -self.arm.clearance(angles)
        if depth <= 0:
            return angles
        self.touches += 1
        rise = self.arm.tool_jacobian(angles)[2]
        give = rise / _STIFFNESS
        return angles + give * depth / (rise @ give)
