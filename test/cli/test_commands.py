import contextlib
import json
import os
import pty
import select
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image
from samples import LINE, scene

from baxter_push.cli.main import main
from baxter_push.sim import kinect
from baxter_push.sim.labs import KINECT, KINECT_SIZE, lab_named
from baxter_push.task.camera import intrinsics


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


def test_eval_counts_outcomes_and_films_the_failures(run, tmp_path):
    walled = {**LINE, "obstacles": [{"pose": [0, 0.25, 0], "size": [0.4, 0.04]}]}
    (tmp_path / "s.jsonl").write_text(f"{json.dumps(LINE)}\n{json.dumps(walled)}")
    result = json.loads(
        run("eval", "--scenes", "s.jsonl", "--json", "--failures", "bad", "--set", "rules.max_actions=45").stdout
    )
    assert (result["episodes"], result["success_rate"]) == (2, 0.5) and 35 <= result["mean_actions"] < 40
    assert [path.name[:12] for path in (tmp_path / "bad").iterdir()] == ["episode_0001"]


def test_demo_and_export(run, tmp_path):
    assert "success" in run("demo", "--episodes", 1).stdout and Image.open(tmp_path / "demo.gif").n_frames > 30
    assert run("export", "--out", "policy.onnx").exit_code == 0 and (tmp_path / "policy.onnx").stat().st_size > 1e5


def test_locate_reads_a_depth_and_a_colour_picture(run, tmp_path, task):
    pytest.importorskip("open3d", reason="the perception extra is not installed")
    depth, colour = kinect.trace(
        *kinect.solids_of(scene(obstacles=[[0.1, 0.3, 0.3]])[0], task, lab_named("plain", task))
    )
    Image.fromarray((1000 * depth.clip(0, 60)).astype(np.uint16)).save(tmp_path / "d.png")
    Image.fromarray(colour).save(tmp_path / "c.jpg")
    matrix = intrinsics(KINECT.field_of_view, *KINECT_SIZE)
    answer = run(
        "locate", "--depth", "d.png", "--colour", "c.jpg", "--intrinsics", *matrix[[0, 1, 0, 1], [0, 1, 2, 2]], "--json"
    )
    assert sorted(cube["role"] for cube in json.loads(answer.stdout)["cubes"]) == ["object", "obstacle"]
    assert (tmp_path / "cubes.png").exists()
    Image.fromarray((4000 * depth.clip(0, 15)).astype(np.uint16)).save(tmp_path / "d.png")
    answer = run("locate", "--depth", "d.png", "--colour", "c.jpg", "--intrinsics", *matrix[[0, 1, 0, 1], [0, 1, 2, 2]])
    assert answer.exit_code and "quarter millimetres" in answer.output


def test_rehearse_reports_a_whole_day_on_one_fake_robot(run):
    pytest.importorskip("pinocchio", reason="the robot extra is not installed")
    found = json.loads(run("rehearse", "--robots", 1, "--episodes", 1, "--seed", 3, "--json").stdout)
    assert (found["homed_from_untucked"], found["outcomes"], found["touched_table"]) == (1, {"success": 1}, 0)
    assert found["worst_push_error_mm"] < 2 and found["worst_behind_when_blocked_mm"] < 15


@pytest.mark.parametrize(
    ("words", "told"),
    [
        ("eval --policy none", "no such file"),
        ("eval --policy kept.safetensors", "not a baxter_push policy"),
        ("eval --set task.cube=0.03", "another geometry"),
        ("train --out run --recipe quick", "unknown recipe"),
        ("train --out run --set dqn", "section.key=value"),
        ("train --out kept.safetensors/run", "Not a directory"),
        ("demo --out kept.safetensors", "ends in .gif"),
        ("transfer --pairs none --out new.safetensors", "episode_000"),
        ("transfer --pairs . --out kept.safetensors", "already exists"),
    ],
)
def test_a_mistake_is_one_message_and_loses_nothing(run, tmp_path, words, told):
    (tmp_path / "kept.safetensors").write_text("precious")
    result = run(*words.split())
    assert result.exit_code and told in result.output and "Traceback" not in result.output
    assert (tmp_path / "kept.safetensors").read_text() == "precious"


@pytest.mark.parametrize(
    ("words", "missing", "told"),
    [
        ("locate cloud.ply", "open3d", "[perception] extra"),
        ("experiment field --cluster 127.0.0.1:1", "ray", "[cluster] extra"),
        ("eval --cell gazebo", "rospy", "needs ROS"),
    ],
)
def test_a_missing_part_is_named(tmp_path, words, missing, told):
    (tmp_path / "sitecustomize.py").write_text(f"import sys; sys.modules['{missing}'] = None")  # In children too.
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    command = [sys.executable, "-m", "baxter_push", *words.split()]
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert result.returncode == 1 and told in result.stderr and "Traceback" not in result.stderr


def test_play_takes_keys_from_a_terminal_and_scores_them():
    ours, theirs = pty.openpty()
    words = ["play", "--episodes", "1", "--set", "rules.max_actions=3"]
    process, shown = subprocess.Popen([sys.executable, "-m", "baxter_push", *words], stdin=theirs, stdout=theirs), b""
    os.close(theirs)
    with contextlib.suppress(OSError):  # Reading fails once the command has ended.
        while True:
            if select.select([ours], [], [], 0.2)[0]:
                shown += os.read(ours, 1 << 16)
            elif b"q quits" in shown:
                os.write(ours, b"\x1b[B")
    assert process.wait() == 0 and shown.count(b"q quits") == 3 and b"1 timeout" in shown


def test_help_loads_nothing_heavy_and_the_commands_need_no_ros():
    script = (
        "import sys, baxter_push.cli.main; assert not {'torch', 'numba'} & set(sys.modules);"
        "import baxter_push.learning.training; assert not {'rospy', 'open3d', 'pinocchio'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
