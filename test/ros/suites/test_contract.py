"""What every cell promises, whatever is behind it."""

import contextlib
import threading
import time
from operator import itemgetter

import actionlib
import numpy as np
import pytest
import rosgraph
import rospy
from actionlib_msgs.msg import GoalID
from baxter_push.msg import PushAction, PushActionGoal, PushActionResult, PushGoal
from baxter_push.srv import Home, RunPolicy, SetScene
from launching import CONFIG, call, fake_baxter, launch, mend, needs_moveit
from samples import scene
from sensor_msgs.msg import Image, JointState
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage
from waiting import until

from baxter_push.errors import InputError
from baxter_push.policy.policy import Policy
from baxter_push.robot.faults import Fault, MotionError
from baxter_push.task.generation import draw_scenes
from baxter_push.task.scene import object_of, obstacles_of, target_of, xy

CELLS = [
    ("builtin", "ik"),
    ("gazebo", "ik"),
    pytest.param(("gazebo", "moveit"), marks=needs_moveit),
    ("baxter", "ik"),
    pytest.param(("baxter", "moveit"), marks=needs_moveit),
]


@pytest.fixture(scope="module", params=CELLS, ids="-".join)
def running(request):
    name, planner = request.param
    rospy.names.get_resolved_mappings()["/baxter_push/baxter/kinect/points"] = "/kinect2/sd/points"
    with contextlib.ExitStack() as stack:
        fake = stack.enter_context(fake_baxter()) if name == "baxter" else None
        cell = stack.enter_context(launch("run_policy", cell=name, planner=planner)).cell(name)
        assert cell.facts["planner"] == planner
        cell.fake, cell.space = fake, f"/baxter_push/{name}"
        cell.tolerance = 0.002 if fake else 0.001
        if fake:
            mend(fake)
        cell.picture()
        yield cell


@pytest.fixture
def cell(running):
    running.home()
    if running.fake:
        running.fake.lay_out()
    return running


def test_each_action_moves_one_centimetre_its_own_way(cell):
    wanted, diagonal = np.array([0, 0.03]), 0.01 / np.sqrt(2)
    for action, move in enumerate([(-0.01, 0), (-diagonal, diagonal), (0, 0.01), (diagonal, diagonal), (0.01, 0)]):
        wanted += move
        assert cell.push(action) == pytest.approx(wanted, abs=cell.tolerance)


def test_error_does_not_build_up(cell):
    for action in [0, 4] * (8 if cell.fake else 50):
        tool = cell.push(action)
    assert tool == pytest.approx([0, 0.03], abs=cell.tolerance)
    if cell.simulated:
        assert xy(cell.ground_truth().scenes["tool"])[0] == pytest.approx([0, 0.03], abs=0.001)


def test_bad_goals_move_nothing_and_the_next_one_works(cell):
    edge = cell.home((0.145, 0.03))
    for action, fault in ((4, Fault.BOUNDS), (9, Fault.BAD_GOAL)):
        with pytest.raises(MotionError) as raised:
            cell.push(action)
        assert raised.value.fault == fault
    assert call(f"{cell.space}/home", Home, [1.0, 0.0]).move.fault == Fault.BOUNDS
    assert call(f"{cell.space}/home", Home, [float("nan"), 0.0]).move.fault == Fault.BAD_GOAL
    assert cell.refresh() == pytest.approx(edge, abs=0.001)
    assert cell.push(0) == pytest.approx([0.135, 0.03], abs=cell.tolerance)


def test_the_picture_is_from_after_the_move(cell):
    """A camera that was aimed by hand sees everything a little to one side, but by the same amount after each move."""
    policy = Policy.load().for_camera(CONFIG.robot.camera_field_of_view)
    aimed_off = policy.keypoints(cell.picture())[0] - cell.tool if cell.fake else 0
    for action in (0, 0, 4, 4, 4):
        tool = cell.push(action)
        assert policy.keypoints(cell.picture())[0] - aimed_off == pytest.approx(tool, abs=0.004)


def test_feedback_rises_to_one(cell):
    client, progress = actionlib.SimpleActionClient(f"{cell.space}/push", PushAction), []
    assert client.wait_for_server(rospy.Duration(10))
    client.send_goal(PushGoal(PushGoal.LEFT), feedback_cb=lambda feedback: progress.append(feedback.progress))
    assert client.wait_for_result(rospy.Duration(10))
    assert client.get_state() == actionlib.GoalStatus.SUCCEEDED
    assert client.get_result().move.error < cell.tolerance
    assert progress == sorted(progress) and (not cell.fake or len(progress) >= 4)
    assert until(lambda: progress and progress[-1] == 1, 1) if cell.fake else all(0 < share <= 1 for share in progress)


