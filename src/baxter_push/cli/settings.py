"""The command that checks and shows a configuration."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from baxter_push.cli import options


@click.command("config")
@click.option("--recipe", help="Lay this training recipe over the defaults first.")
@click.option("--describe", is_flag=True, help="Print a Markdown table for each section, with what each key means.")
@click.option("--view", type=options.FILE, help="Draw what the camera sees into this new PNG file.")
@options.configured
def show_config(describe: bool, view: Path | None, **given: Any) -> None:
    """Check a configuration, and that its camera can see the task. Print every setting as YAML."""
    from baxter_push.files import claim_new_file
    from baxter_push.pictures import write_picture
    from baxter_push.sim.visibility import check_view, draw_view

    config = options.settings(**given)
    if view is not None:
        options.check_suffix(view, ".png", "--view")
        claim_new_file(view)
        write_picture(view, draw_view(config.world))
    check_view(config.world)
    if describe:
        from baxter_push.cli.settings_page import settings_page

        click.echo(settings_page(config), nl=False)
    else:
        click.echo(config.to_yaml(), nl=False)
