"""Commands that make, score and show policies."""

from __future__ import annotations

import json
import shlex
import signal
from pathlib import Path
from typing import Any

import click

from baxter_push.cli import options
from baxter_push.errors import InputError
from baxter_push.shipped import policy_file, scene_file

_MOST_FAILURES = 20


@click.command()
@click.option("--out", type=options.FOLDER, required=True, help="The run folder. An unfinished run there resumes.")
@click.option("--recipe", default="fast", show_default=True, help="fast, thorough, pixels, paper or table1.")
@click.option("--policy", type=options.FILE, help="Start from this policy.  [default: from scratch]")
@options.seed
@options.configured
def train(out: Path, recipe: str, policy: Path | None, seed: int | None, **given: Any) -> None:
    """Train a policy in the built-in simulator, and score it."""
    config = options.settings(**given, seed=seed, recipe=recipe)
    from baxter_push.learning.training import complete, open_run

    words = ["baxter-push", "train", "--out", out.name, "--recipe", recipe, "--seed", str(config.seed)]
    for option, values in (("--policy", [policy]), ("--config", [given["config"]]), ("--set", given["changes"])):
        words += [word for value in values if value for word in (option, str(getattr(value, "name", value)))]
    with open_run(config, out, shlex.join(words), policy_file(policy)) as run:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: run.stop())
        score = complete(run)
    if score is None:
        click.echo("Stopped and saved. The same command resumes.", err=True)
        raise SystemExit(130)
    click.echo(f"{score}\npolicy   {out / 'policy.safetensors'}")


def _scenes(path: Path | None, count: int | None, default: int, config: Any) -> Any:
    from baxter_push.evaluation.episodes import scoring_scenes
    from baxter_push.task.scene_files import read_scenes

    if path is None:
        return scoring_scenes(count or default, config.world, config.seed)
    scenes = read_scenes(scene_file(path), config.task)
    if count and count > len(scenes):
        raise InputError(f"{path} has {len(scenes)} scenes, but {count} episodes were asked for")
    return scenes[:count]


@click.command("eval")
@options.policy
@options.scenes
@click.option("--cell", type=click.Choice(["builtin", "gazebo"]), default="builtin", show_default=True)
@click.option("--episodes", type=click.IntRange(1, 200_000), help="[default: the whole file, or 1000; 100 in Gazebo]")
@click.option("--failures", type=options.FOLDER, help=f"Save the first {_MOST_FAILURES} failures here, as GIFs.")
@options.as_json
@options.seed
@options.configured
def evaluate(
    policy: Path | None,
    scenes: Path | None,
    cell: str,
    episodes: int | None,
    failures: Path | None,
    as_json: bool,
    **given: Any,
) -> None:
    """Score a policy: outcome counts, a 95% interval and the actions used.

    --scenes also takes the name of a benchmark: obstacles-2, obstacles-3 or obstacles-4.
    --policy paper is the paper recipe's policy.
    """
    config = options.settings(**given)
    chosen = _scenes(scenes, episodes, 1000 if cell == "builtin" else 100, config)
    from baxter_push.evaluation.drawing import write_gif
    from baxter_push.evaluation.episodes import score_policy
    from baxter_push.policy.policy import Policy

    loaded, wanted = Policy.load(policy_file(policy), config.task), _MOST_FAILURES if failures else 0
    more: dict[str, float] = {}
    if cell == "builtin":
        score, films = score_policy(loaded, chosen, config.world, config.seed, wanted)
    else:
        from baxter_push.ros.scoring import score_in_gazebo

        score, films, more = score_in_gazebo(loaded, chosen, config, wanted)
    for episode, film in films.items() if failures else ():
        write_gif(Path(failures or "") / f"episode_{episode:04d}_{film.outcome}.gif", [film])
    lines = [str(score), *(f"{key.replace('_', ' ')}: {value:.4g}" for key, value in more.items())]
    click.echo(json.dumps({**score._asdict(), **more}) if as_json else "\n".join(lines))


@click.command()
@options.policy
@options.scenes
@click.option("--out", type=options.FILE, default="demo.gif", show_default=True)
@click.option("--episodes", type=click.IntRange(1, 20), help="[default: 3]")
@options.seed
@options.configured
def demo(policy: Path | None, scenes: Path | None, out: Path, episodes: int | None, **given: Any) -> None:
    """Write a GIF of a policy at work, with its five Q-values."""
    config = options.settings(**given)
    chosen = _scenes(scenes, episodes, 3, config)[: episodes or 3]
    from baxter_push.evaluation.drawing import write_gif
    from baxter_push.evaluation.episodes import play_policy
    from baxter_push.policy.policy import Policy

    options.check_suffix(out, ".gif")
    loaded = Policy.load(policy_file(policy), config.task)
    _, films = play_policy(loaded, chosen, config.world, config.seed, range(len(chosen)))
    write_gif(out, films)
    click.echo(f"{out}: {', '.join(film.outcome for film in films)}")


@click.command()
@options.policy
@click.option("--out", type=options.FILE, required=True, help="The ONNX file to write.")
def export(policy: Path | None, out: Path) -> None:
    """Export a policy to ONNX: input image; outputs q, arrived and visible."""
    from baxter_push.files import write_atomically
    from baxter_push.policy.policy import Policy

    options.check_suffix(out, ".onnx")
    write_atomically(out, Policy.load(policy_file(policy)).to_onnx())
    click.echo(out)


@click.command("config")
@click.option("--recipe", help="Lay this training recipe over the defaults first.")
@options.configured
def show_config(**given: Any) -> None:
    """Check a configuration, and print every setting as YAML."""
    click.echo(options.settings(**given).to_yaml(), nl=False)
