"""Scene files: JSON Lines, one scene a line, in metres and radians."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, List, Optional, Tuple

import numpy as np
from pydantic import Field, field_validator, model_validator

from baxter_push.errors import InputError
from baxter_push.files import read_text, write_atomically
from baxter_push.settings import Length, Metres, Settings
from baxter_push.task.geometry import Geometry
from baxter_push.task.scene import (
    MAX_DISTRACTORS,
    MAX_OBSTACLES,
    SCENE,
    Record,
    bodies_of,
    cube_body,
    distractors_of,
    obstacle_mask,
    obstacles_of,
    xy,
)
from baxter_push.task.shapes import tightest_gaps

MAX_SCENES = 200_000
_Pose = Tuple[Metres, Metres, float]
_OFF_SURFACE = 0.3


class _Obstacle(Settings):
    pose: _Pose
    size: Optional[Tuple[Length, Length]] = None
    diameter: Optional[Length] = None
    height: Optional[Length] = None

    @model_validator(mode="after")
    def _one_shape(self) -> _Obstacle:
        if self.size and self.diameter:
            raise ValueError("give 'size' for a box or 'diameter' for a cylinder, not both")
        return self

    def body(self, cube: float) -> tuple[float, ...]:
        length, width = self.size or (self.diameter or cube,) * 2
        return (*self.pose, length / 2, width / 2, 0.0, self.height or cube, float(bool(self.diameter)))


class _Line(Settings):
    tool: Tuple[Metres, Metres]
    object: _Pose
    target: Tuple[Metres, Metres]
    obstacles: List[_Obstacle] = Field(max_length=MAX_OBSTACLES)
    distractors: List[_Pose] = Field(default=[], max_length=MAX_DISTRACTORS)

    @field_validator("obstacles", mode="before")
    @classmethod
    def _bare_poses_are_cubes(cls, given: Any) -> Any:
        if not isinstance(given, list):
            return given
        return [item if isinstance(item, dict) else {"pose": item} for item in given]


def unchecked_scenes(lines: list[tuple[str, Any]], geometry: Geometry) -> np.ndarray:
    """Scenes from ``(where it came from, mapping)`` pairs, whether or not they make sense."""
    scenes = np.zeros(len(lines), SCENE)
    for scene, (source, values) in zip(scenes, lines):
        line = _Line.parse(values, source)
        scene["tool"], scene["target"], scene["object"] = line.tool, line.target, cube_body(*line.object, geometry.cube)
        scene["obstacle_count"], scene["distractor_count"] = len(line.obstacles), len(line.distractors)
        obstacles_of(scene)[:] = [obstacle.body(geometry.cube) for obstacle in line.obstacles]
        distractors_of(scene)[:] = [cube_body(*pose, geometry.cube) for pose in line.distractors]
    return scenes


def parse_scenes(lines: list[tuple[str, Any]], geometry: Geometry, overlap: float = 0.002) -> np.ndarray:
    """Scenes that make sense. Things may overlap by ``overlap`` metres."""
    scenes = unchecked_scenes(lines, geometry)
    faults = {
        f"the {name} is far off the work-surface; positions are in metres, in the table frame": ~geometry.on_surface(
            xy(scenes[name]), _OFF_SURFACE
        )
        for name in ("tool", "object", "target")
    }
    far = ~geometry.on_surface(xy(scenes["obstacles"]), _OFF_SURFACE) & obstacle_mask(scenes)
    faults["an obstacle is far off the work-surface; positions are in metres"] = far.any(axis=1)
    yaws = np.column_stack([scenes["object"]["yaw"], scenes["obstacles"]["yaw"], scenes["distractors"]["yaw"]])
    faults["a yaw is more than a full turn; angles are in radians"] = (np.abs(yaws) > 6.3).any(axis=1)
    faults["two things overlap"] = tightest_gaps(scenes, bodies_of(*geometry.tool_parts.values())) < -overlap
    for message, flags in faults.items():
        if flags.any():
            raise InputError(f"{lines[int(flags.argmax())][0]}: {message}")
    return scenes


def parse_json(text: str, source: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source}: expected one JSON object ({error})") from None


def read_scenes(path: Path, geometry: Geometry, overlap: float = 0.002) -> np.ndarray:
    rows = [(n, text) for n, text in enumerate(read_text(path, limit_mb=100).split("\n"), 1) if text.strip()]
    if not 0 < len(rows) <= MAX_SCENES:
        raise InputError(f"{path}: expected 1 to {MAX_SCENES:,} scenes, found {len(rows):,}")
    lines = [(f"{path}, line {n}", parse_json(text, f"{path}, line {n}")) for n, text in rows]
    return parse_scenes(lines, geometry, overlap)


def scene_to_json(scene: Record) -> str:
    side = scene["object"]["top"]

    def numbers(*values: float) -> list[float]:
        return [round(float(value), 6) for value in values]

    def pose(body: Record) -> list[float]:
        return numbers(body["x"], body["y"], np.arctan2(np.sin(body["yaw"]), np.cos(body["yaw"])))

    def obstacle(body: Record) -> Any:
        length, width, height = numbers(2 * body["half_x"], 2 * body["half_y"], body["top"])
        if body["round"]:
            return {"pose": pose(body), "diameter": length, "height": height}
        if np.allclose([length, width, height], side):
            return pose(body)
        return {"pose": pose(body), "size": [length, width], "height": height}

    line = {
        "tool": numbers(*scene["tool"]),
        "object": pose(scene["object"]),
        "target": numbers(*scene["target"]),
        "obstacles": [obstacle(body) for body in obstacles_of(scene)],
    }
    if scene["distractor_count"]:
        line["distractors"] = [pose(body) for body in distractors_of(scene)]
    return json.dumps(line)


def write_scenes(path: Path, scenes: np.ndarray) -> None:
    write_atomically(path, "".join(scene_to_json(scene) + "\n" for scene in scenes))
