"""The edges that meet other people's packages. They need ROS's libraries, but no master."""

import json
import struct
import sys
from types import SimpleNamespace

import numpy as np
import pytest

pytest.importorskip("baxter_push.msg", reason="ROS is not installed, or the workspace is not built")
from baxter_push.msg import MoveResult
from launching import needs_sdk
from sensor_msgs.msg import Image, PointCloud2, PointField

from baxter_push.config import Config
from baxter_push.errors import CellError
from baxter_push.robot.faults import Fault, MotionError
from baxter_push.ros import planners, processes
from baxter_push.ros.baxter.sdk import import_sdk, stand_in_messages
from baxter_push.ros.baxter.webcam_controls import fix_controls
from baxter_push.ros.cell_client import CellClient
from baxter_push.ros.messages import from_cloud, from_image
from baxter_push.ros.moveit_planner import cartesian_path


def test_result_codes_are_the_faults():
    assert {name: getattr(MoveResult, name) for name in dir(MoveResult) if name.isupper()} == dict(Fault.__members__)


@pytest.mark.parametrize(("encoding", "order"), [("rgb8", [0, 1, 2]), ("bgr8", [2, 1, 0]), ("bgra8", [2, 1, 0, 0])])
@pytest.mark.parametrize("padding", [0, 12])
def test_every_colour_encoding_gives_the_same_picture(rng, encoding, order, padding):
    picture = rng.integers(0, 256, (6, 5, 3), np.uint8)
    rows = np.pad(picture[..., order].reshape(6, -1), ((0, 0), (0, padding)))
    assert (
        from_image(Image(height=6, width=5, encoding=encoding, step=rows.shape[1], data=rows.tobytes())) == picture
    ).all()


def test_a_depth_topic_is_named():
    with pytest.raises(CellError, match=r"16UC1.*depth"):
        from_image(Image(height=1, width=1, encoding="16UC1", step=2, data=b"00"))


def test_red_points_survive_the_real_drivers_layout():
    rows = [
        (0.1, 0.2, 1.0, 0, 0, 255),
        (np.nan, np.nan, np.nan, 0, 0, 0),
        (0.3, 0.4, 1.5, 255, 255, 255),
        (0, 0, 2, 200, 0, 0),
    ]
    fields = [
        PointField(name, offset, PointField.FLOAT32, 1) for name, offset in (("x", 0), ("y", 4), ("z", 8), ("rgb", 16))
    ]
    data = b"".join(struct.pack("<3f4x4B12x", *row, 255) for row in rows)
    cloud = from_cloud(PointCloud2(height=2, width=2, fields=fields, point_step=32, row_step=64, data=data))
    assert cloud.points[:, 2].tolist() == [1, 1.5, 2]
    assert cloud.colours.tolist() == [[255, 0, 0], [255, 255, 255], [0, 0, 200]]


@pytest.mark.parametrize(("confirmed", "told"), [(True, "stopped"), (False, "press the e-stop")])
def test_a_stop_is_a_success_only_if_the_cell_confirms_it(confirmed, told):
    reasons = []

    def halt(reason):
        reasons.append((reason.fault, str(reason)))
        return confirmed

    response = CellClient.answer_stop(SimpleNamespace(halt=halt), "asked to")
    assert response.success == confirmed and told in response.message
    assert reasons == [(Fault.STOPPED, "asked to")]


def answer(fraction, points=()):
    return SimpleNamespace(joint_trajectory=SimpleNamespace(points=points)), fraction


def test_both_of_moveits_signatures_keep_collision_checking_on():
    def old(waypoints, eef_step, jump_threshold, avoid_collisions=False, path_constraints=None):
        return answer(1.0, [avoid_collisions])

    def new(waypoints, eef_step, avoid_collisions=False, path_constraints=None):
        return answer(1.0, [avoid_collisions])

    assert cartesian_path(old, []) == cartesian_path(new, []) == [True]


