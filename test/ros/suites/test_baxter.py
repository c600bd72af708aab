"""The Baxter driver, through the real SDK, against a fake robot that is made to go wrong."""

import contextlib
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import actionlib
import numpy as np
import psutil
import pytest
import rospy
from baxter_push.msg import PushAction, PushActionResult, PushGoal
from baxter_push.ros.fake_baxter import FakeBaxter, Troubles
from baxter_push.srv import RunPolicy
from launching import CONFIG, all_gone, call, launch, needs_sdk
from std_srvs.srv import Trigger
from waiting import until

from baxter_push.motion.faults import Fault, MotionError
from baxter_push.ros import processes
from baxter_push.task.scene import xy

pytestmark = needs_sdk
RUN = "/baxter_push/run_policy"


@pytest.fixture(scope="module")
def fake():
    with contextlib.closing(FakeBaxter(CONFIG)) as robot:
        yield robot


def quiet(fake):
    """Whether no more commands come."""
    time.sleep(0.1)
    count = len(fake.commands)
    time.sleep(0.4)
    return len(fake.commands) == count


@contextlib.contextmanager
def episode_under_way(fake):
    with ThreadPoolExecutor() as pool:
        count, answer = len(fake.commands), pool.submit(call, RUN, RunPolicy)
        until(lambda: len(fake.commands) > count + 20)
        yield answer


class TestOneLaunch:
    @pytest.fixture(scope="class")
    def launched(self, fake):
        with launch("run_policy", cell="baxter", planner="ik") as started:
            cell = started.cell("baxter")
            rospy.wait_for_service(RUN, 60)
            yield cell

    @pytest.fixture
    def cell(self, launched, fake):
        fake.troubles = Troubles()
        time.sleep(0.3)
        launched.home()
        fake.lay_out()
        return launched

    def test_nothing_moves_until_asked_and_a_push_needs_homing(self, launched, fake):
        with pytest.raises(MotionError) as raised:
            launched.push(2)
        assert raised.value.fault == Fault.NOT_HOMED
        assert not fake.commands

    def test_homing_passes_over_the_cubes(self, cell, fake):
        cell.home((0.0, 0.47))
        fake.lay_out()
        before = fake.table.scenes.copy()
        cell.home()
        assert not fake.table.collided
        assert xy(fake.table.scenes["object"]) == pytest.approx(xy(before["object"]))

    @pytest.mark.parametrize(
        ("trouble", "outcome", "word"),
        [
            ({"blocked": True}, "blocked", "blocked"),
            ({"enabled": False}, "disabled", "enable"),
            ({"estop": True}, "estop", "e-stop"),
            ({"cuff": True}, "cuff", "cuff"),
            ({"silent": True}, "stale_state", "joint states"),
            ({"skew": 2.0}, "clock_skew", "2.0 s"),
            ({"camera": "frozen"}, "camera_frozen", "camera"),
            ({"camera": "off"}, "camera_frozen", "camera"),
            ({"camera": "covered"}, ("camera_covered", "blind"), "camera"),
        ],
        ids=str,
    )
    def test_each_fault_halts_the_arm_and_says_why(self, cell, fake, trouble, outcome, word):
        with episode_under_way(fake) as pending:
            fake.troubles = Troubles(**trouble)
            answer = pending.result(5)
        assert not answer.success and answer.outcome in np.atleast_1d(outcome) and word in answer.message
        assert quiet(fake) and fake.resets == 0

    def test_with_no_joint_states_nothing_is_sent(self, cell, fake):
        fake.troubles.silent = True
        time.sleep(0.3)
        count = len(fake.commands)
        with pytest.raises(MotionError, match="joint states"):
            cell.push(2)
        assert len(fake.commands) == count

    def test_after_a_blocked_push_the_next_starts_from_where_the_tool_is(self, cell, fake):
        start, fake.troubles.blocked = cell.refresh(), True
        with pytest.raises(MotionError, match="blocked"):
            cell.push(0)
        fake.troubles.blocked = False
        time.sleep(0.3)
        assert cell.push(0) == pytest.approx(start + (-0.01, 0), abs=0.005)

    @pytest.mark.parametrize("service", ["/baxter_push/stop", "/baxter_push/baxter/stop"])
    @pytest.mark.parametrize("between_pushes", [False, True])
    def test_stop(self, cell, fake, service, between_pushes):
        with episode_under_way(fake) as pending:
            until(lambda: (time.monotonic() - fake.commands[-1][0] > 0.04) == between_pushes)
            assert call(service, Trigger).success
            assert pending.result(5).outcome == "stopped"
        assert quiet(fake)

    def test_cancelling_pre_empts_in_mid_move(self, cell, fake):
        client = actionlib.SimpleActionClient("/baxter_push/baxter/push", PushAction)
        assert client.wait_for_server(rospy.Duration(10))
        count = len(fake.commands)
        client.send_goal(PushGoal(0))
        until(lambda: len(fake.commands) > count)
        client.cancel_goal()
        assert client.wait_for_result(rospy.Duration(5))
        assert client.get_state() == actionlib.GoalStatus.PREEMPTED
        assert client.get_result().move.fault == Fault.PREEMPTED

    @pytest.mark.parametrize("service", [[RUN], ["/baxter_push/baxter/home", "[0.1, 0.4]"]], ids=["episode", "home"])
    def test_a_dead_caller_halts_the_arm(self, cell, fake, service):
        count, caller = len(fake.commands), subprocess.Popen(["rosservice", "call", *service])
        until(lambda: len(fake.commands) > count + 10)
        caller.kill()
        caller.wait()
        assert quiet(fake)

    def test_a_dead_action_client_halts_the_arm(self, cell, fake):
        script = (
            "import actionlib, rospy; from baxter_push.msg import *; rospy.init_node('doomed');"
            "c = actionlib.SimpleActionClient('/baxter_push/baxter/push', PushAction);"
            "c.wait_for_server(); c.send_goal(PushGoal(0)); rospy.spin()"
        )
        fake.troubles.blocked = True  # So that the push lasts long enough to be interrupted.
        results = []
        listener = rospy.Subscriber("/baxter_push/baxter/push/result", PushActionResult, results.append)
        count, client = len(fake.commands), subprocess.Popen([sys.executable, "-c", script])
        until(lambda: len(fake.commands) > count)
        client.kill()
        client.wait()
        assert until(lambda: results, 5)[0].result.move.fault == Fault.CLIENT_LOST
        listener.unregister()

    def test_enabling_never_clears_an_estop_and_tries_once(self, cell, fake):
        fake.troubles = Troubles(enabled=False, estop=True)
        time.sleep(0.1)
        assert "e-stop" in call("/baxter_push/baxter/enable", Trigger).message
        fake.troubles = Troubles(enabled=False, deaf=True)
        time.sleep(0.1)
        answer = call("/baxter_push/baxter/enable", Trigger)
        assert not answer.success and "e-stop" in answer.message and "network" in answer.message
        fake.troubles.deaf = False
        assert call("/baxter_push/baxter/enable", Trigger).success
        assert fake.resets == 0

    def test_a_slow_consumer_still_gets_new_pictures(self, cell):
        for _ in range(6):
            time.sleep(0.25)
            cell.picture()
            assert (rospy.Time.now() - cell.last_picture.header.stamp).to_sec() < 0.25


