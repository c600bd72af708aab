"""The driver's own commands, counted on an arm that follows them exactly."""

import numpy as np
import pytest

from baxter_push.robot.faults import Fault, MotionError
from baxter_push.robot.kinematics import TABLE_R_HAND
from baxter_push.robot.link import Clock, RobotState
from baxter_push.robot.planning import IkPlanner, Trajectory
from baxter_push.robot.streaming import StreamingDriver


class Link(Clock):
    """It follows its commands, until the third brings ``trouble``. Its clock never waits."""

    def __init__(self, joints, trouble):
        self.reported = RobotState(joints, None, {}, 0, 0, 0, True, False, False)
        self.trouble = trouble
        self.commands = []
        self.time = 0.0

    def now(self):
        return self.time

    def sleep(self, seconds):
        self.time += seconds

    def state(self):
        return self.reported

    def command(self, joints):
        self.commands.append(joints)
        if len(self.commands) < 3 or self.trouble != "blocked":
            self.reported = self.reported._replace(joints=joints)
        if len(self.commands) == 3 and isinstance(self.trouble, dict):
            self.reported = self.reported._replace(**self.trouble)


def follow(arm, trouble, length=0.01):
    start = arm.working_joints(np.array([0, 0.2, 0]))
    path = IkPlanner(arm).line(start, np.array([0, 0.2 + length, 0]), TABLE_R_HAND)
    link = Link(start, trouble)
    try:
        StreamingDriver(link, arm, link).follow(Trajectory.along(path, length, arm.robot), lambda _: None)
    except MotionError as error:
        return link, error.fault
    return link, Fault.NONE


def test_it_arrives(arm):
    link, fault = follow(arm, None)
    assert fault == Fault.NONE and arm.tool(link.reported.joints) == pytest.approx([0, 0.21, 0], abs=1e-5)


@pytest.mark.parametrize(
    ("trouble", "fault"),
    [
        ({"stopped": True}, Fault.ESTOP),
        ({"enabled": False}, Fault.DISABLED),
        ({"cuff": True}, Fault.CUFF),
        ({"joints_age": 0.3}, Fault.STALE_STATE),
        ({"status_age": 2}, Fault.STALE_STATE),
        ({"skew": -2}, Fault.CLOCK_SKEW),
    ],
)
def test_not_one_command_follows_a_fault(arm, trouble, fault):
    link, found = follow(arm, trouble)
    assert (found, len(link.commands)) == (fault, 3)


@pytest.mark.parametrize("length", [0.01, 0.1])
def test_a_blocked_arm_is_never_pressed_far_and_is_left_at_rest(arm, length):
    link, fault = follow(arm, "blocked", length=length)
    assert fault == Fault.BLOCKED and (link.commands[-1] == link.reported.joints).all()
    assert max(arm.tool(joints)[1] for joints in link.commands) < 0.2 + 0.026
