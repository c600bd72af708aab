"""The pairs folder: ``episode_000/real/000.png``, ... and ``episode_000/scenes.jsonl``; ``sim/`` is optional."""

from __future__ import annotations

import json
import shutil
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from pydantic import Field

from baxter_push.errors import InputError
from baxter_push.files import read_text, write_atomically
from baxter_push.pictures import read_picture, size_in_words, write_picture
from baxter_push.policy.view import View, Warp, warped
from baxter_push.settings import Stored
from baxter_push.sim.appearance import plain_appearance
from baxter_push.sim.renderer import Renderer
from baxter_push.sim_to_real.pair_names import Numbered, check_one_for_each, episode_folders, in_any_case, picture_files
from baxter_push.task.geometry import Geometry
from baxter_push.task.palette_settings import PaletteSettings
from baxter_push.task.scene_files import parse_json, read_scenes, write_scenes

MANIFEST_FILE = "manifest.json"
SCENES_FILE = "scenes.jsonl"
MAX_PAIRS = 20_000
_OVERLAP = 0.012  # Metres. Measured poses are noisy, and a held cube touches the fork.
_KEPT_SIDE = 256  # Pixels: the shorter side at which real pictures are held in memory.


class Manifest(Stored):
    """What a pairs folder was collected for."""

    task: Geometry
    lab: str = Field(default="", description="The stand-in lab that the pairs come from, or your own name for yours")


class Pairs(NamedTuple):
    """Real pictures, each with its scene and perhaps the simulator's picture of that scene."""

    real: np.ndarray  # (n, height, width, 3), perhaps scaled down from `size`.
    scenes: np.ndarray  # (n,)
    episodes: np.ndarray  # (n,): which episode each belongs to, from 0.
    size: tuple[int, int]  # The camera's width and height.
    sim: np.ndarray | None = None  # (n, 128, 128, 3)
    lab: str = ""  # The stand-in lab that they come from, if any.

    def where(self, mask: np.ndarray) -> Pairs:
        """Select some of the pairs.

        Args:
            mask: True for those to keep, shape (n,).
        """
        sim = None if self.sim is None else self.sim[mask]
        return Pairs(self.real[mask], self.scenes[mask], self.episodes[mask], self.size, sim, self.lab)

    def split(self, share: float) -> tuple[Pairs, Pairs]:
        """Hold out whole episodes, evenly spread, since neighbouring pictures are nearly the same.

        Args:
            share: Of the episodes. Each part gets at least one.

        Returns:
            The pairs for training, and those held out.

        Raises:
            InputError: If there is only one episode.
        """
        numbers = np.unique(self.episodes)
        if len(numbers) < 2:
            raise InputError("transfer needs at least two episodes, so that one can be held out")
        last = len(numbers) - 1
        held_count = int(np.clip(round(share * len(numbers)), 1, last))
        chosen = np.linspace(last, 0, held_count, endpoint=False).astype(int)
        held = np.isin(self.episodes, numbers[chosen])
        return self.where(~held), self.where(held)


def shrunk(picture: np.ndarray) -> np.ndarray:
    """Scale a large picture down to the size at which pairs are held in memory.

    Args:
        picture: Shape (height, width, 3). A small one is returned as it is.
    """
    scale = _KEPT_SIDE / min(picture.shape[:2])
    if scale >= 1:
        return picture
    return cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def read_manifest(folder: Path, geometry: Geometry) -> Manifest | None:
    """Read a pairs folder's manifest, if it has one.

    Args:
        folder: The pairs folder.
        geometry: The one in use.

    Raises:
        InputError: If the manifest is malformed, or is for another geometry.
    """
    path = in_any_case(folder, MANIFEST_FILE)
    if not path.exists():
        return None
    values = parse_json(read_text(path, limit_mb=1), str(path))
    manifest = Manifest.parse(values, str(path))
    differences = manifest.task.differences(geometry)
    if differences:
        raise InputError(f"{folder} was collected for another geometry: its task.{differences[0]}")
    return manifest


def read_episode_scenes(folder: Path, geometry: Geometry) -> list[np.ndarray]:
    """Read the scenes of each episode, without the pictures.

    Args:
        folder: The pairs folder.
        geometry: The one in use.
    """
    episodes = episode_folders(folder).values()
    return [read_scenes(in_any_case(episode, SCENES_FILE), geometry, _OVERLAP) for episode in episodes]