@pytest.mark.parametrize("victim", ["nodes/cell", "nodes/policy"])
def test_a_killed_node_ends_the_episode_and_the_launch(fake, victim):
    fake.troubles = Troubles()
    with launch("run_policy", cell="baxter", planner="ik") as started:
        started.cell("baxter").home()
        fake.lay_out()
        with episode_under_way(fake) as pending:
            family = started.family()
            started.member(victim).kill()
            assert pending.exception(5) or not pending.result().success
        assert quiet(fake) and all_gone(family)


def test_a_killed_camera_driver_ends_the_episode(fake):
    relay = (
        "import rospy; from sensor_msgs.msg import Image; rospy.init_node('driver');"
        "out = rospy.Publisher('/my_camera', Image, queue_size=1);"
        "rospy.Subscriber('/baxter_push/baxter/camera/image_raw', Image, out.publish, buff_size=1 << 22); rospy.spin()"
    )
    fake.troubles, driver = Troubles(), processes.start([sys.executable, "-c", relay])
    with launch("run_policy", cell="baxter", planner="ik", camera_topic="/my_camera") as started:
        started.cell("baxter").home()
        fake.lay_out()
        with episode_under_way(fake) as pending:
            processes.stop(driver)
            assert pending.result(5).outcome == "camera_frozen"
        assert quiet(fake)


def test_a_simulated_run_beside_a_robot_never_touches_it(fake):
    count = len(fake.commands)
    with launch("run_policy", cell="builtin", planner="ik"):
        assert call(RUN, RunPolicy).success
        topics = dict(rospy.get_published_topics())
    assert "/baxter_push/builtin/tf" in topics
    assert len(fake.commands) == count and "left_hand_link" not in rospy.get_param("/robot_description")


@pytest.mark.parametrize("victim", ["rosmaster", "launch"])
def test_losing_the_master_or_the_launch_answers_the_caller_and_leaves_no_process(victim):
    """On a master of its own, with the fake robot as a node."""
    uri = f"http://127.0.0.1:{processes.free_port()}"
    quietly = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}

    def start(*command):
        return processes.start(command, env={**os.environ, "ROS_MASTER_URI": uri}, **quietly)

    def wait_for(process, text):
        assert any(text in line for line in process.stdout)

    master = start("rosmaster", "--core", "-p", uri.rpartition(":")[2])
    robot = start("rosrun", "baxter_push", "fake_baxter")
    try:
        until(lambda: start("rosparam", "get", "/fake_baxter").wait() == 0)
        launched = start(
            "roslaunch", "baxter_push", "run_policy.launch", "cell:=baxter", "planner:=ik", "video_device:=none"
        )
        until(lambda: start("rosservice", "info", RUN).wait() == 0)
        family = psutil.Process(launched.pid).children(recursive=True)
        commands = start("rostopic", "echo", "/robot/limb/left/joint_command/mode")
        caller = start("rosservice", "call", RUN)
        wait_for(commands, "1")
        (master if victim == "rosmaster" else launched).kill()
        assert "link_lost" in caller.communicate(timeout=5)[0] and all_gone(family)
    finally:
        for process in (robot, master, commands, launched):
            processes.stop(process)


def test_doctor_names_what_is_wrong_with_a_robot(fake):
    fake.troubles = Troubles(skew=2.0, estop=True)
    result = subprocess.run(
        ["baxter-push", "doctor", "--robot", "--calibration", "none.yaml"], capture_output=True, text=True
    )
    verdicts = {line[6:].partition(":")[0]: line for line in result.stdout.splitlines()}
    assert result.returncode and {name for name, line in verdicts.items() if line.startswith("ok")} == {
        "master",
        "names",
        "camera",
        "Kinect",
    }
    assert (
        "NTP" in verdicts["clock"] and "e-stop" in verdicts["robot"] and "calibrate.launch" in verdicts["calibration"]
    )
