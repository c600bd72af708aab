import json
import os
import signal
import time

import pytest
from click.testing import CliRunner
from examples import scene

from baxter_push.cli.main import main
from baxter_push.evaluation.baselines import shortest_found
from baxter_push.evaluation.experiments.catalogue import EXPERIMENTS, experiment_named
from baxter_push.evaluation.experiments.jobs import Job, Runner
from baxter_push.evaluation.experiments.report import Findings, write_report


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


def test_text_stays_text_in_a_report(tmp_path):
    tag, run = "<script>", {"seed": 0, "seconds": 1, "hardware": "<script>"}
    assert tag not in write_report(tmp_path, Findings(tag, tag, [{tag: tag}], {}), {tag: run}, tag).read_text()


def test_a_two_node_ray_cluster_finishes_after_a_worker_is_killed(config, tmp_path):
    ray = pytest.importorskip("ray", reason="the cluster extra is not installed")
    from ray.cluster_utils import Cluster

    def work(config, folder, marker):
        if config.seed == 0 and not os.path.exists(marker):
            open(marker, "w").close()
            os.kill(os.getpid(), signal.SIGKILL)
        time.sleep(4)
        return {"node": ray.get_runtime_context().get_node_id()}

    node = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "object_store_memory": 1 << 27}
    cluster = Cluster(initialize_head=True, head_node_args={**node, "include_dashboard": False})
    try:
        cluster.add_node(**node)
        jobs = [
            Job(str(seed), work, config.overlaid({"seed": seed}), {"marker": str(tmp_path / "killed")})
            for seed in range(4)
        ]
        results = [done.data for done in Runner(tmp_path, cluster=cluster.address).run(jobs)]
    finally:
        ray.shutdown()
        cluster.shutdown()
    assert (tmp_path / "killed").exists() and [result["seed"] for result in results] == [0, 1, 2, 3]
    assert len({result["node"] for result in results}) == 2