def test_standard_topics_and_frames(cell):
    assert len(rospy.wait_for_message(f"{cell.space}/joint_states", JointState, 10).name) >= 7
    assert rospy.wait_for_message(f"{cell.space}/camera/image_raw", Image, 10).encoding == "rgb8"
    frames = {t.child_frame_id: t for t in rospy.wait_for_message("/tf_static", TFMessage, 10).transforms}
    origin = frames["table"].transform.translation
    assert (frames["table"].header.frame_id, origin.x, origin.y) == ("base", 0.63, 0)
    assert origin.z == (pytest.approx(-0.15 + cell.fake.robot.traits.table.height, abs=0.001) if cell.fake else -0.15)
    assert frames["tool"].header.frame_id.startswith("left_hand")


def test_the_cloud_shows_red_as_red(cell):
    colours = cell.cloud().colours.astype(int)
    red, blue = (colours[:, 0] > colours[:, 2] + 100), (colours[:, 2] > colours[:, 0] + 100)
    assert red.sum() > 1.4 * blue.sum() > 200


def test_scenes_can_be_set_only_in_a_simulator(cell):
    scenes = draw_scenes(1, CONFIG.task, CONFIG.scenes, np.random.default_rng(1))
    if not cell.simulated:
        with pytest.raises(MotionError):
            cell.set_scene(scenes)
        return
    cell.set_scene(scenes)
    truth = cell.ground_truth()
    assert truth.untouched and not truth.collided
    for part in (itemgetter("tool"), object_of, target_of):
        assert xy(part(truth.scenes)) == pytest.approx(xy(part(scenes)), abs=0.001)
    obstacles_of(scenes[0])[0] = object_of(scenes[0])
    with pytest.raises(InputError, match="overlap"):
        cell.set_scene(scenes)
    publishers, _, _ = rosgraph.Master("/suite").getSystemState()
    assert not [topic for topic, nodes in publishers if topic.startswith("/robot/") and f"{cell.space}/cell" in nodes]


def test_an_episode_ends_by_itself_and_a_second_call_is_refused(cell):
    answers, decisions = [], []
    listener = rospy.Subscriber("/baxter_push/decision/image", Image, decisions.append)
    rospy.wait_for_service("/baxter_push/run_policy", 60)
    until(listener.get_num_connections)
    first = threading.Thread(target=lambda: answers.append(call("/baxter_push/run_policy", RunPolicy)))
    first.start()
    until(lambda: decisions)
    assert call("/baxter_push/run_policy", RunPolicy).outcome == "busy"
    assert call(f"{cell.space}/home", Home, []).move.fault == Fault.BUSY
    assert cell.fake or call(f"{cell.space}/set_scene", SetScene, "").fault == Fault.BUSY
    first.join(90)
    listener.unregister()
    assert (answers[0].success, answers[0].outcome) == (True, "success")
    assert 30 < answers[0].actions < 70
    scenes = cell.fake.robot.table.scenes if cell.fake else cell.ground_truth().scenes
    assert np.linalg.norm(xy(object_of(scenes)) - xy(target_of(scenes))) < 0.02
    assert not cell.fake or not (cell.fake.robot.touches or cell.fake.robot.table.collided)
    if cell.simulated:
        cell.set_scene(scenes)
    again = call("/baxter_push/run_policy", RunPolicy)
    assert (again.success, again.outcome, again.actions) == (False, "not_laid_out", 0)


def test_only_a_table_with_no_cube_is_taken_as_empty(cell):
    def show(line):
        if cell.fake:
            cell.fake.robot.table.scenes[:] = line
        else:
            cell.set_scene(line)
        return call("/baxter_push/show_empty_table", Trigger)

    tool = cell.refresh().tolist()
    refused = show(scene(tool=tool, object=[0.05, 0.2, 0]))
    assert not refused.success and "shows the cube" in refused.message
    assert show(scene(tool=tool, object=[0.38, 0.4, 0])).success


def test_every_goal_that_is_replaced_or_cancelled_says_so(cell):
    client, results = actionlib.ActionClient(f"{cell.space}/push", PushAction), {}
    assert client.wait_for_server(rospy.Duration(10))
    listener = rospy.Subscriber(
        f"{cell.space}/push/result", PushActionResult, lambda m: results.update({m.status.goal_id.id: m})
    )
    until(listener.get_num_connections)
    for action in (0, 4) * 5:
        client.send_goal(PushGoal(action))
    early = GoalID(id="cancelled before it was sent")
    client.pub_cancel.publish(early)
    time.sleep(0.05)
    client.pub_goal.publish(PushActionGoal(goal_id=early, goal=PushGoal(0)))
    until(lambda: len(results) == 11, 20)
    listener.unregister()
    endings = {(m.status.status == m.status.SUCCEEDED, m.result.move.fault) for m in results.values()}
    assert endings == {(True, Fault.NONE), (False, Fault.PREEMPTED)}
    assert results[early.id].result.move.fault == Fault.PREEMPTED
