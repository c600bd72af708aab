"""Commands that measure: experiments, benchmarks, and a person at the keys."""

from __future__ import annotations

import importlib
import json
import shlex
import sys
from pathlib import Path
from typing import Any

import click

from baxter_push.cli import options
from baxter_push.errors import BaxterPushError, InputError, explained
from baxter_push.research.experiments.catalogue import EXPERIMENTS, WITH_ARMS, experiment_named
from baxter_push.shipped import policy_file

_BENCHMARKS = {
    **dict.fromkeys(("steps", "replay", "decision", "cubes", "transfer", "learning"), "research.bench.python"),
    "commands": "research.bench.commands",
    **dict.fromkeys(("simulated", "fake_robot"), "ros.bench"),
}


def _open_cell(kind: str, config: Any) -> Any:
    from baxter_push.ros.private_cell import private_cell

    return private_cell(kind, config)


@click.command()
@click.argument("name", type=click.Choice(list(EXPERIMENTS)))
@click.option("--out", type=options.FOLDER, help="Finished runs there are reused.  [default: runs/NAME]")
@options.policy
@click.option("--episodes", type=click.IntRange(1, 100_000), help="For each figure.")
@click.option("--seeds", type=click.IntRange(1, 100), help="For each learning curve.")
@click.option("--pairs", type=click.IntRange(50, 20_000), help="The most pairs.  [default: 4000]")
@click.option("--arm", "arms", multiple=True, help="Run only this arm; it may be repeated.  [default: every arm]")
@click.option("--workers", type=click.IntRange(1, 256), help="Local processes.  [default: one for each core]")
@click.option("--cluster", metavar="ADDRESS", help="Run on this Ray cluster.")
@options.configured
def experiment(
    name: str, out: Path | None, workers: int | None, cluster: str | None, config: Path | None, **given: Any
) -> None:
    """Repeat one of the paper's experiments, and write a report."""
    options.settings(config, given["changes"])
    if given["arms"] and name not in WITH_ARMS:
        raise InputError(f"{name} has no arms to choose from; --arm is for {', '.join(WITH_ARMS)}")
    from baxter_push.files import sole_writer
    from baxter_push.research.experiments.jobs import Runner
    from baxter_push.research.experiments.report import as_text, write_report
    from baxter_push.research.experiments.study import Study

    given["policy"] = policy_file(given["policy"])
    folder = out or Path("runs", name)
    with sole_writer(folder):
        runner = Runner(folder, workers, cluster)
        findings = experiment_named(name)(Study(runner, config, open_cell=_open_cell, **given))
        report = write_report(folder, findings, runner.finished, shlex.join(["baxter-push", *sys.argv[1:]]))
    click.echo(f"{as_text(findings.rows)}\n\n{report}")


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(_BENCHMARKS)))
@options.as_json
@options.seed
@options.configured
def bench(parts: tuple[str, ...], as_json: bool, **given: Any) -> None:
    """Time each interface, beside a peer where there is one. With no PARTS, all of them."""
    config = options.settings(**given)
    rows = []
    from baxter_push.learning.results import hardware
    from baxter_push.research.experiments.report import as_text

    for part in parts or _BENCHMARKS:
        click.echo(f"timing {part}", err=True)
        try:
            with explained(BaxterPushError):
                rows += getattr(importlib.import_module(f"baxter_push.{_BENCHMARKS[part]}"), part)(config)
        except BaxterPushError as error:
            if parts:
                raise
            click.echo(f"left out: {error}", err=True)
    told = {"hardware": hardware(), "rows": [row._asdict() for row in rows]}
    click.echo(json.dumps(told) if as_json else f"{as_text([row.cells() for row in rows])}\n\nOn {hardware()}")


@click.command()
@click.option("--episodes", type=click.IntRange(1, 1000), default=10, show_default=True)
@options.seed
@options.configured
def play(episodes: int, **given: Any) -> None:
    """Drive the fork yourself, with the keys, seeing what the policy sees."""
    if not sys.stdin.isatty():
        raise InputError("play needs a terminal to read keys from")
    config = options.settings(**given)
    from baxter_push.evaluation.scenes import scoring_scenes
    from baxter_push.research.keyboard import drive_by_hand

    click.echo(drive_by_hand(scoring_scenes(episodes, config.world, config.seed), config.world, config.seed) or "")


@click.command()
@click.option("--depth", type=options.FILE, required=True, help="A 16-bit depth picture in millimetres.")
@click.option("--colour", type=options.FILE, required=True, help="The photograph that is aligned with it.")
@click.option("--intrinsics", type=float, nargs=4, required=True, metavar="FX FY CX CY", help="In pixels.")
@click.option("--region", type=int, nargs=4, required=True, metavar="LEFT TOP RIGHT BOTTOM", help="The table's pixels.")
@options.policy
def photograph(
    depth: Path,
    colour: Path,
    intrinsics: tuple[float, float, float, float],
    region: tuple[int, int, int, int],
    policy: Path | None,
) -> None:
    """Count the blocks in a real photograph that the encoder marks, and the bare places that it marks too."""
    from baxter_push.perception.cloud_files import read_depth
    from baxter_push.pictures import read_picture
    from baxter_push.policy.policy import Policy
    from baxter_push.research.photographs import count_marks

    cloud = read_depth(depth, colour, intrinsics)
    marks = count_marks(Policy.load(policy_file(policy)), cloud, read_picture(colour), intrinsics, region)
    click.echo(f"marked {marks.marked_blocks} of {marks.blocks} blocks")
    click.echo(f"marked {marks.marked_bare_places} of {marks.bare_places} bare places")