def read_pairs(
    folder: Path, geometry: Geometry, with_sim: bool = True, palette: PaletteSettings | None = None
) -> Pairs:
    """Read a whole pairs folder.

    Args:
        folder: The pairs folder.
        geometry: The one in use.
        with_sim: Whether to give the simulator's pictures. Those that the folder lacks are rendered.
        palette: The colours of the simulated pictures that have to be drawn.

    Raises:
        InputError: If anything in it is missing, malformed or too large. The message names the file.
    """
    episodes = list(episode_folders(folder).values())
    if not episodes:
        raise InputError(f"{folder}: expected folders named episode_000, episode_001, ...")
    manifest = read_manifest(folder, geometry)
    real_files = [picture_files(in_any_case(episode, "real")) for episode in episodes]
    paths = [path for files in real_files for path in files.values()]
    if len(paths) > MAX_PAIRS:
        raise InputError(f"{folder}: {len(paths):,} pairs are over the limit of {MAX_PAIRS:,}")
    episode_scenes = read_episode_scenes(folder, geometry)
    for episode, files, scenes in zip(episodes, real_files, episode_scenes):
        check_one_for_each(files, len(scenes), episode)

    real, size = _read_real_pictures(paths)
    sim = None
    if with_sim:
        sim = np.concatenate(
            [_sim_pictures(*each, geometry, palette) for each in zip(episodes, real_files, episode_scenes)]
        )
    return Pairs(
        real=real,
        scenes=np.concatenate(episode_scenes),
        episodes=np.repeat(np.arange(len(episodes)), [len(scenes) for scenes in episode_scenes]),
        size=size,
        sim=sim,
        lab=manifest.lab if manifest else "",
    )


def write_manifest(folder: Path, geometry: Geometry, lab: str) -> None:
    """Record what a pairs folder is collected for.

    Args:
        folder: The pairs folder.
        geometry: The one in use.
        lab: The name of the stand-in lab, or "" for any other table.
    """
    manifest = Manifest(format_version=1, task=geometry, lab=lab)
    write_atomically(in_any_case(folder, MANIFEST_FILE), json.dumps(manifest.model_dump(mode="json"), indent=2))


def write_episode(folder: Path, real: list[np.ndarray], sim: list[np.ndarray], scenes: np.ndarray) -> Path:
    """Add an episode under the next free number. It appears whole or not at all.

    Args:
        folder: The pairs folder.
        real: The camera's n pictures, RGB uint8.
        sim: The twin's n pictures, or none.
        scenes: Shape (n,).

    Returns:
        The episode's folder.
    """
    number = max(episode_folders(folder), default=-1) + 1
    partial = folder / ".episode.partial"
    shutil.rmtree(partial, ignore_errors=True)
    for kind, pictures in (("real", real), ("sim", sim)):
        for index, picture in enumerate(pictures):
            write_picture(partial / kind / f"{index:03d}.png", picture)
    write_scenes(partial / SCENES_FILE, scenes)
    return partial.rename(folder / f"episode_{number:03d}")


def _read_real_pictures(paths: list[Path]) -> tuple[np.ndarray, tuple[int, int]]:
    """The pictures, shrunk, and the width and height that they all had."""
    first = read_picture(paths[0])
    pictures = np.empty((len(paths), *shrunk(first).shape), np.uint8)
    for index, path in enumerate(paths):
        picture = read_picture(path)
        if picture.shape != first.shape:
            raise InputError(f"{path} is {size_in_words(picture)}, but {paths[0]} is {size_in_words(first)}")
        pictures[index] = shrunk(picture)
    height, width, _ = first.shape
    return pictures, (width, height)


def _sim_pictures(
    episode: Path, real: Numbered, scenes: np.ndarray, geometry: Geometry, palette: PaletteSettings | None
) -> np.ndarray:
    """The episode's own, where it has them, and otherwise the built-in simulator's."""
    pictures = Renderer(geometry, textured=False).render(scenes, plain_appearance(geometry, palette))
    lines = {numbers: line for line, numbers in enumerate(real)}
    for numbers, path in picture_files(in_any_case(episode, "sim")).items():
        if numbers not in lines:
            raise InputError(f"{path} has no picture of the same number in real/")
        picture = read_picture(path)
        if picture.shape != pictures.shape[1:]:
            height, width, _ = picture.shape
            picture = warped(Warp(View.centred(width, height)), picture[None])[0]
        pictures[lines[numbers]] = picture
    return pictures
