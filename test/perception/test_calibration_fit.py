import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from baxter_push.errors import CellError
from baxter_push.perception.calibration_fit import Stop, solve_calibration
from baxter_push.perception.clouds import Cloud

POSITION = np.array([0.1, 0.8, 0.9])
PLACES = np.array([(x, y) for x in (-0.1, 0.0, 0.1) for y in (0.1, 0.25, 0.4)])


def stops_seen_by(table_R_kinect, rng):
    def seen(points):
        return (points - POSITION) @ table_R_kinect

    table = seen(np.column_stack([rng.uniform(-0.3, 0.5, (2000, 2)), np.zeros(2000)]))
    cloud = Cloud(table.astype(np.float32), np.zeros(table.shape, np.uint8))
    return [Stop(cloud, seen(np.append(place, 0.04)), place, place) for place in PLACES]


@pytest.mark.parametrize("degrees", [0, 70, 180, -120])
def test_a_kinect_is_found_whichever_way_it_is_turned(task, rng, degrees):
    table_R_kinect = Rotation.from_euler("zx", [degrees, 150], degrees=True).as_matrix()
    found = solve_calibration(stops_seen_by(table_R_kinect, rng), task, (0.63, 0, -0.15))
    assert found.pose[:3, :3] == pytest.approx(table_R_kinect, abs=1e-3)
    assert found.pose[:3, 3] == pytest.approx(POSITION, abs=1e-3)


def test_a_mirrored_cloud_is_not_fitted_by_turning_the_table_over(task, rng):
    mirrored = Rotation.from_euler("x", 150, degrees=True).as_matrix() * (-1, 1, 1)
    with pytest.raises(CellError, match="calibration failed"):
        solve_calibration(stops_seen_by(mirrored, rng), task, (0.63, 0, -0.15))
