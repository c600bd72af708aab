"""Scene files: JSON Lines, one scene of the paper's task a line, in metres and radians."""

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
from baxter_push.task.limits import require_paper_task
from baxter_push.task.palette import BodyColour
from baxter_push.task.scene import (
    BODY,
    EMPTY,
    MAX_DISTRACTORS,
    MAX_OBSTACLES,
    USUAL_COLOURS,
    Record,
    Role,
    add_bodies,
    bodies_of,
    cube_body,
    distractors_of,
    has_role,
    object_of,
    obstacles_of,
    paper_scenes,
    target_of,
    xy,
)
from baxter_push.task.shapes import tightest_gaps

MAX_SCENES = 200_000
_LIMIT_MB = 100
_OVERLAP = 0.002  # Metres by which things may overlap, unless the caller knows that they were measured.
_OFF_SURFACE = 0.3  # Metres. Anything farther from the work-surface is taken for a mistake of units or frame.
_MOST_YAW = 6.3  # Radians: a full turn, rounded up. Anything more is taken for degrees.
_DECIMALS = 6
_Pose = Tuple[Metres, Metres, float]


class _Obstacle(Settings):
    pose: _Pose = Field(description="x and y in metres, and yaw in radians")
    size: Optional[Tuple[Length, Length]] = Field(default=None, description="A box's length and width, in metres")
    diameter: Optional[Length] = Field(default=None, description="A cylinder's, in metres")
    height: Optional[Length] = Field(default=None, description="In metres")

    @model_validator(mode="after")
    def _one_shape(self) -> _Obstacle:
        if self.size and self.diameter:
            raise ValueError("give 'size' for a box or 'diameter' for a cylinder, not both")
        return self

    def body(self, cube: float) -> tuple[float, ...]:
        """The fields of a BODY. Sizes that were not given are those of a cube with this side."""
        side = self.diameter or cube
        length, width = self.size or (side, side)
        return (*self.pose, length / 2, width / 2, 0.0, self.height or cube, self.diameter is not None)


class _Line(Settings):
    tool: Tuple[Metres, Metres] = Field(description="x and y in metres")
    object: _Pose = Field(description="x and y in metres, and yaw in radians")
    target: Tuple[Metres, Metres] = Field(description="x and y in metres")
    obstacles: List[_Obstacle] = Field(max_length=MAX_OBSTACLES, description="A bare pose stands for a cube")
    distractors: List[_Pose] = Field(default=[], max_length=MAX_DISTRACTORS, description="The poses of yellow cubes")

    @field_validator("obstacles", mode="before")
    @classmethod
    def _bare_poses_are_cubes(cls, given: Any) -> Any:
        if not isinstance(given, list):
            return given
        return [item if isinstance(item, dict) else {"pose": item} for item in given]


def unchecked_scenes(lines: list[tuple[str, Any]], geometry: Geometry) -> np.ndarray:
    """Scenes from the values of a file's lines, whether or not they make sense on a table.

    Args:
        lines: For each scene, where it came from (for messages) and its mapping.
        geometry: Gives the cubes' size.

    Raises:
        InputError: If a mapping has the wrong keys or types.
    """
    count = len(lines)
    tools = np.zeros((count, 2))
    targets = np.zeros((count, 2))
    cubes = np.zeros(count, BODY)
    obstacles = np.zeros((count, MAX_OBSTACLES), BODY)
    obstacle_counts = np.zeros(count, int)
    distractors = np.zeros((count, MAX_DISTRACTORS), BODY)
    distractor_counts = np.zeros(count, int)
    for row, (source, values) in enumerate(lines):
        line = _Line.parse(values, source)
        tools[row] = line.tool
        targets[row] = line.target
        cubes[row] = cube_body(*line.object, geometry.cube)
        obstacle_counts[row] = len(line.obstacles)
        for slot, obstacle in enumerate(line.obstacles):
            obstacles[row, slot] = obstacle.body(geometry.cube)
        distractor_counts[row] = len(line.distractors)
        for slot, pose in enumerate(line.distractors):
            distractors[row, slot] = cube_body(*pose, geometry.cube)

    scenes = paper_scenes(tools, cubes, targets)
    add_bodies(scenes, Role.OBSTACLE, obstacles, obstacle_counts)
    if distractor_counts.any():
        add_bodies(scenes, Role.DISTRACTOR, distractors, distractor_counts)
    return scenes


