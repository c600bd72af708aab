"""The fake must stay as awkward as the real thing."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from samples import scene

from baxter_push.errors import InputError
from baxter_push.rehearsal.depth_camera import take_cloud
from baxter_push.rehearsal.description import rethink_urdf
from baxter_push.rehearsal.joints import ENCODER_STEP
from baxter_push.rehearsal.robot import MIRRORED, UNTUCKED, FakeRobot, Troubles
from baxter_push.rehearsal.traits import draw_traits
from baxter_push.rehearsal.webcam import Webcam
from baxter_push.research.rehearsing import read_recording, replay_errors
from baxter_push.sim import kinect
from baxter_push.sim.labs import lab_named
from baxter_push.task import camera

RECORDING = Path(__file__).resolve().parents[3] / "shared/data/baxter-tracking"


@pytest.fixture
def robot(config):
    return FakeRobot(config.world, config.robot, 0)


def run(robot, seconds, command=None):
    angles = []
    for _ in range(round(100 * seconds)):
        if command is not None:
            robot.command(command)
        robot.tick()
        angles.append(robot.angles)
    return np.array(angles)


@pytest.mark.skipif(not RECORDING.exists(), reason="The real arm's recording is not beside the checkout")
def test_it_follows_the_recorded_commands_as_the_recorded_arm_did():
    commanded, measured = read_recording(RECORDING)
    assert replay_errors(commanded, measured).max() < 0.012 < np.sqrt(((commanded - measured) ** 2).mean(axis=0)).max()


def test_a_wrong_recording_is_refused(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        read_recording(tmp_path)
    for text, told in (("0 1 2", "56 numbers"), ("time s0", "baxter-ref")):
        (tmp_path / "baxter-ref.path").write_text(text)
        with pytest.raises(InputError, match=told):
            read_recording(tmp_path)


def test_seeds_draw_robots_of_every_lag_on_tables_that_are_off():
    drawn = [draw_traits(seed) for seed in range(1, 200)]
    lags = [traits.lag for traits in drawn]
    heights = np.array([traits.table.height for traits in drawn])
    assert 0.05 <= min(lags) < 0.07 and 0.38 < max(lags) <= 0.4
    assert np.abs(heights).min() >= 0.002 and heights.min() < -0.006 and heights.max() > 0.006
    assert (draw_traits(7).waves == draw_traits(7).waves).all()


def test_the_wrist_answers_long_before_the_shoulder(robot):
    robot.set_enabled(True)
    start = run(robot, 2, UNTUCKED)[-1]
    halfway = (run(robot, 2, UNTUCKED + 0.04) - start > 0.02).argmax(axis=0) / 100
    assert halfway[0] - halfway[4] > 0.15


def test_it_rests_millimetres_off_by_an_amount_that_varies_with_the_pose(robot):
    robot.set_enabled(True)
    errors = []
    for tool in np.array([[-0.1, 0.05, 0.05], [0.1, 0.45, 0.05]]):
        errors.append(robot.arm.tool(run(robot, 6, robot.arm.working_joints(tool))[-1]) - tool)
    assert np.linalg.norm(errors, axis=1).min() > 0.002 and np.linalg.norm(errors[0] - errors[1]) > 0.001


def test_encoders_read_whole_steps_and_flicker(robot):
    steps = np.array([robot.read().angles for _ in range(50)]) / ENCODER_STEP
    assert steps == pytest.approx(steps.round()) and np.ptp(steps, axis=0).min() >= 2


def test_it_starts_disabled_and_untucked_and_sinks(robot):
    right = [robot.read().others[name.replace("left", "right")] for name in robot.arm.names]
    assert not robot.enabled and right == pytest.approx(MIRRORED * UNTUCKED, abs=0.003)
    end = run(robot, 10, UNTUCKED - 0.3)[-1]
    assert end[0] == UNTUCKED[0] and robot.arm.tool(UNTUCKED)[2] - robot.arm.tool(end)[2] > 0.02


def test_a_stop_lasts_until_it_is_reset_with_the_button_up(robot):
    robot.troubles.estop = True
    robot.tick()
    robot.reset()
    robot.troubles.estop = False
    robot.set_enabled(True)
    assert robot.stopped and not robot.enabled
    robot.reset()
    assert not robot.stopped and not robot.enabled
    robot.set_enabled(True)
    assert robot.enabled


@pytest.mark.parametrize("ratio", [0.1, 0.3, 0.6])
def test_it_obeys_the_speed_ratio(robot, ratio):
    robot.set_enabled(True)
    robot.joints.speed_ratio = ratio
    speeds = 100 * np.diff(run(robot, 1, UNTUCKED + (1, 0, 0, 0, 0, 0, 0))[:, 0])
    assert speeds.max() == pytest.approx(1.5 * ratio, rel=0.05)


def test_a_command_times_out_and_the_arm_then_sags_again(robot):
    robot.set_enabled(True)
    robot.command(UNTUCKED + (1, 0, 0, 0, 0, 0, 0))
    assert abs(run(robot, 3)[-1, 0] - UNTUCKED[0]) < 0.1
    goal = robot.arm.working_joints(np.array([0, 0.2, 0.05]))
    held = run(robot, 6, goal)[-1]
    assert np.linalg.norm(robot.arm.tool(run(robot, 2)[-1]) - robot.arm.tool(held)) > 0.001


def test_the_table_stops_the_fork_and_the_efforts_show_it(robot):
    robot.set_enabled(True)
    run(robot, 6, robot.arm.working_joints(np.array([0.1, 0.48, 0.03])))
    free = robot.read().efforts
    assert not robot.touches
    pressed = run(robot, 2, robot.arm.working_joints(np.array([0.1, 0.48, -0.02])))[-1]
    assert robot.touches and robot.arm.clearance(pressed) == pytest.approx(0, abs=5e-4)
    assert abs(robot.read().efforts[1] - free[1]) > 5


def test_its_urdf_is_spelt_as_rethinks():
    robot = ElementTree.fromstring(rethink_urdf())
    links, joints = ({each.get("name") for each in robot.findall(tag)} for tag in ("link", "joint"))
    assert "left_hand" in links & joints and len(links & joints) >= 12
    assert all(mesh.get("filename").startswith("package://baxter_description/") for mesh in robot.iter("mesh"))


def test_the_camera_sees_43_degrees_and_sets_its_own_exposure(task):
    webcam = Webcam(task, 3)
    scenes = scene(object=[0.1, 0.1, 0], obstacles=[])
    pictures = [webcam.take(scenes, Troubles(), 1 / 30).astype(int) for _ in range(90)]
    assert abs(pictures[0].mean() - 118) > 10 > abs(pictures[-1].mean() - 118)
    assert (pictures[-1] != pictures[-2]).mean() > 0.5

    def cube_at(x):
        picture = webcam.take(scene(object=[x, 0.25, 0], obstacles=[]), Troubles(), 1).astype(int)[100:300, 180:460]
        return np.argwhere(picture[..., 2] > picture[..., 0] + 60)[:, 1].mean()

    ends = camera.transform(
        camera.projection_of(task.camera, 640, 480), np.array([[-0.1, 0.25, 0.02], [0.1, 0.25, 0.02]])
    )
    shrunk = np.tan(np.radians(18)) / np.tan(np.radians(21.5))
    assert cube_at(-0.1) - cube_at(0.1) == pytest.approx(shrunk * (ends[0, 0] - ends[1, 0]), rel=0.04)


def test_the_kinect_loses_most_of_the_black_fork(task, rng):
    black = kinect.trace(*kinect.solids_of(scene()[0], task, lab_named("similar", task)))[1].max(axis=-1) < 40
    lost = np.isnan(take_cloud(scene(), task, rng)[0][..., 2])
    assert lost[black].mean() > 0.55 and lost[~black].mean() < 0.2
