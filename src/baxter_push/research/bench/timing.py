"""Timing a call, and one line of a benchmark's results."""

from __future__ import annotations

import time
from typing import Any, Callable, NamedTuple

NO_PEER = "not installed: see the bench extra"
MILLISECONDS = 1000


class Row(NamedTuple):
    """One measurement.

    Attributes:
        what: In words.
        ours: Our figure.
        unit: Of both figures.
        peer: The peer's name, or why there is no figure for it.
        theirs: The peer's figure.
    """

    what: str
    ours: float
    unit: str
    peer: str = ""
    theirs: float | None = None

    def cells(self) -> dict[str, str]:
        """The row as text, by column."""
        ratio = f"{self.ours / self.theirs:,.1f}x" if self.theirs else ""
        peer = self.peer if self.theirs is None else f"{self.peer}: {self._amount(self.theirs)}"
        return {"what": self.what, "ours": self._amount(self.ours), "peer": peer, "ours / peer": ratio}

    def _amount(self, value: float) -> str:
        return f"{value:,.0f} {self.unit}" if value >= 100 else f"{value:.3g} {self.unit}"


def seconds_for(call: Callable[[], Any], budget: float = 2.0) -> float:
    """The mean time of a ``call``, over about ``budget`` seconds and at least one call, after one to warm up."""
    call()
    started = time.perf_counter()
    calls = 0
    while True:
        call()
        calls += 1
        elapsed = time.perf_counter() - started
        if elapsed >= budget:
            return elapsed / calls


def stepper(env: Any, seed: int) -> Callable[[], None]:
    """A function that takes one random step of ``env``, single or vectorised, which is first reset with ``seed``."""
    env.reset(seed=seed)

    def step() -> None:
        _, _, terminated, truncated, _ = env.step(env.action_space.sample())
        if not hasattr(env, "num_envs") and (terminated or truncated):
            env.reset()

    return step
