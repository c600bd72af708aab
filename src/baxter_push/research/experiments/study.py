"""What every experiment is given, and the runs that several share."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, Callable, Collection, NamedTuple

import baxter_push as bp
from baxter_push.agent.agent import GreedyAgent
from baxter_push.config import Config, load_config
from baxter_push.errors import InputError
from baxter_push.evaluation.builtin import play_builtin
from baxter_push.evaluation.recordings import Recorder, write_gif
from baxter_push.evaluation.results import SCORE_FILE
from baxter_push.evaluation.scenes import scoring_scenes
from baxter_push.evaluation.scores import Score
from baxter_push.files import write_atomically
from baxter_push.learning.run import HISTORY_FILE, POLICY_FILE
from baxter_push.policy.policy import SHIPPED, Policy
from baxter_push.research.experiments.jobs import Job, Runner
from baxter_push.shipped import NAMED_POLICIES


class Study(NamedTuple):
    """What the user asked of an experiment. A size of None leaves the experiment's own.

    Attributes:
        runner: Does the runs, and keeps them.
        file: A YAML file of settings.
        changes: Settings, each as ``section.key=value``.
        policy: The policy to study; None means the shipped one.
        episodes: For each score.
        seeds: For each learning curve.
        pairs: The most pairs for a transfer.
        open_cell: From a kind of cell and a Config, to a context that gives that simulated cell.
        arms: The arms to run; none means all.
    """

    runner: Runner
    file: Path | None
    changes: tuple[str, ...]
    policy: Path | None
    episodes: int | None
    seeds: int | None
    pairs: int | None
    open_cell: Callable[..., Any]
    arms: tuple[str, ...] = ()

    def chosen_arms(self, known: Collection[str], others: Collection[str] = ()) -> list[str]:
        """The arms that the user asked for, or else all of them.

        Args:
            known: The names of the experiment's arms, in the order to report them.
            others: Its arms of another kind, which are chosen among separately.
        """
        for arm in self.arms:
            if arm not in known and arm not in others:
                raise InputError(f"unknown arm '{arm}'; the arms are {', '.join([*known, *others])}")
        return [arm for arm in known if arm in self.arms] or list(known)

    def config(self, recipe: str | None = None, own: dict[str, Any] | None = None, **varied: Any) -> Config:
        """A recipe, the experiment's ``own`` settings, the user's, and then what the experiment varies."""
        return load_config(self.file, self.changes, recipe, under=own).overlaid(varied)

    def policy_file(self) -> dict[str, bytes]:
        """The policy to study, as a run's files."""
        return self._as_files(self.policy or SHIPPED)

    def paper_policy_file(self) -> dict[str, bytes]:
        """The paper recipe's shipped policy, as a run's files."""
        return self._as_files(NAMED_POLICIES["paper"])

    def _as_files(self, path: Path) -> dict[str, bytes]:
        Policy.load(path, self.config().task)  # A bad file is refused here, by its own name.
        return {POLICY_FILE: path.read_bytes()}

    def scoring(
        self, name: str, episodes: int, files: dict[str, bytes] | None = None, record: bool = False, **varied: Any
    ) -> Job:
        """A run that scores a policy in the built-in simulator.

        Args:
            name: The run's.
            episodes: How many, unless the user chose.
            files: The policy, if it is not the one to study.
            record: Whether to keep a GIF of the first episode.
            **varied: Sections of settings, laid over the user's.
        """
        arguments = {"episodes": self.episodes or episodes, "record": record}
        return Job(name, score, self.config(**varied), arguments, files or self.policy_file())


def score(config: Config, folder: Path, episodes: int, record: bool) -> dict[str, Any]:
    """The run that ``Study.scoring`` describes. The referee ends each episode, as in the paper."""
    policy = Policy.load(folder / POLICY_FILE)
    scenes = scoring_scenes(episodes, config.world, config.seed)
    recorder = Recorder(1 if record else 0)
    played = list(play_builtin(GreedyAgent(policy), scenes, config.world, config.seed, recorder))
    if record:
        write_gif(folder / "keep" / "episode.gif", recorder.recordings.values())
    return Score.from_episodes(played, "referee").to_dict()


def train(config: Config, folder: Path) -> dict[str, Any]:
    """A run that trains a policy and keeps it. It returns the history, and the referee's score as in the paper."""
    policy = folder / POLICY_FILE
    if not policy.exists():
        bp.train(folder, config, command="baxter-push experiment")
    write_atomically(folder / "keep" / POLICY_FILE, policy.read_bytes())
    refereed = bp.evaluate(policy, config, episodes=config.score_episodes, referee=True)
    facts = json.loads((folder / SCORE_FILE).read_text())
    history = json.loads((folder / HISTORY_FILE).read_text())
    return {**facts, **refereed.to_dict(), "seconds": facts["training_seconds"], "history": history}
