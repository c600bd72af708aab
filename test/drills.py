"""Crash drills: each long job is killed at random moments, or meets a full disk, and must then go on.

Run as ``drills.py JOB kill|fill COUNT FOLDER``, in a process of its own. It loads everything once and forks each
attempt, so that the moments fall within the work and not within the imports. For ``fill``, FOLDER is a small disk.
"""

import contextlib
import multiprocessing
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from samples import TINY_TRAINING, write_pairs
from simulated_cell import LocalCell

from baxter_push.cell.calibrating import calibrate
from baxter_push.cell.twin import Twin
from baxter_push.cli.main import main
from baxter_push.config import Config
from baxter_push.errors import explained
from baxter_push.learning import run
from baxter_push.learning.checkpoints import load_checkpoint
from baxter_push.policy.policy import Policy
from baxter_push.sim_to_real.collection import Collector, Rig
from baxter_push.sim_to_real.pair_names import episode_folders
from baxter_push.sim_to_real.pairs import read_pairs

CONFIG = Config()


def command(*words, changes):
    main([*map(str, words), *(word for change in changes for word in ("--set", change))])


def policy_in(folder):
    path = folder / "policy.safetensors"
    return (
        {name: value.tolist() for name, value in Policy.load(path).network.state_dict().items()}
        if path.exists()
        else None
    )


class Training:
    """``kept`` is the finished work, which may only grow; ``result`` is None until the job is done."""

    def __init__(self, scratch):
        run._CHECKPOINT_SECONDS, run._CHECKPOINT_SHARE = 0, 0.3

    def work(self, folder):
        command("train", "--out", folder, changes=[*TINY_TRAINING, "dqn.steps=4096", "distillation.updates=48"])

    def kept(self, folder):
        if not (folder / "checkpoint.safetensors").exists():
            return set()
        return {(row["stage"], row["done"]) for row in load_checkpoint(folder / "checkpoint.safetensors")["history"]}

    result = staticmethod(policy_in)


class Collection:
    def __init__(self, scratch):
        cell, settings = LocalCell(CONFIG), CONFIG.collection.overlaid({"pairs_per_episode": 2})
        calibration = calibrate(cell, cell.operator, CONFIG.world, CONFIG.perception, CONFIG.robot.table_origin)
        rig = Rig(cell, cell.operator, Twin(CONFIG.world, settings.clearance), calibration, print, lambda _: None)
        self.collector = Collector(rig, Policy.load(), CONFIG.world, CONFIG.perception, settings)

    def work(self, folder):
        with explained(SystemExit):
            self.collector.collect(folder, 3, np.random.default_rng(0))

    def kept(self, folder):
        episodes = episode_folders(folder).values()
        assert not episodes or len(read_pairs(folder, CONFIG.task).real) == 2 * len(episodes)
        return {(path, path.read_bytes()) for episode in episodes for path in episode.rglob("*.*")}

    def result(self, folder):
        return (
            sorted(str(path.relative_to(folder)) for path in folder.rglob("*"))
            if 2 in episode_folders(folder)
            else None
        )


class Transfer:
    def __init__(self, scratch):
        self.pairs = write_pairs(scratch / "pairs", Policy.load(), episodes=2)

    def work(self, folder):
        changes = ["transfer.adaptation={updates: 6, optimiser: {batch: 4}}", "transfer.real_batch=2"]
        command("transfer", "--pairs", self.pairs, "--out", folder / "policy.safetensors", changes=changes)

    def kept(self, folder):
        return {(path, path.read_bytes()) for path in self.pairs.rglob("*.*")}

    result = staticmethod(policy_in)


def attempt(job, folder, log, seconds=120):
    """The exit code of one try, which is killed if it takes longer than ``seconds``."""

    def child():
        sys.stdout = sys.stderr = log.open("w")
        job.work(folder)

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    process.join(seconds)
    process.kill()
    process.join()
    return process.exitcode


def drill(job, fault, count, folder, scratch):
    rng, log, work, whole = np.random.default_rng(0), scratch / "log", folder / "work", scratch / "whole"
    with contextlib.suppress(SystemExit):
        job.work(scratch / "warm")
    started = time.monotonic()
    assert attempt(job, whole, log) == 0, log.read_text()
    seconds, wanted = time.monotonic() - started, job.result(whole)
    size, kept, struck, finished = sum(path.stat().st_size for path in whole.rglob("*")), set(), 0, 0
    while struck < count or work.exists():
        if struck >= count:
            assert attempt(job, work, log) == 0, log.read_text()
        elif fault == "kill":
            code = attempt(job, work, log, rng.uniform(0, seconds))
            assert code in (0, -9), log.read_text()
            struck += bool(code)
        else:
            with (folder / "filler").open("wb") as filler:
                room = int(size * rng.random() ** 3) if struck else 0
                os.posix_fallocate(filler.fileno(), 0, shutil.disk_usage(folder).free - room)
            code, told = attempt(job, work, log), log.read_text()
            (folder / "filler").unlink()
            assert code == 0 or (code == 1 and "No space left" in told), (code, told)
            assert "Traceback" not in told, told
            struck += bool(code)
        if job.result(work) is None:
            before, kept = kept, job.kept(work)
            assert before <= kept
        else:
            assert job.result(work) == wanted
            shutil.rmtree(work)
            kept, finished = set(), finished + 1
    print(f"{struck} faults; {finished} jobs finished, each like one that met none")


if __name__ == "__main__":
    name, fault, count, folder = sys.argv[1:]
    with tempfile.TemporaryDirectory() as scratch:
        drill(globals()[name](Path(scratch)), fault, int(count), Path(folder), Path(scratch))
