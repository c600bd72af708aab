"""The pairs folder: ``episode_000/real/000.png``, ... and ``episode_000/scenes.jsonl``; ``sim/`` is optional."""

from __future__ import annotations

import json
import re
import shutil
from pathlib import Path
from typing import Any, Literal, NamedTuple

import cv2
import numpy as np

from baxter_push.errors import InputError
from baxter_push.files import read_text, write_atomically
from baxter_push.pictures import PICTURE_SUFFIXES, read_picture, write_picture
from baxter_push.policy.view import View, Warp, warped
from baxter_push.settings import Settings
from baxter_push.sim.appearance import plain_appearance
from baxter_push.sim.renderer import Renderer
from baxter_push.task.geometry import Geometry
from baxter_push.task.scene_files import parse_json, read_scenes, write_scenes

MANIFEST_FILE, SCENES_FILE = "manifest.json", "scenes.jsonl"
MAX_PAIRS = 20_000
_OVERLAP = 0.012  # Measured poses are noisy, and a held cube touches the fork.
_KEPT_SIDE = 256  # The shorter side at which real pictures are held in memory.


class Manifest(Settings):
    format_version: Literal[1]
    task: Geometry
    lab: str = ""  # The stand-in lab that they come from, if any.


class Pairs(NamedTuple):
    real: np.ndarray  # (n, height, width, 3), perhaps scaled down from `size`.
    scenes: np.ndarray
    episodes: np.ndarray  # Which episode each belongs to, from 0.
    size: tuple[int, int]  # The camera's width and height.
    sim: np.ndarray | None = None  # (n, 128, 128, 3)
    lab: str = ""

    def where(self, mask: np.ndarray) -> Pairs:
        sim = None if self.sim is None else self.sim[mask]
        return Pairs(self.real[mask], self.scenes[mask], self.episodes[mask], self.size, sim, self.lab)

    def split(self, share: float) -> tuple[Pairs, Pairs]:
        """For training, and held out. Whole episodes are held out, since neighbouring pictures are nearly the same."""
        numbers = np.unique(self.episodes)
        if len(numbers) < 2:
            raise InputError("transfer needs at least two episodes, so that one can be held out")
        count = min(max(1, round(share * len(numbers))), len(numbers) - 1)
        held = np.isin(self.episodes, numbers[np.linspace(len(numbers) - 1, 0, count, endpoint=False).astype(int)])
        return self.where(~held), self.where(held)


def shrunk(picture: np.ndarray) -> np.ndarray:
    scale = _KEPT_SIDE / min(picture.shape[:2])
    return cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA) if scale < 1 else picture


def _numbered(paths: list[Path], pattern: str) -> dict[int, Path]:
    found: dict[int, Path] = {}
    for path in sorted(paths):
        match = re.fullmatch(pattern, path.name, re.IGNORECASE)
        if match and found.setdefault(int(match[1]), path) != path:
            raise InputError(f"{path} and {found[int(match[1])].name} have the same number")
    return dict(sorted(found.items()))


def _named(folder: Path, name: str) -> Path:
    """In whatever case it is written."""
    return next((path for path in sorted(folder.glob("*"), reverse=True) if path.name.lower() == name), folder / name)


def episode_folders(folder: Path) -> dict[int, Path]:
    return _numbered([path for path in folder.iterdir() if path.is_dir()], r"episode_(\d+)") if folder.is_dir() else {}


def _pictures(folder: Path) -> dict[int, Path]:
    suffixes = "|".join(map(re.escape, PICTURE_SUFFIXES))
    return _numbered(list(folder.iterdir()), rf"(\d+)(?:{suffixes})") if folder.is_dir() else {}


def read_manifest(folder: Path, geometry: Geometry) -> Manifest | None:
    path = _named(folder, MANIFEST_FILE)
    if not path.exists():
        return None
    manifest = Manifest.parse(parse_json(read_text(path, limit_mb=1), str(path)), str(path))
    if differences := manifest.task.differences(geometry):
        raise InputError(f"{folder} was collected for another geometry: its task.{differences[0]}")
    return manifest


