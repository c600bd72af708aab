"""The driver on fake robots, with no ROS, on a simulated clock."""

import numpy as np
import pytest

from baxter_push.cell.camera_watch import CameraWatch
from baxter_push.rehearsal.joints import Joints
from baxter_push.rehearsal.offline import OfflineCell
from baxter_push.rehearsal.robot import MIRRORED, UNTUCKED
from baxter_push.rehearsal.traits import draw_traits
from baxter_push.research.rehearsing import (
    behind_when_blocked,
    homes_from_untucked,
    new_launch,
    push_errors,
    ready_cell,
)
from baxter_push.robot.faults import Fault, MotionError
from baxter_push.robot.planning import PERIOD

BY_LAG = sorted(range(1, 60), key=lambda seed: draw_traits(seed).lag)
ROBOTS = {"recorded": 0, "quickest": BY_LAG[0], "slowest": BY_LAG[-1]}


@pytest.fixture(params=ROBOTS.values(), ids=ROBOTS)
def any_cell(config, request):
    cell = ready_cell(config, request.param)
    cell.home()
    return cell


@pytest.fixture
def cell(config):
    cell = ready_cell(config, 0)
    cell.home()
    return cell


def once_under_way(cell, react, share=0.3):
    def watch(progress):
        if progress > share:
            cell.watch = lambda _: None
            react()

    cell.watch = watch


def tool(cell):
    return cell.robot.arm.tool(cell.robot.angles)


def test_it_measures_each_joints_lag_and_friction(any_cell):
    servo = any_cell.driver.servo
    traits = any_cell.robot.traits
    assert servo.delay + servo.time_constant == pytest.approx(traits.delay + traits.time_constant, abs=0.03)
    assert servo.friction == pytest.approx(traits.friction, abs=0.001)


@pytest.mark.parametrize("seed", ROBOTS.values(), ids=ROBOTS)
def test_a_new_launch_homes_from_the_untucked_pose(config, seed):
    assert homes_from_untucked(config, seed, ready_cell(config, seed))


def test_a_push_is_reported_at_rest_within_2_mm_and_never_dips(any_cell, config, rng):
    clearances = []
    any_cell.link.on_tick = lambda: clearances.append(any_cell.robot.arm.clearance(any_cell.robot.angles))
    error, further = push_errors(any_cell, config, 30, rng).max(axis=0)
    assert error < 0.002 and further < 0.001 and min(clearances) > 0.002


class SpringyJoints(Joints):
    """Each link rings at 4 Hz on its joint's spring, which the driver's model knows nothing of."""

    def let_go(self, angles):
        super().let_go(angles)
        self.motors = angles
        self.speeds = 0 * angles

    def tick(self, measured):
        links = self.angles
        self.angles = self.motors
        rate = 2 * np.pi * 4
        super().tick(measured)
        self.motors = self.angles
        for _ in range(5):
            self.speeds = self.speeds + 0.002 * (rate**2 * (self.motors - links) - 0.6 * rate * self.speeds)
            links = links + 0.002 * self.speeds
        self.angles = links


def test_an_arm_unlike_the_drivers_model_is_still_driven_within_2_mm(config, rng, monkeypatch):
    monkeypatch.setattr("baxter_push.rehearsal.robot.Joints", SpringyJoints)
    cell = ready_cell(config, 0)
    assert push_errors(cell, config, 25, rng)[:, 0].max() < 0.002 and not cell.robot.touches


def test_no_command_changes_faster_than_the_joint_speed(any_cell, config):
    any_cell.link.commands.clear()
    any_cell.home((0.14, 0.49))
    for action in (0, 4, 0, 0):
        any_cell.push(action)
    assert np.abs(np.diff(any_cell.link.commands, axis=0)).max() / PERIOD <= config.robot.joint_speed + 1e-6


def test_a_step_with_the_recorded_lag_takes_under_800_ms_of_the_robots_time(cell):
    started = cell.link.now()
    for action in [0, 1, 2, 3, 4] * 4:
        cell.push(action)
        cell.picture()
    assert (cell.link.now() - started) / 20 < 0.8


