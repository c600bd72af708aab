"""Timing a call, and one line of a benchmark's results."""

from __future__ import annotations

import time
from typing import Any, Callable, NamedTuple

import numpy as np


class Row(NamedTuple):
    what: str
    ours: float
    unit: str
    peer: str = ""
    theirs: float | None = None

    def cells(self) -> dict[str, str]:
        def amount(value: float) -> str:
            return f"{value:,.0f} {self.unit}" if value >= 100 else f"{value:.3g} {self.unit}"

        ratio = f"{self.ours / self.theirs:,.1f}x" if self.theirs else ""
        peer = self.peer if self.theirs is None else f"{self.peer}: {amount(self.theirs)}"
        return {"what": self.what, "ours": amount(self.ours), "peer": peer, "ours / peer": ratio}


def seconds_for(call: Callable[[], Any], budget: float = 2.0) -> float:
    """The mean over about ``budget`` seconds of calls, after one to warm up."""
    call()
    started, calls = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - started) < budget or not calls:
        call()
        calls += 1
    return elapsed / calls


def stepper(env: Any, rng: np.random.Generator) -> Callable[[], None]:
    """Random steps of an environment, single or vectorised, with its resets."""
    env.reset(seed=int(rng.integers(1000)))

    def step() -> None:
        _, _, terminated, truncated, _ = env.step(env.action_space.sample())
        if not hasattr(env, "num_envs") and (terminated or truncated):
            env.reset()

    return step
