"""The command that measures the Baxter driver on fake robots."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import click

import baxter_push as bp
from baxter_push.cli import options


@click.command()
@click.option("--robots", type=click.IntRange(1, 1000), default=5, show_default=True, help="Seeds, from --seed on.")
@click.option("--episodes", type=click.IntRange(1, 1000), default=4, show_default=True, help="On each robot.")
@click.option("--real-time", is_flag=True, help="Through ROS, on the wall clock.  [default: on a simulated clock]")
@click.option("--recording", type=options.FOLDER, help="Also compare robot 0 with the real arm's recording here.")
@options.agent
@options.as_json
@options.seed
@options.configured
def rehearse(
    robots: int,
    episodes: int,
    real_time: bool,
    recording: Path | None,
    policy: Path | None,
    as_json: bool,
    **given: Any,
) -> None:
    """Run the Baxter driver and a policy on fake robots, and report what really happened on them."""
    config = options.settings(**given)
    from baxter_push.research import rehearsing
    from baxter_push.sim_to_real.transferring import in_words

    agent = bp.Agent.load(policy, field_of_view=config.robot.camera_field_of_view, palette=config.palette)
    agent.policy.check_geometry(config.task, str(agent.policy.path))
    found: dict[str, Any] = {}
    if recording:
        errors = rehearsing.replay_errors(*rehearsing.read_recording(recording))
        found["replay_error_mrad"] = (1000 * errors).round(1).tolist()
    run = rehearsing.rehearse
    if real_time:
        from baxter_push.ros.rehearsing import rehearse_in_real_time as run
    found.update(run(config, agent, range(config.seed, config.seed + robots), episodes))
    click.echo(json.dumps(found) if as_json else in_words(found))