@pytest.mark.parametrize("efforts", [True, False], ids=["efforts", "no efforts"])
def test_an_arm_that_is_held_is_blocked_within_15_mm(any_cell, efforts, rng):
    any_cell.robot.troubles.efforts = efforts
    for action in range(5):
        any_cell.home()
        assert behind_when_blocked(any_cell, lambda: any_cell.push(action), rng.uniform(0, 0.004)) < 0.015  # noqa: B023
    for after in (0, 0.03, 0.2):
        any_cell.home()
        assert behind_when_blocked(any_cell, lambda: any_cell.home((0.1, 0.45)), after) < 0.015


@pytest.mark.parametrize("seed", ROBOTS.values(), ids=ROBOTS)
@pytest.mark.parametrize("after", [0, 0.05, 0.09, 0.1, 0.11, 0.125, 0.14])
def test_so_is_one_whose_lag_is_not_yet_known(config, seed, after):
    cell = OfflineCell(config.world, config.robot, seed, table=draw_traits(seed).table)
    cell.robot.place_arms(cell.robot.arm.working_joints(np.array([0, 0.03, 0.003])))
    cell.robot.troubles.efforts = False
    cell.wait(0.02)
    cell.robot.set_enabled(True)
    assert behind_when_blocked(cell, cell.home, after) < 0.015


@pytest.mark.parametrize(("seed", "after"), [(17, 0.13), (23, 0.04), (45, 0.053), (45, 0.054)])
def test_a_hold_in_the_last_slow_stroke_is_not_taken_for_lag(config, seed, after):
    cell = new_launch(config, seed, draw_traits(seed).table)
    cell.robot.troubles.efforts = False
    assert behind_when_blocked(cell, cell.home, after) < 0.015


def test_a_blocked_arm_is_not_left_pressing(cell):
    cell.robot.troubles.blocked = True
    with pytest.raises(MotionError, match="blocked"):
        cell.push(2)
    cell.wait(1)
    assert np.linalg.norm(cell.robot.arm.tool(cell.robot.joints.angles) - tool(cell)) < 0.005


def test_a_force_that_the_arm_gives_way_to_shows_in_the_efforts(cell):
    once_under_way(cell, lambda: setattr(cell.robot.troubles, "load", (0.0, 0.0, 45.0)))
    cell.arm.robot = cell.arm.robot.overlaid({"lag_limit": 0.1})
    with pytest.raises(MotionError, match="efforts show"):
        cell.home((0.0, 0.45))


@pytest.mark.parametrize(
    ("trouble", "value", "fault"),
    [
        ("estop", True, Fault.ESTOP),
        ("cuff", True, Fault.CUFF),
        ("silent", True, Fault.STALE_STATE),
        ("skew", -2, Fault.CLOCK_SKEW),
    ],
)
def test_not_one_command_follows_a_fault_even_when_it_is_over(cell, trouble, value, fault):
    def go_wrong():
        setattr(cell.robot.troubles, trouble, value)
        cell.link.sleep(PERIOD)
        cell.link.commands.clear()

    once_under_way(cell, go_wrong)
    with pytest.raises(MotionError) as raised:
        cell.push(2)
    setattr(cell.robot.troubles, trouble, type(value)())
    cell.wait(0.5)
    assert raised.value.fault == fault and not cell.link.commands


def test_holding_ends_for_good_once_someone_takes_the_cuff(cell):
    cell.robot.troubles.cuff = True
    cell.link.commands.clear()
    cell.wait(0.1)
    cell.robot.troubles.cuff = False
    cell.wait(0.5)
    assert not cell.link.commands


def test_a_stop_at_any_moment_leaves_the_arm_at_rest_and_off_the_table(any_cell, rng):
    def stop():
        any_cell.link.commands.clear()
        raise MotionError(Fault.STOPPED, "")

    for action in [0, 4, 1, 3, 2] * 3:
        once_under_way(any_cell, stop, rng.uniform(0, 0.95))
        with pytest.raises(MotionError):
            any_cell.push(action)
        stopped_at = tool(any_cell)
        any_cell.wait(1)
        assert np.linalg.norm(tool(any_cell) - stopped_at) < 0.001
        assert np.ptp(any_cell.link.commands, axis=0).max() == 0
    assert not any_cell.robot.touches


def test_the_other_arm_moving_ends_a_move(cell):
    once_under_way(cell, lambda: cell.robot.place_arms(right=MIRRORED * UNTUCKED + 0.2))
    with pytest.raises(MotionError, match=r"right_\w+ has moved"):
        cell.home((0.0, 0.45))


def test_a_frozen_or_covered_camera(rng, monkeypatch):
    clock = [0.0]
    watch = CameraWatch(0.5)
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
