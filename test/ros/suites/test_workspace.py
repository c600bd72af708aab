"""The package in a user's own catkin workspace, and launched twice in ours."""

import contextlib
import os
import shlex
import subprocess
from pathlib import Path

import filelock
import pytest
from samples import TINY_TRAINING
from waiting import until

from baxter_push.ros import processes

ROOT = Path(__file__).resolve().parents[3]


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workspace")
    (folder / "src").mkdir()
    (folder / "src/baxter_push").symlink_to(ROOT)
    ours = ("PYTHONPATH", "CMAKE_PREFIX_PATH", "ROS_PACKAGE_PATH")
    kept = {
        name: ":".join(part for part in os.environ.get(name, "").split(":") if "baxter_push" not in part)
        for name in ours
    }
    environment = {**os.environ, **kept}
    build = ["catkin_make", "install", "-C", folder, "-DPYTHON_EXECUTABLE=/usr/bin/python3"]
    subprocess.run(build, env=environment, check=True)
    return folder, environment


@pytest.mark.parametrize("space", ["devel", "install"])
def test_every_node_starts_by_rosrun_in_the_virtual_environment(workspace, space):
    folder, environment = workspace
    for node in sorted(path.name for path in (ROOT / "nodes").iterdir()):
        line = (
            f"source {folder / space}/setup.bash && rospack find baxter_push && rosrun baxter_push {node} _set:=sead=1"
        )
        result = subprocess.run(["bash", "-c", line], env=environment, capture_output=True, text=True)
        assert result.stdout.startswith(str(folder)) and "did you mean 'seed'" in result.stderr, result.stderr


def test_the_installed_package_has_its_policy_and_recipes(workspace):
    (package,) = (workspace[0] / "install").glob("lib/python3*/*-packages/baxter_push")
    assert (package / "policy/shipped.safetensors").exists() and (package / "learning/recipes/fast.yaml").exists()


def test_two_launches_at_once_each_have_their_own_master():
    environment = {name: value for name, value in os.environ.items() if name not in ("ROS_MASTER_URI", "ROS_IP")}
    usual_port, launches = filelock.FileLock(Path(os.environ["VIRTUAL_ENV"]).with_name("master.lock")), []
    with contextlib.suppress(filelock.Timeout):
        usual_port.acquire(timeout=0)  # So that neither meets a master of the user's.
    try:
        for most in (3, 5):
            command = [ROOT / "scripts/run", "roslaunch", "baxter_push", "run_policy.launch", "planner:=ik"]
            told = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
            launches.append(processes.start([*command, f"set:=rules.max_actions={most}"], 20, env=environment, **told))
        masters = [next(line for line in each.stderr if "To reach" in line).strip().split("=")[1] for each in launches]
        for most, master in zip((3, 5), masters):
            call = ["rosservice", "call", "--wait", "/baxter_push/run_policy"]
            answers = {"env": {**os.environ, "ROS_MASTER_URI": master}, "capture_output": True, "text": True}
            assert f"actions: {most}" in until(lambda: subprocess.run(call, **answers).stdout)  # noqa: B023
    finally:
        for each in launches:
            processes.stop(each, 20)
        usual_port.release()


def test_a_launch_exits_with_the_status_of_its_node(tmp_path):
    def train(settings):
        command = [ROOT / "scripts/run", "roslaunch", "baxter_push", "train_sim.launch", f"out:={tmp_path / 'run'}"]
        told = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "timeout": 300}
        return subprocess.run([*command, f"set:={shlex.join(settings)}"], **told)

    failed = train(["sead=1"])
    assert failed.returncode == 1 and "did you mean 'seed'" in failed.stdout, failed.stdout
    finished = train([*TINY_TRAINING, "distillation.updates=2"])
    assert finished.returncode == 0 and "has died" not in finished.stdout, finished.stdout
    assert (tmp_path / "run/policy.safetensors").exists()
