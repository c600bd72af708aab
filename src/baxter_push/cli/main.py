"""The command's entry point. Each command imports what it needs when it runs, so that help is quick."""

from __future__ import annotations

from typing import Any

import click

from baxter_push.cli import policies, rehearsal, research, sensing
from baxter_push.errors import explained


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        with explained(click.ClickException):
            return super().invoke(ctx)


@click.group(
    cls=_Group,
    commands=[
        each
        for part in (policies, sensing, rehearsal, research)
        for each in vars(part).values()
        if isinstance(each, click.Command)
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
def main() -> None:
    """Train, score and transfer policies that push a cube round obstacles, from pictures alone."""
