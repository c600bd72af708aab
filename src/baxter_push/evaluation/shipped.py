"""The scene files and policies that come with the package, which commands take by name."""

from __future__ import annotations

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
BENCHMARK_SCENES = {f"obstacles-{count}": _PACKAGE / f"task/scenes/obstacles-{count}.jsonl" for count in (2, 3, 4)}


def scene_file(given: Path) -> Path:
    """Find the scene file that a user means.

    Args:
        given: A path, or the name of a set of benchmark scenes. A file of that name takes precedence.
    """
    if given.is_file():
        return given
    return BENCHMARK_SCENES.get(str(given), given)
