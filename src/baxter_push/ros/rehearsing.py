"""Measuring the driver on fake robots in real time, through ROS, on a private master."""

from __future__ import annotations

import contextlib
import time
from typing import Any, Iterator

import numpy as np

from baxter_push.agent.base import BaseAgent
from baxter_push.config import Config
from baxter_push.research.rehearsing import play, summary
from baxter_push.ros.baxter.fake import FakeBaxter
from baxter_push.ros.cell_client import CellClient
from baxter_push.ros.private_cell import private_cell, private_master


@contextlib.contextmanager
def rehearsal(config: Config) -> Iterator[tuple[FakeBaxter, CellClient]]:
    """The fake robot that ``config`` seeds and its cell, enabled and with the table measured."""
    private_master()
    with contextlib.closing(FakeBaxter(config, "rehearsal")) as fake, private_cell("rehearsal", config) as cell:
        cell.picture()
        cell.prepare_rehearsal(lambda _: None)
        yield fake, cell


def rehearse_in_real_time(config: Config, agent: BaseAgent, seeds: range, episodes: int) -> dict[str, Any]:
    """That many ``episodes`` of ``agent`` on each fake robot of ``seeds``, and each robot's mean time for a step."""
    verdicts = []
    steps = []
    for seed in seeds:
        seconds: list[float] = []
        with rehearsal(config.overlaid({"seed": seed})) as (fake, cell):
            for _ in range(episodes):
                decided: list[float] = []
                fake.lay_out()
                verdicts.append(play(cell, fake.robot, agent, config, lambda *_: decided.append(time.monotonic())))  # noqa: B023
                seconds += np.diff(decided).tolist()
        steps.append(
            {"seed": seed, "lag_s": round(fake.robot.traits.lag, 2), "step_s": round(np.mean(seconds or [0]), 3)}
        )
    return {"robots": len(seeds), "planner": cell.facts["planner"], **summary(verdicts), "steps": steps}
