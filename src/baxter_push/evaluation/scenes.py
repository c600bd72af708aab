"""The scenes that an agent is scored on."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Mapping, Sequence, Union

import numpy as np

from baxter_push.errors import InputError
from baxter_push.shipped import scene_file
from baxter_push.sim.settings import WorldSettings
from baxter_push.task.generation import draw_scenes
from baxter_push.task.scene_files import MAX_SCENES, parse_scenes, read_scenes

SCORING_STREAM = 1000  # Apart from every random stream that training draws from.
# A scene file, the name of a benchmark, or the lines of such a file as mappings.
SceneSource = Union[str, Path, Sequence[Mapping[str, Any]]]


def scoring_scenes(count: int, world: WorldSettings, seed: int) -> np.ndarray:
    """``count`` random scenes of ``world``, which training with any ``seed`` does not see."""
    return draw_scenes(count, world.task, world.scenes, np.random.default_rng([seed, SCORING_STREAM]))


def given_scenes(source: SceneSource, count: int | None, world: WorldSettings) -> np.ndarray:
    """The first ``count`` of a user's scenes, or all of them.

    Args:
        source: Where they are.
        count: It is refused if there are fewer.
        world: The geometry that they must fit.
    """
    if isinstance(source, (str, Path)):
        name = str(source)
        scenes = read_scenes(scene_file(Path(source).expanduser()), world.task)
    elif isinstance(source, Sequence) and 0 < len(source) <= MAX_SCENES:
        name = "the list"
        scenes = parse_scenes([(f"scenes[{index}]", line) for index, line in enumerate(source)], world.task)
    else:
        raise InputError(f"scenes is a file, a benchmark's name or a list of 1 to {MAX_SCENES:,} scenes")
    if count is not None and count > len(scenes):
        raise InputError(f"{name} has {len(scenes)} scenes, but {count} episodes were asked for")
    return scenes[:count]
