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
from baxter_push.evaluation.scenes import scoring_scenes
from baxter_push.policy.policy import Policy
from baxter_push.research.bench.samples import rendered_pairs
from baxter_push.research.bench.timing import Row
from baxter_push.sim import kinect
from baxter_push.sim.labs import KINECT, KINECT_SIZE, lab_named
from baxter_push.sim_to_real.pairs import write_episode
from baxter_push.task.camera import intrinsics

(_FX, _, _CX), (_, _FY, _CY), _ = intrinsics(KINECT.field_of_view, *KINECT_SIZE)
_PAIRS = 100
_FARTHEST_MM = 60_000  # That a 16-bit depth picture is to hold.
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
    "locate": f"--depth depth.png --colour colour.png --intrinsics {_FX} {_FY} {_CX} {_CY}",
    "transfer": "--pairs pairs --out real.safetensors --set transfer.adaptation.updates=1",
    "experiment": "field --episodes 1",
    "doctor": "",
}


def _write_inputs(folder: Path, config: Config) -> None:
    (scene,) = scoring_scenes(1, config.world, config.seed)
    depth, colour = kinect.trace(*kinect.solids_of(scene, config.task, lab_named("plain", config.task)))
    millimetres = np.clip(1000 * depth, 0, _FARTHEST_MM).astype(np.uint16)
    Image.fromarray(millimetres).save(folder / "depth.png")
    Image.fromarray(colour).save(folder / "colour.png")
    pairs = rendered_pairs(Policy.load(), _PAIRS, config)
    for number in np.unique(pairs.episodes):
        episode = pairs.where(pairs.episodes == number)
        write_episode(folder / "pairs", list(episode.real), [], episode.scenes)


def commands(config: Config) -> Iterator[Row]:
    """Run each command once, on inputs made for ``config``. One that fails gives its last line in place of a time."""
    with tempfile.TemporaryDirectory() as folder:
        _write_inputs(Path(folder), config)
        for name, rest in _LINES.items():
            command = [sys.executable, "-m", "baxter_push", *shlex.split(f"{name} {rest}")]
            started = time.monotonic()
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
            seconds = time.monotonic() - started
            if done.returncode:
                last_line = (done.stderr or done.stdout).strip().splitlines()[-1]
                yield Row(f"baxter-push {name}", np.nan, "s", last_line)
            else:
                yield Row(f"baxter-push {name}", seconds, "s")
