"""The trainer node."""

import json

import rospy
from baxter_push.msg import TrainingProgress
from launching import call, launch
from sensor_msgs.msg import Image
from std_srvs.srv import Trigger

from baxter_push.policy.policy import SHIPPED, Policy

QUICK = "validations=1 validation_episodes=2 score_episodes=3 rules.max_actions=20 "


def test_progress_save_stop_and_resume(tmp_path):
    arguments = {"out": "my run é", "set": QUICK + "dqn.steps=60000 distillation.updates=16"}
    folder = tmp_path / "my run é"
    with launch("train_sim", tmp_path, **arguments) as first:
        progress = rospy.wait_for_message("/baxter_push/trainer/progress", TrainingProgress, 200)
        assert (progress.stage, progress.total) == ("dqn", 60000) and progress.done > 0 and progress.seconds_left > 0
        assert rospy.wait_for_message("/baxter_push/trainer/preview", Image, 60).width == 128
        assert call("/baxter_push/trainer/save", Trigger).success
        assert (folder / "checkpoint.safetensors").exists()
        assert call("/baxter_push/trainer/stop", Trigger).success
        assert "resumes" in first.finish()
    assert not (folder / "policy.safetensors").exists()
    with launch("train_sim", tmp_path, **arguments) as second:
        assert "Resuming" in second.finish()
    assert {"policy.safetensors", "curves.png", "demo.gif", "score.json", "tensorboard"} <= {
        p.name for p in folder.iterdir()
    }
    assert Policy.load(folder / "policy.safetensors").info.command.startswith("roslaunch baxter_push train_sim.launch")


def test_a_mistyped_key_is_one_clear_line(tmp_path):
    with launch("train_sim", tmp_path, set="dqn.stepz=1") as started:
        output = started.finish()
    assert "did you mean 'steps'" in output and "Traceback" not in output


def test_the_same_learner_trains_through_gazebo_from_a_policy(tmp_path):
    changes = QUICK + "dqn.steps=160 dqn.replay=300 dqn.updates_per_step=0.1 "
    changes += "dqn.curation.enabled=false practice.rules.max_actions=20"
    with launch("train_sim", tmp_path, cell="gazebo", planner="ik", out="run", policy=SHIPPED, set=changes) as started:
        started.finish()
    last = json.loads((tmp_path / "run/history.json").read_text())[-1]
    assert last["done"] == 160 and last["episodes"] >= 8 and last["loss"] > 0
    ours, theirs = (
        Policy.load(path).network.encoder.mix.weight for path in (tmp_path / "run/policy.safetensors", SHIPPED)
    )
    assert 0 < (ours - theirs).abs().max() < 0.05
