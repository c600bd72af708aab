"""Bringing older checkpoints up to date. The old layouts here describe users' files, so they never change.

Version 1 differs from version 2 only in its scene records, which had one cube, one target and an unturned fork.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from baxter_push.task.scene import BODY, SCENE, Role, add_bodies, paper_scenes, xy

_POINT_1 = np.dtype([("x", "f4"), ("y", "f4")])
_BODY_1 = np.dtype([(name, "f4") for name in ("x", "y", "yaw", "half_x", "half_y", "bottom", "top", "round")])
SCENE_1 = np.dtype(
    [
        ("tool", _POINT_1),
        ("target", _POINT_1),
        ("object", _BODY_1),
        ("obstacle_count", "i4"),
        ("distractor_count", "i4"),
        ("obstacles", _BODY_1, (8,)),
        ("distractors", _BODY_1, (2,)),
    ]
)
# Where a stage keeps scenes, by part and key. These are flat bytes: the running scenes of a simulator or a cell, those
# drawn ahead, and distillation's hard ones.
_SCENE_ARRAYS = (("world", "scenes"), ("world", "_stock"), ("hard", "scenes"))
# In these the last axis is one frame's bytes: a scene and then, if a cell's camera took one, its picture.
_FRAME_ARRAYS = (("replay", "frames"), ("running", "_frames"))
_SCENES_AT_ONCE = 4096  # So that converting needs little more memory than its result.


def migrate_from_version_1(state: dict[str, Any]) -> None:
    """Rewrite every scene record of a version 1 checkpoint.

    Args:
        state: The whole checkpoint, changed in place.

    Raises:
        ValueError: If an array does not hold such records.
    """
    for stage in state["stages"].values():
        parts = stage["parts"]
        for part, key in _SCENE_ARRAYS:
            if key in parts.get(part, ()):
                frames = parts[part][key].reshape(-1, SCENE_1.itemsize)
                parts[part][key] = _migrated_frames(frames).ravel()
        for part, key in _FRAME_ARRAYS:
            if key in parts.get(part, ()):
                parts[part][key] = _migrated_frames(parts[part][key])


def _migrated_frames(frames: np.ndarray) -> np.ndarray:
    """From bytes whose last axis starts with an old scene to the same with a new one. The rest is copied."""
    *batch_shape, old_size = frames.shape
    if old_size < SCENE_1.itemsize:
        raise ValueError(f"a frame of {old_size} bytes cannot hold a scene")
    new_size = old_size - SCENE_1.itemsize + SCENE.itemsize
    old = frames.reshape(-1, old_size)
    new = np.empty((len(old), new_size), np.uint8)
    new[:, SCENE.itemsize :] = old[:, SCENE_1.itemsize :]
    for first in range(0, len(old), _SCENES_AT_ONCE):
        rows = slice(first, first + _SCENES_AT_ONCE)
        old_scenes = old[rows, : SCENE_1.itemsize].copy().view(SCENE_1)[:, 0]
        new[rows, : SCENE.itemsize] = _migrated_scenes(old_scenes).view(np.uint8).reshape(-1, SCENE.itemsize)
    return new.reshape(*batch_shape, new_size)


def _migrated_scenes(old: np.ndarray) -> np.ndarray:
    scenes = paper_scenes(xy(old["tool"]), _migrated_bodies(old["object"]), xy(old["target"]))
    add_bodies(scenes, Role.OBSTACLE, _migrated_bodies(old["obstacles"]), old["obstacle_count"])
    add_bodies(scenes, Role.DISTRACTOR, _migrated_bodies(old["distractors"]), old["distractor_count"])
    return scenes


def _migrated_bodies(old: np.ndarray) -> np.ndarray:
    bodies = np.zeros(old.shape, BODY)
    for name in _BODY_1.names or ():
        bodies[name] = old[name]
    return bodies
