"""The package with no ROS, as pip installs it: on the Python of ``.python-version``, with the latest libraries."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from samples import TINY_TRAINING

ROOT = Path(__file__).resolve().parents[1]
PYTHON = f"python{(ROOT / '.python-version').read_text().strip()}"
OF_THE_WORKSPACE = ("PYTHONPATH", "LD_PRELOAD", "LD_LIBRARY_PATH")


@pytest.fixture
def run(tmp_path):
    environment = {name: value for name, value in os.environ.items() if name not in OF_THE_WORKSPACE}

    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[-3000:]
        return done.stdout

    shutil.copytree(ROOT, tmp_path / "clone", ignore=shutil.ignore_patterns(".*_cache", ".git", ".venv", "runs"))
    yield run
    shutil.rmtree(tmp_path / "venv", ignore_errors=True)  # It takes gigabytes.


@pytest.mark.skipif(not shutil.which(PYTHON), reason=f"{PYTHON} is not installed")
@pytest.mark.timeout(1800)
def test_it_scores_exports_and_trains(run, tmp_path):
    subprocess.run([PYTHON, "-m", "venv", tmp_path / "venv"], cwd=ROOT, check=True)
    run("venv/bin/pip", "install", "--quiet", "--no-compile", "./clone")
    run("venv/bin/baxter-push", "export", "--out", "policy.onnx")
    for policy in ([], ["--policy", "policy.onnx"]):
        said = run("venv/bin/baxter-push", "eval", "--scenes", "obstacles-2", "--episodes", "5", "--json", *policy)
        assert json.loads(said)["success_rate"] == 1

    settings = [f"--set={setting}" for setting in (*TINY_TRAINING, "distillation.updates=16")]
    run("venv/bin/baxter-push", "train", "--out", "run", *settings)
    assert json.loads((tmp_path / "run/score.json").read_text())["episodes"] == 2
