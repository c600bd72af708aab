"""The driver's own logic, which needs no SDK."""

import numpy as np
import pytest

from baxter_push.motion.camera_watch import CameraWatch
from baxter_push.motion.faults import Fault, MotionError
from baxter_push.motion.kinematics import TABLE_R_HAND
from baxter_push.motion.planning import IkPlanner, Trajectory
from baxter_push.motion.streaming import RobotState, StreamingDriver


class Link:
    """It follows its commands, until the third brings ``trouble``."""

    def __init__(self, joints, trouble):
        self.now, self.trouble, self.commands = RobotState(joints, 0, 0, 0, True, False, False), trouble, []

    def state(self):
        return self.now

    def command(self, joints):
        self.commands.append(joints)
        if len(self.commands) < 3 or self.trouble != "blocked":
            self.now = self.now._replace(joints=joints)
        if len(self.commands) == 3 and isinstance(self.trouble, dict):
            self.now = self.now._replace(**self.trouble)


def follow(arm, trouble, watch=lambda _: None, length=0.01):
    start = arm.working_joints(np.array([0, 0.2, 0]))
    path, link = IkPlanner(arm).line(start, np.array([0, 0.2 + length, 0]), TABLE_R_HAND), Link(start, trouble)
    try:
        StreamingDriver(link, arm).follow(Trajectory.along(path, length, arm.robot), watch)
    except MotionError as error:
        return link, error.fault
    return link, Fault.NONE


def test_it_arrives(arm):
    link, fault = follow(arm, None)
    assert fault == Fault.NONE and arm.tool(link.now.joints) == pytest.approx([0, 0.21, 0], abs=1e-5)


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
    assert fault == Fault.BLOCKED and (link.commands[-1] == link.now.joints).all()
    assert max(arm.tool(joints)[1] for joints in link.commands) < 0.2 + 0.026


def test_a_stop_holds_the_arm_where_it_is(arm):
    def stop(progress):
        if progress > 0.45:
            raise MotionError(Fault.STOPPED, "")

    link, fault = follow(arm, None, stop)
    assert fault == Fault.STOPPED and len(link.commands) == 5 and (link.commands[-1] == link.commands[-2]).all()


def test_a_frozen_or_covered_camera(rng, monkeypatch):
    clock, watch = [0.0], CameraWatch(0.5)
    monkeypatch.setattr("time.monotonic", lambda: clock[0])
    view = np.zeros((480, 640, 3), np.uint8)
    view[200:240, 300:340] = 200
    watch.see(view)
    watch.check()
    clock[0] = 0.6
    watch.see(view.copy())
    with pytest.raises(MotionError, match="no new picture"):
        watch.check()
    watch.see(rng.integers(0, 12, view.shape, np.uint8))
    with pytest.raises(MotionError, match="covered"):
        watch.check()
