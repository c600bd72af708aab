"""Commands that make policies."""

from __future__ import annotations

import shlex
import signal
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import baxter_push as bp
from baxter_push.cli import options
from baxter_push.shipped import policy_file

if TYPE_CHECKING:
    from baxter_push.learning.run import Run

_INTERRUPTED = 130  # The shell's status for Ctrl-C.


def _command_line(out: Path, recipe: str, seed: int, policy: Path | None, given: dict[str, Any]) -> str:
    """The command that repeats a run, with its files' names but not their folders."""
    words = ["baxter-push", "train", "--out", out.name, "--recipe", recipe, "--seed", str(seed)]
    for option, path in (("--policy", policy), ("--config", given["config"])):
        if path is not None:
            words += [option, path.name]
    for change in given["changes"]:
        words += ["--set", change]
    return shlex.join(words)


def _stop_on_signals(run: Run) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: run.stop())


@click.command()
@click.option("--out", type=options.FOLDER, required=True, help="The run folder. An unfinished run there resumes.")
@click.option("--recipe", default="fast", show_default=True, help="fast, thorough, pixels, paper or table1.")
@click.option("--policy", type=options.FILE, help="Start from this policy.  [default: from scratch]")
@options.seed
@options.configured
def train(out: Path, recipe: str, policy: Path | None, seed: int | None, **given: Any) -> None:
    """Train a policy in the built-in simulator, and score it."""
    config = options.settings(**given, seed=seed, recipe=recipe)
    command = _command_line(out, recipe, config.seed, policy, given)
    score = bp.train(out, config, policy=policy, command=command, on_start=_stop_on_signals)
    if score is None:
        click.echo("Stopped and saved. The same command resumes.", err=True)
        raise SystemExit(_INTERRUPTED)
    click.echo(f"{score}\npolicy   {out / 'policy.safetensors'}")


@click.command()
@options.policy
@click.option("--out", type=options.FILE, required=True, help="The ONNX file to write.")
@options.configured
def export(policy: Path | None, out: Path, **given: Any) -> None:
    """Export a policy to ONNX: input image; outputs q, arrived and visible. Its palette is then fixed."""
    from baxter_push.files import write_atomically
    from baxter_push.policy.policy import Policy

    options.check_suffix(out, ".onnx")
    loaded = Policy.load(policy_file(policy))
    config = options.settings(
        **given, under={"task": loaded.geometry.model_dump(), "palette": loaded.palette.model_dump()}
    )
    loaded.check_geometry(config.task, str(loaded.path))
    write_atomically(out, loaded.for_rules(config.rules).for_palette(config.palette).to_onnx())
    click.echo(out)
