"""Whole episodes with no referee, on fake robots whose cameras go wrong."""

import numpy as np
import pytest

from baxter_push import Agent
from baxter_push.cell.calibrating import calibrate
from baxter_push.rehearsal.robot import Troubles
from baxter_push.research.rehearsing import play, ready_cell
from baxter_push.sim.labs import KINECT

HARM = ("collision", "bounds", "missed")


@pytest.fixture(scope="module")
def policy(shipped, config):
    return Agent(shipped.for_camera(config.robot.camera_field_of_view))


def episodes(cell, policy, config, count):
    for _ in range(count):
        cell.robot.lay_out()
        cell.wait(0.2)
        yield play(cell, cell.robot, policy, config)


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_an_episode_succeeds_and_a_second_needs_a_new_scene(policy, config, seed):
    cell = ready_cell(config, seed)
    (first,) = episodes(cell, policy, config, 1)
    assert (first.outcome, first.touched_table) == ("success", False)
    before = cell.robot.angles
    assert play(cell, cell.robot, policy, config)[::2] == ("not_laid_out", 0)
    assert cell.robot.angles == pytest.approx(before, abs=0.002)


@pytest.mark.parametrize("obstacles", [1, 2])
@pytest.mark.parametrize("wrong", ["mirrored", "upside_down", "bgr"])
def test_a_wrong_picture_ends_within_three_moves_and_names_the_camera(policy, config, wrong, obstacles):
    config = config.overlaid({"scenes": {"obstacles": (obstacles, obstacles)}})
    cell = ready_cell(config, 1)
    cell.robot.troubles.camera = wrong
    for verdict in episodes(cell, policy, config, 5):
        assert verdict.outcome in ("camera_wrong", "blind") and "camera" in verdict.message
        assert np.linalg.norm(cell.refresh() - config.robot.home) < 0.015 and verdict.actions == 0


@pytest.mark.parametrize("gain", [(0.1,) * 3, (0.15,) * 3, (0.25,) * 3, (0.6, 1.2, 0.6)], ids=str)
def test_a_camera_that_has_drifted_never_does_harm(policy, config, gain):
    cell = ready_cell(config, 2)
    cell.robot.troubles = Troubles(camera_gain=gain)
    for verdict in episodes(cell, policy, config, 3):
        assert verdict.outcome == "success" or (verdict.outcome not in HARM and "camera" in verdict.message)


def test_the_late_kinect_is_calibrated_from_where_the_arm_came_to_rest(config):
    class Hands:
        def load_fork(self, tool):
            cell.robot.lay_out(loaded=True)

    cell = ready_cell(config, 0)
    found = calibrate(cell, Hands(), config.world, config.perception, cell.arm.table_origin)
    assert found.pose[:3, 3] == pytest.approx(KINECT.position, abs=0.006) and found.error < 0.0015
    for _ in range(5):
        cell.home()
        found.check_unmoved(found.corrected(cell.cloud()), cell.refresh(), config.task)