def read_episode_scenes(folder: Path, geometry: Geometry) -> list[np.ndarray]:
    return [
        read_scenes(_named(episode, SCENES_FILE), geometry, _OVERLAP) for episode in episode_folders(folder).values()
    ]


def read_pairs(folder: Path, geometry: Geometry, with_sim: bool = True) -> Pairs:
    folders = list(episode_folders(folder).values())
    if not folders:
        raise InputError(f"{folder}: expected folders named episode_000, episode_001, ...")
    manifest, listed = read_manifest(folder, geometry), [_pictures(_named(episode, "real")) for episode in folders]
    if sum(map(len, listed)) > MAX_PAIRS:
        raise InputError(f"{folder}: {sum(map(len, listed)):,} pairs are over the limit of {MAX_PAIRS:,}")
    episodes = read_episode_scenes(folder, geometry)
    for episode, pictures, scenes in zip(folders, listed, episodes):
        if list(pictures) != list(range(len(scenes))):
            raise InputError(
                f"{episode}: {SCENES_FILE} has {len(scenes)} scenes, so real/ must hold pictures 000 to "
                f"{len(scenes) - 1:03d}, but it holds {len(pictures)}, "
                f"numbered {min(pictures, default='-')} to {max(pictures, default='-')}"
            )
    paths = [path for pictures in listed for path in pictures.values()]
    first = read_picture(paths[0])
    real = np.empty((len(paths), *shrunk(first).shape), np.uint8)
    for index, path in enumerate(paths):
        if (picture := read_picture(path)).shape != first.shape:
            raise InputError(
                f"{path} is {picture.shape[1]}x{picture.shape[0]}, but {paths[0]} is {first.shape[1]}x{first.shape[0]}"
            )
        real[index] = shrunk(picture)
    sim = np.concatenate([_sim_pictures(*each, geometry) for each in zip(folders, episodes)]) if with_sim else None
    numbers = np.repeat(np.arange(len(episodes)), list(map(len, episodes)))
    return Pairs(
        real, np.concatenate(episodes), numbers, (first.shape[1], first.shape[0]), sim, manifest.lab if manifest else ""
    )


def _sim_pictures(episode: Path, scenes: np.ndarray, geometry: Geometry) -> np.ndarray:
    pictures = Renderer(geometry, textured=False).render(scenes, plain_appearance(geometry))
    for index, path in _pictures(_named(episode, "sim")).items():
        if index >= len(scenes):
            raise InputError(f"{path} has no line in {SCENES_FILE}")
        picture = read_picture(path)
        same = picture.shape == pictures.shape[1:]
        pictures[index] = picture if same else warped(Warp(View.centred(*picture.shape[1::-1])), picture[None])[0]
    return pictures


def write_manifest(folder: Path, geometry: Geometry, lab: str) -> None:
    manifest: dict[str, Any] = Manifest(format_version=1, task=geometry, lab=lab).model_dump(mode="json")
    write_atomically(_named(folder, MANIFEST_FILE), json.dumps(manifest, indent=2))


def write_episode(folder: Path, real: list[np.ndarray], sim: list[np.ndarray], scenes: np.ndarray) -> Path:
    """It appears whole or not at all, under the next free number."""
    partial, final = folder / ".episode.partial", folder / f"episode_{max(episode_folders(folder), default=-1) + 1:03d}"
    shutil.rmtree(partial, ignore_errors=True)
    for kind, pictures in (("real", real), ("sim", sim)):
        for index, picture in enumerate(pictures):
            write_picture(partial / kind / f"{index:03d}.png", picture)
    write_scenes(partial / SCENES_FILE, scenes)
    partial.rename(final)
    return final
