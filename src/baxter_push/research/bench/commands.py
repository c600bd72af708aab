"""How long each command takes on the least work that it accepts, which is mostly its start-up."""

from __future__ import annotations

import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Iterator

import numpy as np
from PIL import Image

from baxter_push.config import Config
from baxter_push.evaluation.episodes import scoring_scenes
from baxter_push.policy.policy import Policy
from baxter_push.research.bench.samples import rendered_pairs
from baxter_push.research.bench.timing import Row
from baxter_push.sim import kinect
from baxter_push.sim.labs import KINECT, KINECT_SIZE, lab_named
from baxter_push.sim_to_real.pairs import write_episode
from baxter_push.task.camera import intrinsics

_LENS = " ".join(map(str, intrinsics(KINECT.field_of_view, *KINECT_SIZE)[[0, 1, 0, 1], [0, 1, 2, 2]]))
_LEAST_TRAINING = "dqn.steps=1 distillation.updates=1 validation_episodes=1 score_episodes=1 rules.max_actions=1"
_LINES = {
    "--help": "",
    "config": "",
    "fork": "",
    "eval --episodes 1": "",
    "eval --episodes 1000": "",
    "demo": "",
    "export": "--out policy.onnx",
    "train": " --set ".join(["--out run", *_LEAST_TRAINING.split()]),
    "locate": f"--depth depth.png --colour colour.png --intrinsics {_LENS}",
    "transfer": "--pairs pairs --out real.safetensors --set transfer.adaptation.updates=1",
    "experiment": "field --episodes 1",
    "doctor": "",
}


def _write_inputs(folder: Path, config: Config) -> None:
    scene, pairs = scoring_scenes(1, config.world, config.seed)[0], rendered_pairs(Policy.load(), 100, config)
    depth, colour = kinect.trace(*kinect.solids_of(scene, config.task, lab_named("plain", config.task)))
    Image.fromarray((1000 * depth.clip(0, 60)).astype(np.uint16)).save(folder / "depth.png")
    Image.fromarray(colour).save(folder / "colour.png")
    for episode in (pairs.where(pairs.episodes == number) for number in np.unique(pairs.episodes)):
        write_episode(folder / "pairs", list(episode.real), [], episode.scenes)


def commands(config: Config) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        _write_inputs(Path(folder), config)
        for name, rest in _LINES.items():
            command, started = [sys.executable, "-m", "baxter_push", *shlex.split(f"{name} {rest}")], time.monotonic()
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
            failure = (done.stderr or done.stdout).strip().splitlines()[-1] if done.returncode else ""
            yield Row(f"baxter-push {name}", np.nan if failure else time.monotonic() - started, "s", failure)
