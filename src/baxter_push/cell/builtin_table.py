"""The built-in simulator as a cell's table. Its arm follows every trajectory exactly."""

from __future__ import annotations

import numpy as np

from baxter_push.robot.kinematics import Arm
from baxter_push.robot.mover import Watch
from baxter_push.robot.planning import Trajectory
from baxter_push.sim import kinect
from baxter_push.sim.labs import Lab
from baxter_push.sim.physics import Pusher
from baxter_push.sim.settings import WorldSettings
from baxter_push.sim.viewer import Viewer
from baxter_push.task.scene import loaded_scene, place, xy


class BuiltinTable:
    def __init__(self, arm: Arm, lab: Lab, world: WorldSettings, rng: np.random.Generator) -> None:
        self._arm, self._lab, self._geometry = arm, lab, world.task
        self._pusher, self._viewer = Pusher(world.task, world.physics), Viewer(1, world, rng)
        self._joints = np.array(arm.robot.posture)
        rehearsal = loaded_scene(np.zeros(2), world.task)  # Compiles the kernels now, and not in mid-move.
        self._pusher.push(rehearsal, np.zeros((1, 2)))
        self._viewer.pictures(rehearsal)

    def set_scene(self, scenes: np.ndarray, joints: np.ndarray) -> None:
        self.scenes, self._joints, self.collided, self.untouched = scenes.copy(), joints, False, True
        self._viewer.renew(np.ones(1, bool))

    def joints(self) -> np.ndarray:
        return self._joints

    def follow(self, trajectory: Trajectory, watch: Watch) -> None:
        last = len(trajectory.joints) - 1
        for index in range(1, last + 1):
            watch(index / last)
            self.move_to(trajectory.joints[index], stopping=index == last)

    def move_to(self, joints: np.ndarray, stopping: bool = False) -> None:
        tool, self._joints, self.untouched = self._arm.tool(joints), joints, False
        if tool[2] + self._geometry.fork.height[0] < self._geometry.cube:
            self.collided |= bool(self._pusher.push(self.scenes, tool[:2] - xy(self.scenes["tool"]), stopping)[0])
        else:
            place(self.scenes["tool"], tool[None, :2])

    def picture(self) -> np.ndarray:
        return self._viewer.pictures(self.scenes)[0]

    def depth(self) -> tuple[np.ndarray, np.ndarray]:
        return kinect.trace(*kinect.solids_of(self.scenes[0], self._geometry, self._lab))
