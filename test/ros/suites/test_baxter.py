"""The Baxter driver against a fake robot that is made to go wrong; through the real SDK, if that is sourced."""

import subprocess
import sys
import time

import actionlib
import numpy as np
import pytest
import rospy
from baxter_push.msg import PushAction, PushActionResult, PushGoal
from baxter_push.srv import RunPolicy
from launching import CONFIG, call, fake_baxter, launch, mend
from std_srvs.srv import Trigger
from waiting import until
from watching import RUN, episode_under_way, held, silent, wait_for_motion

from baxter_push.rehearsal.robot import MIRRORED, UNTUCKED, Troubles
from baxter_push.robot.faults import Fault, MotionError
from baxter_push.ros import processes
from baxter_push.ros.cell_client import CellClient
from baxter_push.task.scene import object_of, xy


@pytest.fixture(scope="class")
def fake():
    with fake_baxter() as robot:
        yield robot


class TestOneLaunch:
    @pytest.fixture(scope="class")
    def launched(self, fake):
        with launch("run_policy", cell="baxter") as started:
            cell = started.cell("baxter")
            rospy.wait_for_service(RUN, 60)
            yield cell

    @pytest.fixture
    def cell(self, launched, fake):
        mend(fake)
        launched.home()
        fake.lay_out()
        time.sleep(0.2)  # For the camera's buffered frames.
        return launched

    def test_nothing_moves_until_asked_and_a_push_needs_enabling_and_homing(self, launched, fake):
        assert call(RUN, RunPolicy).outcome == "disabled"
        assert call("/baxter_push/baxter/enable", Trigger).success
        with pytest.raises(MotionError) as raised:
            launched.push(2)
        assert raised.value.fault == Fault.NOT_HOMED
        assert not fake.commands and fake.robot.joints.speed_ratio == 0.3
        assert launched.facts["sdk"] == processes.importable("baxter_interface")

    def test_homing_passes_over_the_cubes(self, cell, fake):
        cell.home((0.0, 0.47))
        fake.lay_out()
        before = fake.robot.table.scenes.copy()
        cell.home()
        assert not fake.robot.table.collided and not fake.robot.touches
        assert xy(object_of(fake.robot.table.scenes)) == pytest.approx(xy(object_of(before)))

    def test_the_pose_holds_between_moves(self, cell, fake):
        before = fake.robot.arm.tool(fake.robot.angles)
        time.sleep(1.5)
        assert fake.robot.arm.tool(fake.robot.angles) == pytest.approx(before, abs=0.0005)

    def test_a_way_past_the_other_arm_is_checked_against_where_that_arm_is(self, cell, fake):
        with fake.lock:
            fake.robot.place_arms(right=np.array([0.8, -0.75, 0.6, 1.6, -0.6, 0.9, 0.0]))
        time.sleep(0.2)
        since = time.monotonic()
        try:
            with pytest.raises(MotionError, match=r"right_|MoveIt solved"):
                cell.home((0.1, 0.0))
            assert fake.last_change < since
        finally:
            with fake.lock:
                fake.robot.place_arms(right=MIRRORED * UNTUCKED)

    @pytest.mark.parametrize(
        ("trouble", "outcome", "word", "afterwards"),
        [
            ({"blocked": True}, "blocked", "blocked", held),
            ({"estop": True}, "estop", "e-stop", silent),
            ({"cuff": True}, "cuff", "cuff", silent),
            ({"silent": True}, "stale_state", "joint states", silent),
            ({"skew": 2.0}, "clock_skew", "2.0 s", silent),
            ({"camera": "frozen"}, "camera_frozen", "camera", held),
            ({"camera": "off"}, "camera_frozen", "camera", held),
            ({"camera": "covered"}, ("camera_covered", "blind"), "camera", held),
            ({"camera_skew": 3600}, "clock_skew", "stamps", held),
            ({"camera_skew": -3600}, "clock_skew", "stamps", held),
            ({"camera_skew": 1e12}, "clock_skew", "are zero", held),
        ],
        ids=lambda value: str(value) if isinstance(value, dict) else "",
    )
    def test_each_fault_halts_the_arm_and_says_why(self, cell, fake, trouble, outcome, word, afterwards):
        with episode_under_way(fake) as pending:
            fake.robot.troubles = Troubles(**trouble)
            answer = pending.result(5)
        assert not answer.success and answer.outcome in np.atleast_1d(outcome) and word in answer.message
        assert afterwards(fake) and fake.resets == 0

    def test_motors_that_are_turned_off_end_the_episode(self, cell, fake):
        with episode_under_way(fake) as pending:
            fake.robot.set_enabled(False)
            answer = pending.result(5)
        assert answer.outcome == "disabled" and "enable" in answer.message
        assert silent(fake) and not fake.robot.enabled

    def test_with_no_joint_states_nothing_is_sent(self, cell, fake):
        fake.robot.troubles.silent = True
        time.sleep(0.3)
        count = len(fake.commands)
        with pytest.raises(MotionError, match="joint states"):
            cell.push(2)
        assert len(fake.commands) == count

    def test_after_a_blocked_push_the_next_starts_from_where_the_tool_is(self, cell, fake):
        start = cell.refresh()
        fake.robot.troubles.blocked = True
        with pytest.raises(MotionError, match="blocked"):
            cell.push(0)
        fake.robot.troubles.blocked = False
        time.sleep(0.3)
        assert cell.push(0) == pytest.approx(start + (-0.01, 0), abs=0.005)

    @pytest.mark.parametrize("service", ["/baxter_push/stop", "/baxter_push/baxter/stop"])
    @pytest.mark.parametrize("between_pushes", [False, True])
    def test_stop(self, cell, fake, service, between_pushes):
        with episode_under_way(fake) as pending:
            until(lambda: (time.monotonic() - fake.last_change > 0.35) == between_pushes)
            assert call(service, Trigger).success
            assert pending.result(5).outcome == "stopped"
        assert held(fake)

    def test_cancelling_pre_empts_in_mid_move(self, cell, fake):
        client = actionlib.SimpleActionClient("/baxter_push/baxter/push", PushAction)
        assert client.wait_for_server(rospy.Duration(10))
        client.send_goal(PushGoal(0))
        wait_for_motion(fake)
        client.cancel_goal()
        assert client.wait_for_result(rospy.Duration(5))
        assert client.get_state() == actionlib.GoalStatus.PREEMPTED
        assert client.get_result().move.fault == Fault.PREEMPTED

    @pytest.mark.parametrize("service", [[RUN], ["/baxter_push/baxter/home", "[0.1, 0.4]"]], ids=["episode", "home"])
    def test_a_dead_caller_halts_the_arm(self, cell, fake, service):
        caller = subprocess.Popen(["rosservice", "call", *service])
        wait_for_motion(fake)
        caller.kill()
        caller.wait()
        assert held(fake)
        time.sleep(0.5)
        assert held(fake)

    def test_a_dead_action_client_halts_the_arm(self, cell, fake):
        script = (
            "import actionlib, rospy; from baxter_push.msg import *; rospy.init_node('doomed');"
            "c = actionlib.SimpleActionClient('/baxter_push/baxter/push', PushAction);"
            "c.wait_for_server(); c.send_goal(PushGoal(0)); rospy.spin()"
        )
        results = []
        listener = rospy.Subscriber("/baxter_push/baxter/push/result", PushActionResult, results.append)
        client = subprocess.Popen([sys.executable, "-c", script])
        wait_for_motion(fake)
        client.kill()
        client.wait()
        assert until(lambda: results, 5)[0].result.move.fault == Fault.CLIENT_LOST
        listener.unregister()

    def test_a_slow_consumer_still_gets_new_pictures(self, cell):
        for _ in range(6):
            time.sleep(0.25)
            cell.picture()
            assert (rospy.Time.now() - cell.last_picture.header.stamp).to_sec() < 0.25

    def test_a_camera_that_slows_down_never_passes_off_a_buffered_frame_as_fresh(self, cell, fake):
        fake.robot.troubles.camera = "slow"
        time.sleep(0.6)
        fake.robot.troubles.camera_gain = (1.0, 1.0, 0.0)
        cell.refresh()
        assert cell.picture()[..., 2].mean() < 5

    def test_a_cell_that_does_not_say_it_is_simulated_is_real(self, cell):
        facts = rospy.get_param("/baxter_push/baxter/ready")
        rospy.set_param("/baxter_push/baxter/ready", {"cell": "sawyer"})
        try:
            assert not CellClient("/baxter_push/baxter", CONFIG.task).simulated
        finally:
            rospy.set_param("/baxter_push/baxter/ready", facts)

    def test_enabling_never_clears_an_estop_and_tries_once(self, cell, fake):
        fake.robot.troubles.estop = True
        time.sleep(0.1)
        assert "e-stop" in call("/baxter_push/baxter/enable", Trigger).message
        fake.robot.troubles = Troubles(deaf=True)
        time.sleep(0.1)
        assert "set_super_reset" in call("/baxter_push/baxter/enable", Trigger).message and fake.resets == 0
        subprocess.run(["rostopic", "pub", "-1", "/robot/set_super_reset", "std_msgs/Empty"], check=True)
        answer = call("/baxter_push/baxter/enable", Trigger)
        assert not answer.success and "e-stop" in answer.message and "network" in answer.message
        fake.robot.troubles.deaf = False
        assert call("/baxter_push/baxter/enable", Trigger).success
        assert fake.resets == 1
