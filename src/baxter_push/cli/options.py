"""Options that several commands share."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any, Callable, TypeVar

import click

if TYPE_CHECKING:
    from baxter_push.config import Config

F = TypeVar("F", bound=Callable[..., Any])


class _UserPath(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(Path(value).expanduser(), param, ctx)


FILE = _UserPath(dir_okay=False, path_type=Path)
FOLDER = _UserPath(file_okay=False, path_type=Path)

policy = click.option("--policy", type=FILE, help="A policy file.  [default: the shipped policy]")
agent = click.option("--policy", type=FILE, help="A policy file, an ONNX file, or paper.  [default: the shipped one]")
scenes = click.option("--scenes", type=FILE, help="A scene file, or obstacles-2, -3 or -4.  [default: random scenes]")
seed = click.option("--seed", type=click.IntRange(0, 2**32 - 1), help="Seeds everything random.  [default: 0]")
as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
_file = click.option("--config", type=FILE, help="YAML laid over the defaults.")
_set = click.option("--set", "changes", multiple=True, metavar="KEY=VALUE", help="One setting: dqn.steps=1e5.")


def configured(command: F) -> F:
    """Give ``command`` the options ``--config`` and ``--set``."""
    return _file(_set(command))


def settings(
    config: Path | None,
    changes: tuple[str, ...],
    seed: int | None = None,
    recipe: str | None = None,
    under: dict[str, Any] | None = None,
) -> Config:
    """The configuration that a command's options ask for.

    Args:
        config: The file of ``--config``.
        changes: Each ``--set``.
        seed: ``--seed``.
        recipe: ``--recipe``.
        under: Nested values in place of the defaults.
    """
    from baxter_push.config import load_config

    assignments = list(changes)
    if seed is not None:
        assignments.append(f"seed={seed}")
    return load_config(config, assignments, recipe, under=under)


def check_suffix(out: Path, suffix: str, option: str = "--out") -> None:
    """Refuse an ``option``'s ``out`` unless it ends in ``suffix``, so that no slip puts a picture over a policy."""
    if out.suffix.lower() != suffix:
        raise click.BadParameter(f"expected a name that ends in {suffix}, got {out}", param_hint=option)
