"""Files written by version 1 of each format. They must open, unchanged, in every later release."""

import json
import shutil

import numpy as np
import pytest
from samples import FIXTURES

from baxter_push.learning.checkpoints import load_checkpoint
from baxter_push.learning.settings import TrainingSettings
from baxter_push.learning.training import complete, open_run
from baxter_push.policy.policy import Policy
from baxter_push.robot.table_top import TableRecord
from baxter_push.sim_to_real.pairs import read_pairs
from baxter_push.task.scene import obstacles_of


def test_policy(task):
    policy = Policy.load(FIXTURES / "policy-1.safetensors", task)
    picture = read_pairs(FIXTURES / "pairs-1", task).real[0]
    assert policy.decide(picture).q == pytest.approx([-0.05827, -0.06073, -0.0643, -0.05315, -0.07199], abs=1e-4)


def test_checkpoint(tmp_path):
    path = shutil.copy(FIXTURES / "checkpoint-1.safetensors", tmp_path / "checkpoint.safetensors")
    settings = TrainingSettings.parse(json.loads(load_checkpoint(path)["settings"]), "fixture")
    with open_run(settings, tmp_path, "test") as run:
        assert run.recipe.stages[0].done == 32 and complete(run).episodes == 1


def test_pairs(task):
    pairs = read_pairs(FIXTURES / "pairs-1", task)
    assert (pairs.size, pairs.lab, pairs.episodes.tolist()) == ((128, 128), "similar", [0])
    assert obstacles_of(pairs.scenes[0])["half_x"][:2] == pytest.approx([0.02, 0.04])


def test_calibration():
    from baxter_push.perception.calibration import Calibration

    assert Calibration.load(FIXTURES / "kinect-1.yaml").pose[:3, 3] == pytest.approx(
        np.array([-0.12, 0.8, 0.62]), abs=0.01
    )


def test_a_measured_table():
    record = TableRecord.load(FIXTURES / "table-1.yaml")
    assert (record.origin[2], record.slope, record.fork_length) == (-0.14603, (-0.00304, 0.00121), 0.135)
