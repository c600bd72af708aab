import datetime

import numpy as np
import pytest

from baxter_push.errors import InputError
from baxter_push.rehearsal.offline import OfflineCell
from baxter_push.research.rehearsing import ready_cell
from baxter_push.robot.faults import Fault, MotionError
from baxter_push.robot.table_top import Plane, TableRecord, plane_through

CORNERS = np.array([(x, y) for x in (-0.15, 0.15) for y in (0, 0.5)])


def enabled(config, table):
    cell = OfflineCell(config.world, config.robot, 0)
    cell.robot.arm.table = table
    cell.robot.set_enabled(True)
    return cell


def test_nothing_moves_towards_a_table_of_unknown_height(config):
    cell = enabled(config, Plane())
    with pytest.raises(MotionError, match="measure_table") as raised:
        cell.home()
    assert raised.value.fault == Fault.TABLE_UNKNOWN and not cell.link.commands


@pytest.mark.parametrize("table", [Plane(0.017), Plane(-0.017), Plane(-0.004, 0.02, 0.02)], ids=str)
def test_the_table_is_found_gently_and_the_fork_then_works_5_mm_above_it(config, table):
    cell = enabled(config, table)
    pressed = []
    cell.link.on_tick = lambda: pressed.append(-cell.robot.arm.clearance(cell.robot.joints.angles))
    found = cell.measure_table()
    assert [found.at(corner) for corner in CORNERS] == pytest.approx(
        [table.at(corner) for corner in CORNERS], abs=0.001
    )
    assert max(pressed) < 0.012 and not cell.robot.table.collided
    for corner in CORNERS + (0, 0.02) * (CORNERS == 0):  # At the very edge it would pass too near the right arm.
        cell.home(tuple(corner))
        assert cell.robot.arm.clearance(cell.robot.angles) == pytest.approx(0.005, abs=0.002)


@pytest.mark.parametrize(("height", "told"), [(-0.04, "no table"), (0.022, "something above")])
def test_a_table_far_from_where_it_should_be_stays_unknown(config, height, told):
    cell = ready_cell(config, 0)
    cell.robot.arm.table = Plane(height)
    with pytest.raises(MotionError, match=told):
        cell.measure_table()
    assert not cell.mover.knows_table and cell.robot.arm.clearance(cell.robot.angles) > 0.04


def test_a_measurement_that_is_stopped_leaves_the_earlier_one(config):
    cell = ready_cell(config, 0)
    before = cell.arm.table
    end = cell.link.now() + 3

    def stop(_):
        if cell.link.now() > end:
            raise MotionError(Fault.STOPPED, "")

    cell.watch = stop
    with pytest.raises(MotionError):
        cell.measure_table()
    assert cell.mover.knows_table and cell.arm.table == before


def test_a_table_that_has_been_raised_blocks_the_way_down(config):
    cell = ready_cell(config, 0)
    cell.robot.arm.table = cell.robot.arm.table._replace(height=0.02)
    with pytest.raises(MotionError, match="blocked"):
        cell.home()


def test_something_under_one_corner_is_noticed():
    with pytest.raises(MotionError, match=r"\+8 mm at \(0.15, 0.50\)"):
        plane_through(np.column_stack([CORNERS, (0, 0, 0, 0.008)]))


def test_a_record_is_kept_in_the_robots_frame_and_goes_stale(config, tmp_path):
    robot = config.robot
    task = config.task
    plane = Plane(0.004, 0.001, -0.002)
    path = tmp_path / "table.yaml"
    with pytest.raises(InputError, match="not been measured"):
        TableRecord.load(path)
    path.write_text(TableRecord.of(plane, robot, task).to_yaml())
    record = TableRecord.load(path)
    assert record.plane(robot, task, 30) == pytest.approx(plane)
    assert record.plane(robot.overlaid({"table_origin": (0.63, 0, -0.146)}), task, 30).height == pytest.approx(0)
    with pytest.raises(InputError, match="table_origin"):
        record.plane(robot.overlaid({"table_origin": (0.6, 0, -0.15)}), task, 30)
    with pytest.raises(InputError, match="fork"):
        record.plane(robot, task.overlaid({"fork": {"hand_height": 0.15}}), 30)
    with pytest.raises(InputError, match="31 days"):
        record.model_copy(update={"made": record.made - datetime.timedelta(31)}).plane(robot, task, 30)
