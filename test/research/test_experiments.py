import csv
import json
import math
import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from click.testing import CliRunner
from clusters import two_nodes
from samples import scene
from waiting import until

from baxter_push.cli.main import main
from baxter_push.config import load_config
from baxter_push.errors import InputError
from baxter_push.research.baselines import shortest_found
from baxter_push.research.experiments.catalogue import EXPERIMENTS, experiment_named
from baxter_push.research.experiments.curation import ARMS, first_reached
from baxter_push.research.experiments.jobs import Job, Runner
from baxter_push.research.experiments.report import Findings, write_report
from baxter_push.research.experiments.study import score


def test_each_name_in_the_catalogue_has_its_own_experiment():
    assert len(set(map(experiment_named, EXPERIMENTS))) == len(EXPERIMENTS)


def test_search_finds_the_straight_way_and_gives_up_at_a_wall(config):
    assert shortest_found(scene(object=[0, 0.1, 0], target=[0, 0.405]), config.world) == 36
    assert shortest_found(scene(obstacles=[{"pose": [0, 0.25, 0], "size": [0.5, 0.04]}]), config.world) is None


def test_finished_runs_are_kept_until_a_setting_changes(tmp_path):
    def run(*changes):
        words = ["experiment", "field", "--episodes", "200", "--workers", "1", "--out", str(tmp_path)]
        words += ["--set", "dqn.exploration.gain=0.008", *changes]
        assert CliRunner().invoke(main, words, catch_exceptions=False).exit_code == 0
        return {path: path.stat().st_mtime_ns for path in tmp_path.glob("raw/*.json")}

    first = run()
    uniform, informed = (
        float(row["collision"].split("%")[0]) for row in json.loads((tmp_path / "results.json").read_text())["rows"]
    )
    assert informed < uniform / 2 and run() == first
    assert len(run("--set", "dqn.exploration.gain=0.02")) == 4
    assert 'src="data:image/png' in (tmp_path / "report.html").read_text()


def compare(name, folder, *more):
    """Run a tiny comparison, and return its table and the data behind its plot."""
    changes = [
        *["dqn.steps=2048", "dqn.environments=16", "dqn.replay=3000", "dqn.updates_per_step=0.002"],
        *["validations=2", "validation_episodes=2", "score_episodes=2", "distillation.updates=0"],
        *["network.channels=4", "rules.max_actions=8"],
        *["dqn.exploration.sigma=0.15", "dqn.exploration.gain=0.1"],  # A field that eight actions can feel.
    ]
    words = ["experiment", name, "--workers", "1", "--out", str(folder), *more]
    result = CliRunner().invoke(main, [*words, *(f"--set={change}" for change in changes)], catch_exceptions=False)
    assert result.exit_code == 0
    with (folder / "curves.csv").open() as file:
        return json.loads((folder / "results.json").read_text())["rows"], list(csv.DictReader(file))


def test_curation_compares_four_arms_of_the_papers_learner(tmp_path):
    rows, points = compare("curation-pixels", tmp_path, "--seeds", "1")
    assert [row["arm"] for row in rows] == ["neither", "curation", "both", "table1"]
    last_values = {point["arm"]: point["start_value"] for point in points if point["steps"] == "2048"}
    assert len(set(last_values.values())) == 4  # Each arm learned something else.


def test_one_arm_runs_alone_with_each_seed(tmp_path):
    rows, points = compare("curation-state", tmp_path, "--seeds", "2", "--arm", "both")
    assert [row["arm"] for row in rows] == ["both"]
    assert rows[0]["episodes to 50% success"] == "not reached in 2 of 2 runs"
    validated = [(point["seed"], point["steps"]) for point in points if point["validation"]]
    assert validated == [("0", "1024"), ("0", "2048"), ("1", "1024"), ("1", "2048")]


@pytest.mark.parametrize(("name", "told"), [("curation-state", "the arms are neither, "), ("field", "has no arms")])
def test_an_arm_that_does_not_exist_is_refused(tmp_path, name, told):
    result = CliRunner().invoke(main, ["experiment", name, "--arm", "all", "--out", str(tmp_path)])
    assert result.exit_code != 0
    assert told in result.output


def test_the_table1_arm_is_table_1_as_printed():
    arm = ARMS["table1"]
    dqn = load_config(recipe=arm.recipe).overlaid({"dqn": arm.dqn}).dqn
    assert (dqn.optimiser.rate, dqn.target_rate, dqn.replay, dqn.discount) == (1e-4, 1e-3, 200_000, 0.99)
    assert (dqn.optimiser.batch, dqn.optimiser.anneal, dqn.optimiser.matrix_rate) == (32, False, 0)
    assert (dqn.curation.balance, dqn.exploration.episodes, dqn.exploration.floor) == ((0.3, 0.7), (200, 5000), 0)


def test_a_level_is_reached_between_two_validations():
    points = [(1000, 0.2), (2000, 0.6), (3000, 0.4), (4000, 0.8)]
    history = [{"stage": "dqn", "episodes": episodes, "validation": rate} for episodes, rate in points]
    assert first_reached(history, "validation", 0.5, "episodes") == pytest.approx(1750)
    assert math.isnan(first_reached(history, "validation", 0.9, "episodes"))


def test_text_stays_text_in_a_report(tmp_path):
    tag, run = "<script>", {"seed": 0, "seconds": 1, "hardware": "<script>"}
    assert tag not in write_report(tmp_path, Findings(tag, tag, [{tag: tag}], {}), {tag: run}, tag).read_text()


def test_a_two_node_ray_cluster_finishes_after_a_node_is_killed(config, tmp_path):
    def work(config, folder, marks):
        Path(marks, f"{os.getppid()}.node").touch()
        while not Path(marks, "killed").exists():
            time.sleep(0.1)
        return {}

    def kill_one_when_both_work(cluster):
        try:
            until(lambda: len(list(tmp_path.glob("*.node"))) == 2, 120)
            cluster.remove_node(next(iter(cluster.worker_nodes)), allow_graceful=False)
        finally:
            (tmp_path / "killed").touch()

    jobs = [Job(str(seed), work, config.overlaid({"seed": seed}), {"marks": str(tmp_path)}) for seed in range(2)]
    with two_nodes() as cluster, ThreadPoolExecutor() as pool:
        killing, runner = pool.submit(kill_one_when_both_work, cluster), Runner(tmp_path, cluster=cluster.address)
        assert [done.data["seed"] for done in runner.run(jobs)] == [0, 1]
        killing.result()
        with pytest.raises(InputError, match=r"^\S+: the file is empty$"):
            runner.run([Job("bad", score, config, {"episodes": 1, "record": False}, {"policy.safetensors": b""})])
