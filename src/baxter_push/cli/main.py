"""The command's entry point. Each command imports what it needs when it runs, so that help is quick."""

from __future__ import annotations

from typing import Any

import click

import baxter_push
from baxter_push.cli import doctor, policies, rehearsal, research, scoring, sensing, settings
from baxter_push.errors import explained
from baxter_push.memory import collect_garbage_seldom, keep_freed_memory

_COMMANDS = [
    doctor.doctor,
    policies.export,
    policies.train,
    rehearsal.rehearse,
    research.bench,
    research.experiment,
    research.photograph,
    research.play,
    scoring.demo,
    scoring.evaluate,
    sensing.fork,
    sensing.locate,
    sensing.transfer,
    settings.show_config,
]


class _Group(click.Group):
    """Prints a failure that is not a bug as one line."""

    def invoke(self, ctx: click.Context) -> Any:
        with explained(click.ClickException):
            return super().invoke(ctx)


@click.group(
    cls=_Group,
    commands=_COMMANDS,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(baxter_push.__version__, prog_name="baxter-push")
def main() -> None:
    """Train, score and transfer policies that push a cube round obstacles, from pictures alone."""
    keep_freed_memory()
    collect_garbage_seldom()
