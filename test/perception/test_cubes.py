import codecs
from pathlib import Path

import numpy as np
import open3d
import pytest
from samples import scene

from baxter_push.errors import InputError
from baxter_push.perception.calibration import Calibration
from baxter_push.perception.cloud_files import read_cloud
from baxter_push.perception.clouds import valid_cloud
from baxter_push.perception.cubes import find_cubes
from baxter_push.perception.icp import open3d_cloud, refine
from baxter_push.perception.locating import locate_cubes
from baxter_push.perception.settings import Perception
from baxter_push.perception.table import find_table
from baxter_push.sim import kinect
from baxter_push.sim.labs import KINECT, lab_named
from baxter_push.task.camera import look_at
from baxter_push.task.scene import BODY

TABLE_T_KINECT = np.vstack([np.column_stack([look_at(KINECT.position, KINECT.aim).T, KINECT.position]), (0, 0, 0, 1)])


@pytest.fixture
def sense(task, rng):
    def cloud(scenes, extra=(), biased=False):
        bodies, colours = kinect.solids_of(scenes[0], task, lab_named("similar", task))
        bodies = np.concatenate([bodies, np.array(list(extra), BODY)])
        colours = np.vstack([colours, *[(0.8, 0.1, 0.1)] * len(extra)])
        seen = valid_cloud(*kinect.measure(*kinect.trace(bodies, colours), rng))
        return seen if biased else seen._replace(points=seen.points * (1 - kinect.DEPTH_BIAS / seen.points[:, 2:]))

    return cloud


def assert_found(cloud, **roles):
    cubes = find_cubes(cloud, TABLE_T_KINECT, 0.04, Perception())
    wanted = [(role, pose) for role, poses in roles.items() for pose in poses]
    assert len(cubes) == len(wanted)
    for role, (x, y, yaw) in wanted:
        cube = min(cubes, key=lambda found: np.hypot(found.x - x, found.y - y))
        assert cube.role == role and np.hypot(cube.x - x, cube.y - y) < 0.003
        assert abs(np.angle(np.exp(4j * (cube.yaw - yaw)))) / 4 < np.radians(5)


@pytest.mark.parametrize("degrees", [0, 15, 30, 45, 60, 75, 90])
def test_every_yaw(sense, degrees):
    cube, obstacle = [0.05, 0.12, np.radians(degrees)], [-0.08, 0.3, np.radians(degrees)]
    assert_found(sense(scene(object=cube, obstacles=[obstacle])), object=[cube], obstacle=[obstacle])


@pytest.mark.parametrize("cube", [[0, 0.3, 0], [0.01, 0.3, 0], [-0.005, 0.305, 0.3]])
def test_a_cube_in_the_fork_under_the_red_arm(sense, cube):
    assert_found(sense(scene(tool=[0, 0.3], object=cube)), object=[cube])


def test_touching_cubes(sense):
    cube, reds = [0, 0.2, 0], [[0.04, 0.2, 0], [-0.1, 0.3, 0], [-0.06, 0.315, 0]]
    assert_found(sense(scene(object=cube, obstacles=reds)), object=[cube], obstacle=reds)


def test_a_partly_hidden_cube(sense):
    cube, post = [0, 0.2, 0.2], (-0.038, 0.28, 0, 0.015, 0.005, 0, 0.15, 0)
    assert_found(sense(scene(object=cube), [post]), object=[cube])


def test_what_is_not_a_cube(sense):
    others = [
        (-0.1, 0.2, 0.3, 0.04, 0.02, 0, 0.04, 0),  # A bar, exactly two cubes long.
        (0.0, 0.2, 0.9, 0.032, 0.018, 0, 0.04, 0),
        (0.1, 0.2, 0, 0.02, 0.02, 0, 0.04, 1),
        (0.1, 0.3, 0, 0.026, 0.026, 0, 0.04, 1),
        (0.0, 0.47, 0, 0.0125, 0.0125, 0, 0.025, 0),
        (-0.12, 0.42, 0.4, 0.02, 0.02, 0, 0.08, 0),  # Two cubes, stacked.
        (0.11, 0.42, 0, 0.02, 0.02, 0, 0.04, 0),
        (0.11, 0.42, 0.5, 0.0125, 0.0125, 0.04, 0.065, 0),  # And a small one on that.
    ]
    assert_found(sense(scene(), others), object=[[0, 0.1, 0]])


