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
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Callable, Iterator, NamedTuple, Sequence

import torch
from tqdm import tqdm

from baxter_push.config import Config
from baxter_push.errors import BaxterPushError, InputError
from baxter_push.files import write_atomically
from baxter_push.learning.optimiser import choose_device
from baxter_push.learning.results import hardware
from baxter_push.memory import keep_freed_memory

_PACKAGE = Path(__file__).parents[2]
_KEY_DIGITS = 8
_RETRIES = 5
_PR_SET_PDEATHSIG = 1


@dataclass(frozen=True)
class Job:
    """One run of an experiment.

    Attributes:
        name: For its files and the report.
        function: Called as ``function(config, folder, **arguments)``. It returns plain data, and what it leaves in
            ``folder/keep`` is kept too.
        config: Its settings.
        arguments: Plain data, or functions.
        files: Put in its folder first, so that workers need no shared disk.
    """

    name: str
    function: Callable[..., dict[str, Any]]
    config: Config
    arguments: dict[str, Any] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)

    @cached_property
    def key(self) -> str:
        """Its name, and a digest of all that its result depends on: settings, arguments, files and our code."""
        plain = {name: value for name, value in self.arguments.items() if not callable(value)}
        digest = hashlib.sha256(_source_digest())
        digest.update(self.config.model_dump_json(exclude={"device"}).encode())
        digest.update(json.dumps(plain, sort_keys=True).encode())
        for content in self.files.values():
            digest.update(content)
        return f"{self.name}-{digest.hexdigest()[:_KEY_DIGITS]}"


class Done(NamedTuple):
    """A finished run: what its function returned, with its seed, time and hardware, and the files that it kept."""

    data: dict[str, Any]
    files: dict[str, bytes]


@lru_cache(maxsize=None)
def _source_digest() -> bytes:
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(_PACKAGE.rglob("*.py")))).digest()


def _work(job: Job, scratch: Path | None, threads: int) -> Done:
    """It runs in a worker, which has its process to itself."""
    keep_freed_memory()
    torch.set_num_threads(threads)
    started = time.monotonic()
    folder = (scratch or Path(tempfile.gettempdir(), f"baxter_push_{os.getuid()}")) / job.key
    for name, content in job.files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    data = job.function(job.config, folder, **job.arguments)
    facts = {"seed": job.config.seed, "hardware": hardware(choose_device(job.config.device).type)}
    keep = folder / "keep"
    kept = {str(path.relative_to(keep)): path.read_bytes() for path in keep.rglob("*") if path.is_file()}
    shutil.rmtree(folder, ignore_errors=True)
    return Done({"seconds": time.monotonic() - started, **facts, **data}, kept)


class Runner:
    """Does the runs that are not already in its folder.

    Args:
        folder: Finished runs are kept in its ``raw/``.
        workers: Local processes; by default one for each core.
        cluster: A Ray cluster's address, to use in their place.
    """

    def __init__(self, folder: Path, workers: int | None = None, cluster: str | None = None) -> None:
        self.folder = folder
        self._cluster = cluster
        self._cores = len(os.sched_getaffinity(0))
        self._workers = workers or self._cores
        self.finished: dict[str, dict[str, Any]] = {}

    def run(self, jobs: Sequence[Job]) -> list[Done]:
        """Finish these runs, and return them in the same order."""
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
        data = json.loads(self._path(job).read_text())
        self.finished[job.name] = data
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
        remote = ray.remote(num_cpus=1, max_retries=_RETRIES, max_calls=1)(_work)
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
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
