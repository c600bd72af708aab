import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from samples import scene

from baxter_push.cli.main import main
from baxter_push.policy.policy import Policy
from baxter_push.shipped import BENCHMARK_SCENES, policy_file, scene_file
from baxter_push.sim.appearance import plain_appearance
from baxter_push.sim.renderer import Renderer
from baxter_push.task.scene import obstacles_of
from baxter_push.task.scene_files import read_scenes


def evaluate(*words):
    return json.loads(CliRunner().invoke(main, ["eval", "--json", *words], catch_exceptions=False).stdout)


@pytest.mark.parametrize("obstacles", [2, 3, 4])
def test_a_benchmark_has_a_thousand_scenes_with_that_many_obstacles(task, obstacles):
    scenes = read_scenes(scene_file(Path(f"obstacles-{obstacles}")), task)
    assert [len(obstacles_of(scene)) for scene in scenes] == [obstacles] * 1000


def test_eval_takes_a_benchmark_by_name():
    by_name = evaluate("--scenes", "obstacles-3", "--episodes", "5")
    assert by_name == evaluate("--scenes", str(BENCHMARK_SCENES["obstacles-3"]), "--episodes", "5")
    assert by_name != evaluate("--episodes", "5")


def test_a_users_file_takes_precedence_over_a_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("obstacles-2").touch()
    assert scene_file(Path("obstacles-2")) == Path("obstacles-2")
    Path("paper").touch()
    assert policy_file(Path("paper")) == Path("paper")


def test_the_paper_recipes_policy_reaches_the_papers_rate():
    assert evaluate("--policy", "paper", "--episodes", "500")["success_rate"] >= 0.85


def test_the_paper_recipes_policy_decides_alike_through_onnx_and_judges_the_scene(task):
    policy = Policy.load(policy_file(Path("paper")), task)
    under_way = scene(tool=[0, 0.2], object=[0, 0.2, 0])
    arrived = scene(tool=[0, 0.4], object=[0, 0.4, 0])
    pictures = Renderer(task).render(np.concatenate([under_way, arrived]), plain_appearance(task))
    decisions = [policy.decide(picture) for picture in pictures]
    assert np.array([decision.q for decision in decisions]) == pytest.approx(policy.q_values(pictures), abs=1e-3)
    assert [(decision.arrived, decision.visible) for decision in decisions] == [(False, True), (True, True)]
    assert not policy.decide(np.zeros_like(pictures[0])).visible
