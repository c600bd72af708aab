"""Which runs the transfer experiment asks for. The runs themselves need Gazebo and hours, so they are only recorded."""

import pytest

from baxter_push.evaluation.scores import Score
from baxter_push.learning.run import POLICY_FILE
from baxter_push.policy.policy import SHIPPED
from baxter_push.research.experiments.jobs import Done
from baxter_push.research.experiments.sim_to_sim import methods
from baxter_push.research.experiments.study import Study
from baxter_push.shipped import NAMED_POLICIES
from baxter_push.task.generation import draw_scenes
from baxter_push.task.scene import target_of, xy


class RecordingRunner:
    """Each run leaves its own name as its file. Only AFE with the distinct camera and a fixed target succeeds."""

    def __init__(self):
        self.jobs = {}

    def run(self, jobs):
        self.jobs.update({job.name: job for job in jobs})
        return [self._done(job.name) for job in jobs]

    @staticmethod
    def _done(name):
        outcome = "success" if name == "score of afe, distinct, 4000 pairs, fixed target" else "timeout"
        data = {**Score.of([outcome], [40])._asdict(), "curve": [{"epoch": 1, "loss": 0.5, "agreement": 0.25}]}
        return Done(data, {"pairs" if name.startswith("collection") else POLICY_FILE: name.encode()})


@pytest.fixture(scope="module")
def asked():
    runner = RecordingRunner()
    findings = methods(Study(runner, None, (), None, None, None, None, open_cell=print))
    return runner.jobs, findings


def test_the_papers_methods_run_on_its_terms(asked):
    jobs, _ = asked
    plain = NAMED_POLICIES["paper"].read_bytes()
    assert jobs["collection, distinct, fixed target"].files == {POLICY_FILE: plain}
    for method in ("afe", "aaf", "ldn", "finetune"):
        job = jobs[f"{method}, distinct, 4000 pairs, fixed target"]
        assert job.files == {POLICY_FILE: plain, "pairs": b"collection, distinct, fixed target"}
        assert job.config.transfer.epochs == 200
        assert job.arguments["pairs"] == 4000
    assert jobs["align, distinct, 4000 pairs, fixed target"].files[POLICY_FILE] == SHIPPED.read_bytes()


@pytest.mark.parametrize("run", ["collection, similar", "score of afe, similar, 4000 pairs"])
def test_a_fixed_target_is_the_same_in_every_scene(asked, rng, run):
    jobs, _ = asked

    def targets(kind):
        config = jobs[f"{run}, {kind} target"].config
        return xy(target_of(draw_scenes(20, config.task, config.scenes, rng)))

    assert targets("fixed").ravel() == pytest.approx([0, 0.4] * 20)
    assert len(set(targets("varied")[:, 0])) == 20


def test_each_score_is_reported_in_its_own_cell(asked):
    _, findings = asked
    perfect = [(row["method"], column) for row in findings.rows for column in row if row[column].startswith("100.0%")]
    assert perfect == [("afe", "distinct, fixed target")]
    assert b'"distinct, fixed target",afe,1,1.0' in findings.files["methods.csv"]
