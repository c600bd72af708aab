"""The built-in simulator as a cell's table."""

from __future__ import annotations

import numpy as np

from baxter_push.cell.interface import GroundTruth
from baxter_push.robot.kinematics import Arm
from baxter_push.robot.mover import Watch
from baxter_push.robot.planning import Trajectory
from baxter_push.sim import kinect
from baxter_push.sim.labs import Lab
from baxter_push.sim.physics import Pusher
from baxter_push.sim.room_viewer import viewer_for
from baxter_push.sim.settings import WorldSettings
from baxter_push.task.limits import require_unturned_fork
from baxter_push.task.scene import loaded_scene, place, xy


class BuiltinTable:
    """A simulated table, and the Driver of an arm that follows every trajectory exactly.

    Args:
        arm: Its kinematics.
        lab: What the Kinect sees round the task.
        world: The task, its physics and how pictures vary.
        rng: Draws the appearances.

    Attributes:
        scenes: The ground truth, shape (1,).
        collided: Whether an obstacle has been touched since the scene was set.
        untouched: Whether the arm has stood still since then.
    """

    def __init__(self, arm: Arm, lab: Lab, world: WorldSettings, rng: np.random.Generator) -> None:
        self._arm = arm
        self._lab = lab
        self._geometry = world.task
        self._pusher = Pusher(world.task, world.physics)
        self._viewer = viewer_for(1, world, rng)
        self._joints = np.array(arm.robot.posture)
        warm_up = loaded_scene(np.zeros(2), world.task)  # Compiles the kernels now, and not in mid-move.
        self._pusher.push(warm_up, np.zeros((1, 2)))
        self._viewer.pictures(warm_up)

    def set_scene(self, scenes: np.ndarray, joints: np.ndarray) -> None:
        """Lay out a scene, with a new appearance.

        Args:
            scenes: Shape (1,).
            joints: The angles that the arm jumps to, in radians.

        Raises:
            InputError: If the fork is turned.
        """
        require_unturned_fork(scenes, "the simulated arm")
        self.scenes = scenes.copy()
        self.collided = False
        self.untouched = True
        self._joints = joints
        self._viewer.renew(np.ones(1, bool))

    def joints(self) -> np.ndarray:
        """The arm's angles, in radians."""
        return self._joints

    def follow(self, trajectory: Trajectory, watch: Watch) -> None:
        """Move through every sample of a trajectory, as fast as that can be computed.

        Args:
            trajectory: It starts where the arm is.
            watch: Is told the share done before each sample, and may raise to halt the move.
        """
        last = len(trajectory.joints) - 1
        for index in range(1, last + 1):
            watch(index / last)
            self.move_to(trajectory.joints[index], stopping=index == last)

    def move_to(self, joints: np.ndarray, stopping: bool = False) -> None:
        """Take the tool in a straight line to where ``joints`` have it. Above the cubes, it touches nothing.

        Args:
            joints: In radians.
            stopping: Whether the tool stops there, so that what it was pushing slides on.
        """
        tool = self._arm.tool(joints)
        self._joints = joints
        self.untouched = False
        self.collided |= bool(self._viewer.shows_hand(np.arange(1))[0])
        fork_underside = tool[2] + self._geometry.fork.height[0]
        if fork_underside < self._geometry.cube:
            touched = self._pusher.push(self.scenes, tool[:2] - xy(self.scenes["tool"]), stopping)
            self.collided |= bool(touched[0])
        else:
            place(self.scenes["tool"], tool[:2])

    def ground_truth(self) -> GroundTruth:
        """What is on it now."""
        return GroundTruth(self.scenes.copy(), self.collided, self.untouched)

    def picture(self) -> np.ndarray:
        """The camera's RGB picture."""
        return self._viewer.pictures(self.scenes)[0]

    def depth(self) -> tuple[np.ndarray, np.ndarray]:
        """The Kinect's exact depth and colour pictures."""
        return kinect.trace(*kinect.solids_of(self.scenes[0], self._geometry, self._lab))
