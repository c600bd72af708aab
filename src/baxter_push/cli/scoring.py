"""Commands that score an agent and show it at work."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import baxter_push as bp
from baxter_push.cli import options

if TYPE_CHECKING:
    from baxter_push.config import Config

_DEMO_EPISODES = 3


def _agent_and_config(policy: Path | None, given: dict[str, Any]) -> tuple[bp.Agent, Config]:
    """The geometry and the palette that the policy was made for are the defaults."""
    options.settings(**given)  # A slip shows before torch is loaded.
    agent = bp.Agent.load(policy)
    made_for = {"task": agent.policy.geometry, "palette": agent.policy.palette}
    under = {section: values.model_dump() for section, values in made_for.items() if values is not None}
    config = options.settings(**given, under=under)
    return bp.Agent(agent.policy.for_palette(config.palette)), config


@click.command("eval")
@options.agent
@options.scenes
@click.option(
    "--cell", type=click.Choice(["builtin", "gazebo", "rehearsal", "baxter"]), default="builtin", show_default=True
)
@click.option(
    "--episodes",
    type=click.IntRange(1, 200_000),
    help="[default: the whole file, or 1000; 100 in Gazebo; 10 on an arm]",
)
@click.option("--referee", is_flag=True, help="End each episode as soon as the cube arrives, as the paper counted.")
@click.option("--out", type=options.FOLDER, help="Write episodes.csv, score.json and config.yaml here.")
@click.option("--failures", type=options.FOLDER, help="Save the first 20 failures here, as GIFs.")
@options.as_json
@options.seed
@options.configured
def evaluate(
    policy: Path | None,
    scenes: Path | None,
    cell: str,
    episodes: int | None,
    referee: bool,
    out: Path | None,
    failures: Path | None,
    as_json: bool,
    **given: Any,
) -> None:
    """Score a policy as on a robot: it must end each episode itself.

    It prints the outcomes, a 95% interval, the harm done, the false claims of success and the actions used.
    --cell baxter joins a running cell.launch, and asks you to lay out and judge each trial.
    """
    agent, config = _agent_and_config(policy, given)
    score = bp.evaluate(
        agent, config, scenes=scenes, episodes=episodes, cell=cell, referee=referee, out=out, failures=failures
    )
    click.echo(json.dumps(score.to_dict()) if as_json else score)


@click.command()
@options.agent
@options.scenes
@click.option("--out", type=options.FILE, default="demo.gif", show_default=True)
@click.option("--episodes", type=click.IntRange(1, 20), help=f"[default: {_DEMO_EPISODES}]")
@options.seed
@options.configured
def demo(policy: Path | None, scenes: Path | None, out: Path, episodes: int | None, **given: Any) -> None:
    """Write a GIF of a policy at work, with its five Q-values."""
    options.check_suffix(out, ".gif")
    agent, config = _agent_and_config(policy, given)
    from baxter_push.evaluation.builtin import record_builtin
    from baxter_push.evaluation.recordings import write_gif
    from baxter_push.evaluation.scenes import given_scenes, scoring_scenes

    count = episodes or _DEMO_EPISODES
    if scenes is None:
        chosen = scoring_scenes(count, config.world, config.seed)
    else:
        chosen = given_scenes(scenes, episodes, config.world)[:count]
    agent.policy.check_geometry(config.task, str(agent.policy.path))
    recordings = record_builtin(bp.Agent(agent.policy.for_rules(config.rules)), chosen, config.world, config.seed)
    write_gif(out, recordings)
    click.echo(f"{out}: {', '.join(recording.outcome for recording in recordings)}")
