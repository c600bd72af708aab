"""A training run and its folder: logs, checkpoints, resuming, saving and stopping."""

from __future__ import annotations

import json
import threading
import time
from pathlib import Path
from typing import Any, Callable, NamedTuple

from baxter_push.errors import InputError
from baxter_push.files import write_atomically
from baxter_push.learning.checkpoints import load_checkpoint, save_checkpoint
from baxter_push.learning.dqn import DqnStage
from baxter_push.learning.logger import Logger, open_logger
from baxter_push.learning.recipe import Recipe
from baxter_push.learning.settings import TrainingSettings
from baxter_push.learning.stage import Stage

POLICY_FILE, CHECKPOINT_FILE, HISTORY_FILE = "policy.safetensors", "checkpoint.safetensors", "history.json"
_CHECKPOINT_SECONDS = 20.0
_CHECKPOINT_SHARE = 0.03  # Of the time, at most.
_POINTS = 200
_PICTURE_SECONDS = 1.6e-4  # A guess at distillation's cost per picture, until it has been timed.


class Progress(NamedTuple):
    stage: str
    done: int
    total: int
    episodes: int
    success: float
    balance: float
    loss: float
    seconds_left: float


class Run:
    """Works a recipe through. ``save`` and ``stop`` may be called from other threads."""

    def __init__(self, recipe: Recipe, folder: Path, command: str, inputs: dict[str, str]) -> None:
        """``inputs`` names whatever else the run depends on; a checkpoint resumes only under the same."""
        self.recipe, self.folder, self.command = recipe, folder, command
        self.history: list[dict[str, Any]] = []
        self.inputs, self._seconds = inputs, {stage.name: 0.0 for stage in recipe.stages}
        self._turn, self._stopping, self._saving = threading.Lock(), False, threading.Lock()
        self.resumed = (folder / CHECKPOINT_FILE).exists()
        if self.resumed:
            self._restore(load_checkpoint(folder / CHECKPOINT_FILE))

    @property
    def seconds(self) -> float:
        return sum(self._seconds.values())

    def work(self, report: Callable[[Progress], None]) -> bool:
        """Train until the end or a stop; return whether it was the end."""
        due = time.monotonic() + _CHECKPOINT_SECONDS
        with open_logger(self.folder / "tensorboard") as board:
            while (stage := self.recipe.stage) and not self._stopping:
                with self._saving:  # Lets a waiting save go first.
                    pass
                with self._turn:
                    self._advance(stage, board)
                report(self._progress(stage))
                if (started := time.monotonic()) > due:
                    self.save()
                    due = time.monotonic() + max(_CHECKPOINT_SECONDS, (time.monotonic() - started) / _CHECKPOINT_SHARE)
        self.save()
        return self.recipe.stage is None

    def stop(self) -> None:
        self._stopping = True

    def save(self) -> Path:
        """Write a checkpoint between two rounds."""
        with self._saving, self._turn:
            state = {
                "settings": json.dumps(self._settings().model_dump(mode="json")),
                "inputs": self.inputs,
                "history": self.history,
                "seconds": self._seconds,
                "stages": {stage.name: stage.state_dict() for stage in self.recipe.stages},
                "network": self.recipe.network.state_dict(),
            }
            save_checkpoint(self.folder / CHECKPOINT_FILE, state)
            write_atomically(self.folder / HISTORY_FILE, json.dumps(self.history))
        return self.folder / CHECKPOINT_FILE

    def snapshot(self, name: str) -> list[Path]:
        """Write a checkpoint and, once there is a pixel network, the policy so far."""
        written = [self.save()]
        with self._saving, self._turn:
            policy = self.recipe.policy(self.command)
        if policy:
            policy.save(self.folder / name)
        return written + [self.folder / name] * bool(policy)

    def _settings(self) -> TrainingSettings:
        settings = self.recipe.settings
        return TrainingSettings(**{name: getattr(settings, name) for name in TrainingSettings.model_fields})

    def _restore(self, state: dict[str, Any]) -> None:
        ours = self._settings().model_copy(update={"device": "auto"})
        theirs = TrainingSettings.parse({**json.loads(state["settings"]), "device": "auto"}, CHECKPOINT_FILE)
        differences = theirs.differences(TrainingSettings.parse(ours.model_dump(mode="json"), "settings"))
        differences += [
            f"{k} is {v}, not {self.inputs.get(k)}" for k, v in state["inputs"].items() if v != self.inputs.get(k)
        ]
        if differences:
            raise InputError(
                f"{self.folder} holds an unfinished run whose {'; '.join(differences[:3])}. "
                "Repeat its command to resume it, or choose another folder"
            )
        self.history, self._seconds = state["history"], state["seconds"]
        for stage in self.recipe.stages:
            stage.load_state_dict(state["stages"][stage.name])
        self.recipe.network.load_state_dict(state["network"])

    def _advance(self, stage: Stage, board: Logger) -> None:
        started, before = time.monotonic(), stage.done
        self.recipe.advance(stage)

        def passed(marks: int) -> bool:
            return stage.done * marks // stage.total > before * marks // stage.total

        values = stage.metrics()
        if passed(self.recipe.settings.validations):
            values["validation"] = self.recipe.validate(stage)
            if isinstance(stage, DqnStage):
                values["start_value"] = self.recipe.start_value()
        self._seconds[stage.name] += time.monotonic() - started
        if passed(_POINTS) or "validation" in values:
            self.history.append({"stage": stage.name, "done": stage.done, "seconds": self.seconds, **values})
            board(stage.done, {f"{stage.name}/{name}": value for name, value in values.items()})

    def _progress(self, stage: Stage) -> Progress:
        guess = _PICTURE_SECONDS * self.recipe.settings.distillation.optimiser.batch
        left = sum(
            max(each.total - each.done, 0) * (self._seconds[each.name] / each.done if each.done else guess)
            for each in self.recipe.stages
        )
        values, balance = stage.metrics(), self.recipe.stages[0].metrics()["balance"]
        done = min(stage.done, stage.total)
        return Progress(stage.name, done, stage.total, stage.episodes, values["success"], balance, stage.loss, left)