def parse_scenes(lines: list[tuple[str, Any]], geometry: Geometry, overlap: float = _OVERLAP) -> np.ndarray:
    """Scenes from the values of a file's lines, checked to make sense on a table.

    Args:
        lines: For each scene, where it came from (for messages) and its mapping.
        geometry: Gives the sizes of things.
        overlap: Metres by which two things may overlap.

    Raises:
        InputError: Naming a line that is wrong, and how.
    """
    scenes = unchecked_scenes(lines, geometry)
    solids = scenes["bodies"]["solid"]
    faults = {}
    for name, records in (("tool", scenes["tool"]), ("object", object_of(scenes)), ("target", target_of(scenes))):
        message = f"the {name} is far off the work-surface; positions are in metres, in the table frame"
        faults[message] = ~geometry.on_surface(xy(records), _OFF_SURFACE)
    far_obstacles = ~geometry.on_surface(xy(solids), _OFF_SURFACE) & has_role(scenes, Role.OBSTACLE)
    faults["an obstacle is far off the work-surface; positions are in metres"] = far_obstacles.any(axis=1)
    faults["a yaw is more than a full turn; angles are in radians"] = (np.abs(solids["yaw"]) > _MOST_YAW).any(axis=1)
    faults["two things overlap"] = tightest_gaps(scenes, bodies_of(*geometry.tool_parts.values())) < -overlap
    for message, flags in faults.items():
        if flags.any():
            source, _ = lines[int(flags.argmax())]
            raise InputError(f"{source}: {message}")
    return scenes


def parse_json(text: str, source: str) -> Any:
    """The value of one line.

    Args:
        text: The line.
        source: Where it came from, for messages.

    Raises:
        InputError: If it is not JSON.
    """
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source}: expected one JSON object ({error})") from None


def read_scenes(path: Path, geometry: Geometry, overlap: float = _OVERLAP) -> np.ndarray:
    """Read and check a scene file. Blank lines are skipped.

    Args:
        path: The file.
        geometry: Gives the sizes of things.
        overlap: Metres by which two things may overlap.

    Raises:
        InputError: Naming the file, and the line if one is wrong.
    """
    texts = {}
    for number, text in enumerate(read_text(path, limit_mb=_LIMIT_MB).split("\n"), 1):
        if text.strip():
            texts[number] = text
    if not 0 < len(texts) <= MAX_SCENES:
        raise InputError(f"{path}: expected 1 to {MAX_SCENES:,} scenes, found {len(texts):,}")
    lines = []
    for number, text in texts.items():
        source = f"{path}, line {number}"
        lines.append((source, parse_json(text, source)))
    return parse_scenes(lines, geometry, overlap)


def scene_to_json(scene: Record) -> str:
    """One line of a scene file, without its newline.

    Args:
        scene: One scene, not a batch.

    Raises:
        InputError: If the scene holds anything that a line cannot say.
    """
    require_paper_task(np.array([scene]), "a scene file")
    _require_usual_colours(scene)
    cube = object_of(scene)
    target = target_of(scene)
    line: dict[str, Any] = {
        "tool": _rounded(scene["tool"]["x"], scene["tool"]["y"]),
        "object": _pose(cube),
        "target": _rounded(target["x"], target["y"]),
        "obstacles": [_obstacle(body, cube["top"]) for body in obstacles_of(scene)],
    }
    distractors = distractors_of(scene)
    if len(distractors):
        line["distractors"] = [_pose(body) for body in distractors]
    return json.dumps(line)


def write_scenes(path: Path, scenes: np.ndarray) -> None:
    """Write a scene file, whole or not at all.

    Args:
        path: The file.
        scenes: Of the paper's task, shape (n,).
    """
    write_atomically(path, "".join(scene_to_json(scene) + "\n" for scene in scenes))


def _require_usual_colours(scene: Record) -> None:
    bodies = scene["bodies"]
    for role, colour in zip(bodies["role"].tolist(), bodies["colour"].tolist()):
        if role != EMPTY and colour != USUAL_COLOURS[role]:
            raise InputError(f"a scene file cannot take {BodyColour(colour).name} {Role(role).name}s".lower())


def _rounded(*values: float) -> list[float]:
    return [round(float(value), _DECIMALS) for value in values]


def _pose(body: Record) -> list[float]:
    yaw = np.arctan2(np.sin(body["yaw"]), np.cos(body["yaw"]))
    return _rounded(body["x"], body["y"], yaw)


def _obstacle(body: Record, cube_side: float) -> Any:
    length, width, height = _rounded(2 * body["half_x"], 2 * body["half_y"], body["top"])
    if body["round"]:
        return {"pose": _pose(body), "diameter": length, "height": height}
    if np.allclose([length, width, height], cube_side):
        return _pose(body)
    return {"pose": _pose(body), "size": [length, width], "height": height}
