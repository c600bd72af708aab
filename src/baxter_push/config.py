"""The one configuration that the command line and every node share."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Iterable

from baxter_push.errors import InputError
from baxter_push.learning.settings import TrainingSettings
from baxter_push.perception.settings import Perception
from baxter_push.robot.settings import CellSettings, Robot
from baxter_push.settings import merged, parse_yaml, read_mapping
from baxter_push.sim_to_real.settings import Collection, Transfer

RECIPES = Path(__file__).parent / "learning" / "recipes"


class Config(TrainingSettings):
    robot: Robot = Robot()
    cell: CellSettings = CellSettings()
    perception: Perception = Perception()
    collection: Collection = Collection()
    transfer: Transfer = Transfer()


def recipe_names() -> list[str]:
    return sorted(path.stem for path in RECIPES.glob("*.yaml"))


def _recipe(name: str) -> dict[str, Any]:
    if name not in recipe_names():
        raise InputError(f"unknown recipe '{name}'; the recipes are {', '.join(recipe_names())}")
    values = read_mapping(RECIPES / f"{name}.yaml")
    return merged(_recipe(values.pop("extends")), values) if "extends" in values else values


def load_config(
    file: Path | None = None,
    assignments: Iterable[str] = (),
    recipe: str | None = None,
    in_cell: bool = False,
    under: dict[str, Any] | None = None,
) -> Config:
    """The defaults, then a recipe, then ``under``, then the user's YAML file, then ``section.key=value`` assignments.

    With ``in_cell``, the recipe's section of that name, for learning through a cell's camera, is laid over it.
    """
    values = _recipe(recipe) if recipe else {}
    through_camera = values.pop("in_cell", {})
    config = Config.parse(merged(values, through_camera) if in_cell else values, f"recipe {recipe}")
    config = config.overlaid(under or {})
    if file:
        config = config.overlaid(read_mapping(file), str(file))
    changes: dict[str, Any] = {}
    for assignment in assignments:
        path, equals, text = assignment.partition("=")
        if not equals:
            raise InputError(f"expected section.key=value, got '{assignment}'")
        value = parse_yaml(text, assignment)
        for key in reversed(path.strip().split(".")):
            value = {key: value}
        changes = merged(changes, value)
    return config.overlaid(changes, "setting")
