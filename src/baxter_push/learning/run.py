"""A training run and its folder: logs, checkpoints, resuming, saving and stopping."""

from __future__ import annotations

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Iterator

from baxter_push.errors import InputError
from baxter_push.files import write_atomically
from baxter_push.learning.checkpoints import load_checkpoint, save_checkpoint
from baxter_push.learning.dqn import DqnStage
from baxter_push.learning.logger import Logger, open_logger
from baxter_push.learning.progress import Listener, Progress
from baxter_push.learning.recipe import Recipe
from baxter_push.learning.run_inputs import input_differences, setting_differences, stored_settings
from baxter_push.learning.stage import Stage

POLICY_FILE = "policy.safetensors"
CHECKPOINT_FILE = "checkpoint.safetensors"
HISTORY_FILE = "history.json"

_CHECKPOINT_SECONDS = 20.0  # Between checkpoints, at least.
_CHECKPOINT_SHARE = 0.03  # Of the time is spent on them, at most.
_CURVE_POINTS = 200  # For each stage.
_PICTURE_SECONDS = 1.6e-4  # A guess at distillation's cost per picture, until it has been timed.
_DIFFERENCES_TOLD = 3


def _passed_a_mark(stage: Stage, before: int, marks: int) -> bool:
    """Whether the stage has passed one of so many evenly spaced marks since it had done ``before``."""
    return stage.done * marks // stage.total > before * marks // stage.total


class Run:
    """Works a recipe through, from the folder's checkpoint if it has one.

    ``save``, ``snapshot`` and ``stop`` may be called from other threads, and ``stop`` from a signal handler.

    Args:
        recipe: What to train.
        folder: Where the checkpoint and curves are kept.
        command: How the run was started, which its policy records.
        inputs: Names whatever else the run depends on; a checkpoint resumes only under the same.

    Attributes:
        history: The points of the curves, each with its ``stage``, ``done`` and ``seconds``.
        resumed: Whether there was a checkpoint.

    Raises:
        InputError: If the checkpoint was made under other settings or inputs.
    """

    def __init__(self, recipe: Recipe, folder: Path, command: str, inputs: dict[str, str]) -> None:
        self.recipe = recipe
        self.folder = folder
        self.command = command
        self.inputs = inputs
        self.history: list[dict[str, Any]] = []
        self._seconds = {stage.name: 0.0 for stage in recipe.stages}
        self._stopping = False
        self._mid_round = False
        self._recipe_lock = threading.RLock()
        self._queue_lock = threading.Lock()
        self.resumed = (folder / CHECKPOINT_FILE).exists()
        if self.resumed:
            self._restore(load_checkpoint(folder / CHECKPOINT_FILE))

    @property
    def seconds(self) -> float:
        """The time spent on training so far, over all resumptions."""
        return sum(self._seconds.values())

    def work(self, report: Listener) -> bool:
        """Train until the end or a stop, and write a checkpoint.

        Args:
            report: Is called after each round, in the caller's thread.

        Returns:
            Whether it was the end.

        Raises:
            KeyboardInterrupt: On Ctrl-C, once the round has ended and the checkpoint is written.
        """
        try:
            self._work_in_rounds(report)
        except KeyboardInterrupt:
            if not self._mid_round:
                self.save()
            raise
        self.save()
        return self.recipe.stage is None

    def _work_in_rounds(self, report: Listener) -> None:
        checkpoint_due = time.monotonic() + _CHECKPOINT_SECONDS
        # Python raises KeyboardInterrupt only in the main thread, so in a worker it cannot leave a round half done.
        with open_logger(self.folder / "tensorboard") as logger, ThreadPoolExecutor(1) as worker:
            while not self._stopping:
                stage = self.recipe.stage
                if stage is None:
                    break
                worker.submit(self._do_round, stage, logger).result()
                report(self._progress(stage))
                if time.monotonic() > checkpoint_due:
                    checkpoint_due = self._save_and_schedule()

    def _save_and_schedule(self) -> float:
        """Write a checkpoint, and return when the next is due."""
        started = time.monotonic()
        self.save()
        ended = time.monotonic()
        return ended + max(_CHECKPOINT_SECONDS, (ended - started) / _CHECKPOINT_SHARE)

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """Have the recipe to oneself. Whoever waits holds the queue's lock, so that the next round cannot jump in."""
        with ExitStack() as held:
            with self._queue_lock:
                held.enter_context(self._recipe_lock)
            yield

    def stop(self) -> None:
        """Have ``work`` return once the round has ended."""
        self._stopping = True

    def save(self) -> Path:
        """Write a checkpoint between two rounds, and return its path."""
        with self._turn():
            state = {
                "settings": json.dumps(stored_settings(self.recipe.settings)),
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
        """Write a checkpoint and, once there is a pixel network, the policy so far.

        Args:
            name: The policy file's, in the run's folder.

        Returns:
            The files that were written.
        """
        written = [self.save()]
        with self._turn():
            policy = self.recipe.policy(self.command)
        if policy is not None:
            policy.save(self.folder / name)
            written.append(self.folder / name)
        return written

    def _restore(self, state: dict[str, Any]) -> None:
        differences = setting_differences(json.loads(state["settings"]), self.recipe.settings, CHECKPOINT_FILE)
        differences += input_differences(state["inputs"], self.inputs)
        if not differences and _shapes(state["network"]) != _shapes(self.recipe.network.state_dict()):
            differences.append("network has other layers")
        if differences:
            raise InputError(
                f"{self.folder} holds an unfinished run whose {'; '.join(differences[:_DIFFERENCES_TOLD])}. "
                "Repeat its command to resume it, or choose another folder"
            )
        self.history = state["history"]
        self._seconds = state["seconds"]
        for stage in self.recipe.stages:
            stage.load_state_dict(state["stages"][stage.name])
        self.recipe.network.load_state_dict(state["network"])

    def _do_round(self, stage: Stage, logger: Logger) -> None:
        with self._turn():
            self._mid_round = True
            self._advance(stage, logger)
            self._mid_round = False

    def _advance(self, stage: Stage, logger: Logger) -> None:
        started = time.monotonic()
        before = stage.done
        self.recipe.advance(stage)
        values = stage.metrics()
        validating = _passed_a_mark(stage, before, self.recipe.settings.validations)
        if validating:
            values["validation"] = self.recipe.validate(stage)
            if isinstance(stage, DqnStage):
                values["start_value"] = self.recipe.start_value()
        self._seconds[stage.name] += time.monotonic() - started

        if validating or _passed_a_mark(stage, before, _CURVE_POINTS):
            self.history.append({"stage": stage.name, "done": stage.done, "seconds": self.seconds, **values})
            logger(stage.done, {f"{stage.name}/{name}": value for name, value in values.items()})

    def _progress(self, stage: Stage) -> Progress:
        return Progress(
            stage=stage.name,
            done=min(stage.done, stage.total),
            total=stage.total,
            episodes=stage.episodes,
            success=stage.metrics()["success"],
            balance=self.recipe.stages[0].metrics()["balance"],
            loss=stage.loss,
            seconds_left=sum(self._seconds_left(each) for each in self.recipe.stages),
        )

    def _seconds_left(self, stage: Stage) -> float:
        if stage.done:
            seconds_each = self._seconds[stage.name] / stage.done
        else:
            seconds_each = _PICTURE_SECONDS * self.recipe.settings.distillation.optimiser.batch
        return max(stage.total - stage.done, 0) * seconds_each


def _shapes(weights: dict[str, Any]) -> dict[str, tuple[int, ...]]:
    return {name: tuple(tensor.shape) for name, tensor in weights.items()}
