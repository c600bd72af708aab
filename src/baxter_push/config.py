"""The one configuration that Python, the command line and every node share."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Iterable, Mapping

from baxter_push.errors import InputError
from baxter_push.learning.settings import TrainingSettings
from baxter_push.perception.settings import Perception
from baxter_push.policy.architecture import Architecture
from baxter_push.robot.settings import CellSettings, Robot
from baxter_push.settings import merged, parse_yaml, read_mapping
from baxter_push.sim_to_real.settings import Collection, Transfer

RECIPES = Path(__file__).parent / "learning" / "recipes"


class Config(TrainingSettings):
    """Every setting, by section. It is immutable; ``overlaid`` gives a changed copy."""

    robot: Robot = Robot()
    cell: CellSettings = CellSettings()
    perception: Perception = Perception()
    collection: Collection = Collection()
    transfer: Transfer = Transfer()

    @property
    def finder(self) -> Perception:
        """The ``perception`` section, with the palette's colour for each role that it leaves at its default."""
        return self.perception.with_palette(self.palette)


def recipe_names() -> list[str]:
    """The training recipes that come with the package."""
    return sorted(path.stem for path in RECIPES.glob("*.yaml"))


def load_config(
    file: str | Path | None = None,
    assignments: Iterable[str] | Mapping[str, Any] = (),
    recipe: str | None = None,
    in_cell: bool = False,
    under: dict[str, Any] | None = None,
    **sections: Any,
) -> Config:
    """Check and gather the settings. Each layer is laid over the last, in the order of the arguments below.

    Example::

        load_config("lab.yaml", ["physics.move_noise=0.002"], scenes={"obstacles": [3, 3]}, seed=4)

    Args:
        recipe: A training recipe, laid over the defaults.
        in_cell: Whether to lay over it that recipe's section for learning through a cell's camera.
        under: Nested values that the user's own may change.
        file: The user's YAML file.
        assignments: Single settings, as "section.key=value" or as a mapping from "section.key" to a value.
        sections: Nested values, by section.

    Raises:
        InputError: If a key is unknown or a value cannot be used. It names the key.
    """
    values = _recipe(recipe) if recipe else {}
    through_camera = values.pop("in_cell", {})
    if in_cell:
        values = merged(values, through_camera)
    config = Config.parse(values, f"recipe {recipe}")
    config = config.overlaid(under or {})
    if file:
        path = Path(file).expanduser()
        config = config.overlaid(read_mapping(path), str(path))
    return config.overlaid(merged(_nested(assignments), sections), "setting")


def as_config(given: Config | None) -> Config:
    """The configuration that a user has ``given``, or the defaults for None. Anything else is refused."""
    if given is None:
        return Config()
    if not isinstance(given, Config):
        raise InputError(f"config must come from load_config, got a {type(given).__name__}")
    return given


def is_users_choice(network: Architecture) -> bool:
    """Whether a ``network`` section has been changed by the user, being neither the default nor any recipe's."""
    unchosen = [Architecture()]
    for name in recipe_names():
        unchosen.append(load_config(recipe=name).network)
        unchosen.append(load_config(recipe=name, in_cell=True).network)
    return network not in unchosen


def _recipe(name: str) -> dict[str, Any]:
    if name not in recipe_names():
        raise InputError(f"unknown recipe '{name}'; the recipes are {', '.join(recipe_names())}")
    values = read_mapping(RECIPES / f"{name}.yaml")
    parent = values.pop("extends", None)
    if parent is None:
        return values
    return merged(_recipe(parent), values)


def _nested(assignments: Iterable[str] | Mapping[str, Any]) -> dict[str, Any]:
    if isinstance(assignments, Mapping):
        pairs = list(assignments.items())
    elif isinstance(assignments, str):
        pairs = [_split(assignments)]
    else:
        pairs = [_split(assignment) for assignment in assignments]
    changes: dict[str, Any] = {}
    for path, value in pairs:
        for key in reversed(path.strip().split(".")):
            value = {key: value}
        changes = merged(changes, value)
    return changes


def _split(assignment: str) -> tuple[str, Any]:
    path, equals, text = assignment.partition("=")
    if not equals:
        raise InputError(f"expected section.key=value, got '{assignment}'")
    return path, parse_yaml(text, assignment)
