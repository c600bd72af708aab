import datetime
from operator import itemgetter

import numpy as np
import pytest
from samples import scene
from simulated_cell import LocalCell

from baxter_push.cell.calibrating import calibrate
from baxter_push.cell.twin import Twin
from baxter_push.errors import CellError, InputError
from baxter_push.perception.calibration import Calibration
from baxter_push.perception.scenes import LayoutError, SceneReader
from baxter_push.sim.labs import KINECT
from baxter_push.sim_to_real.camera_only import carried_pairs, write_carried_pairs
from baxter_push.sim_to_real.collection import Collector, Rig
from baxter_push.sim_to_real.pairs import read_pairs
from baxter_push.task.scene import object_of, target_of, xy


@pytest.fixture(scope="module")
def cell(config):
    return LocalCell(config)


@pytest.fixture(scope="module")
def calibration(cell, config):
    return calibrate(cell, cell.operator, config.world, config.perception, config.robot.table_origin)


def test_calibration_finds_the_kinect_its_bias_and_the_table(calibration, tmp_path):
    assert calibration.pose[:3, 3] == pytest.approx(KINECT.position, abs=0.006) and calibration.error < 0.0015
    assert (calibration.depth_offset, calibration.table_height) == pytest.approx((0.024, -0.15), abs=0.004)
    assert "which puts the table -1" in calibration.report()
    (tmp_path / "kinect.yaml").write_text(calibration.to_yaml())
    assert Calibration.load(tmp_path / "kinect.yaml") == calibration


def test_a_stale_calibration_is_refused(calibration, cell, config):
    cell.set_scene(scene())
    cloud, tool, origin = calibration.corrected(cell.cloud()), cell.refresh(), config.robot.table_origin
    calibration.check_unmoved(cloud, tool, config.task)
    for shift in ((0.015, 0, 0), (0, 0, 0.015)):  # Along the table, and away from it.
        with pytest.raises(CellError, match="has moved"):
            calibration.check_unmoved(cloud._replace(points=cloud.points + np.float32(shift)), tool, config.task)
    with pytest.raises(InputError, match="31 days old"):
        calibration.model_copy(update={"made": calibration.made - datetime.timedelta(31)}).check_current(origin, 30)
    with pytest.raises(InputError, match="table_origin"):
        calibration.check_current((0.6, 0, -0.15), 30)


def test_a_thing_that_the_twin_cannot_model_is_refused(calibration, cell, config):
    cell.set_scene(scene(obstacles=[{"pose": [0.05, 0.25, 0], "diameter": 0.03}]))
    reader, cloud = SceneReader(calibration, config.task, config.perception), calibration.corrected(cell.cloud())
    with pytest.raises(LayoutError, match=r"0\.2\d. is not a cube"):
        reader.first(cloud, reader.cubes(cloud), cell.refresh())


def test_pairs_hold_the_true_scene_and_random_moves_never_collide(calibration, cell, config, shipped, rng, tmp_path):
    truths = []

    def picture():
        truths.append(cell.ground_truth().scenes)
        return cell.table.picture()

    cell.picture, settings = picture, config.collection.overlaid({"random_share": 0.6, "pairs_per_episode": 40})
    rig = Rig(cell, cell.operator, Twin(config.world, settings.clearance), calibration, print, lambda _: None)
    Collector(rig, shipped, config.world, config.perception, settings).collect(tmp_path, 2, rng)
    found, true = read_pairs(tmp_path, config.task).scenes, np.concatenate(truths)
    assert len(found) >= 78 and not cell.ever_collided
    for part in (itemgetter("tool"), object_of, target_of):
        assert np.linalg.norm(xy(part(found)) - xy(part(true)), axis=1).max() < 0.003


def test_the_twin_forbids_closing_in_but_not_leaving(config):
    twin, near = Twin(config.world, 0.004), scene(tool=[0, 0.2], object=[0, 0.2, 0], obstacles=[[0.057, 0.2, 0]])
    assert [twin.allows(near, action) for action in range(5)] == [True, True, True, False, False]
    assert not twin.allows(scene(tool=[-0.14, 0.03]), 0)


def test_after_hands_were_asked_for_the_arm_waits_for_a_go_ahead(calibration, config, shipped, rng, tmp_path):
    cell, events = LocalCell(config), []
    layouts = iter([scene(obstacles=[{"pose": [0.05, 0.25, 0], "diameter": 0.03}]), scene()])
    home, settings = cell.home, config.collection.overlaid({"pairs_per_episode": 2})
    cell.home = lambda position: events.append("home") or home(position)
    cell.operator.lay_out = lambda _: cell.set_scene(next(layouts))
    cell.operator.stand_clear = events.append
    rig = Rig(cell, cell.operator, Twin(config.world, settings.clearance), calibration, print, lambda _: None)
    Collector(rig, shipped, config.world, config.perception, settings).collect(tmp_path, 1, rng)
    assert events[::2] == ["home", "home"] and "take it off the table" in events[1]


def test_depth_in_quarter_millimetres_is_named_in_calibration_and_collection(
    calibration, config, shipped, rng, tmp_path
):
    cell = LocalCell(config)
    cloud = cell.cloud
    cell.cloud = lambda: (seen := cloud())._replace(points=4 * seen.points)
    with pytest.raises(InputError, match="quarter millimetres"):
        calibrate(cell, cell.operator, config.world, config.perception, config.robot.table_origin)
    rig = Rig(cell, cell.operator, Twin(config.world, 0.004), calibration, print, lambda _: None)
    with pytest.raises(InputError, match="quarter millimetres"):
        Collector(rig, shipped, config.world, config.perception, config.collection).collect(tmp_path, 1, rng)


def test_a_carry_with_no_kinect_makes_a_pairs_folder(config, tmp_path):
    cell = LocalCell(config)
    pictures, scenes = carried_pairs(cell, cell.operator, config.world, config.perception)
    write_carried_pairs(tmp_path, pictures, scenes)
    pairs = read_pairs(tmp_path, config.task, with_sim=False)
    assert np.array_equal(pairs.real, pictures) and np.array_equal(pairs.episodes, np.arange(len(pictures)) // 8)
    true_target = xy(target_of(cell.ground_truth().scenes))
    assert np.linalg.norm(xy(target_of(pairs.scenes)) - true_target, axis=1).max() < 0.005