@pytest.mark.parametrize(
    ("fraction", "fault"), [(0.4, Fault.PARTIAL_PLAN), (0.0, Fault.PARTIAL_PLAN), (-1.0, Fault.NO_PLAN)]
)
def test_a_partly_solved_path_is_no_path(fraction, fault):
    with pytest.raises(MotionError) as raised:
        cartesian_path(lambda *_, **__: answer(fraction), [])
    assert raised.value.fault == fault


def test_asking_for_a_missing_moveit_says_what_to_install(monkeypatch):
    monkeypatch.setattr(planners, "moveit_installed", lambda: False)
    with pytest.raises(CellError, match="ros-noetic-moveit"):
        planners.make_planner(None, Config().overlaid({"cell": {"planner": "moveit"}}))


@pytest.mark.parametrize(
    ("source", "told"), [("print 'enabled'", "Python 2"), ("import baxter_absent", "baxter_core_msgs")]
)
def test_a_broken_or_missing_sdk_names_the_port_that_works(tmp_path, monkeypatch, source, told):
    (tmp_path / "baxter_interface.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "baxter_interface", raising=False)
    with pytest.raises(CellError, match=f"{told}.*pull request 86"):
        import_sdk()


@needs_sdk
def test_the_stand_in_messages_are_the_real_ones_on_the_wire():
    for name, ours in vars(stand_in_messages()).items():
        theirs = getattr(import_sdk().msg, name)
        assert (ours._type, ours._md5sum) == (theirs._type, theirs._md5sum)


@pytest.mark.parametrize("encoding", ["yuv422_yuy2", "yuyv"])
def test_raw_yuy2_is_read(encoding):
    red = bytes([81, 90, 81, 240]) * 2 + bytes(4)
    picture = from_image(Image(height=2, width=4, encoding=encoding, step=12, data=2 * red))
    assert picture.shape == (2, 4, 3) and np.abs(picture.astype(int) - (255, 0, 0)).max() <= 2


def test_an_unknown_encoding_is_named():
    with pytest.raises(CellError, match="yuv420"):
        from_image(Image(height=1, width=2, encoding="yuv420", step=3, data=b"000"))


V4L2_CTL = """#!/usr/bin/env python3
import json, pathlib, sys
file = pathlib.Path(sys.argv[1].partition("=")[2])
controls = json.loads(file.read_text())
if sys.argv[2] == "--list-ctrls":
    print("User Controls")
    for name, value in controls.items():
        print(f"{name:>31} 0x009a0901 (menu)   : min=0 max=3 default=3 value={value} (Some Mode)")
else:
    _, name, value = sys.argv[2].split("=")
    if not name.startswith("white"):
        file.write_text(json.dumps({**controls, name: int(value)}))
"""


@pytest.mark.parametrize(
    "names",
    [
        ("focus_auto", "exposure_auto", "white_balance_temperature_auto"),
        ("focus_automatic_continuous", "auto_exposure", "white_balance_automatic"),
    ],
)
def test_a_webcam_is_set_to_manual_under_either_kernels_names_and_read_back(tmp_path, monkeypatch, names):
    (tmp_path / "v4l2-ctl").write_text(V4L2_CTL)
    (tmp_path / "v4l2-ctl").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    device = tmp_path / "video0"
    device.write_text(json.dumps(dict(zip(names, (1, 3, 1)))))
    assert fix_controls(str(device)) == ["white balance"]
    assert list(json.loads(device.read_text()).values()) == [0, 1, 1]
    with pytest.raises(CellError, match="cannot read"):
        fix_controls(str(tmp_path / "absent"))


def test_without_the_loopback_library_nothing_is_started(monkeypatch, tmp_path):
    monkeypatch.setenv("CMAKE_PREFIX_PATH", str(tmp_path))
    with pytest.raises(CellError, match="loopback"):
        processes.loopback_only()
