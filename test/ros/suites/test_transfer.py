"""From collection to a working policy, on the stand-in lab."""

import subprocess

import numpy as np
import pytest
import rospy
from baxter_push.srv import RunPolicy
from launching import CONFIG, call, launch
from sensor_msgs.msg import Image
from std_srvs.srv import Trigger
from waiting import until

from baxter_push.perception.calibration import Calibration
from baxter_push.policy.policy import Policy
from baxter_push.sim.labs import KINECT, lab_named
from baxter_push.sim_to_real.pair_names import episode_folders
from baxter_push.sim_to_real.pairs import read_pairs
from baxter_push.task.scene import target_of

BRIEF = "transfer.adaptation.updates=96"


def test_collect_crash_resume_transfer_and_run(tmp_path):
    arguments = {"cell": "gazebo", "lab": "distinct", "planner": "ik", "episodes": 3, "out": "pairs"}
    folder = tmp_path / "pairs"
    with launch("collect_transfer", tmp_path, **arguments) as first:
        until(lambda: episode_folders(folder), 200)
        first.member("nodes/collector").kill()
        first.finish()
    kept = (folder / "episode_000/scenes.jsonl").read_bytes()
    with launch("collect_transfer", tmp_path, **arguments) as second:
        assert "Done" in second.finish()
    assert (folder / "episode_000/scenes.jsonl").read_bytes() == kept and (folder / "coverage.png").exists()
    pairs, calibration = read_pairs(folder, CONFIG.task), Calibration.load(folder / "kinect.yaml")
    assert len(np.unique(target_of(pairs.scenes)["x"])) == 3 and 100 < len(pairs.scenes) <= 150
    assert calibration.pose[:3, 3] == pytest.approx(KINECT.position, abs=0.01)
    assert calibration.depth_offset == pytest.approx(0.024, abs=0.007)
    subprocess.run(
        ["baxter-push", "transfer", "--pairs", "pairs", "--out", "real.safetensors", "--set", BRIEF],
        cwd=tmp_path,
        check=True,
    )
    with launch("run_policy", tmp_path, cell="gazebo", planner="ik", policy="real.safetensors") as running:
        assert running.cell("gazebo").facts["lab"] == "distinct"
        assert sum(call("/baxter_push/run_policy", RunPolicy).success for _ in range(4)) >= 3


def test_a_missing_calibration_is_refused(tmp_path):
    with launch("collect_transfer", tmp_path, cell="builtin", planner="ik", calibration="none.yaml") as started:
        assert "no Kinect calibration" in started.finish()
    assert not episode_folders(tmp_path / "pairs")


def test_gazebo_can_be_the_twin(tmp_path):
    changes = "collection.pairs_per_episode=4"
    with launch(
        "collect_transfer", tmp_path, cell="builtin", twin="gazebo", planner="ik", episodes=1, set=changes
    ) as started:
        started.finish()
    pairs = read_pairs(tmp_path / "pairs", CONFIG.task)
    assert len(pairs.scenes) == 4 and 0 < np.abs(pairs.real.astype(int) - pairs.sim).mean() < 12


def test_aligning_with_no_kinect(tmp_path):
    with launch(
        "align_camera", tmp_path, cell="gazebo", lab="distinct", planner="ik", set="transfer.adaptation.updates=16"
    ):
        assert rospy.wait_for_message("/baxter_push/overlay/image", Image, 120).width == 512
        answer = call("/baxter_push/align_camera", Trigger)
        assert answer.success, answer.message
    found = Policy.load(tmp_path / "aligned.safetensors").info.notes["transfer"]["camera_position"]
    assert found == pytest.approx(lab_named("distinct", CONFIG.task).camera.position, abs=0.15)
