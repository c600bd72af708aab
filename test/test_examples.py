"""The examples that need no ROS, run as their first lines say. The python suite runs the one that needs Gazebo."""

import re
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
from PIL import Image

from baxter_push.policy.policy import Policy

ROOT = Path(__file__).parents[1]
LEAST_TRAINING = ["dqn.steps=2000", "distillation.updates=2", "validation_episodes=2", "score_episodes=2"]


def output_of(*arguments, cwd=ROOT):
    done = subprocess.run([sys.executable, *map(str, arguments)], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_own_pictures(tmp_path):
    picture, _ = gymnasium.make("BaxterPush-v0").reset(seed=0)
    Image.fromarray(picture).resize((480, 480)).save(tmp_path / "table.jpg")
    Image.fromarray(np.zeros((480, 640), np.uint8)).save(tmp_path / "dark.png")
    said = output_of("examples/own_pictures.py", tmp_path / "table.jpg", tmp_path / "dark.png")
    assert "table.jpg: push" in said and "dark.png: wait" in said and "made out 1 of 2" in said


def test_own_reward(tmp_path):
    assert "of 2 episodes" in output_of("examples/own_reward.py", tmp_path, *LEAST_TRAINING)
    assert Policy.load(tmp_path / "policy.safetensors").tells_arrival


def test_other_arm():
    said = output_of("examples/other_arm.py")
    assert said.startswith("done") and "was not touched" in said
    assert int(re.search(r"(\d+) mm", said)[1]) < 20


def test_the_code_on_the_python_page_runs(tmp_path):
    page = (ROOT / "docs/python.md").read_text()
    quick = page.partition("## Training and transfer")[0]  # The rest takes minutes, or needs ROS.
    blocks = re.findall(r"```python\n(.*?)```", quick, re.DOTALL)
    assert len(blocks) >= 4
    assert "as on a robot" in output_of("-c", "\n".join(blocks), cwd=tmp_path)
