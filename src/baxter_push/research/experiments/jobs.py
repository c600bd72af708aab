"""An experiment's independent runs: kept once finished, and spread over local cores or a Ray cluster."""

from __future__ import annotations

import ctypes
import hashlib
import json
import multiprocessing
import os
import shutil
import signal
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Callable, Iterator, NamedTuple, Sequence

import torch
from tqdm import tqdm

from baxter_push.config import Config
from baxter_push.errors import BaxterPushError, InputError
from baxter_push.files import write_atomically
from baxter_push.learning.optimiser import choose_device
from baxter_push.learning.training import hardware


@dataclass(frozen=True)
class Job:
    """``function(config, folder, **arguments)`` returns plain data. What it leaves in ``folder/keep`` is kept too."""

    name: str
    function: Callable[..., dict[str, Any]]
    config: Config
    arguments: dict[str, Any] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)  # Put in its folder first: workers need no shared disk.

    @cached_property
    def key(self) -> str:
        plain = {name: value for name, value in self.arguments.items() if not callable(value)}
        text = self.config.model_dump_json(exclude={"device"}) + json.dumps(plain, sort_keys=True)
        return f"{self.name}-{hashlib.sha256(text.encode() + b''.join(self.files.values())).hexdigest()[:8]}"


class Done(NamedTuple):
    data: dict[str, Any]
    files: dict[str, bytes]


def _work(job: Job, scratch: Path | None, threads: int) -> Done:
    torch.set_num_threads(threads)
    folder, started = (scratch or Path(tempfile.gettempdir(), f"baxter_push_{os.getuid()}")) / job.key, time.monotonic()
    for name, content in job.files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    data = job.function(job.config, folder, **job.arguments)
    facts = {"seed": job.config.seed, "hardware": hardware(choose_device(job.config.device).type)}
    kept = {
        str(path.relative_to(folder / "keep")): path.read_bytes() for path in folder.glob("keep/**/*") if path.is_file()
    }
    shutil.rmtree(folder, ignore_errors=True)
    return Done({"seconds": time.monotonic() - started, **facts, **data}, kept)


class Runner:
    def __init__(self, folder: Path, workers: int | None = None, cluster: str | None = None) -> None:
        self.folder, self._cluster = folder, cluster
        self._cores = len(os.sched_getaffinity(0))
        self._workers = workers or self._cores
        self.finished: dict[str, dict[str, Any]] = {}

    def run(self, jobs: Sequence[Job]) -> list[Done]:
        todo = [job for job in jobs if not self._path(job).exists()]
        spread = self._on_ray if self._cluster else self._locally
        for job, done in tqdm(spread(todo) if todo else (), "runs", len(todo), disable=None):
            for name, content in done.files.items():
                write_atomically(self.folder / "raw" / job.key / name, content)
            write_atomically(self._path(job), json.dumps({**done.data, "files": sorted(done.files)}))
        return [self._load(job) for job in jobs]

    def _path(self, job: Job) -> Path:
        return self.folder / "raw" / f"{job.key}.json"

    def _load(self, job: Job) -> Done:
        data = self.finished[job.name] = json.loads(self._path(job).read_text())
        return Done(data, {name: (self.folder / "raw" / job.key / name).read_bytes() for name in data["files"]})

    def _locally(self, jobs: list[Job]) -> Iterator[tuple[Job, Done]]:
        workers = min(self._workers, len(jobs))
        with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), initializer=_die_with_parent) as pool:
            threads = max(1, self._cores // workers)
            pending = {pool.submit(_work, job, self.folder / "unfinished", threads): job for job in jobs}
            try:
                for future in as_completed(pending):
                    yield pending[future], future.result()
            except BrokenProcessPool:
                raise BaxterPushError("a worker died, perhaps out of memory; the same command goes on") from None
            finally:
                for future in pending:
                    future.cancel()

    def _on_ray(self, jobs: list[Job]) -> Iterator[tuple[Job, Done]]:
        """A run whose worker dies is started again."""
        import ray

        try:
            ray.init(self._cluster, ignore_reinit_error=True, log_to_driver=False)
        except ConnectionError as error:
            raise InputError(f"no Ray cluster answers at {self._cluster}: {error}") from None
        remote = ray.remote(num_cpus=1, max_retries=5, max_calls=1)(_work)
        pending = {remote.remote(job, None, 1): job for job in jobs}
        try:
            while pending:
                (ready,), _ = ray.wait(list(pending))
                yield pending.pop(ready), ray.get(ready)
        except ray.exceptions.RayError as error:
            if isinstance(error, (BaxterPushError, OSError, ModuleNotFoundError)):
                raise error.cause from None  # type: ignore[union-attr]  # Ray's wrapper would print a traceback.
            raise BaxterPushError(f"a run failed on the cluster; the same command goes on. {error}") from None


def _die_with_parent() -> None:
    ctypes.CDLL(None).prctl(1, signal.SIGKILL)  # PR_SET_PDEATHSIG