def test_biased_depth_with_no_calibration(sense):
    cloud = sense(scene(obstacles=[[0, 0.3, 0]]), biased=True)
    one, other = find_cubes(cloud, find_table(cloud.points), 0.04, Perception())
    assert np.hypot(one.x - other.x, one.y - other.y) == pytest.approx(0.2, abs=0.008)


def test_no_match_is_not_a_pose(rng):
    assert refine(rng.uniform(-0.02, 0.02, (400, 3)) * (0.6, 0.6, 0.4) + (0, 0, 0.026), np.zeros(3), 0.04, 0.04) is None


@pytest.mark.parametrize(("name", "as_text"), [("a é.PLY", False), ("a.ply", True), ("a.pcd", False), ("a.pcd", True)])
def test_cloud_files(rng, tmp_path, name, as_text):
    points, path = rng.uniform(0.5, 1, (600, 3)), tmp_path / name
    cloud = open3d_cloud(points).paint_uniform_color((1, 0, 0))
    open3d.io.write_point_cloud(str(path), cloud, write_ascii=as_text)
    assert (
        read_cloud(path).points == pytest.approx(points, abs=1e-5) and (read_cloud(path).colours == (255, 0, 0)).all()
    )
    content, clean = path.read_bytes(), read_cloud(path).points
    path.write_bytes(codecs.BOM_UTF8 + content)
    assert np.array_equal(read_cloud(path).points, clean)
    for lost in (20, 2000):
        path.write_bytes(content[:-lost])
        with pytest.raises(InputError, match="cut short"):
            read_cloud(path)


def test_a_cloud_in_millimetres_is_named(sense):
    with pytest.raises(InputError, match="expected metres"):
        find_table(1000 * sense(scene()).points)


def test_a_cloud_in_millimetres_is_named_with_a_calibration_too(sense):
    cloud = sense(scene())
    calibration = Calibration.load(Path(__file__).parents[1] / "fixtures/kinect-1.yaml")
    with pytest.raises(InputError, match="expected metres"):
        locate_cubes(cloud._replace(points=1000 * cloud.points), 0.04, Perception(), calibration)


def write_ply(path, points, colours, position_type, colour_type):
    types = {"float": "<f4", "double": "<f8", "uchar": "u1", "uint16": "<u2", "ushort": "<u2"}
    rows = np.zeros(len(points), [("point", types[position_type], 3), ("colour", types[colour_type], 3)])
    rows["point"] = points
    rows["colour"] = colours
    header = ["ply", "format binary_little_endian 1.0", "comment from scan_ascii.ply", f"element vertex {len(rows)}"]
    header += [f"property {position_type} {axis}" for axis in "xyz"]
    header += [f"property {colour_type} {channel}" for channel in ("red", "green", "blue")]
    path.write_bytes("\n".join([*header, "end_header", ""]).encode() + rows.tobytes())
    return path


@pytest.mark.parametrize(
    ("position_type", "colour_type", "white"),
    [("float", "uchar", 255), ("double", "float", 1), ("float", "float", 255), ("double", "uint16", 65535)],
)
def test_ply_files_of_any_number_types_agree(rng, tmp_path, position_type, colour_type, white):
    points = rng.uniform(0.5, 1, (50, 3))
    levels = rng.integers(256, size=(50, 3))
    cloud = read_cloud(write_ply(tmp_path / "a.ply", points, levels * (white / 255), position_type, colour_type))
    assert cloud.points == pytest.approx(points, abs=1e-6)
    assert np.array_equal(cloud.colours, levels)


def test_colours_that_open3d_would_drop_are_refused(tmp_path):
    with pytest.raises(InputError, match="type ushort"):
        read_cloud(write_ply(tmp_path / "a.ply", np.ones((5, 3)), 1000, "float", "ushort"))


def test_the_table_is_found_the_same_each_time_and_open3d_keeps_its_random_stream(sense, rng):
    points = sense(scene()).points
    others = open3d_cloud(rng.random((100, 3)))

    def open3d_draws():
        return np.asarray(others.random_down_sample(0.1).points)

    open3d.utility.random.seed(7)
    undisturbed = open3d_draws()
    open3d.utility.random.seed(7)
    assert np.array_equal(find_table(points), find_table(points))
    assert np.array_equal(open3d_draws(), undisturbed)


@pytest.mark.parametrize("spread", [0.0, 0.5])
def test_a_cloud_with_no_plane_is_named(rng, spread):
    with pytest.raises(InputError, match="no table"):
        find_table(1 + spread * rng.uniform(-1, 1, (5000, 3)))
