"""The command that checks and shows a configuration."""

from __future__ import annotations

from typing import Any

import click

from baxter_push.cli import options


@click.command("config")
@click.option("--recipe", help="Lay this training recipe over the defaults first.")
@click.option("--describe", is_flag=True, help="Print a Markdown table for each section, with what each key means.")
@options.configured
def show_config(describe: bool, **given: Any) -> None:
    """Check a configuration, and print every setting as YAML."""
    config = options.settings(**given)
    if describe:
        from baxter_push.cli.settings_page import settings_page

        click.echo(settings_page(config), nl=False)
    else:
        click.echo(config.to_yaml(), nl=False)
