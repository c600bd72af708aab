"""The runs that the transfer experiments share: pairs from the stand-in lab, transfers, and scores there."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Callable, NamedTuple, Sequence

import numpy as np

from baxter_push.agent.agent import GreedyAgent
from baxter_push.cell.operator import StandInOperator
from baxter_push.config import Config
from baxter_push.evaluation.scenes import scoring_scenes
from baxter_push.evaluation.scores import Score
from baxter_push.evaluation.simulated import play_simulated
from baxter_push.learning.run import POLICY_FILE
from baxter_push.policy.policy import Policy
from baxter_push.research.experiments.jobs import Done, Job
from baxter_push.research.experiments.study import Study
from baxter_push.sim_to_real.pairs import Pairs, read_episode_scenes, read_pairs
from baxter_push.sim_to_real.settings import Transfer
from baxter_push.sim_to_real.transferring import adapt

CAMERAS = ("similar", "distinct")
# The task draws a new target for each scene. All of the paper's real scenes had the same one (its section 7.2).
TARGETS = ("varied", "fixed")
_EPISODES = 100  # For each score, as in the paper.
_FEWEST_COLLECTED = 100
_FEWEST_EPISODES = 4  # That a small set of pairs should span.
_OWN_SETTINGS = {"transfer": {"held_out": 0.1}}  # The paper holds none out. These few give the curves.


class Trial(NamedTuple):
    """A transfer method, one of ``CAMERAS`` and a number of pairs."""

    method: str
    camera: str
    pairs: int

    def __str__(self) -> str:
        return f"{self.method}, {self.camera}, {self.pairs} pairs"


def _collect(config: Config, folder: Path, pairs: int, open_cell: Callable[..., Any]) -> dict[str, Any]:
    from baxter_push.cell.calibrating import calibrate
    from baxter_push.cell.twin import Twin
    from baxter_push.sim_to_real.collection import Collector, Rig

    out = folder / "keep" / "pairs"
    world = config.world
    rng = np.random.default_rng([config.seed, len(read_episode_scenes(out, config.task))])
    with open_cell("gazebo", config) as cell:
        operator = StandInOperator(cell, world, rng)
        calibration = calibrate(cell, operator, world, config.finder, config.robot.table_origin)
        rig = Rig(cell, operator, Twin(world, config.collection.clearance), calibration, lambda _: None, lambda _: None)
        collector = Collector(rig, Policy.load(folder / POLICY_FILE), world, config.finder, config.collection)
        while sum(map(len, episodes := read_episode_scenes(out, config.task))) < pairs:
            collector.collect(out, len(episodes) + 1, rng)
    return {}


def first_pairs(folder: Path, count: int, config: Config) -> Pairs:
    """``count`` pairs from the first episodes. For a few, every other picture, so that one episode can be held out."""
    pairs = read_pairs(folder / "pairs", config.task)
    stride = 1 if pairs.episodes[count - 1] >= _FEWEST_EPISODES - 1 else 2
    return pairs.where(np.arange(len(pairs.scenes))[::stride][:count])


def _transfer(config: Config, folder: Path, method: str, pairs: int) -> dict[str, Any]:
    done = adapt(method, Policy.load(folder / POLICY_FILE), first_pairs(folder, pairs, config), config, "")
    done.policy.save(folder / "keep" / POLICY_FILE)
    return {**done.summary, "curve": done.curve}


def score_in_lab(config: Config, folder: Path, episodes: int, open_cell: Callable[..., Any]) -> dict[str, Any]:
    """By the task's rules alone, as in the paper: no episode ends because the policy says that it cannot see."""
    policy = Policy.load(folder / POLICY_FILE)
    scenes = scoring_scenes(episodes, config.world, config.seed)
    with open_cell("gazebo", config) as cell:
        played = list(play_simulated(cell, GreedyAgent(policy), scenes, config.world))
    return Score.from_episodes(played, "referee").to_dict()


def _whatever_the_transfer(config: Config) -> Config:
    """For a run that is to be kept when only the transfer's settings change."""
    return config.model_copy(update={"transfer": Transfer()})


class StandIn:
    """The stand-in lab. Making one collects pairs with each camera.

    Attributes:
        ours: The policy that the user chose, as a run's files. ``align`` starts from it.
        plain: The paper recipe's policy, which has seen only the plain table. The paper's methods start from it.
            It also drives the collection, as in Algorithm 3: pairs from another policy's paths teach far less.
        pairs: Each camera's, as a run's files.

    Args:
        study: The experiment's settings and runner.
        pairs: How many to collect with each camera.
        target: One of ``TARGETS``. A fixed target lies in the middle of its ranges, both for collecting and for
            scoring. The policies are trained with a varied one either way, as in the paper.
    """

    def __init__(self, study: Study, pairs: int, target: str = "varied") -> None:
        self._study = study
        self._target = target
        self.ours = study.policy_file()
        self.plain = study.paper_policy_file()
        arguments = {"pairs": max(pairs, _FEWEST_COLLECTED), "open_cell": study.open_cell}
        jobs = [
            Job(
                self._named(f"collection, {camera}"),
                _collect,
                _whatever_the_transfer(self.config(camera)),
                arguments,
                self.plain,
            )
            for camera in CAMERAS
        ]
        self.pairs = {camera: done.files for camera, done in zip(CAMERAS, study.runner.run(jobs))}

    def config(self, camera: str) -> Config:
        """The settings of the lab that has this camera."""
        config = self._study.config(own=_OWN_SETTINGS, cell={"lab": camera})
        if self._target == "varied":
            return config
        x = float(np.mean(config.scenes.target_x))
        y = float(np.mean(config.scenes.target_y))
        return config.overlaid({"scenes": {"target_x": (x, x), "target_y": (y, y)}})

    def _named(self, run: str) -> str:
        return f"{run}, {self._target} target"

    def transferred(self, trials: Sequence[Trial]) -> dict[Trial, Done]:
        """Ours starts from the randomised policy, and the paper's methods from the plain one."""
        jobs = [
            Job(
                self._named(str(trial)),
                _transfer,
                self.config(trial.camera),
                {"method": trial.method, "pairs": trial.pairs},
                {**(self.ours if trial.method == "align" else self.plain), **self.pairs[trial.camera]},
            )
            for trial in trials
        ]
        return dict(zip(trials, self._study.runner.run(jobs)))

    def scores(self, policies: dict[Trial, dict[str, bytes]]) -> np.ndarray:
        """Score each policy, given as a run's files, through its trial's camera. Returns shape (trials,)."""
        arguments = {"episodes": self._study.episodes or _EPISODES, "open_cell": self._study.open_cell}
        jobs = [
            Job(
                self._named(f"score of {trial}"),
                score_in_lab,
                _whatever_the_transfer(self.config(trial.camera)),
                arguments,
                files,
            )
            for trial, files in policies.items()
        ]
        return np.array([done.data for done in self._study.runner.run(jobs)])
