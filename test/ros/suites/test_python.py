"""The Python interface, and other people's policies, on cells."""

import csv
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gymnasium
import psutil
import pytest
import rospy
from baxter_push.srv import RunPolicy
from launching import CONFIG, call, fake_baxter, launch, mend
from onnx_models import write_constant_model
from std_msgs.msg import String
from std_srvs.srv import Trigger
from waiting import until

import baxter_push as bp
from baxter_push.envs.operators import RehearsalOperator

RUN = "/baxter_push/run_policy"
EXAMPLES = Path(__file__).parents[3] / "examples"
CLEAR_WAY = {"tool": [0, 0.03], "object": [0, 0.1, 0], "target": [0, 0.4], "obstacles": [[0.12, 0.25, 0]]}


def test_the_environment_in_gazebo_matches_the_built_in_one_and_leaves_no_trace():
    children = set(psutil.Process().children(recursive=True))
    environment = dict(os.environ)
    results = []
    for cell in ("builtin", "gazebo"):
        with gymnasium.make("BaxterPush-v0", cell=cell) as env:
            picture, info = env.reset(options={"scene": CLEAR_WAY})
            rewards = []
            while info["outcome"] == "running":
                picture, reward, _, _, info = env.step(2)
                rewards.append(reward)
            assert info["is_success"] and picture in env.observation_space
            results.append([len(rewards), sum(rewards)])
    assert results[1] == pytest.approx(results[0], abs=1.01)
    assert set(psutil.Process().children(recursive=True)) <= children
    assert dict(os.environ) == environment


def test_the_ppo_example():
    command = [sys.executable, EXAMPLES / "ppo.py", "--steps", "4000", "--episodes", "1"]
    said = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    assert re.fullmatch(r"builtin: \d of 1 .*\ngazebo: \d of 1 .*\n", said)


@pytest.mark.parametrize("name", ["exported.onnx", "paper"])
def test_the_policy_node_takes_an_export_or_a_shipped_name(name, shipped, tmp_path):
    (tmp_path / "exported.onnx").write_bytes(shipped.to_onnx())
    with launch("run_policy", tmp_path, policy=name):
        assert call(RUN, RunPolicy).outcome == "success"


class TestOnARobot:
    """Its policy pushes straight on for ever."""

    @pytest.fixture(scope="class")
    def fake(self, tmp_path_factory):
        policy = write_constant_model(tmp_path_factory.mktemp("policy") / "forward.onnx")
        with fake_baxter() as robot, launch("run_policy", cell="baxter", policy=policy):
            rospy.wait_for_service(RUN, 60)
            mend(robot)
            yield robot

    @pytest.fixture
    def operator(self, fake):
        return RehearsalOperator(fake.lay_out, fake.robot.table.ground_truth, CONFIG.rules)

    def test_a_policy_that_cannot_tell_arrival_waits_for_the_operator(self, fake):
        with ThreadPoolExecutor() as pool:
            answer = pool.submit(call, RUN, RunPolicy)
            assert "cannot tell" in rospy.wait_for_message("/baxter_push/prompt", String, 60).data
            time.sleep(1)
            assert not fake.commands and not answer.done()
            call("/baxter_push/discard", Trigger)
            assert answer.result(5).outcome == "no_operator"
            assert not fake.commands

            answer = pool.submit(call, RUN, RunPolicy)
            until(lambda: call("/baxter_push/continue", Trigger).success)
            until(lambda: fake.commands)
            call("/baxter_push/stop", Trigger)
            assert answer.result(5).outcome == "stopped"

    def test_evaluate_joins_the_running_cell(self, operator, tmp_path):
        score = bp.evaluate(cell="baxter", episodes=1, operator=operator, out=tmp_path)
        assert (score.success_rate, score.scored_by) == (1, "agent")
        with (tmp_path / "episodes.csv").open() as file:
            (row,) = csv.DictReader(file)
        assert (row["cell"], row["outcome"]) == ("baxter", "success")

    def test_the_environment_needs_an_operator_and_a_calibration_before_anything_moves(self, fake, operator):
        since = time.monotonic()
        for given, missing in ((None, "operator"), (operator, "calibrat")):
            env = gymnasium.make("BaxterPush-v0", cell="baxter", operator=given)
            with env, pytest.raises(bp.BaxterPushError, match=missing):
                env.reset()
        assert fake.last_change < since
