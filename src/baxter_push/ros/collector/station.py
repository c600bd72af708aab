"""What the collector's jobs share: the cell, whoever operates it, and ways to stop."""

from __future__ import annotations

from typing import Any

import numpy as np
import rospy
from std_srvs.srv import Trigger, TriggerResponse

from baxter_push.cell.operator import Operator, StandInOperator
from baxter_push.errors import InputError
from baxter_push.robot.faults import Fault, MotionError
from baxter_push.ros.cell_client import CellClient
from baxter_push.ros.node import leave_with_master, node_config, path_param, text_param
from baxter_push.ros.operator import ServiceOperator
from baxter_push.sim_to_real.transferring import simulation_policy


class Station:
    def __init__(self) -> None:
        self.config = config = node_config(seed="seed")
        self.policy = simulation_policy(path_param("policy"), config)
        self.person, self.cell = ServiceOperator(), CellClient(text_param("cell_namespace"), config.task)
        if not self.cell.simulated:
            self.policy = self.policy.for_camera(config.robot.camera_field_of_view)
        self.lab = self.cell.facts["lab"] if self.cell.facts["cell"] == "gazebo" else ""
        rospy.Service("stop", Trigger, self._stop)
        leave_with_master(lambda: self.cell.halt(MotionError(Fault.LINK_LOST, "the ROS master has gone")))
        rospy.on_shutdown(lambda: self.cell.halt(MotionError(Fault.STOPPED, "interrupted; finished work is kept")))

    def operator(self, stream: int) -> Operator:
        """The person or, in a simulated cell, a stand-in who draws layouts from this random ``stream``."""
        rng = np.random.default_rng([self.config.seed, 3000, stream])
        return StandInOperator(self.cell, self.config.world, rng) if self.cell.simulated else self.person

    @property
    def table_origin(self) -> tuple[float, float, float]:
        """The table frame's origin in the robot's base, at its measured height if the cell has one."""
        x, y, z = self.cell.table.get("origin", self.config.robot.table_origin)
        return x, y, z

    def await_go(self, purpose: str) -> None:
        """A launch alone never moves a real arm. ``purpose`` says what it will move for."""
        question = f"The arm will go home to {purpose}. Clear the near edge"
        if not self.cell.simulated and not self.person.approves(question):
            raise InputError("the operator declined")
        self.cell.prepare_rehearsal(self.person.say)

    def _stop(self, _: Any) -> TriggerResponse:
        self.person.interrupt()
        if self.cell.halt(MotionError(Fault.STOPPED, "stopped by the stop service; finished work is kept")):
            return TriggerResponse(True, "stopped")
        return TriggerResponse(False, "the cell has not confirmed the stop; press the e-stop if the arm moves")
