"""Finding the episodes and pictures of a pairs folder by name, however a user's own tools have numbered them."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Dict, Tuple

import numpy as np

from baxter_push.errors import InputError
from baxter_push.pictures import PICTURE_SUFFIXES

# Pictures in natural order, each under the numbers in its name: "IMG_0012.JPG" is under (12,).
Numbered = Dict[Tuple[int, ...], Path]
_DIGITS = re.compile(r"\d+")
_PLAIN_NUMBER = "#"  # The pattern of a name that is nothing but a number.


def in_any_case(folder: Path, name: str) -> Path:
    """The entry of that name in whatever case it is written, lower case first.

    Args:
        folder: It need not exist.
        name: In lower case.
    """
    matches = [path for path in folder.glob("*") if path.name.lower() == name]
    return max(matches, default=folder / name)


def episode_folders(folder: Path) -> dict[int, Path]:
    """List the episodes of a pairs folder by number, in order.

    Args:
        folder: The pairs folder, which need not exist.

    Raises:
        InputError: If a folder is named nearly as an episode is, or two have one number.
    """
    episodes = [path for path in folder.glob("*") if path.is_dir() and path.name.lower().startswith("episode")]
    for path in episodes:
        if _pattern(path.name) != "episode_#":
            raise InputError(
                f"{path}: name it like episode_000 to use it or, to leave it out, so that it does not begin 'episode'"
            )
    return {number: path for (number,), path in _by_number(episodes).items()}


def picture_files(folder: Path) -> Numbered:
    """List a folder's numbered pictures. If some are named by a number alone, the others are left out.

    Args:
        folder: It need not exist.

    Raises:
        InputError: If they are named in two ways, so that their order is unknown, or two have one number.
    """
    by_pattern: dict[str, list[Path]] = {}
    for path in sorted(folder.glob("*")):
        is_picture = path.suffix.lower() in PICTURE_SUFFIXES and not path.name.startswith(".")
        if is_picture and _DIGITS.search(path.stem):
            by_pattern.setdefault(_pattern(path.stem), []).append(path)
    if _PLAIN_NUMBER in by_pattern:
        return _by_number(by_pattern[_PLAIN_NUMBER])
    series = list(by_pattern.values())
    if len(series) > 1:
        raise InputError(f"{series[0][0]} and {series[1][0].name} are named in two ways, so their order is unknown")
    return _by_number(series[0]) if series else {}


def check_one_for_each(pictures: Numbered, scene_count: int, episode: Path) -> None:
    """Check that picture i can only be that of scene i.

    Args:
        pictures: An episode's real ones.
        scene_count: The lines of its scene file.
        episode: Its folder, for messages.

    Raises:
        InputError: If the counts differ, or a picture is missing from a series that counts in ones.
    """
    paths = list(pictures.values())
    steps = np.diff([numbers[-1] for numbers in pictures])
    counts_in_ones = 2 * np.count_nonzero(steps == 1) >= len(steps)
    gaps = np.flatnonzero(steps > 1)
    if counts_in_ones and len(gaps):
        first = gaps[0]
        raise InputError(f"{episode}: a picture is missing between {paths[first].name} and {paths[first + 1].name}")
    if len(paths) != scene_count:
        held = f"{len(paths)}, from {paths[0].name} to {paths[-1].name}" if paths else "none with a number in its name"
        raise InputError(f"{episode} has {scene_count} scenes, so real/ needs as many pictures, but it holds {held}")


def _pattern(name: str) -> str:
    return _DIGITS.sub(_PLAIN_NUMBER, name.lower())


def _by_number(paths: list[Path]) -> Numbered:
    found: Numbered = {}
    for path in sorted(paths):
        numbers = tuple(int(digits) for digits in _DIGITS.findall(path.stem))
        if numbers in found:
            raise InputError(f"{path} and {found[numbers].name} have the same number")
        found[numbers] = path
    return dict(sorted(found.items()))
