"""A whole transfer as users start it."""

from __future__ import annotations

import time
from pathlib import Path
from typing import Any

from baxter_push.config import Config
from baxter_push.errors import InputError
from baxter_push.learning.optimiser import choose_device
from baxter_push.policy.policy import Policy
from baxter_push.sim_to_real.alignment import align
from baxter_push.sim_to_real.pairs import Pairs
from baxter_push.sim_to_real.paper_methods import transfer_as_in_paper
from baxter_push.sim_to_real.report import Transferred
from baxter_push.sim_to_real.view_fitting import FittedView


def simulation_policy(path: Path | None, config: Config) -> Policy:
    policy = Policy.load(path, config.task)
    if policy.info.view or not policy.info.judges:
        raise InputError(f"{path} has already been transferred; start from a policy made in simulation")
    return policy


def adapt(
    method: str, source: Policy, pairs: Pairs, config: Config, command: str, fitted: FittedView | None = None
) -> Transferred:
    started, device = time.monotonic(), choose_device(config.device)
    if method == "align":
        done = align(source, pairs, config.world, config.perception, config.transfer, config.seed, device, fitted)
    else:
        done = transfer_as_in_paper(method, source, pairs, config.transfer, config.seed, device)
    summary: dict[str, Any] = {"method": method, "pairs": len(pairs.scenes), **done.summary}
    notes = {"lab": pairs.lab, "made_from": source.info.command, "transfer": summary}
    done.policy.info = done.policy.info.model_copy(update={"command": command, "notes": notes})
    return done._replace(summary={**summary, "seconds": time.monotonic() - started})


def in_words(summary: dict[str, Any]) -> str:
    return "\n".join(
        f"{key.replace('_', ' ')}: {f'{value:.4g}' if isinstance(value, float) else value}"
        for key, value in summary.items()
    )
