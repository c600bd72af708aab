import numpy as np
import pytest

from baxter_push.robot.faults import Fault, MotionError
from baxter_push.robot.kinematics import TABLE_R_HAND, Arm
from baxter_push.robot.mover import Mover
from baxter_push.robot.planning import IkPlanner, Trajectory
from baxter_push.robot.safety import Safety

UNTUCKED = (-0.08, -1.0, -1.19, 1.94, 0.67, 1.03, -0.5)
NEUTRAL = (0.0, -0.55, 0.0, 0.75, 0.0, 1.26, 0.0)


class Recorder:
    """A driver that always stops 2 mm short."""

    def __init__(self, joints, error=0.0):
        self.at = np.array(joints)
        self.error = error
        self.sent = []

    def joints(self):
        return self.at

    def follow(self, trajectory, watch):
        self.sent.append(trajectory)
        self.at = trajectory.joints[-1] + (self.error, 0, 0, 0, 0, 0, 0)


def unwatched(_):
    pass


def test_the_posture_is_over_the_middle_of_the_table_under_both_spellings(arm, config):
    real = Arm(arm.urdf.replace("left_hand_link", "left_hand"), config.task, config.robot)
    for each in (arm, real):
        assert each.tool(np.array(config.robot.posture)) == pytest.approx([0, 0.285, 0.0277], abs=2e-4)


def test_the_whole_surface_is_reached_well_within_the_limits(arm):
    for tool in [np.array([x, y, 0]) for x in np.linspace(-0.15, 0.15, 5) for y in np.linspace(0, 0.5, 6)]:
        joints = arm.working_joints(tool)
        assert arm.tool(joints) == pytest.approx(tool, abs=1e-6) and joints[2] == -0.5
        assert min((joints - arm.lower).min(), (arm.upper - joints).min()) > 0.3


def test_errors_do_not_add_up_and_every_trajectory_is_sound(arm, task, rng):
    driver = Recorder(UNTUCKED, error=0.003)
    mover = Mover(arm, IkPlanner(arm), driver, task)
    wanted = np.array([0, 0.03])
    mover.home(None, unwatched)
    for action in rng.permutation([0, 1, 2, 3, 4] * 10):
        wanted = wanted + task.moves[action]
        assert mover.push(action, unwatched)[1][:2] == pytest.approx(wanted, abs=0.003)
    for times, joints in driver.sent:
        assert (np.diff(times) > 0).all() and (
            np.abs(np.diff(joints, axis=0)).max(axis=1) / np.diff(times)
        ).max() <= 0.7501


def test_a_zero_length_move_has_increasing_times(arm):
    assert (np.diff(Trajectory.along(np.zeros((2, 7)), 0.0, arm.robot).times) > 0).all()


@pytest.mark.parametrize("start", [UNTUCKED, NEUTRAL, (0.1, 0.45, 0.0)], ids=["untucked", "neutral", "on the table"])
def test_homing_moves_sideways_only_above_the_cubes(arm, task, start):
    driver = Recorder(start if len(start) == 7 else arm.working_joints(np.array(start)))
    assert Mover(arm, IkPlanner(arm), driver, task).home(None, unwatched)[1] == pytest.approx([0, 0.03, 0], abs=1e-5)
    tools = np.array([arm.tool(joints) for trajectory in driver.sent for joints in trajectory.joints])
    sideways = np.linalg.norm(np.diff(tools[:, :2], axis=0), axis=1) > 1e-4
    assert sideways.any() and tools[1:][sideways, 2].min() > task.cube


def test_an_arm_that_was_moved_by_hand_must_be_homed_again(arm, task):
    driver = Recorder(UNTUCKED)
    mover = Mover(arm, IkPlanner(arm), driver, task)
    mover.home(None, unwatched)
    driver.at = arm.working_joints(np.array([0.05, 0.1, 0]))
    driver.sent = []
    with pytest.raises(MotionError, match="was moved") as raised:
        mover.push(2, unwatched)
    assert raised.value.fault == Fault.NOT_HOMED and not driver.sent


def test_a_plan_that_stops_short_moves_nothing(arm, task):
    class Short(IkPlanner):
        def line(self, *arguments):
            return super().line(*arguments)[:-1]

    driver = Recorder(arm.working_joints(np.array([0, 0.1, 0])))
    mover = Mover(arm, Short(arm), driver, task)
    mover.placed(driver.at)
    with pytest.raises(MotionError) as raised:
        mover.push(2, unwatched)
    assert raised.value.fault == Fault.PARTIAL_PLAN and not driver.sent


def test_unsafe_trajectories_are_refused(arm, task):
    start = arm.working_joints(np.array([0.1, 0.2, 0]))

    def to(*tool):
        return Trajectory.along(IkPlanner(arm).line(start, np.array(tool), TABLE_R_HAND), 0.05, arm.robot)

    fine = to(0.1, 0.25, 0)
    spun = Trajectory.along(np.array([start, start + (0, 0, 0, 0, 0, 0, 5)]), 0, arm.robot)
    Safety(arm, task).check(fine, start, pushing=True)
    for trajectory, pushing, told in [
        (fine._replace(times=fine.times / 20), True, "rad/s"),
        (fine._replace(times=0 * fine.times), True, "times"),
        (fine._replace(joints=fine.joints + 0.1), True, "start"),
        (spun, False, "left_w2 would pass its limit"),
        (to(0.17, 0.2, 0), True, "work-surface"),
        (to(0.1, 0.2, -0.01), True, "height"),
        (to(0.1, 0.2, -0.01), False, "touch the table"),
        (fine, False, "sweep"),
    ]:
        with pytest.raises(MotionError, match=told):
            Safety(arm, task).check(trajectory, start, pushing)


def test_a_home_that_is_refused_at_the_last_moment_leaves_the_arm_homed(arm, task):
    def stop(_):
        raise MotionError(Fault.STOPPED, "")

    mover = Mover(arm, IkPlanner(arm), Recorder(UNTUCKED), task)
    mover.home(None, unwatched)
    with pytest.raises(MotionError):
        mover.home((0.1, 0.2), stop)
    mover.home(None, unwatched)
    assert mover.push(2, unwatched).tool == pytest.approx([0, 0.04, 0], abs=1e-5)
