"""The package in a user's own catkin workspace."""

import os
import subprocess
from pathlib import Path

import pytest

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
