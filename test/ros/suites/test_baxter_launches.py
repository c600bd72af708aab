"""Launches on a fake robot that are refused, or that lose a node, the camera or the master."""

import os
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest
import rospy
from baxter_push.srv import RunPolicy
from launching import all_gone, call, fake_baxter, launch, mend, record_table
from sensor_msgs.msg import CompressedImage
from waiting import until
from watching import RUN, episode_under_way, held, silent

from baxter_push.rehearsal.robot import Troubles
from baxter_push.robot.faults import MotionError
from baxter_push.robot.link import SPEED_RATIO
from baxter_push.ros import processes


@pytest.fixture(scope="class")
def fake():
    with fake_baxter() as robot:
        yield robot


class TestLaunchesThatEnd:
    @pytest.mark.parametrize("victim", ["nodes/cell", "nodes/policy"])
    def test_a_killed_node_ends_the_episode_and_the_launch(self, fake, victim):
        mend(fake)
        with launch("run_policy", cell="baxter", planner="ik") as started:
            with episode_under_way(fake) as pending:
                assert fake.robot.joints.speed_ratio == SPEED_RATIO
                family = started.family()
                started.member(victim).kill()
                assert pending.exception(5) or not pending.result().success
            assert held(fake) and all_gone(family) and silent(fake)
        assert victim == "nodes/cell" or fake.robot.joints.speed_ratio == 0.3

    def test_a_killed_camera_driver_ends_the_episode(self, fake):
        relay = (
            "import rospy; from sensor_msgs.msg import Image; rospy.init_node('driver');"
            "out = rospy.Publisher('/my_camera', Image, queue_size=1);"
            "rospy.Subscriber('/baxter_push/baxter/camera/image_raw', Image, out.publish, buff_size=1 << 22);"
            "rospy.spin()"
        )
        mend(fake)
        driver = processes.start([sys.executable, "-c", relay])
        with launch("run_policy", cell="baxter", planner="ik", camera_topic="/my_camera"):
            with episode_under_way(fake) as pending:
                processes.stop(driver)
                assert pending.result(5).outcome == "camera_frozen"
            assert held(fake)

    def test_a_compressed_topic_is_refused_by_name(self, fake):
        publisher = rospy.Publisher("/my_camera/compressed", CompressedImage, queue_size=1)
        count = len(fake.commands)
        with launch("run_policy", cell="baxter", planner="ik", camera_topic=publisher.name) as started:
            answer = call(RUN, RunPolicy)
            with pytest.raises(MotionError, match="CompressedImage"):
                started.cell("baxter").home()
        publisher.unregister()
        assert answer.outcome == "camera_wrong" and "CompressedImage" in answer.message
        assert len(fake.commands) == count

    def test_a_simulated_run_beside_a_robot_never_touches_it(self, fake):
        count = len(fake.commands)
        with launch("run_policy", cell="builtin", planner="ik"):
            assert call(RUN, RunPolicy).success
            topics = dict(rospy.get_published_topics())
        assert "/baxter_push/builtin/tf" in topics
        assert len(fake.commands) == count and "left_hand_link" not in rospy.get_param("/robot_description")

    def test_a_rehearsal_never_starts_beside_a_real_robot(self, fake):
        identity = rospy.get_param("/fake_baxter_identity")
        count = len(fake.commands)
        rospy.delete_param("/fake_baxter_identity")
        try:
            with launch("run_policy", cell="rehearsal") as started:
                assert "already has a robot" in started.finish(60)
        finally:
            rospy.set_param("/fake_baxter_identity", identity)
        assert len(fake.commands) == count

    def test_a_clock_that_never_ticks_is_named(self, fake):
        rospy.set_param("/use_sim_time", True)
        try:
            with launch("cell", cell="baxter") as started:
                assert "/use_sim_time is true" in started.finish(60)
        finally:
            rospy.delete_param("/use_sim_time")

    def test_a_surface_out_of_reach_is_refused_at_start_up(self, fake):
        with launch("cell", cell="baxter", set="task.surface_x=[-0.2,0.2] task.surface_y=[0,0.9]") as started:
            assert "cannot reach the work-surface's corner (" in started.finish(60)

    def test_doctor_names_what_is_wrong_with_a_robot(self, fake):
        fake.robot.troubles = Troubles(skew=2.0, estop=True)
        result = subprocess.run(["baxter-push", "doctor", "--robot"], capture_output=True, text=True)
        verdicts = {line[6:].partition(":")[0]: line for line in result.stdout.splitlines()}
        passed = {name for name, line in verdicts.items() if line.startswith("ok")}
        assert result.returncode and passed == {"master", "names", "model", "camera", "Kinect", "table"}
        assert "NTP" in verdicts["clock"] and "e-stop" in verdicts["robot"]
        assert "calibrate.launch" in verdicts["calibration"] and os.environ["ROS_HOME"] in verdicts["calibration"]


def test_the_cell_waits_for_an_endpoint_state_that_comes_late():
    with fake_baxter(endpoint_delay=np.inf) as fake, launch("cell", cell="baxter", planner="ik") as started:
        until(lambda: fake._endpoint.get_num_connections())
        fake._endpoint_from = time.monotonic() + 3
        assert started.cell("baxter").facts["cell"] == "baxter"


@pytest.mark.parametrize("victim", ["rosmaster", "launch"])
def test_losing_the_master_or_the_launch_answers_the_caller_and_leaves_no_process(victim):
    """On a master of its own, with the fake robot as a node."""
    uri = f"http://127.0.0.1:{processes.free_port()}"
    quietly = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}

    def start(*command):
        return processes.start(command, env={**os.environ, "ROS_MASTER_URI": uri, "PYTHONUNBUFFERED": "1"}, **quietly)

    def wait_for(process, text):
        assert any(text in line for line in process.stdout)

    first_command = (
        "import rospy; rospy.init_node('listener');"
        "rospy.wait_for_message('/robot/limb/left/joint_command', rospy.AnyMsg); print('commanded')"
    )
    record_table()
    master = start("rosmaster", "--core", "-p", uri.rpartition(":")[2])
    robot = start("rosrun", "baxter_push", "fake_baxter")
    try:
        until(lambda: start("rosservice", "info", "/fake_baxter/lay_out").wait() == 0)
        launched = start(
            "roslaunch", "baxter_push", "run_policy.launch", "cell:=baxter", "planner:=ik", "video_device:=none"
        )
        until(lambda: start("rosservice", "info", RUN).wait() == 0)
        family = psutil.Process(launched.pid).children(recursive=True)
        commands = start(sys.executable, "-c", first_command)
        wait_for(start("rosservice", "call", "/baxter_push/baxter/enable"), "True")
        caller = start("rosservice", "call", RUN)
        wait_for(commands, "commanded")
        (master if victim == "rosmaster" else launched).kill()
        assert "link_lost" in caller.communicate(timeout=5)[0] and all_gone(family)
    finally:
        for process in (robot, master, commands, launched):
            processes.stop(process)
