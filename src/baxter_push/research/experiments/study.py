"""What every experiment is given, and the runs that several share."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, Callable, Collection, NamedTuple

from baxter_push.config import Config, load_config
from baxter_push.errors import InputError
from baxter_push.evaluation.drawing import write_gif
from baxter_push.evaluation.episodes import play_policy, scoring_scenes
from baxter_push.evaluation.scores import Score
from baxter_push.learning.run import HISTORY_FILE, POLICY_FILE
from baxter_push.learning.training import SCORE_FILE, complete, open_run
from baxter_push.policy.policy import SHIPPED, Policy
from baxter_push.research.experiments.jobs import Job, Runner


class Study(NamedTuple):
    runner: Runner
    file: Path | None
    changes: tuple[str, ...]
    policy: Path | None
    episodes: int | None
    seeds: int | None
    pairs: int | None
    open_cell: Callable[..., Any]  # (kind, config) to a context that gives a simulated cell.
    arms: tuple[str, ...] = ()

    def chosen_arms(self, known: Collection[str]) -> list[str]:
        """The arms that the user asked for, or else all of them.

        Args:
            known: The names of the experiment's arms, in the order to report them.
        """
        for arm in self.arms:
            if arm not in known:
                raise InputError(f"unknown arm '{arm}'; the arms are {', '.join(known)}")
        return [arm for arm in known if arm in self.arms or not self.arms]

    def config(self, recipe: str | None = None, own: dict[str, Any] | None = None, **varied: Any) -> Config:
        """A recipe, the experiment's ``own`` settings, the user's, and then what the experiment varies."""
        return load_config(self.file, self.changes, recipe, under=own).overlaid(varied)

    def policy_file(self) -> dict[str, bytes]:
        Policy.load(self.policy, self.config().task)
        return {POLICY_FILE: (self.policy or SHIPPED).read_bytes()}

    def scoring(
        self, name: str, episodes: int, files: dict[str, bytes] | None = None, film: bool = False, **varied: Any
    ) -> Job:
        arguments = {"episodes": self.episodes or episodes, "film": film}
        return Job(name, score, self.config(**varied), arguments, files or self.policy_file())


def score(config: Config, folder: Path, episodes: int, film: bool) -> dict[str, Any]:
    policy, scenes = Policy.load(folder / POLICY_FILE), scoring_scenes(episodes, config.world, config.seed)
    played, films = play_policy(policy, scenes, config.world, config.seed, range(film))
    if film:
        write_gif(folder / "keep" / "episode.gif", films)
    return Score.of(played.outcomes, played.actions)._asdict()


def train(config: Config, folder: Path) -> dict[str, Any]:
    if not (folder / POLICY_FILE).exists():
        with open_run(config, folder, "baxter-push experiment") as run:
            complete(run)
    (folder / "keep").mkdir(exist_ok=True)
    (folder / "keep" / POLICY_FILE).write_bytes((folder / POLICY_FILE).read_bytes())
    result = json.loads((folder / SCORE_FILE).read_text())
    return {**result, "seconds": result["training_seconds"], "history": json.loads((folder / HISTORY_FILE).read_text())}
