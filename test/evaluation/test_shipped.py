import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from baxter_push.cli.main import main
from baxter_push.evaluation.shipped import BENCHMARK_SCENES, scene_file
from baxter_push.task.scene_files import read_scenes


def evaluate(*words):
    return json.loads(CliRunner().invoke(main, ["eval", "--json", *words], catch_exceptions=False).stdout)


@pytest.mark.parametrize("obstacles", [2, 3, 4])
def test_a_benchmark_has_a_thousand_scenes_with_that_many_obstacles(task, obstacles):
    scenes = read_scenes(scene_file(Path(f"obstacles-{obstacles}")), task)
    assert scenes["obstacle_count"].tolist() == [obstacles] * 1000


def test_eval_takes_a_benchmark_by_name():
    by_name = evaluate("--scenes", "obstacles-3", "--episodes", "5")
    assert by_name == evaluate("--scenes", str(BENCHMARK_SCENES["obstacles-3"]), "--episodes", "5")
    assert by_name != evaluate("--episodes", "5")


def test_a_users_file_takes_precedence_over_a_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("obstacles-2").touch()
    assert scene_file(Path("obstacles-2")) == Path("obstacles-2")
