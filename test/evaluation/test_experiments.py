import json
import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from click.testing import CliRunner
from clusters import two_nodes
from examples import scene
from waiting import until

from baxter_push.cli.main import main
from baxter_push.errors import InputError
from baxter_push.evaluation.baselines import shortest_found
from baxter_push.evaluation.experiments.catalogue import EXPERIMENTS, experiment_named
from baxter_push.evaluation.experiments.jobs import Job, Runner
from baxter_push.evaluation.experiments.report import Findings, write_report
from baxter_push.evaluation.experiments.study import score


def test_each_name_in_the_catalogue_has_its_own_experiment():
    assert len(set(map(experiment_named, EXPERIMENTS))) == len(EXPERIMENTS)


def test_search_finds_the_straight_way_and_gives_up_at_a_wall(config):
    assert shortest_found(scene(object=[0, 0.1, 0], target=[0, 0.405]), config.world) == 36
    assert shortest_found(scene(obstacles=[{"pose": [0, 0.25, 0], "size": [0.5, 0.04]}]), config.world) is None


def test_finished_runs_are_kept_until_a_setting_changes(tmp_path):
    def run(*changes):
        words = ["experiment", "field", "--episodes", "200", "--workers", "1", "--out", str(tmp_path), *changes]
        assert CliRunner().invoke(main, words, catch_exceptions=False).exit_code == 0
        return {path: path.stat().st_mtime_ns for path in tmp_path.glob("raw/*.json")}

    first = run()
    uniform, informed = (
        float(row["collision"].split("%")[0]) for row in json.loads((tmp_path / "results.json").read_text())["rows"]
    )
    assert informed < uniform / 2 and run() == first
    assert len(run("--set", "dqn.exploration.gain=0.02")) == 4
    assert 'src="data:image/png' in (tmp_path / "report.html").read_text()


def test_curation_compares_three_regimes_of_the_papers_learner(tmp_path):
    changes = ["dqn.steps=256", "rules.max_actions=4", "validations=1", "validation_episodes=2", "network.channels=4"]
    words = ["experiment", "curation-pixels", "--seeds", "1", "--workers", "1", "--out", str(tmp_path)]
    CliRunner().invoke(main, [*words, *(f"--set={change}" for change in changes)], catch_exceptions=False)
    rows = json.loads((tmp_path / "results.json").read_text())["rows"]
    assert [(row["regime"], row["final success"][:4]) for row in rows] == [
        (regime, "0.0%") for regime in ("baseline", "curation", "curation and field")
    ]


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
            runner.run([Job("bad", score, config, {"episodes": 1, "film": False}, {"policy.safetensors": b""})])
