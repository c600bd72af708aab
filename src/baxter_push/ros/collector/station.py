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
from baxter_push.ros.node import leave_with_master, node_config, policy_param, text_param
from baxter_push.ros.operator import ServiceOperator
from baxter_push.sim_to_real.transferring import simulation_policy

_LAYOUT_STREAM = 3000  # Keeps the stand-in's random numbers apart from others of the same seed.


class Station:
    """The collector node's connection to a cell, set up from the node's parameters.

    Attributes:
        config: The settings.
        policy_path: The policy file that was named, or None for the shipped policy.
        policy: That policy, for the cell's camera.
        person: The operator at the terminal, who is told of progress even when a stand-in does the work.
        cell: The cell.
        lab: The name of the stand-in lab, or "" for any other table.
    """

    def __init__(self) -> None:
        self.config = node_config(seed="seed")
        self.policy_path = policy_param()
        self.policy = simulation_policy(self.policy_path, self.config)
        self.person = ServiceOperator()
        self.cell = CellClient(text_param("cell_namespace"), self.config.task)
        if not self.cell.simulated:
            self.policy = self.policy.for_camera(self.config.robot.camera_field_of_view)
        self.lab = self.cell.facts["lab"] if self.cell.facts["cell"] == "gazebo" else ""
        rospy.Service("stop", Trigger, self._stop)
        leave_with_master(lambda: self.cell.halt(MotionError(Fault.LINK_LOST, "the ROS master has gone")))
        rospy.on_shutdown(lambda: self.cell.halt(MotionError(Fault.STOPPED, "interrupted; finished work is kept")))

    def operator(self, stream: int) -> Operator:
        """The person or, in a simulated cell, a stand-in.

        Args:
            stream: Which of the seed's random streams the stand-in draws layouts from.
        """
        if not self.cell.simulated:
            return self.person
        rng = np.random.default_rng([self.config.seed, _LAYOUT_STREAM, stream])
        return StandInOperator(self.cell, self.config.world, rng)

    @property
    def table_origin(self) -> tuple[float, float, float]:
        """The table frame's origin in the robot's base, at its measured height if the cell has one."""
        x, y, z = self.cell.table.get("origin", self.config.robot.table_origin)
        return x, y, z

    def await_go(self, purpose: str) -> None:
        """Ask before the first move, since a launch alone never moves a real arm.

        Args:
            purpose: What the arm will move for, as a verb and its object.

        Raises:
            InputError: If the operator declines.
        """
        question = f"The arm will go home to {purpose}. Clear the near edge"
        if not self.cell.simulated and not self.person.approves(question):
            raise InputError("the operator declined")
        self.cell.prepare_rehearsal(self.person.say)

    def _stop(self, _: Any) -> TriggerResponse:
        self.person.interrupt()
        return self.cell.answer_stop("stopped by the stop service; finished work is kept")
