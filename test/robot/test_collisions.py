import numpy as np
import pytest

from baxter_push.errors import CellError, InputError
from baxter_push.rehearsal.description import rethink_urdf
from baxter_push.rehearsal.offline import OfflineCell
from baxter_push.rehearsal.robot import TUCKED
from baxter_push.rehearsal.traits import draw_traits
from baxter_push.robot.faults import Fault, MotionError
from baxter_push.robot.kinematics import Arm
from baxter_push.robot.model import baxter_folder, loadable
from baxter_push.robot.safety import check_reach


def enabled(config, **settings):
    cell = OfflineCell(config.world, config.robot.overlaid(settings), 0, table=draw_traits(0).table)
    cell.robot.set_enabled(True)
    return cell


def refusal(cell, position=None):
    cell.wait(0.02)
    cell.link.commands.clear()
    with pytest.raises(MotionError) as raised:
        cell.home(position)
    assert raised.value.fault == Fault.NO_PLAN and not cell.link.commands
    return str(raised.value)


def test_homing_from_the_tucked_pose_is_refused_before_it_meets_the_head(config):
    cell = enabled(config)
    cell.robot.place_arms(TUCKED)
    assert "head" in refusal(cell)


def test_the_other_arm_is_where_it_is_measured_to_be(config):
    cell = enabled(config)
    cell.robot.place_arms(right=np.array([0.8, -0.75, 0.6, 1.6, -0.6, 0.9, 0.0]))
    assert "collide with right_" in refusal(cell, (0.1, 0.0))


def test_a_stand_is_in_the_way_of_the_fork_or_of_the_elbow(config):
    assert "stand 1 " in refusal(enabled(config, stands=[{"sensor": (0.0, 0.5, 0.03)}]), (0.0, 0.45))
    assert "elbow" in refusal(enabled(config, stands=[{"sensor": (-0.25, 0.56, 0.9)}]), (0.0, 0.45))


def test_the_guides_own_lab_leaves_every_corner_free(config):
    cell = enabled(config)
    for corner in [(-0.15, 0), (-0.15, 0.5), (0.15, 0.5), (0.15, 0)]:
        assert cell.home(corner) == pytest.approx(corner, abs=0.002)


def test_a_corner_out_of_reach_is_named(arm, task):
    with pytest.raises(InputError, match=r"corner \(0.2, 0\)"):
        check_reach(arm, task.overlaid({"surface_x": (-0.2, 0.2), "surface_y": (0, 0.6)}))


def test_a_robot_that_cannot_reach_the_surface_is_refused_before_it_is_used(config):
    with pytest.raises(InputError, match="cannot reach the work-surface's corner"):
        enabled(config, table_origin=(1.2, 0.0, -0.15))


def test_a_home_off_the_surface_is_refused_before_it_is_used(config):
    with pytest.raises(InputError, match=r"robot\.home"):
        enabled(config, home=(1, 1))


def test_meshes_are_resolved_for_moveit_too_or_refused(config, tmp_path):
    assert "package://" not in Arm(rethink_urdf(), config.task, config.robot).urdf
    elsewhere = rethink_urdf().replace("package://baxter_description", "package://lab_robot")
    assert "package://" not in loadable(elsewhere, {"lab_robot": baxter_folder()}.get)
    for folder in (None, tmp_path):
        with pytest.raises(CellError, match=r"package://lab_robot/meshes/torso/base_link_collision\.DAE"):
            loadable(elsewhere, {"lab_robot": folder}.get)
