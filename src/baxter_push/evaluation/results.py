"""The folder in which a scoring leaves a row for each episode, its score and its settings."""

from __future__ import annotations

import csv
import hashlib
import io
import json
from pathlib import Path
from typing import Any, Mapping, Sequence

import baxter_push
from baxter_push.config import Config
from baxter_push.envs.episode import Episode
from baxter_push.evaluation.scores import Score
from baxter_push.files import claim_new_file, write_atomically
from baxter_push.task.rules import distance_to_goal

EPISODES_FILE = "episodes.csv"
SCORE_FILE = "score.json"
CONFIG_FILE = "config.yaml"
_FORMULA_MARKS = ("=", "+", "-", "@", "\t", "\r")  # A spreadsheet would run text that starts with one.


class Results:
    """Making one checks that nothing would be overwritten.

    Args:
        folder: Where they go.
        config: The settings of the scoring.
        policy: The policy's name.
        policy_file: Its file, if it has one.
        cell: The cell's name.
    """

    def __init__(self, folder: Path, config: Config, policy: str, policy_file: Path | None, cell: str) -> None:
        for name in (EPISODES_FILE, SCORE_FILE, CONFIG_FILE):
            claim_new_file(folder / name)
        self._folder = folder
        self._config = config
        self._provenance = {
            "cell": cell,
            "policy": policy,
            "policy_sha256": hashlib.sha256(policy_file.read_bytes()).hexdigest() if policy_file else "",
            "seed": config.seed,
            "version": baxter_push.__version__,
        }

    def write_episodes(self, episodes: Sequence[Episode], scored_by: str) -> None:
        """Write a row for each of the ``episodes`` so far, which were ended by ``scored_by``."""
        rows = [self._row(number, episode, scored_by) for number, episode in enumerate(episodes)]
        text = io.StringIO()
        writer = csv.DictWriter(text, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
        write_atomically(self._folder / CONFIG_FILE, self._config.to_yaml())
        write_atomically(self._folder / EPISODES_FILE, text.getvalue())

    def write_score(self, score: Score) -> None:
        """Write the ``score``, which marks the scoring as finished."""
        write_atomically(self._folder / SCORE_FILE, json.dumps({**score.to_dict(), **self._provenance}, indent=2))

    def _row(self, number: int, episode: Episode, scored_by: str) -> Mapping[str, Any]:
        off_target = "" if episode.final is None else round(float(distance_to_goal(episode.final)[0]), 4)
        row = {
            "episode": number,
            "outcome": episode.outcome,
            "success": int(episode.success),
            "false_claim": int(episode.false_claim),
            "harm": int(episode.harm),
            "actions": len(episode.actions),
            "waits": episode.waits,
            "distance_to_target": off_target,
            "scored_by": scored_by,
            **self._provenance,
            "message": episode.message,
        }
        return {column: _as_text(value) for column, value in row.items()}


def _as_text(value: Any) -> Any:
    if isinstance(value, str) and value.startswith(_FORMULA_MARKS):
        return f"'{value}"
    return value
