"""The built-in table as a cell, with no ROS."""

import numpy as np

from baxter_push.cell.builtin_table import BuiltinTable
from baxter_push.cell.operator import StandInOperator
from baxter_push.perception.clouds import valid_cloud
from baxter_push.robot.kinematics import Arm
from baxter_push.robot.model import baxter_urdf
from baxter_push.robot.mover import Mover
from baxter_push.robot.planning import IkPlanner
from baxter_push.sim import kinect
from baxter_push.sim.labs import lab_named
from baxter_push.task.generation import draw_scenes
from baxter_push.task.scene import xy


class LocalCell:
    def __init__(self, config):
        self.rng, self.arm = np.random.default_rng(0), Arm(baxter_urdf(), config.task, config.robot)
        self.table = BuiltinTable(self.arm, lab_named("plain", config.task), config.world, self.rng)
        self.mover = Mover(self.arm, IkPlanner(self.arm), self.table, config.task)
        self.operator = StandInOperator(self, config.world, self.rng)
        self.picture = self.table.picture
        self.ever_collided = False
        self.set_scene(draw_scenes(1, config.task, config.scenes, self.rng))

    def set_scene(self, scenes):
        joints = self.arm.working_joints(np.append(xy(scenes["tool"]), 0.0))
        self.table.set_scene(scenes, joints)
        self.mover.placed(joints)

    def ground_truth(self):
        return self.table.ground_truth()

    def cloud(self):
        return valid_cloud(*kinect.measure(*self.table.depth(), self.rng))

    def refresh(self):
        return self.mover.whereabouts()[:2]

    def push(self, action):
        tool = self.mover.push(action, lambda _: None)[1][:2]
        self.ever_collided |= self.table.collided
        return tool

    def home(self, position=None):
        return self.mover.home(position, lambda _: None)[1][:2]
